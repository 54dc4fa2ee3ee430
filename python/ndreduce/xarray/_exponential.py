"""Exponential windows."""

from collections.abc import Callable, Hashable
from typing import Any

import xarray as xr

from .._api import exponential
from .._inputs.fallback import NoKernel
from ._jobs import Job, method
from ._proxy import Proxy
from ._variables import Data, kept_coordinates, values_along


class RollingExp(Proxy):
    """What `.nr.rolling_exp` gives."""

    def __init__(
        self, data: Data, host: Callable[[Data], Any], dim: Hashable, window: float, kind: str
    ) -> None:
        super().__init__(data.transpose(*data.dims), host)  # as xarray leaves each variable
        if dim not in data.dims or kind not in ("span", "com", "halflife", "alpha"):
            raise NoKernel(f"there is no window of a {kind} along {dim}")
        decay = dict.fromkeys(("alpha", "span", "halflife", "com")) | {kind: window}
        self._dim, self._alpha = dim, exponential.as_alpha(**decay)

    @method
    def mean(self, keep_attrs: bool | None = None) -> Job:
        """The exponentially weighted mean."""
        return self._job(exponential.ewm_mean, keep_attrs)

    @method
    def var(self) -> Job:
        """The exponentially weighted variance, corrected for bias."""
        return self._job(exponential.ewm_var, True)

    @method
    def std(self) -> Job:
        """The square root of `var`."""
        return self._job(exponential.ewm_std, True)

    @method
    def cov(self, other: xr.DataArray) -> Job:
        """The exponentially weighted covariance with `other`, corrected for bias."""
        return self._job(exponential.ewm_cov, True, other)

    @method
    def corr(self, other: xr.DataArray) -> Job:
        """The exponentially weighted correlation with `other`."""
        return self._job(exponential.ewm_corr, True, other)

    def _job(self, function: Callable[..., Any], keep_attrs: bool | None, *others: Any) -> Job:
        def apply(variable: xr.Variable) -> xr.Variable:
            dims = variable.dims
            if dim not in dims:
                return variable
            if not all(set(other.dims) <= set(dims) for other in others):
                raise NoKernel("other has dimensions of its own")
            values = (values_along(each, dims) for each in (variable, *partners))
            return xr.Variable(dims, function(*values, alpha=self._alpha, axis=dims.index(dim)))

        data, dim = self._data, self._dim
        if not all(isinstance(other, xr.DataArray) and dim in other.dims for other in others):
            raise NoKernel(f"other is not a DataArray along {dim}")
        partners = [xr.align(data, each, join="exact", copy=False)[1].variable for each in others]
        return Job(apply, kept_coordinates((), data, *others), [dim], keep_attrs)
