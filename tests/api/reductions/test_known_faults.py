"""The kinds of wrong answer that reductions are known for, on every axis, dtype and sibling."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.arrays import DTYPES, FLOATS, INTEGERS
from support.calls import REDUCTIONS, native_dtypes
from support.outcomes import assert_same_outcome, outcome

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

MEANS = ("mean", "nanmean", "average")
VARS, STDS = ("var", "nanvar"), ("std", "nanstd")


def arrangements(series):
    """Arrays with an axis along which every slice is the series."""
    yield series, None
    yield series[::-1].copy()[::-1], 0
    for width in (2, 19) if series.size < 10**5 else (3,):
        columns = np.repeat(series[:, None], width, axis=1)
        yield columns, 0
        yield columns.T.copy(), 1
    yield np.broadcast_to(series[:, None], (2, series.size, 2)), 1


def expect(names, series, value, **options):
    for array, axis in arrangements(series):
        for name in names:
            result = getattr(nr, name)(array, axis, **options)
            assert_array_equal(result, np.full_like(result, value), f"{name} {array.shape} {axis}")


@pytest.mark.parametrize("dtype", ["f2", "f4", "c8"])
def test_narrow_floats_do_not_drift_over_a_long_axis(dtype):
    series = np.tile(np.array([410.25, 412.75], dtype), 400_000)
    expect(MEANS, series, 411.5)
    expect(STDS, series, 1.25)


@pytest.mark.parametrize("dtype", ["f2", "f4", "c8"])
def test_nor_do_they_with_gaps(dtype):
    series = np.tile(np.array([np.nan, 410.25, 412.75], dtype), 300_000)
    expect(["nanmean"], series, 411.5)
    expect(["average"], series, 411.5, skipna=True)
    expect(["nanstd"], series, 1.25)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("length", [3, 777])
def test_a_constant_has_no_spread(dtype, length):
    series = np.full(length, 0.1, dtype)
    expect(MEANS, series, series[0])
    expect(VARS + STDS, series, 0)


@pytest.mark.parametrize(
    ("dtype", "offset"), [("f2", 2e3), ("f4", 1e7), ("f8", 1e15), ("c16", 1e15)]
)
def test_an_offset_does_not_hide_the_spread(dtype, offset):
    series = np.tile(np.array([0, 1, 1, 4], dtype), 25) + offset
    expect(VARS, series, 2.25)
    expect(STDS, series, 1.5)


@pytest.mark.parametrize("dtype", ["i8", "u8"])
@pytest.mark.parametrize("end", ["min", "max"])
def test_nor_does_one_that_no_float_holds(dtype, end):
    least = np.iinfo(dtype).min if end == "min" else np.iinfo(dtype).max - 4
    series = np.tile(np.array([0, 1, 1, 4], dtype), 25) + least
    expect(VARS, series, 2.25)
    expect(STDS, series, 1.5)
    expect(["ptp"], series, 4)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_squares_may_leave_the_range(dtype):
    info = np.finfo(dtype)
    for size in (2.0 ** (info.maxexp - 1), 2.0**info.minexp):
        expect(STDS, np.tile(np.array([size, -size], dtype), 150), size)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_totals_may_leave_the_range(dtype):
    info = np.finfo(dtype)
    expect(MEANS, np.full(300, info.max), info.max)
    expect(["sum", "nansum"], np.repeat([info.max, -info.max], [3, 2]), info.max)
    size = 2.0 ** (info.maxexp // 2 - 1)
    expect(VARS, np.tile(np.array([size, -size], dtype), 150), size**2)


def test_weighted_totals_may_leave_the_range():
    expect(["average"], np.full(4, 6e4, "f2"), 6e4, weights=np.full(4, 100, "f2"))
    expect(["average"], np.full(4, 2.0**127, "f4"), 2.0**127, weights=np.full(4, 100, "f4"))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("infinity", [np.inf, -np.inf])
@pytest.mark.parametrize("position", [0, 41, -1])
def test_an_infinity_does_not_become_nan(dtype, infinity, position):
    series = np.ones(100, dtype)
    series[position] = infinity
    expect((*MEANS, "sum", "nansum", "prod", "nanprod"), series, infinity)


@pytest.mark.parametrize("dtype", INTEGERS[:6], ids=str)
def test_integer_totals_widen(dtype):
    info = np.iinfo(dtype)
    for value in (info.min, info.max):
        expect(["sum", "nansum"], np.full(70_000, value, dtype), 70_000 * value)
        expect(MEANS, np.full(1000, value, dtype), value)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("gap", [1, 200])
def test_a_skipped_nan_never_beats_an_infinity(dtype, gap):
    series = np.repeat(np.array([np.nan, np.inf], dtype), [gap, 3])
    for signed in (series, -series):
        expect(["nanargmin", "nanargmax"], signed, gap)
        expect(["nanmin", "nanmax"], signed, signed[-1])


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize(("name", "position"), [("nanargmin", 2), ("nanargmax", 1)])
def test_a_slice_of_only_nan_takes_the_fill_value(dtype, name, position):
    function = getattr(nr, name)
    rows = np.array([[np.nan] * 3, [np.nan, 7, 5]], dtype)
    for array, axis in ((rows, 1), (rows.T.copy(), 0)):
        out = np.full(2, 5, np.int32)
        with pytest.raises(ValueError, match="All-NaN slice"):
            function(array, axis, out)
        assert out.tolist() == [5, 5]
        assert function(array, axis, out, fill_value=-9) is out
        assert out.tolist() == function(array, axis, fill_value=-9).tolist() == [-9, position]
    expect([name], rows[0], 99, fill_value=99)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_byte_order_changes_nothing(name):
    function = getattr(nr, name)
    for dtype in native_dtypes(name):
        series = np.array([3, 1, np.nan if dtype.kind in "fc" else 0, 2] * 3, dtype)
        for array, axis in arrangements(series):
            swapped = array.astype(dtype.newbyteorder(), order="C")
            expected = outcome(function, array.copy(), axis)
            assert_same_outcome(outcome(function, swapped, axis), expected)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_what_where_leaves_out_leaves_no_trace(dtype):
    array = np.ones((50, 9), dtype)
    keep = np.arange(array.size).reshape(array.shape) % 4 > 0
    array[~keep] = np.resize([np.inf, np.nan, -np.inf] if dtype.kind in "fc" else 0, (~keep).sum())
    for axis in (None, 0, 1):
        for name, value in (("mean", 1), ("nanmean", 1), ("std", 0), ("nanvar", 0), ("all", 1)):
            assert np.all(getattr(nr, name)(array, axis, where=keep) == value)
        assert np.all(nr.var(array, axis, where=keep, mean=1) == 0)


@pytest.mark.parametrize("exponent", [-1000, -390, -370, -170, 170, 390, 410, 1000])
@pytest.mark.parametrize("shape", [(40_000,), (300, 50), (6, 500)])
def test_a_power_of_two_only_scales_a_std(exponent, shape):
    a = np.random.default_rng(0).normal(3, 1, shape)
    for function in (lambda x: nr.std(x, 0), lambda x: nr.move_std(x, 5, axis=0)):
        found = np.ldexp(function(np.ldexp(a, exponent)), -exponent)
        np.testing.assert_allclose(found, function(a), 1e-13)
