"""Plain NumPy for the rows that have no function of NumPy's as their twin."""

from typing import Any

from ..dtypes import Array
from ..originals import NUMPY


def var(values: Array, parameter: float) -> Any:
    return NUMPY.var(values, ddof=parameter)


def std(values: Array, parameter: float) -> Any:
    return NUMPY.std(values, ddof=parameter)


def skew(values: Array) -> Any:
    return NUMPY.mean((values - values.mean()) ** 3) / values.var() ** 1.5


def kurtosis(values: Array) -> Any:
    return NUMPY.mean((values - values.mean()) ** 4) / values.var() ** 2 - 3


def first(values: Array) -> Any:
    return values[0]


def last(values: Array) -> Any:
    return values[-1]


def median(values: Array) -> Any:
    return NUMPY.median(values)


def percentile(values: Array, q: float) -> Any:
    return NUMPY.percentile(values, q)


def mad(values: Array) -> Any:
    return median(abs(values - median(values)))


def mode(values: Array) -> Any:
    distinct, counts = NUMPY.unique(values, return_counts=True)
    return distinct[counts.argmax()]


def nunique(values: Array) -> int:
    return len(NUMPY.unique(values))


def pair_count(x: Array, y: Array) -> int:
    return len(x)


def covariance(x: Array, y: Array, parameter: float = 0) -> Any:
    return NUMPY.sum((x - x.mean()) * (y - y.mean())) / (len(x) - parameter)


def correlation(x: Array, y: Array) -> Any:
    return covariance(x, y) / (x.std() * y.std())


def slope(x: Array, y: Array) -> Any:
    return covariance(x, y) / x.var()


def intercept(x: Array, y: Array) -> Any:
    return y.mean() - slope(x, y) * x.mean()


def stderr(x: Array, y: Array) -> Any:
    if len(x) == 2:  # as in SciPy, a line through two points has no error
        return 0 * slope(x, y)
    return ((y - slope(x, y) * x).var() / x.var() / (len(x) - 2)) ** 0.5
