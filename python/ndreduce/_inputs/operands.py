"""Values together with their partner and their weights, which all broadcast."""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any

from .._core.dtypes import Array, native
from .._core.values import Planes
from .._graph.tracing import is_traced
from .._run.broadcasting import common_shape, with_full_first
from .._run.describing import NO_OTHERS, Others
from .._run.windows import may_be_wide
from .containers import Operand, adapt
from .weights import check_repeats


def gather(
    caller: str, variables: Sequence[Any], weights: Any, where: Any = True
) -> tuple[Array, Array | None, Others]:
    """The first of one or two variables, the mask of all, and the rest."""
    first = adapt(caller, variables[0], where)
    if len(variables) == 1 and weights is None:
        return first.data, first.mask, NO_OTHERS
    operands = [first, *(adapt(caller, each) for each in variables[1:])]
    planes = Planes(
        partner=native(operands[1].data.dtype) if len(operands) > 1 else None,
        wide=any(may_be_wide(each.data) for each in operands),
    )
    if weights is not None:
        given = adapt(caller, weights)
        data, positive = check_repeats(given.data, given.mask)
        operands.append(given._replace(data=data))
        planes = planes._replace(
            weights=native(data.dtype), positive=positive, unchecked=is_traced(data)
        )
    arrays, mask = [each.data for each in operands], shared_mask(operands)
    array, *others = with_full_first(arrays, traced=any(map(is_traced, (*arrays, mask))))
    return array, mask, Others(tuple(others), planes)


def shared_mask(operands: Sequence[Operand]) -> Array | None:
    masks = [each.mask for each in operands if each.mask is not None]
    if len(masks) > 1:
        common_shape([each.data for each in operands])  # for its error
    return reduce(and_, masks) if masks else None
