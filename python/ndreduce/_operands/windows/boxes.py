"""The pipeline for boxes, whose result is masked where a box has no values."""

from typing import Any, cast

import numpy as np

from ..._core.domains import Boxes
from ..._core.dtypes import Array
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.statistics import COUNT, MIN
from ..._execute import execute
from ..containers.wrapping import masked
from ..pipeline import compute, evaluate


def evaluate_boxes(
    operation: Operation, operand: Operand, boxes: Boxes, out: Array | None = None
) -> Any:
    """One row, masked where a box has no values. With no axes, the values are taken to have one."""
    index = ... if operand.values.ndim else 0
    if not operand.values.ndim:
        mask = None if operand.mask is None else operand.mask[None]
        operand = operand._replace(values=operand.values[None], mask=mask)
    (result,) = evaluate(operation, operand, boxes, out)
    if operand.wrapping.masker is None:
        return result if index else result[0]
    return masked(result[index], is_empty(operation, operand, boxes)[index], operand.wrapping)


def is_empty(operation: Operation, operand: Operand, boxes: Boxes) -> Any:
    """For each box, whether it has no values. A filter's has none if all its taps are hidden."""
    if not boxes.modes:
        counting = operation._replace(rows=(COUNT,))
        return compute(counting, operand, boxes._replace(initial=None))[0] == 0
    if operand.mask is None:
        return np.zeros(boxes.shape, bool)
    hidden = cast(Array, operand.wrapping.hidden)
    hidden = hidden if hidden.ndim else hidden[None]
    return execute(Operation((MIN,)), Operand(hidden), boxes._replace(constant=np.array(False)))[0]
