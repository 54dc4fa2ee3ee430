"""The path of every moving statistic: check the arguments, and run it at once or on Dask."""

from functools import partial
from typing import Any

import numpy as np

from .._core.dtypes import FLOAT64, Array, DType, inexact
from .._core.statistics import STATISTICS
from .._graph.refusals import unsupported
from .._inputs.arguments import as_integer
from .._inputs.containers import Operand, adapt, is_traced
from .._inputs.geometry import one_axis
from .._inputs.operands import shared_mask
from .._run.broadcasting import broadcast_all, same_shape
from .._run.lazy import is_lazy
from .._run.moving import Mover, Span, move_array, move_order, move_row


def move(
    name: str, a: Any, window: Any, min_count: Any, axis: Any, center: bool, ddof: Any = 0
) -> Array:
    """A row of the table."""
    row = STATISTICS[name]
    mover: Mover = partial(move_row, name, as_integer("ddof", ddof))
    if row.question:
        mover = partial(move_order, row.question)
    return move_any(f"move_{name}", mover, (a,), window, min_count, axis, center, row.locates)


def move_any(
    caller: str,
    mover: Mover,
    inputs: tuple[Any, ...],
    window: Any,
    min_count: Any,
    axis: Any,
    center: bool,
    locates: bool = False,
) -> Array:
    window = as_integer("window", window, least=1)
    min_count = window if min_count is None else as_integer("min_count", min_count, least=1)
    if min_count > window:
        raise ValueError(f"min_count must be at most the window, {window}, not {min_count}")
    operands = [adapt(caller, each) for each in inputs]
    for name, (array, _, _) in zip("ab", operands, strict=False):
        if is_traced(array):
            raise unsupported(caller)
        if array.dtype.kind == "c":
            raise TypeError(f"{caller} takes real values, and {name} is {array.dtype}")
    arrays, mask = [each.data for each in operands], shared_mask(operands)
    common = arrays[0].dtype if len(arrays) == 1 else np.result_type(*(x.dtype for x in arrays))
    arrays = broadcast_all(arrays if mask is None else [*arrays, mask])
    before, after = (window // 2, (window - 1) // 2) if center else (window - 1, 0)
    span = Span(one_axis(axis, arrays[0].ndim), before, after, min_count)
    dtype = result_dtype(common, window if locates else 0)
    function = partial(move_array, mover, span, dtype, mask is not None)
    if is_lazy(arrays[0]):
        from .._run.dask_moving import move_lazily

        return rewrapped(move_lazily(function, arrays, span, dtype), inputs, operands)
    return rewrapped(function(*arrays), inputs, operands)


def rewrapped(result: Array, inputs: tuple[Any, ...], operands: list[Operand]) -> Array:
    """In the first container among the inputs that can hold it."""
    for given, (data, _, rewrap) in zip(inputs, operands, strict=True):
        if given is not data and is_lazy(data) == is_lazy(result) and same_shape(data, result):
            wrapped = rewrap(result)
            if wrapped is not result:
                return wrapped
    return result


def result_dtype(dtype: DType, farthest: int) -> DType:
    """It must hold a position that far from a window's end."""
    exact = dtype.kind != "f" or farthest <= 2 ** (np.finfo(dtype).nmant + 1)
    return inexact(dtype) if exact else FLOAT64
