"""NumPy's reductions of masked arrays and of dates, whose gaps show in the results."""

import math
from typing import Any, cast

import numpy as np

from ... import _native
from ..._core.blockwise import checked, choose
from ..._core.domains import Axes
from ..._core.dtypes import BOOL, FLOAT64, NO_VALUE, PLAIN_ARRAYS, Array, DType, native, real
from ..._core.faults import EMPTY, NoKernel
from ..._core.lazy import is_lazy
from ..._core.masks import all_of
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic
from ..._core.table.statistics import ALL, ANY
from ..._execute import execute
from ..._files.unread import Unread, is_unread
from ..._operands.arguments import as_axes, as_ddof
from ..._operands.containers.arrays import as_mask
from ..._operands.containers.wrapping import in_own_dtype, masked, restored
from ..._operands.pipeline import compute
from ..arguments import check_axis, computed_dtype, deliver, is_given, require_values, row_of
from ..reports import report


def reduce_gappy(
    function: str,
    operand: Operand,
    axis: Any,
    dtype: Any = None,
    keepdims: Any = NO_VALUE,
    where: Any = NO_VALUE,
    ddof: Any = 0,
    correction: Any = NO_VALUE,
    fill_value: int | None = None,
    out: Any = None,
    **others: Any,
) -> Any:
    (row, skipna), data, wrapping = row_of(function), operand.values, operand.wrapping
    if type(out) in PLAIN_ARRAYS and skipna and row.locates and wrapping.masker is None:
        found = reduce_gappy(function, operand, axis, keepdims=keepdims, fill_value=fill_value)
        return deliver(function, found, out)  # NumPy's would point at a NaT
    for name, value in (others | {"out": out}).items():
        if is_given(name, value):
            raise NoKernel(f"no kernel takes {name}= with masked values or dates")
    if data.size == 0 and (row.empty.error or not operand.is_dated):
        raise NoKernel("there are no values")
    check_axis(row, skipna, axis, data.ndim)
    chosen = as_mask(where, data.shape)
    if row.empty.error and wrapping.masker is None:
        require_values(function, data, axis, chosen)
    if operand.is_dated and (row.of_truth or dtype is not None):  # NumPy casts them to numbers
        raise NoKernel(f"no kernel takes the {row.name} of {data.dtype} in this way")
    floating = None if operand.is_dated else floating_for(row, skipna, operand, dtype)
    operation = Operation((row,), skipna, as_ddof(ddof, correction), floating=floating)
    operand, axes = operand._replace(mask=all_of([operand.mask, chosen])), as_axes(axis, keepdims)
    (result,), hidden = compute(operation, operand, axes), empty_slices(operand, axes)
    if fill_value is not None:
        return choose(result < 0, fill_value, result)[()]
    if row.locates:
        return checked(refuse_no_position, choose(hidden, 0, result))
    if wrapping.masker is None:
        if skipna and row.empty.all_nan and not is_lazy(result) and np.isnat(result).any():
            report(row, True, EMPTY)
        return result
    if wrapping.hidden is not None and result.dtype.kind in "fc":
        if row.averages and (row.parameter or result.ndim):  # as numpy.ma's division does
            hidden = hidden | ~np.isfinite(result)
        elif skipna and math.isnan(row.empty.value):
            hidden = hidden | np.isnan(result)
    result = restored(result, operand if dtype is None else in_own_dtype(operand), row.units)
    return masked(result, hidden, wrapping)


def refuse_no_position(positions: Array) -> None:
    if (positions < 0).any():
        raise ValueError("All-NaN slice encountered")


def floating_for(row: Statistic, skipna: bool, operand: Operand, dtype: Any) -> DType | None:
    """numpy.ma divides by counts that are 64-bit integers, and the quotient's dtype shows it."""
    values = native(operand.values.dtype)
    result = computed_dtype(row, values, dtype)
    if result.kind not in "fc" or (result.kind == "c") != (row.result(values).kind == "c"):
        if result != row.result(values):
            raise NoKernel(f"no kernel takes masked values to {result}")
        return None
    divides = row.averages and not skipna and operand.wrapping.hidden is not None
    stays_half = values == np.float16 and dtype is None and not row.parameter
    return FLOAT64 if divides and not stays_half else real(result)


def empty_slices(operand: Operand, axes: Axes) -> Any:
    """True for those that the mask leaves without values. It reads each only until it knows."""
    mask, shape = operand.mask, operand.values.shape
    if mask is None:
        return np.ma.nomask
    if is_unread(mask):
        reduced = _native.reduced_axes(axes.axis, len(shape))
        if (known := cast(Unread, mask).empty_slices.get(reduced)) is not None:
            return (np.expand_dims(known, reduced) if axes.keepdims else known)[()]
    whole = Operand(mask if mask.shape == shape or is_lazy(mask) else np.broadcast_to(mask, shape))
    if mask.dtype == BOOL:
        return ~execute(Operation((ANY,)), whole, axes)[0]
    return execute(Operation((ALL,)), whole, axes)[0]
