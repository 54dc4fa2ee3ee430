"""Borrow: each chunk takes from the others just the values that its windows need."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.chunk import getitem

from ..._core.domains import Bounded, Bounds, Windows
from ..._core.dtypes import Array, DType
from ..._core.lazy import UNKNOWN_CHUNKS
from ..._core.operand import Operand
from ..._ops.windows.bounded import RollingReducers
from ..._ops.windows.bounded_lines import RollingLine
from ..._ops.windows.reducers import Sliding
from ..assembly import assembled, joined
from ..chunks import in_full, outline_of, walk_block
from ..cuts import WHOLE, cut_into, largest
from ..exchange import in_former_chunks, in_ordinary_blocks
from ..graphs import Graph, from_graph, name_for, name_in_keys, nothing, packed, unpacked
from .pieces import pieces_of

THICKNESS = 4  # chunks are joined up to so many windows, or most of the work would be done twice


def borrow_by_count(step: Sliding, operand: Operand, domain: Windows) -> list[Array]:
    values, *_ = inputs = in_full(operand)
    axis, before, after = domain
    task = partial(walk_block, step, outline_of(operand), domain)
    if values.numblocks[axis] == 1 or before + after == 0:
        return [da.map_blocks(task, *inputs, meta=nothing(values.ndim, step.dtype))]
    if math.isnan(length := values.shape[axis]):
        raise ValueError(UNKNOWN_CHUNKS)
    across = largest((*values.chunks[:axis], *values.chunks[axis + 1 :]))
    inputs = joined(inputs, [axis], THICKNESS * (before + after) * across)
    bounds = Bounds(min(before, length), min(after, length))
    name = name_for("moving", task, *inputs)
    (found,) = borrow(name, lambda _: task, inputs, axis, bounds, [step.dtype])
    return [in_former_chunks(found, values.chunks, axis)]


def borrow_by_bounds(
    step: RollingReducers | RollingLine, operand: Operand, domain: Bounded
) -> list[Array]:
    def task_for(own: Bounds) -> Callable[..., Any]:
        return partial(walk_block, step, outline, Bounded(axis, own))

    (axis, bounds, _), outline = domain, outline_of(operand)
    values, *_ = inputs = in_full(operand)
    name = name_for("rolling", repr(step), outline, axis, tuple(bounds), *inputs)
    results = borrow(name, task_for, inputs, axis, bounds, [dtype for _, dtype in step.parts])
    return [in_former_chunks(each, values.chunks, axis) for each in results]


def borrow(
    name: str,
    task_for: Callable[[Bounds], Callable[..., Any]],
    inputs: list[Any],
    axis: int,
    bounds: Bounds,
    dtypes: list[DType],
) -> list[Any]:
    """The task for a piece's bounds is given its values. The results may have longer chunks."""
    values = inputs[0]
    if not values.size:
        return [values.map_blocks(np.empty_like, x, meta=nothing(values.ndim, x)) for x in dtypes]
    pieces = pieces_of(bounds, lengths := values.chunks[axis])
    if len(pieces) < len(lengths):
        cut = cut_into(lengths, [each.own.stop - each.own.start for each in pieces])
        values, *_ = inputs = assembled(*in_ordinary_blocks(inputs, {axis: cut}))
        name = name_for("joined", name, values)
    names, tasks, cuts = [*map(name_in_keys, inputs)], Graph(), Graph()

    for index in np.ndindex(values.numblocks):
        sources, own, _, within = pieces[index[axis]]
        keys: list[list[Any]] = [[] for _ in names]
        for i, array in enumerate(names):
            for number, part in sources:
                key = array, *index[:axis], number, *index[axis + 1 :]
                if part is not WHOLE:  # a task of its own, so that only the part need travel
                    task = partial(getitem, index=(*[WHOLE] * axis, part)), key
                    cuts[key := (f"borrowed-{name}", *index, i, number)] = task
                keys[i].append(key)
        tasks[index] = partial(roll_block, task_for(within), axis, own), *keys
    return unpacked(from_graph(name, values.chunks, dtypes[0], tasks, cuts, inputs), dtypes)


def roll_block(task: Callable[..., Any], axis: int, own: slice, *sources: list[Any]) -> Any:
    """`sources` has the parts of each of the operand's arrays."""
    found = task(*(np.concatenate(each, axis) if each[1:] else each[0] for each in sources))
    results = found if isinstance(found, tuple) else [found]
    return packed([getitem(each, (*[WHOLE] * axis, own)) for each in results])
