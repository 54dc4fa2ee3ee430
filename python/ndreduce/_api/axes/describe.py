"""Several statistics in one read."""

from __future__ import annotations

from typing import Any, Literal, TypedDict, Unpack, overload

from numpy.typing import ArrayLike, DTypeLike

from ..._core.dtypes import Axis
from ..._core.table.row import Walk
from ..._core.table.statistics import rows_of
from ..._operands.arguments import as_axes, as_operation
from ..._operands.pipeline import apply
from ..._ops.prepared import prepared
from ..docstrings.glossary import documented, of_several
from ..results import STATS, Arrays, Description, Names, Scalars, as_names, description
from ..signatures import Lazy


class Options(TypedDict, total=False):
    stats: Names
    ddof: float
    skipna: bool
    min_count: int
    where: ArrayLike
    dtype: DTypeLike | None
    weights: ArrayLike | None


@overload
def describe(
    a: Lazy, axis: Axis = None, *, keepdims: bool = False, **options: Unpack[Options]
) -> Description[Any, Any, Any]: ...
@overload
def describe(
    a: ArrayLike, axis: None = None, *, keepdims: Literal[False] = False, **options: Unpack[Options]
) -> Scalars: ...
@overload
def describe(
    a: ArrayLike, axis: Axis = None, *, keepdims: bool = False, **options: Unpack[Options]
) -> Arrays: ...
@prepared
@documented | of_several
def describe(
    a: ArrayLike | Lazy,
    axis: Axis = None,
    *,
    stats: Names = STATS,
    ddof: float = 0,
    skipna: bool = False,
    min_count: int = 0,
    where: ArrayLike = True,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    weights: ArrayLike | None = None,
) -> Description[Any, Any, Any]:
    """Several statistics of an array, in one read.

    Medians, percentiles, mad, mode and nunique need all the values at once, and take further reads.

    Returns
    -------
    Description
        A named tuple with a field for each of `stats`, in that order. Each is an array, or a scalar
        if no axes are left.

    See Also
    --------
    Accumulator : The same for data that comes in batches.
    groupby : The same for each group.
    rolling : The same for each window.

    Notes
    -----
    Over several axes, first, last and the positions go by row-major order, and a position is flat.
    Without `skipna`, all NaNs are one value to mode and nunique. With weights, count and
    `min_count` still count the values. Weights don't go with prod, median, mad, mode, nunique or
    the percentiles.

    A slice with no values gives count, nunique, sum and norm 0, prod 1, any False, all True,
    logsumexp -inf, position -1 and otherwise NaN, without a warning. Of integers, its min is the
    dtype's largest value, its max the smallest, and its first, last and mode are 0.

    Dates and durations have the count, the extremes and their positions, first, last, mean, std,
    sem, median, mode, nunique and the percentiles, and durations the sum. NaT is their NaN.

    Examples
    --------
    >>> nr.describe([1.0, np.nan, 3.0], stats=("count", "mean", "argmax"), skipna=True)
    Description(count=np.int64(2), mean=np.float64(2.0), argmax=np.int64(2))
    >>> rows = nr.describe([[1, 2, 6], [5, 5, 5]], axis=1, stats=("mean", "p75"))
    >>> rows.mean, rows.p75
    (array([3., 5.]), array([4., 5.]))
    """
    names, axes = as_names(stats, Walk.DESCRIBE), as_axes(axis, keepdims)
    operation = as_operation(rows_of(names), skipna, ddof, min_count, dtype)
    return description(names, apply("describe", operation, axes, a, weights=weights, where=where))
