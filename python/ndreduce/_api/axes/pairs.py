"""Covariance, correlation and the least-squares line, each in one read of two arrays."""

from __future__ import annotations

from numpy.typing import ArrayLike, NDArray

from ..._core.dtypes import Axis
from ..._core.table.statistics import rows_of
from ..._operands.arguments import as_axes, as_correlation, as_operation
from ..._operands.pipeline import apply
from ..._ops.prepared import prepared
from ..results import Regression
from ..signatures import Correlation, Floating, paired

REGRESSION = ("slope", "intercept", "correlation", "stderr", "pairs")  # the rows of its fields


@paired
def covariance(
    a: ArrayLike,
    b: ArrayLike,
    axis: Axis = None,
    *,
    ddof: float = 0,
    weights: ArrayLike | None = None,
    skipna: bool = False,
    keepdims: bool = False,
) -> NDArray[Floating]:
    """The covariance of `a` and `b` along `axis`, which counts in the one with more axes.

    An array with just the shape of the reduced axes lies along those, and any other broadcasts.
    The same goes for `weights`, which count as repeats. It divides by the number of pairs, or
    their total weight, less `ddof`, and is NaN unless that is positive. A masked value removes its
    pair, and with `skipna` so does NaN.

    >>> nr.covariance([[1, 2, 3], [5, 5, 5]], [2, 4, 9], axis=1, ddof=1)
    array([3.5, 0. ])
    """
    operation, axes = as_operation(rows_of(["covariance"]), skipna, ddof), as_axes(axis, keepdims)
    return apply("covariance", operation, axes, a, b, weights=weights)[0]  # type: ignore[no-any-return]


@paired
def correlation(
    a: ArrayLike,
    b: ArrayLike,
    axis: Axis = None,
    *,
    method: Correlation = "pearson",
    weights: ArrayLike | None = None,
    skipna: bool = False,
    keepdims: bool = False,
) -> NDArray[Floating]:
    """Pearson's or Spearman's correlation, from -1 to 1, with the arguments of `covariance`.

    It is NaN where either variable is constant. Spearman's ranks only the pairs that take part,
    gives equal values their mean rank, and takes no weights.

    >>> nr.correlation([[1, 2, 3], [5, 5, 5]], [1, 3, 2], axis=1)
    array([0.5, nan])
    >>> float(nr.correlation([1, 2, 3], [1, 1000, 2], method="spearman"))
    0.5
    """
    operation, axes = as_operation((as_correlation(method),), skipna), as_axes(axis, keepdims)
    return apply("correlation", operation, axes, a, b, weights=weights)[0]  # type: ignore[no-any-return]


@prepared
def regression(
    x: ArrayLike,
    y: ArrayLike,
    axis: Axis = None,
    *,
    weights: ArrayLike | None = None,
    skipna: bool = False,
    keepdims: bool = False,
) -> Regression:
    """The least-squares line of `y` on `x`, with the other arguments of `covariance`.

    Gives a named tuple: slope, intercept, rvalue and stderr (of the slope) as
    `scipy.stats.linregress` defines them, and count, the number of pairs. Where `x` is constant,
    all but the count are NaN.

    >>> fit = nr.regression([0, 1, 2], [[1, 3, 5], [4, np.nan, 3]], axis=1, skipna=True)
    >>> fit.slope, fit.intercept, fit.count
    (array([ 2. , -0.5]), array([1., 4.]), array([3, 2]))
    """
    operation, axes = as_operation(rows_of(REGRESSION), skipna), as_axes(axis, keepdims)
    return Regression(*apply("regression", operation, axes, x, y, weights=weights))
