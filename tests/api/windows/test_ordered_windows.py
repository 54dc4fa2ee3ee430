"""Moving quantiles and ranks, and median filters, against sorting each window."""

import itertools

import numpy as np
import pytest
from hypothesis import given, note
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, scramble, seeds
from support.oracles import ordering
from support.oracles.ordering import DTYPES, awkward

import ndreduce as nr
from ndreduce import _native
from ndreduce._core.line import (
    AVERAGED,
    Method,
    quantiles,
)
from ndreduce._core.operand import Operand
from ndreduce._ops.loading import loader


def rank(values, newest):
    if newest != newest or len(values) == 1:
        return newest * 0.0
    return ((values < newest).sum() + (values <= newest).sum() - len(values)) / (len(values) - 1)


@pytest.mark.parametrize("ranks", [False, True])
@given(seeds)
def test_moving_windows_agree_with_sorting(ranks, seed):
    rng = np.random.default_rng(seed)
    shape = pick(rng, ((1, 1), (7, 3), (300, 70), (1500, 17), (9000, 1), (9000, 2)))
    window, center = pick(rng, (1, 2, 5, 24, 61, 192, 193, 400, 1100)), rng.random() < 0.3
    array = scramble(rng, awkward(rng, shape, pick(rng, DTYPES)))
    mask = rng.random(shape) < pick(rng, (0, 0, 0.2))
    q, min_count = pick(rng, (0.5, 0.5, 0, 1, 0.3)), pick(rng, (1, window // 2 + 1))
    note(f"{array.dtype} {shape}, window {window}, center {center}, q {q}")
    options, given = (
        {"min_count": min_count, "axis": 0, "center": center},
        np.ma.array(array, mask=mask),
    )
    found = (
        nr.move_rank(given, window, **options)
        if ranks
        else nr.move_quantile(given, window, q, **options)
    )
    for i in {0, len(array) - 1, *rng.integers(len(array), size=25)}:
        end, j = i + (window - 1) // 2 * center, rng.integers(shape[1])
        span = slice(max(end + 1 - window, 0), end + 1), j
        values = array[span][~mask[span] & (array[span] == array[span])]
        if len(values) < min_count or (ranks and (end >= len(array) or mask[end, j])):
            wanted = np.nan
        elif ranks:
            wanted = (
                rank(values, array[end, j]) if len(values) > 1 or array[end, j] != values[0] else 0
            )
        else:
            wanted = ordering.quantile(values, q)
        assert_allclose(found.data[i, j], found.dtype.type(wanted), 0, 2e-323)


@pytest.mark.parametrize("name", ["move_median", "move_rank"])
@pytest.mark.parametrize("window", [4, 61, 700])
def test_every_output_is_bottlenecks(name, window):
    bottleneck = pytest.importorskip("bottleneck")
    rng = np.random.default_rng(0)
    for shape in ((60_001,), (1400, 37)):
        array = rng.integers(0, 500, shape).astype(float)
        array[rng.random(shape) < 0.1] = np.nan
        wanted = getattr(bottleneck, name)(array, window, 2, 0)
        assert_allclose(getattr(nr, name)(array, window, 2, 0), wanted, 0, 1e-15)


@given(seeds)
def test_median_filters_agree_with_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    array = scramble(rng, awkward(rng, tuple(rng.integers(1, 13, 2)), pick(rng, DTYPES)))
    size, stride, dilation, base, low, high = rng.integers(
        1, [[5], [3], [3], [3], [5], [5]], (6, 2)
    )
    skipna = rng.random() < 0.5
    found = nr.reduce_window(
        array,
        "nanmedian" if skipna else "median",
        size,
        stride,
        [*zip(low - 2, high - 1, strict=True)],
        window_dilation=dilation,
        base_dilation=base,
    )
    for output in np.ndindex(found.shape):
        taps = np.array([*itertools.product(*map(range, size))])
        places, holes = np.divmod(output * stride + taps * dilation - (low - 2), base)
        real = ((holes == 0) & (places >= 0) & (places < array.shape)).all(1)
        values = array[*places[real].T]
        spoiled = not skipna and (values != values).any()
        wanted = np.nan if spoiled else ordering.quantile(values[values == values], 0.5)
        assert_array_equal(found[output], found.dtype.type(wanted))


def test_a_median_filter_is_scipys_inside():
    ndimage = pytest.importorskip("scipy.ndimage")
    image = np.random.default_rng(0).random((300, 701), "f4")
    found = nr.reduce_window(image, "median", 5, padding="same")
    assert_array_equal(found[2:-2, 2:-2], ndimage.median_filter(image, 5)[2:-2, 2:-2])


@pytest.mark.parametrize("q", [-0.1, 1.1, np.nan])
def test_a_bad_q(q):
    with pytest.raises(ValueError, match="range"):
        nr.move_quantile([1.0, 2.0], 2, q)


@pytest.mark.parametrize("min_count", [0, 1])
@pytest.mark.parametrize("kernel", [quantiles([0.3]), quantiles([0.5], Method(AVERAGED))])
def test_moving_quantiles_of_wide_integers_are_those_of_their_lines(kernel, min_count):
    rng = np.random.default_rng(0)
    x, present = rng.integers(-(2**62), 2**62, (5, 60)), rng.random((5, 60)) < 0.5
    program, out = loader(Operand(x, present), x.dtype), np.empty((5, 57), np.int64)
    _native.slide_order(program, (x, present), kernel, out, 4, 0, min_count)
    windows, expected = tuple(sliding_window_view(a, 4, 1) for a in (x, present)), out[None] * 0
    _native.reduce_lines(program, windows, 2, kernel, expected)
    assert (out == expected[0])[windows[1].any(2)].all()
