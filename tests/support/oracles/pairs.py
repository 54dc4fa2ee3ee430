"""Hard data for weights and pairs, and their statistics in exact arithmetic."""

from fractions import Fraction

import numpy as np
from numpy.testing import assert_allclose

from .exact import Exact, square_root, ulps

# Each makes values from a generator and a shape.
VALUES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "offset": lambda rng, shape: 1e12 + rng.normal(size=shape),
    "an ulp apart": lambda rng, shape: 1 + rng.integers(0, 3, shape) * 2.0**-52,
    "huge": lambda rng, shape: rng.uniform(-1, 1, shape) * 1e305,
    "tiny": lambda rng, shape: rng.normal(size=shape) * 1e-300,
    "drifting": lambda rng, shape: rng.normal(1, 1, shape).cumsum(0),
    "wide": lambda rng, shape: 2**62 + rng.integers(0, 100, shape),
    "constant": lambda rng, shape: np.full(shape, 0.1),
}
WEIGHTS = {
    "even": lambda rng, shape: rng.random(shape),
    "unequal": lambda rng, shape: 10 ** rng.uniform(-25, 25, shape),
    "one heavy": lambda rng, shape: np.where(rng.random(shape) < 0.01, 1e20, 1),
    "huge": lambda rng, shape: rng.random(shape) * 1e307,
    "tiny": lambda rng, shape: rng.random(shape) * 1e-300,
}


class ExactPairs:
    """Of finite values."""

    def __init__(self, x, y, weights=None):
        self.x, self.y = Exact(x), Exact(y)
        exact = Exact(np.ones(len(x), int) if weights is None else weights)
        self.weights, self.weight_unit = exact.integers, exact.unit
        self.total = sum(self.weights)

    def mean(self, *factors):
        """That of their product."""
        terms, unit = self.weights, Fraction(1, self.total)
        for factor in factors:
            terms = [a * b for a, b in zip(terms, factor.integers, strict=True)]
            unit *= factor.unit
        return sum(terms) * unit

    def comoment(self, a, b):
        return self.mean(a, b) - self.mean(a) * self.mean(b)

    def covariance(self):
        return self.comoment(self.x, self.y)

    def scale(self):
        """The product of the two stds."""
        return square_root(self.comoment(self.x, self.x) * self.comoment(self.y, self.y))

    def correlation(self):
        return float(self.covariance() / self.scale()) if self.scale() else np.nan

    def stderr(self):
        """That of the slope. No other statistic here depends on the weights' unit."""
        x, y = self.comoment(self.x, self.x), self.comoment(self.y, self.y)
        freedom = self.total * self.weight_unit - 2
        return float(square_root((y - self.covariance() ** 2 / x) / (x * freedom)))


def assert_bounds(covariance, correlation, exact, most_ulps=8, error=2e-15):
    assert ulps(covariance, exact.covariance(), exact.scale()) <= most_ulps * bool(exact.scale())
    assert_allclose(correlation, exact.correlation(), 0, error)
    assert not abs(correlation) > 1


def with_gaps(rng, array, share=0.2):
    return np.ma.array(array, mask=rng.random(array.shape) < share)


def shared(x, y):
    present = ~(np.ma.getmaskarray(x) | np.ma.getmaskarray(y))
    return np.asarray(x)[present], np.asarray(y)[present]
