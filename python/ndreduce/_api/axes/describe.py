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
    """Several statistics in one read of `a`, as a named tuple in the order of `stats`.

    They are count, sum, prod, mean, var, std, sem (the standard error of the mean), min, max,
    argmin, argmax, skew and kurtosis (biased, and excess), first and last (in row-major order),
    logsumexp, norm (Euclidean), median, mad (the median absolute deviation), mode (the smallest of
    the commonest values), nunique (the number of distinct ones), any, all, and any percentile, such
    as "p90" or "p2.5" (whose field is p2_5). `ddof` applies to var, std and sem. Without `skipna`,
    all NaNs are one value to mode and nunique.
    `dtype` is that of the floating results; complex ones get its precision. Where fewer than
    `min_count` values remain, floating results are NaN.

    `weights` with just the shape of the reduced axes lie along those, and others broadcast against
    `a`. They count as repeats: a variance divides by their total less `ddof`, and a value of zero
    weight takes no part. `count` stays the number of values. They must be finite and not negative,
    and don't go with prod, median, mad, mode, nunique or the percentiles.

    A slice with no values gives count, nunique, sum and norm 0, prod 1, any False, all True,
    logsumexp -inf, index -1 and otherwise NaN, without a warning. Of integers, its min is the
    dtype's largest value, its max the smallest, and its first, last and mode are 0.

    Dates and durations have the count, the extremes and their positions, first, last, mean, std,
    sem, median, mode, nunique and the percentiles, and durations the sum. NaT is their NaN.

    >>> nr.describe([1.0, np.nan, 3.0], stats=("count", "mean", "argmax"), skipna=True)
    Description(count=np.int64(2), mean=np.float64(2.0), argmax=np.int64(2))
    """
    names, axes = as_names(stats, Walk.DESCRIBE), as_axes(axis, keepdims)
    operation = as_operation(rows_of(names), skipna, ddof, min_count, dtype)
    return description(names, apply("describe", operation, axes, a, weights=weights, where=where))
