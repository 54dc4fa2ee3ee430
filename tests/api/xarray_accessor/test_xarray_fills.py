"""The fills and the interpolation of xarray's accessor, against xarray."""

from operator import methodcaller

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import nan
from support.effort import examples

xr = pytest.importorskip("xarray")

from support.containers.xarrays import DIMS, assert_as_xarray, pick, random_data, some_options  # noqa: E402

import ndreduce.xarray  # noqa: E402, F401

seeded = given(rng=st.integers(0, 2**32).map(np.random.default_rng))
fewer = examples(1 / 3)


def with_bottleneck(call):
    """xarray has no fill of its own."""
    pytest.importorskip("bottleneck")

    def host(data):
        with xr.set_options(use_bottleneck=True):
            return call(data)

    return host


@fewer
@seeded
def test_fills(native_only, rng):
    name, dim = pick(rng, "ffill", "bfill"), pick(rng, *DIMS)
    call = methodcaller(name, dim, **some_options(rng, limit=(None, 1, 2)))
    assert_as_xarray(rng, random_data(rng, ("f8", "f4", "i4")), call, with_bottleneck(call))


@fewer
@seeded
def test_interpolation(native_only, rng):
    data = random_data(rng, ("f8", "f4"))
    data = data.assign_coords(miles=("time", rng.uniform(1, 2, data.sizes["time"]).cumsum()))
    dim, options = pick(
        rng,
        ("lon", {}),
        ("time", {}),
        ("time", {"use_coordinate": "miles"}),
        ("time", {"use_coordinate": False, "max_gap": 2}),
        ("time", {"max_gap": pick(rng, "30D", np.timedelta64(700, "h"))}),
    )
    keeping = (None, True) if isinstance(data, xr.Dataset) else (None, True, False)
    options |= some_options(rng, limit=(None, 1, 2), keep_attrs=keeping)
    call = methodcaller("interpolate_na", dim, **options)
    assert_as_xarray(rng, data, call, with_bottleneck(call))


@pytest.mark.parametrize("dtype", ["?", "u1", "i8"])
@pytest.mark.parametrize("name", ["ffill", "bfill", "interpolate_na"])
def test_integers_have_no_gaps(native_only, name, dtype):
    data = xr.DataArray(np.array([[2**62 + 1, 0, 3]]).astype(dtype), {"x": [0, 1, 5]}, ("y", "x"))
    for each in (data, data.chunk(x=2)):
        found = getattr(each.nr, name)("x").compute()
        assert found.identical(data) and found.dtype == dtype
        assert not np.shares_memory(found.values, data.values)


@pytest.mark.parametrize("options", [{}, {"limit": 1}, {"max_gap": 2}])
def test_interpolation_of_integers_has_xarrays_dtype(options):
    data = xr.DataArray([4, 0, 3], {"x": [0, 1, 5]})
    call = methodcaller("interpolate_na", "x", **options)
    wanted = with_bottleneck(call)(data)
    assert with_bottleneck(call)(data.nr).dtype == wanted.dtype


def test_other_calendars(native_only):
    pytest.importorskip("cftime")
    days = xr.date_range("2000-02-27", periods=9, calendar="360_day")[[0, 1, 4, 5, 8]]
    data = xr.DataArray([0, nan, 8, nan, 0], {"time": days})
    assert data.nr.interpolate_na("time").values.tolist() == [0, 2, 8, 6, 0]
    assert data.nr.interpolate_na("time", max_gap="3D").count() == 3


def test_the_errors_are_xarrays():
    data = xr.DataArray([0, nan, 8], {"x": [2, 1, 0]})
    with pytest.raises(ValueError, match="monotonically"):
        data.nr.interpolate_na("x")
    with pytest.raises(NotImplementedError, match="dim is a required"):
        data.nr.interpolate_na()


@pytest.mark.parametrize("name", ["ffill", "bfill", "interpolate_na"])
def test_coordinates_take_the_order_of_the_dimensions(name):
    data = xr.DataArray(np.ones((2, 3)), {"area": (("y", "x"), np.ones((3, 2)))}, ("x", "y"))
    assert getattr(data.nr, name)("x").area.dims == ("x", "y")
