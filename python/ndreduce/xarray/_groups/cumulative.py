"""Running totals and products that start anew in each group."""

from typing import Any

import xarray as xr
from xarray.typing import DataArrayGroupBy

from ..._accessor.stand_in import Method
from ..._compat.cumulative import running
from ..._core.domains import Prefixes
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic
from ..._core.table.statistics import PROD, SUM
from ..._operands.groups.strays import may_stray
from .._coordinates import coords_of, data_variables
from .._jobs import Job
from .._variables import Data, Dims, all_dims, as_host_dims, shared, values_of
from .combinations import Keys
from .labelling import uses_flox


def accumulate(
    row: Statistic, data: Data, keys: Keys, /, dim: Dims, skipna: Any, keep_attrs: Any
) -> Job:
    def apply(variable: xr.Variable) -> xr.Variable | None:
        if is_dropped(variable):
            return None
        values, own = values_of(variable), shared(dims, variable.dims)
        for name, axis in zip(own, variable.get_axis_num(own), strict=True):
            domain = groups._prefixes(axis) if name in keys.dims else Prefixes(axis)
            values = running(row, values, domain, skipna is None or skipna)
        result = xr.Variable(variable.dims, values)
        if not shared(keys.dims, result.dims):  # xarray repeats it for each label
            result = result.set_dims({**keys.sizes, **result.sizes}).copy()
        return result.transpose(..., *shared(dims, result.dims)) if by_flox else result

    def is_dropped(variable: xr.Variable) -> bool:
        """As xarray leaves the text and the dates out of a Dataset."""
        is_along = isinstance(data, xr.Dataset) and bool(shared(dims, variable.dims))
        return is_along and variable.dtype.kind in "MOSU"

    dims = keys.dims if dim is None else as_host_dims(dim, data.dims)
    if len(keys.dims) > 1:
        raise NoKernel("the groups are along several dimensions")
    if may_stray((groups := keys.groups(keys.sizes)).codes):
        raise NoKernel("a label may have no group")
    # xarray cannot take some of the variables alone, since what it does with each depends on all.
    kept = [each for each in data_variables(data).values() if not is_dropped(each)]
    for variable in kept:
        values_of(variable)
    if not shared(keys.dims, all_dims(*kept)):
        raise NoKernel("no variable has the grouped dimension")
    by_flox = row is SUM and uses_flox() and hasattr(DataArrayGroupBy, "_flox_scan")
    return Job(data, apply, coords_of(data), dims, keep_attrs)


RUNNING = {f"cum{row.name}": Method(accumulate, row) for row in (SUM, PROD)}
