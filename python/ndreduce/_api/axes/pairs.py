"""Covariance, correlation and the least-squares line, each in one read of two arrays."""

from __future__ import annotations

from numpy.typing import ArrayLike, NDArray

from ..._core.dtypes import Axis
from ..._core.table.statistics import rows_of
from ..._operands.arguments import as_axes, as_correlation, as_operation
from ..._operands.pipeline import apply
from ..._ops.prepared import prepared
from ..docstrings.glossary import documented
from ..results import Regression
from ..signatures import Correlation, Floating, paired

REGRESSION = ("slope", "intercept", "correlation", "stderr", "pairs")  # the rows of its fields


of_pairs = documented.extended("""
Parameters
----------
axis : int or tuple of int
    The axes to reduce, counted in the array that has the most. By default, all of them.
method : {"pearson", "spearman"}
    Whether to correlate the values or their ranks. Spearman's ranks only the pairs that take part,
    gives equal values their mean rank, and takes no weights.
ddof : float
    The divisor is the number of pairs less `ddof`. Unless that is positive, the result is NaN.
skipna : bool
    Whether a NaN in either array removes its pair, as a masked value always does.
""")


@paired
@of_pairs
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
    """The covariance of two arrays along some axes, in one read.

    Returns
    -------
    ndarray or scalar
        The covariance of each slice. It is exactly zero if either variable is constant.

    See Also
    --------
    covariance_matrix : Of every pair of columns.
    move_cov : In a moving window.

    Examples
    --------
    >>> nr.covariance([[1, 2, 3], [5, 5, 5]], [2, 4, 9], axis=1, ddof=1)
    array([3.5, 0. ])
    """
    operation, axes = as_operation(rows_of(["covariance"]), skipna, ddof), as_axes(axis, keepdims)
    return apply("covariance", operation, axes, a, b, weights=weights)[0]  # type: ignore[no-any-return]


@paired
@of_pairs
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
    """Pearson's or Spearman's correlation of two arrays along some axes.

    Returns
    -------
    ndarray or scalar
        The correlation of each slice, from -1 to 1. It is NaN if either variable is constant.

    See Also
    --------
    correlation_matrix : Of every pair of columns.
    move_corr : In a moving window.

    Examples
    --------
    >>> nr.correlation([[1, 2, 3], [5, 5, 5]], [1, 3, 2], axis=1)
    array([0.5, nan])
    >>> float(nr.correlation([1, 2, 3], [1, 1000, 2], method="spearman"))
    0.5
    """
    operation, axes = as_operation((as_correlation(method),), skipna), as_axes(axis, keepdims)
    return apply("correlation", operation, axes, a, b, weights=weights)[0]  # type: ignore[no-any-return]


@prepared
@of_pairs
def regression(
    x: ArrayLike,
    y: ArrayLike,
    axis: Axis = None,
    *,
    weights: ArrayLike | None = None,
    skipna: bool = False,
    keepdims: bool = False,
) -> Regression:
    """The least-squares line of `y` on `x` along some axes, in one read.

    Returns
    -------
    Regression
        The named tuple (slope, intercept, rvalue, stderr, count), with a line for each slice. Where
        `x` is constant, all but the count are NaN.

    Examples
    --------
    >>> fit = nr.regression([0, 1, 2], [[1, 3, 5], [4, np.nan, 3]], axis=1, skipna=True)
    >>> fit.slope, fit.intercept, fit.count
    (array([ 2. , -0.5]), array([1., 4.]), array([3, 2]))
    """
    operation, axes = as_operation(rows_of(REGRESSION), skipna), as_axes(axis, keepdims)
    return Regression(*apply("regression", operation, axes, x, y, weights=weights))
