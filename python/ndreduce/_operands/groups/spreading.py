"""From a result for each group, in any container, back to the labels."""

from typing import Any

import numpy as np

from ..._core.domains import Axes, Partition, Placed
from ..._core.dtypes import FLOAT64, Array, DType
from ..._core.faults import NoKernel
from ..._core.lazy import is_lazy, is_traced
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic
from ..._execute import execute
from ..._fuse.refusals import unsupported
from ..._ops.groups.spreading import spread
from ..axes import one_axis
from ..containers.adapter import unwrap
from ..containers.arrays import as_bare, stripped
from ..containers.tensors import is_bfloat16
from ..containers.units import with_units
from ..containers.wrapping import masked
from .strays import may_stray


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


def of_each_line(row: Statistic, operand: Operand, domain: Any) -> Any:
    """A statistic of the whole axis or of its groups, which broadcasts against the values."""
    if isinstance(domain, Placed) and (groups := domain.groups):
        (found,) = execute(Operation((row,)), operand, groups)
        gap = np.zeros((), found.dtype)
        return spread_anywhere(found, groups.partition.codes, domain.axis, gap)
    return execute(Operation((row,)), operand, Axes(domain.axis, keepdims=True))[0][...]


def spread_anywhere(result: Any, codes: Any, axis: int, gap: Array) -> Any:
    if not (is_lazy(result) or is_lazy(codes)):
        return spread(result, codes, axis, gap)
    from ..._dask.groups.spreading import spread_lazily

    return spread_lazily(result, codes, axis, gap)
