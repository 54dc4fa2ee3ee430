"""The accessor's corr, cov and regression."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from .._accessor.methods import stands_in_for
from .._accessor.stand_in import Kernel, Method
from .._api.axes import pairs
from .._core.faults import NoKernel
from .._core.table.row import Statistic
from .._core.table.statistics import STATISTICS
from ._jobs import Labelled, drop_outdated, keeps
from ._variables import (
    DATES,
    Data,
    Dims,
    all_dims,
    as_dims,
    as_host_dims,
    kept_coordinates,
    numeric,
    shared,
    values_along,
    without,
)
from ._weighted import as_repeats


def in_days(x: xr.DataArray) -> xr.DataArray:
    if x.dtype.kind in DATES:
        days = (x.data - np.zeros((), x.dtype)) / np.timedelta64(1, "D")
    elif x.dtype == object and x.ndim == 1 and isinstance(index := x.to_index(), xr.CFTimeIndex):
        days = index.asi8.astype("m8[us]") / np.timedelta64(1, "D")
    else:
        return x
    return xr.DataArray(days, x.coords, x.dims)


def line(x: xr.Variable, y: xr.Variable, dims: list[Hashable]) -> dict[str, xr.Variable]:
    order = all_dims(y, x)
    try:
        values = values_along(x, order), values_along(y, order)
    except NoKernel as reason:
        raise TypeError(f"regression cannot take this input: {reason}") from None
    fit = pairs.regression(*values, tuple(map(order.index, dims)), skipna=True)
    return {name: xr.Variable(without(order, dims), each) for name, each in fit._asdict().items()}


def correlation(a: Any, b: Any, axes: tuple[int, ...], weights: Any) -> Any:
    result = pairs.correlation(a, b, axes, weights=weights, skipna=True)
    return result if weights is None else result.astype(np.result_type(result, weights))


def covariance(a: Any, b: Any, axes: tuple[int, ...], weights: Any, ddof: int) -> Any:
    if weights is None or ddof == 0:
        result = pairs.covariance(a, b, axes, ddof=ddof, weights=weights, skipna=True)
        return result.astype(np.float64)
    # xarray takes ddof from the number of pairs, and not from their weight.
    count = pairs.regression(a, b, axes, skipna=True).count
    return covariance(a, b, axes, weights, 0) * count / np.where(count > ddof, count - ddof, np.nan)


def corr(
    row: Statistic,
    data: Data,
    /,
    other: Data,
    dim: Dims = None,
    weights: xr.DataArray | None = None,
) -> Data:
    """`xarray.corr` of this and `other`, or of each variable and its namesake or `other`."""
    if isinstance(data, xr.Dataset):
        return each_pair("corr", data, other, dim, weights=weights)
    return of_pair(row, correlation, data, other, dim, weights)


def cov(
    row: Statistic,
    data: Data,
    /,
    other: Data,
    dim: Dims = None,
    ddof: int = 1,
    weights: xr.DataArray | None = None,
) -> Data:
    """`xarray.cov` of this and `other`, or of each variable and its namesake or `other`."""
    if isinstance(data, xr.Dataset):
        return each_pair("cov", data, other, dim, ddof=ddof, weights=weights)
    return of_pair(row, covariance, data, other, dim, weights, ddof=ddof)


def each_pair(method: str, data: xr.Dataset, other: Data, dim: Dims, **options: Any) -> xr.Dataset:
    dims = None if dim is None or dim is ... else as_dims(dim, all_dims(data, other))
    arrays = numeric(data)
    partners = numeric(other) if isinstance(other, xr.Dataset) else dict.fromkeys(arrays, other)
    results = {
        name: getattr(Pairs(array), method)(partners[name], dims, **options)
        for name, array in arrays.items()
        if name in partners and set(dims or ()) <= set(array.dims)
    }
    return xr.Dataset(results, attrs=data.attrs if keeps(None) else None)


def of_pair(
    row: Statistic,
    kernel: Kernel,
    a: xr.DataArray,
    b: xr.DataArray,
    dim: Dims,
    weights: xr.DataArray | None,
    **options: Any,
) -> xr.DataArray:
    arrays = (a, b) if weights is None else (a, b, weights)
    if not all(isinstance(array, xr.DataArray) for array in arrays):
        raise NoKernel("an argument is not a DataArray")
    order = all_dims(a, b)
    if all_dims(*arrays) != order:
        raise NoKernel("the weights have dimensions of their own")
    dims, arrays = as_host_dims(dim, order), xr.align(*arrays, join="inner", copy=False)
    if options.get("ddof") and weights is not None:
        paired = xr.align(a, b, join="inner", copy=False)
        if [each.shape for each in paired] != [each.shape for each in arrays[:2]]:
            raise NoKernel("xarray counts the pairs that have no weight")
    x, y, *repeats = (values_along(array.variable, order) for array in arrays)
    axes = tuple(map(order.index, dims))
    result = kernel(x, y, axes, as_repeats(*repeats) if repeats else None, **options)
    # Their product has the name and the attributes that xarray gives the result.
    first, second = (xr.DataArray(0, name=array.name, attrs=array.attrs) for array in (a, b))
    product = first * second
    variable = xr.Variable(without(order, dims), result, product.attrs)
    drop_outdated(variable, row.same_units, keep_attrs=None)
    return xr.DataArray(variable, kept_coordinates(dims, *arrays), name=product.name)


def by_function(function: Kernel, row: Statistic, data: Data) -> Kernel:
    """xarray has these as functions, and not as methods."""
    return lambda other, *args, **kwargs: function(data, other, *args, **kwargs)


METHODS = {
    "corr": Method(corr, STATISTICS["correlation"], substitute=partial(by_function, xr.corr)),
    "cov": Method(cov, STATISTICS["covariance"], substitute=partial(by_function, xr.cov)),
}


@stands_in_for(xr.DataArray, METHODS)
class Pairs(Labelled):
    def regression(self, dim: Dims, x: xr.DataArray | Hashable | None = None) -> xr.Dataset:
        """The least-squares line on `x` along `dim`: slope, intercept, rvalue, stderr and count.

        `x` is a DataArray or the name of a variable, by default the coordinate of `dim`. Dates
        count in days since 1970. For a Dataset, the results are named "variable_statistic".
        """
        data, dims = self._data, as_dims(dim, self._data.dims)
        if x is None and len(dims) != 1:
            raise ValueError(f"x must be given, unless dim is one dimension and not {dim!r}")
        given = x if isinstance(x, xr.DataArray) else data[dims[0] if x is None else x]
        data, along = xr.align(data, in_days(given), join="inner", copy=False)
        single, variables = isinstance(data, xr.DataArray), {}
        for label, y in ({None: data} if single else numeric(data)).items():
            if single or len(shared(dims, y.dims)) == len(dims):
                for name, result in line(along.variable, y.variable, dims).items():
                    variables[name if single else f"{label}_{name}"] = result
        attrs = data.attrs if keeps(None) and not single else None
        return xr.Dataset(variables, kept_coordinates(dims, data, along), attrs)
