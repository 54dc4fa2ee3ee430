"""Rolling windows."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from .._api.reduce_window import reduce_window
from .._core.dtypes import Array, inexact, native
from .._core.row import Statistic, Walk
from .._core.statistics import DDOF, STATISTICS
from .._inputs.fallback import NoKernel
from .._run.lazy import is_lazy
from ._jobs import Job, method, refuse
from ._moving import move
from ._proxy import Proxy, forward
from ._variables import Data, shared, values_of

Reach = dict[int, tuple[int, int]]  # along each axis, how far a window goes before and after


def rolled(name: str) -> Callable[..., Any]:
    def plan(self: "Rolling", keep_attrs: bool | None = None, **kwargs: Any) -> Job:
        row = STATISTICS[name]
        options = {"ddof": kwargs.pop("ddof", 0)} if row.parameter is DDOF else {}
        refuse(kwargs)
        return Job(partial(self._roll, row, options), self._data.coords, self._windows, keep_attrs)

    return method(plan, name, f"The {name} of each window.")


class Rolling(Proxy):
    """What `.nr.rolling` gives."""

    def __init__(
        self,
        data: Data,
        host: Callable[[Data], Any],
        windows: Mapping[Hashable, int],
        min_periods: int | None,
        center: bool | Mapping[Hashable, bool],
    ) -> None:
        super().__init__(data, host)
        check_windows(data, windows)
        if min_periods is not None and not is_size(min_periods):
            raise NoKernel(f"min_periods is {min_periods!r}")
        self._windows, self._min_periods = windows, min_periods
        self._center = center if isinstance(center, Mapping) else dict.fromkeys(windows, center)

    sum, prod, mean, var, std = map(rolled, ("sum", "prod", "mean", "var", "std"))
    count, min, max, median = map(rolled, ("count", "min", "max", "median"))

    def _roll(self, row: Statistic, options: dict[str, Any], variable: xr.Variable) -> xr.Variable:
        dims = shared(self._windows, variable.dims)
        if not dims:
            return variable
        size = math.prod(self._windows[dim] for dim in dims)
        least = self._min_periods or size
        if len(dims) == 1 and Walk.MOVING in row.walks and least <= size:
            center = bool(self._center.get(dims[0]))
            return move(row, variable, dims[0], size, least, center=center, **options)
        reach = {variable.get_axis_num(dim): self._reach(dim) for dim in dims}
        function = partial(in_boxes, row=row, reach=reach, least=least, **options)
        return xr.Variable(variable.dims, overlapping(function, values_of(variable), reach))

    def _reach(self, dim: Hashable) -> tuple[int, int]:
        others = self._windows[dim] - 1
        after = others // 2 if self._center.get(dim) else 0
        return others - after, after


def is_size(value: Any) -> bool:
    return isinstance(value, int | np.integer) and bool(value > 0)


def check_windows(data: Data, windows: Mapping[Hashable, int]) -> None:
    if not windows or not all(data.sizes.get(dim) and is_size(n) for dim, n in windows.items()):
        raise NoKernel(f"the windows {windows} don't fit the dimensions")


def in_boxes(values: Array, row: Statistic, reach: Reach, least: int, ddof: float = 0) -> Array:
    """The statistic of each window, or NaN if it has fewer than `least` values."""
    padding = list(reach.values())
    sizes = [before + after + 1 for before, after in padding]
    boxes = partial(reduce_window, window=sizes, padding=padding, axis=tuple(reach))
    count = boxes(values == values, "sum")
    if Walk.BOXES in row.walks:
        result = boxes(values, f"nan{row.name}").astype(inexact(native(values.dtype)), copy=False)
    else:  # it is the count
        result = count.astype(np.float64)
    if ddof:
        factor = count / np.where(count > ddof, count - ddof, np.nan)
        result *= np.sqrt(factor) if row.same_units else factor
    np.copyto(result, np.nan, where=count < least)
    return result


def overlapping(function: Callable[[Array], Array], values: Any, reach: Reach) -> Any:
    """On Dask, each chunk borrows what its windows need from its neighbours."""
    if not is_lazy(values):
        return function(values)
    meta = function(np.zeros((1,) * values.ndim, values.dtype))[(slice(0),) * values.ndim]
    # Dask refuses to borrow more than an axis has.
    joined = values.rechunk({axis: -1 for axis in reach if max(reach[axis]) >= values.shape[axis]})
    depth = {axis: reach[axis] for axis in reach if joined.numblocks[axis] > 1}
    return joined.map_overlap(function, depth, "none", meta=meta).rechunk(values.chunks)


forward(Rolling, iter=iter, len=len)
