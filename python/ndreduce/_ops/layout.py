"""Arrays as the engine's reader of whole slices takes them: with few axes, the kept first."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from .._core.dtypes import Array, DType, Shape
from .reduce.plans import CACHED_PLANS

Record = TypeVar("Record", bound=NamedTuple)

SHORT = 16  # an axis of less makes poor tiles


def aligned(record: Record) -> Record:
    """The arrays of a record that was sent to a cluster's worker may lie anywhere in a message."""
    for name, field in zip(record._fields, record, strict=True):
        if type(field) is np.ndarray and not field.flags.aligned:
            record = record._replace(**{name: field.copy()})
    return record


def outermost_first(array: Array, axes: Sequence[int]) -> list[int]:
    return sorted(axes, key=lambda axis: -abs(array.strides[axis]))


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
        return merged_shape([shape[axis] for axis in axes], [*own, *more])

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


def merged_shape(shape: Sequence[int], strides: Sequence[Sequence[int]]) -> list[int]:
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
