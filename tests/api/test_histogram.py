"""Histograms against NumPy's."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.lazy import computed, never_computing

import ndreduce as nr

X = np.random.default_rng(0).uniform(0, 100, (7, 30, 401))
BINS = [(10, None), (37, (3, 71.5)), ([0, 1, 1, 50, 99], None), ([-np.inf, 9, np.inf], None)]


def assert_as_numpy(*arguments, **options):
    pairs = zip(
        nr.histogram(*arguments, **options), np.histogram(*arguments, **options), strict=True
    )
    for found, wanted in pairs:
        assert_allclose(found, wanted, 1e-12, strict=True)


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("dtype", ["f8", ">f4", "u1", "i2", "i8"])
@pytest.mark.parametrize(("bins", "limits"), [*BINS, ("auto", None)])
def test_counts_and_edges(dtype, bins, limits):
    for array in (X.astype(dtype), X.astype(dtype).T[::-3], np.empty(0, dtype)):
        assert_as_numpy(array, bins, limits)


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("dtype", ["f8", "i8", "i1"])
def test_weights_and_density(dtype):
    weights = (X[::-1] - 20).astype(dtype)
    assert_as_numpy(X, 9, weights=weights)
    assert_as_numpy(X, [0, 30, 90], density=True, weights=weights)


@pytest.mark.parametrize("dtype", [float, np.longdouble])
@pytest.mark.parametrize("axis", [0, -1, (2, 0)])
def test_axis(dtype, axis):
    array = X[:, :4, :50].astype(dtype)
    counts, edges = nr.histogram(array, 5, axis=axis)
    inside = (array[..., None] >= edges[:-1]) & (array[..., None] < [*edges[1:-1], np.inf])
    assert_array_equal(counts, inside.sum(tuple(np.atleast_1d(axis) % 3)), strict=True)


def test_gaps_and_masks_are_left_out():
    assert nr.histogram([1, np.nan, np.inf], 2, (0, 2))[0].tolist() == [0, 1]
    counts, edges = nr.histogram(np.ma.array([0, 2, 9], mask=[0, 0, 1]), 2)
    assert (counts.tolist(), edges.tolist()) == ([1, 1], [0, 1, 2])


def test_what_float64_cannot_hold_goes_to_numpy(fallbacks):
    assert nr.histogram([2**60 + 1], 2**60 + np.array([0, 2, 4, 6]))[0].tolist() == [1, 0, 0]
    assert len(fallbacks()) == 1


def test_threads_change_no_bit():
    found = set()
    for threads in (1, 3):
        nr.set_num_threads(threads)
        found.add(nr.histogram(np.tile(X, 5), 50, weights=np.tile(X, 5))[0].tobytes())
    assert len(found) == 1


@pytest.mark.parametrize("axis", [None, 1, (0, 2)])
@pytest.mark.parametrize("weights", [None, X])
def test_dask(axis, weights):
    options = {"range": (5, 90), "weights": weights, "axis": axis, "density": axis == 1}
    with never_computing():
        counts, _ = nr.histogram(da.from_array(X, (4, 20, 300)), 4, **options)
    assert_allclose(computed(counts), nr.histogram(X, 4, **options)[0], 1e-14, strict=True)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "monotonically", lambda: nr.histogram(X, [1, 0])),
        (ValueError, "not finite", lambda: nr.histogram([np.nan])),
        (ValueError, "same shape", lambda: nr.histogram(X, weights=X[0])),
        (TypeError, "weighted", lambda: nr.histogram(X, "auto", weights=X)),
        (TypeError, "lazy", lambda: nr.histogram(da.ones(3))),
        (TypeError, "fused", lambda: nr.fuse(lambda x: nr.histogram(x))(X)),
        (MemoryError, "GiB", lambda: nr.histogram(X, 10**14)),
    ],
)
def test_errors(error, message, call):
    with pytest.raises(error, match=message):
        call()
