"""reduce_window, against a plain loop over the tap formula."""

import functools

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal
from support import values
from support.arrays import DTYPES, INTEGERS, REALS, pick, seeds
from support.effort import examples
from support.fingerprints import near_one
from support.oracles.window_values import SPECIALS, assert_statistic, random_fill
from support.oracles.windows import (
    ENGINES,
    OPS,
    Along,
    each_window,
    filled,
    forced,
    gathered,
    large_shape,
    output_shape,
    random_geometry,
    small_shape,
)

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")


def assert_reduces(rng, op, shape, volume, most):
    name, dtype = op.removeprefix("nan"), pick(rng, (pick(rng, REALS), np.dtype("f8")))
    fill = random_fill(rng, dtype)
    if name == "prod":
        fill = values.sprinkled(near_one, *pick(rng, SPECIALS))
    array = filled(rng, fill, shape, dtype)
    axes, options = random_geometry(rng, shape, volume=volume)
    results = []
    for engine in ENGINES:
        with forced(engine):
            results.append(nr.reduce_window(array, op, **options))
        assert results[-1].shape == output_shape(axes)
        assert results[-1].dtype == getattr(np, name)(np.ones(1, dtype)).dtype
    for index, taps in each_window(axes, rng, most):
        real = gathered(array, taps)
        chosen = real if op == name else real[~np.isnan(real)]
        for result in results:
            if op in ("nanmin", "nanmax") and real.size and not chosen.size:
                assert np.isnan(result[index])
            else:
                assert_statistic(name, result[index], chosen)


@pytest.mark.parametrize("op", OPS)
@given(seeds)
def test_small_arrays(op, seed):
    rng = np.random.default_rng([seed, *op.encode()])
    assert_reduces(rng, op, small_shape(rng), 40, 12)


@pytest.mark.parametrize("op", OPS)
@examples(1 / 15)
@given(seeds)
def test_long_windows_and_large_arrays(op, seed):
    rng = np.random.default_rng([seed, *op.encode()])
    assert_reduces(rng, op, pick(rng, ((5000,), (900, 19), (11, 1100), (140, 150))), 900, 12)


def sums_by_taps(array, axes):
    """Every output at once, an axis and a tap at a time."""
    for axis, along in enumerate(axes):
        low, outputs = along.extents()
        series = np.moveaxis(array, axis, 0)
        total = np.zeros((outputs, *series.shape[1:]))
        for k in range(along.window):
            positions = np.arange(outputs) * along.strides + k * along.window_dilation - low
            index, between = np.divmod(positions, along.base_dilation)
            real = (between == 0) & (index >= 0) & (index < along.length)
            total[real] += series[index[real]]
        array = np.moveaxis(total, 0, axis)
    return array


@examples(1 / 3)
@given(seeds)
def test_every_output_across_boxes_and_tasks(seed):
    rng = np.random.default_rng(seed)
    array = filled(rng, values.few, large_shape(rng), pick(rng, REALS))
    axes, options = random_geometry(rng, array.shape)
    wanted = sums_by_taps(array, axes)
    for engine in ENGINES:
        with forced(engine):
            assert np.array_equal(nr.reduce_window(array, "sum", **options), wanted)
    found = nr.reduce_window(array, lambda x, y: x + y * np.float64(1), initial=0, **options)
    assert np.array_equal(found, wanted)


def first_nonzero(x, y):
    return np.where(x != 0, x, y)


def last_nonzero(x, y):
    return np.where(y != 0, y, x)


@pytest.mark.parametrize(
    ("function", "initial", "dtypes"),
    [
        (np.add, 0, DTYPES),
        (np.gcd, 0, INTEGERS),
        (np.bitwise_xor, 0, INTEGERS),
        (np.logical_and, True, REALS),
        (np.hypot, 0, ("i4", "f4", "f8")),
        (first_nonzero, 0, DTYPES),
        (last_nonzero, 0, DTYPES),
        (lambda x, y: y, 1, DTYPES),  # shows that padding is absent, and not `initial`
        (lambda x, y: x * 3 + y, 1, ("i8", "u1")),  # shows the order of all the taps
    ],
)
@examples(1 / 3)
@given(seed=seeds)
def test_functions_go_tap_by_tap_in_row_major_order(function, initial, dtypes, seed):
    rng = np.random.default_rng(seed)
    array = filled(rng, values.few, small_shape(rng), pick(rng, dtypes))
    axes, options = random_geometry(rng, array.shape)
    sample = np.zeros(1, array.dtype.newbyteorder("="))
    start = np.full(1, initial, function(sample, sample).dtype)
    found = nr.reduce_window(array, function, initial=initial, **options)
    assert (found.shape, found.dtype) == (output_shape(axes), start.dtype)
    for index, taps in each_window(axes, rng, 12):
        chosen = gathered(array, taps).astype(start.dtype)[:, None]
        assert found[index] == functools.reduce(function, chosen, start)[0]


def test_a_function_is_traced_once():
    calls = []

    def add(x, y):
        calls.append(x)
        return x + y

    assert (nr.reduce_window(np.ones((300, 300)), add, 3, initial=0) == 9).all()
    assert len(calls) == 1


def test_a_function_reports_floating_point_errors():
    with pytest.warns(RuntimeWarning, match="overflow"):
        nr.reduce_window([1e300, 1e300], np.multiply, 2, initial=1)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("op", "wanted"),
    [
        ("sum", [0, np.nan, 2]),
        ("nansum", [0, 0, 2]),
        ("nanprod", [1, 1, 2]),
        ("min", [np.inf, np.nan, 2]),
        ("nanmin", [np.inf, np.nan, 2]),
        ("nanmax", [-np.inf, np.nan, 2]),
        ("nanmean", [np.nan, np.nan, 2]),
        ("std", [np.nan, np.nan, 0]),
    ],
)
def test_a_window_of_padding_and_one_of_nan(engine, op, wanted):
    with forced(engine):
        assert_array_equal(nr.reduce_window([np.nan, 2], op, 1, padding=(1, 0)), wanted)


@pytest.mark.parametrize(
    ("op", "wanted"),
    [("sum", [3, 4, 9]), ("nanprod", [3, 3, 15]), ("max", [3, 3, 5]), ("nanmin", [3, 1, 1])],
)
def test_initial_counts_once_in_each_window(op, wanted):
    assert_array_equal(nr.reduce_window([1, 5], op, 2, padding=(2, 0), initial=3), wanted)


def test_one_setting_serves_all_axes():
    a = np.arange(42).reshape(6, 7)
    found = nr.reduce_window(a, "sum", 2, 3, (1, 2), window_dilation=2, base_dilation=2)
    assert_array_equal(found, sums_by_taps(a, [Along(n, 2, 3, (1, 2), 2, 2) for n in a.shape]))


def test_same_puts_the_odd_pad_at_the_end():
    assert_array_equal(nr.reduce_window([1, 2, 4], "sum", 2, padding="same"), [3, 6, 4])


def test_negative_padding_crops():
    assert_array_equal(nr.reduce_window([1, 2, 4, 8, 16], "sum", 2, padding=(-1, -1)), [6, 12])


@pytest.mark.parametrize(("window", "unused"), [(3, "slide_windows"), (41, "pool_windows")])
def test_only_large_windows_take_separable_passes(monkeypatch, window, unused):
    monkeypatch.delattr(nr._native, unused)
    assert (nr.reduce_window(np.ones((200, 200)), "sum", window, 2) == window**2).all()


def test_plain_boxes_take_a_stencil(monkeypatch):
    for unused in ("slide_windows", "pool_windows"):
        monkeypatch.delattr(nr._native, unused)
    assert (nr.reduce_window(np.ones((200, 200)), "sum", 25) == 25**2).all()


@pytest.mark.parametrize("passes", [False, True])
@pytest.mark.parametrize(
    ("array", "op", "initial", "wanted"),
    [
        (np.float16([6e4, 6e4]), "sum", -6e4, 6e4),
        (np.float32([2**24, 1]), "sum", 1, 2**24 + 2),
        ([1e308, 1e308], "nansum", -1e308, 1e308),
        ([np.inf, 1], "sum", -np.inf, np.nan),
        ([np.nan, np.nan], "nansum", 3, 3),
        ([1e200, 1e200], "prod", 0, 0),
        ([2.0**600, 2.0**600], "prod", 2.0**-600, 2.0**600),
        (np.int8([1, 2]), "sum", 2**62 + 1, 2**62 + 4),
        (np.uint8([1, 2]), "sum", 2**63 + 1, 2**63 + 4),
        (np.int8([3, -1]), "prod", 2**60 + 1, -3 * (2**60 + 1)),
        ([True, True], "sum", -5, -3),
        ([np.nan, np.nan], "nanmax", 3, 3),
    ],
)
def test_initial_joins_before_rounding(monkeypatch, passes, array, op, initial, wanted):
    monkeypatch.setattr(nr._ops.windows.boxes, "passes_are_quicker", lambda _: passes)
    found = nr.reduce_window(array, op, 2, initial=initial)
    assert_array_equal(found, np.array([wanted], found.dtype))


@pytest.mark.parametrize("op", ["max", "sum", "nanmean", "median"])
@pytest.mark.parametrize("window", [(1, 1, 1), (2, 1, 3)])
def test_the_order_of_the_axes_in_memory_changes_no_result(op, window):
    a = np.random.default_rng(0).integers(9, size=(7, 5, 40)).astype(float)
    options = {"strides": (1, 2, 1), "padding": "same"} if max(window) > 1 else {}
    for order in ((2, 1, 0), (2, 0, 1), (0, 2, 1)):
        turned = a.transpose(order).copy().transpose(np.argsort(order))
        for x, y in ((turned, a), (np.ma.masked_less(turned, 2), np.ma.masked_less(a, 2))):
            found, wanted = (nr.reduce_window(each, op, window, **options) for each in (x, y))
            assert found.tolist() == wanted.tolist()
            assert not np.shares_memory(found, x)
