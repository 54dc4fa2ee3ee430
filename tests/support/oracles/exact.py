"""Statistics of stored values in exact arithmetic, and how far a result is from them."""

import math
from fractions import Fraction

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple


class Exact:
    """Finite real values, held as integers times one power of two."""

    def __init__(self, values):
        values = np.ravel(values)
        self.count = values.size
        if values.dtype.kind != "f":
            self.integers, self.unit = [int(x) for x in values.tolist()], Fraction(1)
            return
        mantissas, exponents = np.frexp(values.astype(float))
        least = int(exponents.min(initial=0))
        digits = np.ldexp(mantissas, 53).astype(np.int64).tolist()
        self.integers = [x << n for x, n in zip(digits, (exponents - least).tolist(), strict=True)]
        self.unit = Fraction(2) ** (least - 53)

    def sum(self):
        return sum(self.integers) * self.unit

    def sum_of_magnitudes(self):
        return sum(map(abs, self.integers)) * self.unit

    def mean(self):
        return self.sum() / self.count

    def moment(self, power):
        """The mean of this power of the distances from the mean."""
        total = sum(self.integers)
        powers = sum((self.count * x - total) ** power for x in self.integers)
        return Fraction(powers, self.count ** (power + 1)) * self.unit**power

    def var(self, ddof=0):
        return self.moment(2) * self.count / (self.count - Fraction(ddof))

    def std(self, ddof=0):
        return square_root(self.var(ddof))


def square_root(x):
    """Right to 128 bits or more."""
    return Fraction(math.isqrt(x.numerator * x.denominator << 256), x.denominator << 128)


def ulp(x, dtype):
    """The gap between the floats of a dtype around a Fraction."""
    info, x = np.finfo(dtype), abs(x)
    exponent = x.numerator.bit_length() - x.denominator.bit_length()
    exponent -= Fraction(2) ** exponent > x
    return Fraction(2) ** ((max(exponent, info.minexp) if x else info.minexp) - info.nmant)


def ulps(result, exact, scale=None):
    """The error of a NumPy float, in ulp of the exact value or of `scale`.

    An infinity stands for any value that is too large for the dtype.
    """
    if np.isnan(result):
        return math.inf
    if np.isinf(result):
        sign = 1 if result > 0 else -1
        error = max(Fraction(2) ** np.finfo(result.dtype).maxexp - sign * exact, 0)
    else:
        error = abs(Fraction(float(result)) - exact)
    return float(min(error / ulp(exact if scale is None else scale, result.dtype), 10**300))


def slices(array, axis=None, where=True, skipna=False, most=8):
    """Some indices of a reduction's result, the first and last too, each with its values."""
    axes = range(array.ndim) if axis is None else normalize_axis_tuple(axis, array.ndim)
    kept = [i for i in range(array.ndim) if i not in axes]
    shape = [array.shape[i] for i in kept]
    array, where = (x.transpose(*kept, *axes) for x in (array, np.broadcast_to(where, array.shape)))
    outputs = math.prod(shape)
    for position in np.linspace(0, outputs - 1, min(most, outputs)).astype(int):
        index = np.unravel_index(position, shape)
        values = array[(*index, ...)][where[(*index, ...)]]
        yield index, values[~np.isnan(values)] if skipna else values
