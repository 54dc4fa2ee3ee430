"""Rolling windows."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from .._accessor.refusals import as_whole, refuse
from .._accessor.stand_in import forward
from .._api.windows.reduce_window import reduce_window
from .._core.dtypes import FLOAT32, FLOAT64, Array, DType, inexact, native
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.row import Dated, Statistic, Walk
from .._core.table.statistics import DDOF, STATISTICS
from ._jobs import Job, Opened, method, outdated
from ._moving import move
from ._variables import Data, each_after_its_coordinates, shared, values_of

Reach = dict[int, tuple[int, int]]  # along each axis, how far a window goes before and after


def rolled(name: str) -> Callable[..., Any]:
    def plan(self: "Rolling", keep_attrs: bool | None = None, **kwargs: Any) -> Job:
        row = STATISTICS[name]
        options = {"ddof": as_whole("ddof", kwargs.pop("ddof", 0))} if row.parameter is DDOF else {}
        refuse(kwargs)
        apply, dropped = partial(self._roll, row, options), outdated(row, keep_attrs)
        data = self._as_rolled()
        leading = [] if row.dated is Dated.NUMBER else each_after_its_coordinates(data)
        return Job(
            apply, data.coords, self._windows, keep_attrs, dropped, leading=leading, data=data
        )

    return method(plan, name, f"The {name} of each window.")


class Rolling(Opened):
    """What `.nr.rolling` gives."""

    def __init__(
        self,
        data: Data,
        host: Callable[[Data], Any],
        windows: Mapping[Hashable, int],
        min_periods: int | None,
        center: bool | Mapping[Hashable, bool],
    ) -> None:
        check_windows(data, windows)
        super().__init__(data, host)
        self._host = self._make_host()
        self._as_opened = dict(data.variables) if isinstance(data, xr.Dataset) else {}
        if min_periods is not None and not is_size(min_periods):
            raise NoKernel(f"min_periods is {min_periods!r}")
        self._windows, self._min_periods = dict(windows), min_periods
        self._center = center if isinstance(center, Mapping) else dict.fromkeys(windows, center)

    def _as_rolled(self) -> Data:
        """xarray's windows keep the variables that they roll, even if a Dataset replaces those."""
        now, then = self._data, self._as_opened
        if isinstance(now, xr.DataArray):
            return now
        replaced = (x for x in now.data_vars if x in then and now.variables[x] is not then[x])
        kept = {name: then[name] for name in replaced if shared(self._windows, then[name].dims)}
        return now.assign(kept) if kept else now

    sum, prod, mean, var, std = map(rolled, ("sum", "prod", "mean", "var", "std"))
    count, min, max, median = map(rolled, ("count", "min", "max", "median"))

    def _roll(self, row: Statistic, options: dict[str, Any], variable: xr.Variable) -> xr.Variable:
        dims = shared(self._windows, variable.dims)
        if not dims:
            return variable
        dtype = result_dtype(row, values_of(variable).dtype)
        result = self._rolled(row, options, variable, dims)
        return result if result.dtype == dtype else result.astype(dtype)

    def _rolled(
        self, row: Statistic, options: dict[str, Any], variable: xr.Variable, dims: list[Hashable]
    ) -> xr.Variable:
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


def result_dtype(row: Statistic, values: DType) -> DType:
    """To make room for NaN, xarray turns narrow integers into float32, and booleans to objects."""
    if values.kind == "f" or row.dated is Dated.NUMBER:
        return FLOAT64 if row.dated is Dated.NUMBER else native(values)
    if row.wrapped or (row.averages and not row.parameter):  # it starts from a total
        return FLOAT64
    if values.kind == "b":
        raise NoKernel("xarray rolls booleans as objects")
    return np.result_type(values, FLOAT32)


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
