"""Weighted statistics."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

import numpy as np
import xarray as xr

from .._api.axes.describe import describe
from .._core.dtypes import DType, inexact
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.row import Statistic
from .._core.table.statistics import STATISTICS
from .._operands.containers.units import is_neutral
from .._operands.containers.wrapping import UNITS
from ._jobs import Job, Opened, keeps, method, outdated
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
    """xarray multiplies the two, and for an average divides by a floating total of the weights."""
    product = np.result_type(values, weights)
    if row.averages:
        return np.result_type(product, inexact(weights))
    if product.kind != "f":
        raise NoKernel("a weighted total of integers is an integer")
    return product


def weighted(name: Any) -> Callable[..., Any]:
    def plan(
        self: "Weighted",
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
    ) -> Job:
        def apply(variable: xr.Variable) -> xr.Variable:
            order = all_dims(variable, weights)
            if dims and not shared(dims, order):
                return variable
            own = shared(dims, order)
            values, repeats = (values_along(each, order) for each in (variable, weights.variable))
            dtype = result_dtype(row, values.dtype, repeats.dtype)
            axes = tuple(map(order.index, own))
            (found,) = describe(
                values, axes, stats=name, skipna=skipping, weights=repeats, dtype=dtype
            )
            return xr.Variable(without(order, own), found)

        row, skipping = STATISTICS[name], skipna is None or bool(skipna)
        data, weights = self._aligned()
        dims = as_host_dims(dim, all_dims(data, weights))
        repeats = as_repeats(values_of(weights.variable))
        if not skipping and (is_lazy(repeats) or not repeats.all()):
            raise NoKernel("a weight of zero would hide NaN")
        if any(name in weights.dims and not each.dims for name, each in data.coords.items()):
            raise NoKernel("a dimension of the weights is a scalar coordinate of the data")
        order = all_dims(*sorted(arrays_in(data), key=lambda array: -array.ndim), weights)
        coords = transposed(kept_coordinates(dims, data, weights), order)
        coords = coords if keeps(keep_attrs) else without_attrs(coords)
        dropped = outdated(row, keep_attrs)
        if row.weight_units and not is_neutral(weights.attrs.get("units")):
            dropped = () if keeps(keep_attrs, default=False) else UNITS
        leading = each_after_its_coordinates(data)
        return Job(apply, coords, (), keep_attrs, dropped, leading=leading, data=data)

    return method(plan, name, f"xarray's weighted {name} over `dim`, in one read.")


class Weighted(Opened):
    """What `.nr.weighted` gives."""

    def __init__(self, data: Data, weights: xr.DataArray) -> None:
        super().__init__(data, methodcaller("weighted", weights))
        self._host = self._make_host()  # which checks them, lazily if need be

    sum, mean, var, std = map(weighted, ("sum", "mean", "var", "std"))

    def _aligned(self) -> tuple[Data, xr.DataArray]:
        """Anew for each call, since xarray's object sees later changes."""
        join = "exact" if xr.get_options()["arithmetic_join"] == "exact" else "inner"
        return xr.align(self._data, self._host.weights, join=join, copy=False)  # type: ignore[no-any-return]
