"""The blocks of coarsen."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import xarray as xr
from xarray.typing import DataArrayCoarsen

from .._accessor.methods import POSITIONS, from_table, stands_in_for
from .._accessor.refusals import refuse
from .._api.windows.reduce_window import reduce_window
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.row import Dated, Statistic, Walk
from ._coordinates import Coords, coords_of, indexed
from ._jobs import Job, Opened
from ._manual import MANUAL
from ._reductions import skips, statistic
from ._rolling import check_windows, ddof_in
from ._variables import Data, as_mapping, shared, values_of

Margin = tuple[int, int]  # the values to add before and after a dimension; if negative, to trim


class Blocks(NamedTuple):
    sizes: dict[Hashable, int]
    margins: dict[Hashable, Margin]
    boundary: Any
    side: Any
    coord_func: Any

    def coordinates(self, data: Data, keep_attrs: Any, skipna: Any) -> Coords:
        """xarray's own. A `coord_func` that is not a mapping is only for the dimensions."""
        given, is_array = self.coord_func, isinstance(data, xr.DataArray)
        functions = given if isinstance(given, Mapping) else dict.fromkeys(data.dims, given)
        options = {"keep_attrs": keep_attrs} | ({} if skipna is None else {"skipna": skipna})
        variables = dict(coords_of(data).variables)
        for name, each in variables.items():
            if shared(self.sizes, each.dims) or not is_array:
                function = functions.get(name, "mean")
                variables[name] = each.coarsen(
                    self.sizes, function, self.boundary, self.side, **options
                )
        return indexed(variables)

    def open(self, data: Data) -> Any:
        """The data may be only a part, which lacks some of the dimensions."""
        own, given = {x: n for x, n in self.sizes.items() if x in data.dims}, self.coord_func
        functions = dict(given) if isinstance(given, Mapping) else given  # which xarray changes
        return data.coarsen(own, self.boundary, self.side, functions)

    def reduce(self, row: Statistic, variable: xr.Variable, skipna: Any, ddof: Any) -> Any:
        values, dims = values_of(variable), shared(self.sizes, variable.dims)
        margins = {dim: self.margins[dim] for dim in dims}
        pads = {dim: each for dim, each in margins.items() if sum(each) > 0}
        if pads and values.dtype.kind == "b":
            raise NoKernel("xarray pads booleans as objects")
        skipna = skips(skipna, row, values.dtype)
        # xarray pads with NaN, which is the same as nothing only where floats skip it.
        alike = not pads or (skipna and values.dtype.kind == "f")
        # Splitting the axes is quicker, unless that leaves short rows or takes a padded copy.
        boxed = alike and (pads or variable.dims[-1] in dims)
        if boxed and Walk.BOXES in row.walks and not ddof and not is_lazy(values):
            sizes, axes = [self.sizes[dim] for dim in dims], variable.get_axis_num(dims)
            name = f"nan{row.name}" if skipna else row.name
            return reduce_window(values, name, sizes, sizes, list(margins.values()), axis=axes)
        cuts = {dim: slice(-low, high or None) for dim, (low, high) in margins.items()}
        variable = variable.isel({dim: cuts[dim] for dim in dims if dim not in pads})
        blocks, axes = split(variable.pad(pads) if pads else variable, self.sizes)
        return statistic(row, blocks.data, axes, skipna, ddof)


def coarsened(
    row: Statistic, data: Data, blocks: Blocks, /, keep_attrs: bool | None = None, **kwargs: Any
) -> Job:
    """The {meaning} in each block. xarray has no such method.

    Parameters
    ----------
    **kwargs : dict
        `skipna`, which is true by default, for all but `nunique`; and `ddof`, which is 0 by
        default, for the standard error of the mean.

    Returns
    -------
    DataArray or Dataset
        It has a place for each block, with the coordinates that xarray gives those.

    Examples
    --------
    >>> data = xr.DataArray({both}, dims="time")
    >>> data.nr.coarsen(time=4).{name}().values{shown}
    {results}
    """

    def apply(variable: xr.Variable) -> xr.Variable:
        if not shared(blocks.sizes, variable.dims):
            return variable
        return xr.Variable(variable.dims, blocks.reduce(row, variable, skipna, ddof))

    takes_skipna = not (row.of_truth or row.dated is Dated.NUMBER)
    skipna, ddof = kwargs.pop("skipna", None) if takes_skipna else None, ddof_in(kwargs, row)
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


METHODS = from_table(Walk.DESCRIBE, coarsened, dict.fromkeys(POSITIONS))


@stands_in_for(DataArrayCoarsen, METHODS, MANUAL.after(".coarsen(time=2)"))
class Coarsen(Opened):
    """What ``.nr.coarsen`` gives. It has all that xarray's blocks have.

    Examples
    --------
    >>> xr.DataArray([1, 2, 4, 8], dims="time").nr.coarsen(time=2).sum().values
    array([ 3, 12])
    """


def coarsen(
    data: Data, /, dim: Any, boundary: Any, side: Any, coord_func: Any, **window_kwargs: int
) -> Coarsen:
    check_windows(data, sizes := dict(as_mapping(dim, window_kwargs)))
    if isinstance(data, xr.DataArray) and data.name in coords_of(data).variables:
        raise NoKernel("the array is one of its own coordinates")
    margins = {x: margin(data.sizes[x], sizes[x], of(x, boundary), of(x, side)) for x in sizes}
    blocks = Blocks(sizes, margins, boundary, side, coord_func)
    return Coarsen(data, blocks, opener=blocks.open)
