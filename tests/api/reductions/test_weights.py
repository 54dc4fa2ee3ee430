"""Weights in describe, Accumulator and average: the bounds, and bad input."""

import tracemalloc

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.containers.lazy import computed, never_computing
from support.oracles.exact import Exact, square_root, ulps
from support.oracles.pairs import VALUES, WEIGHTS, ExactPairs

import ndreduce as nr

STATS = ("mean", "var", "std")


def assert_bounds(found, x, weights):
    exact = ExactPairs(x, x, weights)
    mean, var = exact.mean(exact.x), exact.covariance()
    assert ulps(found[0], mean, exact.mean(Exact(abs(x)))) <= (4 if var else 0)
    assert ulps(found[1], var) <= (8 if var else 0)
    assert ulps(found[2], square_root(var)) <= (4 if var else 0)


@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("weights", WEIGHTS)
@np.errstate(over="ignore")
def test_bounds(values, weights):
    rng = np.random.default_rng(0)
    for shape in ((3, 2), (70, 9), (1500, 1)):
        x, w = VALUES[values](rng, shape), WEIGHTS[weights](rng, shape)
        found = nr.describe(x, 0, stats=STATS, weights=w)
        assert_bounds([each[-1] for each in found], x[:, -1], w[:, -1])
        assert_bounds([nr.average(x, 0, w)[0], found.var[0], found.std[0]], x[:, 0], w[:, 0])


@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("weights", WEIGHTS)
@np.errstate(over="ignore")
def test_bounds_when_weights_come_late(values, weights):
    rng = np.random.default_rng(0)
    x, w = VALUES[values](rng, 400), np.r_[np.ones(300), WEIGHTS[weights](rng, 100)]
    total = nr.Accumulator(stats=STATS)
    total.update(x[:300])
    total.update(x[300:], weights=w[300:])
    assert_bounds(total.result(), x, w)


@pytest.mark.parametrize("scale", [1e-140, 1e-100, 1e-80, 1.0, 1e100])
def test_a_light_value_keeps_its_spread_at_any_scale(scale):
    x, weights = np.array([1.0, 2.0]) * scale, np.array([1, 1e-130])
    exact = square_root(ExactPairs(x, x, weights).covariance())
    assert ulps(nr.describe(x, stats=("std",), weights=weights).std, exact) <= 4
    assert nr.correlation(x, -x, weights=weights) == -1


def test_a_slice_of_no_weight_is_empty():
    stats = ("count", "sum", "mean", "std", "min", "argmax", "first", "norm", "logsumexp")
    for x in (np.array([1, 2]), np.array([np.inf, np.nan])):
        found = nr.describe(x, stats=stats, weights=[0, 0])
        assert_array_equal(found, nr.describe(x, stats=stats, where=False))
    late = nr.Accumulator(stats=STATS, skipna=True)
    late.update([np.nan])
    late.update([1e-300, 3e-300], weights=1e-300)
    assert late.result().mean == pytest.approx(2e-300, rel=1e-15, abs=0)


def test_infinities_are_values():
    for x, mean in (([np.inf, 1], np.inf), ([-np.inf, 1], -np.inf), ([np.nan, 1], np.nan)):
        assert_array_equal(nr.describe(x, stats=STATS, weights=[1, 2]), [mean, np.nan, np.nan])
        assert_array_equal(nr.average(x, weights=[1, 2]), mean)


def test_ddof_comes_off_the_total_weight():
    assert nr.describe([1, 4], stats="var", weights=[2, 1], ddof=1).var == 3
    assert np.isnan(nr.describe([1, 4], stats="var", weights=[0.5, 0.5], ddof=1).var)


def test_a_masked_weight_is_left_out():
    weights = np.ma.array([1, -1, 3], mask=[0, 1, 0])
    assert nr.describe([2, 50, 6], stats=("count", "mean"), weights=weights) == (2, 5)


def test_weights_are_never_expanded():
    x = np.ones((2000, 1000), "f4")
    tracemalloc.start()
    nr.describe(x, stats=("std", "max", "norm"), weights=np.arange(1000))
    nr.correlation(x[0], x, weights=np.arange(1000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.size


@pytest.mark.parametrize("bad", [-1.0, np.nan, np.inf, -np.inf])
@pytest.mark.parametrize(
    "function",
    [
        lambda x, w: nr.describe(x, stats=("norm", "mean"), weights=w).mean,
        lambda x, w: nr.covariance(x, x, weights=w, skipna=True),
    ],
)
def test_bad_weights_are_refused(bad, function):
    x, weights = np.arange(3.0), np.array([bad, 1, 1])
    with never_computing():
        lazy = function(x, da.from_array(weights, 2))
    fused = nr.fuse(function)
    assert fused(x, np.ones(3)) == function(x, np.ones(3))
    for call in (lambda: function(x, weights), lambda: computed(lazy), lambda: fused(x, weights)):
        with np.errstate(invalid="ignore"), pytest.raises(ValueError, match="finite and not neg"):
            call()


@pytest.mark.parametrize("weights", [[1, -1], [1, np.nan], [1, 2, 3], [1j, 1], ["a", "b"]])
def test_a_refused_batch_changes_nothing(weights):
    total = nr.Accumulator()
    total.update([1.0, 2.0])
    before = total.__getstate__()
    with pytest.raises(ValueError, match=r"weights|broadcast|does not fit"):
        total.update([3.0, 4.0], weights=weights)
    assert total.__getstate__() == before
