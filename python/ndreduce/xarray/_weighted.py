"""Weighted statistics."""

from operator import methodcaller
from typing import Any

import numpy as np
import xarray as xr
from xarray.typing import DataArrayWeighted

from .._accessor.methods import from_table, stands_in_for
from .._api.axes.describe import describe
from .._core.dtypes import DType, inexact
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.row import Statistic, Walk
from .._operands.containers.units import is_neutral
from ._jobs import Job, Opened, keeps
from ._reductions import is_arithmetic
from ._variables import (
    Data,
    Dims,
    all_dims,
    arrays_in,
    as_host_dims,
    each_after_its_coordinates,
    kept_coordinates,
    shared,
    transposed,
    values_along,
    values_of,
    without,
    without_attrs,
)


def as_repeats(weights: Any) -> Any:
    """xarray takes any weights. To look at lazy ones would be to compute them."""
    if is_lazy(weights):
        if weights.dtype.kind not in "bu":
            raise NoKernel("lazy weights may be negative; compute them first to use the kernels")
    elif weights.size and not 0 <= weights.min() <= weights.max() < np.inf:
        raise NoKernel("some weights are negative or not finite")
    return weights


def result_dtype(row: Statistic, values: DType, weights: DType) -> DType:
    """xarray multiplies the two, and but for a total divides by a floating total of the weights."""
    product = np.result_type(values, weights)
    return product if row.weight_units else np.result_type(product, inexact(weights))


def is_scaled(row: Statistic, weights: xr.DataArray) -> bool:
    """Whether the weights give the result another unit than its row says."""
    return row.weight_units != 0 and not is_neutral(weights.attrs.get("units"))


def reduced(
    row: Statistic,
    data: Data,
    weights: xr.DataArray,
    /,
    dim: Dims = None,
    *,
    skipna: bool | None = None,
    ddof: float = 0,
    keep_attrs: bool | None = None,
) -> Job:
    """The {name} over `dim`, as `describe` has it with these weights."""

    def apply(variable: xr.Variable) -> xr.Variable:
        order = all_dims(variable, weights)
        own = shared(dims, order)
        if dims and not own:
            return variable
        values, repeats = (values_along(each, order) for each in (variable, weights.variable))
        dtype, axes = result_dtype(row, values.dtype, repeats.dtype), tuple(map(order.index, own))
        if dtype.kind != "f":
            raise NoKernel("a weighted total of integers is an integer")
        (found,) = describe(values, axes, weights=repeats, dtype=dtype, **options)
        return xr.Variable(without(order, own), found)

    options: Any = {"stats": row.name, "skipna": skipna is None or bool(skipna), "ddof": ddof}
    # They are aligned anew for each call, since xarray's object sees later changes.
    join = "exact" if xr.get_options()["arithmetic_join"] == "exact" else "inner"
    data, weights = xr.align(data, weights, join=join, copy=False)
    dims = as_host_dims(dim, all_dims(data, weights))
    repeats = as_repeats(values_of(weights.variable))
    if not options["skipna"] and (is_lazy(repeats) or not repeats.all()):
        raise NoKernel("a weight of zero would hide NaN")
    if any(name in weights.dims and not each.dims for name, each in data.coords.items()):
        raise NoKernel("a dimension of the weights is a scalar coordinate of the data")
    order = all_dims(*sorted(arrays_in(data), key=lambda array: -array.ndim), weights)
    coords = transposed(kept_coordinates(dims, data, weights), order)
    coords = coords if keeps(keep_attrs) else without_attrs(coords)
    scaled = is_scaled(row, weights)
    return Job(data, apply, coords, (), keep_attrs, each_after_its_coordinates(data), scaled=scaled)


# Weights would not change a count or an extreme.
METHODS = {
    name: method
    for name, method in from_table(Walk.DESCRIBE, reduced).items()
    if method.row and method.row.takes_weights and is_arithmetic(method.row)
}


@stands_in_for(DataArrayWeighted, METHODS)
class Weighted(Opened):
    """What `.nr.weighted` gives."""


def weighted(data: Data, /, weights: xr.DataArray) -> Weighted:
    host = data.weighted(weights)  # which checks them, lazily if need be
    return Weighted(data, host.weights, opener=methodcaller("weighted", weights), host=host)
