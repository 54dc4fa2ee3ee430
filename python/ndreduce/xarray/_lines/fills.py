"""ffill, bfill and linear interpolation."""

import datetime
from collections.abc import Callable, Hashable
from functools import cache, partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..._accessor.refusals import as_reach, ascending_coordinates
from ..._accessor.stand_in import Method
from ..._api.windows import fills
from ..._core.domains import Gaps
from ..._core.dtypes import Array, native
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic
from ..._core.table.statistics import BFILL, FFILL, INTERPOLATE
from .._coordinates import coords_of
from .._jobs import Job, keeps
from .._variables import DATES, REAL, Data, values_of

WHOLE = "biu"  # the kinds of dtype that have no gaps


def fill(row: Statistic, data: Data, /, dim: Any, limit: Any) -> Job:
    require_dimension(data, dim)
    as_reach(limit)
    apply = along(dim, REAL + DATES, partial(getattr(fills, row.name), limit=limit))
    return with_labels_of(data, apply, dim, keep_attrs=True)


def interpolate_na(
    row: Statistic,
    data: Data,
    /,
    dim: Any,
    limit: Any,
    use_coordinate: Any,
    max_gap: Any,
    keep_attrs: Any,
) -> Job:
    require_dimension(data, dim)
    if isinstance(data, xr.Dataset) and not keeps(keep_attrs):
        raise NoKernel("a Dataset keeps some of its attributes anyway")
    if max_gap is not None and dim not in data.coords:
        raise NoKernel(f"max_gap needs a coordinate for {dim}")
    x = coordinate(data, dim, use_coordinate)
    if max_gap is not None:
        max_gap = as_distance(max_gap, use_coordinate and is_dated(data.indexes.get(dim)))
    x, widest = ascending_coordinates(x, max_gap)
    reach = as_reach(limit)._replace(max_gap=widest)
    kinds = REAL if limit is None and max_gap is None else "f"  # which make floats of integers
    apply = along(dim, kinds, lambda values, axis: fills.filled(row, values, Gaps(axis, x), reach))
    return with_labels_of(data, apply, dim, keep_attrs)


def with_labels_of(data: Data, apply: Any, dim: Hashable, keep_attrs: Any) -> Job:
    """xarray transposes a DataArray's result back, and its coordinates with it."""
    coords = coords_of(data)
    coords = coords if keeps(keep_attrs) or not strips_coordinates() else coords.without_attrs()
    coords = coords.transposed(data.dims) if isinstance(data, xr.DataArray) else coords
    return Job(data, apply, coords, [dim], keep_attrs, coords.variables)


@cache
def strips_coordinates() -> bool:
    """Of their attributes, without `keep_attrs`. Older versions of xarray leave those."""
    sample = xr.DataArray([0.0, 1.0], {"x": ("x", [0, 1], {"kept": True})})
    return not sample.interpolate_na("x", keep_attrs=False).x.attrs


def along(
    dim: Hashable, kinds: str, filled: Callable[[Any, int], Any]
) -> Callable[[xr.Variable], xr.Variable]:
    def apply(variable: xr.Variable) -> xr.Variable:
        if dim not in variable.dims:
            return variable
        values, axis = values_of(variable, kinds), variable.dims.index(dim)
        if values.dtype == np.float16:
            raise NoKernel("what xarray makes of float16 depends on what else is installed")
        if values.dtype.kind in WHOLE:
            return xr.Variable(variable.dims, values.astype(native(values.dtype)))
        return xr.Variable(variable.dims, filled(values, axis))

    return apply


def require_dimension(data: Data, dim: Any) -> None:
    if not (isinstance(dim, Hashable) and dim in data.dims and data.sizes[dim]):
        raise NoKernel(f"there are no values along {dim!r}")


def coordinate(data: Data, dim: Hashable, use_coordinate: Any) -> Array | None:
    """None stands for the places themselves."""
    if use_coordinate is False or (use_coordinate is True and dim not in data.coords):
        return None
    name = dim if use_coordinate is True else use_coordinate
    if not (isinstance(name, Hashable) and name in data.coords and data[name].dims == (dim,)):
        raise NoKernel(f"{name!r} is no coordinate along {dim}")
    if use_coordinate is True and dim not in data.indexes:
        raise NoKernel(f"{dim} has no index")
    index = data.get_index(dim) if use_coordinate is True else data[name].to_index()
    if isinstance(index, xr.CFTimeIndex):
        return index.asi8.view("M8[us]")  # type: ignore[no-any-return]
    if not (isinstance(index.dtype, np.dtype) and index.dtype.kind in "iufmM"):
        raise NoKernel(f"{name} holds {index.dtype}")
    return index.to_numpy()  # type: ignore[no-any-return]


def is_dated(index: Any) -> bool:
    return isinstance(index, pd.DatetimeIndex | xr.CFTimeIndex)


def as_distance(max_gap: Any, is_duration: bool) -> Any:
    """xarray takes it for a duration by the dimension's own index, whichever coordinate is used."""
    if is_duration and isinstance(max_gap, str | datetime.timedelta | np.timedelta64):
        try:
            return pd.Timedelta(max_gap)
        except ValueError as error:
            raise NoKernel(error) from None
    if is_duration or not isinstance(max_gap, Real) or isinstance(max_gap, np.timedelta64):
        raise NoKernel(f"no kernel takes max_gap={max_gap!r} here")
    return max_gap


FILLS = {row.name: Method(fill, row) for row in (FFILL, BFILL)}
FILLS["interpolate_na"] = Method(interpolate_na, INTERPOLATE)
