"""The size of Dask's graphs, and of the blocks that their tasks make."""

import tracemalloc
from unittest import mock

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from dask.core import get_dependencies
from hypothesis import given
from numpy.testing import assert_allclose
from support.arrays import pick, seeds
from support.containers.lazy import computed, never_computing, random_sizes
from support.effort import examples

import ndreduce as nr
import ndreduce.xarray
from ndreduce._api.groupby import GroupBy
from ndreduce._core.domains import Axes, Groups, Lines, Partition
from ndreduce._ops.lines.axes import Selecting
from ndreduce._ops.steps import WALKS


def record(shape, chunks):
    days = pd.date_range("1950", periods=shape[0])
    return xr.DataArray(da.zeros(shape, chunks=chunks, dtype="f4"), {"time": days}, ("time", *"yx"))


def months(cube):
    return nr.groupby(cube.time.values.astype("M8[M]"))


CONTIGUOUS = {
    "median": lambda cube: cube.nr.resample(time="MS").median().data,
    "yearly quantiles": lambda cube: cube.nr.resample(time="YS").quantile([0.1, 0.9]).data,
    "mean": lambda cube: cube.nr.resample(time="MS").mean().data,
    "std": lambda cube: cube.nr.resample(time="5D").std().data,
    "first": lambda cube: cube.nr.resample(time="MS").first().data,
    "mean of scenes": lambda cube: cube.nr.resample(time="MS").mean(...).data,
    "median of scenes": lambda cube: cube.nr.resample(time="MS").median(...).data,
    "cumsum": lambda cube: months(cube).cumsum(cube.data, 0),
}
WHOLE = {
    "mean": lambda cube: cube.nr.mean("time").data,
    "median": lambda cube: cube.nr.median("time").data,
    "median of all": lambda cube: nr.median(cube.data.astype(float)),
    "deviation of all": lambda cube: nr.median_abs_deviation(cube.data, None),
    "clipping of all": lambda cube: nr.sigma_clipped_stats(cube.data).mean,
    "mode": lambda cube: cube.nr.mode("time").data,
    "rank": lambda cube: cube.nr.rank("time").data,
    "ranks in groups": lambda cube: months(cube).rankdata(cube.data, axis=0),
    "top_k": lambda cube: nr.top_k(cube.data, 3, 0).values,
    "interpolate": lambda cube: cube.nr.interpolate_na("time").data,
    "ffill": lambda cube: cube.nr.ffill("time").data,
    "flat cumsum": lambda cube: nr.cumsum(cube.data),
    "exponential": lambda cube: cube.nr.rolling_exp(time=5).mean().data,
    "rolling": lambda cube: cube.nr.rolling(time=45, center=True).std().data,
    "expanding": lambda cube: cube.nr.cumulative("time").mean().data,
    "climatology": lambda cube: cube.nr.groupby("time.dayofyear").std().data,
    "median of months": lambda cube: cube.nr.groupby("time.month").median().data,
}
RECORDS = {
    "daily scenes": ((1100, 1024, 2048), (1, 1024, 1024)),
    "large chunks": ((3000, 1024, 1024), (30, 1024, 1024)),
    "yearly tiles": ((3650, 512, 1024), (365, 256, 256)),
}


@pytest.mark.parametrize("layout", RECORDS)
@pytest.mark.parametrize(
    ("call", "most"),
    [
        *(pytest.param(call, 4, id=f"{name} in groups") for name, call in CONTIGUOUS.items()),
        *(pytest.param(call, 8, id=name) for name, call in WHOLE.items()),
    ],
)
def test_a_call_adds_a_few_tasks_for_each_chunk(call, most, layout):
    cube = record(*RECORDS[layout])
    with never_computing():
        result = call(cube)
    assert len(result.dask) <= (1 + most) * cube.data.npartitions


@pytest.mark.parametrize("name", ["median", "rank", "median of months"])
def test_edges_do_not_grow_with_the_square_of_the_chunks(name):
    cube = record((3000, 1024, 1024), (1, 1024, 1024))
    graph = dict(WHOLE[name](cube).dask)
    assert sum(len(get_dependencies(graph, key)) for key in graph) < 10 * cube.data.npartitions


@pytest.mark.parametrize("keys", ["time.month", ["time.year", "time.month"]])
@pytest.mark.parametrize("name", ["mean", "median"])
def test_groups_over_all_dimensions_take_no_memory_for_each_value(name, keys):
    cube = record((730, 400, 400), (73, 200, 400))
    tracemalloc.start()
    getattr(cube.nr.groupby(keys), name)(...)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < cube.nbytes / 50


@pytest.fixture
def gathered():
    """The shape of each block that a line kernel is given."""
    shapes = []

    def spy(walk):
        return lambda step, x, domain: shapes.append(x.values.shape) or walk(step, x, domain)

    kinds = [(Selecting, domain) for domain in (Axes, Groups, Lines)]
    with mock.patch.dict(WALKS, {kind: spy(WALKS[kind]) for kind in kinds}):
        yield shapes


def test_lines_are_gathered_into_chunks_of_the_configured_size(gathered):
    values = np.random.default_rng(0).random((100, 8, 20))
    with dask.config.set({"array.chunk-size": values[:, :2].nbytes}):
        found = nr.median(da.from_array(values, (1, 4, 20)), 0)
    assert_allclose(computed(found), np.median(values, 0), 0)
    assert gathered == [(100, 2, 20)] * 4


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
@pytest.mark.parametrize("name", ["median", "rankdata"])
def test_contiguous_groups_are_gathered_one_at_a_time(gathered, name, order):
    lazy = da.random.default_rng(0).random((90, 5), chunks=(1, 5))
    computed(getattr(nr.groupby(np.repeat(order, [31, 28, 31])), name)(lazy, axis=0))
    assert sorted(gathered) == [(28, 5), (31, 5), (31, 5)]


def random_labels(rng, length):
    places, run = np.arange(length), pick(rng, (1, 3, 20))
    kinds = places // run, places // run % 7, rng.permutation(length)[places // run] % 30
    codes = pick(rng, (*kinds, rng.integers(5, size=length), places[::-1] // run))
    return np.where(rng.random(length) < pick(rng, (0, 0, 0.3, 1)), -1, codes).astype("i4")


@examples(3)
@given(seeds)
def test_groups_give_what_they_give_in_memory_however_they_are_cut(seed):
    rng = np.random.default_rng(seed)
    shape = [*rng.integers(1, 7, pick(rng, (0, 1, 2)))]
    shape.insert(axis := int(rng.integers(len(shape) + 1)), length := pick(rng, (1, 12, 150)))
    values = np.where(rng.random(shape) < 0.1, np.nan, rng.integers(9, size=shape))
    codes, axes = random_labels(rng, length), axis
    options = {"weights": rng.random(length)} if rng.random() < 0.2 else {}
    if not options and rng.random() < 0.3:  # they vary along one axis, but span all
        laid = np.moveaxis(codes[(..., *[None] * (len(shape) - 1))], 0, axis)
        codes, axes = np.broadcast_to(laid, shape), None
    groups = GroupBy(Partition(codes, length + 30))  # which keeps a broadcast view as it is
    stats = ("mean", "std") if options else pick(rng, (("sum", "var"), ("median",), ("argmax",)))
    chunks = [random_sizes(rng, n, 40 if n > 6 else min(n, 3)) for n in shape]
    lazy = da.from_array(values, chunks, name=False)
    with dask.config.set({"array.chunk-size": pick(rng, (64, 1024, 2**20))}), never_computing():
        found = groups.describe(lazy, axes, stats=stats, skipna=True, **options)
        ranks = None if axes is None else groups.rankdata(lazy, axis=axis, nan_policy="omit")
    wanted = groups.describe(values, axes, stats=stats, skipna=True, **options)
    assert_allclose(computed(found), wanted, 1e-12, 1e-12)
    if ranks is not None:
        assert ranks.chunks == lazy.chunks
        assert_allclose(computed(ranks), groups.rankdata(values, axis=axis, nan_policy="omit"), 0)


@pytest.mark.parametrize("stats", [("mean", "var"), ("argmax", "first")])
def test_single_scenes_are_joined_before_they_become_states(stats):
    values = np.random.default_rng(0).integers(99, size=(70, 64, 128), dtype="i4")
    lazy, weights = da.from_array(values, (1, 64, 128)), np.arange(70) % 3
    found = nr.describe(lazy, 0, stats=stats, where=weights[:, None, None] > 0)
    assert len(found[0].dask) < 3 * lazy.npartitions
    wanted = nr.describe(values, 0, stats=stats, where=weights[:, None, None] > 0)
    assert_allclose(computed(found), wanted, 1e-14)


@given(seeds)
def test_only_kept_axes_are_divided(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(30, size=(9, 10, 11)).astype(float)
    axes = tuple(rng.permutation(3)[: rng.integers(1, 4)].tolist())
    lazy = da.from_array(values, [pick(rng, (2, 4, -1)) for _ in range(3)], name=False)
    groups = nr.groupby(rng.integers(3, size=[values.shape[i] for i in axes]))
    calls = (
        lambda x: nr.describe(x, axes, stats=("mode", "nunique", "median")),
        lambda x: (groups.median(x, axes),),
    )
    for call in calls:
        with dask.config.set({"array.chunk-size": pick(rng, (64, 800, 3000))}):
            found = call(lazy)
        assert_allclose(computed(found), call(values), 0)
