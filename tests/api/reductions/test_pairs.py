"""Covariance, correlation and regression, along axes and in windows."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.containers.lazy import computed, never_computing
from support.oracles.descriptions import assert_shape_statistic
from support.oracles.exact import Exact
from support.oracles.pairs import VALUES, WEIGHTS, ExactPairs, assert_bounds, shared, with_gaps

import ndreduce as nr

OF_TWO = (
    nr.covariance,
    nr.correlation,
    nr.regression,
    lambda a, b: nr.move_cov(a, b, 2),
    lambda a, b: nr.move_corr(a, b, 2),
)


@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("weights", [None, *WEIGHTS])
@np.errstate(over="ignore")
def test_bounds(values, weights):
    rng = np.random.default_rng(0)
    for shape, other in (((3, 2), "tiny"), ((70, 9), values), ((1500, 1), "offset"), (500, None)):
        x = VALUES[values](rng, shape).reshape(np.ravel(shape)[0], -1)
        y = VALUES[other](rng, shape) if other else x
        w = weights and WEIGHTS[weights](rng, x.shape)
        found = (function(x, y, 0, weights=w)[-1] for function in (nr.covariance, nr.correlation))
        assert_bounds(*found, ExactPairs(x[:, -1], y[:, -1], weights and w[:, -1]))


def test_regression_is_scipys():
    stats, rng = pytest.importorskip("scipy.stats"), np.random.default_rng(0)
    for length in (2, 3, 50):
        x, y = rng.normal(size=(2, length))
        wanted = stats.linregress(x, y)
        stderr = wanted.stderr if length > 2 else 0  # where some versions divide by zero
        assert_allclose(nr.regression(x, y), [*wanted[:3], stderr, length], 1e-12)


def near_a_line(rng, x, size=1e-10):
    """With residuals of that size, relative to the spread."""
    return 0.7 * x + size * x.std() * rng.normal(size=x.shape)


def close_fit(rng, name, shape):
    """An x and a y, whose fit along the first axis is close."""
    x = rng.normal(size=shape)
    steps = np.arange(shape[0])[:, None] + np.zeros(shape, int)
    if name == "stairs":  # x is constant in most blocks
        x = np.floor(3 * steps / shape[0])
    elif name == "trend":  # only the whole fit is close, and not that of a block
        return 1.0 * steps, near_a_line(rng, steps, 1e-4)
    elif name == "vanishing":  # the squares of some blocks vanish beside those of the others
        x[: shape[0] // 2] *= 10.0 ** rng.choice([-300, -160])
    elif name == "growing":  # the blocks have different exponents
        x *= 2.0 ** (345 + 10 * steps / shape[0])
    elif name == "nanoseconds":
        steps = 3 * steps + rng.integers(0, 3, shape)
        return 17 * 10**17 + steps, near_a_line(rng, steps)
    elif name == "wide y":
        return 1.0 * steps, 2**62 + steps * (10**10 // shape[0]) + rng.integers(0, 3, shape)
    elif name == "float32":  # the residuals are its rounding errors
        return np.float32(x), np.float32(0.7 * x)
    y = near_a_line(rng, x)
    return {
        "offset": (x + 1e5, y - 1e5),
        "huge": (x * 2.0**600, y * 2.0**600),
        "tiny": (x * 1e-300, y * 1e-295),
        "steep": (x * 1e-150, y * 1e150),
    }.get(name, (x, y))


CLOSE_FITS = (
    *("normal", "offset", "huge", "tiny", "steep", "stairs", "trend", "vanishing", "growing"),
    *("nanoseconds", "wide y", "float32"),
)


@pytest.mark.parametrize("name", CLOSE_FITS)
@pytest.mark.parametrize("weighted", [False, True])
def test_stderr_of_a_close_fit(name, weighted):
    rng = np.random.default_rng(0)
    for shape, order in (((12, 9), "C"), ((300, 70), "C"), ((300, 9), "F"), ((5001, 1), "C")):
        x, y = (np.asarray(each, order=order) for each in close_fit(rng, name, shape))
        w = rng.integers(0, 4, shape) * rng.choice([1.1, 1e40]) if weighted else None
        for values in (y, with_gaps(rng, y)):
            present = ~np.ma.getmaskarray(values)[:, -1]
            exact = ExactPairs(x[present, -1], y[present, -1], w[present, -1] if weighted else None)
            found = nr.regression(x, values, 0, weights=w).stderr
            assert_allclose(found[-1], exact.stderr(), 1e-4)


@pytest.mark.parametrize("weighted", [False, True])
def test_stderr_of_a_close_fit_on_threads_on_dask_and_in_fuse(weighted):
    rng = np.random.default_rng(0)
    x = np.sort(rng.normal(size=300_001))
    y, w = near_a_line(rng, x), rng.random(x.shape) if weighted else None
    present = rng.random(x.shape) < 0.2
    wanted = ExactPairs(x[present], y[present], w[present] if weighted else None).stderr()
    y[~present] = np.nan

    def stderr(x, y):
        return nr.regression(x, y, weights=w, skipna=True).stderr

    found = []
    for threads in (1, 3):
        nr.set_num_threads(threads)
        found.append(stderr(x, y))
    assert found[0] == found[1]
    lazy = stderr(da.from_array(x, ((1, 0, 2, 99_998, 200_000),)), y)
    assert_allclose([found[0], computed(lazy), nr.fuse(stderr)(x, y)], wanted, 1e-4)


@pytest.mark.parametrize("size", 10.0 ** -np.arange(0, 5, 0.5))
def test_stderr_where_a_fit_becomes_close(size):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 9))
    y = near_a_line(rng, x, size)
    wanted = [ExactPairs(*pair).stderr() for pair in zip(x.T, y.T, strict=True)]
    assert_allclose(nr.regression(x, y, 0).stderr, wanted, 1e-10)


@pytest.mark.parametrize("length", [3, 33, 1000, 300_001])
def test_an_exact_line_has_no_stderr(length):
    x = np.random.default_rng(0).permutation(length)
    for weights in (None, 1 + x % 3):
        assert 0 <= nr.regression(x, 7 - 3 * x, weights=weights).stderr < 2e-15
        assert nr.regression(x, np.full(length, 0.1), weights=weights).stderr == 0
        assert np.isnan(nr.regression(np.full(length, 0.1), x, weights=weights).stderr)


@pytest.mark.parametrize("weights", [None, np.ones(300)])
def test_a_fused_regression_and_covariance_share_a_state(weights):
    def both(x, y):
        return nr.regression(x, y, weights=weights), nr.covariance(x, y, weights=weights)

    x, y = np.random.default_rng(0).normal(size=(2, 300))
    assert nr.fuse(both)(x, y) == both(x, y)
    assert "comoments" not in nr.fuse(both).explain(x, y).to_dot()


def test_a_broadcast_time_axis_in_nanoseconds_keeps_its_slope():
    steps = np.arange(300)[:, None]
    time, cube = 17 * 10**17 + 3 * steps, np.float32(steps * [3, -6])
    for x in (time, da.from_array(time, 70)):
        assert_allclose(np.asarray(nr.regression(x, cube, 0).slope), [1, -2], 1e-15)
    assert_allclose(nr.fuse(lambda x, y: nr.regression(x, y, 0))(time, cube).slope, [1, -2], 1e-15)


def test_fused_pairs_and_weights_share_one_sweep():
    def fit(x, w):
        return nr.regression(x, 2 * x, 0, weights=w), nr.average(x, 0, w, returned=True)

    plan = nr.fuse(fit).explain(*np.ones((2, 300, 200)))
    assert len(plan.sweeps) == 1
    assert all(name in plan.to_dot() for name in ("slope", '"weight\\n'))


def test_gaps_and_empty_slices():
    x, y = np.array([1, 2, np.nan, 3, 50]), np.ma.array([1, 3, 9, 2, 0], mask=[0, 0, 0, 0, 1])
    assert np.isnan(nr.correlation(x, y))
    assert nr.correlation(x, y, skipna=True) == 0.5
    assert_array_equal(nr.regression([], []), [np.nan] * 4 + [0])
    assert_array_equal(nr.regression([2, 2], [1, 3]), [np.nan] * 4 + [2])
    assert np.isnan(nr.covariance([1], [2], ddof=1))
    assert nr.covariance(np.ones((2, 1)), np.ones(3), -1, keepdims=True).shape == (2, 1)


@pytest.mark.parametrize("function", OF_TWO)
def test_bad_pairs_are_refused(function):
    for first in (np.ones(3), da.ones(3)):
        with pytest.raises(ValueError, match="could not be broadcast"):
            function(first, np.ones(4))
    with pytest.raises(TypeError, match="complex"):
        function(np.ones(3), np.ones(3, complex))
    with pytest.raises(TypeError, match="no kernel"):
        function(np.ones(3), np.ones(3, object))


@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("window", [4, 60, 1000])
@pytest.mark.parametrize("masked", [False, True])
def test_moving_bounds(values, window, masked):
    rng = np.random.default_rng(0)
    x, y = VALUES[values](rng, (2100, 3)), VALUES["drifting"](rng, (2100, 1))
    if masked:
        x, y = with_gaps(rng, x, 0.1), with_gaps(rng, y, 0.1)
    cov, corr = (np.asarray(f(x, y, window, 1, 0)) for f in (nr.move_cov, nr.move_corr))
    skew, kurtosis = (np.asarray(f(x, window, 1, 0)) for f in (nr.move_skew, nr.move_kurtosis))
    for end in (3, 999, 1500, 2099):
        rows = slice(max(end + 1 - window, 0), end + 1)
        exact = ExactPairs(*shared(x[rows, 2], y[rows, 0]))
        assert_bounds(cov[end, 2], corr[end, 2], exact, 1e-10 * 2**52, 1e-10)
        alone = Exact(np.ma.compressed(x[rows, 2]))
        assert_shape_statistic("skew", skew[end, 2], alone)
        assert_shape_statistic("kurtosis", kurtosis[end, 2], alone)


@pytest.mark.parametrize("center", [False, True])
def test_moving_pairs_are_pandas(center):
    rng = np.random.default_rng(0)
    x, y = with_gaps(rng, rng.normal(size=(2, 90))).filled(np.nan)
    rolling = pd.Series(x, name="x").rolling(12, 4, center=center)
    found = nr.move_cov(y, rolling.obj, 12, 4, ddof=1, center=center)
    assert found.name == "x"
    assert_allclose(found, rolling.cov(pd.Series(y)), 1e-9)
    assert_allclose(nr.move_corr(x, y, 12, 4, center=center), rolling.corr(pd.Series(y)), 1e-9)


@pytest.mark.parametrize("window", [1, 5, 30, 200])
def test_moving_pairs_on_dask(window):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(90, 4)), rng.normal(size=(90, 1))
    lazy_x, lazy_y = da.from_array(x, (20, 3)), da.from_array(y, 33)
    for pair in ((lazy_x, y), (y, lazy_x), (lazy_y, lazy_x), (x, lazy_y)):
        with never_computing():
            found = nr.move_cov(*pair, window, 1, 0)
        assert_allclose(computed(found), nr.move_cov(x, y, window, 1, 0), 1e-10)
