"""Weighted statistics."""

from collections.abc import Hashable
from operator import methodcaller
from typing import Any

import numpy as np
import xarray as xr
from xarray.typing import DataArrayWeighted

from .._accessor.methods import from_table, stands_in_for
from .._accessor.stand_in import Method
from .._api.axes.describe import describe
from .._compat.levels import distinct_levels, in_given_order
from .._core import line
from .._core.domains import Axes
from .._core.dtypes import DType, inexact
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.operation import Operation
from .._core.table.row import Statistic, Walk, variant
from .._core.table.statistics import WEIGHTED_QUANTILES
from .._operands import pipeline
from .._operands.containers.units import is_neutral
from ._coordinates import (
    Coords,
    coords_of,
    data_variables,
    each_after_its_coordinates,
    indexed,
    kept_coordinates,
)
from ._jobs import Job, Opened, mapped
from ._manual import MANUAL
from ._reductions import SHARES, as_quantiles, is_arithmetic
from ._variables import Data, Dims, all_dims, as_host_dims, shared, values_along, values_of, without

CACHED_WEIGHTS = 2**15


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


def aligned(data: Data, weights: xr.DataArray, exact: bool) -> tuple[Data, xr.DataArray]:
    """Anew for each call, since xarray's object sees later changes."""
    data, weights = xr.align(data, weights, join="exact" if exact else "inner", copy=False)
    if any(
        name in weights.dims and not each.dims for name, each in coords_of(data).variables.items()
    ):
        raise NoKernel("a dimension of the weights is a scalar coordinate of the data")
    return data, weights


def coordinates(gone: list[Hashable], data: Data, weights: xr.DataArray) -> Coords:
    widest_first = sorted(data_variables(data).values(), key=lambda each: -each.ndim)
    return kept_coordinates(gone, data, weights).transposed(all_dims(*widest_first, weights))


def of_a_slice(weights: Any, values: Any, axes: tuple[int, ...]) -> Any:
    """Weights that all the slices share, such as those of latitudes, laid out as one slice is.

    The kernels can then take its axes as one, and not a short row at a time.
    """
    if is_lazy(values) or is_lazy(weights) or len(axes) < 2:
        return weights
    first = values[tuple(slice(None if i in axes else 1) for i in range(values.ndim))]
    is_small = weights.size < first.size <= min(CACHED_WEIGHTS, values.size // 16)
    if not is_small or np.broadcast_shapes(first.shape, weights.shape) != first.shape:
        return weights
    whole = np.empty_like(first, weights.dtype, subok=False)
    whole[...] = weights
    return whole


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
    """The {meaning} over some dimensions, with weights that count as repeats.

    xarray has no such method. With weights, `ddof` is taken from their total.

    Examples
    --------
    >>> data = xr.DataArray([[1.0, 3.0, 7.0], [7.0, 3.0, 2.0]], dims=("site", "time"))
    >>> weights = xr.DataArray([1, 2, 1], dims="time")
    >>> data.nr.weighted(weights).{name}("time").values{shown}
    {results}
    """

    def apply(variable: xr.Variable) -> xr.Variable:
        order = all_dims(variable, weights)
        own = shared(dims, order)
        if dims and not own:
            return variable
        values, repeats = (values_along(each, order) for each in (variable, weights.variable))
        dtype, axes = result_dtype(row, values.dtype, repeats.dtype), tuple(map(order.index, own))
        if dtype.kind != "f":
            raise NoKernel("a weighted total of integers is an integer")
        (found,) = describe(
            values, axes, weights=of_a_slice(repeats, values, axes), dtype=dtype, **options
        )
        return xr.Variable(without(order, own), found)

    options: Any = {"stats": row.name, "skipna": skipna is None or bool(skipna), "ddof": ddof}
    data, weights = aligned(data, weights, xr.get_options()["arithmetic_join"] == "exact")
    dims = as_host_dims(dim, all_dims(data, weights))
    repeats = as_repeats(values_of(weights.variable))
    if not options["skipna"] and (is_lazy(repeats) or not repeats.all()):
        raise NoKernel("a weight of zero would hide NaN")
    coords = coordinates(dims, data, weights)
    return mapped(data, apply, coords, (), keep_attrs)._replace(scaled=is_scaled(row, weights))


def quantile(
    row: Statistic,
    data: Data,
    weights: xr.DataArray,
    /,
    q: Any,
    dim: Dims,
    keep_attrs: bool | None,
    skipna: bool | None,
) -> Job:
    def apply(variable: xr.Variable) -> xr.Variable:
        order = all_dims(variable, weights)
        if not (variable.size and weights.size and dims and {*dims} <= {*order}):
            raise NoKernel("there are no values along the dimensions")
        values, repeats = (values_along(each, order) for each in (variable, weights.variable))
        axes = Axes(tuple(map(order.index, dims)))
        (found,) = pipeline.apply("quantile", operation, axes, values, weights=repeats)
        return xr.Variable([*shares.dims, *without(order, dims)], in_given_order(found, places))

    data, weights = aligned(data, weights, exact=False)
    as_repeats(values_of(weights.variable))
    differ = any({*each.dims} != {*data.dims} for each in data_variables(data).values())
    if dim is ... or (dim is None and differ):
        raise NoKernel("dim does not name the same dimensions for each variable")
    dims = as_host_dims(data.dims if dim is None else dim, all_dims(data, weights))
    shares = as_quantiles(q, "linear", data)
    if SHARES in [*data.coords, *weights.coords, *weights.dims]:
        raise NoKernel(f"the name {SHARES!r} is taken")
    leading = each_after_its_coordinates(data.assign_coords({SHARES: 0}))
    # xarray squeezes every dimension of one place out of the result.
    single = {
        x: 0 for x, size in {**data.sizes, **weights.sizes}.items() if size == 1 and x not in dims
    }
    data, weights = (each.isel(single, missing_dims="ignore") for each in (data, weights))
    shares = shares.squeeze()
    levels, places = distinct_levels(shares.values, line.METHODS["linear"])
    kernel = line.SPANNED._replace(q=tuple(levels.tolist()))
    operation = Operation((variant(row, kernel=kernel),), skipna is None or bool(skipna))
    coords = coordinates(dims, data, weights).updated(indexed({SHARES: shares}))
    return mapped(data, apply, coords, dims, keep_attrs)._replace(leading=leading)


# Weights would not change a count or an extreme.
METHODS = {
    name: method
    for name, method in from_table(Walk.DESCRIBE, reduced).items()
    if method.row and method.row.takes_weights and is_arithmetic(method.row)
}


@stands_in_for(
    DataArrayWeighted,
    METHODS | {"quantile": Method(quantile, WEIGHTED_QUANTILES)},
    MANUAL.after(".weighted(data.time.dt.day)"),
)
class Weighted(Opened):
    """What ``.nr.weighted`` gives. It has all that xarray's weighted data have.

    Examples
    --------
    >>> data = xr.DataArray([1.0, 5.0], dims="site")
    >>> data.nr.weighted(xr.DataArray([3, 1], dims="site")).mean().item()
    2.0
    """


def weighted(data: Data, /, weights: xr.DataArray) -> Weighted:
    host = data.weighted(weights)  # which checks them, lazily if need be
    return Weighted(data, host.weights, opener=methodcaller("weighted", weights), host=host)
