"""Quantiles, ranks and the deviation in windows with any bounds, against sorting each window."""

import pickle

import numpy as np
import pytest
from hypothesis import given, note
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, scramble, seeds
from support.oracles import ordering
from support.oracles.ordering import DTYPES, awkward
from support.oracles.rolling import random_definition

import ndreduce as nr
from ndreduce._core.domains import Bounded
from ndreduce._core.dtypes import FLOAT64
from ndreduce._core.line import METHODS, TIES, quantiles, ranking
from ndreduce._core.operand import Signature
from ndreduce._core.table.operation import Operation
from ndreduce._core.table.row import variant
from ndreduce._core.table.statistics import STATISTICS, rows_of
from ndreduce._ops.steps import prepare

pytestmark = pytest.mark.usefixtures("native_only")

LEVELS = {"median": 0.5, "p0": 0, "p25": 0.25, "p50": 0.5, "p90": 0.9, "p100": 1}


def bursts(rng, length):
    """Rising times, of which some are equal, and a few long runs are close together."""
    steps = rng.integers(0, 4, length) * 2
    for start in rng.integers(length, size=rng.integers(3)):
        steps[start : start + length // 6] = rng.random(len(steps[start:][: length // 6])) < 0.002
    return steps.cumsum()


def random_windows(rng, length):
    definition = random_definition(rng, length, (None, 1, 2, 5, 6, 40, 701, 2500))
    if definition.times is not None and rng.random() < 0.5:
        definition = definition._replace(times=bursts(rng, length))
    note(repr(definition))
    return definition


def rank(values, newest):
    below, at_most = (values < newest).sum(), (values <= newest).sum()
    return (below + at_most - len(values)) / max(len(values) - 1, 1)


def with_kernel(rolling, name, kernel, values, min_count):
    return rolling._run([variant(STATISTICS[name], kernel=kernel)], (values,), 0, min_count)[0]


@pytest.mark.parametrize("shapes", [((1, 1), (9, 3), (12, 70), (300, 11)), ((9000, 2), (40000, 1))])
@given(seed=seeds)
def test_each_window_agrees_with_sorting(shapes, seed):
    rng = np.random.default_rng(seed)
    shape = pick(rng, shapes)
    windows = random_windows(rng, shape[0])
    array = scramble(rng, awkward(rng, shape, pick(rng, DTYPES)))
    mask = rng.random(shape) < pick(rng, (0, 0, 0.2))
    least = min(pick(rng, (0, 1, 3)), windows.window or 3)
    masked, w = np.ma.array(array, mask=mask), windows.prepared()
    found = w.describe(masked, 0, stats=(*LEVELS, "mad"), min_count=least)
    ranks = w.rank(masked, 0, min_count=least)
    for name in ("p100", "mad"):  # a series and a level are the same without their neighbours
        alone = getattr(w, name)(masked[:, -1], min_count=least)
        assert_array_equal(getattr(found, name).data[:, -1], alone.data)
    present = ~mask & (array == array)
    for i in {0, len(array) - 1, *rng.integers(len(array), size=12)}:
        (places, cut_off), j = windows.places(i, len(array)), rng.integers(shape[1])
        values = array[places[present[places, j]], j]
        values = values if len(values) >= least else values[:0]
        for result, q in zip(found, LEVELS.values(), strict=False):
            wanted = result.dtype.type(ordering.quantile(values, q))
            assert_allclose(result.data[i, j], wanted, 0, 2e-323)
        wanted = nr.describe(values.astype(values.dtype.newbyteorder("=")), stats="mad").mad
        assert_array_equal(found.mad.data[i, j], wanted)
        ranked = len(values) and not cut_off and present[places[-1], j]
        wanted = rank(values, array[places[-1], j]) if ranked else np.nan
        assert_array_equal(ranks.data[i, j], ranks.dtype.type(wanted))


@pytest.mark.parametrize("window", [2, 7, 8, 150])
@pytest.mark.parametrize("spread", [3, 10**6])
def test_every_deviation_is_numpys(window, spread):
    """Jumps in the level and the skew take the search far from where the last one ended."""
    rng = np.random.default_rng(window)
    jumps = rng.choice([-50, -1, 1, 50], 100).repeat(60)
    x = rng.integers(0, spread, 6000) * jumps + spread * jumps[::-1]
    x[:2000] += rng.integers(2, size=2000) * 1000 * spread  # the median leaps between two clusters
    views = np.lib.stride_tricks.sliding_window_view(x, window)
    wanted = np.median(abs(views - np.median(views, 1, keepdims=True)), 1)
    for w in (nr.rolling(window), nr.rolling(window, times=np.arange(6000))):
        assert_array_equal(w.mad(x)[window - 1 :], wanted)
        assert_array_equal(w.mad(x / 4)[window - 1 :], wanted / 4)


@given(seeds)
def test_pandas_ranks_and_interpolations_are_its_own(seed):
    pd = pytest.importorskip("pandas")
    rng = np.random.default_rng(seed)
    length, size = pick(rng, (30, 3000, 3000, 20_000)), pick(rng, (1, 4, 5, 300, 1500))
    x = rng.integers(0, pick(rng, (4, 1000)), length) / 1
    x[rng.random(length) < pick(rng, (0, 0.2))] = np.nan
    times = bursts(rng, length).astype("M8[s]") if rng.random() < 0.6 else None
    window = size if times is None else np.timedelta64(size, "s")
    shape = {"center": rng.random() < 0.5, "closed": pick(rng, ("right", "left", "both"))}
    least, labels = min(pick(rng, (1, 3)), size), np.arange(length) // pick(rng, (7, 5000, length))
    series, groups = pd.Series(x, times), nr.groupby(labels) if labels[-1] else None
    theirs = (series if groups is None else series.groupby(labels)).rolling(
        size if times is None else f"{size}s", min_periods=least, **shape
    )
    ours = nr.rolling(window, times=times, groups=groups, **shape)

    how = pick(rng, [*TIES]), bool(rng.integers(2)), bool(rng.integers(2))
    found = with_kernel(ours, "rank", ranking(*how, shape["center"]), x, least)
    assert_array_equal(found, theirs.rank(*how))
    method, q = pick(rng, ("linear", "lower", "higher", "midpoint", "nearest")), rng.integers(9) / 8
    found = with_kernel(ours, "quantile", quantiles([q], METHODS[method]), x, least)
    assert_array_equal(found, theirs.quantile(q, method))


@pytest.mark.parametrize("run", [10, 5000, 40_000])
def test_a_window_far_behind_its_row(run):
    """With the right end open, all the rows of one time have the window before the first."""
    x = np.random.default_rng(0).normal(size=(run + 3, 2)).astype("f4")
    w = nr.rolling(9, times=np.minimum(np.arange(run + 3), 3), closed="left")
    assert (w.median(x, 0)[3:] == np.median(x[:3], 0)).all()
    assert (with_kernel(w, "rank", ranking(), x, 1)[3:] == (x[:3] <= x[2]).sum(0)).all()


def test_dates_lose_no_tick():
    rng = np.random.default_rng(0)
    dates = (2**62 + rng.integers(0, 1000, 500)).astype("M8[ns]")
    dates[rng.random(500) < 0.2] = "NaT"
    w = nr.rolling(9, groups=nr.groupby(np.arange(500) % 2), center=True)
    for start in range(2):
        own, options = dates[start::2], {"min_count": 5, "center": True}
        for found, wanted in [
            (w.median(dates, min_count=5), nr.move_median(own, 9, **options)),
            (w.quantile(dates, 0.3, min_count=5), nr.move_quantile(own, 9, 0.3, **options)),
            (w.rank(dates, min_count=5), nr.move_rank(own, 9, **options)),
        ]:
            assert_array_equal(found[start::2], wanted, strict=True)
    assert nr.rolling().median(dates)[-1] == nr.nanmedian(dates)


@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0), (2, 5, 20), (20, 1, 3)])
def test_any_axis_of_any_shape(shape):
    x = np.random.default_rng(0).normal(size=shape)
    for axis, length in enumerate(shape):
        found = nr.rolling(3, times=np.arange(length)).median(x, axis)
        assert_array_equal(found, nr.move_median(x, 3, 1, axis), strict=True)


@pytest.mark.parametrize("seed", range(6))
def test_on_any_number_of_threads(seed):
    rng = np.random.default_rng(seed)
    x, times = rng.normal(size=(150_000, 1 + seed % 2)), bursts(rng, 150_000)
    groups = nr.groupby(rng.integers(0, 50, len(x))) if seed > 2 else None
    w, found = nr.rolling(60, times=times, groups=groups, center=seed % 3 == 0), set()
    for threads in (1, 3):
        nr.set_num_threads(threads)
        results = *w.describe(x, 0, stats=("p10", "median", "mad")), w.rank(x, 0)
        found.add(np.stack(results).tobytes())
    assert len(found) == 1


def test_levels_share_one_step_which_pickles():
    operation = Operation(rows_of(["p75", "median", "p25"]), skipna=True)
    ((step, *_),), _ = prepare(operation, Signature(FLOAT64), Bounded)
    copy = pickle.loads(pickle.dumps(step))
    assert (copy.kernel.q, copy.outputs) == ((0.25, 0.5, 0.75), (2, 1, 0))
