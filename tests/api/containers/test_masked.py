"""Masked arrays run in the kernels, and give what numpy.ma gives."""

import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given, note
from support import values
from support.arrays import LARGE, MEDIUM, REALS, TINY, awkward, pick, random_axis, seeds, summary
from support.calls import SKIPPING
from support.containers.lazy import chunked, computed, never_computing

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

OF_NUMPY_MA = (
    *("sum", "prod", "mean", "var", "std", "min", "max", "ptp", "argmin", "argmax"),
    *("any", "all", "median", "average", "cumsum", "cumprod"),
)
ONE_AXIS = ("argmin", "argmax", "cumsum", "cumprod", "nanargmin", "nanargmax")
GRID = np.ma.masked_equal([[1.0, 9, 4], [9, 9, 2], [6, 9, 3]], 9)


def hiding(rng, dtype, sizes, fill=values.few):
    """What is under the mask would spoil any result."""
    data = awkward(rng, fill, dtype, sizes).copy(order="K")
    hidden = rng.random(data.shape) < pick(rng, (0, 0.1, 0.6, 0.95))
    data[hidden] = pick(rng, (np.nan, np.inf, 100)) if data.dtype.kind == "f" else 100
    return np.ma.array(data, mask=hidden if hidden.any() or rng.random() < 0.5 else np.ma.nomask)


def assert_same(ours, theirs):
    if np.ndim(theirs) == 0 and theirs is not np.ma.masked:
        theirs = np.ma.masked if np.ma.is_masked(theirs) else np.asarray(theirs)[()]
    assert type(ours) is type(theirs)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype.newbyteorder("="))
    np.testing.assert_array_equal(np.ma.getmaskarray(ours), np.ma.getmaskarray(theirs))
    np.testing.assert_allclose(*(np.ma.filled(x, 0) * 1.0 for x in (ours, theirs)), 1e-4, 1e-6)


@pytest.mark.parametrize("name", OF_NUMPY_MA)
@given(seed=seeds)
def test_as_numpy_ma(name, seed):
    rng = np.random.default_rng(seed)
    # In numpy.ma, a masked value wins a tie with the unsigned zero.
    dtype = pick(rng, ("i2", "i1" if "arg" in name else "u1", "i4", "i8", "f4", "f8"))
    fill = (lambda *shape: np.sign(values.few(*shape))) if "prod" in name else values.few
    a = hiding(rng, dtype, pick(rng, (TINY, TINY, MEDIUM)), fill)
    note(summary(a.data))
    options = {"axis": random_axis(rng, a.ndim, several=name not in ONE_AXIS) or None}
    if name in ("var", "std"):
        options["ddof"] = int(rng.integers(2)) if a.mask is not np.ma.nomask else 0
    if "cum" not in name and rng.random() < 0.3:
        options["keepdims"] = True
    calm = np.ma.array(a.filled(1), mask=a.mask)  # numpy.ma lets some hidden NaN through
    with warnings.catch_warnings(action="ignore"):
        theirs = getattr(np.ma, name)(calm, **options)
    if name == "median" and theirs is not np.ma.masked:  # whose types vary with the shape
        theirs = np.ma.array(theirs, np.median(calm.data).dtype)
    assert_same(getattr(nr, name)(a, **options), theirs)


@pytest.mark.parametrize("name", [*SKIPPING, "nanmedian"])
def test_nan_forms_skip_both_kinds_of_gap(name):
    rng = np.random.default_rng(0)
    a = np.ma.array(rng.uniform(0.9, 1.1, (40, 300)), mask=rng.random((40, 300)) < 0.3)
    a.data[rng.random(a.shape) < 0.2] = np.nan
    for axis in (None, 0, 1):
        theirs = getattr(np, name)(a.filled(np.nan), axis)
        np.testing.assert_allclose(getattr(nr, name)(a, axis), theirs, 1e-12)


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_many_values_on_any_threads(dtype):
    rng = np.random.default_rng(1)
    a = hiding(rng, dtype, LARGE)
    a[(0,) * a.ndim] = np.ma.masked
    stats = ("count", "sum", "std", "min", "argmax", "last", "median")
    results = []
    for threads in (1, 3):
        nr.set_num_threads(threads)
        results.append(nr.describe(a, stats=stats, dtype=float))
    assert results[0] == results[1]
    kept = a.compressed().astype(float)
    wanted = kept.size, kept.sum(), kept.std(), kept.min(), a.argmax(), kept[-1], np.median(kept)
    np.testing.assert_allclose(np.array(results[0], float), wanted, 1e-13)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("shape", [(700, 1603), (1603, 700), (90_001, 13)])
def test_what_is_masked_leaves_no_trace(dtype, axis, shape):
    rng = np.random.default_rng(0)
    clean = np.ma.array(rng.normal(100, 1, shape).astype(dtype), mask=rng.random(shape) < 0.3)
    junk = rng.choice([np.nan, np.inf, -np.inf, np.finfo(dtype).max], shape).astype(dtype)
    spoiled = np.ma.array(np.where(clean.mask, junk, clean.data), mask=clean.mask)
    for name in ("sum", "mean", "std"):
        found, wanted = getattr(nr, name)(spoiled, axis), getattr(clean.astype("f8"), name)(axis)
        np.testing.assert_array_equal(found, getattr(nr, name)(clean, axis))
        np.testing.assert_allclose(found, wanted, 1e-12 if dtype == "f8" else 2e-7)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_nan_that_is_not_masked_counts(dtype):
    a = np.ma.masked_equal(np.arange(60_000, dtype=dtype).reshape(-1, 20) % 7, 3)
    a[2000, 5] = np.nan
    for function in (nr.sum, nr.max, nr.median):
        assert np.isnan(function(a))
        assert np.flatnonzero(np.isnan(function(a, 0))).tolist() == [5]
    assert np.flatnonzero(nr.mean(a, 0).mask).tolist() == [5]  # numpy.ma masks such a quotient


def test_quantiles():
    found = nr.quantile(GRID, [0.25, 1], axis=0)
    assert found.tolist() == [[2.25, None, 2.5], [6, None, 4]]
    assert nr.percentile(GRID.astype(int), 50, 0, method="lower").tolist() == [1, None, 3]
    assert nr.quantile(GRID[:, 1], 0.5) is np.ma.masked
    assert nr.quantile(GRID, 0.5, weights=np.eye(3) + 1, method="inverted_cdf") == 3
    np.testing.assert_array_equal(nr.median(GRID, 0, out=np.empty(3)), [3.5, np.nan, 3])


def test_weights():
    mean, total = nr.average(GRID, 0, [1, 2, 4], returned=True)
    assert (mean.tolist(), total.tolist()) == ([5, None, 20 / 7], [5, None, 7])
    assert nr.average([1.0, 2, 4], weights=np.ma.masked_equal([1, 7, 2], 7)) == 3


def test_where_and_counts():
    assert nr.sum(GRID, where=GRID.data > 2) == 13
    assert nr.count_nonzero(GRID) == 5
    assert nr.describe(GRID.data, where=GRID > 2).count == 3


def test_a_list_of_masked_arrays():
    assert nr.median([*GRID], 0).tolist() == [3.5, None, 3]
    assert nr.describe([*GRID]).count == 5


class Scan:
    """Any container with a mask."""

    def __init__(self, array):
        self.data, self.mask = array.data, array.mask


class Variable:
    """As netCDF's, whose `mask` is a setting."""

    mask = True

    def __array__(self, dtype=None, copy=None):
        return GRID


def containers():
    yield from (Scan(GRID), Variable())
    yield pytest.importorskip("astropy.nddata").CCDData(GRID.data, unit="adu", mask=GRID.mask)


def test_other_containers_with_a_mask():
    for a in containers():
        assert (nr.sum(a), nr.median(a), nr.describe(a).max, nr.vector_norm(a, ord=1)) == (
            16,
            3,
            6,
            16,
        )
        assert nr.mean(a, 0).tolist() == [3.5, None, 3]
        assert nr.move_max(a, 2, 1, 0)[:, 0].tolist() == [1, 1, 6]
        assert nr.histogram(a, [0, 5, 10])[0].tolist() == [4, 1]


def test_astropys_own_masked_arrays():
    masked = pytest.importorskip("astropy.utils.masked").Masked
    found = nr.median(masked(GRID.data, GRID.mask), 0)
    assert isinstance(found, masked)
    assert found.filled(0).tolist() == [3.5, 0, 3]


@pytest.mark.parametrize("name", ["mean", "std", "max", "median", "cumsum"])
def test_masked_chunks(name):
    lazy = chunked(np.random.default_rng(0), np.ma.vstack([GRID] * 4))
    with never_computing():
        found = getattr(nr, name)(lazy, 0)
    assert_same(computed(found), getattr(nr, name)(np.ma.vstack([GRID] * 4), 0))


@pytest.mark.parametrize("function", [nr.mean, nr.std, nr.max, nr.describe])
def test_neither_values_nor_mask_are_copied(function):
    a = np.ma.masked_less(np.random.default_rng(0).random((4000, 1000), np.float32), 0.1)
    nr.set_num_threads(1)
    tracemalloc.start()
    function(a, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.mask.nbytes / 4


def test_masks_in_lists_of_containers_and_in_labels():
    *_, frame = containers()
    assert nr.median([frame, frame], 0).tolist() == GRID.tolist()
    assert nr.sum([[*GRID], [*GRID]]) == 32
    assert nr.groupby(frame).keys.tolist() == [1, 2, 3, 4, 6]


def test_a_masked_quantity_keeps_its_mask_and_its_unit():
    masked = pytest.importorskip("astropy.utils.masked").Masked
    metre = pytest.importorskip("astropy.units").m
    a = masked(GRID.data * metre, GRID.mask)
    for function, expected in ((nr.max, 6), (nr.ptp, 5), (nr.nanmedian, 3), (nr.average, 3.2)):
        assert function(a).unmasked == expected * metre
    assert nr.cumsum(a).unit == nr.var(a, 0).unit / metre == metre


def test_a_masked_array_in_a_quantity_of_pint():
    quantity = pytest.importorskip("pint").Quantity
    a = quantity(GRID, "m")
    assert nr.sum(a) == quantity(16, "m")
    assert nr.median(a, 0).m_as("m").tolist() == [3.5, None, 3]
    assert nr.move_max(a, 1).m_as("m").tolist() == GRID.tolist()


def test_one_masked_value():
    assert np.isnan(nr.covariance(np.ma.masked, np.ma.masked))
    lazy = chunked(np.random.default_rng(0), GRID)
    assert type(nr.sum(lazy).compute()) is np.float64
    assert nr.sum(lazy[:, 1]).compute() is np.ma.masked


@pytest.mark.parametrize("out", [np.full(3, 7), np.ma.array([7, 7, 7])], ids=type)
def test_an_integer_out_cannot_hide_a_masked_quantile(out):
    a = np.ma.array([[5, 2, 3]], mask=[[0, 1, 0]])
    for call in (nr.median, lambda a, **options: nr.nanquantile(a, 0.5, **options)):
        with pytest.raises(TypeError):
            call(a, axis=0, out=out)
    assert out.tolist() == [7, 7, 7]
