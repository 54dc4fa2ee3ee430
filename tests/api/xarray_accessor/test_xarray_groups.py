"""xarray's groups by several variables, against xarray's own."""

from operator import methodcaller

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from support.containers.groupers import (
    EITHER,
    LAZY,
    data_with_keys,
    few,
    in_memory,
    known_groupers,
    several,
    several_keys,
    some_heat,
)
from support.containers.lazy import never_computing
from support.containers.xarrays import (
    assert_alike,
    assert_as_xarray,
    generators,
    perhaps_lazy,
    pick,
    plain_xarray,
    some_of,
    some_options,
    variables_of,
    without_optional_packages,  # noqa: F401
)
from xarray.groupers import BinGrouper, SeasonGrouper, TimeResampler, UniqueGrouper
from xarray.testing import assert_identical

import ndreduce.xarray  # noqa: F401

SINGLE = 2e-5  # the tolerance where xarray rounds to float32 on the way to a float64 result
on_kernels = pytest.mark.usefixtures("native_only")


@pytest.fixture
def array():
    return some_heat()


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


def test_the_hints_of_flox_need_no_flox(native_only, monkeypatch):
    monkeypatch.setattr("ndreduce.xarray._groups.labelling.HAS_FLOX", True)
    values = xr.DataArray([1.0, 2, 6], {"k": ("t", [0, 1, 0])}, "t")
    with xr.set_options(use_flox=True):
        found = values.nr.groupby("k").mean(method="map-reduce", engine="numpy")
        with pytest.raises(TypeError, match="method"):
            values.nr.groupby("k").sem(method="map-reduce")
    assert found.values.tolist() == [3.5, 2]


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
