"""Running totals, products and extremes, by the rules of NumPy and numpy.ma."""

from functools import partial
from typing import Any

import numpy as np

from .._core.domains import Prefixes
from .._core.dtypes import Array, always, native
from .._core.faults import NoKernel
from .._core.operand import Operand, Wrapping
from .._core.table.operation import Operation
from .._core.table.row import Statistic, variant
from .._execute import execute
from .._operands.arguments import as_operation
from .._operands.broadcasting import expanded
from .._operands.containers.adapter import unpack
from .._operands.containers.mixed_frames import each_dtype, is_down_the_rows, places_by_dtype
from .._operands.containers.wrapping import (
    in_own_dtype,
    is_frame,
    is_pandas,
    labelled,
    masked,
    restored,
    with_true_attrs,
)
from .._operands.gathering import gather
from .._operands.geometry import DefaultAxis, one_axis, refuse_frames
from .._operands.pipeline import evaluate, fitted
from .._operands.spreading import strays_of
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


def running(row: Statistic, a: Any, domain: Prefixes, skipna: bool, dtype: Any = None) -> Array:
    """For those that NumPy lacks: extremes, and all within groups. They keep their container."""
    caller = f"cum{row.name}"
    if type(domain.axis) is DefaultAxis:
        refuse_frames(caller, a)
    if is_frame(a) and is_down_the_rows(domain.axis) and len(places_by_dtype(a)) > 1:
        return each_dtype(partial(running, row, domain=domain, skipna=skipna, dtype=dtype), a)  # type: ignore[no-any-return]
    operand = gather(caller, (a,), domain.axis)
    if domain.partition:
        domain = fitted(caller, domain, operand)
    else:
        domain = prefixes_of(operand, domain.axis)
    if dtype is not None:
        row, operand = in_dtype(row, operand, dtype), in_own_dtype(operand)
    (found,) = evaluate(as_operation((row,), skipna), operand, domain)
    wrapping = hiding_strays(operand, domain)
    host, _, hidden, *_ = wrapping
    if host is None or found.ndim != operand.values.ndim:
        return still_masked(found, wrapping)
    found = labelled(found, host, row.units)
    has_na = is_pandas(found) and hidden is not None  # among wide integers
    return found.convert_dtypes().mask(hidden) if has_na else found  # type: ignore[no-any-return]


def in_dtype(row: Statistic, operand: Operand, dtype: Any) -> Statistic:
    try:
        return with_result(row, operand, dtype)
    except NoKernel as reason:
        raise TypeError(f"cum{row.name} cannot take this input: {reason}") from None


def with_result(row: Statistic, operand: Operand, dtype: Any, out: Any = None) -> Statistic:
    if operand.is_dated:
        raise NoKernel("no kernel accumulates dates in another dtype")
    result = computed_dtype(row, native(operand.values.dtype), dtype, out)
    if result.kind not in "iuf":
        raise NoKernel(f"no kernel accumulates {operand.values.dtype} in {result}")
    return variant(row, result=always(result))


def hiding_strays(operand: Operand, domain: Prefixes) -> Wrapping:
    """Its wrapping, whose mask, if it has one, takes in the values that have no group."""
    wrapping, values = operand.wrapping, operand.values
    if wrapping.masker is None or (strays := strays_of(domain, values.ndim)) is None:
        return wrapping
    hidden = expanded(strays, values.shape, [values, strays])
    return wrapping._replace(hidden=hidden if wrapping.hidden is None else hidden | wrapping.hidden)


def still_masked(found: Array, wrapping: Wrapping) -> Array:
    """As in numpy.ma.cumsum, the masked values stay so."""
    if wrapping.masker is None:
        return found
    hidden = wrapping.hidden
    kept = np.ma.nomask if hidden is None else hidden.reshape(found.shape).copy()
    return masked(found, kept, wrapping)  # type: ignore[no-any-return]


def prefixes_of(operand: Operand, axis: Any) -> Prefixes:
    """A scalar counts as one value along one axis."""
    number = None if axis is None else one_axis(axis, max(operand.values.ndim, 1))
    return Prefixes(number if operand.values.ndim else None)
