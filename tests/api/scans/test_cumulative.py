"""Running totals against exact arithmetic, and the other running statistics against NumPy."""

import itertools
import operator
from fractions import Fraction

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, note
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, scramble, seeds
from support.containers.lazy import never_computing
from support.oracles.exact import ulps
from support.oracles.ordering import DTYPES, awkward

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

# Side by side, in segments, in several chunks, and with a few values left over.
SHAPES = ((), (0,), (5,), (257,), (70_001,), (3, 0), (300, 7), (9, 1100), (3, 200, 9), (33_000, 2))
HUGE, TINY = 2.0**700, 2.0**-700


def random_case(rng):
    shape = pick(rng, SHAPES)
    array = scramble(rng, awkward(rng, shape, pick(rng, DTYPES)))
    axis = pick(rng, (None, *range(-1, len(shape))))
    note(f"{array.dtype} {shape}, axis {axis}")
    return array, axis


@given(seeds)
def test_extremes_are_numpys(seed):
    array, axis = random_case(np.random.default_rng(seed))
    flat = array.ravel() if axis is None or not array.ndim else array
    for function, plain, skipping in (
        (nr.cummax, np.maximum, np.fmax),
        (nr.cummin, np.minimum, np.fmin),
    ):
        for skipna, ufunc in ((False, plain), (True, skipping)):
            wanted = ufunc.accumulate(flat, axis or 0)
            assert_array_equal(function(array, axis, skipna=skipna), wanted, strict=True)


@given(seeds)
def test_integers_wrap_as_numpys(seed):
    rng = np.random.default_rng(seed)
    array = awkward(rng, pick(rng, SHAPES), pick(rng, DTYPES[5:])) | 1
    axis, dtype = pick(rng, (None, 0, -1)), pick(rng, (None, None, "i2", "u8"))
    for name in ("cumsum", "nancumprod"):
        wanted = getattr(np, name)(array, axis, dtype)
        assert_array_equal(getattr(nr, name)(array, axis, dtype), wanted, strict=True)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize(("shape", "axis"), [((70_001,), 0), ((5000, 9), 0), ((9, 5000), 1)])
def test_every_prefix_is_accurate(dtype, shape, axis):
    rng = np.random.default_rng(0)
    array = (rng.normal(0.1, 1, shape) * 10.0 ** rng.integers(-3, 4, shape)).astype(dtype)
    array[rng.random(shape) < 0.1] = nan
    series = np.moveaxis(np.nan_to_num(array), axis, 0).reshape(shape[axis], -1)[:, -1]
    exact = [*map(float, itertools.accumulate(map(Fraction, series.tolist())))]
    limit, bits = {"f8": 4, "f4": 1}[dtype], set()
    for threads in (1, 3):
        nr.set_num_threads(threads)
        found = np.moveaxis(nr.nancumsum(array, axis), axis, 0).reshape(shape[axis], -1)[:, -1]
        assert np.all(abs(found - exact) <= limit * np.spacing(np.cumsum(abs(series))))
        bits.add(found.tobytes())
    assert (found.dtype, len(bits)) == (dtype, 1)


@pytest.mark.parametrize("lead", [0, 127, 40_000])
def test_totals_at_the_ends_of_the_range(lead):
    def tail(*values):
        with np.errstate(all="ignore"):
            return nr.cumsum(np.r_[np.zeros(lead), values, np.zeros(300)])[lead:][
                [*range(len(values)), -1]
            ]

    big = 1.5e308
    assert_array_equal(tail(big, big, -big), [big, inf, big, big])
    assert_array_equal(tail(1, inf, 2), [1, inf, inf, inf])
    assert_array_equal(tail(inf, -inf, 1), [inf, nan, nan, nan])


def test_faults_obey_errstate():
    for function, values, fault in (
        (nr.cumsum, [1e308, 1e308], "overflow"),
        (nr.cumsum, np.float32([3e38, 3e38]), "overflow"),
        (nr.cumsum, [inf, -inf], "invalid"),
        (nr.cumprod, [1e200, 1e200], "overflow"),
        (nr.cumprod, [inf, 0], "invalid"),
    ):
        with np.errstate(all="raise"), pytest.raises(FloatingPointError, match=fault):
            function(values)
    with np.errstate(all="raise"):
        assert np.isnan(nr.cumsum(np.r_[1, nan, np.ones(999)])[1:]).all()


@pytest.mark.parametrize("shape", [(70_001,), (900, 9)])
def test_products(shape):
    array = np.exp(np.random.default_rng(0).normal(0, 0.1, shape))
    array[:2], array[130:134] = 1e-150, 1e100  # one segment alone would overflow
    assert_allclose(nr.cumprod(array, 0), np.cumprod(array, 0), 1e-12)


def wandering(rng, length, dtype):
    """Factors whose product leaves the range at both ends and returns, and its rounded values.

    They are powers of two, but for a few threes, so that no product needs more than 53 bits.
    """
    info = np.finfo(dtype)
    edges = [0, 0, info.maxexp, info.minexp, info.minexp - info.nmant, 900, -900, 2500, -2500]
    steps, level = [], 0
    while len(steps) < length:
        target = pick(rng, edges) + int(rng.integers(-40, 10))
        while level != target:
            steps.append(int(np.clip(target - level, info.minexp - info.nmant, info.maxexp - 3)))
            level += steps[-1]
        steps += [0] * pick(rng, (0, 1, 5, 150, length // 30))
    odd = rng.choice([-1, 1], length)
    odd[rng.integers(0, length, 20)] *= 3
    with np.errstate(over="ignore", under="ignore"):
        products = np.ldexp(1.0 * np.cumprod(odd), np.cumsum(steps[:length], dtype="i4"))
        return np.ldexp(1.0 * odd, np.int32(steps[:length])).astype(dtype), products.astype(dtype)


def assert_same_floats(found, wanted):
    assert_array_equal(found, wanted, strict=True)
    assert_array_equal(np.signbit(found), np.signbit(wanted))


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2"])
@pytest.mark.parametrize("shape", [(100, 1), (300_001, 1), (3000, 3), (1000, 19)])
@pytest.mark.filterwarnings("ignore:overflow")
def test_every_product_is_the_true_one_rounded(dtype, shape):
    rng = np.random.default_rng(0)
    series = [wandering(rng, shape[0], dtype) for _ in range(shape[1])]
    factors, wanted = np.stack(series, -1)
    for threads, order in ((1, "C"), (3, "C"), (3, "F")):
        nr.set_num_threads(threads)
        assert_same_floats(nr.cumprod(np.asarray(factors, order=order), 0), wanted)
    lazy = da.from_array(factors, ((1, 0, 30, shape[0] // 2, shape[0] - shape[0] // 2 - 31), 10))
    assert_same_floats(nr.cumprod(lazy, 0).compute(scheduler="sync"), wanted)
    gaps = (factors == 1) & (rng.random(shape) < 0.5)
    assert_same_floats(nr.nancumprod(np.where(gaps, nan, factors), 0), wanted)
    masked = nr.cumprod(np.ma.array(np.where(gaps, 0, factors), mask=gaps), 0)
    assert_same_floats(masked.compressed(), wanted[~gaps])


@pytest.mark.parametrize("columns", [1, 9])
@np.errstate(over="ignore")
def test_products_lose_no_digits_among_the_subnormals_or_beyond(columns):
    factors = np.random.default_rng(0).uniform(0.6, 1.5, 400)
    factors[5::20] *= np.tile(
        [1e-160, 1e-160, 1e-300, 1e300, 1e300, 1e300, 1e300, 1e-290, 1e-290, 1], 2
    )
    found = nr.cumprod(np.tile(factors[:, None], columns), 0)[:, -1]
    exact = itertools.accumulate(map(Fraction, factors.tolist()), operator.mul)
    assert max(map(ulps, found, exact)) <= 30


@pytest.mark.parametrize("lead", [0, 126, 127, 40_000])
@pytest.mark.parametrize(
    ("factors", "wanted", "faults"),
    [
        ([HUGE, HUGE, TINY], [HUGE, inf, HUGE], {"overflow"}),
        ([TINY, -TINY, HUGE, HUGE], [TINY, -0.0, -TINY, -1], set()),
        ([HUGE, HUGE, HUGE, 0], [HUGE, inf, inf, 0], {"overflow"}),
        ([TINY, TINY, TINY, -inf], [TINY, 0, 0, -inf], set()),
        ([TINY, TINY, HUGE, HUGE, HUGE], [TINY, 0, TINY, 1, HUGE], set()),
        ([0, HUGE, HUGE, HUGE], [0, 0, 0, 0], set()),
        ([inf, TINY, TINY, TINY], [inf, inf, inf, inf], set()),
        ([inf, TINY, 0], [inf, inf, nan], {"invalid value"}),
        ([nan, HUGE, HUGE, 0, inf], [nan] * 5, set()),
    ],
)
def test_products_at_the_ends_of_the_range(lead, factors, wanted, faults):
    series, reported = np.r_[np.ones(lead), factors, np.ones(300)], set()
    with np.errstate(all="call", call=lambda fault, _: reported.add(fault)):
        found = nr.cumprod(series)
    assert_same_floats(found, np.r_[np.ones(lead), wanted, np.full(300, wanted[-1])])
    assert reported == faults


@pytest.mark.parametrize(("shape", "axis"), [((70_001,), None), ((300, 33), 0), ((5, 6, 700), 2)])
def test_out_may_be_the_input_or_overlap_it(shape, axis):
    array = np.random.default_rng(0).random(shape)
    wanted, same = nr.cumsum(array, axis), array.copy()
    assert nr.cumsum(same, axis, out=same) is same
    assert_array_equal(same, wanted)
    assert_array_equal(nr.cumsum(array, axis, out=array[::-1]), wanted)
    with pytest.raises(ValueError, match="shape"):
        nr.cumsum(array, axis, out=np.empty(3))


def test_masked_values_are_passed_over():
    found = nr.cummax(np.ma.array([1, 9, 3, 2], mask=[0, 1, 0, 0]))
    assert found.tolist() == [1, None, 3, 3]


@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("name", ["nancumsum", "cumprod", "cummin"])
def test_dask_carries_states(name, axis):
    array = 1 + np.random.default_rng(0).normal(0, 0.01, (700, 11))
    with never_computing():
        lazy = getattr(nr, name)(da.from_array(array, ((1, 0, 399, 300), 9)), axis)
    tolerance = 1e-12 if name == "cumprod" else 1e-15
    assert_allclose(
        lazy.compute(scheduler="sync"), getattr(nr, name)(array, axis), tolerance, strict=True
    )


@pytest.mark.parametrize("chunks", [((0, 2, 0), (3, 0, 4)), ((1, 0, 1), (0, 7)), ((2,), (0, 0))])
def test_flattening_empty_chunks(chunks):
    x = np.arange(14.0).reshape(2, 7)[:, : sum(chunks[1])]
    assert_array_equal(nr.cumsum(da.from_array(x, chunks)).compute(), x.cumsum(), strict=True)


@pytest.mark.parametrize("later", [1.0, np.inf, -np.inf, np.nan, -1e308])
@pytest.mark.parametrize("name", ["cumsum", "nancumsum"])
def test_a_long_series_after_an_infinity(name, later):
    a = np.ones(100_000)
    a[700], a[[5000, 5001, 70_000]] = np.inf, later
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(getattr(nr, name)(a), getattr(np, name)(a))
