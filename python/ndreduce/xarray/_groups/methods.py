"""The statistics of groups, with weights or without."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from xarray.typing import DataArrayGroupBy

from ..._accessor.methods import from_table
from ..._accessor.stand_in import Method
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic, Walk
from ..._core.table.statistics import STATISTICS
from .._coordinates import indexed
from .._domains import Compute
from .._jobs import Job
from .._pairs import correlation, covariance, each_pair, of_pair, require_arrays
from .._reductions import SHARES, as_quantiles, is_arithmetic, skips, statistic
from .._variables import DATES, NUMBERS, REAL, Data, Dims, shared
from .._weighted import METHODS as WEIGHTED_ALONG
from .._weighted import is_scaled, result_dtype
from .combinations import Keys
from .domain import InGroups


def grouped(
    row: Statistic,
    data: Data,
    domain: InGroups,
    keep_attrs: bool | None,
    compute: Compute,
    *weights: xr.DataArray,
    **options: Any,
) -> Job:
    """The options are those of `InGroups.reduce`."""

    def apply(variable: xr.Variable) -> xr.Variable | None:
        if isinstance(data, xr.Dataset) and (weights or not hasattr(DataArrayGroupBy, row.name)):
            if domain.leaves(variable):
                return variable
            if variable.dtype.kind not in NUMBERS + DATES and is_arithmetic(row):
                return None  # as xarray's mean leaves out text
        others = (each.variable for each in weights)
        return domain.reduce(compute, variable, *others, rows=[row], **options)[0]

    coords = domain.coords(data, *weights)
    return Job(data, apply, coords, domain.dims, keep_attrs, domain.labelling.leading(coords))


def reduced(
    row: Statistic,
    data: Data,
    keys: Keys,
    /,
    dim: Dims = None,
    *,
    skipna: bool | None = None,
    ddof: float = 0,
    min_count: int | None = None,
    keep_attrs: bool | None = None,
) -> Job:
    """The {meaning} in each group. xarray has no such method.

    A position is that among all the values, or -1 for a group that has none.

    Examples
    --------
    >>> keys = {{"key": ("time", [*"aaaabbbb"])}}
    >>> data = xr.DataArray({both}, keys, "time")
    >>> data.nr.groupby("key").{name}().values{shown}
    {in_groups}
    """

    def compute(groups: Any, axes: tuple[int, ...], values: Any) -> list[Any]:
        return [statistic(row, values, axes, skipna, ddof, min_count, groups.describe)]

    domain = InGroups(data, keys, dim, is_hosts=hasattr(DataArrayGroupBy, row.name))
    return grouped(row, data, domain, keep_attrs, compute, kinds=NUMBERS + DATES)


def end(row: Statistic, data: Data, keys: Keys, /, skipna: Any, keep_attrs: Any) -> Job:
    job = reduced(row, data, keys, skipna=skipna, keep_attrs=keep_attrs)
    if not keys.resampled:
        return job
    if keys.keep_sizes and not keys.masks():
        raise NoKernel("each group has one value, and xarray then keeps their labels")
    # Only here does xarray leave the dimensions of a Dataset's variables in their order.
    apply: Callable[[xr.Variable], Any] = job.apply
    return job._replace(
        apply=lambda variable: apply(variable).transpose(*variable.dims),
        leading=job.leading or keys.names,
    )


def quantile(
    row: Statistic,
    data: Data,
    keys: Keys,
    /,
    q: Any,
    dim: Dims,
    method: str,
    keep_attrs: Any,
    skipna: Any,
) -> Job:
    domain = InGroups(data, keys, dim, is_hosts=True, suits_flox=method == "linear")
    return quantiles(row, data, domain, q, method, keep_attrs, skipna)


def weighted_quantile(
    row: Statistic,
    data: Data,
    keys: Keys,
    weights: xr.DataArray,
    /,
    q: Any,
    dim: Dims = None,
    *,
    method: str = "linear",
    keep_attrs: bool | None = None,
    skipna: bool | None = None,
) -> Job:
    """The weighted quantiles of each group, as `numpy.quantile` defines them.

    Parameters
    ----------
    q : float or sequence of float
        The quantiles, from 0 to 1.
    method : str
        It must be given as "inverted_cdf", the only method for which NumPy takes weights.

    Returns
    -------
    DataArray or Dataset
        As for `mean`, with the coordinate "quantile".

    Examples
    --------
    >>> data = xr.DataArray([1.0, 5.0, 2.0, 6.0], {"key": ("time", [*"aabb"])}, "time")
    >>> groups = data.nr.groupby("key").weighted(xr.DataArray([3, 1, 1, 3], dims="time"))
    >>> groups.quantile(0.5, method="inverted_cdf").values
    array([1., 6.])
    """
    domain = InGroups(data, keys, dim, suits_flox=False)
    data, weights = domain.aligned(data, weights=weights)
    return quantiles(row, data, domain, q, method, keep_attrs, skipna, weights)


def quantiles(
    row: Statistic,
    data: Data,
    domain: InGroups,
    q: Any,
    method: str,
    keep_attrs: bool | None,
    skipna: bool | None,
    *weights: xr.DataArray,
) -> Job:
    def compute(groups: Any, axes: tuple[int, ...], values: Any, repeats: Any = None) -> list[Any]:
        options = {"method": method, "skipna": skips(skipna, row, values.dtype), "weights": repeats}
        return [groups.quantile(values, shares.values, axes, **options)]

    shares = as_quantiles(q, method, data)
    if SHARES in domain.keys.names:
        raise NoKernel(f"the name {SHARES!r} is taken")
    options = {"kinds": REAL + DATES, "extra": shares.dims}
    job = grouped(row, data, domain, keep_attrs, compute, *weights, **options)
    coords = job.coords if weights or domain.labelling.flox else job.coords.without_scalars()
    return job._replace(coords=coords.updated(indexed({SHARES: shares})))


def weighted(
    row: Statistic,
    data: Data,
    keys: Keys,
    weights: xr.DataArray,
    /,
    dim: Dims = None,
    *,
    skipna: bool | None = None,
    ddof: float = 0,
    keep_attrs: bool | None = None,
) -> Job:
    """The {meaning} in each group, with weights that count as repeats.

    With weights, `ddof` is taken from their total.

    Examples
    --------
    >>> keys = {{"key": ("time", [*"aaabbb"])}}
    >>> data = xr.DataArray([1.0, 3.0, 7.0, 7.0, 3.0, 2.0], keys, "time")
    >>> weights = xr.DataArray([1, 2, 1, 1, 2, 1], dims="time")
    >>> data.nr.groupby("key").weighted(weights).{name}().values{shown}
    {results}
    """

    def compute(groups: Any, axes: tuple[int, ...], values: Any, repeats: Any) -> Any:
        dtype = result_dtype(row, values.dtype, repeats.dtype)
        floating = dtype if dtype.kind == "f" else np.float64
        return groups.describe(values, axes, weights=repeats, dtype=floating, **options)

    options = {"stats": row.name, "skipna": skipna is None or bool(skipna), "ddof": ddof}
    domain = InGroups(data, keys, dim)
    data, weights = domain.aligned(data, weights=weights)
    job = grouped(row, data, domain, keep_attrs, compute, weights)
    return job._replace(scaled=is_scaled(row, weights))


def corr(
    row: Statistic,
    data: Data,
    keys: Keys,
    /,
    other: Data,
    dim: Dims = None,
    weights: xr.DataArray | None = None,
) -> Data:
    """Pearson's correlation with another variable in each group.

    Examples
    --------
    >>> data = xr.DataArray([1, 3, 1, 3], {"key": ("time", [*"aabb"])}, "time")
    >>> data.nr.groupby("key").corr(xr.DataArray([0, 4, 5, 3], dims="time")).values
    array([ 1., -1.])
    """
    return paired(row, correlation, InGroups(data, keys, dim), data, other, weights)


def cov(
    row: Statistic,
    data: Data,
    keys: Keys,
    /,
    other: Data,
    dim: Dims = None,
    ddof: int = 1,
    weights: xr.DataArray | None = None,
) -> Data:
    """The covariance with another variable in each group.

    Parameters
    ----------
    ddof : int
        The divisor is the number of pairs less this.

    Examples
    --------
    >>> data = xr.DataArray([1, 3, 1, 3], {"key": ("time", [*"aabb"])}, "time")
    >>> data.nr.groupby("key").cov(xr.DataArray([0, 4, 5, 3], dims="time")).values
    array([ 4., -2.])
    """
    return paired(row, partial(covariance, ddof), InGroups(data, keys, dim), data, other, weights)


def paired(
    row: Statistic, compute: Compute, domain: InGroups, data: Data, other: Any, weights: Any
) -> Data:
    def of_arrays(a: xr.DataArray, b: Any) -> xr.DataArray:
        require_arrays(b, weights)
        return of_pair(row, compute, domain, a, b, weights)

    if isinstance(data, xr.DataArray):
        return of_arrays(data, other)
    values = data.drop_vars(shared(domain.keys.names, data.data_vars))
    return each_pair(values, other, domain.dims, of_arrays)


METHODS = from_table(Walk.DESCRIBE, reduced, {"first": end, "last": end, "quantile": quantile})
METHODS["corr"] = Method(corr, STATISTICS["correlation"])
METHODS["cov"] = Method(cov, STATISTICS["covariance"])
WEIGHTED = {name: each._replace(kernel=weighted) for name, each in WEIGHTED_ALONG.items()}
WEIGHTED["quantile"] = Method(weighted_quantile, STATISTICS["quantile"])
