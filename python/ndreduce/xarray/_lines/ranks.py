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
from .._jobs import Job, keeps
from .._variables import Data, as_host_dims, values_of


def rank(_: Statistic, data: Data, /, dim: Hashable, pct: bool, keep_attrs: Any) -> Job:
    def ranked(variable: xr.Variable) -> xr.Variable | None:
        if dim not in variable.dims:
            return None
        domain = Lines(variable.get_axis_num(dim))
        return xr.Variable(variable.dims, apply("rank", operation, domain, values_of(variable))[0])

    dims = as_host_dims([dim], data.dims)
    if keeps(keep_attrs) != keeps(None):
        raise NoKernel("xarray applies keep_attrs to a Dataset, but not to its variables")
    operation = Operation((ranking_row(ranks(pct=bool(pct))),), skipna=True)
    return Job(data, ranked, data.coords, dims, keep_attrs)


RANKING = {"rank": Method(rank, RANKS)}
