"""With any bounds too, a window's value comes from that window alone, and is accurate."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import values
from support.arrays import FLOATS
from support.oracles.exact import Exact
from support.oracles.rolling import Definition, irregular_times
from support.oracles.window_values import assert_statistic

import ndreduce as nr
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import offered

pytestmark = pytest.mark.usefixtures("native_only")

SPIKES = (1e17, np.nan, np.inf, -np.inf, 1e300, -1.7e308, 1e-300)


def by_time(span, length, codes=None):
    return Definition(span, irregular_times(np.random.default_rng(0), length), codes)


def everything(windows, a):
    pairs = windows.covariance(a, a, 0), *windows.regression(a, np.cos(a), 0)
    return (*windows.describe(a, 0, stats=offered(Walk.DESCRIBE)), *pairs)


@pytest.mark.parametrize("size", [1, 1e-200, 1e200])
@pytest.mark.parametrize(
    ("shape", "span", "groups"),
    [
        ((6000,), 2, 1),
        ((6000,), 700, 1),
        ((6000,), None, 3),
        ((30_000,), 9000, 1),
        ((900, 9), 20, 2),
    ],
)
def test_a_spike_leaves_no_trace(shape, span, groups, size):
    clean = np.random.default_rng(0).normal(100, 1, shape) * size
    windows = by_time(span, shape[0], np.arange(shape[0]) % groups).prepared()
    marks = np.zeros(shape)
    marks.flat[[0, 2049, 2052, 3003]] = 1
    untouched = windows.sum(marks, 0) == 0
    assert 0 < untouched.mean() < 1
    with np.errstate(invalid="ignore"):
        wanted = [each[untouched].tobytes() for each in everything(windows, clean)]
        for spike in SPIKES:
            found = everything(windows, np.where(marks, spike, clean))
            assert [each[untouched].tobytes() for each in found] == wanted, spike


@pytest.mark.parametrize("span", [3, 300, 3000])
@pytest.mark.parametrize("threads", [1, 3])
def test_groups_of_any_size_give_the_same_digits(span, threads):
    """Powers of two are exact, so each group must have the results of its values near 1."""
    nr.set_num_threads(threads)
    rng = np.random.default_rng(0)
    x, y = rng.normal(3, 1, (2, 24 * 7000))
    x[rng.random(x.shape) < 0.05] = np.nan
    i, j = rng.choice([-900, -500, -380, 0, 0, 390, 500, 900], (2, 24)).repeat(7000, 1)
    windows = by_time(span, len(x), np.arange(len(x)) // 7000).prepared()
    a, b = np.ldexp(x, i), np.ldexp(y, j)
    assert_allclose(windows.std(a), np.ldexp(windows.std(x), i), 1e-12)
    assert_allclose(windows.mean(a), np.ldexp(windows.mean(x), i), 1e-15)
    assert_allclose(windows.kurtosis(a), windows.kurtosis(x), 0, 1e-12)
    assert_allclose(windows.correlation(a, b), windows.correlation(x, y), 0, 1e-12)
    with np.errstate(over="ignore"):
        wanted = np.ldexp(windows.covariance(x, y), i + j)
    assert_allclose(windows.covariance(a, b), wanted, 1e-7, 1e-320)


@pytest.mark.parametrize("fill", values.FINITE_FLOATS)
@pytest.mark.parametrize("span", [2, 20, 1000, 7000, None])
def test_the_error_bounds_after_spikes_offsets_and_gaps(fill, span):
    rng = np.random.default_rng([span or 0, *fill.__name__.encode()])
    a = fill(rng, (15_000,), np.dtype("f8"))
    a[rng.random(a.size) < 0.1] = np.nan
    a[4000:4100] = np.nan
    a[rng.integers(a.size, size=2)] = 1e17
    definition = by_time(span, a.size)
    stats = "sum", "mean", "std", "max", "skew", "kurtosis"
    found = definition.prepared().describe(a, stats=stats)
    for place in (2047, 2048, 4150, *rng.integers(a.size, size=4)):
        chosen = a[definition.places(place, a.size)[0]]
        for name, results in found._asdict().items():
            if np.isnan(chosen).all():
                assert np.isnan(results[place])
            else:
                assert_statistic(name, results[place], chosen[~np.isnan(chosen)])


@pytest.mark.parametrize(("count", "bound"), [(1000, 1e-10), (3300, 1e-9), (6000, 1e-9)])
def test_the_bound_where_rounding_is_at_its_worst(count, bound):
    """A scan that starts with an outlier has a far pivot, and its errors all lean one way."""
    rng, windows = np.random.default_rng(0), nr.rolling(count, times=np.arange(9000))
    for place in rng.choice([1, count - 1, count, 2047, 2048, count + 2047], 100):
        a = np.full(9000, rng.random())
        a[place] = rng.uniform(1, 2) * 10.0 ** rng.integers(1, 9)
        ends = np.arange(place, min(place + count, 9000))
        counts = np.minimum(ends + 1, count)
        assert_allclose(
            windows.std(a)[ends], (a[place] - a[0]) * (counts - 1) ** 0.5 / counts, bound
        )
        assert_allclose(windows.skew(a)[ends], (counts - 2) / (counts - 1) ** 0.5, 1e-10, 1e-10)


def test_a_long_expanding_window_keeps_its_digits():
    a = np.random.default_rng(0).normal(1e9, 1, 400_000)
    found, exact = nr.rolling().describe(a, stats=("mean", "std")), Exact(a)
    assert abs(found.mean[-1] - float(exact.mean())) <= np.spacing(1e9)
    assert found.std[-1] == pytest.approx(float(exact.std(0)), rel=1e-13)


@pytest.mark.parametrize("special", [np.inf, -np.inf])
@pytest.mark.parametrize("span", [5, 5000, None])
def test_an_infinity_is_a_value(special, span):
    a, marks = np.ones(20_000), np.arange(20_000) == 3000
    a[marks] = special
    windows = nr.rolling(span, times=np.arange(20_000))
    holds = windows.any(marks)
    assert_array_equal(windows.mean(a), np.where(holds, special, 1))
    assert_array_equal(windows.std(a), np.where(holds, np.nan, 0))
    assert_array_equal(np.isnan(windows.skew(a + np.arange(20_000)))[1:], holds[1:])
    assert_array_equal(windows.covariance(a, marks), np.where(holds, np.nan, 0))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("count", [3, 49, 5000])
def test_equal_values_after_others(dtype, count):
    info = np.finfo(dtype)
    levels = np.array([0.1, 1 / 3, info.max, -777.7, info.smallest_subnormal, info.tiny], dtype)
    a = np.repeat(levels, 2 * count + 1)
    a[5::7] = np.nan
    windows = nr.rolling(count, times=np.arange(len(a)))
    found = *windows.describe(a, stats=("mean", "var", "std")), windows.covariance(a, a)
    for results, wanted in zip(found, (levels[:, None], 0, 0, 0), strict=True):
        assert (results.reshape(6, -1)[:, count:] == wanted).all()


def test_a_total_may_overflow_on_the_way():
    a = np.tile([1e308, 1e308, -1e308, -1e308], 3000)
    assert_array_equal(nr.rolling().sum(a)[3::4], 0)
    assert_array_equal(nr.rolling().sum(a)[2::4], 1e308)
    assert_array_equal(nr.rolling(5000, times=np.arange(12_000)).mean(abs(a)), 1e308)


def test_64_bit_integers_cancel_exactly():
    assert nr.rolling().sum([2**62 + 1, -(2**62)])[1] == 1
