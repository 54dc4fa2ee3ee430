"""Histograms against NumPy's."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.containers.lazy import computed, never_computing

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


U, V, W = np.random.default_rng(1).uniform(0, 100, (3, 3001))
BINS_OF_PAIRS = [
    (10, None),
    ((3, 70), [(3, 71.5), (0, 50)]),
    (np.array([4, 5]), [None, (20, 20)]),
    ([0, 1, 1, 50, 99], None),
    (([-np.inf, 9, np.inf], 7), None),
    ([3, [10, 20]], np.array([[0, 9], [0, 1]])),
]


def assert_as_numpys_pairs(*arguments, **options):
    wanted = np.histogram2d(*arguments, **options)
    for found, each in zip(nr.histogram2d(*arguments, **options), wanted, strict=True):
        assert_allclose(found, each, 1e-12, strict=True)


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize(
    "dtypes", ["f8 f8", "f4 >f4", "u1 f4", "u1 u1", "i8 i2", "f2 i1", "? f8", "? ?"]
)
@pytest.mark.parametrize(("bins", "limits"), BINS_OF_PAIRS)
def test_pairs(dtypes, bins, limits):
    x, y = map(np.astype, (U, V), dtypes.split())
    for part in slice(None), slice(None, None, -3), slice(1), slice(0):
        assert_as_numpys_pairs(x[part], y[part], bins, limits)


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("weights", [None, W - 20, W.astype("f4"), W > 9, (W * 2**56).astype(int)])
@pytest.mark.parametrize("density", [None, True])
def test_weights_and_density_of_pairs(weights, density):
    assert_as_numpys_pairs(U, [*V], (4, [0, 30, 90]), None, density, weights)


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("bins", [9, (700, 3), (150, 150)])
def test_many_pairs_with_gaps_on_any_number_of_threads(bins):
    x, y, weights = np.random.default_rng(0).normal(size=(3, 800_001))
    x[::11], y[::13], y[5] = np.nan, np.nan, np.inf
    found = set()
    for threads in (1, 3):
        nr.set_num_threads(threads)
        found.add(nr.histogram2d(x, y, bins, [(-2, 2)] * 2, weights=weights)[0].tobytes())
    assert len(found) == 1
    assert_as_numpys_pairs(x, y, bins, [(-2, 2)] * 2, weights=abs(weights))


@pytest.mark.parametrize("place", range(3))
def test_a_masked_value_removes_its_pair(place):
    arrays, kept = [U, V, W], (U < 80) & (V > 30)
    wanted = np.histogram2d(U[kept], V[kept], 5, weights=W[kept])
    arrays[place] = np.ma.array(arrays[place], mask=~kept)
    for found, each in zip(nr.histogram2d(*arrays[:2], 5, weights=arrays[2]), wanted, strict=True):
        assert_allclose(found, each, 1e-12, strict=True)
    with pytest.raises(TypeError, match="masked"):
        nr.histogram2d(arrays[0].astype("g"), arrays[1], weights=arrays[2])


@pytest.mark.parametrize("lazy", ["x", "y", "w", "xyw"])
@pytest.mark.parametrize("weights", [W.astype(int), np.ma.masked_less(W, 30)])
def test_pairs_on_dask(lazy, weights):
    x, y, w = (
        da.from_array(each, chunks) if name in lazy else each
        for name, each, chunks in zip("xyw", (U, V, weights), (900, 1100, 2000), strict=True)
    )
    options = {"bins": (4, [0, 30, 90]), "range": [(5, 90), None], "density": lazy == "x"}
    with never_computing():
        counts, *_ = nr.histogram2d(x, y, weights=w, **options)
    wanted = nr.histogram2d(U, V, weights=weights, **options)[0]
    assert_allclose(computed(counts), wanted, 1e-14, strict=True)


@pytest.mark.parametrize(
    "arguments",
    [(U.astype("g"), V), ([2**60 + 1], [2**60], 2**60 + np.arange(0, 8, 2)), (U, V, [[1], 3])],
)
def test_pairs_with_no_kernel_go_to_numpy(arguments, fallbacks):
    assert_as_numpys_pairs(*arguments)
    assert len(fallbacks()) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        (U, V[1:]),
        (X[0], X[0]),
        (1.0, 2.0),
        ([np.nan], [1]),
        *((U, V, bins) for bins in (0, (3, -1), 2.5, [3], "auto", [3, [1, 0]], [3, X[0]], 10**7)),
        *((U, V, 3, limits) for limits in ([(0, 1)], (0, 1), [(1, 0)] * 2, [None, (0, np.inf)])),
        *((U, V, 3, None, None, weights) for weights in (W[1:], 2, X[0], W * 1j)),
    ],
)
def test_pairs_raise_numpys_errors(arguments):
    errors = TypeError, ValueError, MemoryError
    with pytest.raises(errors) as numpys:
        np.histogram2d(*arguments)
    with pytest.raises(next(filter(numpys.errisinstance, errors))):
        nr.histogram2d(*arguments)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (TypeError, "lazy", lambda: nr.histogram2d(U, da.from_array(V), range=[(0, 1), None])),
        (TypeError, "fused", lambda: nr.fuse(lambda y: nr.histogram2d(U, y))(V)),
        (ValueError, "masked", lambda: nr.histogram2d(U, V, [3, np.ma.masked_less([0, 1, 2], 1)])),
    ],
)
def test_errors_of_pairs(error, message, call):
    with pytest.raises(error, match=message):
        call()


def test_the_edges_of_quantities_keep_their_units():
    units = pytest.importorskip("astropy.units")
    counts, x_edges, y_edges = nr.histogram2d(U * units.m, V * units.s, 3)
    assert (x_edges.unit, y_edges.unit) == (units.m, units.s)
    assert_array_equal(counts, np.histogram2d(U, V, 3)[0])
