"""Reducers over groups."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ... import _native
from ..._core.domains import Groups
from ..._core.dtypes import Array, DType
from ..._core.operand import Operand
from ..._core.system import check_room
from ..._core.tape import Tape
from ..arrays import contiguous, moved
from ..layout import SHORT, arrange, empty_outputs, kept_axes, outermost_first
from ..reduce.plans import CACHED_PLANS, Plan, Reducing
from ..reduce.states import States, columns, state_plan


def reduce_groups(step: Reducing, operand: Operand, groups: Groups) -> Sequence[Any]:
    plan, arrays, (codes, axes) = step.plan, operand.arrays(), groups.ascending()
    out = empty_results(arrays[0], axes, groups.partition.size, result_dtypes(plan.tape))
    faults = sweep(plan.program, plan.tape, arrays, axes, codes, step.ddof, out)
    return step.conclude(plan.finish([moved(each, 0, groups.place) for each in out]), faults)


@lru_cache(CACHED_PLANS)
def result_dtypes(tape: Tape) -> tuple[DType, ...]:
    return tuple(map(tape.dtype, tape.results()))


def summarise_groups(
    plan: Plan, arrays: Sequence[Array], axes: Sequence[int], codes: Array, size: int
) -> States:
    """With a first axis for the groups, and then the kept ones."""
    kept = (arrays[0].shape[i] for i in kept_axes(arrays[0], axes))
    states = state_plan(plan).allocate((size, *kept))
    out = [column for _, _, column in columns(states)]
    if faults := sweep(state_plan(plan).programs[False], plan.tape, arrays, axes, codes, 0, out):
        _native.give_errors("reduce", faults)
    return states


def empty_results(
    values: Array, axes: Sequence[int], size: int, dtypes: Sequence[DType]
) -> list[Array]:
    """As from empty_outputs, for groups or bins, of which there can be any number.

    Where the values of a series lie together, so do its results, unless they are few.
    """
    kept = kept_axes(values, axes)
    shape = [values.shape[i] for i in kept]
    check_room(size * math.prod(shape) * sum(dtype.itemsize for dtype in dtypes))
    if kept and size >= SHORT and outermost_first(values, range(values.ndim))[-1] in axes:
        return [moved(np.empty((*shape, size), dtype), -1, 0) for dtype in dtypes]
    return [empty_outputs(values, axes, size, dtype) for dtype in dtypes]


def sweep(
    program: _native.Program,
    tape: Tape,
    arrays: Sequence[Array],
    axes: Sequence[int],
    codes: Array,
    parameter: float,
    out: Sequence[Array],
) -> int:
    if not out[0].size:
        return 0
    whole = [arrays[0], *(np.broadcast_to(array, arrays[0].shape) for array in arrays[1:])]
    arranged = [arrange(whole, axes, each, in_order=True) for each in out]
    views, results = arranged[0][0], (*(each for _, each in arranged),)
    kept, size, flat = results[0].ndim - 1, len(out[0]), contiguous(codes)
    return _native.sweep_groups(
        program, views, kept, flat, size, parameter, results, skips_nan(tape)
    )


@lru_cache(CACHED_PLANS)
def skips_nan(tape: Tape) -> bool:
    """Whether NaN in the first input is as good as no value."""
    reductions = (each.detail for each in tape.instructions if each.operation == "reduce")
    return tape.inputs[0].kind == "f" and all(each.skipna for each in reductions)
