"""Windows of a fixed size: move_mean and the like, rolling, and the blocks of coarsen."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from xarray.typing import DataArrayCoarsen, DataArrayRolling

from .._accessor.methods import from_table, stands_in_for
from .._accessor.refusals import as_whole, refuse
from .._accessor.stand_in import Kernel, forward
from .._api import moving
from .._api.reduce_window import reduce_window
from .._core.dtypes import FLOAT32, FLOAT64, Array, DType, inexact, native
from .._core.row import Dated, Statistic, Walk
from .._inputs.fallback import NoKernel
from .._run.lazy import is_lazy
from ._jobs import Job, Opened
from ._reductions import quirks, skips, statistic
from ._variables import (
    NUMBERS,
    Data,
    arrays_in,
    as_mapping,
    each_after_its_coordinates,
    shared,
    values_of,
)

Reach = dict[int, tuple[int, int]]  # along each axis, how far a window goes before and after
Margin = tuple[int, int]  # the values to add before and after a dimension; if negative, to trim


def is_size(value: Any) -> bool:
    return isinstance(value, int | np.integer) and bool(value > 0)


def check_windows(data: Data, windows: Mapping[Hashable, int]) -> None:
    if not windows or not all(data.sizes.get(dim) and is_size(n) for dim, n in windows.items()):
        raise NoKernel(f"the windows {windows} don't fit the dimensions")


def parameter_in(keywords: dict[str, Any], row: Statistic) -> dict[str, Any]:
    """Takes the row's parameter, such as ddof, out of the keywords."""
    keyword = row.parameter.keyword if row.parameter else ""
    return {keyword: keywords.pop(keyword)} if keyword in keywords else {}


def move(row: Statistic, variable: xr.Variable, dim: Hashable, *args: Any, **options: Any) -> Any:
    function, axis = getattr(moving, f"move_{row.name}"), variable.get_axis_num(dim)
    return xr.Variable(variable.dims, function(values_of(variable), *args, axis, **options))


def moved(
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
    """ndreduce.move_{row.name} along `dim`, with its other keywords."""

    def apply(variable: xr.Variable) -> xr.Variable:
        if dim not in variable.dims:
            return variable
        return move(row, variable, dim, window, min_count, center=center, **parameter)

    if not isinstance(dim, Hashable) or dim not in data.dims:
        raise ValueError(f"dim must be one of {tuple(data.dims)}, not {dim!r}")
    parameter = parameter_in(options, row)
    if options:
        raise TypeError(f"move_{row.name} takes no {', '.join(options)}")
    return Job(data, apply, data.coords, [dim], keep_attrs, is_hosts=False)


def by_rolling(row: Statistic, data: Data) -> Kernel | None:
    """For numbers that have no kernel. xarray counts positions from the other end of the window."""

    def move(
        dim: Hashable, window: int, min_count: Any = None, *, center: bool = False, **options: Any
    ) -> Data:
        return getattr(data.rolling({dim: window}, min_count, center), row.name)(**options)

    are_numbers = all(each.dtype.kind in NUMBERS for each in arrays_in(data))
    return move if are_numbers and hasattr(DataArrayRolling, row.name) and not row.locates else None


MOVING = {
    f"move_{name}": method._replace(substitute=by_rolling)
    for name, method in from_table(Walk.MOVING, moved).items()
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


def rolled(row: Statistic, data: Data, windows: Windows, /, keep_attrs: Any, **kwargs: Any) -> Job:
    def apply(variable: xr.Variable) -> xr.Variable:
        if not (dims := shared(windows.sizes, variable.dims)):
            return variable
        dtype = rolled_dtype(row, values_of(variable).dtype)
        size = math.prod(windows.sizes[dim] for dim in dims)
        least = windows.min_periods or size
        if len(dims) == 1 and Walk.MOVING in row.walks and least <= size:
            center = bool(windows.center.get(dims[0]))
            result = move(row, variable, dims[0], size, least, center=center, **options)
        else:
            reach = {variable.get_axis_num(dim): windows.reach(dim) for dim in dims}
            function = partial(in_boxes, row=row, reach=reach, least=least, **options)
            result = xr.Variable(variable.dims, overlapping(function, values_of(variable), reach))
        return result if result.dtype == dtype else result.astype(dtype)

    options = {name: as_whole(name, value) for name, value in parameter_in(kwargs, row).items()}
    refuse(kwargs)
    data = windows.as_rolled(data)
    leading = [] if row.dated is Dated.NUMBER else each_after_its_coordinates(data)
    return Job(data, apply, data.coords, windows.sizes, keep_attrs, leading)


def rolled_dtype(row: Statistic, values: DType) -> DType:
    """To make room for NaN, xarray turns narrow integers into float32, and booleans to objects."""
    if values.kind == "f" or row.dated is Dated.NUMBER:
        return FLOAT64 if row.dated is Dated.NUMBER else native(values)
    if quirks(row.name).rolls_doubles:
        return FLOAT64
    if values.kind == "b":
        raise NoKernel("xarray rolls booleans as objects")
    return np.result_type(values, FLOAT32)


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


@stands_in_for(DataArrayRolling, from_table(Walk.BOXES, rolled, {"count": rolled}))
class Rolling(Opened):
    """What `.nr.rolling` gives."""


forward(Rolling, iter=iter, len=len)


def rolling(data: Data, /, dim: Any, min_periods: Any, center: Any, **window_kwargs: int) -> Rolling:
    check_windows(data, sizes := dict(as_mapping(dim, window_kwargs)))
    if min_periods is not None and not is_size(min_periods):
        raise NoKernel(f"min_periods is {min_periods!r}")
    opener = methodcaller("rolling", sizes, min_periods, center)
    centers = center if isinstance(center, Mapping) else dict.fromkeys(sizes, center)
    as_opened = dict(data.variables) if isinstance(data, xr.Dataset) else {}
    windows = Windows(sizes, min_periods, centers, as_opened)
    return Rolling(data, windows, opener=opener, host=opener(data))


class Blocks(NamedTuple):
    sizes: dict[Hashable, int]
    margins: dict[Hashable, Margin]
    opener: Callable[[Data], Any]

    def coordinates(self, data: Data, keep_attrs: Any, skipna: Any) -> xr.Coordinates:
        """xarray's own, from the coordinates alone."""
        options = {} if skipna is None else {"skipna": skipna}
        blocks = self.opener(data.coords.to_dataset())
        coords = blocks.reduce(np.mean, keep_attrs, **options).coords  # by their own coord_func
        for name, coordinate in coords.variables.items():
            if isinstance(data, xr.DataArray) and not shared(self.sizes, coordinate.dims):
                coordinate.attrs = data.coords.variables[name].attrs  # whatever keep_attrs says
        return coords

    def reduce(self, row: Statistic, variable: xr.Variable, skipna: Any, **options: Any) -> Any:
        values, dims = values_of(variable), shared(self.sizes, variable.dims)
        margins = {dim: self.margins[dim] for dim in dims}
        pads = {dim: each for dim, each in margins.items() if sum(each) > 0}
        skipna = skips(skipna, row.name, variable)
        # xarray pads with NaN, which is the same as nothing only where floats skip it.
        alike = not pads or (skipna and values.dtype.kind == "f")
        # Splitting the axes is quicker, unless that leaves short rows or takes a padded copy.
        boxed = alike and (pads or variable.dims[-1] in dims)
        if boxed and Walk.BOXES in row.walks and not options and not is_lazy(values):
            sizes, axes = [self.sizes[dim] for dim in dims], variable.get_axis_num(dims)
            name = f"nan{row.name}" if skipna else row.name
            return reduce_window(values, name, sizes, sizes, list(margins.values()), axis=axes)
        cuts = {dim: slice(-low, high or None) for dim, (low, high) in margins.items()}
        variable = variable.isel({dim: cuts[dim] for dim in dims if dim not in pads})
        blocks, axes = split(variable.pad(pads) if pads else variable, self.sizes)
        values_of(blocks)  # padded booleans are objects
        return statistic(row, blocks, axes, skipna, **options)


def coarsened(row: Statistic, data: Data, blocks: Blocks, /, keep_attrs: Any, **kwargs: Any) -> Job:
    def apply(variable: xr.Variable) -> xr.Variable:
        if not shared(blocks.sizes, variable.dims):
            return variable
        return xr.Variable(variable.dims, blocks.reduce(row, variable, skipna, **options))

    options = parameter_in(kwargs, row)
    skipna = kwargs.pop("skipna", None) if Walk.BOXES in row.walks else None
    refuse(kwargs)
    return Job(data, apply, blocks.coordinates(data, keep_attrs, skipna), blocks.sizes, keep_attrs)


def of(dim: Hashable, choice: Any) -> Any:
    return choice.get(dim) if isinstance(choice, Mapping) else choice


def margin(length: int, size: int, boundary: Any, side: Any) -> Margin:
    excess = length % size
    changes = {"trim": -excess, "pad": -excess % size} | ({} if excess else {"exact": 0})
    if boundary not in changes or side not in ("left", "right") or not length + changes[boundary]:
        raise NoKernel(f"blocks of {size} don't fit {length} values")
    return (0, changes[boundary]) if side == "left" else (changes[boundary], 0)


def split(
    variable: xr.Variable, windows: Mapping[Hashable, int]
) -> tuple[xr.Variable, tuple[int, ...]]:
    """A view with one more axis after each coarsened one, and the numbers of those axes."""
    sizes: dict[Hashable, int] = {}
    for dim, length in variable.sizes.items():
        size = windows.get(dim)
        sizes |= {dim: length // size, (dim, "block"): size} if size else {dim: length}
    blocks = xr.Variable(sizes, variable.data.reshape(tuple(sizes.values())))
    return blocks, tuple(axis for axis, dim in enumerate(sizes) if dim not in variable.dims)


COARSENED = from_table(Walk.BOXES, coarsened, dict.fromkeys(("count", "any", "all"), coarsened))


@stands_in_for(DataArrayCoarsen, COARSENED)
class Coarsen(Opened):
    """What `.nr.coarsen` gives."""


def coarsen(
    data: Data, /, dim: Any, boundary: Any, side: Any, coord_func: Any, **window_kwargs: int
) -> Coarsen:
    check_windows(data, sizes := dict(as_mapping(dim, window_kwargs)))
    if isinstance(data, xr.DataArray) and data.name in data.coords:
        raise NoKernel("the array is one of its own coordinates")
    margins = {x: margin(data.sizes[x], sizes[x], of(x, boundary), of(x, side)) for x in sizes}
    opener = partial(host_coarsen, sizes, boundary, side, coord_func)
    return Coarsen(data, Blocks(sizes, margins, opener), opener=opener)


def host_coarsen(
    windows: Mapping[Hashable, int], boundary: Any, side: Any, coord_func: Any, data: Data
) -> Any:
    """The data may be only a part, which lacks some of the dimensions."""
    own = {dim: size for dim, size in windows.items() if dim in data.dims}
    functions = dict(coord_func) if isinstance(coord_func, Mapping) else coord_func
    return data.coarsen(own, boundary, side, functions)
