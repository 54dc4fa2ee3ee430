"""Exponential windows."""

from collections.abc import Hashable, Sequence
from functools import reduce
from operator import methodcaller, or_
from typing import Any

import numpy as np
import xarray as xr
from xarray.computation import rolling_exp as hosts

from .._accessor.methods import stands_in_for
from .._accessor.refusals import has_infinity
from .._accessor.stand_in import Method
from .._api.windows import cumulative, exponential
from .._core.blockwise import choose, elementwise
from .._core.domains import Prefixes
from .._core.dtypes import Array
from .._core.faults import NoKernel
from .._core.lazy import is_lazy
from .._core.table.row import Decay, Spread, Statistic
from .._core.table.statistics import STATISTICS
from .._ops.prepared import prepared
from ._coordinates import kept_coordinates
from ._jobs import Job, Opened, keeps
from ._manual import MANUAL
from ._variables import Data, only_item, shared, values_along

HIGH_HALF = np.uint64(2**32)


def paired(row: Statistic, data: Data, dim: Hashable, alpha: float, /, other: Any) -> Job:
    if not (isinstance(other, xr.DataArray) and dim in other.dims):
        raise NoKernel(f"other is not a DataArray along {dim}")
    return decayed(row, data, dim, alpha, [other])


def decayed(
    row: Statistic,
    data: Data,
    dim: Hashable,
    alpha: float,
    others: Sequence[xr.DataArray] = (),
    /,
    keep_attrs: bool | None = True,
) -> Job:
    def apply(variable: xr.Variable) -> xr.Variable:
        dims = shared(data.dims, variable.dims)  # xarray leaves every variable in that order
        if dim not in dims:
            return variable if [*variable.dims] == dims else variable.transpose(*dims)
        if not all(set(other.dims) <= set(dims) for other in others):
            raise NoKernel("other has dimensions of its own")
        values, axis = [values_along(x, dims) for x in (variable, *partners)], dims.index(dim)
        values = [x.astype(np.float32) if x.dtype == np.float16 else x for x in values]
        result = along_axis(row, alpha, axis, *values)
        return xr.Variable(dims, with_infinities(result, row, values, axis, alpha))

    partners = [xr.align(data, each, join="exact", copy=False)[1].variable for each in others]
    coords = kept_coordinates((), data, *others).transposed(data.dims)
    coords = coords if keeps(keep_attrs) else coords.without_attrs()
    return Job(data, apply, coords, [dim], keep_attrs, coords.variables)


@prepared
def along_axis(row: Statistic, alpha: float, axis: int, *values: Array) -> Array:
    return exponential.decaying(row.name, values, Decay(alpha), Prefixes(axis))


def with_infinities(result: Any, row: Statistic, arrays: list[Any], axis: int, alpha: float) -> Any:
    """The kernels take one for a gap, as pandas does. In xarray it spoils all that follows it."""
    if not any(x.dtype.kind == "f" and (is_lazy(x) or has_infinity(x)) for x in arrays):
        return result
    if isinstance(row.units, Spread) or not row.same_units:  # only a mean becomes infinite
        return choose(cumulative.cummax(elementwise(spoil, *arrays), axis), np.nan, result)
    # With an alpha of 1, a window has only its newest value.
    tally = elementwise(tally_of_signs, arrays[0])
    return elementwise(by_signs, result, cumulative.cumsum(tally, axis) if alpha < 1 else tally)


def spoil(*arrays: Array) -> Any:
    return reduce(or_, map(np.isinf, arrays)) & ~reduce(or_, map(np.isnan, arrays))


def tally_of_signs(values: Array) -> Any:
    """In a total of these, the low half counts the positive infinities, and the high the rest."""
    return (values == np.inf) + (values == -np.inf) * HIGH_HALF


def by_signs(means: Array, tally: Array) -> Array:
    up, down = tally % HIGH_HALF > 0, tally >= HIGH_HALF
    return np.where(up & down, np.nan, np.where(up, np.inf, np.where(down, -np.inf, means)))


METHODS = {
    **{name: Method(decayed, STATISTICS[f"ewm_{name}"]) for name in ("mean", "var", "std")},
    **{name: Method(paired, STATISTICS[f"ewm_{name}"]) for name in ("cov", "corr")},
}


RESULTS = {  # of the examples in their docstrings
    "mean": "array([1.  , 1.  , 2.6 , 5.31])",
    "var": "array([ nan,  nan, 2.  , 9.27])",
    "std": "array([ nan,  nan, 1.41, 3.05])",
    "cov": "array([  nan,   nan, -2.  , -9.27])",
    "corr": "array([nan, nan, -1., -1.])",
}


@stands_in_for(
    hosts.RollingExp, METHODS, MANUAL.after(".rolling_exp(time=3)")._replace(results=RESULTS)
)
class RollingExp(Opened):
    """What ``.nr.rolling_exp`` gives. Its kernels need no numbagg, and take any chunks.

    Examples
    --------
    >>> xr.DataArray([1.0, 4.0], dims="time").nr.rolling_exp(time=3).mean().values
    array([1., 3.])
    """


def rolling_exp(data: Data, /, window: Any, window_type: str, **window_kwargs: Any) -> RollingExp:
    dim, size = only_item(window, window_kwargs)
    ways = dict.fromkeys(("alpha", "span", "halflife", "com"))
    if dim not in data.dims or window_type not in [*ways]:
        raise NoKernel(f"there is no window of a {window_type} along {dim}")
    alpha = exponential.as_alpha(**ways | {window_type: size})
    opener = methodcaller("rolling_exp", {dim: size}, window_type)
    return RollingExp(data, dim, alpha, opener=opener)
