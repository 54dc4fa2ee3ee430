"""Windows of a number of rows."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pandas.api import typing as hosts

from .._accessor.refusals import as_whole
from .._api.windows import moving
from .._api.windows.cumulative import cumsum
from .._core.dtypes import Array
from .._core.faults import NoKernel
from .._core.table.statistics import STATISTICS
from ._columns import Data, finite, gaps
from ._precedents import of_equal_values, rolled
from ._standins import Method, Selectable, mirrors
from ._statistics import SHAPES, as_shares
from ._windows import each_column, each_pair


class Windows(NamedTuple):
    data: Data
    size: int
    min_periods: int
    center: bool

    def move(self, name: str, *arrays: Array, axis: int, **options: Any) -> Array:
        function, least = getattr(moving, f"move_{name}"), max(self.min_periods, 1)
        options |= {"min_count": least, "axis": axis, "center": self.center}
        return function(*arrays, self.size, **options)  # type: ignore[no-any-return]

    def move_finite(self, name: str, *arrays: Array, axis: int, **options: Any) -> Array:
        return self.move(name, *map(finite, arrays), axis=axis, **options)

    def counts(self, values: Array, axis: int) -> Array:
        """In the narrowest dtype. The running totals may wrap, as only differences matter."""
        dtype = np.min_scalar_type(min(self.size, values.shape[axis]))
        totals: Array = cumsum(values == values, axis, dtype).swapaxes(0, axis)
        after = (self.size - 1) // 2 if self.center else 0
        counts, whole = np.empty_like(totals), max(len(totals) - after, 0)
        counts[:whole], counts[whole:] = totals[after:], totals[-1]
        counts[self.size - after :] -= totals[: after - self.size]
        return counts.swapaxes(0, axis)


def count(windows: Windows, numeric_only: bool) -> Data:
    """Here pandas' min_periods counts the gaps too, and an infinity is a value."""

    def slide(values: Array, axis: int) -> Array:
        return windows.move("sum", ~gaps(values), axis=axis)

    return each_column(slide, windows.data, numeric_only)


def plain(name: str, windows: Windows, numeric_only: bool, ddof: int | None = None) -> Data:
    row = STATISTICS[name]
    options = {row.parameter.keyword: ddof} if row.parameter else {}

    def slide(values: Array, axis: int) -> Array:
        result = windows.move_finite(name, values, axis=axis, **options)
        if windows.min_periods == 0 and not math.isnan(row.empty.value):
            result[np.isnan(result)] = row.empty.value
        return result

    return each_column(slide, windows.data, numeric_only)


def unbiased(name: str, windows: Windows, numeric_only: bool) -> Data:
    shape, of_equals = SHAPES[name], of_equal_values(name, rolled)
    possible = np.arange(min(windows.size, len(windows.data)) + 1.0)
    least = max(shape.least, windows.min_periods)
    factors, terms = (
        np.where(possible >= least, each, np.nan) for each in shape.correction(possible)
    )

    def slide(values: Array, axis: int) -> Array:
        values = finite(values)
        result, counts = windows.move(shape.row, values, axis=axis), windows.counts(values, axis)
        equal = np.isnan(result) & (counts >= least)
        result *= factors[counts]
        if terms[least:].any():
            result += terms[counts]
        result[equal] = of_equals
        return result

    return each_column(slide, windows.data, numeric_only)


def quantile(windows: Windows, q: float, numeric_only: bool) -> Data:
    if np.ndim(q):
        raise NoKernel("q is not a number")
    (q,) = as_shares(q, "linear")
    return each_column(partial(windows.move_finite, "quantile", q=q), windows.data, numeric_only)


def rank(windows: Windows, ascending: bool, pct: bool, numeric_only: bool) -> Data:
    if windows.center:
        raise NoKernel("no kernel ranks in a centred window as pandas does")

    def slide(values: Array, axis: int) -> Array:
        """From -1 and 1 to 1 and the count, in place. Twice a rank is a whole number."""
        values = finite(values)
        result, counts = windows.move("rank", values, axis=axis), windows.counts(values, axis)
        (np.add if ascending else np.subtract)(1, result, out=result)
        result *= counts - 1
        np.rint(result, out=result)
        result *= 0.5
        result += 1
        return np.divide(result, counts, out=result) if pct else result

    return each_column(slide, windows.data, numeric_only)


def cov(windows: Windows, other: Any, pairwise: Any, ddof: int, numeric_only: bool) -> Data:
    slide = partial(windows.move_finite, "cov", ddof=ddof)
    return each_pair(slide, windows.data, other, pairwise, numeric_only)


def corr(windows: Windows, other: Any, pairwise: Any, numeric_only: bool) -> Data:
    slide = partial(windows.move_finite, "corr")
    return each_pair(slide, windows.data, other, pairwise, numeric_only)


METHODS: dict[str, Method] = {
    **{
        name: partial(plain, name) for name in ("sum", "mean", "var", "std", "min", "max", "median")
    },
    **{name: partial(unbiased, name) for name in SHAPES},
    **{function.__name__: function for function in (count, quantile, rank, cov, corr)},
}


@mirrors(hosts.Rolling, METHODS)
class Rolling(Selectable):
    """What `.nr.rolling` gives. It has all that pandas' Rolling has."""


def rolling(data: Data, window: Any, min_periods: Any, center: bool) -> Rolling:
    if as_whole("window", window) < 1:
        raise NoKernel("the window has no rows")
    host = data.rolling(window, min_periods, center)  # which checks them
    windows = Windows(data, window, window if min_periods is None else min_periods, center)
    return Rolling(windows, host)
