"""Gives each row a statistic of its group."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._accessor.methods import by_kernel
from ..._accessor.stand_in import StandIn
from ..._api.groupby import GroupBy, groupby
from ..._core.faults import NoKernel
from .._columns import Data, assembled, dtypes_of
from .._summaries.requests import as_name
from .grouped import Grouped


class Found(NamedTuple):
    found: tuple[GroupBy, Any]


def transform(
    stand_in: StandIn, data: Data, grouped: Grouped, /, func: Any = None, *args: Any, **kwargs: Any
) -> Data:
    name, occupied = as_name(func, stand_in), without_empty_groups(grouped)
    stand_in = copy(stand_in)
    stand_in._settings = (occupied,)
    result = by_kernel(stand_in, name, *args, **kwargs)
    if result.index.nlevels > 1:
        raise NoKernel("there are several results for each group")
    spread = of_each_row(result, occupied.groups, data.index)
    spread.attrs = result.attrs if data.ndim == 2 else {}
    return spread


def without_empty_groups(grouped: Grouped) -> Grouped:
    """Their missing results could change the dtype of the others."""
    groups, is_occupied = grouped.groups, grouped.sizes() > 0
    size = int(np.count_nonzero(is_occupied))
    if not size:
        raise NoKernel("no row is in a group")
    if size < len(is_occupied):
        numbers = np.append(is_occupied.cumsum() - 1, -1)  # the last is for the code -1
        groups = groupby(numbers[groups.codes], size=size)
    return Grouped(Found((groups, pd.RangeIndex(size))), as_index=True)


def of_each_row(result: Data, groups: GroupBy, index: Any) -> Data:
    dtype, *others = {*dtypes_of(result)}
    if not others and isinstance(dtype, np.dtype) and dtype.kind in "iufmM":
        return assembled([groups.broadcast(result.to_numpy().T).T], index, result)
    if groups.codes.min() < 0:  # which then takes a last row of missing results
        result = result.reindex(range(len(result) + 1))
    return result.take(groups.codes).set_axis(index.view())
