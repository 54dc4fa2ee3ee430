"""Arrays as the engine's reader of whole slices takes them: with few axes, the kept first."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .. import _native
from .._core.dtypes import FLOAT64, Array, DType, for_loading
from .._core.masks import load_mask
from .._core.tape import Instruction, Tape
from .centering import distance
from .plans import CACHED_PLANS, compile_tape

SHORT = 16  # an axis of less makes poor tiles


class Sliced(NamedTuple):
    """The others broadcast against the values."""

    values: Array
    mask: Array | None = None
    weights: Array | None = None
    origin: Array | None = None  # of 64-bit integers, to measure them from

    def arrays(self) -> tuple[Array, ...]:
        shape = self.values.shape
        present = (array for array in self if array is not None)
        return tuple(a if a.shape == shape else np.broadcast_to(a, shape) for a in present)

    def program(self, loaded: DType) -> _native.Program:
        return plan_loading(loaded, *(None if a is None else for_loading(a.dtype) for a in self))


@lru_cache(CACHED_PLANS)
def plan_loading(
    loaded: DType, dtype: DType, mask: DType | None, weights: DType | None, origin: DType | None
) -> _native.Program:
    tape = Tape()
    planes = [tape.load(dtype)]
    if mask is not None:
        planes.append(load_mask(tape, mask))
    if weights is not None:
        planes.append(tape.cast(tape.load(weights), FLOAT64))
    if origin is not None:
        planes[0] = offset(tape, planes[0], tape.load(origin))
    planes[0] = tape.cast(planes[0], loaded)
    for plane in planes:  # last, so that no register is used again
        tape.add(Instruction("store", (plane,), tape.dtype(plane)))
    return compile_tape(tape)


def offset(tape: Tape, x: int, origin: int) -> int:
    """The difference of two integers as a double, rounded once."""
    size = tape.cast(distance(tape, x, origin), FLOAT64)
    choice = tape.call(np.less, x, origin), tape.call(np.negative, size), size
    return tape.add(Instruction("select", choice, FLOAT64))


def outermost_first(array: Array, axes: Sequence[int]) -> list[int]:
    return sorted(axes, key=lambda axis: -abs(array.strides[axis]))


def kept_axes(array: Array, axes: Sequence[int]) -> list[int]:
    return [axis for axis in range(array.ndim) if axis not in axes]


def empty_answers(values: Array, axes: Sequence[int], answers: int, dtype: DType) -> Array:
    """With an axis for the answers, and then the kept ones, which lie as in the values."""
    kept = kept_axes(values, axes)
    order = outermost_first(values, kept)
    out = np.empty((answers, *(values.shape[axis] for axis in order)), dtype)
    return out.transpose(0, *(1 + order.index(axis) for axis in kept))


def arrange(
    arrays: Sequence[Array], axes: Sequence[int], out: Array, in_order: bool = False
) -> tuple[tuple[Array, ...], Array]:
    """Views with at least one kept and one reduced axis. `out` is as from empty_answers.

    With `in_order`, the values of a slice keep their row-major order.
    """
    kept = kept_axes(arrays[0], axes)
    order = outermost_first(arrays[0], kept)
    reduced = axes if in_order else outermost_first(arrays[0], axes)
    arrays = [a.transpose(*order, *reduced) for a in arrays]
    out = out.transpose(0, *(1 + kept.index(axis) for axis in order))
    shape, count = arrays[0].shape, len(kept)
    outer = merged(shape[:count], [out.strides[1:], *(a.strides for a in arrays)])
    inner = merged(shape[count:], [a.strides[count:] for a in arrays])
    outer_order = long_last(outer)
    inner_order = [len(outer) + i for i in (range(len(inner)) if in_order else long_last(inner))]
    return (
        tuple(a.reshape(outer + inner).transpose(outer_order + inner_order) for a in arrays),
        out.reshape(len(out), *outer).transpose(0, *(1 + i for i in outer_order)),
    )


def merged(shape: Sequence[int], strides: Sequence[Sequence[int]]) -> list[int]:
    """The shape with the fewest axes that views of arrays with these strides can have."""
    lengths: list[int] = []
    last = 0
    for axis, length in enumerate(shape):
        if length == 1:
            continue
        if lengths and all(each[last] == each[axis] * length for each in strides):
            lengths[-1] *= length
        else:
            lengths.append(length)
        last = axis
    return lengths or [1]


def long_last(shape: Sequence[int]) -> list[int]:
    """An order of axes that ends with the innermost, or if that is short, with a long one."""
    order = list(range(len(shape)))
    if shape[-1] < SHORT <= max(shape):
        order.append(order.pop(max(i for i in order if shape[i] >= SHORT)))
    return order
