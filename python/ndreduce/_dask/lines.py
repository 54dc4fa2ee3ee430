"""Gather whole lines into chunks, so that no task holds much more than one chunk of the input."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import dask.array as da

from .. import _native
from .._core.domains import Axes, Gaps, Groups, Lines, Partition
from .._core.dtypes import BOOL, FLOAT64, Array, native
from .._core.operand import Operand
from .._core.system import check_room
from .._ops.float_mode import in_default_mode
from .._ops.layout import kept_axes
from .._ops.lines.axes import Selecting, with_kept_dims
from .._ops.lines.long_slices import Search
from .._ops.lines.marks import Marked, Marking, outside
from .._ops.scans.prefixes import Scanning
from .chunks import (
    UNKNOWN_CHUNKS,
    Index,
    chunked,
    chunked_like,
    flattened,
    in_full,
    nothing,
    operand_in,
    outline_of,
    walk_block,
)
from .passes import in_passes

FEW_RESULTS = 8  # for which passes over the chunks cost less than moving the data
MOST_RESULTS = 256  # that are still few, if a slice is larger than a chunk


def gather_axes(step: Selecting, operand: Operand, domain: Axes) -> list[Array]:
    values = da.asarray(operand.values)
    axes = _native.reduced_axes(domain.axis, values.ndim)
    kept = kept_axes(values, axes)
    found = by_passes(step, operand, axes)
    if found is None:
        task = partial(walk_block, step, outline_of(operand), Axes(axes))
        found = over_lines(task, step, operand, axes, [-1, *kept], {-1: step.kernel.outputs})
    return [with_kept_dims(found, axes) if domain.keepdims else found]


def mark_chunks(step: Marking, operand: Operand, domain: Axes) -> Marked:
    """The marks have the chunks of the values, however the bounds are found."""
    (outputs,) = gather_axes(Selecting(step.kernel, FLOAT64), operand, Axes(domain.axis, True))
    values, *_ = arrays = chunked(operand)
    every_axis, ends = (
        tuple(range(values.ndim)),
        [chunked_like(outputs[i], values.chunks) for i in (0, 1)],
    )
    marks = da.blockwise(
        partial(mark_block, outline_of(operand)),
        every_axis,
        *(item for array in (*arrays, *ends) for item in (array, every_axis)),
        align_arrays=False,
        meta=nothing(values.ndim, BOOL),
        token="ndreduce-marks",
    )
    return Marked(marks, outputs, values)


@in_default_mode
def mark_block(outline: Operand, *blocks: Any) -> Array:
    return outside(operand_in(outline, blocks[:-2]), *blocks[-2:])


def by_passes(step: Selecting, operand: Operand, axes: Index) -> Array | None:
    """None if it is better to gather the lines."""
    values, *_ = arrays = chunked(operand)
    if all(values.numblocks[i] == 1 for i in axes) or not step.kernel.passes:
        return None
    kept = kept_axes(values, axes)
    results = math.prod(values.shape[i] for i in kept)
    large = values.size > results * math.prod(map(max, values.chunks))
    if not 0 < results <= (MOST_RESULTS if large else FEW_RESULTS):
        return None
    keys = step.kernel.key_dtype(native(values.dtype), step.dtype)
    search = Search(step.kernel, keys, step.dtype, operand.weights is not None, samples=False)
    if (passes := search.most_passes()) is not None:
        return in_passes(search, passes, outline_of(operand), arrays, axes, step.report)
    if not kept:
        raise ValueError("maxiters must be given to clip all of a Dask array")
    return None


def gather_groups(step: Selecting, operand: Operand, groups: Groups) -> list[Array]:
    (codes, axes), size = groups.ascending(), groups.partition.size
    shown = kept_axes(operand.values, axes)
    shown.insert(groups.place, -2)
    task = partial(select_groups_of_block, step, outline_of(operand), axes, size)
    whole = da.asarray(codes).rechunk(-1)
    new_axes = {-1: step.kernel.outputs, -2: size}
    found: Any = over_lines(task, step, operand, axes, [-1, *shown], new_axes, whole, axes)
    check_room(math.prod(map(max, found.chunks)) * step.dtype.itemsize)
    return [found]


def select_groups_of_block(
    step: Selecting, outline: Operand, axes: Index, size: int, codes: Array, *blocks: Any
) -> Any:
    return walk_block(step, outline, Groups(axes, Partition(codes, size)), *blocks)


def gather_lines(step: Selecting, operand: Operand, domain: Lines) -> list[Array]:
    axis, partition, _ = domain
    if axis is None:
        operand, axis = operand.with_arrays(map(flattened, in_full(operand))), 0
    size, codes = None, cast(Any, (None, None))
    if partition:
        size, codes = partition.size, (da.asarray(partition.codes).rechunk(-1), (axis,))
    task = partial(place_lines_of_block, step, outline_of(operand), axis, size)
    return [along_axis(task, step, operand, axis, *codes)]


def place_lines_of_block(
    step: Selecting, outline: Operand, axis: int, size: int | None, codes: Any, *blocks: Any
) -> Any:
    partition = None if size is None else Partition(codes, size)
    return walk_block(step, outline, Lines(axis, partition), *blocks)


def gather_gaps(step: Scanning, operand: Operand, domain: Gaps) -> list[Array]:
    task = partial(walk_block, step, outline_of(operand), Gaps(domain.axis, domain.x))
    return [along_axis(task, step, operand, domain.axis)]


def along_axis(
    task: Callable[..., Array],
    step: Selecting | Scanning,
    operand: Operand,
    axis: int,
    *leading: Any,
) -> Any:
    """The result has the chunks of the values, so that it fits beside them in a Dataset."""
    values = da.asarray(operand.values)
    found: Any = over_lines(task, step, operand, (axis,), range(values.ndim), {}, *leading)
    return found if values.numblocks[axis] == 1 else found.rechunk(values.chunks)


def over_lines(
    task: Callable[..., Array],
    step: Selecting | Scanning,
    operand: Operand,
    axes: Index,
    shown: Sequence[int],
    new_axes: dict[int, int],
    *leading: Any,
) -> Array:
    """The result has the axes shown, of which new ones are negative. The rest is blockwise's."""
    values = da.asarray(operand.values)
    if any(values.numblocks[i] > 1 for i in axes):
        if math.isnan(values.size):
            raise ValueError(UNKNOWN_CHUNKS)
        values = lengthened(values, dict.fromkeys(axes, -1))
    every_axis = tuple(range(values.ndim))
    result: Array = da.blockwise(
        task,
        tuple(shown),
        *leading,
        *(item for array in chunked(operand, values) for item in (array, every_axis)),
        new_axes=new_axes,
        align_arrays=False,
        concatenate=True,
        meta=nothing(len(shown), step.dtype),
        token="ndreduce-lines",
    )
    return result


def lengthened(values: Any, along: dict[int, Any]) -> Any:
    """In those chunks along some axes, and cut along the others so that no chunk need grow."""
    wanted = tuple(along.get(i, "auto" if values.size else -1) for i in range(values.ndim))
    limit = max(math.prod(map(max, values.chunks)), 1) * values.dtype.itemsize
    return values.rechunk(wanted, block_size_limit=limit)
