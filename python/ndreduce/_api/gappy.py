"""NumPy's reductions of masked arrays and of dates, whose gaps show in the results."""

from typing import Any

import numpy as np

from .._core.dtypes import BOOL, FLOAT64, NO_VALUE, PLAIN_ARRAYS, Array, DType, native, real
from .._core.faults import EMPTY
from .._core.masks import all_of
from .._core.row import Statistic
from .._inputs import arguments
from .._inputs.arrays import as_mask
from .._inputs.containers import Operand
from .._inputs.fallback import NoKernel, is_given
from .._run import dates
from .._run.describing import describe_array
from .._run.lazy import checked, is_lazy, refuse_lazy
from .._run.reports import report
from .dispatch import deliver, require_values, row_of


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
    (row, skipna), (data, mask, wrapping) = row_of(function), operand
    if type(out) in PLAIN_ARRAYS and skipna and row.locates and wrapping.masker is None:
        found = reduce_gappy(function, operand, axis, keepdims=keepdims, fill_value=fill_value)
        return deliver(function, found, out)  # NumPy's would point at a NaT
    for name, value in (others | {"out": out}).items():
        if is_given(name, value):
            raise NoKernel(f"no kernel takes {name}= with masked values or dates")
    if data.size == 0 and (row.empty.error or not operand.is_dated):
        raise NoKernel("there are no values")
    refuse_lazy(axis=axis, keepdims=keepdims, ddof=ddof, correction=correction)
    arguments.check_axis(row, skipna, axis, data.ndim)
    chosen = as_mask(where, data.shape)
    if row.empty.error and wrapping.masker is None:
        require_values(function, data, axis, chosen)
    mask, keepdims = all_of([mask, chosen]), keepdims is not NO_VALUE and keepdims
    options = data, mask, axis, keepdims, skipna, arguments.as_ddof(ddof, correction)
    if not operand.is_dated:
        (result,) = describe_array(
            (row.name,), *options, 0, floating_for(row, skipna, operand, dtype)
        )
    elif dates.takes(row, data.dtype) and dtype is None:
        (result,) = dates.describe_dates((row.name,), *options)
    else:
        raise NoKernel(f"no kernel takes the {row.name} of {data.dtype} in this way")

    hidden = empty_slices(mask, data, axis, keepdims)
    if fill_value is not None:
        return np.where(result < 0, fill_value, result)[()]
    if row.locates:
        return checked(refuse_no_position, np.where(hidden, 0, result))
    if wrapping.masker is None:
        if skipna and row.empty.all_nan and not is_lazy(result) and np.isnat(result).any():
            report(row, True, EMPTY)
        return result
    if wrapping.hidden is not None and result.dtype.kind in "fc":
        if row.averages and (row.parameter or result.ndim):  # as numpy.ma's division does
            hidden = hidden | ~np.isfinite(result)
        elif skipna and row.identity not in (0, 1):
            hidden = hidden | np.isnan(result)
    wrapping = wrapping if dtype is None else wrapping._replace(narrow=None)
    return wrapping.masked(wrapping.restored(result, row.units), hidden)


def refuse_no_position(positions: Array) -> None:
    if (positions < 0).any():
        raise ValueError("All-NaN slice encountered")


def floating_for(row: Statistic, skipna: bool, operand: Operand, dtype: Any) -> DType | None:
    """numpy.ma divides by counts that are 64-bit integers, and the quotient's dtype shows it."""
    values = native(operand.data.dtype)
    result = arguments.result_dtype(row, values, dtype)
    if result.kind not in "fc" or (result.kind == "c") != (row.result(values).kind == "c"):
        if result != row.result(values):
            raise NoKernel(f"no kernel takes masked values to {result}")
        return None
    divides = row.averages and not skipna and operand.wrapping.hidden is not None
    stays_half = values == np.float16 and dtype is None and not row.parameter
    return FLOAT64 if divides and not stays_half else real(result)


def empty_slices(mask: Array | None, data: Array, axis: Any, keepdims: Any) -> Any:
    """True for those that a mask leaves without values. It reads each only until it knows."""
    if mask is None:
        return np.ma.nomask
    mask = mask if mask.shape == data.shape or is_lazy(mask) else np.broadcast_to(mask, data.shape)
    if mask.dtype == BOOL:
        return ~describe_array(("any",), mask, None, axis, keepdims, False)[0]
    return describe_array(("all",), mask, None, axis, keepdims, False)[0]
