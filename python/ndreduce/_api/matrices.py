"""The covariance and the correlation of every pair of variables."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, NDArray

from .._core.masks import presence
from .._core.statistics import SQUARED
from .._graph.refusals import unsupported
from .._graph.tracing import is_traced
from .._inputs.alignment import check_axis_of
from .._inputs.arguments import as_integer, as_real
from .._inputs.containers import adapt_widened
from .._inputs.geometry import one_axis
from .._inputs.mixed_frames import from_least, is_down_the_rows
from .._inputs.wrapping import Wrapping
from .._run import matrices
from .._run.lazy import refuse_lazy
from .signatures import Floating


def covariance_matrix(
    a: ArrayLike, axis: int = 0, *, ddof: float = 0, skipna: bool = False, min_count: int = 0
) -> NDArray[Floating]:
    """The covariance of each pair of variables of a 2-D array. `axis` runs over observations.

    Masked values are gaps, and with `skipna` so is NaN. As in pandas, each pair then uses the
    observations that it shares, and gives NaN with fewer than `min_count` of them.

    >>> nr.covariance_matrix([[1, 2], [3, 8], [5, np.nan]], ddof=1, skipna=True)
    array([[ 4.,  6.],
           [ 6., 18.]])
    """
    refuse_lazy(ddof=ddof)
    table, wrapping = as_table("covariance_matrix", a, axis, skipna, min_count)
    return wrapping.restored(matrices.covariances(table, as_real("ddof", ddof)), SQUARED)


def correlation_matrix(
    a: ArrayLike, axis: int = 0, *, skipna: bool = False, min_count: int = 0
) -> NDArray[Floating]:
    """Pearson's correlation of each pair of variables, with the arguments of `covariance_matrix`.

    It is NaN where either is constant in the observations that they share.

    >>> nr.correlation_matrix([[1, 1], [2, 3], [3, 2]])
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    table, wrapping = as_table("correlation_matrix", a, axis, skipna, min_count)
    return wrapping.restored(matrices.correlations(table), ())


def as_table(
    caller: str, a: Any, axis: Any, skipna: bool, min_count: Any
) -> tuple[matrices.Table, Wrapping]:
    check_axis_of(a, ())  # the items of a list are paired along either axis
    refuse_lazy(a=a, axis=axis, skipna=skipna, min_count=min_count)
    values, mask, wrapping = adapt_widened(caller, from_least(a) if is_down_the_rows(axis) else a)
    if is_traced(values):
        raise unsupported(caller)
    if values.dtype.kind == "c":
        raise TypeError(f"{caller} takes real values, and a is {values.dtype}")
    if values.ndim != 2:
        raise ValueError(f"{caller} takes a 2-D array, and a has shape {values.shape}")
    if one_axis(axis, 2):
        values, mask = values.T, None if mask is None else mask.T
    min_count = as_integer("min_count", min_count, least=0)
    return matrices.Table(values, presence(mask), bool(skipna), min_count), wrapping
