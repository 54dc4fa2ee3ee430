"""The running totals of xarray's groups, against xarray's own."""

from operator import methodcaller

import pytest
import xarray as xr
from hypothesis import given
from support.containers.groupers import EITHER, data_with_keys, in_memory, several, some_heat
from support.containers.xarrays import (
    assert_alike,
    assert_as_xarray,
    generators,
    pick,
    plain_xarray,
    some_dims,
    some_options,
    without_optional_packages,  # noqa: F401
)

import ndreduce.xarray  # noqa: F401

GROUPS = {
    "a coordinate": methodcaller("groupby", "shift"),
    "text": methodcaller("groupby", "zone"),
    "seasons": methodcaller("groupby", "time.season"),
    "two keys": methodcaller("groupby", ["shift", "time.month"]),
    "bins": methodcaller("groupby_bins", "lat", [-90, -50, 30, 90]),
    "resample": methodcaller("resample", time="20D"),
}


def with_coordinates(call):
    """Before 2026.4, xarray lost some."""
    return lambda data: call(data).assign_coords(data.coords)


@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
@pytest.mark.parametrize("groups", GROUPS)
@several
@given(generators)
def test_as_in_xarray(name, groups, native_only, rng):
    if groups == "two keys":
        pytest.importorskip("xarray", "2026.4")  # 2025.11 fails at this
    data = data_with_keys(rng, ("f8", "i8") if name == "cumprod" else ("f8", "f4", "i8", "i2"))
    options = some_options(rng, skipna=EITHER, keep_attrs=EITHER)
    options |= {"dim": some_dims(rng)} if name == "cumsum" and rng.integers(2) else {}

    def call(each):
        return getattr(GROUPS[groups](each), name)(**options)

    assert_as_xarray(rng, data, call, with_coordinates(call))


@several
@given(generators)
def test_the_order_of_dimensions_with_flox(native_only, rng):
    pytest.importorskip("flox", "0.10.5")
    data, total = data_with_keys(rng, ("f8",)), methodcaller(pick(rng, "cumsum", "cumprod"))
    with xr.set_options(use_flox=True):
        found, wanted = (in_memory(total(each.groupby("shift"))) for each in (data.nr, data))
    assert_alike(found, wanted.assign_coords(data.coords))


@pytest.mark.parametrize("dim", [None, "lon", ("lat", "time")])
def test_variables_that_lack_a_dimension_or_are_no_numbers(dim, native_only):
    heat = some_heat()
    note = heat.astype(str)
    data = xr.Dataset({"heat": heat, "area": heat.lat * 2, "note": note, "crew": heat["shift"] > 0})
    with plain_xarray():
        wanted = data.groupby("shift").cumsum(dim).assign_coords(data.coords)
    assert_alike(data.nr.groupby("shift").cumsum(dim), wanted)


LEFT_TO_XARRAY = {
    "several dimensions": lambda x: (x.fillna(0).reset_coords(drop=True), x.region.fillna(0)),
    "no kernel takes complex128": lambda x: (xr.Dataset({"a": x, "b": x.lat * 1j}), "shift"),
    "no variable has the grouped dimension": lambda x: (x.coords.to_dataset().assign(a=1), "shift"),
    "a label may have no group": lambda x: (x, x.lat.where(x.lat < 60).rename("south")),
}


@pytest.mark.parametrize("reason", LEFT_TO_XARRAY)
def test_the_rest_goes_to_xarray(reason, fallbacks):
    data, key = LEFT_TO_XARRAY[reason](some_heat())
    try:
        wanted = data.groupby(key).cumsum()
    except ValueError as error:
        with pytest.raises(type(error)):
            data.nr.groupby(key).cumsum()
    else:
        assert_alike(data.nr.groupby(key).cumsum(), wanted)
    assert [reason in each for each in fallbacks()] == [True]
