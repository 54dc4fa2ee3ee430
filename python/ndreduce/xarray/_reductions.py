"""The accessor's reductions, quantiles and running totals."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from .._accessor.refusals import as_count, refuse, require_quantiles, require_statistic
from .._api.axes import nanreductions, reductions
from .._api.axes.describe import describe
from .._api.windows import cumulative
from .._compat.quantiles import quiet_quantile
from .._core.faults import NoKernel
from .._core.table.row import Dated, Statistic, Walk
from .._core.table.statistics import ROWS, STATISTICS
from .._operands.containers.arrays import is_plain
from ._jobs import Job, Wrapper, method, outdated
from ._variables import (
    DATES,
    NUMBERS,
    REAL,
    Data,
    Dims,
    as_dims,
    as_host_dims,
    kept_coordinates,
    names_in,
    shared,
    skips,
    values_of,
    without,
    without_scalars,
)

Reduce = Callable[[xr.Variable, tuple[int, ...]], Any]


def is_arithmetic(row: Statistic) -> bool:
    """Whether it makes sense only of numbers and dates. Text has a count, and extremes."""
    return not (row.selects or row.of_truth or row.dated in (Dated.NUMBER, Dated.MEMBER))


def reduction(
    data: Data, row: Statistic, dim: Dims, keep_attrs: bool | None, reduce: Reduce
) -> Job:
    is_hosts = hasattr(xr.Dataset, row.name)
    dims = (as_host_dims if is_hosts else as_dims)(dim, data.dims)

    def apply(variable: xr.Variable) -> xr.Variable | None:
        own, kind = shared(variable.dims, dims), variable.dtype.kind
        if isinstance(data, xr.Dataset) and kind not in NUMBERS and is_arithmetic(row):
            if not own and is_plain(variable.data):
                return variable
            if kind not in DATES and not is_hosts:
                return None  # as xarray's mean leaves out text
        if (row.ufunc or (row.dated is Dated.POINT and is_hosts)) and variable.dims and not own:
            values_of(variable, NUMBERS + DATES)
            return variable  # as in xarray: NaN does not become 0, nor an integer a float
        found = reduce(variable, variable.get_axis_num(own))
        return xr.Variable(without(variable.dims, dims), found)

    coords = kept_coordinates(dims, data)
    return Job(
        apply, coords, dims, keep_attrs, outdated(row, keep_attrs, is_hosts), leading=names_in(data)
    )


def statistic(
    row: Statistic, variable: xr.Variable, axes: Any, skipna: bool | None = None, **options: Any
) -> Any:
    """Any row of the table, over some axes."""
    skipna, values = skips(skipna, row, variable), values_of(variable, NUMBERS + DATES)
    require_statistic(row, values.dtype)
    if Walk.DESCRIBE in row.walks:
        return describe(values, axes, stats=row.name, skipna=skipna, **options)[0]  # type: ignore[arg-type]
    if skipna and not row.of_truth:
        return getattr(nanreductions, f"nan{row.name}")(values, axes)
    return getattr(reductions, row.name)(values, axes)


def least_count(row: Statistic, variable: xr.Variable, skipna: bool | None, min_count: Any) -> int:
    """A total's min_count is xarray's own, which has its own rules unless NaN is skipped."""
    skips_nan = variable.dtype.kind in "fc" and skips(skipna, row, variable)
    if row.dated is Dated.TOTAL and min_count is not None and not skips_nan:
        raise NoKernel("min_count has a kernel only where NaN is skipped")
    return as_count("min_count", min_count)


def described(row: Statistic) -> Callable[..., Any]:
    def plan(
        self: Wrapper,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        ddof: float = 0,
        min_count: int | None = None,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        def reduce(variable: xr.Variable, axes: tuple[int, ...]) -> Any:
            least = least_count(row, variable, skipna, min_count)
            if not variable.size and row.empty.error:
                raise NoKernel("there are no values")
            return statistic(row, variable, axes, skipna, ddof=ddof, min_count=least)

        refuse(kwargs)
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


def running(row: Statistic) -> Callable[..., Any]:
    def plan(
        self: Wrapper,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        def apply(variable: xr.Variable) -> xr.Variable:
            if not shared(dims, variable.dims) and is_plain(variable.data):
                return variable
            values = values_of(variable)
            for axis in variable.get_axis_num(shared(dims, variable.dims)):
                values = function(values, axis)
            return xr.Variable(variable.dims, values)

        refuse(kwargs)
        dims = as_host_dims(dim, self._data.dims)
        function = getattr(cumulative, f"nan{name}" if skipna is None or skipna else name)
        data, dropped = self._data, outdated(row, keep_attrs)
        added = [x for x, c in data.coords.variables.items() if x in c.dims or shared(dims, c.dims)]
        return Job(
            apply, data.coords, dims, keep_attrs, dropped, leading=without(names_in(data), added)
        )

    name = f"cum{row.name}"
    return method(plan, name, f"xarray's {name}, along each of `dim` in turn.")


class Reductions(Wrapper):
    any, all, count_nonzero = map(of_truth, ("any", "all", "count_nonzero"))
    cumsum, cumprod = running(STATISTICS["sum"]), running(STATISTICS["prod"])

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
        refuse(kwargs | ({} if min_count is None else {"min_count": min_count}))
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
        refuse(kwargs)
        row = STATISTICS["median"]
        return reduction(self._data, row, dim, keep_attrs, partial(statistic, row, skipna=skipna))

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
            found = quiet_quantile(values, shares.values, axes, method, skipping)
            return xr.Variable([*shares.dims, *without(variable.dims, dims)], found)

        refuse(kwargs)
        data, shares = self._data, as_quantiles(q, method, self._data)
        if not (dims := as_host_dims(dim, data.dims)):
            raise NoKernel("no dimension is reduced")
        coords = without_scalars(kept_coordinates(dims, data))
        return Job(apply, coords.assign(quantile=shares), dims, keep_attrs, leading=names_in(data))


def as_quantiles(q: ArrayLike, method: str, data: Data) -> xr.Variable:
    """The coordinate "quantile"."""
    shares = np.array(q, np.float64)
    require_quantiles(shares, method)
    if "quantile" in data.dims or "quantile" in getattr(data, "data_vars", ()):
        raise NoKernel('the name "quantile" is taken')
    return xr.Variable(["quantile"] * shares.ndim, shares)


for _row in ROWS:
    if Walk.DESCRIBE in _row.walks and not _row.locates and _row.name not in vars(Reductions):
        setattr(Reductions, _row.name, described(_row))
