"""`idxmin` and `idxmax`."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from ..._accessor.methods import POSITIONS
from ..._accessor.stand_in import Method
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._core.lazy import is_lazy
from ..._core.table.row import Statistic
from ..._core.table.statistics import STATISTICS
from .._coordinates import coords_of, kept_coordinates
from .._jobs import LABELS_ARE_KEPT, Job, keeps, mapped
from .._reductions import statistic
from .._variables import DATES, NUMBERS, Data, values_of, without


def label_of(
    row: Statistic, data: Data, /, dim: Hashable, skipna: Any, fill_value: Any, keep_attrs: Any
) -> Job:
    def apply(variable: xr.Variable) -> xr.Variable:
        if dim not in variable.dims or not variable.size:
            raise NoKernel("there is nothing to choose from")
        values = values_of(variable, NUMBERS + DATES)
        places = statistic(row, values, variable.get_axis_num(dim), skipna)
        found = xr.Variable(without(variable.dims, [dim]), looked_up(labels, places))
        if LABELS_ARE_KEPT and not is_lazy(places) and np.all(places >= 0):
            return found
        # Otherwise xarray makes room for the fill value whenever it skips, even if none is needed.
        if skipna or (skipna is None and values.dtype.kind == "f"):
            return found.where(xr.Variable(found.dims, places >= 0), fill_value)
        return found

    def named(result: xr.DataArray) -> xr.DataArray:
        result.name = dim
        return result

    if dim is None and len(data.dims) == 1:
        (dim,) = data.dims
    known = coords_of(data).variables
    if not (isinstance(dim, Hashable) and dim in data.dims and dim in known):
        raise NoKernel("dim is not one dimension with a coordinate")
    labels = known[dim].data
    if type(labels) is not np.ndarray or known[dim].dims != (dim,):
        raise NoKernel("the coordinate is not a NumPy array along its dimension")
    if hasattr(fill_value, "__len__") and not np.isscalar(fill_value):
        raise NoKernel("fill_value is not one value")
    coords = kept_coordinates([dim], data)
    attrs = known[dim].attrs if LABELS_ARE_KEPT and keeps(keep_attrs) else None
    if isinstance(data, xr.Dataset):  # whose own attributes only xarray's option decides
        job = mapped(data, apply, coords, [dim], None)
        # The later Dataset.map leaves the coordinates their attributes, whatever the option.
        return job._replace(coords=coords, label_attrs=attrs) if LABELS_ARE_KEPT else job
    keep_attrs = False if LABELS_ARE_KEPT else keep_attrs
    return Job(data, apply, coords, [dim], keep_attrs, finish=named, label_attrs=attrs)


def looked_up(labels: Array, places: Any) -> Any:
    """Even one label stays in an array, which keeps its dtype."""
    if is_lazy(places):
        meta = np.empty((0,) * places.ndim, labels.dtype)
        return places.map_blocks(partial(looked_up, labels), meta=meta)
    return labels.take(np.ravel(places)).reshape(np.shape(places))


LABELLING = {name.replace("arg", "idx"): Method(label_of, STATISTICS[name]) for name in POSITIONS}
