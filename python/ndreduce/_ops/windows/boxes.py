"""A result for each box, by the walk that suits the row's kernel and the geometry."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import _native
from ..._core.domains import Boxes, Window
from ..._core.dtypes import Array, nearest
from ..._core.operand import Operand
from ..._core.table.row import Fold
from ..layout import outermost_first
from .box_lines import pool_order
from .folds import fold
from .reducers import Sliding, pass_order, pool, slide
from .stencils.walk import run_stencil

# In units of the time that one tap of one window takes.
BOX_COST = 100  # of each tap, for a box of outputs
BOX_OUTPUTS = 512
PASS_COST = 40  # of each position, in a pass

STENCIL_TAPS = range(9, 2**22)


def reduce_boxes(
    step: Sliding, operand: Operand, boxes: Boxes, out: Array | None = None
) -> list[Array]:
    (row, dtype, skipna, *_), (windows, initial, *_) = step, boxes
    if out is None and (order := memory_order(step, operand, boxes)):
        turned = operand.with_arrays(each.transpose(order) for each in operand.whole_arrays())
        (out,) = reduce_boxes(step, turned, Boxes(tuple(windows[i] for i in order), initial))
        return [out.transpose(np.argsort(order))]
    out = np.empty(boxes.shape, dtype) if out is None else out
    if boxes.modes:
        run_stencil(step, operand, boxes, out)
    elif isinstance(row.kernel, Fold):
        assert initial is not None
        fold(row.kernel, operand, out, windows, initial)
    elif row.line:
        pool_order(row.line._replace(skipna=skipna), operand, out, windows)
    else:
        # An extreme is exact, so its initial value can join afterwards, which is quicker.
        inside = None if initial is None or row.selects else initial.astype(f"{dtype.kind}8")
        if row.stencil is not None and inside is None and suits_stencil(windows):
            run_stencil(step, operand, boxes, out)
        else:
            (slide if passes_are_quicker(windows) else pool)(step, operand, out, windows, inside)
        if row.selects and row.identity is not None and out.size:
            fill_empty(out, windows, nearest(row.identity, dtype))
        join = (skipna and row.nan_ufunc) or row.ufunc
        if join and row.selects and initial is not None:
            _native.refuse_preparing()
            join(out, initial, out=out)
    return [out]


def memory_order(step: Sliding, operand: Operand, boxes: Boxes) -> list[int]:
    """The walks run along the last axis. If that is not the innermost, this order makes it so.

    There is none for a filter, whose results are in C order, or if the order of the taps may count.
    """
    if boxes.modes or step.row.stencil is None:
        return []
    order = outermost_first(operand.values, range(operand.values.ndim))
    long = [axis for axis in order if operand.values.shape[axis] > 1]
    return order if long and long[-1] != max(long) else []


def suits_stencil(windows: Sequence[Window]) -> bool:
    """Its tiles hold whole windows, with their padding."""
    return stencil_is_quicker(windows) and all(
        each.stride == each.dilation == each.base_dilation == 1 and each.size <= 4 * each.length
        for each in windows
    )


def stencil_is_quicker(windows: Sequence[Window]) -> bool:
    sizes = [each.size for each in windows if each.size > 1]
    return not sizes or (len(sizes) > 1 and math.prod(sizes) in STENCIL_TAPS)


def passes_are_quicker(windows: Sequence[Window]) -> bool:
    outputs = math.prod(window.outputs for window in windows)
    taps = math.prod(window.size for window in windows)
    by_taps = taps * (outputs + BOX_COST * math.ceil(outputs / BOX_OUTPUTS))
    lengths, by_passes = [window.length for window in windows], 0
    for axis in pass_order(windows):
        window = windows[axis]
        positions = (window.outputs - 1) * window.stride + window.span
        lengths[axis] = min(positions, window.outputs * (positions // window.dilation + 1))
        by_passes += PASS_COST * math.prod(lengths)
        lengths[axis] = window.outputs
    return 0 < by_passes < by_taps


def fill_empty(out: Array, windows: Sequence[Window], value: Any) -> None:
    for axis, window in enumerate(windows):
        end = (window.outputs - 1) * window.stride - window.low
        holes = window.dilation > 1 or window.base_dilation > 1
        if holes or window.low >= window.span or end >= window.length or not window.length:
            empty = _native.empty_windows(tuple(window))
            if empty.any():
                _native.refuse_preparing()
                np.copyto(np.moveaxis(out, axis, -1), value, where=empty)
