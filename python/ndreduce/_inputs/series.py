"""The inputs of a function that gives a result for each of their values."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._core.dtypes import Array, DType
from .._graph.refusals import unsupported
from .._graph.tracing import is_traced
from .._run.broadcasting import broadcast_all, same_shape
from .._run.lazy import is_lazy
from .alignment import check_axis_of
from .containers import Operand, adapt_widened
from .geometry import one_axis, refuse_frames
from .operands import met, shared_mask
from .units import Powers
from .wrapping import restored


class DefaultAxis(int):
    """An axis that the caller left out."""


LAST: int = DefaultAxis(-1)


class Series(NamedTuple):
    arrays: list[Array]  # broadcast to one shape, as is the mask
    mask: Array | None
    axis: int
    dtype: DType  # to which they promote
    rewrap: Callable[[Array, Powers], Array]


def series_of(caller: str, inputs: tuple[Any, ...], axis: Any, locates: bool = False) -> Series:
    if type(axis) is DefaultAxis:
        refuse_frames(caller, *inputs)
    for each in inputs:
        check_axis_of(each, axis)
    operands = [adapt_widened(caller, each) for each in inputs]
    axis = one_axis(axis, max(each.data.ndim for each in operands))
    if len(operands) > 1:
        operands, _ = met(inputs, operands, axis)
    if locates:  # bfloat16 would round a position
        operands = [
            each._replace(wrapping=each.wrapping._replace(narrow=None)) for each in operands
        ]
    for name, (array, _, _) in zip("ab", operands, strict=False):
        if is_traced(array):
            raise unsupported(caller)
        if array.dtype.kind == "c":
            raise TypeError(f"{caller} takes real values, and {name} is {array.dtype}")
    arrays, mask = [each.data for each in operands], shared_mask(operands)
    dtype = arrays[0].dtype if len(arrays) == 1 else np.result_type(*(x.dtype for x in arrays))
    arrays = [*broadcast_all(arrays if mask is None else [*arrays, mask])]
    mask = None if mask is None else arrays.pop()
    return Series(arrays, mask, axis, dtype, partial(rewrapped, operands))


def rewrapped(operands: list[Operand], result: Array, powers: Powers) -> Array:
    """In the first container among the inputs that can hold it."""
    result = restored(result, [each.wrapping for each in operands], powers)
    for data, _, wrapping in operands:
        if is_lazy(data) == is_lazy(result) and same_shape(data, result):
            wrapped: Array = wrapping.like(result, powers)
            if wrapped is not result:
                return wrapped
    return result
