"""Scans within groups, against NumPy or the plain scan of each group's values alone."""

import pickle
from fractions import Fraction
from itertools import accumulate

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, note
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, scramble, seeds
from support.containers.lazy import chunked, computed, never_computing
from support.oracles.groups import PATTERNS, codes_for

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

# Without skipna, and with it.
NUMPYS = {
    "cumsum": (np.cumsum, np.nancumsum),
    "cumprod": (np.cumprod, np.nancumprod),
    "cummin": (np.minimum.accumulate, np.fmin.accumulate),
    "cummax": (np.maximum.accumulate, np.fmax.accumulate),
}
EXPONENTIAL = ("ewm_mean", "ewm_var", "ewm_std", "ewm_cov", "ewm_corr")
SCANS = (*NUMPYS, *EXPONENTIAL)
PAIRS = nr.groupby([0, 1, 0, 1])
WITH_A_STRAY = nr.groupby([0, -1, 0, 1], size=2)


def scan(owner, name, a, **options):
    """Any of them, of one array."""
    arrays = (a, a * a) if name.endswith(("cov", "corr")) else (a,)
    return getattr(owner, name)(*arrays, **({"span": 5} if name in EXPONENTIAL else {}) | options)


def group_by_group(function, codes, *arrays):
    """Down the first axis."""
    results = {
        code: function(*(each[codes == code] for each in arrays), axis=0)
        for code in np.unique(codes[codes >= 0])
    }
    dtype = function(*(each[:1] for each in arrays), axis=0).dtype
    has_gaps = (codes < 0).any()
    wanted = np.zeros(arrays[0].shape, float if has_gaps and dtype.kind != "f" else dtype)
    if has_gaps:
        wanted[codes < 0] = nan
    for code, result in results.items():
        wanted[codes == code] = result
    return wanted


def random_case(rng, dtype, shapes=((1,), (40,), (5000,), (300, 3), (700, 9), (20, 2, 70))):
    """The groups, and values whose first axis is that of the labels."""
    shape, size = pick(rng, shapes), pick(rng, (1, 2, 7, 600))
    codes = codes_for(shape[:1], size, pick(rng, PATTERNS))
    codes = codes if rng.random() < 0.4 else np.maximum(codes, 0)
    if np.dtype(dtype).kind != "f":
        return nr.groupby(codes, size=size), rng.integers(-1, 2, shape).astype(dtype)
    values = rng.normal(1, 0.01, shape).astype(dtype)
    values[rng.random(shape) < pick(rng, (0, 0.01, 0.5))] = nan
    return nr.groupby(codes, size=size), values


def along_any_axis(rng, method, *arrays, **options):
    axis = rng.integers(arrays[0].ndim)
    moved = (scramble(rng, np.moveaxis(each, 0, axis)) for each in arrays)
    return np.moveaxis(method(*moved, axis, **options), axis, 0)


@given(seeds)
def test_totals_and_extremes_are_numpys_in_each_group(seed):
    rng = np.random.default_rng(seed)
    name, skipna = pick(rng, [*NUMPYS]), rng.random() < 0.5
    groups, values = random_case(rng, pick(rng, ("f8", "f8", "f4", "i8", "i1", "?")))
    note((name, skipna, groups, values.shape, values.dtype))
    found = along_any_axis(rng, getattr(groups, name), values, skipna=skipna)
    wanted = group_by_group(NUMPYS[name][skipna], groups.codes, values)
    assert found.dtype == wanted.dtype
    assert_allclose(found * 1, wanted * 1, 1e-4 if values.dtype == "f4" else 1e-12)


@given(seeds)
def test_exponential_windows_are_the_plain_ones_in_each_group(seed):
    rng = np.random.default_rng(seed)
    name = pick(rng, EXPONENTIAL)
    groups, values = random_case(rng, pick(rng, ("f8", "f8", "f4", "i2")))
    arrays = (values, rng.permutation(values))[: 1 + name.endswith(("cov", "corr"))]
    options = {
        pick(rng, ("span", "com", "halflife")): 7,
        "adjust": rng.random() < 0.5,
        "ignore_na": rng.random() < 0.5,
        "min_count": pick(rng, (0, 3)),
    } | ({} if name in ("ewm_mean", "ewm_corr") else {"bias": rng.random() < 0.5})
    note((name, options, groups, values.shape, values.dtype))
    found = along_any_axis(rng, getattr(groups, name), *arrays, **options)
    plain = getattr(nr, name)
    wanted = group_by_group(lambda *x, axis: plain(*x, axis=axis, **options), groups.codes, *arrays)
    assert found.dtype == wanted.dtype
    assert_allclose(found, wanted, 1e-6 if values.dtype == "f4" else 1e-10, 1e-11)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("size", [2, 300, 40_000])
@pytest.mark.parametrize("shape", [(150_000,), (110_000, 2), (20_000, 6), (3000, 150)])
def test_long_series_are_as_in_pandas_with_the_same_bits_on_any_threads(shape, size, pattern):
    codes, values = codes_for(shape[:1], size, pattern), np.random.default_rng(0).random(shape)
    groups, found = nr.groupby(codes, size=size), []
    for threads in (1, 2, 6):
        nr.set_num_threads(threads)
        found.append([scan(groups, name, values, axis=0) for name in SCANS])
    assert len({np.array(each).tobytes() for each in found}) == 1
    theirs = pd.DataFrame(values).groupby(np.where(codes < 0, nan, codes))
    for name in NUMPYS:
        wanted = getattr(theirs, name)().to_numpy().reshape(shape)
        assert_allclose(found[0][SCANS.index(name)], wanted, 1e-11, 1e-300)
    members = codes == codes.max()
    for name in EXPONENTIAL:
        wanted = scan(nr, name, values[members], axis=0)
        assert_allclose(found[0][SCANS.index(name)][members], wanted, 1e-9)


@pytest.mark.parametrize("name", SCANS)
def test_the_layout_and_the_other_series_do_not_change_a_bit(name):
    groups = nr.groupby(codes_for((900,), 30), size=30)
    values = np.random.default_rng(0).normal(1, 0.1, (900, 11))
    values[5, 2], values[70, 3] = nan, 1e150
    together = scan(groups, name, values, axis=0)
    assert_array_equal(together.T, [scan(groups, name, each) for each in values.T])


def test_totals_are_rounded_once():
    rng = np.random.default_rng(0)
    values, codes = rng.normal(size=3000) * 10.0 ** rng.integers(0, 9, 3000), np.arange(3000) % 3
    found = nr.groupby(codes).cumsum(values)
    for code in range(3):
        wanted = [*map(float, accumulate(map(Fraction, values[code::3])))]
        assert_array_equal(found[code::3], wanted)


def test_an_infinity_stays_in_its_group():
    found = nr.groupby(np.arange(8) % 2).cumsum([1, 10, inf, 20, 2, -inf, 3, 30])
    assert_array_equal(found, [1, 10, inf, 30, inf, -inf, inf, -inf])


def test_an_overflow_is_reported_and_does_not_last():
    groups = nr.groupby([0, 0, 1, 0])
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert_array_equal(groups.cumsum([1e308, 1e308, 1, -1e308]), [1e308, inf, 1, 1e308])
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert_allclose(groups.cumprod([1e300, 1e300, 2, 1e-300]), [1e300, inf, 2, 1e300])
    with np.errstate(all="raise"):  # values with no group are never added up
        assert_array_equal(nr.groupby([-1, -1], size=1).cumsum([1e308, 1e308]), [nan, nan])


@pytest.mark.parametrize("lazily", [False, True])
def test_wide_integers_keep_their_spread_in_each_group(lazily):
    small = np.random.default_rng(0).integers(0, 9, 60)
    groups = nr.groupby(np.arange(60) % 4 - 1, size=3)
    wide = small + np.tile([5, -(2**62), 0, 2**62], 15)
    wide = da.from_array(wide, 25) if lazily else wide
    assert_allclose(groups.ewm_var(wide, span=4), groups.ewm_var(small, span=4), 1e-12)
    assert_allclose(groups.ewm_cov(small, wide, span=4), groups.ewm_var(small, span=4), 1e-12)


def test_wide_integers_are_exact_or_refused():
    wide = np.array([2**60, 5, 1, 7])
    assert PAIRS.cumsum(wide).tolist() == [2**60, 5, 2**60 + 1, 12]
    assert PAIRS.cummax(wide.astype("u8") * 15).tolist() == [15 * 2**60, 75, 15 * 2**60, 105]
    assert WITH_A_STRAY.cumsum(np.ma.asarray(wide)).tolist() == [2**60, None, 2**60 + 1, 7]
    assert_array_equal(WITH_A_STRAY.cumsum([1, 2**60, 2, 3]), [1, nan, 3, 3])
    with pytest.raises(ValueError, match="would round integers"):
        WITH_A_STRAY.cumsum(wide)
    with pytest.raises(ValueError, match="would round integers"):
        WITH_A_STRAY.cumsum(da.from_array(wide, 2)).compute()


def test_dtype_is_that_of_the_totals():
    assert PAIRS.cumsum(np.full(4, 100, "i1"), dtype="i1").tolist() == [100, 100, -56, -56]
    assert_array_equal(WITH_A_STRAY.cumprod([10**10] * 4, dtype=float), [1e10, nan, 1e20, 1e10])
    with pytest.raises(TypeError, match="cumsum cannot take this input: dtype asks for int64"):
        PAIRS.cumsum(np.ones(4), dtype=int)


@pytest.mark.parametrize("dtype", [float, int])
def test_masked_values_are_passed_over_and_stay_masked(dtype):
    groups = nr.groupby([0, 0, -1, 0, 1], size=2)
    values = np.ma.array([[3, 9, 9, 2, 4]] * 5, dtype, mask=[[0, 1, 0, 0, 0]] * 5)
    for name, last in {"cumsum": 5, "cumprod": 6, "cummin": 2, "cummax": 3}.items():
        for each in (values, values[:1], da.from_array(values, 2, asarray=False)):
            found = getattr(groups, name)(each)
            found = computed(found) if isinstance(found, da.Array) else found
            assert (found.dtype, found[-1].tolist()) == (dtype, [3, None, None, last, 4])
    assert groups.ewm_mean(values, alpha=1)[0].tolist() == [3, 3, None, 2, 4]
    assert values.mask.sum() == 5


def test_dates_and_durations():
    dates = np.array(["2020-01-03", "2020-01-01", "NaT", "2019-01-01"], "M8[D]")
    assert_array_equal(PAIRS.cummax(dates), dates[[0, 1, 2, 1]], strict=True)
    assert_array_equal(WITH_A_STRAY.cummin(dates, skipna=True), dates[[0, 2, 0, 3]], strict=True)
    durations = np.array([1, 2, 4, 8], "m8[s]")
    wanted = np.array([1, "NaT", 5, 8], "m8[s]")
    assert_array_equal(WITH_A_STRAY.cumsum(durations), wanted, strict=True)
    with pytest.raises(TypeError, match="have no sum"):
        PAIRS.cumsum(dates)


def test_units():
    metres = pytest.importorskip("pint").Quantity(np.array([1, 2, 4, 8]), "m")
    assert_array_equal(WITH_A_STRAY.cumsum(metres).m_as("cm"), [100, nan, 500, 800])
    assert PAIRS.ewm_var(metres, span=2).units == metres.units**2
    with pytest.raises(TypeError):
        PAIRS.cumprod(metres)


@pytest.mark.parametrize("name", SCANS)
def test_labels_stay_and_are_checked(name):
    series = pd.Series([1.0, 2, 4, 8], [*"wxyz"], name="v")
    groups = pickle.loads(pickle.dumps(nr.groupby(pd.Series([0, 1, 0, 1], series.index))))
    wanted = series.copy()
    wanted[:] = scan(PAIRS, name, series.to_numpy())
    pd.testing.assert_series_equal(scan(groups, name, series), wanted)
    pd.testing.assert_frame_equal(scan(groups, name, series.to_frame(), axis=0), wanted.to_frame())
    array = xr.DataArray(series.to_numpy(), {"t": [5, 6, 7, 8]}, name="v")
    xr.testing.assert_identical(scan(PAIRS, name, array), array.copy(data=wanted))
    with pytest.raises(ValueError, match="labels"):
        scan(groups, name, series[::-1])
    with pytest.raises(ValueError, match="no default axis for a DataFrame"):
        scan(groups, name, series.to_frame())


def test_each_column_of_a_frame_keeps_its_digits():
    frame = pd.DataFrame({"wide": [2**60, 0, 1, 0], "x": [0.5, 1, 1, 1]})
    wanted = pd.DataFrame({"wide": [2**60, 0, 2**60 + 1, 0], "x": [0.5, 1, 1.5, 2]})
    pd.testing.assert_frame_equal(PAIRS.cumsum(frame, 0), wanted, check_exact=True)
    nullable = pd.Series([2**60, 3, 1, None], dtype="Int64")
    assert WITH_A_STRAY.cumsum(nullable).tolist() == [2**60, pd.NA, 2**60 + 1, pd.NA]


@given(seeds)
def test_dask_stays_lazy_and_gives_the_same_bits(seed):
    rng = np.random.default_rng(seed)
    name, shapes = pick(rng, SCANS), ((1,), (50,), (40, 3), (30, 20), (9, 2, 5))
    groups, values = random_case(rng, pick(rng, ("f8", "f4", "i8")), shapes)
    axis = rng.integers(values.ndim)
    values = np.moveaxis(values, 0, axis)
    wanted = scan(groups, name, values, axis=axis)
    if lazy_labels := rng.random() < 0.3:
        groups = nr.groupby(chunked(rng, groups.codes), size=len(groups.keys))
    with never_computing():
        given = values if lazy_labels and rng.random() < 0.5 else chunked(rng, values)
        found = scan(groups, name, given, axis=axis)
    if lazy_labels and wanted.dtype.kind == "i":  # some may have no group
        wanted = wanted.astype(float)
    assert_array_equal(computed(found), wanted, strict=True)


@pytest.mark.parametrize("name", SCANS)
def test_no_values_no_groups_and_far_more_groups_than_values(name):
    assert scan(nr.groupby([]), name, np.ones((3, 0))).shape == (3, 0)
    assert scan(PAIRS, name, np.ones((0, 4))).shape == (0, 4)
    assert np.isnan(scan(nr.groupby([nan] * 3), name, np.ones((9, 3)))).all()
    sparse, values = nr.groupby([5, 2**30, 5, 2**30], size=2**31 - 1), np.arange(4.0)
    assert_array_equal(scan(sparse, name, values), scan(PAIRS, name, values))
    assert_array_equal(scan(sparse, name, da.from_array(values, 3)), scan(PAIRS, name, values))


@pytest.mark.parametrize("name", SCANS)
def test_bad_arguments(name):
    with pytest.raises(ValueError, match=r"labels with one axis, not \(2, 2\)"):
        scan(nr.groupby(np.eye(2)), name, np.ones((2, 2)))
    with pytest.raises(ValueError, match=r"labels of shape \(4,\) do not match"):
        scan(PAIRS, name, np.ones((4, 3)))
    with pytest.raises(np.exceptions.AxisError):
        scan(PAIRS, name, np.ones(4), axis=1)
    with pytest.raises(TypeError, match="axis"):
        scan(PAIRS, name, np.ones(4), axis=None)
    with pytest.raises(TypeError, match="takes real values"):
        scan(PAIRS, name, np.ones(4, complex))
    with pytest.raises(TypeError, match="a running statistic"):
        nr.fuse(lambda x: scan(PAIRS, name, x))(np.ones(4))
