"""Windows with any bounds on Dask. A test fails if anything is computed before it asks."""

import pickle
from collections import Counter
from unittest.mock import ANY

import dask
import dask.array as da
import numpy as np
import pytest
from dask.core import get_dependencies
from dask.optimization import cull
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, seeds
from support.containers.lazy import computed, never_computing, random_sizes
from support.effort import examples

import ndreduce as nr
from ndreduce._core.domains import Bounded
from ndreduce._ops.steps import WALKS

CLOSED = ("right", "left", "both", "neither")
STATS = ("count", "sum", "std", "skew", "sem", "min", "argmax", "first", "last", "any")
STATS += ("median", "p10", "mad")


@pytest.fixture(autouse=True)
def no_silent_compute():
    with never_computing():
        yield


@pytest.fixture
def walked(monkeypatch):
    """The number of values in each walk over bounds."""
    sizes = []

    def counting(walk):
        return lambda step, operand, domain: (
            sizes.append(operand.values.size) or walk(step, operand, domain)
        )

    for kind, walk in WALKS.items():
        if kind[1] is Bounded:
            monkeypatch.setitem(WALKS, kind, counting(walk))
    return sizes


def random_windows(rng, length):
    """Times may be equal or falling, and groups scattered or in runs, with labels in none."""
    labels = rng.integers(pick(rng, (0, -1)), pick(rng, (1, 3, 20)), length)
    labels = pick(rng, (labels, np.sort(labels)))
    groups = pick(rng, (None, nr.groupby(np.where(labels < 0, np.nan, labels))))
    times = pick(rng, (1, -1)) * np.cumsum(rng.integers(pick(rng, (2, 4)), size=length))
    times = pick(rng, (None, times, times))
    window = pick(rng, (None, int(times is None), 2, 3, 4, 7, 12, 40, 1000))
    center = window is not None and pick(rng, (False, True))
    return nr.rolling(window, times=times, groups=groups, center=center, closed=pick(rng, CLOSED))


def random_case(rng):
    """Windows, values, their axis, and a function that cuts such values into chunks."""
    shape = [*rng.integers(1, 5, pick(rng, (0, 0, 1, 2)))]
    shape.insert(axis := int(rng.integers(len(shape) + 1)), pick(rng, (1, 9, 80, 200)))
    values = rng.integers(9, size=shape).astype(pick(rng, ("f8", "f4", "i2")))
    if values.dtype.kind == "f":
        values[rng.random(shape) < 0.2] = np.nan

    def cut(array):
        """Dask's own elementwise functions lose an empty chunk along an axis of length 1."""
        chunks = [random_sizes(rng, n, 30 if n > 5 else min(n, 2)) for n in array.shape]
        return da.from_array(array, tuple(chunks), name=False, asarray=False)

    return random_windows(rng, shape[axis]), values, axis - pick(rng, (0, len(shape))), cut


def assert_same(lazy, wanted, chunks):
    lazy, wanted = (each if isinstance(each, tuple) else (each,) for each in (lazy, wanted))
    for each, found, right in zip(lazy, computed(lazy), wanted, strict=True):
        assert each.chunks == chunks
        assert_array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(right))
        found, right = np.ma.filled(found, 0), np.ma.filled(right, 0)
        if right.dtype.kind == "f":
            close = 1e-9 if right.itemsize == 8 else 1e-5
            assert_allclose(found, right, close, close, strict=True)
        else:
            assert_array_equal(found, right, strict=True)


@examples(2)
@given(seeds)
def test_statistics_are_those_in_memory(seed):
    windows, values, axis, cut = random_case(rng := np.random.default_rng(seed))
    values = pick(rng, (values, values, np.ma.masked_greater(values, 6)))
    stats = [*rng.choice(STATS, pick(rng, (1, 3)), replace=False)]
    options, lazy = {"stats": stats, "min_count": pick(rng, (None, 0, 1))}, cut(values)
    found, wanted = (windows.describe(each, axis, **options) for each in (lazy, values))
    assert_same(found, wanted, lazy.chunks)


@pytest.mark.parametrize("call", [("rank",), ("quantile", 0.3)])
@examples(1 / 2)
@given(seeds)
def test_ranks_and_quantiles(call, seed):
    windows, values, axis, cut = random_case(np.random.default_rng([seed, len(call)]))
    method, lazy = getattr(windows, call[0]), cut(values)
    found, wanted = (method(each, *call[1:], axis, min_count=1) for each in (lazy, values))
    assert_same(found, wanted, lazy.chunks)


@pytest.mark.parametrize("name", ["covariance", "correlation", "regression"])
@examples(1 / 4)
@given(seeds)
def test_pairs_may_be_cut_otherwise_or_broadcast(name, seed):
    windows, values, axis, cut = random_case(rng := np.random.default_rng([seed, len(name)]))
    other = rng.normal(size=pick(rng, (values.shape, values.shape[-1:])))
    values = pick(rng, (values, rng.integers(99, size=values.shape) + 2**60))
    method, lazy = getattr(windows, name), cut(values)
    partner = pick(rng, (other, cut(other)))
    found, wanted = (
        method(*pair, axis, min_count=1) for pair in ((lazy, partner), (values, other))
    )
    assert_same(found, wanted, lazy.chunks if partner is other else ANY)


def test_only_the_partner_is_lazy():
    x, y = np.random.default_rng(0).normal(size=(2, 50))
    windows = nr.rolling(4, times=np.arange(50))
    found = windows.covariance(x, da.from_array(y, 7))
    assert_allclose(computed(found), windows.covariance(x, y), 1e-12)


@examples(1 / 4)
@given(seeds)
def test_dates(seed):
    windows, values, axis, cut = random_case(np.random.default_rng(seed))
    dates = np.datetime64("2024-01-01", "ns") + values.astype("m8[s]")
    lazy, options = cut(dates), {"stats": ("max", "mean", "median", "count"), "min_count": 1}
    found, wanted = (windows.describe(each, axis, **options) for each in (lazy, dates))
    assert_same(found, wanted, lazy.chunks)


@pytest.mark.parametrize(("shape", "chunks"), [((0,), ((0, 0),)), ((6, 0), ((2, 4), (0,)))])
def test_no_values(shape, chunks):
    windows = nr.rolling(2, times=np.arange(shape[0]))
    found = windows.describe(da.zeros(shape, chunks=chunks), 0)
    assert_same(found, windows.describe(np.zeros(shape), 0), chunks)


def test_only_the_axis_needs_known_chunk_sizes():
    values = np.arange(60.0).reshape(5, 12)
    lazy = da.from_array(values, (2, 3))[da.arange(5, chunks=2) != 1]
    for windows in (nr.rolling(), nr.rolling(2, times=np.arange(12))):
        assert_array_equal(computed(windows.sum(lazy)), windows.sum(np.delete(values, 1, 0)))
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        nr.rolling().sum(lazy, 0)


def needed(lazy, key):
    """The tasks on which one depends, with itself."""
    return cull(dict(lazy.dask), [key])[0]


def chunks_read(result, source):
    """For each chunk of a series."""
    graphs = (needed(result, key) for key in result.__dask_keys__())
    return [sorted(key[1] for key in graph if key[0] == source.name) for graph in graphs]


def test_a_chunk_reads_only_the_chunks_that_its_windows_touch():
    lazy, times = da.ones(80, chunks=10), np.arange(80)
    read = chunks_read(nr.rolling(25, times=times).sum(lazy), lazy)
    assert read == [[*range(max(i - 3, 0), i + 1)] for i in range(8)]

    read = chunks_read(nr.rolling(4, times=times + times // 20 * 9, center=True).sum(lazy), lazy)
    assert read == [[i // 2 * 2, i // 2 * 2 + 1] for i in range(8)]

    labels = np.where(np.isin(times, (3, 75)), 8, times // 10)
    read = chunks_read(nr.rolling(groups=nr.groupby(labels)).sum(lazy), lazy)
    assert read == [*([i] for i in range(7)), [0, 7]]


@pytest.mark.parametrize("stats", [("count", "std", "max"), ("p10", "median", "p90")])
def test_several_statistics_share_a_task(walked, stats):
    computed(nr.rolling(3, times=np.arange(40)).describe(da.ones(40, chunks=10), stats=stats))
    assert sorted(walked) == [10, 12, 12, 12]


@pytest.mark.parametrize("grouped", [False, True])
def test_a_task_pickles_with_only_its_own_bounds(grouped):
    rng, length, size = np.random.default_rng(0), 200_000, 2000
    groups = nr.groupby(rng.integers(5, size=length)) if grouped else None
    windows = nr.rolling(50, times=np.arange(length), groups=groups, center=True)
    found = windows.mean(da.arange(length, chunks=size, dtype=float))
    key = found.__dask_keys__()[50]
    assert len(pickle.dumps(needed(found, key))) < 20 * size
    wanted = windows.mean(np.arange(length, dtype=float))
    assert_allclose(computed(pickle.loads(pickle.dumps(found))), wanted, 1e-14)


def test_other_windows_have_other_keys():
    lazy, times = da.ones(40, chunks=10), np.arange(40)
    calls = [
        lambda: nr.rolling(3, times=times).var(lazy),
        lambda: nr.rolling(4, times=times).var(lazy),
        lambda: nr.rolling(3, times=times).std(lazy),
        lambda: nr.rolling(3, times=times).var(lazy, ddof=1),
        lambda: nr.rolling(3, times=times).var(lazy, min_count=2),
        lambda: nr.rolling(3, times=times, groups=nr.groupby(times % 2)).var(lazy),
        lambda: nr.rolling(3, times=times).var(lazy + 1),
        lambda: nr.rolling(3, times=times).quantile(lazy, 0.1),
        lambda: nr.rolling(3, times=times).quantile(lazy, 0.2),
    ]
    assert Counter(call().name for call in 2 * calls) == {call().name: 2 for call in calls}


FAR = {
    "expanding": lambda rows: nr.rolling(),
    "a third of the axis": lambda rows: nr.rolling(len(rows) // 3, times=rows),
    "expanding in scattered groups": lambda rows: nr.rolling(groups=nr.groupby(rows % 7)),
    "a member in each chunk": lambda rows: nr.rolling(groups=nr.groupby(rows * (rows % 10 > 0))),
}


@pytest.mark.parametrize("kind", FAR)
def test_windows_that_reach_far_cost_in_proportion_to_the_length(walked, kind):
    values = np.random.default_rng(0).normal(size=(3000, 4))
    windows, lazy = FAR[kind](np.arange(3000)), da.from_array(values, (10, 4))
    found = windows.max(lazy, 0)
    graph = dict(found.dask)
    assert sum(len(get_dependencies(graph, key)) for key in graph) < 20 * lazy.npartitions
    assert_array_equal(computed(found), windows.max(values, 0))
    assert sum(walked[:-1]) <= 5 * values.size


def test_whole_lines_are_gathered_a_few_at_a_time_if_they_are_large(walked):
    values = np.random.default_rng(0).normal(size=(100, 40))
    lazy = da.from_array(values, (10, 40))
    with dask.config.set({"array.chunk-size": "4 kiB"}):
        found = nr.rolling().max(lazy, 0)
    assert_same(found, np.maximum.accumulate(values), lazy.chunks)
    assert max(walked) * values.itemsize <= 4096
