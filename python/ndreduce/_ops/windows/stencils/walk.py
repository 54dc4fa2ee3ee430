"""Chooses the stencil that gives a row's results, and runs it."""

import math
from collections.abc import Sequence

import numpy as np

from .... import _native
from ...._core.domains import Boxes, Mode, Window
from ...._core.dtypes import FLOAT64, Array, DType, native
from ...._core.operand import Operand
from ...._core.table.row import Percentile, Target
from ..reducers import Sliding
from .plans import Form, Stencil, plan_passes, plan_ranks, rank_of, sorting_is_quicker

NARROW = 3  # outputs for each value of a margin, below which a row is too short


def run_stencil(step: Sliding, operand: Operand, boxes: Boxes, out: Array) -> None:
    windows, _, modes, constant, footprint = boxes
    if not out.size:
        return
    if operand.values.dtype.kind == "c":
        for part in (np.real, np.imag) if out.dtype.kind == "c" else (np.real,):  # as for a count
            own = boxes._replace(constant=None if constant is None else part(constant))
            run_stencil(step, operand._replace(values=part(operand.values)), own, part(out))
        return
    stencil = stencil_of(step, operand, boxes, out.dtype)
    by_ranks = stencil.target is Target.PERCENTILE and not sorting_is_quicker(stencil, windows)
    order = axis_order(windows, by_ranks)
    windows = tuple(windows[axis] for axis in order)
    marks = None if footprint is None else footprint.transpose(order).tobytes()
    if by_ranks:
        stencil = stencil._replace(loaded=widened(stencil.loaded), counted=False)
        plan = plan_ranks(windows, marks)
    else:
        plan = plan_passes(stencil, windows, marks)
    _native.run_stencil(
        tuple(each.transpose(order) for each in operand.whole_arrays()),
        out.transpose(order),
        windows,
        [modes[axis] if modes else Mode.CONSTANT for axis in order],
        None if constant is None else constant.astype(stencil.loaded),
        stencil,
        *plan,
    )


def axis_order(windows: Sequence[Window], by_ranks: bool) -> list[int]:
    """That of a tile. Its results run along the last axis, and through the margins of its rows."""
    axes = range(len(windows))
    if by_ranks:
        return sorted(axes, key=lambda axis: windows[axis].size)
    if windows[-1].outputs < NARROW * (windows[-1].size - 1):
        return sorted(axes, key=lambda axis: windows[axis].outputs)
    return [*axes]


def stencil_of(step: Sliding, operand: Operand, boxes: Boxes, result: DType) -> Stencil:
    windows, _, modes, constant, footprint = boxes
    target = step.row.stencil
    assert target is not None
    dtype = native((operand.values if constant is None else constant).dtype)
    taps = math.prod(each.size for each in windows) if footprint is None else int(footprint.sum())
    skipna = step.skipna and dtype.kind == "f"
    if isinstance(step.row.kernel, Percentile):
        (percent,) = step.row.kernel
        counted = operand.mask is not None
        if counted or 0 < (rank := rank_of(percent, taps)) < taps - 1:
            return Stencil(target, Form.KEYS, dtype, taps, counted=counted, percent=percent)
        target = Target.MAXIMUM if rank else Target.MINIMUM
    if target is Target.MEAN and modes and taps == 1 and operand.mask is None and result == dtype:
        target = Target.MAXIMUM  # which is then only a copy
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
