"""Taking out a climatology or a trend: arithmetic with groups, and polyfit."""

import operator

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from support.containers.xarrays import (
    assert_alike,
    generators,
    pick,
    plain_xarray,
    random_array,
    random_data,
    without_optional_packages,  # noqa: F401
)
from xarray.testing import assert_identical

OPERATORS = operator.sub, operator.truediv, operator.gt, operator.eq, operator.mul


@pytest.fixture
def array():
    return random_array(np.random.default_rng(0), ("f8",)).fillna(1).rename("heat")


def outcome(call):
    try:
        with plain_xarray():
            return call()
    except Exception as error:
        return type(error)


def assert_same_outcome(ours, theirs):
    found, wanted = outcome(ours), outcome(theirs)
    if isinstance(wanted, type):
        assert found is wanted
    else:
        assert_identical(found, wanted)
        assert_alike(found, wanted)
        assert [*found.coords] == [*wanted.coords]


@given(rng=generators)
def test_arithmetic_with_groups_is_xarrays(native_only, rng):
    data, function = random_data(rng, partial=False), pick(rng, *OPERATORS)
    crews = data["shift"].rename("crew").assign_coords(rota=data["shift"].variable * 2)
    group = pick(rng, "time.month", "time.season", "shift", crews)
    ours, theirs = data.nr.groupby(group), data.groupby(group)
    normal = pick(rng, ours.mean(), ours.quantile(0.9), ours.max(...), ours.quantile([0.1, 0.9]))
    if isinstance(normal, xr.Dataset):
        normal = pick(rng, normal, normal.heat, normal[["other"]])
    normal, order = normal.transpose(*rng.permutation([*normal.dims]).tolist()), pick(rng, 1, -1)
    before = normal.copy()
    with plain_xarray():
        found = function(*(ours, normal)[::order])
    assert_identical(normal, before)
    assert_same_outcome(lambda: found, lambda: function(*(theirs, normal)[::order]))


@pytest.mark.parametrize(
    "call",
    [
        "x.groupby('shift') - a.groupby('shift').mean()[1:]",
        "x.groupby('shift') - a.groupby('shift').mean()[::-1].sortby('shift', ascending=False)",
        "x.groupby('shift') - a.groupby('shift').mean().drop_vars('shift')",
        "x.groupby('shift') - a.groupby('shift').mean().assign_coords(time=a.time.values[0])",
        "x.groupby('shift') - a.groupby('shift').mean().chunk()",
        "x.groupby('shift') - a.groupby('shift').mean().astype(object)",
        "x.groupby('shift') - a",
        "x.groupby('shift') - 1",
        "x.groupby('region') - a.groupby('region').mean()",
        "x.groupby(h := a['shift'].where(a['shift'] > 0).rename('h')) - a.groupby(h).mean()",
        "x.groupby_bins('lat', 2) - a.groupby_bins('lat', 2).mean()",
        "x.resample(time='MS') - a.resample(time='MS').mean()",
        "x.groupby(['shift', 'time.month']) - a.groupby(['shift', 'time.month']).mean()",
    ],
)
def test_other_arithmetic_with_groups_is_xarrays_too(array, call):
    for data in (array, array.to_dataset().assign(depth=("lat", array.lat.values))):
        assert_same_outcome(
            *(lambda x=x: eval(call, {"x": x, "a": array}) for x in (data.nr, data))
        )


@given(rng=generators)
def test_a_straight_line_is_xarrays(rng):
    data = random_data(rng).assign_coords(depth=lambda x: x.lat.variable**2)
    dim, skipna = pick(rng, "time", "lat", "depth"), pick(rng, None, None, True)
    with plain_xarray():
        found, wanted = data.nr.polyfit(dim, 1, skipna), data.polyfit(dim, 1, skipna)
    unit = xr.DataArray([1e16 if dim == "time" else 1, 1], dims="degree")  # or the slope is lost
    assert_alike(found, wanted, 1e-6)
    xr.testing.assert_allclose(found * unit, wanted * unit, 1e-6, 1e-6)


@pytest.mark.parametrize("kind", ["M8[ns]", "M8[s]", "cftime"])
def test_a_line_through_dates_is_in_nanoseconds_since_1970(native_only, kind):
    times = xr.date_range("1970-01-03", periods=9, use_cftime=kind == "cftime")
    times = times if kind == "cftime" else times.values.astype(kind)
    values = np.stack([5 + 3.0 * np.arange(2, 11), np.full(9, np.nan)]).astype("f4")
    values[0, 4] = np.nan
    found = xr.DataArray(values, {"time": times}, ("x", "time")).nr.polyfit("time", 1)
    wanted = [[3 / 86_400e9, np.nan], [5, np.nan]]
    np.testing.assert_allclose(found.polyfit_coefficients.values, wanted, 1e-15, strict=True)


@pytest.mark.parametrize(
    "call",
    [
        "nr(x).polyfit('time', 2)",
        "nr(x).polyfit('time', 1, full=True)",
        "nr(x).polyfit('lat', 1, w=x.lat)",
        "nr(x).polyfit('lon', 1)",
        "nr(x).polyfit('region', 1)",
        "nr(x[{'time': [0]}]).polyfit('time', 1)",
        "nr(x.where(x.time == x.time[0])).polyfit('time', 1)",
        "nr(x.where(x.time > x.time[0])).polyfit('time', 1, skipna=False)",
        "nr(x.chunk()).polyfit('time', 1)",
        "nr(x.rename(lon='degree')).polyfit('time', 1)",
        "nr(x.assign_coords(time=x.time - x.time[0])).polyfit('time', 1)",
    ],
)
def test_other_fits_go_to_xarray(array, fallbacks, call):
    ours, theirs = (
        outcome(lambda nr=nr: eval(call, {"x": array, "nr": nr}).compute())
        for nr in (lambda x: x.nr, lambda x: x)
    )
    assert ours is theirs if isinstance(theirs, type) else ours.identical(theirs)
    assert len(fallbacks()) == 1


def test_the_coordinates_of_a_line_are_in_xarrays_order():
    x = xr.DataArray(np.arange(6.0).reshape(3, 2) ** 2, {"t": [0, 1, 2], "x": [5, 6]})
    assert [*x.nr.polyfit("t", 1).coords] == [*x.polyfit("t", 1).coords]
