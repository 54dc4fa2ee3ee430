"""The passes of long_slices.py over the chunks as they are, for line kernels with few results.

Each pass has its own copy of the array's tasks, which waits for the pass before, or else Dask would
keep every chunk in memory from the first pass to the last.
"""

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

from .._core.dtypes import Array
from .._core.operand import Operand
from .._ops.float_mode import in_default_mode
from .._ops.layout import arrange, kept_axes, loader
from .._ops.lines.long_slices import Search, conclude
from .chunks import Chunks, Index, nothing, operand_in
from .merge import unchanged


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
    passes: int,
    outline: Operand,
    arrays: list[Any],
    axes: Index,
    report: Callable[[int], None] | None,
) -> Array:
    values, every_axis = arrays[0], tuple(range(arrays[0].ndim))
    shape = tuple(values.shape[i] for i in kept_axes(values, axes))
    progress: Any = Progress(search, {})
    for number in range(passes):
        wanted = (delayed(next_passes) if number else next_passes)(progress, shape)
        found = da.map_blocks(
            partial(pass_block, search, outline, values.chunks, axes),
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
    outline: Operand,
    chunks: Chunks,
    axes: Index,
    *blocks: Any,
    passes: dict[Index, Any],
    block_id: Index,
) -> dict[Index, Any]:
    """What the passes find in one chunk, for each slice that it has a part of."""
    operand = operand_in(outline, blocks)
    kept, found = kept_axes(operand.values, axes), {}
    starts = [sum(chunks[i][: block_id[i]]) for i in kept]
    arrays = [np.moveaxis(array, kept, range(len(kept))) for array in operand.whole_arrays()]
    for local in np.ndindex(arrays[0].shape[: len(kept)]):
        index = tuple(map(add, local, starts))
        if index in passes:
            part = [array[local] for array in arrays]
            views, _ = arrange(part, range(part[0].ndim), np.empty(1))
            found[index] = passes[index](loader(operand, search.keys), views)
    return found


def add_findings(blocks: Any, axis: Index, keepdims: bool) -> dict[Index, Any]:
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
