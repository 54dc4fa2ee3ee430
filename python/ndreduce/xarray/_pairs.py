"""The accessor's corr, cov, regression and polyfit."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from .._accessor.methods import stands_in_for
from .._accessor.refusals import as_whole
from .._accessor.stand_in import Kernel, Method
from .._api.results import Regression
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.row import Statistic
from .._core.table.statistics import STATISTICS
from ._coordinates import coords_of, data_variables, indexed
from ._domains import Along, Compute
from ._jobs import Labelled, drop_outdated, keeps
from ._manual import GLOSSARY, MANUAL
from ._variables import (
    DATES,
    Data,
    Dims,
    all_dims,
    as_dims,
    as_host_dims,
    numeric,
    shared,
    values_of,
    without,
)
from ._weighted import as_repeats

DEGREE = "degree"  # the dimension of polyfit's coefficients
NANOSECONDS_A_DAY = 86_400e9


def in_days(x: xr.DataArray) -> xr.DataArray:
    if x.dtype.kind in DATES:
        days = (x.data - np.zeros((), x.dtype)) / np.timedelta64(1, "D")
    elif x.dtype == object and x.ndim == 1 and isinstance(index := x.to_index(), xr.CFTimeIndex):
        days = index.asi8.astype("m8[us]") / np.timedelta64(1, "D")
    else:
        return x
    return xr.DataArray(days, x.coords, x.dims)


def correlation(source: Any, axes: tuple[int, ...], a: Any, b: Any, weights: Any = None) -> Any:
    result = source.correlation(a, b, axes, weights=weights, skipna=True)
    return [result if weights is None else result.astype(np.result_type(result, weights))]


def covariance(
    ddof: int, source: Any, axes: tuple[int, ...], a: Any, b: Any, weights: Any = None
) -> Any:
    if weights is None or ddof == 0:
        result = source.covariance(a, b, axes, ddof=ddof, weights=weights, skipna=True)
        return [result.astype(np.float64)]
    # xarray takes ddof from the number of pairs, and not from their weight.
    count = source.regression(a, b, axes, skipna=True).count
    (biased,) = covariance(0, source, axes, a, b, weights)
    return [biased * count / np.where(count > ddof, count - ddof, np.nan)]


def line(source: Any, axes: tuple[int, ...], y: Any, x: Any, weights: Any = None) -> Any:
    return source.regression(x, y, axes, weights=weights, skipna=True)


def corr(
    row: Statistic,
    data: Data,
    /,
    other: Data,
    dim: Dims = None,
    weights: xr.DataArray | None = None,
) -> Data:
    """Pearson's correlation with another variable, as `xarray.corr` gives it.

    Examples
    --------
    >>> data = xr.DataArray([[1, 2, 3], [3, 2, 1]], dims=("site", "time"))
    >>> data.nr.corr(xr.DataArray([1, 3, 2], dims="time"), "time").values
    array([ 0.5, -0.5])
    """
    if isinstance(data, xr.Dataset):
        dims = named_dims(dim, data, other)
        return each_pair(data, other, dims, lambda a, b: Pairs(a).corr(b, dims, weights))
    return of_pair(row, correlation, along(dim, data, other, weights), data, other, weights)


def cov(
    row: Statistic,
    data: Data,
    /,
    other: Data,
    dim: Dims = None,
    ddof: int = 1,
    weights: xr.DataArray | None = None,
) -> Data:
    """The covariance with another variable, as `xarray.cov` gives it.

    Parameters
    ----------
    ddof : int
        The divisor is the number of pairs less this.

    Examples
    --------
    >>> data = xr.DataArray([[1, 2, 3], [5, 5, 5]], dims=("site", "time"))
    >>> data.nr.cov(xr.DataArray([2, 4, 9], dims="time"), "time").values
    array([3.5, 0. ])
    """
    if isinstance(data, xr.Dataset):
        dims = named_dims(dim, data, other)
        return each_pair(data, other, dims, lambda a, b: Pairs(a).cov(b, dims, ddof, weights))
    domain = along(dim, data, other, weights)
    if ddof and weights is not None:
        paired, weighted = domain.aligned(data, other), domain.aligned(data, other, weights=weights)
        if [each.shape for each in paired] != [each.shape for each in weighted[:2]]:
            raise NoKernel("xarray counts the pairs that have no weight")
    return of_pair(row, partial(covariance, ddof), domain, data, other, weights)


def named_dims(dim: Dims, data: Data, other: Data) -> list[Hashable] | None:
    return None if dim is None or dim is ... else as_dims(dim, all_dims(data, other))


def along(dim: Dims, a: xr.DataArray, b: Any, weights: Any) -> Along:
    """For the arguments that mean to the kernels what they mean to xarray."""
    require_arrays(b, weights)
    order = all_dims(a, b)
    if weights is not None:
        if without(weights.dims, order):
            raise NoKernel("the weights have dimensions of their own")
        as_repeats(values_of(weights.variable))
    return Along(as_host_dims(dim, order))


def require_arrays(other: Any, weights: Any) -> None:
    if not (isinstance(other, xr.DataArray) and isinstance(weights, xr.DataArray | None)):
        raise NoKernel("an argument is not a DataArray")


def each_pair(
    data: xr.Dataset, other: Data, dims: list[Hashable] | None, of_arrays: Kernel
) -> xr.Dataset:
    arrays = numeric(data)
    partners = numeric(other) if isinstance(other, xr.Dataset) else dict.fromkeys(arrays, other)
    results = {
        name: of_arrays(array, partners[name])
        for name, array in arrays.items()
        if name in partners and set(dims or ()) <= set(array.dims)
    }
    return xr.Dataset(results, attrs=data.attrs if keeps(None) else None)


def of_pair(
    row: Statistic,
    compute: Compute,
    domain: Along,
    a: xr.DataArray,
    b: xr.DataArray,
    weights: xr.DataArray | None,
) -> xr.DataArray:
    arrays = domain.aligned(a, b, weights=weights)
    (variable,) = domain.reduce(compute, *(array.variable for array in arrays))
    # Their product has the name and the attributes that xarray gives the result.
    first, second = (xr.DataArray(0, name=array.name, attrs=array.attrs) for array in (a, b))
    product = first * second
    variable.attrs = product.attrs
    drop_outdated(variable, row.same_units, keep_attrs=None)
    return domain.coords(*arrays).as_array(variable, product.name)


def regression(data: Data, domain: Along, x: Any, weights: xr.DataArray | None) -> xr.Dataset:
    dims, single, variables = domain.dims, isinstance(data, xr.DataArray), {}
    if x is None and len(dims) != 1:
        raise ValueError(f"x must be given, unless dim is one dimension and not {dims!r}")
    given = x if isinstance(x, xr.DataArray) else data[dims[0] if x is None else x]
    try:
        require_arrays(given, weights)
        data, *others = domain.aligned(data, in_days(given), weights=weights)
        coords = domain.coords(data, *others)
        for label, y in ({None: data} if single else numeric(data)).items():
            if single or (label not in coords.variables and not without(dims, y.dims)):
                fit = domain.reduce(line, y.variable, *(each.variable for each in others))
                for name, result in zip(Regression._fields, fit, strict=True):
                    variables[name if single else f"{label}_{name}"] = result
    except NoKernel as reason:
        raise TypeError(f"regression cannot take this input: {reason}") from None
    return coords.as_dataset(variables, data.attrs if keeps(None) and not single else None)


def polyfit(data: Data, /, dim: Any, deg: Any, skipna: bool | None) -> xr.Dataset:
    """A straight line. Where the values don't decide it, xarray has rules of its own."""

    def coefficients(y: xr.Variable) -> xr.Variable:
        if is_lazy(values_of(y)):
            raise NoKernel("the values are lazy")
        slope, intercept, _, _, count = (each.data for each in Along([along]).reduce(line, y, x))
        has_gaps = skipna is not None and not skipna and (count < x.size).any()
        if has_gaps or count[~np.isfinite(slope)].any():
            raise NoKernel("a slice has one point, an infinity, or NaN that is not skipped")
        return xr.Variable([DEGREE, *without(y.dims, [along])], np.stack([slope / unit, intercept]))

    known = coords_of(data).variables
    if as_whole("deg", deg) != 1:
        raise NoKernel("deg is not 1")
    if DEGREE in data.dims:
        raise NoKernel(f"a dimension is already named {DEGREE!r}")
    if not (isinstance(dim, Hashable) and dim in known and known[dim].ndim == 1):
        raise NoKernel("dim is not a coordinate along one dimension")
    (along,), kind = known[dim].dims, known[dim].dtype.kind
    x = xr.Variable([along], values_of(in_days(data[dim]).variable).astype(np.float64))
    if kind == "m" or is_lazy(x.data) or x.size < 2 or not np.isfinite(x.data).all():
        raise NoKernel("the coordinate is not two or more finite numbers or dates in memory")
    unit, fits = NANOSECONDS_A_DAY if kind in "MO" else 1, {}
    for name, y in data_variables(data).items():
        if isinstance(data, xr.DataArray) or (along in y.dims and name not in data.dims):
            prefix = f"{name}_" if isinstance(data, xr.Dataset) and isinstance(name, str) else ""
            fits[f"{prefix}polyfit_coefficients"] = coefficients(y)
    labels = {each: known[each] for each in shared(all_dims(*fits.values()), known)}
    coords = indexed({DEGREE: xr.Variable([DEGREE], [1, 0]), **labels})
    return coords.as_dataset(fits, data.attrs if isinstance(data, xr.Dataset) else None)


def by_function(function: Kernel, row: Statistic, data: Data) -> Kernel:
    """xarray has these as functions, and not as methods."""
    return lambda other, *args, **kwargs: function(data, other, *args, **kwargs)


METHODS = {
    "corr": Method(corr, STATISTICS["correlation"], substitute=partial(by_function, xr.corr)),
    "cov": Method(cov, STATISTICS["covariance"], substitute=partial(by_function, xr.cov)),
    "polyfit": Method(polyfit),
}


@stands_in_for(xr.DataArray, METHODS, MANUAL)
class Pairs(Labelled):
    @GLOSSARY
    def regression(
        self,
        dim: Dims,
        x: xr.DataArray | Hashable | None = None,
        weights: xr.DataArray | None = None,
    ) -> xr.Dataset:
        """The least-squares line of the data on `x`, along some dimensions. NaN is left out.

        Returns
        -------
        Dataset
            It has the variables slope, intercept, rvalue, stderr and count. For a Dataset, they are
            named "variable_statistic".

        Examples
        --------
        >>> fit = xr.DataArray([1.0, 4.0, np.nan, 10.0], {"day": [0, 1, 2, 3]}).nr.regression("day")
        >>> fit["slope"].round(3).item(), fit["count"].item()
        (3.0, 3)
        """
        return regression(self._data, self._domain(dim), x, weights)
