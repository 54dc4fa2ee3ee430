"""pandas' statistics of slices or groups, in terms of the table's. Missing results are masked."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._accessor.refusals import require_quantiles, require_statistic
from .._api.axes import nanreductions, reductions
from .._api.axes.describe import describe
from .._api.groupby import GroupBy
from .._compat.quantiles import quiet_quantile
from .._core.dtypes import FLOAT64, Array
from .._core.faults import NoKernel
from .._core.table.statistics import STATISTICS
from ._columns import has_gaps
from ._precedents import TwoGroups, itself, of_equal_values


class Slices(NamedTuple):
    values: Array  # 2-D
    axis: int | None
    groups: GroupBy | None = None
    skipna: bool = True
    ddof: float = 1
    min_count: int = 0

    def describe(self, *stats: Any) -> Any:
        """A reduced axis stays, with a length of 1, as an axis of groups does."""
        for name in stats:
            require_statistic(STATISTICS[name], self.values.dtype)
        function: Any = self.groups.describe if self.groups else partial(describe, keepdims=True)
        options = {"ddof": self.ddof, "skipna": self.skipna, "dtype": FLOAT64}
        return function(self.values, self.axis, stats=stats, **options)

    def unmasked(self) -> "Slices":
        """Without a mask that hides nothing."""
        if not np.ma.is_masked(self.values):
            return self._replace(values=np.asarray(self.values))
        if not self.skipna:
            raise NoKernel("no kernel propagates NA")
        return self

    def may_be_empty(self) -> bool:
        """In a way that the result's dtype cannot tell."""
        counted = self.groups is not None or np.ma.isMaskedArray(self.values)
        return counted and self.values.dtype.kind in "biu"


def described(name: str, slices: Slices) -> Array:
    least = slices.min_count
    if slices.may_be_empty() and math.isnan(STATISTICS[name].empty.value):
        least = max(least, 1)
    if least <= 0:
        return slices.describe(name)[0]  # type: ignore[no-any-return]
    result, count = slices.describe(name, "count")
    return np.ma.array(result, mask=count < least)


def total(slices: Slices) -> Array:
    if slices.values.dtype.kind == "m":
        mean, count = slices.describe("mean", "count")
        if (np.abs(mean[~np.isnat(mean)].view(np.int64) / 2**62) * count.max() > 1).any():
            raise NoKernel("the total may overflow, which pandas refuses")
    return described("sum", slices)


def product(slices: Slices) -> Array:
    values = np.ma.filled(slices.values, 1)
    if slices.groups or values.dtype.kind in "mM":
        raise NoKernel("no kernel multiplies groups or times")
    function = nanreductions.nanprod if slices.skipna else reductions.prod
    result: Array = function(values, slices.axis, keepdims=True)
    if slices.min_count <= 0:
        return result
    return np.ma.array(result, mask=slices.describe("count")[0] < slices.min_count)


def standard_error(slices: Slices) -> Array:
    std, count = slices.describe("std", "count")
    return std / np.sqrt(count)  # type: ignore[no-any-return]


def truth(name: str, extreme: str, slices: Slices) -> Any:
    """Groups have no kernel for `any` or `all`, but these are the extremes of booleans."""
    values, neutral = slices.values, bool(STATISTICS[name].empty.value)
    if values.dtype.kind in "mM":
        raise NoKernel("times are neither true nor false")
    values = np.ma.filled(values, neutral)
    if values.dtype.kind == "f" and slices.skipna and not neutral:  # as NaN is true
        least, most = slices._replace(values=values).describe("min", "max")
        return (least < 0) | (most > 0)
    if slices.groups:
        return slices._replace(values=values.astype(bool, copy=False)).describe(extreme)[0]
    return getattr(reductions, name)(values, slices.axis, keepdims=True)


class Shape(NamedTuple):
    """A statistic that pandas corrects for bias."""

    row: str
    least: int  # values
    correction: Callable[[Array], tuple[Any, Any]]  # a factor and a term, for these counts


def skew_correction(n: Array) -> tuple[Array, Array]:
    return np.sqrt(n * (n - 1)) / (n - 2), np.zeros_like(n)


def kurtosis_correction(n: Array) -> tuple[Array, Array]:
    share = (n - 1) / ((n - 2) * (n - 3))
    return (n + 1) * share, 6 * share


SHAPES = {
    "skew": Shape("skew", 3, skew_correction),
    "kurt": Shape("kurtosis", 4, kurtosis_correction),
}


def unbiased(name: str, slices: Slices) -> Array:
    shape = SHAPES[name]
    biased, std, count = slices.describe(shape.row, "std", "count")
    factor, term = shape.correction(count.astype(FLOAT64))
    of_equals = of_equal_values(name, TwoGroups() if slices.groups else itself)
    result = np.where(std == 0, of_equals, biased * factor + term)
    return np.where(count < shape.least, np.nan, result)


def positions(name: str, slices: Slices) -> Array:
    found: Array = slices.describe(name)[0]
    if (found < 0).any() or (not slices.skipna and has_gaps(slices.values)):
        raise NoKernel("a position is missing")
    return found


def as_shares(q: Any, interpolation: Any) -> Array:
    shares = np.asarray(q)
    if shares.dtype.kind not in "iuf":
        raise NoKernel("q is not a number or a list of some")
    require_quantiles(shares, interpolation)
    return shares.astype(FLOAT64).reshape(-1)


def quantiles_of(slices: Slices, shares: Array, interpolation: str) -> Array:
    """The first axis is that of the shares, and a reduced axis goes."""
    values, axis, groups = slices[:3]
    if groups:
        found = groups.quantile(values, shares, axis, method=interpolation, skipna=True)
    else:
        found = quiet_quantile(values, shares, axis, interpolation, skipna=True)
    if not slices.may_be_empty():
        return found
    empty = slices.describe("count")[0].reshape(found.shape[1:]) == 0
    return np.ma.array(found, mask=np.broadcast_to(empty, found.shape).copy())


def rows(*names: str) -> dict[str, Callable[[Slices], Array]]:
    return {name: partial(described, name) for name in names}


REDUCTIONS: dict[str, Callable[[Slices], Array]] = {
    **rows("count", "mean", "var", "std", "min", "max", "median"),
    **{name: partial(unbiased, name) for name in SHAPES},
    "sum": total,
    "prod": product,
    "sem": standard_error,
    "any": partial(truth, "any", "max"),
    "all": partial(truth, "all", "min"),
}
ENDS = rows("first", "last")
POSITIONS = {"idxmin": "argmin", "idxmax": "argmax"}
