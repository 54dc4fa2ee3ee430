"""move_sum and its siblings, against a plain loop, pandas, and themselves on Dask."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from support import values
from support.arrays import REALS, pick, seeds
from support.containers.lazy import chunked, computed, never_computing
from support.effort import examples
from support.oracles.window_values import assert_statistic, random_fill
from support.oracles.windows import (
    MOVING,
    Along,
    each_window,
    filled,
    gathered,
    large_shape,
    move,
    small_shape,
)

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")


def random_options(rng, name, shape, windows):
    window = pick(rng, windows)
    options = {
        "window": window,
        "min_count": pick(rng, (None, 1, 1, int(rng.integers(1, window + 1)))),
        "axis": int(rng.integers(-len(shape), len(shape))),
        "center": rng.random() < 0.4,
    }
    return options | ({"ddof": pick(rng, (0, 1, 2, window))} if name in ("var", "std") else {})


def assert_moves(rng, name, array, window, min_count, axis, center, **ddof):
    found = move(name, array, window, min_count, axis, center=center, **ddof)
    assert found.dtype == (array.dtype if array.dtype.kind == "f" else "f8")
    assert found.shape == array.shape and found.flags.c_contiguous
    after = (window - 1) // 2 if center else 0
    axes = [Along(length) for length in array.shape]
    axes[axis] = Along(array.shape[axis], window, 1, (window - 1 - after, after))
    for index, taps in each_window(axes, rng, 25):
        real = gathered(array, taps)
        chosen = real[~np.isnan(real)]
        if chosen.size < (min_count or window):
            assert np.isnan(found[index])
        elif name.startswith("arg"):
            newest = np.flatnonzero(real == getattr(np, name[3:])(chosen))[-1]
            assert found[index] == index[axis] + after - taps[axis][newest]
        else:
            assert_statistic(name, found[index], chosen, **ddof)


def random_array(rng, shape):
    dtype = pick(rng, (pick(rng, REALS), "f8"))
    return filled(rng, random_fill(rng, dtype), shape, dtype)


@pytest.mark.parametrize("name", MOVING)
@given(seeds)
def test_small_arrays(name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    array = random_array(rng, small_shape(rng) or (1,))
    assert_moves(rng, name, array, **random_options(rng, name, array.shape, (1, 2, 3, 4, 9, 70)))


@pytest.mark.parametrize("name", MOVING)
@examples(1 / 6)
@given(seeds)
def test_long_windows_and_large_arrays(name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    array = random_array(rng, large_shape(rng))
    options = random_options(rng, name, array.shape, (20, 256, 257, 513, 1000))
    assert_moves(rng, name, array, **options)


@pytest.mark.parametrize("name", [*MOVING, "skew"])
@pytest.mark.parametrize("window", [4097, 6000, 20_000])
def test_a_window_that_is_much_of_the_series(name, window):
    rng = np.random.default_rng([window, *name.encode()])
    options = random_options(rng, name, (7000,), [window])
    assert_moves(rng, name, random_array(rng, (7000,)), **options)


@pytest.mark.parametrize("window", [2, 20, 257, 1000, 20_001])
@pytest.mark.parametrize("shape", [(150_000,), (3000, 37), (25_000, 3)])
def test_every_output_across_pieces_and_tasks(shape, window):
    a = np.random.default_rng(0).integers(-99, 99, shape).astype(float)
    wanted = a.cumsum(0)
    wanted[window:] -= wanted[:-window].copy()
    assert np.array_equal(nr.move_sum(a, window, 1, 0), wanted)
    if window < 300:
        ages = sliding_window_view(a, window, 0)[..., ::-1][:5000].argmax(-1)
        assert np.array_equal(nr.move_argmax(a, window, axis=0)[window - 1 :][:5000], ages)


@pytest.mark.parametrize("name", MOVING[:6])
@pytest.mark.parametrize("window", [1, 2, 3, 4, 7, 30, 45, 100])
def test_center_is_as_in_pandas(name, window):
    series = pd.Series(np.random.default_rng(0).standard_normal(30), range(5, 35), name="x")
    series[[9, 10, 20]] = np.nan
    ddof = {"ddof": 1} if name in ("var", "std") else {}
    wanted = getattr(series.rolling(window, 1, center=True), name)()
    pd.testing.assert_series_equal(move(name, series, window, 1, center=True, **ddof), wanted)


def test_a_data_frame_keeps_its_labels():
    frame = pd.DataFrame({"a": [1.0, 2, 4], "b": [3, 5, 9]}, list("xyz"))
    pd.testing.assert_frame_equal(nr.move_sum(frame, 2, axis=0), frame.rolling(2).sum())


def test_masked_values_are_gaps():
    a = np.ma.array([1, 100, 100, 4], mask=[0, 1, 1, 0])
    assert nr.move_sum(a, 2, 1).tolist() == [1, 1, None, 4]
    assert nr.move_sum(da.from_array(a, 2), 2, 1).compute().tolist() == [1, 1, None, 4]


def test_an_infinity_is_a_value_and_nan_is_not():
    assert_array_equal(nr.move_argmin([np.inf, np.nan], 2, 1), [0, 1])
    assert_array_equal(nr.move_sum([np.inf, -np.inf, 1, 1], 2), [np.nan, np.nan, -np.inf, 2])


def test_positions_too_large_for_the_dtype_are_float64():
    found = nr.move_argmax(np.eye(1, 3000, dtype="f2")[0], 3000, 1)
    assert_array_equal(found, np.arange(3000.0), strict=True)


def test_a_window_far_longer_than_the_series():
    assert_array_equal(nr.move_sum([1, 2, 4], 2**62, 1), [1, 3, 7])
    assert_array_equal(nr.move_sum([1, 2, 4], 2**62, 1, center=True), [7, 7, 7])
    assert np.isnan(nr.move_sum([1, 2, 4], 2**62)).all()


@pytest.mark.parametrize("name", MOVING)
@examples(1 / 4)
@given(seeds)
def test_dask_arrays_stay_lazy(name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    fill = values.sprinkled(values.few, np.nan)
    array = filled(rng, fill, small_shape(rng)[:3] or (40,), pick(rng, ("i2", "f4", "f8")))
    options = random_options(rng, name, array.shape, (1, 2, 3, 4, 9, 70))
    given = chunked(rng, array)
    with never_computing():
        lazy = move(name, given, **options)
    chunks = tuple((1,) if sum(each) == 1 else each for each in given.chunks)  # with no empty ones
    assert lazy.chunks == chunks or not array.size  # Dask does not rechunk an empty array
    wanted = move(name, array, **options)
    assert_allclose(computed(lazy), wanted, 8 * np.finfo(wanted.dtype).eps)


def test_dask_needs_the_chunk_sizes_if_windows_cross_chunks():
    a = da.arange(10, chunks=3)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        nr.move_sum(a[a > 2], 2)
    rows = da.ones((10, 6), chunks=2)[a.rechunk(2) > 6]
    for each in (rows, rows.rechunk({1: -1})):
        assert_array_equal(computed(nr.move_sum(each, 4, 1)), [[1, 2, 3, 4, 4, 4]] * 3)
