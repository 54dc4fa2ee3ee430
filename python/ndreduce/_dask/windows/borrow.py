"""Borrow: each chunk takes from the others just the values that its windows need."""

import math
from functools import partial
from typing import Any

import dask
import numpy as np
from dask.array.chunk import getitem
from dask.base import tokenize
from dask.utils import parse_bytes

from ..._core.domains import Bounded
from ..._core.dtypes import Array
from ..._core.operand import Operand
from ..._ops.windows.bounded import RollingReducers
from ..._ops.windows.bounded_lines import RollingLine
from ..chunks import (
    Graph,
    Index,
    broadcast,
    from_graph,
    in_full,
    name_in_keys,
    nothing,
    outline_of,
    pick,
    walk_block,
)
from ..lines import lengthened
from .pieces import WHOLE, pieces_of


def borrow(step: RollingReducers | RollingLine, operand: Operand, domain: Bounded) -> list[Array]:
    dtypes = [dtype for _, dtype in step.parts]
    values, *others = in_full(operand)
    axis, chunks = domain.axis, values.chunks
    if not values.size:
        return [
            values.map_blocks(np.empty_like, dtype, meta=nothing(values.ndim, dtype))
            for dtype in dtypes
        ]
    pieces = pieces_of(domain.bounds, chunks[axis])
    if len(pieces) < len(chunks[axis]):
        values = joined(values, axis, tuple(each.own.stop - each.own.start for each in pieces))
    inputs = [values, *(broadcast(each, values.chunks) for each in others)]
    names, outline = [*map(name_in_keys, inputs)], outline_of(operand)
    token = tokenize(repr(step), outline, axis, tuple(domain.bounds), *inputs)
    tasks, cuts, leading = Graph(), Graph(), (WHOLE,) * axis

    for index in np.ndindex(values.numblocks):
        sources, own, _, bounds = pieces[index[axis]]
        keys: list[list[Any]] = [[] for _ in names]
        for i, array in enumerate(names):
            for number, part in sources:
                key = array, *index[:axis], number, *index[axis + 1 :]
                if part is not WHOLE:  # a task of its own, so that only the part need travel
                    task = partial(getitem, index=(*leading, part)), key
                    cuts[key := (f"ndreduce-borrowed-{token}", *index, i, number)] = task
                keys[i].append(key)
        tasks[index] = partial(roll_block, step, outline, Bounded(axis, bounds), own), *keys

    results = from_graph(f"ndreduce-rolling-{token}", values.chunks, tasks, cuts, inputs)
    picked = (
        results.map_blocks(pick, i, meta=nothing(values.ndim, x)) for i, x in enumerate(dtypes)
    )
    return [each.rechunk(chunks) for each in picked]


def joined(values: Any, axis: int, sizes: Index) -> Any:
    """Cutting the other axes takes many tasks, so it is done only if chunks would be too large."""
    plain = values.rechunk({axis: sizes})
    largest = math.prod(map(max, plain.chunks)) * values.dtype.itemsize
    too_large = largest > parse_bytes(dask.config.get("array.chunk-size"))
    return lengthened(values, {axis: sizes}) if too_large else plain


def roll_block(
    step: RollingReducers | RollingLine,
    outline: Operand,
    domain: Bounded,
    own: slice,
    *sources: list[Any],
) -> tuple[Array, ...]:
    """`sources` has the parts of each of the operand's arrays."""
    blocks = (np.concatenate(each, domain.axis) if each[1:] else each[0] for each in sources)
    found = walk_block(step, outline, domain, *blocks)
    results = found if isinstance(found, tuple) else [found]
    return tuple(getitem(each, (*[WHOLE] * domain.axis, own)) for each in results)
