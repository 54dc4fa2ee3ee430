"""Weighted statistics."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from .._api.describe import describe
from .._core.dtypes import DType, inexact
from .._core.row import Statistic
from .._core.statistics import STATISTICS
from .._inputs.fallback import NoKernel
from .._run.lazy import is_lazy
from ._jobs import Job, keeps, method
from ._proxy import Proxy
from ._variables import (
    Data,
    Dims,
    all_dims,
    as_host_dims,
    kept_coordinates,
    values_along,
    values_of,
    without,
)


def as_repeats(weights: Any) -> Any:
    """xarray takes any weights. To look at lazy ones would be to compute them."""
    if not is_lazy(weights) and weights.size and not 0 <= weights.min() <= weights.max() < np.inf:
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
            own = as_host_dims(dim, order)
            values, repeats = (values_along(each, order) for each in (variable, weights.variable))
            dtype = result_dtype(STATISTICS[name], values.dtype, repeats.dtype)
            axes = tuple(map(order.index, own))
            (found,) = describe(
                values, axes, stats=name, skipna=skipping, weights=repeats, dtype=dtype
            )
            return xr.Variable(without(order, own), found)

        data, weights, skipping = self._data, self._weights, skipna is None or bool(skipna)
        dims = as_host_dims(dim, all_dims(data, weights))
        repeats = as_repeats(values_of(weights.variable))
        if not skipping and (is_lazy(repeats) or not repeats.all()):
            raise NoKernel("a weight of zero would hide NaN")
        coords = kept_coordinates(dims, data, weights)
        if not keeps(keep_attrs):
            coords = coords.copy()
            for coordinate in coords.variables.values():
                coordinate.attrs = {}
        return Job(apply, coords, (), keep_attrs)

    return method(plan, name, f"xarray's weighted {name} over `dim`, in one read.")


class Weighted(Proxy):
    """What `.nr.weighted` gives."""

    def __init__(self, data: Data, weights: xr.DataArray) -> None:
        self._host = data.weighted(weights)  # which checks them, lazily if need be
        data, self._weights = xr.align(data, self._host.weights, join=inner_or_exact(), copy=False)
        super().__init__(data, lambda data: data.weighted(weights))

    sum, mean, var, std = map(weighted, ("sum", "mean", "var", "std"))


def inner_or_exact() -> str:
    return "exact" if xr.get_options()["arithmetic_join"] == "exact" else "inner"
