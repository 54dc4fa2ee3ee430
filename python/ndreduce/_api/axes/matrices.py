"""The covariance and the correlation of every pair of variables."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, NDArray

from ..._core.domains import Lines
from ..._core.dtypes import FLOAT64, inexact, native
from ..._core.lazy import is_traced, refuse_lazy
from ..._core.masks import presence
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.statistics import RANKS, SQUARED
from ..._fuse.refusals import unsupported
from ..._operands.alignment import check_axis_of
from ..._operands.arguments import as_correlation, as_flag, as_integer, as_real
from ..._operands.axes import one_axis
from ..._operands.containers.adapter import adapt
from ..._operands.containers.mixed_frames import from_least, from_order, is_down_the_rows
from ..._operands.containers.wrapping import restored
from ..._operands.gathering import loadable
from ..._operands.pipeline import compute
from ..._ops.lines.rank_matrices import rank_correlations
from ..._ops.reduce.matrices import Columns, correlations, covariances
from ..docstrings.glossary import documented
from ..signatures import Correlation, Floating

of_matrices = documented.extended("""
Parameters
----------
a : array_like
    A table of real values with two axes, in memory. Masked values are gaps.
axis : int
    The axis that runs over the observations. With 0, each column is a variable.
skipna : bool
    Whether NaN is a gap. Each pair of variables uses the observations at which neither has one.
min_count : int
    A pair that shares fewer observations than this gives NaN.

Returns
-------
ndarray
    A symmetric matrix, with a row and a column for each variable.
""")


@of_matrices
def covariance_matrix(
    a: ArrayLike, axis: int = 0, *, ddof: float = 0, skipna: bool = False, min_count: int = 0
) -> NDArray[Floating]:
    """The covariance of each pair of variables in a table.

    See Also
    --------
    covariance : Of two arrays, along any axes.

    Notes
    -----
    By default `ddof` is 0 and the variables are columns, whereas `numpy.cov` has 1 and rows.

    Examples
    --------
    >>> nr.covariance_matrix([[1, 2], [3, 8], [5, np.nan]], ddof=1, skipna=True)
    array([[ 4.,  6.],
           [ 6., 18.]])
    """
    table, operand = as_table("covariance_matrix", a, axis, skipna, min_count)
    return restored(covariances(table, as_real("ddof", ddof)), operand, SQUARED)


@of_matrices
def correlation_matrix(
    a: ArrayLike,
    axis: int = 0,
    *,
    method: Correlation = "pearson",
    skipna: bool = False,
    min_count: int = 0,
) -> NDArray[Floating]:
    """The correlation of each pair of variables in a table.

    It is NaN where either variable is constant in the observations that the two share.

    Parameters
    ----------
    method : {"pearson", "spearman"}
        Whether to correlate the values, or their ranks among the observations that a pair shares.

    See Also
    --------
    correlation : Of two arrays, along any axes.

    Examples
    --------
    >>> nr.correlation_matrix([[1, 1], [2, 3], [3, 2]])
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    ranked = as_correlation(method).line is not None
    table, operand = as_table("correlation_matrix", a, axis, skipna, min_count, ranked)
    if not ranked:
        return restored(correlations(table), operand, ())
    (ranks,) = compute(Operation((RANKS,), True), Operand(table.values, table.mask), Lines(0))
    dtype = FLOAT64 if operand.is_dated else inexact(native(table.values.dtype))
    matrix = rank_correlations(table._replace(values=ranks)).astype(dtype, copy=False)
    return restored(matrix, operand, ())


def as_table(
    caller: str, a: Any, axis: Any, skipna: bool, min_count: Any, ranked: bool = False
) -> tuple[Columns, Operand]:
    check_axis_of(a, ())  # the items of a list are paired along either axis
    refuse_lazy(a=a, axis=axis)
    if is_down_the_rows(axis):
        a = from_order(a) if ranked else from_least(a)
    operand = loadable(adapt(caller, a, dates=ranked))
    values, mask = operand.values, operand.mask
    if is_traced(values):
        raise unsupported(caller)
    if values.dtype.kind == "c":
        raise TypeError(f"{caller} takes real values, and a is {values.dtype}")
    if values.ndim != 2:
        raise ValueError(f"{caller} takes a 2-D array, and a has shape {values.shape}")
    if one_axis(axis, 2):
        values, mask = values.T, None if mask is None else mask.T
    min_count = as_integer("min_count", min_count, least=0)
    return Columns(values, presence(mask), as_flag("skipna", skipna), min_count), operand
