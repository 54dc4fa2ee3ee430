"""The statistics of groups that xarray lacks, against the accessor's own method of each group."""

import pickle
from operator import methodcaller

import cloudpickle
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from support.containers.groupers import EITHER, data_with_keys, few, in_memory, several, some_heat
from support.containers.lazy import never_computing
from support.containers.xarrays import (
    assert_alike,
    generators,
    perhaps_lazy,
    pick,
    plain_xarray,
    random_variable,
    some_of,
    some_options,
    variables_of,
    without_optional_packages,  # noqa: F401
)
from xarray.groupers import BinGrouper, UniqueGrouper
from xarray.testing import assert_identical

import ndreduce.xarray  # noqa: F401
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import offered

on_kernels = pytest.mark.usefixtures("native_only")


@pytest.fixture
def array():
    return some_heat()


def some_groups(rng):
    """A call that makes groups, and the dimensions that it groups."""
    return pick(
        rng,
        (methodcaller("groupby", "time.season"), ["time"]),
        (methodcaller("groupby", ["shift", "time.season"]), ["time"]),
        (methodcaller("groupby", ["zone", "shift"]), ["lat", "time"]),
        (methodcaller("groupby_bins", "region", [0, 2, 3, 5]), ["lon", "lat"]),
        (methodcaller("resample", time="40D"), ["time"]),
    )


def assert_as_map(rng, arrays, call, of_group):
    """`call` takes our groups and the other arrays. `of_group` takes a part of each, and dim."""
    opening, dims = some_groups(rng)
    data, *others = arrays
    given = perhaps_lazy(rng, data)
    with never_computing():
        found = call(opening(given.nr), *(perhaps_lazy(rng, each) for each in others))
    if given.chunks:
        assert all(each.chunks for each in variables_of(found).values())

    def of_part(part):
        (dim,) = (x for x in part.dims if x in dims or x.startswith("stacked"))
        return of_group(*part.data_vars.values(), dim)

    whole = xr.Dataset({f"v{i}": each for i, each in enumerate(xr.broadcast(*arrays))})
    with plain_xarray():
        wanted, mean = opening(whole).map(of_part), opening(data).mean()
    found = in_memory(found)
    assert_identical(found.coords.to_dataset(), mean.coords.to_dataset())
    pairs = zip(*(variables_of(each).values() for each in (found, wanted)), strict=True)
    for ours, theirs in pairs:
        assert (ours.dims, ours.dtype) == (mean.dims, theirs.dtype)
        np.testing.assert_allclose(ours, theirs.transpose(*ours.dims), 1e-7, 1e-7)


def some_arrays(rng):
    """Values, a partner along some of their dimensions, and weights."""
    array = variables_of(data_with_keys(rng, ("f8",))).popitem()[1]
    other = random_variable(rng, array.sizes, some_of(rng, array.dims), ("f8",))
    dims = some_of(rng, array.dims)
    weights = rng.integers(4, size=[array.sizes[dim] for dim in dims]).astype(float)
    return array, xr.DataArray(other), xr.DataArray(weights, dims=dims)


@on_kernels
@several
@given(generators)
def test_describe(rng):
    names = [x for x in offered(Walk.DESCRIBE) if x not in ("argmin", "argmax", "any", "all")]
    options = {"stats": [*some_of(rng, names), "p2.5"]}
    options |= some_options(rng, ddof=(0, 1), skipna=EITHER, min_count=(2,))
    assert_as_map(
        rng,
        some_arrays(rng)[:1],
        lambda groups: groups.describe(**options),
        lambda part, dim: part.nr.describe(dim, **options),
    )


@on_kernels
@pytest.mark.parametrize("name", offered(Walk.DESCRIBE))
def test_each_statistic_is_a_method(array, name):
    for data in (array, array.to_dataset()):
        groups = data.nr.groupby(["shift", "zone"])
        (described,) = groups.describe(stats=name, skipna=name not in ("any", "all")).values()
        (found,) = variables_of(getattr(groups, name)()).values()
        assert found.variable.equals(described.variable)
        assert found.attrs == described.attrs


@on_kernels
@pytest.mark.parametrize("lazy", EITHER)
def test_positions_are_flat_in_the_order_of_the_labels(array, lazy):
    groups = (array.chunk(lat=1, lon=2) if lazy else array).nr.groupby_bins("region", [0, 2, 3, 5])
    places, largest = in_memory(groups.argmax()), array.groupby_bins("region", [0, 2, 3, 5]).max()
    assert places.dtype == np.intp
    np.testing.assert_array_equal(places < 0, largest.isnull())
    flat = array.transpose("time", *array.region.dims).values.reshape(array.sizes["time"], -1)
    found = np.take_along_axis(flat, places.values, 1)
    np.testing.assert_array_equal(np.where(places < 0, np.nan, found), largest)


def test_describe_of_a_dataset(array, fallbacks):
    notes = ("time", np.resize([*"ab"], array.sizes["time"]))
    data = xr.Dataset({"heat": array, "crs": 7, "note": notes}).reset_coords("shift")
    found = data.nr.groupby("shift").describe(stats=("count", "mean"))
    assert [*found] == ["heat_count", "heat_mean", "crs", "note_count"]
    assert found.crs.variable.identical(data.crs.variable)
    assert all("'note'" in reason for reason in fallbacks())
    for name in ("heat_count", "heat_mean", "note_count"):
        variable, statistic = name.split("_")
        wanted = getattr(data.set_coords("shift").groupby("shift"), statistic)()[variable]
        xr.testing.assert_allclose(found[name], wanted)
    assert [*data.nr.groupby("shift").skew()] == ["heat", "crs"]


@on_kernels
@pytest.mark.parametrize("name", ["cov", "corr", "regression"])
@several
@given(generators)
def test_pairs(name, rng):
    options = some_options(rng, ddof=(0, 1)) if name == "cov" else {}

    def of(source, other, weights=None, dim=None):
        given = {"x" if name == "regression" else "other": other, "dim": dim, "weights": weights}
        return getattr(source, name)(**given, **options)

    def of_group(part, *others):
        return of(part.nr, *others[:-1], dim=others[-1])

    assert_as_map(rng, some_arrays(rng)[: rng.integers(2, 4)], of, of_group)


@on_kernels
@pytest.mark.parametrize("name", ["sum", "mean", "std", "skew"])
@few
@given(generators)
def test_weighted(name, rng):
    assert_as_map(
        rng,
        some_arrays(rng)[::2],
        lambda groups, weights: getattr(groups.weighted(weights), name)(),
        lambda part, weights, dim: getattr(part.nr.weighted(weights), name)(dim),
    )


@on_kernels
@few
@given(generators)
def test_weighted_quantile(rng):
    def of_line(values, weights):
        kept = (weights > 0) & ~np.isnan(values)
        return np.quantile(values[kept], q, weights=weights[kept], **way) if kept.any() else np.nan

    def of_group(part, weights, dim):
        return xr.apply_ufunc(of_line, part, weights, input_core_dims=[[dim]] * 2, vectorize=True)

    def ours(groups, weights):
        return groups.weighted(weights).quantile([0, q], **way).isel(quantile=1, drop=True)

    q, way = rng.random(), {"method": "inverted_cdf"}
    assert_as_map(rng, some_arrays(rng)[::2], ours, of_group)


LAZY_CALLS = [
    "g.describe(stats=('argmax', 'skew', 'mad'))",
    "g.cov(a.lat * a['shift'], weights=w)",
    "g.regression(x=a**2)",
    "g.weighted(w).std(...)",
    "g.weighted(w).quantile([0.5, 0.9], method='inverted_cdf')",
]


@on_kernels
def test_lazy_labels_with_what_xarray_lacks(array):
    def results(a):
        groups = a.nr.groupby(shift=UniqueGrouper([2, 0, 9]), region=BinGrouper([0, 1, 5]))
        return [
            eval(call, {"g": groups, "a": a, "w": a["shift"] + a.lat**2}) for call in LAZY_CALLS
        ]

    with never_computing():
        lazy = results(array.chunk(time=3, lon=2))
    found = map(in_memory, pickle.loads(cloudpickle.dumps(lazy)))  # as a cluster gets them
    for ours, wanted in zip(found, results(array), strict=True):
        xr.testing.assert_allclose(ours, wanted, 1e-9, check_dim_order=False)


@on_kernels
def test_partners_and_weights_are_aligned(array):
    other = (array**2).isel(time=slice(None, 1, -1), lat=slice(1, None)).reset_coords(drop=True)
    weights = xr.DataArray(np.arange(array.sizes["time"]), {"time": array.time.values})[:-1]
    a, b, w = xr.align(array, other, weights)
    groups, shared = array.nr.groupby("shift"), a.nr.groupby("shift")
    for found, wanted in (
        (groups.cov(other, ddof=0, weights=weights), shared.cov(b, ddof=0, weights=w)),
        (groups.regression(x=other, weights=weights).slope, shared.regression(None, b, w).slope),
        (groups.weighted(weights).mean(), array[:-1].nr.groupby("shift").weighted(weights).mean()),
    ):
        assert_alike(found.sel(shift=wanted["shift"]), wanted)


@on_kernels
def test_pairs_and_weights_of_a_dataset(array):
    data = xr.Dataset({"heat": array, "map": array.isel(time=0, drop=True)}).reset_coords("shift")
    groups, alone = data.nr.groupby("shift"), array.nr.groupby("shift")
    days = np.arange(1.0, array.sizes["time"] + 1) + 0 * array.time.dt.day.reset_coords(drop=True)
    for found, wanted, names in (
        (groups.corr(days), alone.corr(days), ["heat"]),
        (groups.regression(), alone.regression().slope, [f"heat_{x}" for x in alone.regression()]),
        (groups.weighted(days).var(), alone.weighted(days).var(), ["heat", "map"]),
    ):
        assert [*found] == names
        assert found[names[0]].variable.equals(wanted.variable)
    kept = pickle.loads(pickle.dumps(groups.weighted(days)))
    assert_identical(kept.sum(), groups.weighted(days).sum())


@on_kernels
def test_a_weighted_regression_counts_repeats(array):
    repeats = np.arange(array.sizes["time"]) % 3
    found = array.nr.regression("time", weights=xr.DataArray(repeats, dims="time"))
    wanted = array.isel(time=np.arange(len(repeats)).repeat(repeats)).nr.regression("time")
    assert_alike(found.drop_vars("count"), wanted.drop_vars("count"), 1e-7)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("g.describe('time')", ValueError, "must include the grouped dimension 'lat'"),
        ("g.skew('depth')", ValueError, "dim must name some of"),
        ("g.describe(stats='mode of it')", ValueError, "mode of it"),
        ("g.regression()", ValueError, "x must be given"),
        ("g.corr(a.values)", TypeError, "not a DataArray"),
        ("g.cov(a[:, :, 1:])", ValueError, "lon"),
        ("g.corr(a, weights=-a.lat**2)", ValueError, "negative"),
        ("g.weighted(-a.lat**2).mean()", ValueError, "negative"),
        ("g.weighted(a.lat**2).quantile(0.5)", ValueError, "inverted_cdf"),
        ("g.weighted(a.lat.values)", ValueError, "must be a DataArray"),
        ("g.weighted(a.lat**2).max()", AttributeError, "weighted groups have no"),
    ],
)
def test_bad_arguments(array, call, error, message):
    with pytest.raises(error, match=message):
        eval(call, {"g": array.nr.groupby(["shift", "zone"]), "a": array})
