"""A window's value comes from that window alone, and is accurate."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import values
from support.arrays import FLOATS
from support.oracles.window_values import assert_statistic
from support.oracles.windows import ENGINES, MOVING, OPS, forced, move

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

SPIKES = (1e17, np.nan, np.inf, -np.inf, 1e300, -1.7e308, 1e-300)


def assert_no_trace(function, clean, places, spikes):
    """`function(array, name)` takes another statistic than its own if it is given one."""
    marks = np.zeros(clean.shape)
    marks[places] = 1
    untouched = function(marks, "sum") == 0
    assert 0 < untouched.mean() < 1
    wanted = function(clean)[untouched].tobytes()
    for spike in spikes:
        spoiled = clean.copy()
        spoiled[places] = spike
        assert function(spoiled)[untouched].tobytes() == wanted, spike


@pytest.mark.parametrize("name", [*MOVING, "skew", "kurtosis"])
@pytest.mark.parametrize("window", [2, 20, 700])
@pytest.mark.parametrize("shape", [(6000,), (2500, 9)])
def test_a_spike_leaves_no_trace(name, window, shape):
    clean = np.random.default_rng(0).normal(100, 1, shape)
    places = np.unravel_index([0, window - 1, window, 3001, 3002], shape)
    assert_no_trace(lambda a, name=name: move(name, a, window, 1, 0), clean, places, SPIKES)


@pytest.mark.parametrize("name", ["sum", "mean"])
@pytest.mark.parametrize("window", [2, 20, 700])
def test_a_spike_leaves_no_trace_in_float32(name, window):
    clean = np.random.default_rng(0).normal(100, 1, 6000).astype("f4")
    spikes = np.nan, np.inf, -np.inf, 3e38
    assert_no_trace(lambda a, name=name: move(name, a, window, 1), clean, [0, 3001, 3002], spikes)


@pytest.mark.parametrize("function", [nr.move_cov, nr.move_corr])
@pytest.mark.parametrize("window", [3, 20, 700])
def test_a_gap_in_a_partner_leaves_no_trace(function, window):
    a, clean = np.random.default_rng(0).normal(100, 1, (2, 20_000))

    def moving(b, name=None):
        return move(name, b, window, 1) if name else function(a, b, window, 2)

    assert_no_trace(moving, clean, [0, 3001, 19_999], (np.nan, np.inf))


@pytest.mark.parametrize("name", ["sum", "mean"])
@pytest.mark.parametrize("window", [7, 30_000])
def test_float32_totals_are_within_an_ulp(name, window):
    rng = np.random.default_rng(0)
    a = (rng.normal(1, 1, 600_000) * 10 ** rng.uniform(-30, 30, 600_000)).astype("f4")
    found = move(name, a, window)
    for end in (window - 1, window, a.size - 1, *rng.integers(window, a.size, 5)):
        assert_statistic(name, found[end], a[end + 1 - window : end + 1])


@pytest.mark.parametrize("size", [1e-310, 1e-200, 1e-115, 1e110, 1e200])
@pytest.mark.parametrize("shape", [(6000,), (2500, 9)])
def test_a_spike_leaves_no_trace_among_extreme_values(size, shape):
    clean = np.random.default_rng(0).normal(100, 1, shape) * size
    places = np.unravel_index([0, 19, 20, 3001, 3002], shape)
    assert_no_trace(lambda a, name="std": move(name, a, 20, 1, 0), clean, places, (1, *SPIKES))


@pytest.mark.parametrize("window", [3, 300])
@pytest.mark.parametrize("threads", [1, 3])
def test_stretches_of_any_size_give_the_same_digits(window, threads):
    """Powers of two are exact, so each stretch must have the results of its values near 1."""
    nr.set_num_threads(threads)
    rng = np.random.default_rng(0)
    x, y = rng.normal(3, 1, (2, 64, 3000))
    x[rng.random(x.shape) < 0.05] = np.nan
    i, j = rng.choice([-900, -500, -380, 0, 0, 390, 500, 900], (2, 64, 1))

    def inside(function, *arrays):
        return function(*map(np.ravel, arrays), window, 2).reshape(x.shape)[:, window:]

    a, b = np.ldexp(x, i), np.ldexp(y, j)
    assert_array_equal(inside(nr.move_std, a), np.ldexp(inside(nr.move_std, x), i))
    assert_array_equal(inside(nr.move_skew, a), inside(nr.move_skew, x))
    assert_array_equal(inside(nr.move_corr, a, b), inside(nr.move_corr, x, y))
    with np.errstate(over="ignore"):
        assert_array_equal(inside(nr.move_cov, a, b), np.ldexp(inside(nr.move_cov, x, y), i + j))


@pytest.mark.parametrize("name", MOVING)
@pytest.mark.parametrize("dtype", ["i8", "u8"])
@pytest.mark.parametrize("largest", [10**6, 2**53])
def test_a_huge_integer_leaves_no_trace(name, dtype, largest):
    clean = np.random.default_rng(0).integers(0, largest, 3000, dtype)
    assert_no_trace(lambda a, name=name: move(name, a, 20, 1), clean, [50], [2**62 + 1])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize(("shape", "window"), [((3000,), 30), ((60, 70), (5, 7))])
def test_a_spike_leaves_no_trace_in_reduce_window(engine, op, shape, window):
    def function(a, op=op):
        return nr.reduce_window(a, op, window, padding="same")

    clean = np.random.default_rng(0).normal(1, 0.1, shape)
    with forced(engine):
        assert_no_trace(function, clean, np.unravel_index([0, 777, 778], shape), SPIKES)


def test_the_cases_that_spoil_a_running_total():
    assert_array_equal(nr.move_sum([1e17, 1, 1, 1, 1], 2)[2:], 2)
    assert_array_equal(nr.move_std([1e9, 1, 2, 3, 4, 5], 2)[2:], 0.5)
    assert_array_equal(nr.move_mean([np.inf, 1, 3, 5], 2)[2:], [2, 4])


@pytest.mark.parametrize("fill", values.FINITE_FLOATS)
@pytest.mark.parametrize("window", [2, 20, 1000])
@pytest.mark.parametrize("name", ["std", "skew", "kurtosis"])
def test_moments_are_within_1e_10(name, fill, window):
    rng = np.random.default_rng([window, *fill.__name__.encode()])
    a = fill(rng, (4 * window + 50,), np.dtype("f8"))
    found = move(name, a, window)
    edges = np.arange(1, 4)[:, None] * window + [-1, 0, 1]  # of blocks
    for end in (*edges.flat, *rng.integers(window, a.size, 12)):
        assert_statistic(name, found[end], a[end + 1 - window : end + 1])


@pytest.mark.parametrize("spike", [1e3, 1e9])
@pytest.mark.parametrize("name", ["std", "skew", "kurtosis"])
def test_moments_where_a_block_starts_or_ends_with_an_outlier(name, spike):
    for places in ([999], [1000], [999, 1600], [1000, 1600]):
        a = np.random.default_rng(0).normal(0.1, 1e-3, 2100)
        a[places] = [spike, -spike][: len(places)]
        found = move(name, a, 1000)
        for end in (999, 1000, 1001, 1500, 1998, 1999, 2000):
            assert_statistic(name, found[end], a[end - 999 : end + 1])


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("window", [3, 49, 1000])
def test_equal_values_after_others(dtype, window):
    info = np.finfo(dtype)
    levels = np.array([0.1, 1 / 3, info.max, -777.7, info.smallest_subnormal, info.tiny], dtype)
    a = np.repeat(levels, 2 * window + 1)
    a[5::7] = np.nan
    for name, wanted in (("mean", levels[:, None]), ("var", 0), ("std", 0)):
        assert (move(name, a, window, 1).reshape(6, -1)[:, window:] == wanted).all(), name
    assert np.isnan(nr.move_skew(a, window, 1).reshape(6, -1)[:, window:]).all()


@pytest.mark.parametrize(("dtype", "base"), [("i8", 2**62), ("i8", -(2**63)), ("u8", 2**64 - 99)])
def test_64_bit_integers_keep_their_spread(dtype, base):
    small = np.random.default_rng(0).integers(0, 99, 700)
    a = small.astype(dtype) + np.array(base, dtype)
    for window in (5, 300):
        np.testing.assert_allclose(nr.move_std(a, window), nr.move_std(small, window), 1e-10)
        assert_array_equal(nr.move_argmax(a, window), nr.move_argmax(small, window))


def test_64_bit_integers_cancel_exactly():
    assert nr.move_sum([2**62 + 1, -(2**62)], 2)[1] == 1
