"""Values together with their partner and their weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._core.dtypes import Array, native
from .._core.masks import all_of
from .._core.values import Planes
from .._graph.tracing import is_traced
from .._run.broadcasting import common_shape, with_full_first
from .._run.describing import NO_OTHERS, Others
from .._run.windows import may_be_wide
from .alignment import Meeting, check_axis_of, labels_of, laid_along, places_of
from .containers import Operand, adapt, adapt_widened, restricted
from .units import is_neutral
from .weights import check_repeats
from .wrapping import Wrapping


class Gathered(NamedTuple):
    data: Array  # the first variable
    mask: Array | None  # of all
    beside: Others
    wrappings: list[Wrapping]  # of the variables
    meeting: Meeting
    weight_unit: Any = None


def gather(
    caller: str, variables: Sequence[Any], axis: Any, weights: Any = None, where: Any = True
) -> Gathered:
    """One variable or two. One alone, with no weights, may be of dates."""
    given = [*variables] if weights is None else [*variables, weights]
    for each in given:
        check_axis_of(each, axis)
    first = adapt(caller, given[0], dates=len(given) == 1)
    operands, meeting = met(given, [first, *(adapt_widened(caller, x) for x in given[1:])], axis)
    if where is not True:
        meeting.add(labels_of(where))
        operands[0] = restricted(caller, operands[0], where)
    wrappings = [each.wrapping for each in operands[: len(variables)]]
    if len(given) == 1:
        return Gathered(first.data, operands[0].mask, NO_OTHERS, wrappings, meeting)
    planes = Planes(
        partner=native(operands[1].data.dtype) if len(variables) > 1 else None,
        wide=any(may_be_wide(each.data) for each in operands[: len(variables)]),
    )
    unit = None
    if weights is not None:
        data, mask, wrapping = operands.pop()
        data, positive = check_repeats(data, mask)
        operands.append(Operand(data, mask, wrapping))
        planes = planes._replace(
            weights=native(data.dtype), positive=positive, unchecked=is_traced(data)
        )
        unit = None if is_neutral(wrapping.unit) else wrapping.unit
    arrays, mask = [each.data for each in operands], shared_mask(operands)
    array, *others = with_full_first(arrays, traced=any(map(is_traced, (*arrays, mask))))
    return Gathered(array, mask, Others(tuple(others), planes), wrappings, meeting, unit)


def met(given: Sequence[Any], operands: list[Operand], axis: Any) -> tuple[list[Operand], Meeting]:
    """The operands of some arguments, shaped to broadcast, once their labels are seen to agree."""
    meeting, laid = Meeting(), []
    if all(type(each) is np.ndarray and each.ndim == operands[0].data.ndim for each in given):
        return operands, meeting  # the usual case, quickly
    places = places_of([each.data.shape for each in operands], axis)
    for argument, (data, mask, wrapping), own in zip(given, operands, places, strict=True):
        meeting.add(labels_of(argument), own)
        mask = None if mask is None else laid_along(own, mask)
        laid.append(Operand(laid_along(own, data), mask, wrapping))
    return laid, meeting


def shared_mask(operands: Sequence[Operand]) -> Array | None:
    if sum(each.mask is not None for each in operands) > 1:
        common_shape([each.data for each in operands])  # for its error
    return all_of(each.mask for each in operands)
