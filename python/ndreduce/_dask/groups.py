"""Merge a tree for each span of groups.

The groups are cut into spans, each a chunk of the result. A span waits only for the chunks that
touch it, so the months of a long record are finished one after another.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.core import slices_from_chunks
from dask.base import tokenize

from .._core.domains import Groups
from .._core.dtypes import FLOAT64
from .._core.operand import Operand
from .._core.system import check_room
from .._ops.groups.keys import renumbered
from .._ops.layout import kept_axes
from .._ops.reduce.plans import Plan, Reducing
from .._ops.reduce.states import fields_of, state_plan
from .chunks import (
    Chunks,
    Graph,
    Index,
    broadcast,
    chunked,
    from_graph,
    name_in_keys,
    nothing,
    pick,
)
from .group_states import absorb, concluded, joined

MOST_READS = 4  # of a chunk, on average: one for each span that it touches
FAN_IN = 4


def merge_groups(step: Reducing, operand: Operand, groups: Groups) -> list[Any]:
    (plan, conclude, ddof), (given, axes) = step, groups.ascending()
    values, *_ = inputs = chunked(operand, led_by_codes(operand.values, given, axes))
    kept, place = kept_axes(values, axes), groups.place
    chunks = tuple(values.chunks[i] for i in axes)
    codes = broadcast(given, chunks)
    spans = spans_of(given, groups.partition.size, chunks)
    shown = [values.chunks[i] for i in kept]
    shown.insert(place, tuple(len(span) for span, _ in spans))
    check_room(math.prod(map(max, shown)) * FLOAT64.itemsize)
    recipe = plan.tape.instructions, plan.statistics, axes, spans, ddof, conclude
    token = tokenize(recipe, codes, *inputs)
    codes_name, *names = map(name_in_keys, (codes, *inputs))

    graph, tasks = Graph(), Graph()
    for series in np.ndindex(*(values.numblocks[i] for i in kept)):
        for number, (span, blocks) in enumerate(spans):
            index = (*series[:place], number, *series[place:])
            steps = []
            for block in blocks:
                where = [i for _, i in sorted(zip((*axes, *kept), (*block, *series), strict=True))]
                keys = (codes_name, *block), *map(partial(key_of, where), names, inputs)
                steps.append((partial(absorb, plan, axes, span, chunks, block), *keys))
            length = chain_length(plan, values, axes, len(span))
            prefix = f"ndreduce-states-{token}", *index
            total = add_up(graph, prefix, steps, length, partial(joined, plan))
            tasks[index] = partial(concluded, step, span, place), total

    results = from_graph(f"ndreduce-groups-{token}", tuple(shown), tasks, graph, [codes, *inputs])
    return [
        results.map_blocks(pick, i, meta=nothing(len(shown), dtype))
        for i, dtype in enumerate(plan.result_dtypes(conclude))
    ]


def led_by_codes(values: Any, codes: Any, axes: Index) -> Any:
    """The values as a Dask array. If they are not one yet, they take any chunks of the codes."""
    if not isinstance(values, da.Array) and isinstance(codes, da.Array):
        along = dict(zip(axes, codes.chunks, strict=True))
        return da.from_array(values, tuple(along.get(i, "auto") for i in range(values.ndim)))
    return da.asarray(values)


def key_of(block: Sequence[int], name: str, array: Any) -> tuple[Any, ...]:
    """An array has one chunk along an axis that it is broadcast over."""
    return name, *(min(i, n - 1) for i, n in zip(block, array.numblocks, strict=True))


def spans_of(codes: Any, size: int, chunks: Chunks) -> list[tuple[range, list[Index]]]:
    """Ranges of groups, each with the chunks that touch it, or else with any one for its shape."""
    blocks = [*np.ndindex(*map(len, chunks))]
    if isinstance(codes, da.Array) or not size:
        return [(range(size), blocks)]
    touched = [renumbered(codes[part], 0, size)[0] for part in slices_from_chunks(chunks)]
    ends = (end for each in touched if each.size for end in (each[0], each[-1] + 1))
    starts = np.array(sorted({0, *ends} - {size}))
    while True:
        reads = [np.unique(starts.searchsorted(each, "right") - 1) for each in touched]
        if sum(map(len, reads)) <= MOST_READS * len(blocks):
            break
        starts = starts[::2]
    readers: list[list[Index]] = [[] for _ in starts]
    for block, numbers in zip(blocks, reads, strict=True):
        for number in numbers:
            readers[number].append(block)
    ranges = itertools.starmap(range, itertools.pairwise([*starts.tolist(), size]))
    return [(span, each or blocks[:1]) for span, each in zip(ranges, readers, strict=True)]


def chain_length(plan: Plan, values: Any, axes: Index, groups: int) -> int:
    """How many chunks join one set of states in turn, so that those are small beside them."""
    state = sum(len(fields_of(key)) for key in state_plan(plan).keys.values()) * FLOAT64.itemsize
    rows = max(math.prod(max(values.chunks[i]) for i in axes), 1)
    return 1 + int(FAN_IN * state * min(groups, rows) // (rows * values.dtype.itemsize))


def add_up(
    graph: Graph, prefix: tuple[Any, ...], steps: list[Any], length: int, join: Callable[..., Any]
) -> Any:
    """Adds chains of steps to the graph, and a tree above those. Returns the key of its root."""
    numbers = itertools.count()

    def add(*task: Any) -> Any:
        graph[key := (*prefix, next(numbers))] = task
        return key

    totals = []
    for start in range(0, len(steps), length):
        total = None
        for function, *keys in steps[start : start + length]:
            total = add(function, total, *keys)
        totals.append(total)
    while len(totals) > 1:
        totals = [add(join, *totals[i : i + FAN_IN]) for i in range(0, len(totals), FAN_IN)]
    return totals[0]
