"""Merge a tree: the reducers summarise each chunk, and states merge in Dask's tree.

The blocks between the first task and the last are not arrays, so Dask must not concatenate them.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.core import flatten

from .. import _native
from .._core.domains import Axes
from .._core.dtypes import Array
from .._core.operand import Operand
from .._core.table.operation import Operation
from .._core.table.statistics import ROWS, SUM
from .._ops.float_mode import in_default_mode
from .._ops.groups.histograms import Binning
from .._ops.reduce.plans import Plan, Reducing
from .._ops.reduce.rows import reducing_all
from .._ops.reduce.states import (
    States,
    has_position,
    merge,
    positions,
    relocate,
    squeezed,
    state_plan,
)
from .assembly import joined
from .chunks import as_arrays, chunked, outline_of, walk_block
from .cuts import largest
from .graphs import Chunks, Index, nothing, packed, unpacked

SHARE = 4  # a task is to read so many times the bytes of the states that it makes
SMALL_STATES = 2**16  # bytes, which cost less than a task does


def merge_axes(step: Reducing, operand: Operand, domain: Axes) -> list[Any]:
    (plan, conclude, _), keepdims = step, domain.keepdims
    axes = _native.reduced_axes(domain.axis, operand.values.ndim)
    values, *others = thickened(plan, chunked(operand), axes)
    indexed = has_positions(plan)
    if indexed and any(math.isnan(values.shape[i]) for i in axes):
        *names, final = (row.name for row in ROWS if row.reducer and has_position(row.reducer))
        raise ValueError(
            f"{', '.join(names)} and {final} need the chunk sizes along the reduced axes; "
            "call compute_chunk_sizes() first"
        )

    first: Callable[..., Any]
    last: Callable[..., Any]
    if all(values.numblocks[i] == 1 for i in axes):  # states could be larger than the chunks
        first, last = partial(walk_block, step, outline_of(operand), domain), only_block
    else:
        first = partial(summarise_block, plan, axes, values.chunks if indexed else None)
        last = partial(conclude_blocks, step)
    blocks = da.map_blocks(
        first,
        values,
        *others,
        chunks=[(1,) * len(sizes) if i in axes else sizes for i, sizes in enumerate(values.chunks)],
        meta=nothing(values.ndim, bool),  # a stand-in that Dask can cast to any dtype
    )
    dtypes = plan.result_dtypes(conclude)
    meta = nothing(values.ndim if keepdims else values.ndim - len(axes), dtypes[0])
    results = da.reduction(
        blocks,
        unchanged,  # Dask fuses this step with the one before
        partial(tree_step, last, meta),
        axes,
        bool(keepdims),
        dtypes[0] if len(dtypes) == 1 else object,
        combine=partial(tree_step, merge_blocks, nothing(values.ndim, dtypes[0])),
        concatenate=False,
        name="ndreduce-merge",
        meta=meta,
    )
    return unpacked(results, dtypes)


def has_positions(plan: Plan) -> bool:
    return any(map(has_position, state_plan(plan).keys.values()))


def state_size(plan: Plan, values: Any) -> float:
    """As a number of values."""
    return float(state_plan(plan).state_bytes / values.dtype.itemsize)


def thickened(plan: Plan, arrays: list[Any], axes: Index) -> list[Any]:
    """Chunks that are smaller than their states, such as single scenes, are joined first."""
    values = arrays[0]
    results = largest(tuple(own for i, own in enumerate(values.chunks) if i not in axes))
    states = results * state_size(plan, values)
    if states >= largest(values.chunks) and states * values.dtype.itemsize > SMALL_STATES:
        return joined(arrays, axes, int(SHARE * states))
    return arrays


def summarise_block(
    plan: Plan, axes: Index, chunks: Chunks | None, *blocks: Any, block_id: Index
) -> States:
    """Given the chunks, positions are those in the whole array."""
    initial = not any(block_id[i] for i in axes)
    states = state_plan(plan).summarise(as_arrays(plan.tape.inputs, blocks), axes, initial)
    if chunks:
        place_in_array(states, [chunks[i] for i in axes], [block_id[i] for i in axes])
    return states


def place_in_array(states: States, chunks: Sequence[Index], block: Sequence[int]) -> None:
    """Their positions are those in one block, of these chunks."""
    own = [slice(sum(x[:i]), sum(x[: i + 1])) for x, i in zip(chunks, block, strict=True)]
    for column in positions(states):
        relocate(column, own, [*map(sum, chunks)])


def tree_step(
    step: Callable[..., Any],
    meta: Array,
    blocks: Any,
    axis: Index,
    keepdims: bool,
    computing_meta: bool = False,
) -> Any:
    """With array.query-planning, Dask calls each step to learn its meta, though it was given."""
    return meta if computing_meta else step(blocks, axis, keepdims)


def unchanged(block: Any, axis: Index, keepdims: bool) -> Any:
    return block


def only_block(blocks: Any, axis: Index, keepdims: bool) -> Any:
    (block,) = flatten([blocks])
    return block


def merge_blocks(blocks: Any, axis: Index, keepdims: bool) -> States:
    """The blocks are in nested lists, one level for each reduced axis."""
    states = merge(*flatten(blocks))
    return states if keepdims else squeezed(states, axis)


@in_default_mode
def conclude_blocks(step: Reducing, blocks: Any, axis: Index, keepdims: bool) -> Any:
    states = merge_blocks(blocks, axis, keepdims)
    return packed(step.conclude(*state_plan(step.plan).project(states, step.ddof)))


def merge_bins(step: Binning, operand: Operand, domain: Axes) -> list[Any]:
    """Each chunk has its own histogram, and those add up."""
    arrays, every_axis = chunked(operand), tuple(range(operand.values.ndim))
    counts = da.blockwise(
        partial(count_block, step, outline_of(operand), domain),
        (*every_axis, -1),
        *(item for array in arrays for item in (array, every_axis)),
        new_axes={-1: step.size},
        adjust_chunks=dict.fromkeys(domain.axis, 1),
        align_arrays=False,
        meta=nothing(len(every_axis) + 1, step.dtype(operand.weights)),
        token="ndreduce-histogram",
    )
    parts = Operand(counts)
    return merge_axes(reducing_all(Operation((SUM,)), parts.signature), parts, domain)


def count_block(step: Binning, outline: Operand, domain: Axes, *blocks: Any) -> Array:
    return np.expand_dims(walk_block(step, outline, domain, *blocks), domain.axis)
