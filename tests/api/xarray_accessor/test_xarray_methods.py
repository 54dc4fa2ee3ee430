"""Each method of the accessor against xarray's own, on random data, and by a kernel."""

from operator import methodcaller

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import xarray as xr
from hypothesis import given
from support.containers.xarrays import (
    DIMS,
    DTYPES,
    assert_alike,
    assert_as_xarray,
    generators,
    pick,
    plain_xarray,
    random_array,
    random_data,
    random_variable,
    some_dims,
    some_of,
    some_options,
    variables_of,
)
from support.effort import examples
from xarray.groupers import BinGrouper, TimeResampler, UniqueGrouper

import ndreduce.xarray  # noqa: F401

pytestmark = pytest.mark.usefixtures("native_only")

EITHER = (True, False)
FLOATS = ("f8", "f4")
SINGLE = 2e-5  # the tolerance where xarray rounds to float32 on the way to a float64 result
QUANTILES = (0.9, [0.5], [0.75, 0, 0.3])
few = examples(1 / 12)  # xarray's own side is slow
several = examples(2 / 12)


def then(first, second):
    return lambda data: second(first(data))


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "median", "cumsum", "cumprod"])
@few
@given(generators)
def test_along_dimensions(name, rng):
    options = some_options(rng, skipna=EITHER) | {"keep_attrs": pick(rng, *EITHER)}
    data = random_data(rng, ("f8", "i8") if "prod" in name else ("f8", "f4", "i4"))
    assert_as_xarray(rng, data, methodcaller(name, some_dims(rng), **options))


@several
@given(generators)
def test_quantile(rng):
    options = some_options(rng, skipna=EITHER, method=("nearest", "hazen"))
    call = methodcaller("quantile", pick(rng, *QUANTILES), some_dims(rng), **options)
    assert_as_xarray(rng, random_data(rng, ("f8", "i8")), call)


def some_groups(rng, data):
    """A call that makes groups, and the dimensions that it groups."""
    letters = xr.DataArray(rng.choice([*"cab"], data.sizes["lon"]), dims="lon")
    edges = some_options(rng, closed=("left", "right"), label=("left", "right"))
    cuts = some_options(rng, right=EITHER, include_lowest=EITHER, labels=([*"zyx"],))
    return pick(
        rng,
        (methodcaller("groupby", pick(rng, "time.month", "time.season", ["shift"])), ["time"]),
        (methodcaller("groupby", "region"), ["lat", "lon"]),
        (methodcaller("groupby", letters), ["lon"]),
        (methodcaller("groupby", shift=pick(rng, UniqueGrouper(), BinGrouper(2))), ["time"]),
        (methodcaller("groupby_bins", "lat", pick(rng, 3, [-50, -30, 40, 70]), **cuts), ["lat"]),
        (methodcaller("groupby_bins", "region", [0, 2, 3, 5], **cuts), ["lat", "lon"]),
        (methodcaller("resample", time=pick(rng, "MS", "40D"), **edges), ["time"]),
        (methodcaller("resample", {"time": TimeResampler("2ME")}), ["time"]),
    )


GROUPED = {
    "count": {},
    **{name: {} for name in ("any", "all")},
    **{name: {"skipna": EITHER} for name in ("sum", "prod")},
    **{name: {"skipna": EITHER} for name in ("mean", "min", "max", "median", "first", "last")},
    **{name: {"skipna": EITHER, "ddof": (0, 1)} for name in ("var", "std")},
    "quantile": {"skipna": EITHER, "method": ("linear", "weibull")},
}


@pytest.mark.parametrize("name", GROUPED)
@few
@given(generators)
def test_groups(name, rng):
    data = random_data(rng, ("f8", "i8") if name == "prod" else DTYPES, partial=False)
    groups, dims = some_groups(rng, data)
    options = some_options(rng, keep_attrs=EITHER, **GROUPED[name])
    if name not in ("first", "last") and rng.integers(3) == 0:
        options["dim"] = pick(rng, ..., sorted({*dims, pick(rng, *DIMS)}) if not dims[1:] else ...)
    if name == "quantile":
        options |= {"q": pick(rng, *QUANTILES), "keep_attrs": True}  # xarray ignores False
    assert_as_xarray(rng, data, then(groups, methodcaller(name, **options)), tolerance=SINGLE)


@pytest.mark.parametrize("name", ["sum", "prod"])
@few
@given(generators)
def test_min_count(name, rng):
    grouped = then(methodcaller("groupby", "shift"), methodcaller(name, min_count=2))
    call = pick(rng, grouped, methodcaller(name, "lat", min_count=2))
    assert_as_xarray(rng, random_data(rng, FLOATS, partial=False), call)


@pytest.mark.parametrize("name", ["any", "all"])
@pytest.mark.parametrize("opening", ["x", "x.groupby('k')", "x.coarsen(t=2)"])
def test_nan_is_true(name, opening):
    values = [[np.nan, 0, 0, 0], [np.nan, np.nan, -1, 0], [0, 0, 0, 0], [np.nan, -1, -2, -3]]
    array = xr.DataArray(values, {"k": ("t", [0, 0, 1, 1])}, ("x", "t"))
    call = f"{opening}.{name}({'' if 'coarsen' in opening else repr('t')})"
    with plain_xarray():
        assert_alike(eval(call, {"x": array.nr}), eval(call, {"x": array}))


@pytest.mark.parametrize("group", ["shift", "region"])
def test_dimensions_are_in_the_order_that_flox_gives(group):
    pytest.importorskip("flox")
    array = random_array(np.random.default_rng(0)).transpose("lat", "time", "lon")
    for data in (array, array.to_dataset(name="heat")):
        with xr.set_options(use_numbagg=False):
            wanted = data.groupby(group).quantile([0.5], skipna=False)
        found = data.nr.groupby(group).quantile([0.5], skipna=False)
        assert [each.dims for each in variables_of(found).values()] == [
            each.dims for each in variables_of(wanted).values()
        ]


def some_opening(rng, data):
    """A call after which there is a std and a count, and the arguments of those."""
    return pick(
        rng,
        (lambda data: data, [some_dims(rng)]),
        (some_groups(rng, data)[0], []),
        (methodcaller("coarsen", time=3, lon=2, boundary="trim"), []),
        (methodcaller("rolling", time=3, min_periods=2), []),
    )


@several
@given(generators)
def test_sem(rng):
    """xarray has none. It is a row of the table, of which the accessor knows nothing."""
    data = random_data(rng, ("f8",), partial=False)
    (opening, dims), options = some_opening(rng, data), some_options(rng, ddof=(0, 1))

    def host(data):
        std, count = opening(data.nr).std(*dims, **options), opening(data).count(*dims)
        return (std / np.sqrt(count)).assign_attrs(std.attrs)

    assert_as_xarray(rng, data, then(opening, methodcaller("sem", *dims, **options)), host)


@pytest.mark.parametrize("ddof", [0, 1])
def test_weighted_sem(ddof):
    array = random_array(np.random.default_rng(0), ("f8",))
    repeats = np.arange(array.sizes["time"]) % 3
    repeated = array.isel(time=np.arange(len(repeats)).repeat(repeats))
    found = array.nr.weighted(xr.DataArray(repeats, dims="time")).sem("time", ddof=ddof)
    assert_alike(found, repeated.nr.sem("time", ddof=ddof))
    assert found.attrs == {"units": "K"}


WINDOWED = ["count", "sum", "prod", "mean", "var", "std", "min", "max", "median"]


@pytest.mark.parametrize("name", WINDOWED)
@few
@given(generators)
def test_rolling(name, rng):
    windows = {dim: int(rng.integers(1, 5)) for dim in some_of(rng, DIMS)[:2]}
    centers = (*EITHER, {pick(rng, *windows): True})
    rolling = methodcaller("rolling", windows, pick(rng, None, 1, 3), pick(rng, *centers))
    options = some_options(rng, ddof=(0, 1)) if name in ("var", "std") else {}
    call = then(rolling, methodcaller(name, **options))
    # xarray's count blanks the small values of a variable that has none of the dimensions.
    assert_as_xarray(rng, random_data(rng, partial=name != "count"), call)


@pytest.mark.parametrize("name", WINDOWED)
@few
@given(generators)
def test_cumulative(name, rng):
    dim = pick(rng, pick(rng, *DIMS), "time", some_of(rng, DIMS)[:2])
    cumulative = methodcaller("cumulative", dim, **some_options(rng, min_periods=(None, 3, 99)))
    options = {} if name == "count" else some_options(rng, keep_attrs=EITHER)
    options |= some_options(rng, ddof=(0, 1)) if name in ("var", "std") else {}
    data = random_data(rng, ("f8", "f4", "i8", "i2"), partial=name != "count")
    assert_as_xarray(rng, data, then(cumulative, methodcaller(name, **options)))


@pytest.mark.parametrize("name", WINDOWED)
def test_cumulative_of_a_long_series(name):
    """xarray's own would take the square of the length."""
    rng = np.random.default_rng(0)
    values = np.where(rng.random(100_000) < 0.1, np.nan, rng.normal(1, 1e-3, 100_000))
    found = getattr(xr.DataArray(values, dims="time").nr.cumulative("time", 5), name)()
    assert found[:4].isnull().all()
    for stop in (20, 70_001, 100_000):
        wanted = getattr(xr.DataArray(values[:stop]), name)()
        np.testing.assert_allclose(found[stop - 1], wanted, 1e-10)


@pytest.mark.parametrize("name", [*WINDOWED, "any", "all"])
@few
@given(generators)
def test_coarsen(name, rng):
    data = random_data(rng, ("f8", "i8") if name == "prod" else ("f8", "f4", "i4"))
    windows = {dim: int(rng.integers(data.sizes[dim])) + 1 for dim in some_of(rng, DIMS)}
    fits = not any(data.sizes[dim] % size for dim, size in windows.items())
    boundary = "exact" if fits else {dim: pick(rng, "trim", "pad") for dim in windows}
    ways = some_options(rng, side=("left", "right"), coord_func=("max", {"time": "min"}))
    options = some_options(rng, keep_attrs=EITHER)
    call = then(methodcaller("coarsen", windows, boundary, **ways), methodcaller(name, **options))
    assert_as_xarray(rng, data, call)


@pytest.mark.parametrize("options", [{"ddof": 1}, {"skipna": False}], ids=str)
@pytest.mark.parametrize("boundary", ["trim", "pad"])
def test_options_of_coarsen(options, boundary):
    values = np.random.default_rng(0).normal(size=(11, 2))
    values[4, 1] = np.nan
    array = xr.DataArray(values, dims=("x", "y"))
    blocks = array.coarsen(x=3, boundary=boundary).construct(x=("block", "tap"))
    found = array.nr.coarsen(x=3, boundary=boundary).std(**options)
    np.testing.assert_allclose(found, blocks.std("tap", **options))


@pytest.mark.parametrize("name", ["mean", "var", "std", "cov", "corr"])
@few
@given(generators)
def test_rolling_exp(name, rng):
    """Against pandas, since xarray's needs numbagg."""
    data, dim = random_data(rng, ("f8", "i4"), partial=False), pick(rng, *DIMS)
    kind, window = pick(rng, ("span", 3), ("com", 2.5), ("halflife", 4), ("alpha", 0.3))
    other = xr.DataArray(rng.normal(size=data.sizes[dim]), dims=dim)
    others = [other] * (name in ("cov", "corr"))

    def of_series(values):
        windows = pd.Series(values).ewm(**{kind: window})
        result = getattr(windows, name)(*(pd.Series(each) for each in others))
        # Of one value, pandas may make a spread of its rounding errors.
        return result.where(np.cumsum(values == values) > (name != "mean"))

    def of_array(array):
        return array.copy(data=np.apply_along_axis(of_series, array.get_axis_num(dim), array))

    def host(data):
        data = data.transpose(*data.dims)
        return data.map(of_array, True) if isinstance(data, xr.Dataset) else of_array(data)

    call = then(methodcaller("rolling_exp", {dim: window}, kind), methodcaller(name, *others))
    assert_as_xarray(rng, data, call, host, 1e-7)


def some_weights(rng, data, least, skipped):
    """Along some dimensions, and without the first `skipped` times."""
    dims = some_of(rng, DIMS)
    values = rng.integers(least, 5, [data.sizes[dim] for dim in dims]).astype(pick(rng, *FLOATS))
    weights = xr.DataArray(values, {dim: data[dim].variable for dim in dims if dim != "lon"}, dims)
    return weights.isel(time=slice(skipped, None), missing_dims="ignore")


@pytest.mark.parametrize("name", ["sum", "mean", "var", "std"])
@few
@given(generators)
def test_weighted(name, rng):
    data = random_data(rng, partial=False)
    options = some_options(rng, skipna=EITHER, keep_attrs=EITHER)
    weights = some_weights(rng, data, options.get("skipna") is False, pick(rng, 0, 1))
    dim = pick(rng, None, some_of(rng, DIMS), some_of(rng, DIMS))
    call = then(methodcaller("weighted", weights), methodcaller(name, dim, **options))
    assert_as_xarray(rng, data, call, tolerance=SINGLE)


def test_weights_may_be_lazy_and_have_dimensions_of_their_own():
    array = random_array(np.random.default_rng(0), ("f8",))
    weights = xr.DataArray(np.arange(1, 3), {"member": [5, 6]}) * (array.lat + 90)
    weights = weights.astype(np.uint16)  # lazy ones that could be negative go to xarray
    found = array.nr.weighted(weights.chunk(lat=1)).mean("lat")
    assert found.chunks
    assert_alike(found.compute(), array.weighted(weights).mean("lat"))


@pytest.mark.parametrize("name", ["cov", "corr"])
@several
@given(generators)
def test_pairs(name, rng):
    a = random_array(rng, FLOATS)
    b = xr.DataArray(random_variable(rng, a.sizes, ["time", *some_of(rng, DIMS[1:])][:-1], FLOATS))
    b = b.assign_coords(time=a.time, depth=3).isel(time=slice(pick(rng, 0, 1), None))
    b = b.rename(pick(rng, "t", "u")).assign_attrs(units=pick(rng, "K", "m"))
    options = some_options(rng, weights=[some_weights(rng, a, least=1, skipped=0)])
    options |= some_options(rng, ddof=(0, 1)) if name == "cov" else {}
    dim = pick(rng, None, "time", ["lon", "time"])

    def host(a):
        result = getattr(xr, name)(a, b, dim, **options)
        # Of one pair, xarray may make a number of its rounding errors.
        enough = (a.notnull() & b.notnull()).sum(dim).variable > options.get("ddof", 1)
        return result.where(enough)

    assert_as_xarray(rng, a, methodcaller(name, b, dim, **options), host, 1e-4)


def test_pairs_of_datasets():
    array = random_array(np.random.default_rng(0), ("f8",))
    data = xr.Dataset({"a": array, "b": array**2, "map": array.isel(time=0, drop=True)})
    for other, partner in ((array + 1, array + 1), ((-data).drop_vars("a"), -data.b)):
        found = data.nr.cov(other, "time")
        assert [*found] == ["a", "b"][isinstance(other, xr.Dataset) :]
        with plain_xarray():
            assert_alike(found.b, xr.cov(data.b, partner, "time").rename("b"))


@pytest.mark.parametrize("x", [None, "shift", "array"])
def test_regression(x):
    array = random_array(np.random.default_rng(1), ("f8",)).fillna(1.0).transpose(*DIMS)
    array[0, 0, 0] = np.nan
    along = array["shift"] if x else (array.time - np.datetime64("1970")) / np.timedelta64(1, "D")
    fit = array.nr.regression("time", along if x == "array" else x)
    assert [*fit] == ["slope", "intercept", "rvalue", "stderr", "count"]
    assert {*fit.coords} == {"lat", "region", "height"}
    line = scipy.stats.linregress(along[1:], array[1:, 0, 0])
    wanted = line.slope, line.intercept, line.rvalue, line.stderr, len(array) - 1
    np.testing.assert_allclose(fit.isel(lat=0, lon=0).to_dataarray(), wanted)

    lazy = xr.Dataset({"heat": array.chunk(time=3), "map": array[0].drop_vars(["time", "shift"])})
    fits = lazy.nr.regression("time", along)
    assert [*fits] == [f"heat_{name}" for name in fit]
    assert fits.heat_slope.chunks
    assert_alike(fits.heat_slope.compute().rename("slope"), fit.slope)


@pytest.mark.parametrize("option", EITHER)
def test_the_option_keep_attrs(option):
    array = random_array(np.random.default_rng(0))
    calls = (
        methodcaller("var", "time"),
        methodcaller("median"),
        then(methodcaller("groupby", "shift"), methodcaller("count")),
        then(methodcaller("rolling", time=2), methodcaller("mean")),
        then(methodcaller("rolling_exp", time=2), methodcaller("mean")),
        methodcaller("move_var", "time", 2),
    )
    with xr.set_options(keep_attrs=option):
        assert [bool(call(array.nr).attrs) for call in calls] == [option] * len(calls)
        assert bool(array.nr.describe()["count"].attrs) == option
        assert bool(array.nr.mean(keep_attrs=not option).attrs) != option
        assert bool(array.to_dataset(name="t").assign_attrs(a=1).nr.mean().attrs) == option
    assert array.attrs


@pytest.mark.parametrize("name", ["count", "min", "max", "mean", "median", "sum", "first"])
@few
@given(generators)
def test_dates(name, rng):
    """xarray averages them as floats, which is exact for a few whole days."""
    numbers = random_array(rng, ("f8",)).isel(lat=slice(2), lon=slice(2))
    array = (numbers.round() * 24).astype("m8[h]").astype("m8[ns]", keep_attrs=True)
    if name not in ("median", "sum") and rng.integers(2):
        array = array.copy(data=array.values + np.datetime64("2001", "ns"))
    if name == "first" or rng.integers(2):
        call = then(methodcaller("groupby", "region"), methodcaller(name))
    else:
        call = methodcaller(name, pick(rng, "lat", ["lat", "lon"]), keep_attrs=True)
    assert_as_xarray(rng, array, call)
