"""The accessor's move_mean and the like."""

from collections.abc import Callable, Hashable
from typing import Any

import xarray as xr

from .._api.windows import moving
from .._core.table.row import Statistic, Walk
from .._core.table.statistics import STATISTICS, offered
from ._jobs import Job, Wrapper, method, outdated
from ._variables import NUMBERS, Data, arrays_in, values_of


class Moving(Wrapper):
    """Has a method for each statistic of the table that moves."""


def move(row: Statistic, variable: xr.Variable, dim: Hashable, *args: Any, **options: Any) -> Any:
    function, axis = getattr(moving, f"move_{row.name}"), variable.get_axis_num(dim)
    return xr.Variable(variable.dims, function(values_of(variable), *args, axis, **options))


def sliding(row: Statistic) -> Callable[..., Any]:
    def plan(
        self: Wrapper,
        dim: Hashable,
        window: int,
        min_count: int | None = None,
        *,
        center: bool = False,
        keep_attrs: bool | None = None,
        **options: Any,
    ) -> Job:
        def apply(variable: xr.Variable) -> xr.Variable:
            if dim not in variable.dims:
                return variable
            return move(row, variable, dim, window, min_count, center=center, **options)

        def host(data: Data) -> Data:
            rolling = data.rolling({dim: window}, min_count, center)
            return getattr(rolling, row.name)(keep_attrs=keep_attrs, **options)

        data = self._data
        if not isinstance(dim, Hashable) or dim not in data.dims:
            raise ValueError(f"dim must be one of {tuple(data.dims)}, not {dim!r}")
        if unknown := options.keys() - ({row.parameter.keyword} if row.parameter else set()):
            raise TypeError(f"move_{row.name} takes no {', '.join(unknown)}")
        # xarray counts positions from the other end of the window.
        alike = hasattr(xr.DataArray, row.name) and not row.locates
        alike &= all(each.dtype.kind in NUMBERS for each in arrays_in(data) if dim in each.dims)
        dropped = outdated(row, keep_attrs, is_hosts=False)
        return Job(apply, data.coords, [dim], keep_attrs, dropped, host if alike else None)

    name = f"move_{row.name}"
    return method(plan, name, f"ndreduce.{name} along `dim`, with its other keywords.")


for _name in offered(Walk.MOVING):
    setattr(Moving, f"move_{_name}", sliding(STATISTICS[_name]))
