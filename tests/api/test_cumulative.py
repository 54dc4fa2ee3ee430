"""Running totals against exact arithmetic, and the other running statistics against NumPy."""

import itertools
from fractions import Fraction

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, note
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, scramble, seeds
from support.lazy import never_computing
from support.ordering import DTYPES, awkward

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

# Side by side, in segments, in several chunks, and with a few values left over.
SHAPES = ((), (0,), (5,), (257,), (70_001,), (3, 0), (300, 7), (9, 1100), (3, 200, 9), (33_000, 2))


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
