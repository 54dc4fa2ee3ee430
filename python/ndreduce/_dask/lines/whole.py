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
from ..chunks import chunked, chunked_like, in_full, outline_of, walk_block
from ..cuts import Cuts, chunks_after, cut_into, in_one_block
from ..exchange import flattened, in_former_chunks, in_ordinary_blocks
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
    tasks = {
        tuple(0 if i < 0 else index[i] for i in shown): task
        for index, task in assembling(task_at, arrays, cuts).items()
    }
    name = name_for("lines", name, chunks, *arrays)  # Dask's configuration has had its say
    return from_graph(name, chunks, dtype, tasks, {}, arrays)


def gather_lines(step: Selecting, operand: Operand, domain: Lines) -> list[Array]:
    axis, partition, _ = domain
    arrays, axis = (flattened(in_full(operand)), 0) if axis is None else (chunked(operand), axis)
    values, size = arrays[0], None
    cuts = in_one_block(values, [axis])
    if partition:
        arrays.append(chunked_like(domain.laid(partition.codes, values.ndim), values.chunks))
        size = partition.size
    if partition and not is_lazy(partition.codes):
        own = values.chunks[axis]
        cuts = {axis: cut_into(own, whole_groups(partition.codes, own))}
    task = partial(place_lines_of_block, step, outline_of(operand), axis, size)
    return [in_places(task, arrays, axis, cuts, step.dtype)]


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


def place_lines_of_block(
    step: Selecting, outline: Operand, axis: int, size: int | None, *blocks: Any
) -> Any:
    """With a number of groups, the last block is of their codes."""
    if size is None:
        return walk_block(step, outline, Lines(axis), *blocks)
    partition = Partition(blocks[-1].reshape(-1), size)
    return walk_block(step, outline, Lines(axis, partition), *blocks[:-1])


def gather_gaps(step: Scanning, operand: Operand, domain: Gaps) -> list[Array]:
    arrays, axis = chunked(operand), domain.axis
    task = partial(walk_block, step, outline_of(operand), Gaps(axis, domain.x))
    return [in_places(task, arrays, axis, in_one_block(arrays[0], [axis]), step.dtype)]


def in_places(
    task: Callable[..., Array], arrays: list[Any], axis: int, cuts: Cuts, dtype: DType
) -> Any:
    """The result has the chunks of the values, so that it fits beside them in a Dataset."""
    name, values = name_for("places", task), arrays[0]
    found = over_lines(name, lambda _: task, arrays, cuts, range(values.ndim), {}, dtype)
    return in_former_chunks(found, values.chunks, axis)
