"""Blocks."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from .._accessor.refusals import refuse
from .._api.windows.reduce_window import reduce_window
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.row import Statistic, Walk
from .._core.table.statistics import DDOF, STATISTICS
from ._jobs import Job, Opened, method, outdated
from ._reductions import statistic
from ._rolling import check_windows
from ._variables import Data, shared, skips, values_of

Margin = tuple[int, int]  # the values to add before and after a dimension; if negative, to trim


def coarsened(name: str) -> Callable[..., Any]:
    def plan(self: "Coarsen", keep_attrs: bool | None = None, **kwargs: Any) -> Job:
        def apply(variable: xr.Variable) -> xr.Variable:
            if not shared(self._windows, variable.dims):
                return variable
            return xr.Variable(variable.dims, self._reduce(row, variable, **options))

        row = STATISTICS[name]
        takes = {"skipna": Walk.BOXES in row.walks, "ddof": row.parameter is DDOF}
        options = {key: kwargs.pop(key) for key in takes if takes[key] and key in kwargs}
        refuse(kwargs)
        coords = self._coordinates(keep_attrs, options.get("skipna"))
        return Job(apply, coords, self._windows, keep_attrs, outdated(row, keep_attrs))

    return method(plan, name, f"The {name} of each block.")


def host_coarsen(
    windows: Mapping[Hashable, int], boundary: Any, side: Any, coord_func: Any, data: Data
) -> Any:
    """The data may be only a part, which lacks some of the dimensions."""
    own = {dim: size for dim, size in windows.items() if dim in data.dims}
    functions = dict(coord_func) if isinstance(coord_func, Mapping) else coord_func
    return data.coarsen(own, boundary, side, functions)


class Coarsen(Opened):
    """What `.nr.coarsen` gives."""

    def __init__(
        self, data: Data, windows: Mapping[Hashable, int], boundary: Any, side: Any, coord_func: Any
    ) -> None:
        super().__init__(data, partial(host_coarsen, dict(windows), boundary, side, coord_func))
        check_windows(data, windows)
        if isinstance(data, xr.DataArray) and data.name in data.coords:
            raise NoKernel("the array is one of its own coordinates")
        self._windows = dict(windows)
        self._margins = {
            dim: margin(data.sizes[dim], size, of(dim, boundary), of(dim, side))
            for dim, size in windows.items()
        }

    sum, prod, mean, var, std = map(coarsened, ("sum", "prod", "mean", "var", "std"))
    count, min, max, median = map(coarsened, ("count", "min", "max", "median"))
    any, all = map(coarsened, ("any", "all"))

    def _coordinates(self, keep_attrs: bool | None, skipna: bool | None) -> xr.Coordinates:
        """xarray's own, from the coordinates alone."""
        data, options = self._data, {} if skipna is None else {"skipna": skipna}
        blocks = self._host_of(data.coords.to_dataset())
        coords = blocks.reduce(np.mean, keep_attrs, **options).coords  # by their own coord_func
        for name, coordinate in coords.variables.items():
            if isinstance(data, xr.DataArray) and not shared(self._windows, coordinate.dims):
                coordinate.attrs = data.coords.variables[name].attrs  # whatever keep_attrs says
        return coords

    def _reduce(
        self, row: Statistic, variable: xr.Variable, skipna: bool | None = None, **options: Any
    ) -> Any:
        values, dims = values_of(variable), shared(self._windows, variable.dims)
        margins = {dim: self._margins[dim] for dim in dims}
        pads = {dim: each for dim, each in margins.items() if sum(each) > 0}
        skipna = skips(skipna, row, variable)
        # xarray pads with NaN, which is the same as nothing only where floats skip it.
        alike = not pads or (skipna and values.dtype.kind == "f")
        # Splitting the axes is quicker, unless that leaves short rows or takes a padded copy.
        boxed = alike and (pads or variable.dims[-1] in dims)
        if boxed and Walk.BOXES in row.walks and not options and not is_lazy(values):
            sizes, axes = [self._windows[dim] for dim in dims], variable.get_axis_num(dims)
            name = f"nan{row.name}" if skipna else row.name
            return reduce_window(values, name, sizes, sizes, list(margins.values()), axis=axes)
        cuts = {dim: slice(-low, high or None) for dim, (low, high) in margins.items()}
        variable = variable.isel({dim: cuts[dim] for dim in dims if dim not in pads})
        blocks, axes = split(variable.pad(pads) if pads else variable, self._windows)
        values_of(blocks)  # padded booleans are objects
        return statistic(row, blocks, axes, skipna, **options)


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
