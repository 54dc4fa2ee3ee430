"""Sums and moments against exact arithmetic, on every layout and at every magnitude."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, note
from support import values
from support.arrays import (
    COMPLEXES,
    FLOATS,
    INTEGERS,
    LARGE,
    MEDIUM,
    REALS,
    TINY,
    awkward,
    pick,
    random_axis,
    random_mask,
    seeds,
)
from support.calls import call_summary
from support.effort import examples
from support.oracles.exact import Exact, slices, square_root, ulps
from support.outcomes import outcome

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

FLOAT64_ULPS = {"sum": 4, "mean": 4, "std": 4, "var": 8}
SOME = examples(1 / 2)
FEW = examples(1 / 15)


def random_case(seed, fill, dtype, sizes=None):
    """An array, the options of a call, and the prefix of the functions to call."""
    rng = np.random.default_rng(seed)
    prefix = pick(rng, ("", "", "nan"))
    fill = values.sprinkled(fill, np.nan) if prefix else fill
    array = awkward(rng, fill, dtype, sizes or pick(rng, (TINY, MEDIUM)))
    options = {"axis": random_axis(rng, array.ndim)}
    if rng.random() < 0.3:
        options["where"] = random_mask(rng, array.shape)
    note(call_summary(prefix, array, options))
    return array, options, prefix


def result_of(name, array, **options):
    """Other slices than those looked at may be empty or overflow, and so warn."""
    result, error, _ = outcome(getattr(nr, name), array, **options)
    assert error is None
    return result


def assert_close(name, result, exact, scale=None):
    assert ulps(result, exact, scale) <= (FLOAT64_ULPS[name] if result.dtype == "f8" else 1), name


def check_accuracy(array, options, prefix, ddof):
    total, mean = (result_of(prefix + name, array, **options) for name in ("sum", "mean"))
    var, std = (result_of(prefix + name, array, ddof=ddof, **options) for name in ("var", "std"))
    for index, chosen in slices(array, skipna=bool(prefix), **options):
        exact = Exact(chosen)
        magnitude = exact.sum_of_magnitudes()
        if total.dtype.kind == "f":
            assert_close("sum", total[index], exact.sum(), magnitude)
        else:
            assert int(total[index]) % 2**64 == exact.sum() % 2**64
        if exact.count:
            assert_close("mean", mean[index], exact.mean(), magnitude / exact.count)
        if exact.count > ddof:
            variance = exact.var(ddof)
            assert_close("var", var[index], variance)
            assert_close("std", std[index], square_root(variance))


@pytest.mark.parametrize("fill", values.FINITE_FLOATS)
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@SOME
@given(seeds)
def test_floats(dtype, fill, seed):
    check_accuracy(*random_case(seed, fill, dtype), ddof=seed % 3 / 2)


@pytest.mark.parametrize("dtype", [np.dtype(bool), *INTEGERS], ids=str)
@SOME
@given(seeds)
def test_integers(dtype, seed):
    check_accuracy(*random_case(seed, values.whole_range, dtype), ddof=seed % 3 / 2)


@pytest.mark.parametrize(
    ("dtype", "fill"),
    [
        *(("f8", fill) for fill in (values.offset, values.drift, values.outliers, values.huge)),
        *(("f4", fill) for fill in (values.offset, values.tiny)),
        *((dtype, values.whole_range) for dtype in ("u1", "i4", "i8", "u8")),
    ],
)
@FEW
@given(seeds)
def test_arrays_of_many_chunks(dtype, fill, seed):
    check_accuracy(*random_case(seed, fill, dtype, LARGE), ddof=0)


@pytest.mark.parametrize("dtype", COMPLEXES, ids=str)
@given(seeds)
def test_complex_numbers(dtype, seed):
    fills = (values.noise, values.offset, values.drift, values.huge, values.tiny)
    array, options, prefix = random_case(seed, fills[seed % len(fills)], dtype)
    mean, var, std = (result_of(prefix + name, array, **options) for name in ("mean", "var", "std"))
    for index, chosen in slices(array, skipna=bool(prefix), **options):
        if chosen.size:
            real, imaginary = Exact(chosen.real), Exact(chosen.imag)
            for result, exact in ((mean[index].real, real), (mean[index].imag, imaginary)):
                assert_close("mean", result, exact.mean(), exact.sum_of_magnitudes() / exact.count)
            assert_close("var", var[index], real.var() + imaginary.var())
            assert_close("std", std[index], square_root(real.var() + imaginary.var()))


def check_equal_values(array, options, prefix):
    mean, var, std = (result_of(prefix + name, array, **options) for name in ("mean", "var", "std"))
    present = np.any(~np.isnan(array), **options)
    value = np.fmax.reduce(array, axis=None).astype(mean.dtype)
    np.testing.assert_array_equal(mean, np.where(present, value, np.nan))
    np.testing.assert_array_equal([var, std], [np.where(present, 0, np.nan)] * 2)


@pytest.mark.parametrize("dtype", REALS, ids=str)
@given(seeds)
def test_equal_values_have_that_mean_and_no_variance(dtype, seed):
    check_equal_values(*random_case(seed, values.equal, dtype))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
@FEW
@given(seeds)
def test_equal_values_in_many_chunks(dtype, seed):
    check_equal_values(*random_case(seed, values.equal, dtype, LARGE))


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
@SOME
@given(seeds)
def test_integer_products_wrap(dtype, seed):
    array, options, prefix = random_case(seed, lambda *how: values.whole_range(*how) | 1, dtype)
    result = result_of(prefix + "prod", array, **options)
    np.testing.assert_array_equal(result, np.prod(array, **options), strict=True)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@given(seeds)
def test_float_products_overflow_only_if_the_result_does(dtype, seed):
    rng = np.random.default_rng(seed)
    exponents = rng.integers(np.finfo(dtype).maxexp - 2, size=rng.integers(1, 100))
    exponents = np.sort([*exponents, *-exponents])[:: pick(rng, (1, -1))]
    factors = np.ldexp(rng.uniform(0.9, 1.1, exponents.size), exponents).astype(dtype)
    exact = math.prod(map(Fraction, factors.tolist()))
    assert ulps(nr.prod(factors), exact) <= (factors.size if dtype == "f8" else 1)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("name", ["mean", "std", "nanmean", "nanstd", "average"])
def test_a_result_in_range_gives_no_warning(name, dtype):
    for value in (np.finfo(dtype).max, 4 * np.finfo(dtype).smallest_normal):
        array = np.repeat([value, -value if "std" in name else value], 5000)
        with np.errstate(all="raise"):
            assert getattr(nr, name)(array) == value


@pytest.mark.parametrize("dtype", ["i8", "u8"])
@pytest.mark.parametrize("name", ["var", "nanvar"])
def test_a_given_integer_mean_keeps_the_spread(name, dtype):
    array = 2**60 + np.arange(5, dtype=dtype)
    assert getattr(nr, name)(array, mean=array[2]) == 2


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("rows", [4, 7, 32, 100])
@pytest.mark.parametrize("name", ["prod", "nanprod"])
def test_zero_times_infinity_warns_wherever_they_lie(name, rows, dtype):
    for row in range(rows - 1):
        factors = np.ones((rows, 16), dtype)
        factors[row : row + 2, 3] = 0, np.inf
        with pytest.warns(RuntimeWarning, match="invalid"):
            result = getattr(nr, name)(factors, 0)
        np.testing.assert_array_equal(result, np.where(np.arange(16) == 3, np.nan, 1))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("exponent", [-127, -40, -25, -24, 7, 8, 40, 127])
def test_long_products_of_large_or_small_factors(dtype, exponent):
    factors = np.repeat(np.ldexp([1.0, -1.0], [exponent, -exponent]), 1001).astype(dtype)
    assert nr.prod(factors) == -1
    assert (nr.prod(np.tile(factors[:, None], 9), 0) == -1).all()


@pytest.mark.parametrize("dtype", ["i8", "u8"])
@pytest.mark.parametrize("power", [45, 46, 47, 52, 53, 62])
def test_integers_that_are_small_in_some_tiles_only(dtype, power):
    rng = np.random.default_rng(power)
    large = 2**power - rng.integers(-1, 3, 20_001)
    for parts in (
        (large,),
        (large, [1, 2] * 9000),
        ([3] * 9000, large, -large[:5] * (dtype < "u")),
    ):
        array = np.concatenate(parts).astype(dtype)
        exact = Exact(array)
        result = nr.describe(array, stats=("sum", "mean", "std"))
        assert int(result.sum) % 2**64 == exact.sum() % 2**64
        assert_close("mean", result.mean, exact.mean())
        assert_close("std", result.std, exact.std())


def test_the_oracle():
    exact = Exact(np.array([0.5, -0.25, 2.0**-1074, 3.0]))
    assert exact.sum() == Fraction(13, 4) + Fraction(1, 2**1074)
    assert Exact([1, 2, 6]).var(ddof=1) == 7
    assert Exact([1.0, 7.0]).std() == 3
    assert ulps(np.nextafter(np.float32(1), np.float32(2)), Fraction(1)) == 1
    assert ulps(np.nextafter(1, 0), Fraction(1)) == 0.5
    assert ulps(np.float64(1e-323), Fraction(0)) == 2
    assert ulps(np.float16(np.inf), Fraction(70000)) == 0
    assert ulps(np.float16(np.inf), Fraction(65504)) == 1
