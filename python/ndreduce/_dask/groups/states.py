"""The states of only those groups that some chunks touch, and the Dask tasks that handle them."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..._core.dtypes import Array
from ..._ops.float_mode import in_default_mode
from ..._ops.groups.keys import renumbered
from ..._ops.groups.reducers import summarise_groups
from ..._ops.reduce.plans import Plan, Reducing
from ..._ops.reduce.states import States, merge, state_plan
from ..chunks import as_arrays
from ..graphs import Chunks, Index, packed
from ..merge import place_in_array
from .spans import codes_along


class Touched(NamedTuple):
    groups: Array  # ascending
    states: States  # with a first axis for those


def absorb(
    plan: Plan,
    axes: Index,
    span: range,
    chunks: Chunks | None,
    block: Index,
    earlier: Touched | None,
    *blocks: Any,
) -> Touched:
    """Adds a chunk's values in a span of groups. The last block is of the codes.

    `block` is along the axes. Given the chunks along those, positions are those in the whole array.
    """
    arrays = as_arrays(plan.tape.inputs, blocks[:-1])
    groups, local = renumbered(blocks[-1], span.start, span.stop)
    codes = codes_along(axes, local.reshape(blocks[-1].shape), arrays[0].shape)
    states = summarise_groups(plan, arrays, axes, codes, len(groups))
    if chunks:
        place_in_array(states, chunks, block)
    touched = Touched(groups, states)
    if earlier is None:
        return touched
    groups = np.union1d(earlier.groups, groups)
    new = padded(plan, touched, groups)
    return Touched(groups, merge(padded(plan, earlier, groups), new, spare=new))


def combined(plan: Plan, *parts: Touched) -> Touched:
    groups = np.unique(np.concatenate([part.groups for part in parts]))
    return Touched(groups, merge(*(padded(plan, part, groups) for part in parts)))


def padded(plan: Plan, touched: Touched, groups: Array) -> States:
    """With the state of no values for the groups that it lacks."""
    if len(groups) == len(touched.groups):
        return touched.states
    kept = touched.states.shape[1:]
    states = state_plan(plan).blank((len(groups), *kept))
    places, series = groups.searchsorted(touched.groups), math.prod(kept)
    for key, table in states.tables.items():
        known = touched.states.tables[key].reshape(len(table), len(places), series)
        table.reshape(len(table), len(groups), series)[:, places] = known
    return states


@in_default_mode
def concluded(step: Reducing, span: range, place: int, touched: Touched) -> Any:
    states = padded(step.plan, touched, np.arange(span.start, span.stop))
    results = step.conclude(*state_plan(step.plan).project(states, step.ddof))
    return packed([np.moveaxis(result, 0, place) for result in results])
