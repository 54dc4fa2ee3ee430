"""Chooses the stencil that gives a row's results, and runs it."""

import math
from collections.abc import Iterable

import numpy as np

from .... import _native
from ...._core.domains import Boxes, Mode
from ...._core.dtypes import FLOAT64, Array, DType, native
from ...._core.operand import Operand
from ...._core.table.row import Percentile, Target
from ..reducers import Sliding
from .plans import Form, Stencil, plan_circuits, plan_ranks, rank_of, sorting_is_quicker


def run_stencil(step: Sliding, operand: Operand, boxes: Boxes, out: Array) -> None:
    windows, _, modes, constant, footprint = boxes
    if not out.size:
        return
    if operand.values.dtype.kind == "c":
        for part in (np.real, np.imag):
            own = boxes._replace(constant=None if constant is None else part(constant))
            run_stencil(step, operand._replace(values=part(operand.values)), own, part(out))
        return
    arrays, modes = operand.whole_arrays(), modes or (Mode.CONSTANT,) * out.ndim
    stencil = stencil_of(step, operand, boxes, out.dtype)
    if stencil.target is not Target.PERCENTILE or (
        operand.mask is None and sorting_is_quicker(stencil, windows)
    ):
        plan = plan_circuits(stencil, windows, marks_of(footprint, range(out.ndim)))
    else:
        order = sorted(range(out.ndim), key=lambda axis: windows[axis].size)
        arrays, out = tuple(each.transpose(order) for each in arrays), out.transpose(order)
        windows, modes = tuple(windows[i] for i in order), tuple(modes[i] for i in order)
        stencil = stencil._replace(loaded=widened(stencil.loaded))
        plan = plan_ranks(windows, marks_of(footprint, order))
    constant = None if constant is None else constant.astype(stencil.loaded)
    _native.run_stencil(arrays, out, windows, modes, constant, stencil, *plan)


def marks_of(footprint: Array | None, order: Iterable[int]) -> bytes | None:
    """In the form that a cache of plans takes."""
    return None if footprint is None else footprint.transpose(*order).tobytes()


def stencil_of(step: Sliding, operand: Operand, boxes: Boxes, result: DType) -> Stencil:
    windows, _, modes, constant, footprint = boxes
    target, dtype = (
        step.row.stencil,
        native((operand.values if constant is None else constant).dtype),
    )
    assert target is not None
    taps = math.prod(each.size for each in windows) if footprint is None else int(footprint.sum())
    skipna = step.skipna and dtype.kind == "f"
    if isinstance(step.row.kernel, Percentile):
        (percent,) = step.row.kernel
        if operand.mask is not None or 0 < (rank := rank_of(percent, taps)) < taps - 1:
            return Stencil(target, Form.KEYS, dtype, taps, percent=percent)
        target = Target.MAXIMUM if rank else Target.MINIMUM
    if target in (Target.MINIMUM, Target.MAXIMUM):
        return Stencil(target, Form.KEYS, dtype, taps, skipna)
    form = Form.DOUBLES if target is Target.COUNT else form_of_sums(dtype, result, taps)
    padded = not modes and any(each.is_padded for each in windows)
    counted = target is Target.MEAN and (skipna or padded or operand.mask is not None)
    loaded = widened(dtype) if form is Form.WHOLES else FLOAT64
    return Stencil(target, form, loaded, taps, skipna, counted)


def form_of_sums(dtype: DType, result: DType, taps: int) -> Form:
    """The cheapest in which integers add up exactly, and floats have bits to spare."""
    if dtype.kind != "f":
        return Form.DOUBLES if taps << 8 * dtype.itemsize <= 2**53 else Form.WHOLES
    is_narrow = dtype != FLOAT64 and result.char not in "dD"
    return Form.DOUBLES if is_narrow and taps <= 2**29 else Form.PAIRS


def widened(dtype: DType) -> DType:
    return np.dtype(f"{dtype.kind.replace('b', 'u')}8")
