"""Dates and durations, against NumPy and against Python's integers."""

import math
import statistics
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from support.arrays import MEDIUM, TINY, pick, random_axis, random_shape, scramble, seeds
from support.containers.lazy import chunked, computed, never_computing

import ndreduce as nr
from ndreduce._core.line import METHODS

NAT, LIMIT = np.iinfo(np.int64).min, np.iinfo(np.int64).max
EXTREMES = ("min", "max", "argmin", "argmax", "ptp", "nanmin", "nanmax")


def random_dates(rng, dtype, shape, low=-1000, high=1000):
    ticks = rng.integers(low, high, shape, endpoint=True)
    ticks[rng.random(shape) < pick(rng, (0, 0, 0.01, 0.5))] = NAT
    return scramble(rng, ticks.view(dtype))


def assert_identical(ours, theirs):
    assert type(ours) is type(theirs)
    np.testing.assert_array_equal(ours, theirs.astype(theirs.dtype.newbyteorder("=")), strict=True)


@pytest.mark.filterwarnings("ignore:All-Na")
@pytest.mark.parametrize("name", [*EXTREMES, "sum", "mean", "median"])
@given(seed=seeds)
def test_as_numpy(name, seed, native_only):
    rng = np.random.default_rng(seed)
    dtype = pick(rng, ("m8[s]", "M8[D]", "M8[ns]")) if name in EXTREMES else "m8[us]"
    a = random_dates(rng, dtype, random_shape(rng, pick(rng, (TINY, MEDIUM))))
    options = {"axis": random_axis(rng, a.ndim, "arg" not in name), "keepdims": rng.random() < 0.3}
    assert_identical(getattr(nr, name)(a, **options), getattr(np, name)(a.astype(dtype), **options))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(7, 50), (1001, 3), (2**18 + 6, 1)])
def test_quantiles_as_numpy(method, shape, native_only):
    a = np.random.default_rng(0).integers(-(10**9), 10**9, shape).view("M8[s]")
    q = [0, 0.125, 0.5, 0.8125, 1]
    ours, theirs = nr.quantile(a, q, 0, method=method), np.quantile(a, q, 0, method=method)
    assert ours.dtype == theirs.dtype
    slack = method in ("averaged_inverted_cdf", "median_unbiased", "normal_unbiased")
    assert np.abs((ours - theirs).view(np.int64)).max() <= slack


@given(seed=seeds)
def test_right_to_the_tick_over_any_span(seed, native_only):
    rng = np.random.default_rng(seed)
    low, high = pick(rng, ((-LIMIT, LIMIT), (LIMIT - 9, LIMIT), (-LIMIT, 9 - LIMIT), (0, LIMIT)))
    a = random_dates(rng, "M8[ns]", (pick(rng, (2, 5, 40, 5000)), 3), low, high)
    found = nr.describe(a, 0, stats=("count", "mean", "median", "p25", "std"), skipna=True)
    for column, *results in zip(a.astype(np.int64).T, *found, strict=True):
        ticks = sorted(column[column != NAT].tolist())
        count, mean, median, quartile, std = (int(each.astype(np.int64)) for each in results)
        assert count == len(ticks)
        if not ticks:
            assert mean == median == quartile == std == NAT
            continue
        assert mean == math.trunc(Fraction(sum(ticks), count))
        assert median == math.trunc(statistics.median(map(Fraction, ticks)))
        place, part = divmod(count - 1, 4)
        exact = ticks[place] + Fraction(part, 4) * (ticks[place + bool(part)] - ticks[place])
        assert abs(quartile - exact) < 1
        assert std == pytest.approx(statistics.pstdev(ticks), 1e-15, 1)


@pytest.mark.parametrize(("slices", "count"), [(3, 3), (500, 10)])
@pytest.mark.parametrize("gap", [np.nan, np.timedelta64("NaT", "s")])
def test_warnings_of_slices_of_only_gaps(gap, slices, count):
    for function, wanted in ((nr.nanmedian, count), (nr.nanmin, 1)):
        with pytest.warns(RuntimeWarning, match="All-NaN slice") as caught:
            function(np.full((2, slices), gap), 0)
        assert len(caught) == wanted


@pytest.mark.filterwarnings("ignore:All-NaN")
def test_the_nan_forms_skip_nat(native_only):
    a = np.array([[7, "NaT", 1, 4], ["NaT"] * 4], "m8[h]")
    for function, hours in ((nr.nanmean, 4), (nr.nanmedian, 4), (nr.nanstd, 2), (nr.nanmax, 7)):
        assert_identical(function(a, 1), np.array([hours, "NaT"], "m8[h]"))
    assert_identical(nr.nansum(a, 1), np.array([12, 0], "m8[h]"))
    assert_identical(nr.nanquantile(a, 1, 1), np.array([7, "NaT"], "m8[h]"))
    assert (nr.nanargmin(a), nr.nanargmax(a)) == (2, 0)
    with pytest.raises(ValueError, match="All-NaN"):
        nr.nanargmax(a, 1)


@pytest.mark.parametrize("container", [pd.Index, pd.array])
@pytest.mark.parametrize("dtype", ["M8[s]", "m8[s]"])
def test_in_an_index_or_array_of_pandas(container, dtype):
    a = container(np.array([10, NAT, 30]).view(dtype))
    for name, ticks in {"nanmean": 20, "nanmedian": 20, "nanmax": 30, "nanstd": 10}.items():
        assert getattr(nr, name)(a).astype(np.int64) == ticks
    assert nr.nanargmax(a) == 2
    assert np.isnat(nr.median(a))
    for name in ("max", "argmin"):  # NumPy hands these to pandas, which skips NaT
        assert repr(getattr(nr, name)(a)) == repr(getattr(np, name)(a))


def test_groups_and_running_extremes(native_only):
    a = np.array(["NaT", "2001-01-05", "2001-01-01", "NaT", "2001-01-09"], "M8[D]")
    groups = nr.groupby([0, 1, 1, 1, 3], size=4)
    assert_identical(
        groups.mean(a, skipna=True), np.array(["NaT", "2001-01-03", "NaT", a[4]], a.dtype)
    )
    assert_identical(groups.first(a), a[[0, 1, 0, 4]])
    assert_identical(groups.quantile(a, 1, skipna=True), a[[0, 1, 0, 4]])
    assert_identical(nr.cummin(a, skipna=True), np.fmin.accumulate(a))
    assert_identical(nr.cummax(a, skipna=True), np.fmax.accumulate(a))
    assert_identical(nr.cummax(a[1:]), np.maximum.accumulate(a[1:]))
    assert nr.max(np.ma.array(a, mask=[1, 0, 0, 1, 1])) == a[1]


@pytest.mark.parametrize("end", [2**63 - 1, 1 - 2**63])
def test_the_last_and_first_dates_start_running_extremes(end, native_only):
    a = np.array(["NaT", end, "NaT", 3], "M8[ns]")
    assert_identical(nr.cummin(a, skipna=True), np.fmin.accumulate(a))
    assert_identical(nr.cummax(a, skipna=True), np.fmax.accumulate(a))


@pytest.mark.parametrize("name", ["nanmean", "max", "nanmedian", "nanstd", "argmax"])
def test_lazily(name, native_only):
    rng = np.random.default_rng(3)
    a = rng.integers(0, 2**62, (30, 4)).view("M8[ns]")
    a[3, 1] = "NaT"
    with never_computing():
        found = getattr(nr, name)(chunked(rng, a), 0)
    error = (computed(found) - getattr(nr, name)(a, 0)).astype(np.int64)
    assert np.abs(error[error != NAT]).max() <= (1024 if name == "nanstd" else 0)


def test_what_dates_do_not_have():
    a = np.arange(3).astype("M8[D]")
    for call in (nr.sum, nr.var, nr.logsumexp, lambda a: nr.move_var(a, 2)):
        with pytest.raises(TypeError):
            call(a)
    with pytest.raises(TypeError, match=r"datetime64\[D\] have no skew"):
        nr.describe(a, stats="skew")
    with pytest.raises(ValueError, match="takes numbers"):
        nr.Accumulator().update(a)


@pytest.mark.parametrize("name", ["min", "nanmax", "ptp", "nanmean", "std", "median"])
def test_all_the_dates_of_a_lazy_array(name):
    dates, function = np.array([[1, 5], [9, 3]], "M8[D]"), getattr(nr, name)
    lazy = chunked(np.random.default_rng(0), dates)
    assert computed(function(lazy)) == function(dates)
    assert computed(function(lazy[0, 1])) == function(dates[0, 1])


def test_a_filled_position_skips_nat():
    spans = np.array([[1, 5, "NaT"], ["NaT"] * 3], "m8[s]")
    assert nr.nanargmax(spans, 1, fill_value=-7).tolist() == [1, -7]


@pytest.mark.parametrize("name", ["mean", "nanstd", "median"])
def test_no_dates(name):
    assert np.isnat(getattr(nr, name)(np.empty((0, 2), "M8[s]"), 0)).tolist() == [True, True]


@pytest.mark.filterwarnings("ignore:All-NaN")
def test_a_single_nat():
    for function in (nr.nanmedian, nr.nanmax, nr.nanmean, nr.median):
        assert np.isnat(function(np.timedelta64("NaT", "s")))


@pytest.mark.parametrize("shape", [(2000,), (9, 900)])
@pytest.mark.parametrize("window", [1, 4, 41, 700])
def test_a_moving_median_leaves_out_nat_and_keeps_every_tick(shape, window):
    rng = np.random.default_rng(window)
    ticks = np.where(rng.random(shape) < 0.4, NAT, rng.integers(-(2**62), 2**62, shape))
    found = nr.move_median(ticks.view("M8[ns]"), window, min_count=1)
    assert found.dtype == "M8[ns]"
    for *series, end in rng.integers(shape, size=(50, len(shape))):
        inside = ticks[*series, max(end + 1 - window, 0) : end + 1].tolist()
        real = [Fraction(tick) for tick in inside if tick != NAT]
        expected = math.trunc(statistics.median(real)) if real else NAT
        assert found.view(np.int64)[*series, end] == expected


@pytest.mark.parametrize("name", ["cumsum", "nancumsum"])
def test_running_totals_with_a_dtype_are_numpys(name):
    a = np.array([1, 2], "m8[s]")
    found, wanted = (getattr(library, name)(a, dtype="i8") for library in (nr, np))
    np.testing.assert_array_equal(found, wanted, strict=True)
