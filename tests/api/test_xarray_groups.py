"""xarray's groups by several variables, and the statistics of groups that xarray lacks."""

import pickle
from operator import methodcaller

import cloudpickle
import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from support.groupers import (
    EITHER,
    LAZY,
    data_with_keys,
    known_groupers,
    several_keys,
)
from support.lazy import never_computing
from support.xarrays import (
    assert_alike,
    assert_as_xarray,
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
from xarray.groupers import BinGrouper, SeasonGrouper, TimeResampler, UniqueGrouper
from xarray.testing import assert_identical

import ndreduce.xarray  # noqa: F401
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import offered

SINGLE = 2e-5  # the tolerance where xarray rounds to float32 on the way to a float64 result
few = settings(max_examples=max(settings().max_examples // 15, 1))  # xarray's own side is slow
several = settings(max_examples=2 * few.max_examples)
on_kernels = pytest.mark.usefixtures("native_only")


@pytest.fixture
def array():
    data = data_with_keys(np.random.default_rng(3), ("f8",))
    return variables_of(data).popitem()[1].rename("heat").transpose("time", "lat", "lon")


def in_memory(data):
    return data.compute(scheduler="synchronous")


HOSTS = {
    "count": {},
    **{name: {"skipna": EITHER} for name in ("sum", "prod", "mean", "min", "max", "median")},
    **{name: {"skipna": EITHER} for name in ("first", "last")},
    **{name: {"skipna": EITHER, "ddof": (0, 1)} for name in ("var", "std")},
    "quantile": {"skipna": EITHER, "method": ("linear", "weibull")},
}


def some_statistic(rng, name):
    options = some_options(rng, keep_attrs=EITHER, **HOSTS[name])
    if name not in ("first", "last") and rng.integers(3) == 0:
        options["dim"] = ...
    if name == "quantile":  # xarray ignores keep_attrs=False
        options |= {"q": pick(rng, 0.9, [0.75, 0.3]), "keep_attrs": True}
    return methodcaller(name, **options)


@on_kernels
@pytest.mark.parametrize("name", HOSTS)
@few
@given(generators)
def test_several_keys(name, rng):
    data = data_with_keys(rng, ("f8", "i8") if name == "prod" else ("f8", "f4", "i8", "i2"))
    groups, statistic = several_keys(rng), some_statistic(rng, name)
    assert_as_xarray(rng, data, lambda x: statistic(groups(x)), tolerance=SINGLE)


@on_kernels
@several
@given(generators)
def test_truth_with_several_keys(rng):
    """Where combinations are missing, xarray gives objects in memory and floats on Dask."""
    data, groups = perhaps_lazy(rng, data_with_keys(rng) > 3), several_keys(rng)
    statistic = methodcaller(pick(rng, "any", "all"))
    assert_alike(*(in_memory(statistic(groups(each))) for each in (data.nr, data)))


@on_kernels
@several
@given(generators)
def test_the_order_of_dimensions_with_flox(rng):
    pytest.importorskip("flox")
    data, names = data_with_keys(rng, ("f8",)).fillna(0), some_of(rng, ("shift", "region"))
    groupers = {name: UniqueGrouper([1, 2]) for name in names} | {"time.month": UniqueGrouper()}
    data, groups = pick(rng, data, data.chunk(time=4)), methodcaller("groupby", groupers)
    with xr.set_options(use_flox=True):
        assert_alike(*(in_memory(groups(each).mean()) for each in (data.nr, data)))


@on_kernels
@pytest.mark.parametrize("name", ["count", "sum", "std", "first", "quantile"])
@few
@given(generators)
def test_lazy_labels(name, rng):
    """xarray needs flox for those, so this compares with its result for labels in memory."""
    data, known = data_with_keys(rng, ("f8", "i8")), known_groupers(rng)
    groupers = {name: known[name] for name in some_of(rng, LAZY)} | {"time.month": UniqueGrouper()}
    statistic = some_statistic(rng, name)
    lazy = data.chunk(time=4, lat=2)
    lazy = lazy if rng.integers(2) else data.assign_coords(lazy.coords)
    with never_computing():
        found = statistic(lazy.nr.groupby(groupers))
    with plain_xarray():
        wanted = statistic(data.groupby(groupers))
    for name, theirs in variables_of(wanted).items():
        ours = variables_of(found)[name]
        assert (ours.chunks is not None, ours.dtype) == (True, np.float64)
        assert all(ours.indexes[dim].equals(index) for dim, index in theirs.indexes.items())
        np.testing.assert_allclose(in_memory(ours).transpose(*theirs.dims), theirs, 1e-11, 1e-11)


def test_lazy_labels_must_have_known_groups(array):
    lazy = array.chunk(time=3)
    for grouper in (UniqueGrouper(), BinGrouper(3)):
        with never_computing(), pytest.raises(ValueError, match=r"labels|edges"):
            lazy.nr.groupby(shift=grouper, lat=UniqueGrouper())


@on_kernels
@pytest.mark.parametrize("dim", [None, ...])
def test_the_codes_of_a_huge_lazy_array_are_lazy(dim):
    values = da.ones((10**5, 10**4, 10**3), chunks=(10**4, 10**3, 10**3))
    coords = {"a": ("t", np.arange(10**5) % 12), "b": ("x", np.arange(10**4) % 5)}
    with never_computing():
        counts = xr.DataArray(values, coords, ("t", "x", "y")).nr.groupby(["a", "b"]).count(dim)
    assert (counts.shape[-2:], counts.dtype) == ((12, 5), np.intp)


@on_kernels
@pytest.mark.parametrize("lazy", EITHER)
def test_many_values_in_many_groups(lazy):
    rng, count = np.random.default_rng(0), 300_000
    table = pd.DataFrame({"a": rng.integers(-40, 40, count) * 2**55, "v": rng.normal(size=count)})
    table["b"] = np.where(rng.random(count) < 0.1, np.nan, rng.integers(900, size=count))
    data = table.to_xarray().set_coords(["a", "b"])
    data["v"] = data.v.variable.chunk(70_000) if lazy else data.v
    found = data.v.nr.groupby(["a", "b"]).describe(stats=("count", "std", "last", "median"), ddof=1)
    wanted = table.groupby(["a", "b"]).v.agg([*found]).to_xarray()
    xr.testing.assert_allclose(in_memory(found), wanted, 1e-9)


LABELS = {
    "categories": pd.Categorical([*"bbaabbaa"], [*"cba"]),
    "sorted categories": pd.Categorical([1, 1, 2, 2] * 2),
    "booleans": np.array([1, 1, 0, 0] * 2, bool),
    "singles": np.array([0.1, 0.1, np.nan, 0] * 2, "f4"),
    "wide": np.array([2**63 + 1, 2**63 + 1, 2**63, 2**63] * 2, "u8"),
    "bytes": np.array([*"bbaabbaa"], "S"),
    "strings": np.array([*"bbaabbaa"], "T"),
    "mixed": np.array([1, 1, "a", "a"] * 2, object),
    "durations": np.array([1, 1, "NaT", 2] * 2, "m8[s]"),
    "calendar": xr.date_range("2001", periods=2, calendar="noleap").values.repeat(4),
}


@on_kernels
@pytest.mark.parametrize("labels", LABELS)
def test_labels_of_any_kind(labels):
    if labels == "strings" and np.lib.NumpyVersion(np.__version__) < "2.3.0":
        pytest.skip("xarray makes a deep copy of a StringDType array, which crashes early NumPy 2")
    coords = {"k": ("t", LABELS[labels]), "all": ("t", [0, 1] * 4), "some": ("t", [0, 1, 1, 1] * 2)}
    array = xr.DataArray(np.arange(8, dtype="i2"), coords, "t")
    for keys in ("k", ["k", "all"], ["some", "k"]):
        assert_alike(array.nr.groupby(keys).max(), array.groupby(keys).max())


@on_kernels
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "?"])
@several
@given(generators)
def test_labels_at_the_edges_of_bins(dtype, rng):
    edges = pick(rng, [0, 1, 2], [-np.inf, 0, 0.1, np.inf], [0, 1, 1, 2], [0, 2**60, 2**60 + 2], 3)
    known = np.array([-1, 0, 1, 2] if edges == 3 else edges)
    if dtype[0] == "f":
        near = known.astype(dtype)
        values = np.r_[near, np.nextafter(near, -1), np.nextafter(near, 9), np.nan].astype(dtype)
    else:
        whole = known[np.isfinite(known)].astype("i8")
        values = np.r_[whole - 1, whole, whole + 1, 0].astype(dtype)
    values = pick(rng, values, np.sort(values[:-1]))  # which changes how pandas rounds the edges
    options = some_options(rng, right=EITHER, include_lowest=EITHER)
    array = xr.DataArray(2.0 ** np.arange(len(values)), {"k": ("t", values)}, "t")
    grouper = BinGrouper(edges, duplicates="drop", **options)
    assert_alike(array.nr.groupby(k=grouper).sum(), array.groupby(k=grouper).sum())


@on_kernels
@pytest.mark.parametrize("lazy", EITHER)
def test_another_dimension_may_be_empty(array, lazy):
    empty, keys = array.isel(lon=slice(0)), ["shift", "time.season"]
    given = empty.copy(data=da.from_array(empty.values, 3)) if lazy else empty
    for name, dim in (("mean", None), ("median", None), ("sum", ...)):
        call = methodcaller(name, dim)
        with plain_xarray():
            assert_alike(in_memory(call(given.nr.groupby(keys))), call(empty.groupby(keys)))


@on_kernels
def test_keys_and_partial_variables_of_a_dataset(array):
    data = xr.Dataset({"heat": array, "depth": ("lat", array.lat.values)})
    data = data.drop_vars("region").reset_coords(["shift", "zone"])
    for opening in (
        methodcaller("groupby", ["shift", "zone"]),
        methodcaller("groupby", shift=BinGrouper(2), zone=UniqueGrouper()),
    ):
        assert_alike(opening(data.nr).sum(), opening(data).sum())


@on_kernels
def test_a_dimension_without_labels_keeps_all_its_places(array):
    found = array.nr.groupby(["lon", "shift"]).mean()
    assert_alike(found, array.groupby(["lon", "shift"]).mean())
    gappy = array.assign_coords(k=("lon", np.r_[np.nan, np.ones(array.sizes["lon"] - 1)]))
    found = gappy.nr.groupby(["lon", "k"]).max()  # xarray without flox would drop the first
    wanted = array.where(gappy.k == 1).transpose(..., "lon")
    np.testing.assert_array_equal(found.squeeze("k"), wanted)


@on_kernels
@pytest.mark.parametrize("lazy", EITHER)
def test_seasons_that_overlap(lazy):
    months = pd.date_range("2001", periods=30, freq="MS")
    values = np.random.default_rng(0).normal(size=(2, 30))
    array = xr.DataArray(values, {"time": months, "k": ("x", [5, 6])}, ("x", "time"))
    ours, seasons = (
        (array.copy(data=da.from_array(values, 7)) if lazy else array).nr,
        SeasonGrouper(["DJFM", "MAMJ"]),
    )
    for name in ("mean", "last", "median"):
        call = methodcaller(name)
        assert_alike(*(in_memory(call(x.groupby(time=seasons))) for x in (ours, array)))
    found = in_memory(
        ours.groupby(time=seasons, k=UniqueGrouper()).describe(stats=("sum", "argmax"))
    )
    for season, members in {"DJFM": [12, 1, 2, 3], "MAMJ": [3, 4, 5, 6]}.items():
        own = array.where(array.time.dt.month.isin(members))
        np.testing.assert_allclose(found["sum"].sel(season=season), own.sum("time"))
        places = own.argmax("time") * 2 + [0, 1]  # flat over time and x
        np.testing.assert_array_equal(found["argmax"].sel(season=season), places)


@pytest.mark.parametrize("counts", [(50_000,) * 2, (2**16,) * 4])
def test_too_many_combinations(counts):
    coords = {f"k{i}": ("t", np.arange(count)) for i, count in enumerate(counts)}
    with pytest.raises(ValueError, match="combinations"):
        xr.DataArray(np.ones(counts[0]), coords, "t").nr.groupby([*coords])


@pytest.mark.parametrize("kind", ["dates", "durations", "calendar"])
def test_too_many_bins_of_time(kind):
    times = xr.date_range("2001", periods=3, freq="50YS", use_cftime=kind == "calendar")
    array = xr.DataArray([1, 2, 3], {"time": times - times[0] if kind == "durations" else times})
    with pytest.raises(MemoryError, match="more than all the memory"):
        array.nr.resample(time="ms")
    with pytest.raises(MemoryError, match="more than all the memory"):
        array.nr.groupby(time=TimeResampler("ms"))


@pytest.mark.parametrize("name", ["mean", "median"])
@pytest.mark.parametrize("lazy", EITHER)
def test_a_result_too_large_to_hold(name, lazy):
    values = da.ones((10**7, 1000), chunks=-1) if lazy else np.broadcast_to(1.0, (10**7, 1000))
    labels = ("t", np.arange(1000))
    array = xr.DataArray(values, {"a": labels, "b": labels}, ("x", "t"))
    with never_computing(), pytest.raises(MemoryError, match="more than all the memory"):
        getattr(array.nr.groupby(["a", "b"]), name)()


@pytest.mark.parametrize(
    "call",
    [
        "x.groupby([])",
        "x.groupby(['shift', 'depth'])",
        "x.groupby(['shift', a.lat])",
        "x.groupby(['shift', 'zone'], lat=UniqueGrouper())",
        "x.groupby(shift=UniqueGrouper(), lat='unique')",
        "x.groupby(shift=UniqueGrouper([1, 1]), lat=UniqueGrouper())",
        "x.groupby(shift=UniqueGrouper(), lat=BinGrouper([100, 200]))",
        "x.groupby(shift=UniqueGrouper(), lat=BinGrouper([200, 100]))",
        "x.groupby(shift=TimeResampler('MS'), lat=UniqueGrouper())",
        "x.groupby(['shift', 'zone']).mean('depth')",
        "x.groupby(['shift', 'zone']) - a",
    ],
)
def test_errors_are_of_xarrays_types(array, call):
    names = {x.__name__: x for x in (UniqueGrouper, BinGrouper, TimeResampler)} | {"a": array}
    with pytest.raises(Exception) as theirs:
        eval(call, names | {"x": array})
    with pytest.raises(theirs.type):
        eval(call, names | {"x": array.nr})


def test_xarrays_own_groups_are_not_made(array, monkeypatch):
    monkeypatch.setattr("xarray.core.groupby._codes_to_group_indices", None)
    groups = array.nr.groupby(shift=BinGrouper(2), region=UniqueGrouper(), crop=UniqueGrouper())
    assert groups.describe()["mean"].dims == ("shift_bins", "region", "crop")


def test_late_groups_of_xarrays_have_the_labels_that_were_given(array, fallbacks):
    grouper = UniqueGrouper([2, 1, 0])
    kept = array.nr.groupby(shift=grouper, zone=UniqueGrouper())
    wanted = array.groupby(shift=grouper, zone=UniqueGrouper()).reduce(np.nanmax)
    array["shift"].values[:] = 0
    grouper.labels.reverse()
    assert_identical(kept.reduce(np.nanmax), wanted)
    assert_identical(kept.max(), wanted)
    assert len(fallbacks()) == 1


# What xarray lacks, against the accessor's own method of each group, which xarray's map finds.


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
