"""From a result for each group, in any container, back to the labels; and their gaps."""

from typing import Any

import numpy as np

from ... import _native
from ..._core.domains import Axes, Partition, Placed
from ..._core.dtypes import FLOAT64, Array, DType
from ..._core.faults import NoKernel
from ..._core.lazy import checked, choose, is_lazy, is_traced
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic
from ..._execute import execute
from ..._fuse.refusals import unsupported
from ..._ops.groups.spreading import spread
from ..._ops.reduce.rows import extremes, may_be_wide
from ..broadcasting import expanded
from ..containers.adapter import unwrap
from ..containers.arrays import as_bare, stripped
from ..containers.tensors import is_bfloat16
from ..containers.units import with_units
from ..containers.wrapping import masked
from ..windows.geometry import one_axis


def broadcast_result(partition: Partition, result: Any, axis: Any) -> Any:
    if is_traced(result):
        raise unsupported("a statistic of groups")
    try:
        values, wrapping = unwrap(result, insists=True)
        values = as_bare(stripped(values))
    except NoKernel as reason:
        raise TypeError(f"broadcast cannot take this input: {reason}") from None
    codes, axis = partition.codes, one_axis(axis, values.ndim)
    if values.shape[axis] != partition.size:
        raise ValueError(
            f"there are {partition.size} groups, but the result has "
            f"{values.shape[axis]} values along axis {axis}"
        )
    if wrapping.masker is None:
        found = spread_anywhere(values, codes, axis, gap_for(values.dtype, codes))
        return with_units(found, [wrapping.unit], (1,))
    hidden = np.broadcast_to(False, values.shape) if wrapping.hidden is None else wrapping.hidden
    found = spread_anywhere(values, codes, axis, np.zeros((), values.dtype))
    hidden = spread_anywhere(hidden, codes, axis, np.array(True))
    return masked(with_units(found, [wrapping.unit], (1,)), hidden, wrapping)


def gap_for(dtype: DType, codes: Any) -> Array:
    """What a label with no group gets, in the dtype that all the results then have."""
    if dtype.kind in "mM":
        return np.array("NaT", dtype)
    if dtype.kind in "fcO" or is_bfloat16(dtype):
        return np.array(np.nan, dtype)
    if not may_stray(codes):
        return np.zeros((), dtype)
    return np.array(np.nan, FLOAT64 if dtype.kind in "biu" else object)


def may_stray(codes: Any) -> bool:
    """Whether a label has no group. Lazy ones are not known yet."""
    return is_lazy(codes) or _native.decide(has_negatives, codes)


def has_negatives(codes: Array) -> bool:
    return codes.size > 0 and bool(extremes(codes)[0] < 0)


def strays_of(domain: Placed, ndim: int) -> Any:
    """Where the values have no group, or None if all have one."""
    if domain.partition is None or not may_stray(domain.partition.codes):
        return None
    return domain.laid(domain.partition.codes < 0, ndim)


def hiding_strays(hidden: Any, values: Array, domain: Placed) -> Any:
    """A mask, or None, that also hides the values that have no group."""
    if (strays := strays_of(domain, values.ndim)) is None:
        return hidden
    strays = expanded(strays, values.shape, [values, strays])
    return strays if hidden is None else strays | hidden


def with_gaps(result: Any, domain: Placed) -> Any:
    """For the values that have no group. The walks give floats their NaN themselves."""
    if result.dtype.kind == "f" or (strays := strays_of(domain, result.ndim)) is None:
        return result
    gap = np.array("NaT", result.dtype) if result.dtype.kind in "mM" else np.float64("nan")
    strays = expanded(strays, result.shape, [result])
    return choose(strays, gap, checked(refuse_rounding, result))


def of_each_line(row: Statistic, operand: Operand, domain: Any) -> Any:
    """A statistic of the whole axis or of its groups, which broadcasts against the values."""
    if isinstance(domain, Placed) and (groups := domain.groups):
        (found,) = execute(Operation((row,)), operand, groups)
        gap = np.zeros((), found.dtype)
        return spread_anywhere(found, groups.partition.codes, domain.axis, gap)
    return execute(Operation((row,)), operand, Axes(domain.axis, keepdims=True))[0][...]


def refuse_rounding(result: Array) -> None:
    if result.dtype.kind in "iu" and may_be_wide(result):
        raise ValueError(
            "a label with no group needs NaN, but float64 would round integers of 2**53 or more; "
            "give the values as a masked array to keep them exact, or as floats"
        )


def spread_anywhere(result: Any, codes: Any, axis: int, gap: Array) -> Any:
    if not (is_lazy(result) or is_lazy(codes)):
        return spread(result, codes, axis, gap)
    from ..._dask.groups.spreading import spread_lazily

    return spread_lazily(result, codes, axis, gap)
