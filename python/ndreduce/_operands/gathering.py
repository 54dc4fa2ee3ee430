"""The way in: one Operand from the variables, the weights and the condition that a caller gives."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._core.blockwise import checked
from .._core.dtypes import Array
from .._core.lazy import is_lazy, is_traced
from .._core.masks import all_of, presence
from .._core.operand import Operand
from .._files.unread import is_unread
from .._ops.reduce.extremes import extremes, may_be_wide
from .._ops.reduce.rows import BAD_WEIGHTS
from .alignment import Seen, check_axis_of, labels_of, laid_along, meet, places_of
from .axes import DefaultAxis, refuse_frames
from .broadcasting import common_shape, expanded
from .containers.adapter import adapt, restricted
from .containers.arrays import as_float32
from .containers.units import is_neutral


def gather(
    caller: str,
    variables: Sequence[Any],
    axis: Any,
    weights: Any = None,
    where: Any = True,
    dates: bool = False,
) -> Operand:
    """One variable or two. With no weights, one alone may be of dates, and with `dates` both."""
    if type(axis) is DefaultAxis:
        refuse_frames(caller, *variables)
    given = [*variables] if weights is None else [*variables, weights]
    for each in given:
        check_axis_of(each, axis)
    operand = adapt(caller, given[0], dates=dates or len(variables) == 1)
    if operand.is_dated and weights is not None:
        raise TypeError(f"{caller} takes no weights with values of {operand.values.dtype}")
    if len(given) > 1:
        others = [
            loadable(adapt(caller, each, dates=dates and weights is None)) for each in given[1:]
        ]
        operands, labels = laid_out(given, [operand, *others], axis)
        operand = joined_operands(operands, len(variables))._replace(labels=labels)
    elif type(given[0]) is not np.ndarray:
        operand = operand._replace(labels=meet({}, labels_of(given[0])))
    if where is not True:
        operand = restricted(caller, operand, where)
        operand = operand._replace(labels=meet(operand.labels, labels_of(where)))
    return operand


def loadable(operand: Operand) -> Operand:
    """For what cannot read bfloat16 where it lies."""
    values = as_float32(operand.values)
    return operand if values is operand.values else operand._replace(values=values)


def laid_out(
    given: Sequence[Any], operands: list[Operand], axis: Any
) -> tuple[list[Operand], Seen]:
    """The operands of some arguments, shaped to broadcast, once their labels are seen to agree."""
    seen: Seen = {}
    if all(type(each) is np.ndarray and each.ndim == operands[0].values.ndim for each in given):
        return operands, seen  # the usual case, quickly
    laid, places = [], places_of([each.values.shape for each in operands], axis)
    for argument, operand, own in zip(given, operands, places, strict=True):
        seen = meet(seen, labels_of(argument), own)
        mask = None if operand.mask is None else laid_along(own, operand.mask)
        laid.append(operand._replace(values=laid_along(own, operand.values), mask=mask))
    return laid, seen


def joined_operands(operands: list[Operand], variables: int) -> Operand:
    """Of some variables, and then any weights. The first takes the shape of the whole."""
    values, *others = arrays = [each.values for each in operands]
    shape, mask = common_shape(arrays), all_of(each.mask for each in operands)
    weights, positive, unit = None, False, None
    if len(operands) > variables:
        weights, positive = check_repeats(others.pop(), operands[-1].mask)
        unit = None if is_neutral(operands[-1].wrapping.unit) else operands[-1].wrapping.unit
    traced = any(map(is_traced, (*arrays, mask)))  # a trace broadcasts by itself
    return Operand(
        values if traced else expanded(values, shape, arrays),
        mask,
        others[0] if others else None,
        weights,
        wide=any(map(may_be_wide, arrays[:variables])),
        positive=positive,
        wrappings=tuple(each.wrapping for each in operands[:variables]),
        weight_unit=unit,
    )


def check_repeats(weights: Any, mask: Array | None = None) -> tuple[Array, bool]:
    """Weights that count as repeats, and whether all are known to be positive.

    Lazy and unread ones come back with the check of each piece. Traced ones are left to the plan.
    """
    if weights.dtype.kind == "c":
        raise TypeError("weights must be real")
    if is_lazy(weights):
        return checked(check_repeats, weights), False
    if is_unread(weights):
        return weights.checked(check_repeats, mask), False
    if is_traced(weights) or weights.size == 0 or not (mask is None or presence(mask).any()):
        return weights, False
    least, most = extremes(np.asarray(weights), mask)
    if not 0 <= least <= most < math.inf:
        raise ValueError(BAD_WEIGHTS)
    return weights, bool(least > 0)
