"""The accessor's reductions, quantiles and running totals."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from .._api import cumulative, nanreductions, quantiles, reductions
from .._api.describe import DESCRIBED, describe
from .._api.description import STATS, Names, as_names
from .._core.row import Statistic, Walk
from .._core.statistics import DDOF, ROWS, STATISTICS
from .._inputs.fallback import NoKernel
from ._jobs import Job, Wrapper, keeps, method, refuse
from ._variables import (
    DATES,
    NUMBERS,
    REAL,
    Data,
    Dims,
    as_dims,
    as_host_dims,
    kept_coordinates,
    numeric,
    shared,
    skips,
    values_of,
    without,
    without_scalars,
)

Reduce = Callable[[xr.Variable, tuple[int, ...]], Any]


def reduced(variable: xr.Variable, dims: Sequence[Hashable], reduce: Reduce) -> xr.Variable:
    axes = variable.get_axis_num(shared(dims, variable.dims))
    return xr.Variable(without(variable.dims, dims), reduce(variable, axes))


def reduction(
    data: Data, row: Statistic, dim: Dims, keep_attrs: bool | None, reduce: Reduce
) -> Job:
    dims = as_dims(dim, data.dims)

    def apply(variable: xr.Variable) -> xr.Variable | None:
        if isinstance(data, xr.Dataset) and variable.dtype.kind not in NUMBERS:
            return None if shared(dims, variable.dims) else variable
        if row.ufunc and variable.dims and not shared(dims, variable.dims):
            return variable  # in which NaN must not become the identity
        return reduced(variable, dims, reduce)

    return Job(apply, kept_coordinates(dims, data), dims, keep_attrs, row.same_units)


def statistic(
    row: Statistic, variable: xr.Variable, axes: Any, skipna: bool | None = None, **options: Any
) -> Any:
    """Any row of the table, over some axes."""
    skipna = skips(skipna, row, variable)
    if Walk.DESCRIBE in row.walks:
        values, name = values_of(variable, NUMBERS + DATES), as_names(row.name, DESCRIBED)
        return describe(values, axes, stats=name, skipna=skipna, **options)[0]  # type: ignore[arg-type]
    function = getattr(reductions, row.name)
    if skipna and not row.of_truth:
        function = getattr(nanreductions, f"nan{row.name}")
    return function(values_of(variable, NUMBERS), axes)


def described(row: Statistic) -> Callable[..., Any]:
    def plan(
        self: Wrapper,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        ddof: float = 0,
        min_count: int | None = 0,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        refuse(kwargs)
        reduce = partial(statistic, row, skipna=skipna, ddof=ddof, min_count=min_count or 0)
        return reduction(self._data, row, dim, keep_attrs, reduce)

    return method(plan, row.name, f"The {row.name} over `dim`, as `describe` has it.")


def of_truth(name: str) -> Callable[..., Any]:
    def plan(
        self: Wrapper, dim: Dims = None, *, keep_attrs: bool | None = None, **kwargs: Any
    ) -> Job:
        refuse(kwargs)
        row = STATISTICS[name]
        return reduction(self._data, row, dim, keep_attrs, partial(statistic, row))

    return method(plan, name, f"ndreduce.{name} over `dim`.")


def running(name: str) -> Callable[..., Any]:
    def plan(
        self: Wrapper,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        def apply(variable: xr.Variable) -> xr.Variable:
            if not shared(dims, variable.dims):
                return variable
            values = values_of(variable)
            for axis in variable.get_axis_num(shared(dims, variable.dims)):
                values = function(values, axis)
            return xr.Variable(variable.dims, values)

        refuse(kwargs)
        dims = as_host_dims(dim, self._data.dims)
        function = getattr(cumulative, f"nan{name}" if skipna is None or skipna else name)
        return Job(apply, self._data.coords, dims, keep_attrs)

    return method(plan, name, f"xarray's {name}, along each of `dim` in turn.")


class Reductions(Wrapper):
    def describe(
        self,
        dim: Dims = None,
        *,
        stats: Names = STATS,
        ddof: float = 0,
        skipna: bool | None = None,
        min_count: int = 0,
        keep_attrs: bool | None = None,
    ) -> xr.Dataset:
        """A Dataset with a variable for each statistic, or for each "variable_statistic"."""
        data, names = self._data, as_names(stats, DESCRIBED)
        dims, single = as_dims(dim, data.dims), isinstance(data, xr.DataArray)
        variables = {}
        for label, array in ({None: data} if single else numeric(data)).items():
            results = summarise(
                array, shared(dims, array.dims), names, skipna, ddof, min_count or 0
            )
            for name, result in zip(names, results, strict=True):
                result.attrs = array.attrs if keeps(keep_attrs, STATISTICS[name].same_units) else {}
                variables[name if single else f"{label}_{name}"] = result
        attrs = data.attrs if keeps(keep_attrs) and not single else None
        return xr.Dataset(variables, kept_coordinates(dims, data), attrs)

    any, all, count_nonzero = map(of_truth, ("any", "all", "count_nonzero"))
    cumsum, cumprod = map(running, ("cumsum", "cumprod"))

    @method
    def prod(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        min_count: int | None = None,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        """The product over `dim`."""
        refuse(kwargs | ({"min_count": min_count} if min_count else {}))
        row = STATISTICS["prod"]
        return reduction(self._data, row, dim, keep_attrs, partial(statistic, row, skipna=skipna))

    @method
    def median(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        """xarray's median over `dim`."""

        def apply(variable: xr.Variable) -> xr.Variable:
            if variable.dims and not shared(dims, variable.dims):
                return variable
            if isinstance(self._data, xr.Dataset):
                values_of(variable)  # xarray decides which of the others stay
            return reduced(variable, dims, partial(statistic, STATISTICS["median"], skipna=skipna))

        refuse(kwargs)
        dims = as_host_dims(dim, self._data.dims)
        return Job(apply, kept_coordinates(dims, self._data), dims, keep_attrs)

    @method
    def quantile(
        self,
        q: ArrayLike,
        dim: Dims = None,
        *,
        method: str = "linear",
        keep_attrs: bool | None = None,
        skipna: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        """xarray's quantiles over `dim`, all in one read."""

        def apply(variable: xr.Variable) -> xr.Variable:
            if variable.dims and not shared(dims, variable.dims):
                return variable
            skipping = skips(skipna, STATISTICS["median"], variable)
            values = values_of(variable, REAL + DATES)
            axes = variable.get_axis_num(shared(dims, variable.dims))
            found = quantiles.quiet_quantile(values, shares.values, axes, method, skipping)
            return xr.Variable([*shares.dims, *without(variable.dims, dims)], found)

        refuse(kwargs)
        data, shares = self._data, as_quantiles(q, self._data)
        dims = as_host_dims(dim, data.dims)
        coords = without_scalars(kept_coordinates(dims, data))
        return Job(apply, coords.assign(quantile=shares), dims, keep_attrs)


def as_quantiles(q: ArrayLike, data: Data) -> xr.Variable:
    """The coordinate "quantile"."""
    shares = np.array(q, np.float64)
    if shares.ndim > 1 or not shares.size:
        raise NoKernel(f"q has shape {shares.shape}")
    if "quantile" in data.dims or "quantile" in getattr(data, "data_vars", ()):
        raise NoKernel('the name "quantile" is taken')
    return xr.Variable(["quantile"] * shares.ndim, shares)


def summarise(
    array: xr.DataArray,
    dims: list[Hashable],
    names: tuple[Any, ...],
    skipna: bool | None,
    ddof: float,
    min_count: int,
) -> list[xr.Variable]:
    skipping = skipna is None or bool(skipna)
    try:
        values = values_of(array.variable, NUMBERS + DATES)
    except NoKernel:  # xarray has the statistics only one by one, and takes fewer options
        options = ({} if skipping else {"skipna": False}) | (
            {"min_count": min_count} if min_count else {}
        )
        return [
            getattr(Reductions(array), name)(
                dims, **options, **({"ddof": ddof} if STATISTICS[name].parameter is DDOF else {})
            ).variable
            for name in names
        ]
    axes = array.get_axis_num(dims)
    results = describe(values, axes, stats=names, ddof=ddof, skipna=skipping, min_count=min_count)
    return [xr.Variable(without(array.dims, dims), result) for result in results]


for _row in ROWS:
    if Walk.DESCRIBE in _row.walks and _row.name not in vars(Reductions):
        setattr(Reductions, _row.name, described(_row))
