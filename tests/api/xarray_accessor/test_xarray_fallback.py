"""What the accessor leaves to xarray, and what it shows of itself."""

import inspect
import operator

import numpy as np
import pytest
import xarray as xr
from support.containers.xarrays import (
    assert_alike,
    plain_xarray,
    random_array,
    without_optional_packages,  # noqa: F401
)
from xarray.testing import assert_identical

import ndreduce.xarray  # noqa: F401


@pytest.fixture
def array():
    return random_array(np.random.default_rng(0), ("f8",)).fillna(1).rename("heat")


CALLS = [
    "x.mean('time', keepdims=True)",
    "x.sum('time', dtype='f4')",
    "x.prod('time', min_count=99, skipna=False, keep_attrs=True)",
    "x.groupby('lat').mean(...)",
    "x.groupby(['shift', 'height']).mean()",
    "x.groupby(['shift', 'time.month']).map(lambda group: group.max())",
    "x.groupby('shift').mean('lat')",
    "x.groupby('shift').cumsum(dtype=None)",
    "x.groupby('shift').map(lambda group: -group)",
    "x.groupby('shift')[0]",
    "x.groupby_bins('lat', [0, 40, 90], right=False, labels=['low', 'high']).fillna(0)",
    "x.resample(time='MS').nearest()",
    "x.rolling(time=2).argmax()",
    "x.rolling(time=2).construct('tap')",
    "x.cumulative('time').argmax()",
    "x.coarsen(time=2, boundary='trim').construct(time=('block', 'tap'))",
    "x.weighted(a.lat - 50).mean('lat')",
    "x.weighted(a.lat - 50).quantile(0.5, dim='lat')",
    "x.idxmax('time', fill_value=a.time[0], keep_attrs=True)",
]


@pytest.mark.parametrize("call", CALLS)
def test_what_has_no_kernel_goes_to_xarray(array, fallbacks, call):
    for data in (array, array.to_dataset()):
        before = len(fallbacks())
        assert_identical(*(eval(call, {"x": each, "a": array}) for each in (data.nr, data)))
        assert len(fallbacks()) == before + 1


@pytest.mark.filterwarnings("ignore:.*positional")
def test_all_of_groupby_bins_by_position(array):
    given = "lat", [0, 40, 90], False, None, 3, False, False
    assert_identical(array.nr.groupby_bins(*given).max(), array.groupby_bins(*given).max())


@pytest.mark.parametrize(
    "call",
    [
        "x.median('depth')",
        "x.quantile(2)",
        "x.groupby('depth')",
        "x.groupby('shift').mean('depth')",
        "x.groupby_bins('lat', [100, 200])",
        "x.resample(time=3)",
        "x.rolling(time=0)",
        "x.rolling(depth=2)",
        "x.cumulative('depth')",
        "x.cumulative(None)",
        "x.cumulative('time', 0)",
        "x.coarsen(time=99).mean()",
        "x.weighted(a.lat * np.nan)",
        "x.groupby('shift').nothing",
    ],
)
def test_errors_are_of_xarrays_types(array, call):
    with pytest.raises(Exception) as theirs:
        eval(call, {"x": array, "a": array, "np": np})
    with pytest.raises(theirs.type):
        eval(call, {"x": array.nr, "a": array, "np": np})


@pytest.mark.parametrize("function", [operator.sub, operator.truediv, operator.gt])
def test_arithmetic_with_groups(array, fallbacks, function):
    for data in (array, array.to_dataset()):
        ours, theirs = data.nr.groupby("time.month"), data.groupby("time.month")
        normal = ours.mean()
        assert_identical(function(ours, normal), function(theirs, normal))
        assert_identical(function(normal, ours), function(normal, theirs))
        assert [key for key, _ in ours] == [*theirs.groups]
        assert (len(ours), repr(ours)) == (len(theirs), repr(theirs))
    assert fallbacks()


@pytest.mark.parametrize(
    "call",
    [
        "x.median(['time', 'lon'])",
        "x.cumsum('time')",
        "x.groupby('time.month').mean()",
        "x.groupby('crew').sum()",
        "x.resample(time='MS').count()",
    ],
)
def test_only_the_odd_variables_go_to_xarray(array, fallbacks, call):
    notes = ("time", np.resize([*"ab"], array.sizes["time"]))
    data = xr.Dataset({"note": notes, "heat": array, "crew": array["shift"].variable})
    data = data.drop_vars("region").assign(depth=("lat", array.lat.values))
    with plain_xarray():
        assert_alike(*(eval(call, {"x": each}) for each in (data.nr, data)))
    assert [("note" in each, "heat" in each) for each in fallbacks()] == [(True, False)]


@pytest.mark.parametrize("call", ["x.groupby('shift').mean()", "x.resample(time='MS').mean()"])
def test_groups_are_not_found_by_xarray_too(array, monkeypatch, call):
    for name in ("groupby", "resample"):
        monkeypatch.setattr(xr.DataArray, name, None)
    eval(call, {"x": array.nr})


@pytest.mark.parametrize("name", ["sum", "prod"])
def test_a_variable_without_the_dimension_keeps_its_gaps(name):
    data = xr.Dataset({"heat": ("time", [1.0, 2.0]), "depth": ("lat", [np.nan, 3.0])})
    assert_identical(getattr(data.nr, name)("time"), getattr(data, name)("time"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("package", ["astropy.units", "pint"])
def test_units_stay(array, package):
    units = pytest.importorskip(package)
    kelvin = getattr(units, "K", None) or units.UnitRegistry().K
    data = array.copy(data=array.values * kelvin)
    for call in ("x.max('time')", "x.var('time')", "x.cumsum('time')", "x.groupby('shift').max()"):
        found, wanted = (eval(call, {"x": each}).data for each in (data.nr, data))
        assert type(found) is type(wanted) is not np.ndarray
        assert (found == wanted).all()
    summary = data.nr.describe("time", ddof=1, skipna=True)
    assert (summary["std"].data == data.std("time", ddof=1).data).all()
    with pytest.raises(TypeError, match="Quantity has its own behaviour"):
        data.nr.skew("time")
    with pytest.raises(TypeError, match="Quantity has its own behaviour"):
        data.nr.regression("time")


def parameters(method):
    found = inspect.signature(method).parameters.values()
    return {each.name: (each.kind, each.default) for each in found if each.kind != each.VAR_KEYWORD}


@pytest.mark.parametrize(
    ("opening", "names"),
    [
        ("x", "median quantile cumsum cumprod prod any resample rolling rolling_exp coarsen"),
        ("x", "cumulative"),
        ("x.groupby('shift')", "count sum prod mean var std min max median quantile first any"),
        ("x.rolling(time=2)", "count sum prod mean var std min max median"),
        ("x.coarsen(time=1)", "count sum prod mean var std min max median any all"),
        ("x.weighted(a.lat)", "sum mean var std"),
    ],
)
def test_signatures_are_xarrays(array, opening, names):
    ours, theirs = (eval(opening, {"x": each, "a": array}) for each in (array.nr, array))
    for name in names.split():
        assert parameters(getattr(ours, name)) == parameters(getattr(theirs, name))
        assert getattr(ours, name).__name__ == name in dir(ours)
        assert getattr(ours, name).__doc__
