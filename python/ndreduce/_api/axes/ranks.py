"""The rank of each value."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.blockwise import checked
from ..._core.domains import Axes, Lines
from ..._core.dtypes import FLOAT64, INDEX, DType, always
from ..._core.lazy import is_lazy
from ..._core.line import RANKINGS, LineKernel, ranks
from ..._core.masks import all_of
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic, variant
from ..._core.table.statistics import COUNT, MIN, RANKS
from ..._operands.containers.files import reading_files
from ..._operands.containers.mixed_frames import exact_in_columns
from ..._operands.gathering import gather
from ..._operands.pipeline import compute, in_places
from ..._ops.prepared import prepared
from ..docstrings.glossary import through_all
from ..docstrings.template import Template
from ..signatures import Lazy

NAN_POLICIES = ("propagate", "omit", "raise")


of_ranks = Template("""
Parameters
----------
method : {"average", "min", "max", "dense", "ordinal"}
    What equal values get: the mean, the least or the greatest of the ranks that they take up; one
    rank for all of them, with none skipped after it; or distinct ranks in their own order.
nan_policy : {"propagate", "omit", "raise"}
    Whether a NaN or NaT makes NaN of all the ranks that it is among, gets NaN alone, or is a
    ValueError. Masked values are always left out.

Returns
-------
ndarray
    The rank of each value, in its place. Average ranks are float64. The others are int64, unless
    the result may need NaN.
""")


@prepared
@through_all | of_ranks
def rankdata(
    a: ArrayLike | Lazy,
    method: str = "average",
    *,
    axis: int | None = None,
    nan_policy: str = "propagate",
) -> Any:
    """The rank of each value, from 1 for the smallest, as `scipy.stats.rankdata` gives it.

    Examples
    --------
    >>> nr.rankdata([30, 10, 30, 20])
    array([3.5, 1. , 3.5, 2. ])
    >>> nr.rankdata([[3, np.nan, 1], [7, 7, 9]], "min", axis=1, nan_policy="omit")
    array([[ 2., nan,  1.],
           [ 1.,  1.,  3.]])
    """
    return ranked(a, Lines(axis), method, nan_policy)


@reading_files
@exact_in_columns
def ranked(a: Any, domain: Lines, method: str, nan_policy: str) -> Any:
    if not (isinstance(method, str) and method in RANKINGS):
        raise ValueError(f'unknown method "{method}"')
    if not (isinstance(nan_policy, str) and nan_policy in NAN_POLICIES):
        raise ValueError(f"nan_policy must be one of {NAN_POLICIES}, not {nan_policy!r}")
    operand = gather("rankdata", (a,), domain.axis)
    if nan_policy == "raise":
        operand = refusing_nan(operand)
    is_whole = method != "average" and operand.wrapping.masker is None
    dtype = INDEX if is_whole and (nan_policy == "raise" or not may_have_nan(operand)) else FLOAT64
    operation = Operation((ranking_row(ranks(method), dtype),), nan_policy == "omit")
    return in_places("rankdata", operation, domain, operand)[0]


def ranking_row(kernel: LineKernel, dtype: DType = FLOAT64) -> Statistic:
    return variant(RANKS, kernel=kernel, result=always(dtype))


def has_nan(operand: Operand) -> Any:
    """Or NaT, among the values that no mask hides. It is lazy if they are."""
    if operand.values.dtype.kind not in "fmMV":
        return False
    count, least = compute(Operation((COUNT, MIN)), operand, Axes())
    return (count > 0) & (least != least)


def may_have_nan(operand: Operand) -> bool:
    return is_lazy(found := has_nan(operand)) or bool(found)


def refusing_nan(operand: Operand) -> Operand:
    """For lazy values, the check is a mask that hides nothing."""
    passed = checked(refuse, np.logical_not(has_nan(operand)))
    return operand._replace(mask=all_of([operand.mask, passed])) if is_lazy(passed) else operand


def refuse(is_free_of_nan: Any) -> None:
    if not is_free_of_nan:
        raise ValueError("The input contains nan values")
