"""Arrays as the engine's reader of whole slices takes them: with few axes, the kept first."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .. import _native
from .._core.dtypes import FLOAT64, Array, DType, is_long, native
from .._core.line import LineKernel
from .._core.masks import load_mask
from .._core.operand import Operand
from .._core.table.values import distance
from .._core.tape import Instruction, Tape
from .reduce.plans import CACHED_PLANS, compile_tape

Record = TypeVar("Record", bound=NamedTuple)
Shape = tuple[int, ...]

SHORT = 16  # an axis of less makes poor tiles


def loader(operand: Operand, loaded: DType) -> _native.Program:
    """The tape that gives the values in that dtype, any mask, and a partner or weights as doubles.

    Any extras are the origins that the variables of 64-bit integers are measured from.
    """
    return plan_loading(operand.signature[:4], bool(operand.extras), loaded)


def key_loader(kernel: LineKernel, operand: Operand, result: DType) -> _native.Program:
    """The one that gives a line kernel its keys."""
    return loader(operand, kernel.key_dtype(native(operand.values.dtype), result))


@lru_cache(CACHED_PLANS)
def plan_loading(dtypes: tuple[Any, ...], has_origins: bool, loaded: DType) -> _native.Program:
    tape = Tape()
    for plane in load_planes(tape, dtypes, has_origins, loaded):  # last, so no register is reused
        tape.add(Instruction("store", (plane,), tape.dtype(plane)))
    return compile_tape(tape)


def load_planes(tape: Tape, dtypes: Sequence[Any], has_origins: bool, loaded: DType) -> list[int]:
    """The dtypes are the first four fields of a Signature."""
    dtype, mask, *others = dtypes
    planes = [tape.load(dtype)]
    masks = [] if mask is None else [load_mask(tape, mask)]
    planes += [tape.load(other) for other in others if other is not None]
    for i, plane in enumerate(planes):
        if has_origins and is_long(tape.dtype(plane)):
            plane = offset(tape, plane, tape.load(tape.dtype(plane)))
        planes[i] = tape.cast(plane, FLOAT64 if i else loaded)
    return [planes[0], *masks, *planes[1:]]


def offset(tape: Tape, x: int, origin: int) -> int:
    """The difference of two integers as a double, rounded once."""
    size = tape.cast(distance(tape, x, origin), FLOAT64)
    choice = tape.call(np.less, x, origin), tape.call(np.negative, size), size
    return tape.add(Instruction("select", choice, FLOAT64))


def aligned(record: Record) -> Record:
    """The arrays of a record that was sent to a cluster's worker may lie anywhere in a message."""
    for name, field in zip(record._fields, record, strict=True):
        if type(field) is np.ndarray and not field.flags.aligned:
            record = record._replace(**{name: field.copy()})
    return record


def outermost_first(array: Array, axes: Sequence[int]) -> list[int]:
    return sorted(axes, key=lambda axis: -abs(array.strides[axis]))


def moved(array: Array, axis: int, to: int) -> Array:
    """numpy.moveaxis of one axis that is known to exist, in a tenth of the time."""
    order = [*range(array.ndim)]
    order.insert(to % array.ndim, order.pop(axis))
    return array.transpose(order)


def kept_axes(array: Array, axes: Sequence[int]) -> list[int]:
    return [axis for axis in range(array.ndim) if axis not in axes]


def empty_outputs(values: Array, axes: Sequence[int], outputs: int, dtype: DType) -> Array:
    """With an axis for the outputs, and then the kept ones, which lie as in the values."""
    kept = kept_axes(values, axes)
    if len(kept) < 2:
        return np.empty((outputs, *[values.shape[axis] for axis in kept]), dtype)
    order = outermost_first(values, kept)
    out = np.empty((outputs, *(values.shape[axis] for axis in order)), dtype)
    return out.transpose(0, *(1 + order.index(axis) for axis in kept))


def arrange(
    arrays: Sequence[Array], axes: Sequence[int], out: Array, in_order: bool = False
) -> tuple[tuple[Array, ...], Array]:
    """Views with at least one kept and one reduced axis. `out` is as from empty_outputs.

    With `in_order`, the values of a slice keep their row-major order.
    """
    strides = out.strides[1:], *[each.strides for each in arrays]
    values, results = plan_views(arrays[0].shape, strides, tuple(axes), len(out), in_order)
    return tuple(map(values.of, arrays)), results.of(out)


class View(NamedTuple):
    """The axes are put in order, merged, and put in order again."""

    first: Sequence[int]
    shape: Sequence[int]
    second: Sequence[int]

    def of(self, array: Array) -> Array:
        return array.transpose(self.first).reshape(self.shape).transpose(self.second)


@lru_cache(CACHED_PLANS)
def plan_views(
    shape: Shape, strides: tuple[Shape, ...], axes: Shape, outputs: int, in_order: bool
) -> tuple[View, View]:
    """Of the arrays and of the results. The first strides are those of the results' kept axes."""
    of_results, *of_arrays = strides
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    order = sorted(kept, key=lambda axis: -abs(of_arrays[0][axis]))
    reduced = axes if in_order else sorted(axes, key=lambda axis: -abs(of_arrays[0][axis]))

    def along(axes: Sequence[int], *more: Sequence[int]) -> list[int]:
        own = [[each[axis] for axis in axes] for each in of_arrays]
        return merged([shape[axis] for axis in axes], [*own, *more])

    places = [*map(kept.index, order)]
    outer, inner = along(order, [of_results[i] for i in places]), along(reduced)
    outer_order = long_last(outer)
    inner_order = [len(outer) + i for i in (range(len(inner)) if in_order else long_last(inner))]
    return (
        View((*order, *reduced), outer + inner, outer_order + inner_order),
        View((0, *(1 + i for i in places)), (outputs, *outer), (0, *(1 + i for i in outer_order))),
    )


def each_slice(arrays: Sequence[Array], out: Array) -> Iterator[tuple[tuple[Array, ...], Array]]:
    """Of what `arrange` gives: the arrays of one slice, with a kept axis of 1, and its outputs."""
    for index in np.ndindex(out.shape[1:]):
        yield tuple(array[index][None] for array in arrays), out[:, *index]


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
    """An order of axes that ends with the innermost, or if that is short, with a longer one."""
    order = list(range(len(shape)))
    enough = min(SHORT, max(shape))
    order.append(order.pop(max(i for i in order if shape[i] >= enough)))
    return order
