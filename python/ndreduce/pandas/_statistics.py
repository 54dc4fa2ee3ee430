"""pandas' statistics of slices or groups, in terms of the table's. Missing results are masked."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._accessor.refusals import require_quantiles
from .._accessor.stand_in import itself
from .._api.axes.describe import describe
from .._api.groupby import GroupBy
from .._api.windows.moving import SHORT_NAMES
from .._compat.arguments import require_statistic
from .._compat.quantiles import quiet_quantile
from .._core.dtypes import FLOAT64, Array
from .._core.faults import NoKernel
from .._core.table.row import Dated, Statistic
from .._core.table.statistics import COUNT, MEAN, STD
from ._columns import has_gaps
from ._precedents import TwoGroups, of_equal_values

# pandas' names for the rows that it calls otherwise.
NAMES = SHORT_NAMES | {"kurtosis": "kurt", "argmin": "idxmin", "argmax": "idxmax"}


def name_of(row: Statistic) -> str:
    return NAMES.get(row.name, row.name)


class Slices(NamedTuple):
    values: Array  # 2-D
    axis: int | None
    groups: GroupBy | None = None
    skipna: bool = True
    ddof: float = 1
    min_count: int = 0

    def describe(self, *rows: Statistic) -> Any:
        """A reduced axis stays, with a length of 1, as an axis of groups does."""
        for row in rows:
            require_statistic(row, self.values.dtype)
        function: Any = self.groups.describe if self.groups else partial(describe, keepdims=True)
        options = {"ddof": self.ddof, "skipna": self.skipna, "dtype": FLOAT64}
        return function(self.values, self.axis, stats=[row.name for row in rows], **options)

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


def statistic(row: Statistic, slices: Slices) -> Array:
    """Any row of the table."""
    slices = slices.unmasked()
    if shape := SHAPES.get(row.name):
        return unbiased(row, shape, slices)
    if row.of_truth and row.empty.value:  # NaN is true, so to skip it would only take time
        slices = slices._replace(skipna=False)
    if row.dated is Dated.TOTAL and slices.values.dtype.kind == "m":
        mean, count = slices.describe(MEAN, COUNT)
        if (np.abs(mean[~np.isnat(mean)].view(np.int64) / 2**62) * count.max() > 1).any():
            raise NoKernel("the total may overflow, which pandas refuses")
    least = max(slices.min_count, slices.may_be_empty() and math.isnan(row.empty.value))
    if least <= 0:
        return slices.describe(row)[0]  # type: ignore[no-any-return]
    result, count = slices.describe(row, COUNT)
    return np.ma.array(result, mask=count < least)


class Shape(NamedTuple):
    """A statistic that pandas corrects for bias."""

    least: int  # values
    correction: Callable[[Array], tuple[Any, Any]]  # a factor and a term, for these counts


def skew_correction(n: Array) -> tuple[Array, Array]:
    return np.sqrt(n * (n - 1)) / (n - 2), np.zeros_like(n)


def kurtosis_correction(n: Array) -> tuple[Array, Array]:
    share = (n - 1) / ((n - 2) * (n - 3))
    return (n + 1) * share, 6 * share


SHAPES = {"skew": Shape(3, skew_correction), "kurtosis": Shape(4, kurtosis_correction)}


def unbiased(row: Statistic, shape: Shape, slices: Slices) -> Array:
    biased, std, count = slices.describe(row, STD, COUNT)
    factor, term = shape.correction(count.astype(FLOAT64))
    of_equals = of_equal_values(name_of(row), TwoGroups() if slices.groups else itself)
    result = np.where(std == 0, of_equals, biased * factor + term)
    return np.where(count < shape.least, np.nan, result)


def positions(row: Statistic, slices: Slices) -> Array:
    found: Array = slices.describe(row)[0]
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
    empty = slices.describe(COUNT)[0].reshape(found.shape[1:]) == 0
    return np.ma.array(found, mask=np.broadcast_to(empty, found.shape).copy())
