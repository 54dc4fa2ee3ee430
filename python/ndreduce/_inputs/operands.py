"""Values together with their partner and their weights, which all broadcast."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._core.dtypes import Array, native
from .._core.masks import all_of
from .._core.values import Planes
from .._graph.tracing import is_traced
from .._run.broadcasting import common_shape, with_full_first
from .._run.describing import NO_OTHERS, Others
from .._run.windows import may_be_wide
from .containers import Operand, adapt, adapt_widened
from .weights import check_repeats
from .wrapping import Wrapping


class Gathered(NamedTuple):
    data: Array  # the first variable
    mask: Array | None  # of all
    beside: Others
    wrappings: list[Wrapping]  # of the variables


def gather(caller: str, variables: Sequence[Any], weights: Any, where: Any = True) -> Gathered:
    """One variable or two. One alone, with no weights, may be of dates."""
    alone = len(variables) == 1 and weights is None
    first = adapt(caller, variables[0], where, dates=alone)
    if alone:
        return Gathered(first.data, first.mask, NO_OTHERS, [first.wrapping])
    operands = [first, *(adapt_widened(caller, each) for each in variables[1:])]
    wrappings = [each.wrapping for each in operands]
    planes = Planes(
        partner=native(operands[1].data.dtype) if len(operands) > 1 else None,
        wide=any(may_be_wide(each.data) for each in operands),
    )
    if weights is not None:
        given = adapt_widened(caller, weights)
        data, positive = check_repeats(given.data, given.mask)
        operands.append(given._replace(data=data))
        planes = planes._replace(
            weights=native(data.dtype), positive=positive, unchecked=is_traced(data)
        )
    arrays, mask = [each.data for each in operands], shared_mask(operands)
    array, *others = with_full_first(arrays, traced=any(map(is_traced, (*arrays, mask))))
    return Gathered(array, mask, Others(tuple(others), planes), wrappings)


def shared_mask(operands: Sequence[Operand]) -> Array | None:
    if sum(each.mask is not None for each in operands) > 1:
        common_shape([each.data for each in operands])  # for its error
    return all_of(each.mask for each in operands)
