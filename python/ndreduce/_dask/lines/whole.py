"""Gather whole lines into blocks of an ordinary size, and walk each as if it were the array."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..._core.domains import Gaps, Lines, Partition
from ..._core.dtypes import Array, DType
from ..._core.lazy import is_lazy
from ..._core.operand import Operand
from ..._ops.lines.axes import Selecting
from ..._ops.scans.prefixes import Scanning
from ..assembly import assembling
from ..chunks import chunked, chunked_like, outline_of, walk_block
from ..cuts import Cuts, chunks_after, cut_into, in_one_block
from ..exchange import along_one_axis, in_former_chunks, in_ordinary_blocks
from ..graphs import Index, from_graph, name_for

OUTPUTS = -1  # stands for the new axis of a kernel's outputs


def over_lines(
    name: str,
    task_at: Callable[[Index], Callable[..., Any]],
    arrays: Sequence[Any],
    cuts: Cuts,
    shown: Sequence[int],
    lengths: Mapping[int, Index],
    dtype: DType,
) -> Any:
    """The result has the axes that are shown. Those in `lengths` have those chunks, and the
    negative ones are new."""
    arrays, cuts = in_ordinary_blocks(arrays, cuts)
    blocks = chunks_after(cuts, arrays[0].chunks)
    chunks = tuple(lengths[i] if i in lengths else blocks[i] for i in shown)
    assert all(len(own) == 1 for i, own in enumerate(blocks) if i not in shown)
    tasks = {
        tuple(0 if i < 0 else index[i] for i in shown): task
        for index, task in assembling(task_at, arrays, cuts).items()
    }
    name = name_for("lines", name, chunks, *arrays)  # Dask's configuration has had its say
    return from_graph(name, chunks, dtype, tasks, {}, arrays)


def with_codes_last(task: Callable[..., Any], *blocks: Any) -> Any:
    """For a task that takes the codes first. Those that are known are simply part of the task."""
    return task(blocks[-1], *blocks[:-1])


def gather_lines(step: Selecting, operand: Operand, domain: Lines) -> list[Array]:
    axis, partition, _ = domain
    arrays, axis = along_one_axis(operand, axis)
    values, outline = arrays[0], outline_of(operand)
    cuts = in_one_block(values, [axis])
    if not partition:
        tasks = [partial(walk_block, step, outline, Lines(axis))]
        return [in_places(tasks, arrays, axis, cuts, step.dtype)]
    walk = partial(walk_in_groups, step, outline, axis, partition.size)
    if is_lazy(codes := partition.codes):
        arrays.append(chunked_like(domain.laid(codes, values.ndim), values.chunks))
        return [in_places([partial(with_codes_last, walk)], arrays, axis, cuts, step.dtype)]
    lengths = whole_groups(codes, values.chunks[axis])
    tasks = [partial(walk, each) for each in np.split(codes, np.cumsum(lengths)[:-1])]
    cuts = {axis: cut_into(values.chunks[axis], lengths)}
    return [in_places(tasks, arrays, axis, cuts, step.dtype)]


def whole_groups(codes: Array, chunks: Index) -> Index:
    """The lengths of stretches that share no group. At most one ends in each chunk."""
    if not len(codes):
        return (0,)
    distinct, lasts = np.unique(codes[::-1], return_index=True)
    stops = np.arange(1, len(codes) + 1)
    reached = np.where(codes < 0, stops, len(codes) - lasts[distinct.searchsorted(codes)])
    free = np.append(0, stops[np.maximum.accumulate(reached) == stops])
    chosen = np.union1d(0, free[free.searchsorted(np.cumsum(chunks), "right") - 1])
    return tuple(np.diff(chosen).tolist())


def walk_in_groups(
    step: Selecting, outline: Operand, axis: int, size: int, codes: Array, *blocks: Any
) -> Any:
    return walk_block(step, outline, Lines(axis, Partition(codes.reshape(-1), size)), *blocks)


def gather_gaps(step: Scanning, operand: Operand, domain: Gaps) -> list[Array]:
    arrays, axis = chunked(operand), domain.axis
    task = partial(walk_block, step, outline_of(operand), Gaps(axis, domain.x))
    return [in_places([task], arrays, axis, in_one_block(arrays[0], [axis]), step.dtype)]


def in_places(
    tasks: list[partial[Any]], arrays: list[Any], axis: int, cuts: Cuts, dtype: DType
) -> Any:
    """There is a task for each block along the axis. The result has the chunks of the values, so
    that it fits beside them in a Dataset."""
    name, values = name_for("places", tasks), arrays[0]
    every_axis = range(values.ndim)
    found = over_lines(name, lambda index: tasks[index[axis]], arrays, cuts, every_axis, {}, dtype)
    return in_former_chunks(found, values.chunks, axis)
