"""Borrow: each chunk takes from the others just the values that its windows need."""

from functools import partial
from typing import Any

import numpy as np
from dask.array.chunk import getitem

from ..._core.domains import Bounded
from ..._core.dtypes import Array
from ..._core.operand import Operand
from ..._ops.windows.bounded import RollingReducers
from ..._ops.windows.bounded_lines import RollingLine
from ..assembly import assembled
from ..chunks import in_full, outline_of, walk_block
from ..cuts import WHOLE, cut_into
from ..exchange import in_former_chunks, in_ordinary_blocks
from ..graphs import Graph, from_graph, name_for, name_in_keys, nothing, packed, unpacked
from .pieces import pieces_of


def borrow(step: RollingReducers | RollingLine, operand: Operand, domain: Bounded) -> list[Array]:
    dtypes = [dtype for _, dtype in step.parts]
    values, *_ = inputs = in_full(operand)
    axis, chunks = domain.axis, values.chunks
    if not values.size:
        return [
            values.map_blocks(np.empty_like, dtype, meta=nothing(values.ndim, dtype))
            for dtype in dtypes
        ]
    pieces = pieces_of(domain.bounds, chunks[axis])
    if len(pieces) < len(chunks[axis]):
        cut = cut_into(chunks[axis], [each.own.stop - each.own.start for each in pieces])
        values, *_ = inputs = assembled(*in_ordinary_blocks(inputs, {axis: cut}))
    names, outline = [*map(name_in_keys, inputs)], outline_of(operand)
    name = name_for("rolling", repr(step), outline, axis, tuple(domain.bounds), *inputs)
    tasks, cuts, leading = Graph(), Graph(), (WHOLE,) * axis

    for index in np.ndindex(values.numblocks):
        sources, own, _, bounds = pieces[index[axis]]
        keys: list[list[Any]] = [[] for _ in names]
        for i, array in enumerate(names):
            for number, part in sources:
                key = array, *index[:axis], number, *index[axis + 1 :]
                if part is not WHOLE:  # a task of its own, so that only the part need travel
                    task = partial(getitem, index=(*leading, part)), key
                    cuts[key := (f"borrowed-{name}", *index, i, number)] = task
                keys[i].append(key)
        tasks[index] = partial(roll_block, step, outline, Bounded(axis, bounds), own), *keys

    results = from_graph(name, values.chunks, dtypes[0], tasks, cuts, inputs)
    return [in_former_chunks(each, chunks, axis) for each in unpacked(results, dtypes)]


def roll_block(
    step: RollingReducers | RollingLine,
    outline: Operand,
    domain: Bounded,
    own: slice,
    *sources: list[Any],
) -> Any:
    """`sources` has the parts of each of the operand's arrays."""
    blocks = (np.concatenate(each, domain.axis) if each[1:] else each[0] for each in sources)
    found = walk_block(step, outline, domain, *blocks)
    results = found if isinstance(found, tuple) else [found]
    return packed([getitem(each, (*[WHOLE] * domain.axis, own)) for each in results])
