"""The path of every median, quantile and percentile that has NumPy's signature."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import _native
from .._core.blockwise import checked
from .._core.domains import Axes
from .._core.dtypes import NO_VALUE, PLAIN_ARRAYS, Array, native
from .._core.faults import NoKernel
from .._core.lazy import holds_lazy, is_lazy, is_traced
from .._core.line import LineKernel
from .._core.operand import Operand
from .._core.table.operation import Operation
from .._core.table.statistics import MIN, STATISTICS
from .._execute import run
from .._files.unread import is_unread
from .._operands.alignment import along_axes, check_axis_of, check_labels
from .._operands.arguments import as_axes
from .._operands.containers.adapter import for_numpy, unpack
from .._operands.containers.arrays import as_float32, hides_values
from .._operands.containers.files import is_large_variable
from .._operands.containers.frames import down_columns, goes_by_columns
from .._operands.containers.mixed_frames import exact_in_columns
from .._operands.containers.wrapping import masked, restored
from .._operands.pipeline import compute
from .._ops.float_mode import in_default_mode
from .._ops.lines.axes import Selecting
from .._ops.reduce.rows import reduce_here
from .arguments import deliver
from .fallback import drop_in
from .levels import as_quantiles, in_given_order
from .reductions.masked import empty_slices
from .reports import report, report_each_empty


def quiet_quantile(a: Any, q: Any, axis: Any, method: str, skipna: bool) -> Array:
    """For the accessors, whose hosts don't warn of a slice of only NaN. It may raise NoKernel."""
    return select_array("nan" * skipna + "quantile", a, axis, q=q, method=method, quiet=True)


@in_default_mode
@exact_in_columns
def select(function: str, a: Any, axis: Any, overwrite_input: Any, **options: Any) -> Array:
    if (weights := options.get("weights")) is not None:
        check_axis_of(a, axis)
        check_labels((a, weights), axis)
        if not is_large_variable(weights) and hides_values(for_numpy(weights)):
            raise TypeError("weights must be numbers, with no mask")
    if isinstance(out := options["out"], np.ndarray) and out.dtype.kind in "biu":
        if holds_lazy(a):
            raise TypeError(f"{function} cannot fill out= lazily")
        found = drop_in(function, select_container, a, axis, **options | {"out": None})
        return filled(function, "q" not in options, found, out)
    return drop_in(function, select_container, a, axis, **options)  # type: ignore[no-any-return]


def select_container(function: str, a: Any, axis: Any, **options: Any) -> Array:
    call: Callable[[Any], Array] = partial(select_array, function, axis=axis, **options)
    return down_columns(call, a) if goes_by_columns(a, axis, options) else call(a)


def select_array(
    function: str,
    a: Any,
    axis: Any,
    out: Any = None,
    keepdims: Any = False,
    q: Any = NO_VALUE,
    method: Any = "linear",
    weights: Any = None,
    quiet: bool = False,
) -> Array:
    skipna, is_median, operand = function.startswith("nan"), q is NO_VALUE, unpack(a, "median")
    values, wrapping, median = operand.values, operand.wrapping, STATISTICS["median"]
    if values.dtype.kind == "c" or not (values.size or is_lazy(values) or operand.is_dated):
        raise NoKernel("the values are complex, or there are none")
    if out is not None and type(out) not in PLAIN_ARRAYS:
        raise NoKernel("out is not a plain array in memory")
    if out is not None and is_lazy(values):
        raise TypeError(f"{function} cannot fill out= lazily")
    whole = 100 if function.endswith("percentile") else 1  # the q of the largest value
    row, places = (
        (median, ...) if is_median else as_quantiles(q, method, whole, weights is not None)
    )
    axes = as_axes(None if axis is None else normalize_axis_tuple(axis, values.ndim), keepdims)
    if weights is not None:
        operand = operand._replace(weights=as_weights(weights, operand, axes))

    faults: list[int] = []
    quiet = quiet or wrapping.masker is not None
    if operand.is_dated:
        (found,) = compute(Operation((row,), skipna), operand, axes)
    else:
        dtype = row.result(native(values.dtype))
        tell: Callable[[int], None] = partial(report, median, skipna)
        if dtype.kind != "f":
            tell = refuse_empty
        elif skipna and not any(map(is_lazy, operand.arrays())):
            tell = faults.append
        kernel = cast(LineKernel, row.line)._replace(skipna=skipna)
        (outputs,) = run(Selecting(kernel, dtype, None if quiet else tell), operand, axes)
        found = _native.pick(outputs, row.output)
    if faults or (skipna and operand.is_dated and not quiet and not is_lazy(found)):
        report_each_empty(median, found if is_median else found[0])
    result = found if is_median else in_given_order(found, places)
    if out is not None:
        return filled(function, is_median, result, out)
    if wrapping.masker is None:
        return restored(result, operand)
    hidden = empty_slices(operand, axes) | (skipna and result != result)
    if not is_lazy(result):
        hidden = np.broadcast_to(hidden, result.shape).copy()
    return masked(restored(result, operand), hidden, wrapping)  # type: ignore[no-any-return]


def as_weights(weights: Any, operand: Operand, axes: Axes) -> Array:
    """Lazy ones come back with the check of their signs among their tasks."""
    factors = unpack(weights)
    if factors.is_dated or factors.mask is not None:
        raise TypeError("weights must be numbers, with no mask")
    if factors.values.dtype.kind == "c":
        raise TypeError("weights must be real")
    if operand.is_dated:
        raise NoKernel("no kernel takes dates with weights")
    weights = along_axes(as_float32(factors.values), operand.values.shape, axes.axis)
    if is_unread(weights):
        return weights.checked(refuse_negative)  # type: ignore[no-any-return]
    return weights if is_traced(weights) else checked(refuse_negative, weights)[...]  # type: ignore[no-any-return]


def refuse_negative(weights: Array) -> None:
    if weights.size and reduce_here(Operation((MIN,), skipna=True), Operand(weights))[0] < 0:
        raise ValueError("Weights must be non-negative.")


def filled(function: str, is_median: bool, result: Any, out: Array) -> Array:
    """Nothing is truncated. NumPy's median and nan forms take integers, which whole results fit."""
    result, skipna = np.asanyarray(result), function.startswith("nan")
    if hides_values(result) and out.dtype.kind in "biu":
        raise TypeError(f"{function} has masked results, which an out of {out.dtype} would hide")
    if out.dtype.kind in "biu" and result.dtype.kind not in "biumM":
        with np.errstate(invalid="ignore"):
            if not (is_median or skipna) or (result.astype(out.dtype) != result).any():
                raise TypeError(
                    f"{function} would truncate its {result.dtype} result to fit an out of "
                    f'{out.dtype}; use a floating out, or a quantile by a method such as "nearest"'
                )
    if result.ndim == 0 and (skipna or not is_median):  # NumPy spreads it over any shape
        result = np.broadcast_to(result, out.shape)
    return deliver(function, result, out)


def refuse_empty(faults: int) -> None:
    """An integer cannot be NaN. The error has the type of NumPy's."""
    raise IndexError("cannot take a quantile of no values")
