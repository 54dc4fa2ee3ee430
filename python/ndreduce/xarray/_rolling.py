"""Windows of a number of values: move_mean and the like, rolling and cumulative."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from xarray.typing import DataArrayRolling

from .._accessor.methods import POSITIONS, from_table, stands_in_for
from .._accessor.refusals import as_whole, refuse
from .._accessor.stand_in import Kernel, forward
from .._api.windows.moving import moved
from .._api.windows.reduce_window import reduce_window
from .._api.windows.rolling import rolling as plain_rolling
from .._core.dtypes import FLOAT32, FLOAT64, Array, DType, inexact, native
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.row import Dated, Statistic, Walk
from ._coordinates import coords_of, data_variables, each_after_its_coordinates
from ._jobs import Job, Opened
from ._manual import MANUAL
from ._reductions import quirks
from ._variables import NUMBERS, Data, as_mapping, shared, values_of

Reach = dict[int, tuple[int, int]]  # along each axis, how far a window goes before and after
ALL_SO_FAR = plain_rolling()
LONG = 2**16  # values in a line, beyond which windows of a fixed size need too much scratch


def is_size(value: Any) -> bool:
    return isinstance(value, int | np.integer) and bool(value > 0)


def check_windows(data: Data, windows: Mapping[Hashable, int]) -> None:
    if not windows or not all(data.sizes.get(dim) and is_size(n) for dim, n in windows.items()):
        raise NoKernel(f"the windows {windows} don't fit the dimensions")


def ddof_in(keywords: dict[str, Any], row: Statistic) -> Any:
    """Takes it out of the keywords, if the row has one."""
    return keywords.pop("ddof", 0) if row.takes_ddof else 0


def moving(
    row: Statistic,
    data: Data,
    /,
    dim: Hashable,
    window: int,
    min_count: int | None = None,
    *,
    center: bool = False,
    keep_attrs: bool | None = None,
    **options: Any,
) -> Job:
    """The {meaning} in each moving window along a dimension.

    NaN is a gap. Positions count back from the end of the window.

    Parameters
    ----------
    dim : str
        The dimension to go along.
    min_count : int
        A window with fewer values than this gives NaN. By default it is `window`.
    **options : dict
        `ddof`, for a variance or a standard deviation. By default it is 0.

    Returns
    -------
    DataArray or Dataset
        It has the shape and the coordinates of the data. A variable without `dim` is unchanged.

    Examples
    --------
    >>> data = xr.DataArray({series}, dims="time")
    >>> data.nr.move_{name}("time", 4).values[3:]{shown}
    {in_windows}
    """

    def apply(variable: xr.Variable) -> xr.Variable:
        if dim not in variable.dims:
            return variable
        values, axis = values_of(variable), variable.get_axis_num(dim)
        return xr.Variable(
            variable.dims, moved(row, (values,), window, min_count, axis, center, ddof)
        )

    if not isinstance(dim, Hashable) or dim not in data.dims:
        raise ValueError(f"dim must be one of {tuple(data.dims)}, not {dim!r}")
    ddof = ddof_in(options, row)
    if options:
        raise TypeError(f"move_{row.name} takes no {', '.join(options)}")
    return Job(data, apply, coords_of(data), [dim], keep_attrs)


def by_rolling(row: Statistic, data: Data) -> Kernel | None:
    """For numbers that have no kernel. xarray counts positions from the other end of the window."""

    def move(
        dim: Hashable, window: int, min_count: Any = None, *, center: bool = False, **options: Any
    ) -> Data:
        return getattr(data.rolling({dim: window}, min_count, center), row.name)(**options)

    are_numbers = all(each.dtype.kind in NUMBERS for each in data_variables(data).values())
    return move if are_numbers and hasattr(DataArrayRolling, row.name) and not row.locates else None


MOVING = {
    f"move_{name}": method._replace(substitute=by_rolling)
    for name, method in from_table(Walk.MOVING, moving).items()
}


class Windows(NamedTuple):
    sizes: dict[Hashable, int]
    min_periods: int | None
    center: Mapping[Hashable, bool]
    as_opened: dict[Hashable, xr.Variable]  # the variables that a Dataset had then

    def as_rolled(self, now: Data) -> Data:
        """xarray's windows keep the variables that they roll, even if a Dataset replaces those."""
        if not (then := self.as_opened):
            return now
        replaced = (x for x in now.data_vars if x in then and now.variables[x] is not then[x])
        kept = {name: then[name] for name in replaced if shared(self.sizes, then[name].dims)}
        return now.assign(kept) if kept else now

    def reach(self, dim: Hashable) -> tuple[int, int]:
        others = self.sizes[dim] - 1
        after = others // 2 if self.center.get(dim) else 0
        return others - after, after


def rolled(
    row: Statistic, data: Data, windows: Windows, /, keep_attrs: bool | None = None, **kwargs: Any
) -> Job:
    """The {meaning} in each window, skipping NaN. xarray has no such method.

    Parameters
    ----------
    **kwargs : dict
        `ddof`, for the standard error of the mean. By default it is 0.

    Returns
    -------
    DataArray or Dataset
        It has the shape and the coordinates of the data.

    Examples
    --------
    >>> data = xr.DataArray({series}, dims="time")
    >>> data.nr.rolling(time=4).{name}().values[3:]{shown}
    {in_windows}
    """

    def apply(variable: xr.Variable) -> xr.Variable:
        if not (dims := shared(windows.sizes, variable.dims)):
            return variable.copy()
        values, size = values_of(variable), math.prod(windows.sizes[dim] for dim in dims)
        dtype, least = rolled_dtype(row, values.dtype), windows.min_periods or size
        axis, center = variable.get_axis_num(dims[0]), bool(windows.center.get(dims[0]))
        moves = Walk.MOVING in row.walks and least <= size
        expands = len(dims) == 1 and not center and size >= values.shape[axis]
        # The moving walk is the quicker one for short lines in memory.
        if expands and (not moves or is_lazy(values) or values.shape[axis] > LONG):
            result = expanding(row, values, axis, least, ddof)
        elif len(dims) == 1 and moves:
            result = moved(row, (values,), size, least, axis, center, ddof)
        else:
            reach = {variable.get_axis_num(dim): windows.reach(dim) for dim in dims}
            function = partial(in_boxes, row=row, reach=reach, least=least, ddof=ddof)
            result = overlapping(function, values, reach)
        return xr.Variable(variable.dims, result.astype(dtype, copy=False))

    ddof = as_whole("ddof", ddof_in(kwargs, row))
    refuse(kwargs)
    data = windows.as_rolled(data)
    leading = [] if row.dated is Dated.NUMBER else each_after_its_coordinates(data)
    return Job(data, apply, coords_of(data), windows.sizes, keep_attrs, leading)


def rolled_dtype(row: Statistic, values: DType) -> DType:
    """To make room for NaN, xarray turns narrow integers into float32, and booleans to objects."""
    if values.kind == "f" or row.dated is Dated.NUMBER:
        return FLOAT64 if row.dated is Dated.NUMBER else native(values)
    if quirks(row).rolls_doubles:
        return FLOAT64
    if values.kind == "b":
        raise NoKernel("xarray rolls booleans as objects")
    return np.result_type(values, FLOAT32)


def expanding(row: Statistic, values: Array, axis: int, least: int, ddof: int) -> Array:
    """The statistic of all the values so far, or NaN while there are fewer than `least`."""
    result: Array = getattr(ALL_SO_FAR, row.name)(values, axis, ddof=ddof, min_count=least)
    return result if result.dtype.kind == "f" else np.where(result < least, np.nan, result)


def in_boxes(values: Array, row: Statistic, reach: Reach, least: int, ddof: int) -> Array:
    """The statistic of each window, or NaN if it has fewer than `least` values."""
    padding = list(reach.values())
    sizes = [before + after + 1 for before, after in padding]
    boxes = partial(reduce_window, window=sizes, padding=padding, axis=tuple(reach))
    count = boxes(values == values, "sum")
    if Walk.BOXES in row.walks:
        result = boxes(values, f"nan{row.name}").astype(inexact(native(values.dtype)), copy=False)
    elif Walk.MOVING in row.walks:
        raise NoKernel(f"no kernel takes the {row.name} of these windows")
    else:  # it is the count
        result = count.astype(np.float64)
    if ddof:  # which scales a variance, and so its root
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


METHODS = from_table(
    Walk.MOVING | Walk.BOXES, rolled, {"count": rolled, **dict.fromkeys(POSITIONS)}
)


@stands_in_for(DataArrayRolling, METHODS, MANUAL.after(".rolling(time=3, min_periods=1)"))
class Rolling(Opened):
    """What ``.nr.rolling`` and ``.nr.cumulative`` give. It has all that xarray's windows have.

    Examples
    --------
    >>> xr.DataArray([1.0, 3.0, 7.0], dims="time").nr.rolling(time=2).mean().values
    array([nan,  2.,  5.])
    """


forward(Rolling, iter=iter, len=len)


def rolling(
    data: Data, /, dim: Any, min_periods: Any, center: Any, **window_kwargs: int
) -> Rolling:
    check_windows(data, sizes := dict(as_mapping(dim, window_kwargs)))
    if min_periods is not None and not is_size(min_periods):
        raise NoKernel(f"min_periods is {min_periods!r}")
    opener = methodcaller("rolling", sizes, min_periods, center)
    centers = center if isinstance(center, Mapping) else dict.fromkeys(sizes, center)
    as_opened = dict(data.variables) if isinstance(data, xr.Dataset) else {}
    windows = Windows(sizes, min_periods, centers, as_opened)
    return Rolling(data, windows, opener=opener, host=opener(data))


def cumulative(data: Data, /, dim: Any, min_periods: Any) -> Rolling:
    """To xarray, these are windows as long as their dimensions."""
    dims = data.cumulative(dim, min_periods).dim  # which checks the arguments
    return rolling(data, {each: data.sizes[each] for each in dims}, min_periods, False)
