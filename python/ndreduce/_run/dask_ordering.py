"""Order statistics of Dask arrays: exact, and with no task that holds more than a few chunks.

Many results are found in chunks that hold whole slices. For a few, the passes of long_slices.py go
over the chunks as they are. Each pass has its own copy of the array's tasks, which waits for the
pass before, or else Dask would keep every chunk in memory from the first pass to the last.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any

import dask.array as da
import numpy as np
from dask import delayed
from dask.core import flatten
from dask.graph_manipulation import bind

from .._core.dtypes import Array, DType, native
from .._core.order import LineKernel
from .dask import Axes, chunked_like, nothing, unchanged
from .dask_slices import Roles, as_sliced, chunked, roles_of
from .float_mode import in_default_mode
from .long_slices import Search, conclude, has_passes
from .slices import Sliced, arrange, kept_axes

FEW_RESULTS = 8
MOST_RESULTS = 256  # that are still few, if a slice is larger than a chunk

Index = tuple[int, ...]  # of a slice, along the kept axes


def answer_lazily(
    question: LineKernel,
    sliced: Sliced,
    axes: Axes,
    dtype: DType,
    report: Callable[[int], None] | None,
    answer_block: Callable[..., Array],
) -> Array:
    values, *_ = arrays = chunked(sliced)
    kept = kept_axes(values, axes)
    roles = roles_of(sliced)
    if any(values.numblocks[i] > 1 for i in axes):
        results, chunk = math.prod(values.shape[i] for i in kept), math.prod(values.chunksize)
        large = values.size > results * chunk
        if 0 < results <= (MOST_RESULTS if large else FEW_RESULTS) and has_passes(question):
            keys = question.key_dtype(native(values.dtype), dtype)
            search = Search(question, keys, dtype, sliced.weights is not None, False)
            if search.most_passes() is not None:
                return in_passes(search, roles, arrays, axes, report)
            if not kept:
                raise ValueError("maxiters must be given to clip all of a Dask array")
        if math.isnan(values.size):
            raise ValueError("this needs the chunk sizes; call compute_chunk_sizes() first")
        wanted = [-1 if i in axes or not values.size else "auto" for i in range(values.ndim)]
        values = values.rechunk(tuple(wanted), block_size_limit=max(chunk, 1) * values.itemsize)
        arrays = [values, *(chunked_like(other, values.chunks) for other in arrays[1:])]
    task = partial(
        of_blocks, partial(answer_block, question, axes=axes, dtype=dtype, report=report)
    )
    every_axis = tuple(range(values.ndim))
    result: Array = da.blockwise(
        partial(task, roles),
        (-1, *kept),
        *(item for array in arrays for item in (array, every_axis)),
        new_axes={-1: question.outputs},
        align_arrays=False,
        concatenate=True,
        meta=nothing(1 + len(kept), dtype),
        token="ndreduce-order",
    )
    return result


def of_blocks(answer: Callable[..., Array], roles: Roles, *blocks: Any) -> Array:
    return answer(as_sliced(roles, blocks))


@dataclass(frozen=True)
class Progress:
    """A generator cannot go from task to task, so each task replays what the passes have found."""

    search: Search
    found: dict[Index, tuple[Any, ...]]

    def replay(self, index: Index) -> Any:
        """The slice's next pass, or else a tuple of its answers and faults."""
        passes = self.search.answers()
        try:
            for found in (None, *self.found.get(index, ())):
                wanted = passes.send(found)
        except StopIteration as end:
            return end.value
        return wanted


def in_passes(
    search: Search,
    roles: Roles,
    arrays: list[Any],
    axes: Axes,
    report: Callable[[int], None] | None,
) -> Array:
    values, every_axis = arrays[0], tuple(range(arrays[0].ndim))
    shape = tuple(values.shape[i] for i in kept_axes(values, axes))
    progress: Any = Progress(search, {})
    for number in range(search.most_passes() or 0):
        wanted = (delayed(next_passes) if number else next_passes)(progress, shape)
        found = da.map_blocks(
            partial(pass_block, search, roles, values.chunks, axes),
            *(bind(arrays, wanted) if number else arrays),
            passes=wanted,
            chunks=[(1,) * count for count in values.numblocks],
            meta=nothing(values.ndim, bool),
        )
        total = da.reduction(
            found,
            unchanged,
            add_findings,
            every_axis,
            dtype=object,
            concatenate=False,
            meta=np.zeros((), object),
            name="ndreduce-add",
        )
        progress = delayed(advanced)(progress, total.to_delayed(optimize_graph=False)[()])
    final = delayed(finished)(progress, shape, report)
    result: Array = da.from_delayed(final, (search.kernel.outputs, *shape), search.result)
    return result


@in_default_mode
def next_passes(progress: Progress, shape: Index) -> dict[Index, Any]:
    wanted = {index: progress.replay(index) for index in np.ndindex(shape)}
    return {index: each for index, each in wanted.items() if callable(each)}


def pass_block(
    search: Search,
    roles: Roles,
    chunks: tuple[tuple[int, ...], ...],
    axes: Axes,
    *blocks: Any,
    passes: dict[Index, Any],
    block_id: Index,
) -> dict[Index, Any]:
    """What the passes find in one chunk, for each slice that it has a part of."""
    sliced = as_sliced(roles, blocks)
    kept, found = kept_axes(sliced.values, axes), {}
    starts = [sum(chunks[i][: block_id[i]]) for i in kept]
    arrays = [np.moveaxis(array, kept, range(len(kept))) for array in sliced.arrays()]
    for local in np.ndindex(arrays[0].shape[: len(kept)]):
        index = tuple(map(add, local, starts))
        if index in passes:
            part = [array[local] for array in arrays]
            views, _ = arrange(part, range(part[0].ndim), np.empty(1))
            found[index] = passes[index](sliced.program(search.keys), views)
    return found


def add_findings(blocks: Any, axis: Axes, keepdims: bool) -> dict[Index, Any]:
    total: dict[Index, Any] = {}
    for block in flatten([blocks]):
        for index, found in block.items():
            total[index] = tuple(map(add, total[index], found)) if index in total else found
    return total


def advanced(progress: Progress, found: dict[Index, Any]) -> Progress:
    longer = {index: (*progress.found.get(index, ()), new) for index, new in found.items()}
    return Progress(progress.search, progress.found | longer)


@in_default_mode
def finished(progress: Progress, shape: Index, report: Callable[[int], None] | None) -> Array:
    out, faults = np.empty((progress.search.kernel.outputs, *shape), progress.search.result), 0
    for index in np.ndindex(shape):
        out[:, *index], found = progress.replay(index)
        faults |= found
    conclude(faults, report)
    return out
