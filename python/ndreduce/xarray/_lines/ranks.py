"""`rank`."""

from collections.abc import Hashable
from typing import Any

import xarray as xr

from ..._accessor.stand_in import Method
from ..._api.axes.ranks import ranking_row
from ..._core.domains import Lines
from ..._core.faults import NoKernel
from ..._core.line import ranks
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic
from ..._core.table.statistics import RANKS
from ..._operands.pipeline import apply
from ..._ops.prepared import prepared
from .._coordinates import coords_of
from .._jobs import Job, keeps
from .._variables import Data, as_host_dims, values_of


def rank(_: Statistic, data: Data, /, dim: Hashable, pct: bool, keep_attrs: Any) -> Job:
    def ranked(variable: xr.Variable) -> xr.Variable | None:
        if dim not in variable.dims:
            return None
        found = along_axis(values_of(variable), variable.dims.index(dim), bool(pct))
        return xr.Variable(variable.dims, found)

    dims = as_host_dims([dim], data.dims)
    if keeps(keep_attrs) != keeps(None):
        raise NoKernel("xarray applies keep_attrs to a Dataset, but not to its variables")
    return Job(data, ranked, coords_of(data), dims, keep_attrs)


@prepared
def along_axis(values: Any, axis: int, pct: bool) -> Any:
    operation = Operation((ranking_row(ranks(pct=pct)),), skipna=True)
    return apply("rank", operation, Lines(axis), values)[0]


RANKING = {"rank": Method(rank, RANKS)}
