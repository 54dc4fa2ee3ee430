"""Running totals, products and extremes, by the rules of NumPy and numpy.ma."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from .._core.domains import Prefixes
from .._core.dtypes import Array, DType, always, native
from .._core.faults import NoKernel
from .._core.operand import Operand
from .._core.table.operation import Operation
from .._core.table.row import Statistic, variant
from .._execute import execute
from .._operands.arguments import as_operation
from .._operands.containers.adapter import unpack
from .._operands.containers.hosts import is_xarray, with_true_attrs
from .._operands.containers.wrapping import in_own_dtype, restored, still_masked
from .._operands.fitting import prefixes_of
from .._operands.pipeline import by_columns, evaluate
from .arguments import computed_dtype, deliver
from .fallback import drop_in, has_own_method


def accumulate(function: str, row: Statistic, a: Any, axis: Any, dtype: Any, out: Any) -> Array:
    found = drop_in(function, partial(accumulate_values, row), a, axis, dtype=dtype, out=out)
    return with_true_attrs(found, row.same_units)


def accumulate_values(
    row: Statistic, function: str, a: Any, axis: Any, dtype: Any, out: Any
) -> Array:
    operand = unpack(a, function.removeprefix("nan"))
    if (operand.is_dated or operand.wrapping.masker) and out is not None:
        raise NoKernel("no kernel accumulates dates or masked values into out=")
    if has_own_method(function, a):
        is_usual = dtype is None and out is None and (axis is None or type(axis) is int)
        if is_xarray(a) and is_usual and operand.values.dtype.kind in "biuf" and a.ndim:
            return a.reduce(partial(as_xarray_does, row), axis=axis)  # type: ignore[no-any-return]
        raise NoKernel(f"{type(a).__name__} has its own {function}; so has its accessor")
    skipna = function.startswith("nan")
    if operand.is_dated and dtype is None:
        (found,) = evaluate(Operation((row,), skipna), operand, prefixes_of(operand, axis))
        return still_masked(found, operand.wrapping)
    operation = Operation((with_result(row, operand, dtype, out),), skipna)
    (found,) = execute(operation, operand, prefixes_of(operand, axis), out)
    if out is not None:
        return deliver(function, found, out)
    found = restored(found, operand if dtype is None else in_own_dtype(operand), row.units)
    return still_masked(found, operand.wrapping)


def as_xarray_does(row: Statistic, values: Array, axis: int | None = None) -> Array:
    """It skips NaN, and with no axis it runs along each in turn."""
    for each in range(values.ndim) if axis is None else (axis,):
        values = accumulate_values(row, f"nancum{row.name}", values, each, None, None)
    return values


def running(row: Statistic, a: Any, domain: Prefixes, skipna: bool, dtype: Any = None) -> Array:
    """For those that NumPy lacks: extremes, and all within groups. They keep their container."""
    caller, floating = f"cum{row.name}", None
    if dtype is not None:
        dtype = np.dtype(dtype)
        name, result = f"{row.name} in {dtype}", as_asked(row, dtype)  # which dates don't have
        row = variant(row, name=name, projection=row.name, result=result, dated=None)
        floating = dtype if dtype.kind == "f" else None
    operation = as_operation((row,), skipna)._replace(floating=floating)
    try:
        return by_columns(caller, operation, domain, a)  # type: ignore[no-any-return]
    except NoKernel as reason:
        raise TypeError(f"{caller} cannot take this input: {reason}") from None


@cache
def as_asked(row: Statistic, dtype: DType) -> Callable[[DType], DType]:
    return partial(accumulated_in, row, dtype=dtype)


def with_result(row: Statistic, operand: Operand, dtype: Any, out: Any) -> Statistic:
    if operand.is_dated:
        raise NoKernel("no kernel accumulates dates in another dtype")
    return variant(row, result=always(accumulated_in(row, operand.values.dtype, dtype, out)))


def accumulated_in(row: Statistic, values: DType, dtype: Any, out: Any = None) -> DType:
    result = computed_dtype(row, native(values), dtype, out)
    if result.kind not in "iuf":
        raise NoKernel(f"no kernel accumulates {values} in {result}")
    return result
