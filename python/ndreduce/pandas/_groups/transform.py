"""The methods of groups that give a result for each row."""

from copy import copy
from typing import Any

import numpy as np

from ..._accessor.methods import by_kernel
from ..._accessor.stand_in import Method, StandIn
from ..._api.groupby import GroupBy
from ..._core.faults import NoKernel
from .._columns.results import assembled
from .._columns.storage import Data, dtypes_of
from .._lines.fills import GROUP_FILLS
from .._lines.ranks import rank_groups
from .._summaries.requests import as_name
from .cumulative import RUNNING
from .grouped import Grouped
from .neighbours import SHIFTS

FOR_EACH_ROW = RUNNING | GROUP_FILLS | SHIFTS | {"rank": Method(rank_groups)}


def transform(
    stand_in: StandIn, data: Data, grouped: Grouped, /, func: Any = None, *args: Any, **kwargs: Any
) -> Data:
    if isinstance(func, str) and func in FOR_EACH_ROW:
        return by_kernel(stand_in, func, *args, **kwargs)
    # The missing results of categories that don't occur could change the dtype of the others.
    name, observed = as_name(func, stand_in), grouped.observed()
    stand_in = copy(stand_in)
    stand_in._settings = (observed,)
    result = by_kernel(stand_in, name, *args, **kwargs)
    if result.index.nlevels > observed.index.nlevels:
        raise NoKernel("there are several results for each group")
    spread = of_each_row(result, observed.groups, data.index)
    spread.attrs = result.attrs if data.ndim == 2 else {}
    return spread


def of_each_row(result: Data, groups: GroupBy, index: Any) -> Data:
    dtype, *others = {*dtypes_of(result)}
    if not others and isinstance(dtype, np.dtype) and dtype.kind in "iufmM":
        return assembled([groups.broadcast(result.to_numpy().T).T], index, result)
    if groups.codes.min() < 0:  # which then takes a last row of missing results
        result = result.reset_index(drop=True).reindex(range(len(result) + 1))
    return result.take(groups.codes).set_axis(index.view())
