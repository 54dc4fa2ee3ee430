"""logsumexp and vector_norm, against arithmetic with 60 digits."""

import decimal
import math
from decimal import Decimal
from fractions import Fraction

import dask.array as da
import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from support.containers.lazy import computed
from support.oracles.exact import ulps
from support.outcomes import form

import ndreduce as nr

ORDERS = [2, 1, 0, inf, -inf, 3, 0.5, -1, -2.5, None]
FILLS = {
    "logits": lambda rng, n: rng.normal(0, 5, n),
    "near zero": lambda rng, n: rng.normal(0, 1e-3, n),
    "large": lambda rng, n: rng.normal(3e4, 3, n),
    "very negative": lambda rng, n: rng.normal(-3e4, 3, n),
    "wide": lambda rng, n: rng.uniform(-2000, 100, n),
    "rising": lambda rng, n: np.linspace(-30, 1, n),
    "falling": lambda rng, n: np.linspace(1, -30, n),
    "equal": lambda rng, n: np.full(n, 0.1),
    "probabilities": lambda rng, n: np.log(rng.dirichlet(np.ones(n))),
    "one at zero": lambda rng, n: np.r_[rng.uniform(-40, -20, n - 1), 0],
}


@pytest.fixture(autouse=True)
def sixty_digits():
    with decimal.localcontext(prec=60):
        yield


def along_each_walk(function, line, **options):
    """The result for one line: alone, as a column, and as a row with gaps between its values."""
    yield function(line, **options)
    yield function(np.tile(line[:, None], 19), 0, **options)[-1]
    yield function(np.c_[line, line * nan].reshape(1, -1), 1, skipna=True, **options)[0]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("fill", FILLS)
def test_logsumexp_is_within_4_ulp(fill, dtype):
    for length, repeats in ((1, 1), (2, 1), (37, 1), (600, 1), (100, 400)):
        values = FILLS[fill](np.random.default_rng(length), length).astype(dtype)
        top = Decimal(float(values.max()))
        total = repeats * sum((Decimal(x) - top).exp() for x in values.tolist())
        exact = Fraction(top + total.ln())
        for found in along_each_walk(nr.logsumexp, values.repeat(repeats)):
            assert found.dtype == dtype
            assert ulps(found, exact, max(abs(Fraction(top)), abs(exact))) <= 4, length


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_logsumexp_of_special_values(dtype):
    big = np.finfo(dtype).max
    array = np.array(
        [[-inf, -inf], [inf, inf], [-inf, 3], [inf, -inf], [inf, nan], [-big, big]], dtype
    )
    wanted = [-inf, inf, 3, inf, nan, big]
    assert_array_equal(nr.logsumexp(array, 1), wanted)
    assert_array_equal(nr.logsumexp(array.T.copy(), 0), wanted)
    assert_array_equal(
        nr.logsumexp(np.array([[nan, nan], [nan, 2]], dtype), 1, skipna=True), [-inf, 2]
    )
    assert nr.logsumexp(np.empty(0, dtype)) == -inf


def test_logsumexp_takes_real_values():
    assert form(nr.logsumexp([[1, 2]], 1, keepdims=True)) == form(np.zeros((1, 1)))
    with pytest.raises(TypeError, match="complex values have no logsumexp"):
        nr.logsumexp([1j])
    with pytest.raises(TypeError, match="logsumexp cannot take"):
        nr.logsumexp(["a"])


@pytest.mark.parametrize("order", [2, 1, 3, 0.5, -1, -2.5, 40])
@pytest.mark.parametrize(
    ("dtype", "scale"),
    [("f8", 1), ("f8", 1e300), ("f8", 1e-300), ("f4", 1), ("f4", 1e32), ("f4", 1e-32)],
)
def test_a_norm_has_no_needless_overflow_or_underflow(dtype, scale, order):
    for length, repeats in ((1, 1), (3, 1), (37, 1), (20, 16 if order == 0.5 else 1000)):
        values = (np.random.default_rng(length).normal(size=length) * scale).astype(dtype)
        total = repeats * sum(abs(Decimal(x)) ** Decimal(order) for x in values.tolist())
        exact = Fraction(total ** (1 / Decimal(order)))
        for found in along_each_walk(nr.vector_norm, values.repeat(repeats), ord=order):
            assert ulps(found, exact) <= (4 if order in (1, 2) else 16), length


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f4", "f8", "c8", "c16"])
def test_a_norm_is_numpys(dtype, order):
    rng = np.random.default_rng(0)
    array = rng.normal(0, 3, (4, 5, 6)) + 1j * rng.normal(0, 3, (4, 5, 6))
    array = (array if dtype[0] == "c" else abs(array) if dtype == "u1" else array.real).astype(
        dtype
    )
    for axis, keepdims in ((None, False), (1, False), ((0, 2), True)):
        with np.errstate(divide="ignore"):
            wanted = np.linalg.vector_norm(array, axis=axis, keepdims=keepdims, ord=order)
            found = nr.vector_norm(array, axis, keepdims=keepdims, ord=order)
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
        assert_allclose(found, wanted, 64 * np.finfo(found.dtype).eps)


@pytest.mark.parametrize("order", ORDERS)
def test_a_norm_of_special_values(order):
    array = np.array([[0, 0], [0, -2], [-inf, 2], [inf, inf], [nan, 2], [nan, inf], [nan, 0]])
    with np.errstate(all="ignore"):
        wanted = np.linalg.vector_norm(array, axis=1, ord=order)
        assert_allclose(nr.vector_norm(array, 1, ord=order), wanted, 1e-15)
        assert_allclose(nr.vector_norm(array.T.copy(), 0, ord=order), wanted, 1e-15)


def test_the_norm_of_the_least_integer_does_not_wrap():
    assert nr.vector_norm(np.int8([-128]), ord=1) == 128
    assert nr.vector_norm(np.int64([-(2**63)]), ord=inf) == 2.0**63


def test_the_norm_of_nothing():
    for order in set(ORDERS) - {-inf}:
        wanted = inf if (order or 0) < 0 else 0
        assert_array_equal(nr.vector_norm(np.empty((2, 0)), 1, ord=order), [wanted] * 2)
    with pytest.raises(ValueError, match="minimum which has no identity"):
        nr.vector_norm(np.empty((2, 0)), 1, ord=-inf)
    assert nr.vector_norm(np.empty((2, 0)), 0, ord=-inf).shape == (0,)


@pytest.mark.parametrize(
    ("order", "error"), [("fro", ValueError), (nan, ValueError), (1j, TypeError)]
)
def test_a_bad_order(order, error):
    with pytest.raises(error):
        nr.vector_norm([1.0], ord=order)


def test_a_norm_with_no_kernel_goes_to_numpy(fallbacks):
    assert nr.vector_norm(np.longdouble([3, -4]), ord=1) == 7
    assert "vector_norm goes to NumPy" in fallbacks()[0]


def test_masked_values_are_left_out():
    array = np.ma.array([3.0, 100.0, 4.0], mask=[0, 1, 0])
    assert nr.vector_norm(array) == 5
    assert nr.logsumexp(array) == pytest.approx(math.log(math.exp(3) + math.exp(4)), 1e-15)


def test_norms_of_two_orders_share_no_state():
    def norms(x):
        return nr.vector_norm(x, ord=1), nr.vector_norm(x), nr.vector_norm(x, ord=-inf)

    array = np.array([3.0, -4.0])
    assert nr.fuse(norms)(array) == computed(norms(da.from_array(array, 1))) == (7, 5, 3)
