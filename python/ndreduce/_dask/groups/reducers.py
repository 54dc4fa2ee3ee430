"""Merge a tree of states for each span of groups."""

import math
from functools import partial
from typing import Any

import numpy as np

from ..._core.domains import Groups
from ..._core.dtypes import FLOAT64
from ..._core.operand import Operand
from ..._core.system import check_room
from ..._ops.layout import kept_axes
from ..._ops.reduce.plans import Reducing
from ..assembly import assembled
from ..chunks import outline_of
from ..cuts import batched, largest, ordinary_size
from ..graphs import Graph, Task, added, from_graph, key_finder, name_for, tree, unpacked
from ..merge import SHARE, has_positions, state_size
from .spans import Spanned, spanned
from .states import absorb, combined, concluded
from .whole import over_spans

FAN_IN = 4


def merge_groups(step: Reducing, operand: Operand, groups: Groups) -> list[Any]:
    found, dtypes = spanned(operand, groups), step.plan.result_dtypes(step.conclude)
    values, axis = found.arrays[0], found.along
    state = state_size(step.plan, values)
    if axis is not None and not has_positions(step.plan) and not math.isnan(values.size):
        # Two sets of states are held at once. If they are the larger, it is better to hold values.
        if math.prod(groups.partition.codes.shape) <= 2 * state * groups.partition.size:
            return unpacked(over_spans(step, outline_of(operand), found, dtypes[0]), dtypes)
        if state >= largest(tuple(values.chunks[i] for i in found.axes)):
            found = thickened(found, axis, state)
    return unpacked(merge_spans(step, found, state, dtypes[0]), dtypes)


def thickened(found: Spanned, axis: int, state: float) -> Spanned:
    """Chunks that are smaller than their states are joined, each with others of its span."""
    values = found.arrays[0]
    size = min(int(SHARE * state) * largest(values.chunks), ordinary_size(values))
    cuts = batched({axis: found.members(axis)}, values.chunks, size)
    laid = np.concatenate(found.codes_in(axis, cuts[axis]), axis)
    return Spanned.of(assembled(found.arrays, cuts), laid, found.axes, sum(found.lengths))


def merge_spans(step: Reducing, found: Spanned, state: float, dtype: Any) -> Any:
    arrays, axes, plan = found.with_codes, found.axes, step.plan
    values, keys_at = arrays[0], key_finder(arrays)
    kept, place = kept_axes(values, axes), axes[0]
    shown = [values.chunks[i] for i in kept]
    shown.insert(place, found.lengths)
    check_room(math.prod(map(max, shown)) * FLOAT64.itemsize)
    chunks = tuple(values.chunks[i] for i in axes)
    rows, located = max(largest(chunks), 1), chunks if has_positions(plan) else None
    name = name_for("groups", step, axes, found.lengths, *arrays)
    graph, tasks, prefix = Graph(), Graph(), (f"states-{name}",)
    order = np.argsort([*axes, *kept]).tolist()

    for series in np.ndindex(*(values.numblocks[i] for i in kept)):
        for number, (span, blocks) in enumerate(found.spans):
            steps = []
            for block in blocks:
                index = (*block, *series)
                keys = keys_at(tuple(index[i] for i in order))
                steps.append((partial(absorb, plan, axes, span, located, block), *keys))
            # So many chunks join one set of states in turn that it is small beside them.
            length = 1 + int(SHARE * state * min(len(span), rows) // rows)
            chains = [
                chain(graph, prefix, steps[i : i + length]) for i in range(0, len(steps), length)
            ]
            total = tree(graph, prefix, chains, partial(combined, plan), FAN_IN)
            tasks[*series[:place], number, *series[place:]] = (
                partial(concluded, step, span, place),
                total,
            )
    return from_graph(name, tuple(shown), dtype, tasks, graph, arrays)


def chain(graph: Graph, prefix: tuple[Any, ...], steps: list[Task]) -> Task:
    """Each is given the result of the one before. Adds all but the last, and returns that."""
    earlier = None
    for function, *keys in steps[:-1]:
        earlier = added(graph, prefix, (function, earlier, *keys))
    function, *keys = steps[-1]
    return function, earlier, *keys
