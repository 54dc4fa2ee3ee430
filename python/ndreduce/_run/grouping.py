"""A plan for each group of values that are here."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import Array, DType
from .._core.host import check_room
from .._core.tape import Tape
from .groups import Groups
from .plans import Plan
from .slices import arrange, empty_answers, kept_axes
from .states import States, columns, halves


def run_groups(
    plan: Plan, arrays: Sequence[Array], groups: Groups, parameter: float
) -> tuple[list[Any], int]:
    """As Plan.run."""
    codes, axes = groups.ascending()
    dtypes = [plan.tape.dtype(i) for i in plan.tape.results()]
    out = empty_results(arrays[0], axes, groups.partition.size, dtypes)
    faults = sweep(plan.program, plan.tape, arrays, axes, codes, parameter, out)
    return plan.finish([np.moveaxis(each, 0, groups.place) for each in out]), faults


def summarise_groups(
    plan: Plan, arrays: Sequence[Array], axes: Sequence[int], codes: Array, size: int
) -> States:
    """With a first axis for the groups, and then the kept ones."""
    kept = (arrays[0].shape[i] for i in kept_axes(arrays[0], axes))
    states = halves(plan).allocate((size, *kept))
    out = [column for _, _, column in columns(states)]
    if faults := sweep(halves(plan).programs[False], plan.tape, arrays, axes, codes, 0, out):
        _native.give_errors("reduce", faults)
    return states


def empty_results(
    values: Array, axes: Sequence[int], size: int, dtypes: Sequence[DType]
) -> list[Array]:
    """As from empty_answers, for groups or bins, of which there can be any number."""
    count = size * math.prod(values.shape[i] for i in kept_axes(values, axes))
    check_room(count * sum(dtype.itemsize for dtype in dtypes))
    return [empty_answers(values, axes, size, dtype) for dtype in dtypes]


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
    whole = [np.broadcast_to(array, arrays[0].shape) for array in arrays]
    views, results = zip(*(arrange(whole, axes, each, in_order=True) for each in out), strict=True)
    kept, size = results[0].ndim - 1, len(out[0])
    flat = np.require(codes.reshape(-1), requirements=["C", "A"])
    return _native.sweep_groups(
        program, views[0], kept, flat, size, parameter, results, skips_nan(tape)
    )


def skips_nan(tape: Tape) -> bool:
    """Whether NaN in the first input is as good as no value."""
    reductions = (each.detail for each in tape.instructions if each.operation == "reduce")
    return tape.inputs[0].kind == "f" and all(each.skipna for each in reductions)
