"""top_k, against a stable sort."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support.containers.lazy import never_computing
from support.repeats import DTYPES, drawn, sortable

import ndreduce as nr
from ndreduce._ops.lines.shortlists import FEW_PIECES, PIECE

pytestmark = pytest.mark.usefixtures("native_only")

LONG = FEW_PIECES * PIECE


def sorted_indices(a, axis, largest):
    """Ranks stand in for the values, so that any dtype can be turned round."""
    plain = sortable(np.asarray(a))
    ranks = np.unique(plain, return_inverse=True)[1].reshape(a.shape)
    gaps = (plain != plain) | np.ma.getmaskarray(a)
    return np.argsort(np.where(gaps, a.size, -ranks if largest else ranks), axis, kind="stable")


def check(a, k, axis=-1, largest=True, found=None):
    values, indices = found or nr.top_k(a, k, axis, largest=largest)
    wanted = sorted_indices(a, axis, largest).take(np.arange(k), axis)
    assert_array_equal(indices, wanted, strict=True)
    taken = np.take_along_axis(np.asarray(a), wanted, axis).astype(a.dtype.newbyteorder("="))
    shown = ~np.take_along_axis(np.ma.getmaskarray(a), wanted, axis)
    shown &= (taken == taken) | (not np.ma.isMaskedArray(a))
    assert_array_equal(np.ma.getmaskarray(values), ~shown)
    assert_array_equal(np.asarray(values)[shown], taken[shown], strict=True)
    if a.dtype.kind == "f":
        zeros = shown & (taken == 0)
        assert_array_equal(np.signbit(np.asarray(values)[zeros]), np.signbit(taken[zeros]))


@given(
    st.sampled_from(DTYPES),
    st.sampled_from([(1,), (7,), (3, 40), (130, 37), (2, 300, 5), (5000,), (0, 4)]),
    st.sampled_from([1, 30, 10_000]),
    st.sampled_from([0, 0.1, 0.97]),
    st.integers(0, 2**32),
)
def test_any_values(dtype, shape, distinct, gaps, seed):
    rng = np.random.default_rng(seed)
    a, axis = drawn(rng, shape, dtype, distinct, gaps), int(rng.integers(len(shape)))
    a = np.ma.array(a, mask=rng.random(shape) < gaps) if rng.random() < 0.3 else a
    for k in {min(each, shape[axis]) for each in (0, 1, 4, 33, shape[axis] // 2, shape[axis])}:
        check(a, k, axis, bool(rng.integers(2)))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i8", "u8"])
@pytest.mark.parametrize("shape", [(3, 70), (32, 33), (150, 600)])
def test_lines_side_by_side(dtype, shape):
    """Few values are distinct, so the extremes of the dtype are among the winners."""
    a = drawn(np.random.default_rng(0), shape, dtype, 1, gaps=0.5)
    for k in {1, 3, min(32, len(a))}:
        check(a, k, 0)
        check(np.ascontiguousarray(a.T), k, largest=False)


@pytest.mark.parametrize("length", [29, 300, 6001, LONG - 1, 2 * LONG + 5])
@pytest.mark.parametrize("dtype", ["f4", "i8"])
def test_any_order(length, dtype):
    places = np.arange(length)
    for a in (places, places % 16, places % 288, places // 100, places * 0, places == length - 1):
        for largest in (False, True):
            check(a.astype(dtype), 15, largest=largest)


@pytest.mark.parametrize("filler", [np.nan, -np.inf, np.inf])
def test_lines_of_which_only_some_tiles_have_values(filler):
    a = np.full((5, 13_000), filler, "f4")
    for row, (start, stop) in enumerate([(0, 3), (4000, 4200), (5000, 9000), (12_990, 13_000)]):
        a[row, start:stop] = np.random.default_rng(row).integers(50, size=stop - start)
    for largest in (False, True):
        check(a, 12, largest=largest)


@pytest.mark.parametrize("dtype", ["f4", "u8", "M8[s]"])
@pytest.mark.parametrize("gaps", [0, 0.3, 0.9999])
def test_long_lines_go_in_pieces(dtype, gaps):
    nr.set_num_threads(3)
    rng = np.random.default_rng(0)
    a = drawn(rng, (LONG + 77, 2), dtype, 20_000, gaps)
    for given_values in (a, np.ma.array(a, mask=rng.random(a.shape) < gaps)):
        check(given_values, 40, 0)
        check(given_values[::-1, 1], 3, largest=False)


@pytest.mark.parametrize("dtype", ["?", "f4", "u8", "M8[s]"])
@pytest.mark.parametrize("masked", [False, True])
def test_dask(dtype, masked):
    rng = np.random.default_rng(0)
    a = drawn(rng, (90, 6), dtype, 30, 0.5)
    a = np.ma.array(a, mask=rng.random(a.shape) < 0.3) if masked else a
    lazy = da.from_array(a, ((0, 30, *[3] * 20), 4), name=False)
    for k, axis, largest in ((5, 0, True), (80, 0, False), (6, 1, True), (0, 0, True)):
        with never_computing():
            result = nr.top_k(lazy, k, axis, largest=largest)
        found = da.compute(*result, scheduler="sync")
        assert [each.shape for each in result] == [each.shape for each in found]
        check(a, k, axis, largest, found)


def test_none_from_several_chunks():
    values, indices = nr.top_k(da.arange(9.0, chunks=3), 0)
    assert values.compute().shape == indices.compute().shape == (0,)


def test_the_result_pickles_by_the_packages_name():
    result = nr.top_k([1, 3, 2], 2)
    assert b"ndreduce._" not in pickle.dumps(result)
    assert_array_equal(pickle.loads(pickle.dumps(result)).indices, [1, 2])


def test_wide_integers_keep_their_order_in_a_mixed_frame():
    frame = pd.DataFrame({"id": 2**60 + np.array([0, 2, 1]), "x": [3.0, 2.0, 1.0]})
    assert_array_equal(nr.top_k(frame, 2, 0).indices, [[1, 0], [2, 1]])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([1, 2], 3), ValueError, "at most the length"),
        (([1, 2], -1), ValueError, "at least 0"),
        (([1, 2], 1.0), TypeError, "k must be an integer"),
        (([1, 2], 1, None), TypeError, "axis must be an integer"),
        ((1, 1), np.exceptions.AxisError, "out of bounds"),
        (([1j], 1), TypeError, "real values"),
        ((pd.DataFrame([[1]]), 1), ValueError, "no default axis"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        nr.top_k(*arguments)
