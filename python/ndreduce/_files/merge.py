"""Merge the states of the blocks of each column, in their order."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from .._core.domains import Axes, Groups
from .._core.dtypes import FLOAT64
from .._core.operand import Signature
from .._core.system import check_room
from .._core.table.operation import Operation
from .._core.table.statistics import SUM
from .._ops.groups.histograms import Binning, count_bins
from .._ops.groups.keys import renumbered
from .._ops.groups.reducers import summarise_groups
from .._ops.lines.shortlists import Shortlist, Shortlisting, best_of, shortlist
from .._ops.reduce.blocks import Block
from .._ops.reduce.plans import Reducing
from .._ops.reduce.rows import reducing_all
from .._ops.reduce.states import (
    StatePlan,
    States,
    columns,
    merge,
    positions,
    relocate,
    squeezed,
    state_plan,
)
from .grid import shape_of
from .reader import Reader


def state_bytes(step: Any, reader: Reader, domain: Any) -> int:
    """Of all that a merge keeps for one slice."""
    if isinstance(step, Shortlisting):
        return len(Shortlist._fields) * step.k * FLOAT64.itemsize
    if isinstance(step, Binning):
        return step.size * adding(step, reader).state_bytes
    groups = domain.partition.size if isinstance(domain, Groups) else 1
    return groups * state_plan(step.plan).state_bytes


def merge_axes(step: Reducing, reader: Reader, blocks: list[Block], axes: Axes) -> Sequence[Any]:
    plan = state_plan(step.plan)
    states = column_states(plan, reader, blocks)
    states = states if axes.keepdims else squeezed(states, reader.axes)
    return step.conclude(*plan.project(states, step.ddof))


def all_states(plan: StatePlan, reader: Reader) -> States:
    """As StatePlan.summarise."""
    total = plan.allocate(tuple(1 if i in reader.axes else n for i, n in enumerate(reader.shape)))
    for column, blocks in reader.columns(plan.state_bytes):
        index = tuple(slice(None) if i in reader.axes else cut for i, cut in enumerate(column))
        states = column_states(plan, reader, blocks)
        for (*_, field), (*_, part) in zip(columns(total), columns(states), strict=True):
            field[index] = part
    return total


def column_states(plan: StatePlan, reader: Reader, blocks: list[Block]) -> States:
    def states_of(block: Block) -> States:
        states = plan.summarise(reader.read(block).arrays(), reader.axes, block is blocks[0])
        return relocated(states, reader, block)

    return merged(states_of(block) for block in blocks)  # map would take StopIteration for the end


def merge_groups(
    step: Reducing, reader: Reader, blocks: list[Block], groups: Groups
) -> Sequence[Any]:
    """A block changes only the states of the groups that it touches."""
    plan, (codes, axes), size = state_plan(step.plan), groups.ascending(), groups.partition.size
    kept = tuple(shape_of(blocks[0])[i] for i in reader.kept)
    check_room(size * math.prod(kept) * plan.state_bytes)
    total = plan.blank((size, *kept))
    for block in blocks:
        touched, local = renumbered(codes[reader.along(block)], 0, size)
        new = summarise_groups(plan.plan, reader.read(block).arrays(), axes, local, len(touched))
        old = plan.allocate(new.shape)
        fields = [(x, y) for (*_, x), (*_, y) in zip(columns(total), columns(old), strict=True)]
        for field, part in fields:
            field.take(touched, 0, part, "clip")  # the default mode would make a copy
        merge(old, relocated(new, reader, block), spare=old)
        for field, part in fields:
            field[touched] = part
    results, faults = plan.project(total, step.ddof)
    return step.conclude([np.moveaxis(each, 0, groups.place) for each in results], faults)


def relocated(states: States, reader: Reader, block: Block) -> States:
    for index in positions(states):
        relocate(index, reader.along(block), [reader.shape[i] for i in reader.axes])
    return states


def merged(states: Iterable[States]) -> States:
    return reduce(lambda total, new: merge(total, new, spare=total), states)


def adding(step: Binning, reader: Reader) -> StatePlan:
    """Each block has its own histogram, and those add up as accurately as any sum."""
    signature = Signature(step.dtype(reader.operand.weights))
    return state_plan(reducing_all(Operation((SUM,)), signature).plan)


def merge_bins(step: Binning, reader: Reader, blocks: list[Block], axes: Axes) -> Sequence[Any]:
    plan = adding(step, reader)
    counts = (count_bins(step, reader.read(block), axes)[0] for block in blocks)
    total = merged(plan.summarise((each[None],), (0,)) for each in counts)
    return plan.project(squeezed(total, (0,)), 0)[0]


def merge_shortlists(
    step: Shortlisting, reader: Reader, blocks: list[Block], axes: Axes
) -> Shortlist:
    def shortlist_of(block: Block) -> Shortlist:
        found = shortlist(step, reader.read(block), axes)
        return found._replace(places=found.places + block[axes.axis].start)

    return reduce(lambda *two: best_of(step, two), (shortlist_of(block) for block in blocks))


# Each gives the results of one column.
MERGES: dict[tuple[type, type], Callable[..., Sequence[Any]]] = {
    (Reducing, Axes): merge_axes,
    (Reducing, Groups): merge_groups,
    (Binning, Axes): merge_bins,
    (Shortlisting, Axes): merge_shortlists,
}
