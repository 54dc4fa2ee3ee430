"""Medians and quantiles against sorting, through every method of selection."""

import tracemalloc
import warnings
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, note
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, scramble, seeds
from support.oracles import ordering
from support.oracles.ordering import DTYPES, WAYS, as_rows, awkward, forced

import ndreduce as nr
from ndreduce._core.line import METHODS
from ndreduce._ops.lines import sampling

pytestmark = pytest.mark.usefixtures("native_only")

# On both sides of the limits of the network, of a sampled pivot, and of a tile.
LENGTHS = (1, 2, 3, 9, 16, 17, 33, 159, 256, 257, 512, 513, 5000)


def random_case(rng, dtype, way):
    lanes = pick(rng, (1, 3, 4, 17, 70) if way == "in scratch" else (1, 2))
    length = pick(rng, LENGTHS)
    shape, axis = pick(
        rng,
        (
            ((length, lanes), 0),
            ((lanes, length), 1),
            ((2, length, lanes), 1),
            ((3, lanes, -(-length // 3)), (0, 2)),
            ((length, min(lanes, 3)), None),
        ),
    )
    note(f"{dtype} {shape}, axis {axis}")
    return scramble(rng, awkward(rng, shape, dtype)), axis


def some_slices(rng, array, axis):
    rows = as_rows(array, axis)
    return [(i, rows[i]) for i in {0, len(rows) - 1, *rng.integers(len(rows), size=3)}]


@pytest.mark.parametrize("way", WAYS)
@given(seeds)
def test_quantiles_agree_with_sorting(way, seed):
    rng = np.random.default_rng(seed)
    dtype, method, skipna = pick(rng, DTYPES), pick(rng, [*METHODS]), rng.random() < 0.6
    array, axis = random_case(rng, dtype, way)
    q = rng.permutation([0, 1, 0.5, 0.25, 0.25, *rng.random(12)])[: pick(rng, (1, 2, 17))]
    before = array.copy()
    with forced(way), warnings.catch_warnings(action="ignore"):
        found = (nr.nanquantile if skipna else nr.quantile)(array, q, axis, method=method)
    assert_array_equal(array, before)
    for i, values in some_slices(rng, array, axis):
        present = values[values == values]
        for share, answer in zip(q, found.reshape(len(q), -1)[:, i].tolist(), strict=True):
            wanted = ordering.quantile(present, share, method)
            if len(present) < len(values) and not skipna:
                wanted = nan
            if METHODS[method].is_discrete or not np.isfinite(float(wanted)):
                assert answer == wanted or (answer != answer and wanted != wanted)
            else:  # NumPy's place among the ranks is rounded once more than ours
                reach = max(abs(float(x)) for x in present[np.isfinite(present)][:, None].ravel())
                exact = method in ("linear", "midpoint", "averaged_inverted_cdf")
                assert abs(answer - wanted) <= (0 if exact else 1e-11 * reach) + 2e-323


@pytest.mark.parametrize("way", WAYS)
@given(seeds)
def test_deviations_agree_with_exact_arithmetic(way, seed):
    rng = np.random.default_rng(seed)
    array, axis = random_case(rng, pick(rng, DTYPES), way)
    mask = rng.random(array.shape) < pick(rng, (0, 0.3))
    with forced(way):
        found = np.ravel(nr.median_abs_deviation(np.ma.array(array, mask=mask), axis, skipna=True))
    info = np.finfo(found.dtype)
    for i, values in some_slices(rng, array, axis)[:2]:
        hidden = as_rows(mask, axis).reshape(len(found), -1)[i]
        wanted = ordering.deviation(values[(values == values) & ~hidden])
        with np.errstate(over="ignore"):  # a distance can be twice the dtype's greatest value
            wanted = inf if np.isinf(found.dtype.type(wanted)) else wanted
        assert_allclose(
            float(found[i]), wanted, 2 * float(info.eps), 2 * float(info.smallest_subnormal)
        )


@pytest.mark.parametrize("way", WAYS[:2])
@given(seeds)
def test_weighted_quantiles_are_those_of_repeated_values(way, seed):
    rng = np.random.default_rng(seed)
    array, axis = random_case(rng, pick(rng, DTYPES), way)
    weights = rng.integers(0, 4, array.shape) + (array.size < 5000)
    array = np.where(array == array, array, 1).astype(array.dtype) if way != "in scratch" else array
    q = np.array([0, 1, 0.5, 0.125, 0.8125])
    rows = as_rows(weights, axis)
    if not (rows * as_rows(array == array, axis)).sum(-1).all():
        return
    with forced(way):
        found = nr.nanquantile(array, q, axis, method="inverted_cdf", weights=weights)
    for i, values in some_slices(rng, array, axis):
        repeated = np.repeat(values, rows.reshape(-1, len(values))[i] * (values == values))
        wanted = np.quantile(repeated, q, method="inverted_cdf")
        assert_array_equal(found.reshape(len(q), -1)[:, i], wanted)


@pytest.mark.parametrize("dtype", ["f8", "f4", "u1", "i8"])
@pytest.mark.parametrize("q", [[0.5], [0, 0.01, 0.99, 1], np.linspace(0, 1, 41)])
def test_long_slices_on_any_threads(dtype, q):
    for seed in range(3):
        array = awkward(np.random.default_rng(seed), (2**18 + seed * 200_001,), np.dtype(dtype))
        wanted = np.nanquantile(array, q, method="nearest")
        for threads in (1, 3):
            nr.set_num_threads(threads)
            assert_array_equal(nr.nanquantile(array, q, method="nearest"), wanted, strict=True)


@pytest.mark.parametrize("dtype", ["f8", "f4", "u1", "i8"])
@pytest.mark.parametrize("count", [12, 1000, 5000])
@pytest.mark.parametrize("way", WAYS)
def test_many_quantiles_of_a_long_slice(way, count, dtype):
    """With so little room, the brackets of a sample take several passes."""
    rng = np.random.default_rng(count)
    array, q = awkward(rng, (300_001,), np.dtype(dtype)), np.linspace(0, 1, count)
    ordered = np.sort(array[array == array])
    with forced(way), mock.patch.object(sampling, "MOST_BYTES", 2**18):
        found = nr.nanquantile(array, q, method="lower")
    assert_array_equal(found, ordered[((len(ordered) - 1) * q).astype(int)], strict=True)


def test_many_weighted_quantiles_of_a_long_slice():
    rng, q = np.random.default_rng(0), np.linspace(0, 1, 700)
    array, weights = rng.normal(size=300_001), rng.integers(4, size=300_001)
    found = nr.quantile(array, q, weights=weights, method="inverted_cdf")
    array, weights = array[weights > 0], weights[weights > 0]  # NumPy 2.0 may give one of no weight
    assert_array_equal(found, np.quantile(array, q, weights=weights, method="inverted_cdf"))


def test_many_quantiles_do_not_copy_a_long_slice():
    array = np.random.default_rng(0).random(16_000_000)
    tracemalloc.start()
    nr.quantile(array, np.linspace(0, 1, 1001))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.25 * array.nbytes


@pytest.mark.parametrize("shape", [(16_000_000,), (4000, 4000)])
def test_scratch_is_a_small_part_of_the_input(shape):
    array = np.random.default_rng(0).random(shape)
    nr.median(array[:300_000])
    tracemalloc.start()
    nr.median(array, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.05 * array.nbytes


def test_infinities_and_distant_neighbours():
    assert_array_equal(nr.quantile([3, inf, -inf, 1], [0.1, 0.5, 0.9]), [-inf, 2, inf])
    assert np.isnan(nr.median([inf, -inf]))
    assert nr.median([1.7e308, 1.5e308]) == 1.6e308
    assert nr.quantile([-1.5e308, 1.5e308], 0.75) == 0.75e308
    assert nr.median(np.int64([-(2**62), 2**62 + 3])) == 1.5
    assert nr.median_abs_deviation(2**62 + np.arange(5)) == 1


def test_quantiles_never_fall():
    q = np.sort(np.r_[np.linspace(0, 1, 999), np.nextafter(0.5, [0, 1])])
    for array in ([0.1, 0.7], 1e16 + 2 * np.arange(9.0), [-1e300, 1e-300]):
        assert (np.diff(nr.quantile(array, q)) >= 0).all()


@pytest.mark.parametrize("dtype", ["f2", "f4", "i1", "u8"])
@pytest.mark.parametrize("q", [0.3, 1, [0.6, 0.1], [0, 1], np.float32(0.1), [[0.2], [0.1]]])
@pytest.mark.parametrize("method", ["linear", "inverted_cdf", "midpoint"])
def test_types_and_shapes_are_numpys(dtype, q, method):
    array = np.arange(60).reshape(10, 3, 2).astype(dtype)
    for axis, keepdims in ((None, False), (0, True), ((2, 0), False)):
        wanted = np.quantile(array, q, axis, method=method, keepdims=keepdims)
        found = nr.quantile(array, q, axis, method=method, keepdims=keepdims)
        assert (type(found), found.dtype) == (type(wanted), wanted.dtype)
        assert_allclose(found, wanted, 2e-3, strict=True)


def test_out_and_warnings():
    array, out = np.array([[nan, nan], [1, 4]]), np.empty(2, "f4")
    with pytest.warns(RuntimeWarning, match="All-NaN slice"):
        assert nr.nanmedian(array, 1, out) is out
    assert_array_equal(out, [nan, 2.5])
    assert_array_equal(nr.median(array, 1), [nan, 2.5])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"q": 101}, ValueError, r"range \[0, 100\]"),
        ({"q": [5, nan]}, ValueError, "range"),
        ({"method": "near"}, ValueError, "not a valid method"),
        ({"axis": 2}, np.exceptions.AxisError, "out of bounds"),
        ({"weights": [1, 1]}, ValueError, "Only method 'inverted_cdf'"),
        ({"method": "inverted_cdf", "weights": [1, -1]}, ValueError, "non-negative"),
        ({"method": "inverted_cdf", "weights": [0, 0]}, ValueError, "all zero"),
        ({"method": "inverted_cdf", "weights": [1, nan]}, ValueError, "NaN"),
        ({"q": [1, 2], "out": np.empty(3)}, ValueError, "shape"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        nr.percentile([1.0, 2.0], **{"q": 50} | options)


def test_streams_and_fused_functions_say_why_not():
    with pytest.raises(ValueError, match="all the values at once"):
        nr.Accumulator(stats=("mean", "p90"))
    for function in (nr.median, np.median, nr.median_abs_deviation):
        with pytest.raises(TypeError, match="not supported in a fused function"):
            nr.fuse(lambda x, function=function: function(x + 1))(np.ones(9))


def test_describe_mixes_them_with_others():
    array = np.array([[1, 2, 3, 10], [5, nan, nan, nan]])
    found = nr.describe(
        array, 1, stats=("p100", "mean", "mad", "median", "p50"), skipna=True, min_count=2
    )
    assert_array_equal(found, [[10, nan], [4, nan], [1, nan], [2.5, nan], [2.5, nan]])


def test_one_median_does_not_fill_a_larger_out():
    with pytest.raises(ValueError, match="out has shape"):
        nr.median(np.ones((2, 3)), out=np.empty(3))
