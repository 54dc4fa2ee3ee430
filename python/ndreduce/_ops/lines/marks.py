"""Marks the values that lie outside the first two outputs of a line kernel, along axes."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ... import _native
from ..._core.domains import Axes
from ..._core.dtypes import BOOL, FLOAT64, Array
from ..._core.line import LineKernel
from ..._core.operand import Operand
from ..._core.tape import Instruction, Tape
from ..layout import arrange, empty_outputs
from ..loading import key_loader, load_planes
from ..reduce.plans import CACHED_PLANS, compile_tape
from . import axes as walk


class Marking(NamedTuple):
    """The step. It says what is wanted beside the marks, since each costs a good part of a read."""

    kernel: LineKernel
    outputs: bool
    copy: bool


class Marked(NamedTuple):
    marks: Array  # true for gaps too
    outputs: Any  # doubles, with the reduced axes kept. There may be none unless they are wanted
    values: Array  # a copy, if one is wanted


def mark_axes(step: Marking, operand: Operand, domain: Axes) -> Marked:
    values, kernel = operand.values, step.kernel
    axes = _native.reduced_axes(domain.axis, values.ndim)
    if math.prod(values.shape[i] for i in axes) > walk.LONGEST_COPY:
        (out,) = walk.select_axes(walk.Selecting(kernel, FLOAT64), operand, Axes(axes, True))
        return Marked(outside(operand, *out[:2]), out, np.array(values, copy=step.copy or None))
    out = empty_outputs(values, axes, kernel.outputs * step.outputs, FLOAT64)
    marks, copy = np.empty_like(values, BOOL), np.empty_like(values) if step.copy else values
    (*arrays, own_marks, own_copy), own_out = arrange(
        (*operand.whole_arrays(), marks, copy), axes, out
    )
    _native.mark_lines(
        key_loader(kernel, operand, FLOAT64),
        tuple(arrays),
        own_out.ndim - 1,
        kernel,
        own_out if step.outputs else None,
        own_marks,
        own_copy if step.copy else None,
    )
    return Marked(marks, walk.with_kept_dims(out, axes), copy)


def outside(operand: Operand, least: Any, most: Any) -> Array:
    """The marks, in a read of their own, for slices that no one task has whole."""
    program = plan_comparison(operand.signature[:4], bool(operand.extras))
    arrays = (*operand.arrays(), np.asarray(least), np.asarray(most))
    return np.asarray(_native.sweep(program, arrays, (), False, 0, None, ())[0][0])


@lru_cache(CACHED_PLANS)
def plan_comparison(dtypes: tuple[Any, ...], has_origins: bool) -> _native.Program:
    tape = Tape()
    x, *conditions = load_planes(tape, dtypes, has_origins, FLOAT64)
    inside = tape.call(np.greater_equal, x, tape.load(FLOAT64))
    for condition in (tape.call(np.less_equal, x, tape.load(FLOAT64)), *conditions):
        inside = tape.call(np.logical_and, inside, condition)
    tape.add(Instruction("store", (tape.call(np.logical_not, inside),), BOOL))
    return compile_tape(tape)
