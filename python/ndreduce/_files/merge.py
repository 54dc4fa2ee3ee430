"""Merge the states of the blocks of each column, in their order."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from .._core.domains import Axes, Groups
from .._core.dtypes import Array
from .._core.operand import Operand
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
from .._ops.steps import WALKS
from .reader import Reader
from .results import Faults, assembled, layout_of


def merge_states(step: Reducing, reader: Reader, domain: Axes | Groups) -> Sequence[Any]:
    plan, faults = state_plan(step.plan), Faults()

    def results_of(blocks: list[Block]) -> Sequence[Any]:
        if len(blocks) == 1:  # states could be larger than the block
            walk = WALKS[Reducing, type(domain)]
            return walk(step._replace(conclude=faults), reader.read(*blocks), domain)
        if isinstance(domain, Groups):
            results = faults(*plan.project(group_states(plan, reader, blocks, domain), step.ddof))
            return [np.moveaxis(result, 0, domain.place) for result in results]
        states = column_states(plan, reader, blocks)
        states = states if domain.keepdims else squeezed(states, reader.axes)
        return faults(*plan.project(states, step.ddof))

    found = ((column, results_of(blocks)) for column, blocks in reader.columns(plan.state_bytes))
    results = assembled(found, reader.shape, layout_of(reader, domain))
    return step.conclude([*results], faults.found)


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

    return merged(map(states_of, blocks))


def group_states(plan: StatePlan, reader: Reader, blocks: list[Block], groups: Groups) -> States:
    """With a first axis for the groups. A block changes only those that it touches."""
    (codes, axes), size = groups.ascending(), groups.partition.size
    kept = tuple(blocks[0][i].stop - blocks[0][i].start for i in reader.kept)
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
    return total


def relocated(states: States, reader: Reader, block: Block) -> States:
    for index in positions(states):
        relocate(index, reader.along(block), [reader.shape[i] for i in reader.axes])
    return states


def merged(states: Iterable[States]) -> States:
    return reduce(lambda total, new: merge(total, new, spare=total), states)


def merge_bins(step: Binning, reader: Reader, domain: Axes) -> Sequence[Any]:
    """Each block has its own histogram, and those add up as accurately as any sum."""
    signature = Operand(np.empty(1, step.dtype(reader.operand.weights))).signature
    plan = state_plan(reducing_all(Operation((SUM,)), signature).plan)

    def states_of(block: Block) -> States:
        (counts,) = count_bins(step, reader.read(block), domain)
        return squeezed(plan.summarise((counts[None],), (0,)), (0,))

    def counts_of(blocks: list[Block]) -> list[Array]:
        if len(blocks) == 1:
            return count_bins(step, reader.read(*blocks), domain)
        return plan.project(merged(map(states_of, blocks)), 0)[0]

    found = ((column, counts_of(blocks)) for column, blocks in reader.columns())
    return assembled(found, reader.shape, [*reader.kept, None])


def merge_shortlists(step: Shortlisting, reader: Reader, domain: Axes) -> Sequence[Any]:
    def shortlist_of(block: Block) -> Shortlist:
        found = shortlist(step, reader.read(block), domain)
        return found._replace(places=found.places + block[domain.axis].start)

    found = (
        (column, reduce(lambda *two: best_of(step, two), map(shortlist_of, blocks)))
        for column, blocks in reader.columns(4 * step.k * np.dtype(float).itemsize)
    )
    return assembled(found, reader.shape, [*reader.kept, None])
