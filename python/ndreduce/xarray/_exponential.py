"""Exponential windows."""

from collections.abc import Callable, Hashable
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import xarray as xr

from .._api.axes.describe import describe
from .._api.windows import cumulative, exponential
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.row import Dated, Statistic
from .._core.table.statistics import STATISTICS
from ._jobs import Job, Opened, keeps, method, outdated
from ._variables import Data, kept_coordinates, shared, transposed, values_along, without_attrs


class RollingExp(Opened):
    """What `.nr.rolling_exp` gives."""

    def __init__(
        self, data: Data, host: Callable[[Data], Any], dim: Hashable, window: float, kind: str
    ) -> None:
        super().__init__(data, host)
        if dim not in data.dims or kind not in ("span", "com", "halflife", "alpha"):
            raise NoKernel(f"there is no window of a {kind} along {dim}")
        decay = dict.fromkeys(("alpha", "span", "halflife", "com")) | {kind: window}
        self._dim, self._alpha = dim, exponential.as_alpha(**decay)

    @method
    def mean(self, keep_attrs: bool | None = None) -> Job:
        """The exponentially weighted mean."""
        return self._job(exponential.ewm_mean, STATISTICS["mean"], keep_attrs)

    @method
    def var(self) -> Job:
        """The exponentially weighted variance, corrected for bias."""
        return self._job(exponential.ewm_var, STATISTICS["var"], True)

    @method
    def std(self) -> Job:
        """The square root of `var`."""
        return self._job(exponential.ewm_std, STATISTICS["std"], True)

    @method
    def cov(self, other: xr.DataArray) -> Job:
        """The exponentially weighted covariance with `other`, corrected for bias."""
        return self._job(exponential.ewm_cov, STATISTICS["covariance"], True, other)

    @method
    def corr(self, other: xr.DataArray) -> Job:
        """The exponentially weighted correlation with `other`."""
        return self._job(exponential.ewm_corr, STATISTICS["correlation"], True, other)

    def _job(
        self, function: Callable[..., Any], row: Statistic, keep_attrs: bool | None, *others: Any
    ) -> Job:
        def apply(variable: xr.Variable) -> xr.Variable:
            dims = shared(data.dims, variable.dims)  # xarray leaves every variable in that order
            if dim not in dims:
                return variable if [*variable.dims] == dims else variable.transpose(*dims)
            if not all(set(other.dims) <= set(dims) for other in others):
                raise NoKernel("other has dimensions of its own")
            values, axis = [values_along(x, dims) for x in (variable, *partners)], dims.index(dim)
            values = [x.astype(np.float32) if x.dtype == np.float16 else x for x in values]
            result = function(*values, alpha=self._alpha, axis=axis)
            return xr.Variable(dims, with_infinities(result, row, values, axis, self._alpha))

        data, dim = self._data, self._dim
        if not all(isinstance(other, xr.DataArray) and dim in other.dims for other in others):
            raise NoKernel(f"other is not a DataArray along {dim}")
        partners = [xr.align(data, each, join="exact", copy=False)[1].variable for each in others]
        coords = transposed(kept_coordinates((), data, *others), data.dims)
        coords = coords if keeps(keep_attrs) else without_attrs(coords)
        return Job(apply, coords, [dim], keep_attrs, outdated(row, None), leading=[*coords])


def with_infinities(result: Any, row: Statistic, arrays: list[Any], axis: int, alpha: float) -> Any:
    """The kernels take one for a gap, as pandas does. In xarray it spoils all that follows it."""
    if not any(map(may_be_infinite, arrays)):
        return result
    if row.dated is not Dated.POINT:  # only a mean becomes infinite
        infinite = reduce(or_, map(np.isinf, arrays)) & ~reduce(or_, map(np.isnan, arrays))
        return np.where(cumulative.cummax(infinite, axis), np.nan, result)
    up, down = arrays[0] == np.inf, arrays[0] == -np.inf
    if alpha < 1:  # or else a window has only its newest value
        up, down = cumulative.cummax(up, axis), cumulative.cummax(down, axis)
    return np.where(up & down, np.nan, np.where(up, np.inf, np.where(down, -np.inf, result)))


def may_be_infinite(values: Any) -> bool:
    if values.dtype.kind != "f" or is_lazy(values):
        return bool(values.dtype.kind == "f")
    return any(map(np.isinf, describe(values, stats=("min", "max"), skipna=True)))
