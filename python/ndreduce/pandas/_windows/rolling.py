"""Windows of a number of rows."""

import math
from typing import Any, NamedTuple

import numpy as np
from pandas.api import typing as hosts

from ..._accessor.methods import POSITIONS, from_table, stands_in_for
from ..._accessor.refusals import as_whole
from ..._api.windows.cumulative import cumsum
from ..._api.windows.moving import move_quantile, moved
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic, Walk
from ..._core.table.statistics import SUM
from .._columns import Data, finite, gaps
from .._precedents import of_floats, rolled
from .._stand_in import Selectable
from .._statistics import NAMES, SHAPES, as_shares, name_of
from .columns import each_column, each_pair


class Windows(NamedTuple):
    size: int
    min_periods: int
    center: bool

    def move(self, row: Statistic, *arrays: Array, axis: int, ddof: int = 0) -> Array:
        return moved(row, arrays, self.size, max(self.min_periods, 1), axis, self.center, ddof)

    def counts(self, values: Array, axis: int) -> Array:
        """In the narrowest dtype. The running totals may wrap, as only differences matter."""
        dtype = np.min_scalar_type(min(self.size, values.shape[axis]))
        totals: Array = cumsum(values == values, axis, dtype).swapaxes(0, axis)
        after = (self.size - 1) // 2 if self.center else 0
        counts, whole = np.empty_like(totals), max(len(totals) - after, 0)
        counts[:whole], counts[whole:] = totals[after:], totals[-1]
        counts[self.size - after :] -= totals[: after - self.size]
        return counts.swapaxes(0, axis)


def count(row: Statistic, data: Data, windows: Windows, /, numeric_only: bool) -> Data:
    """Here pandas' min_periods counts the gaps too, and an infinity is a value."""

    def slide(values: Array, axis: int) -> Array:
        return windows.move(SUM, ~gaps(values), axis=axis)

    return each_column(slide, data, numeric_only)


def plain(
    row: Statistic, data: Data, windows: Windows, /, ddof: int = 1, numeric_only: bool = False
) -> Data:
    """The {name} of each window. pandas has no such method."""

    def slide(values: Array, axis: int) -> Array:
        result = windows.move(row, finite(values), axis=axis, ddof=ddof * row.takes_ddof)
        if windows.min_periods == 0 and not math.isnan(row.empty.value):
            result[np.isnan(result)] = row.empty.value
        return result

    return each_column(slide, data, numeric_only)


def unbiased(row: Statistic, data: Data, windows: Windows, /, numeric_only: bool) -> Data:
    shape, of_equals = SHAPES[row.name], of_floats(name_of(row), rolled).value
    possible = np.arange(min(windows.size, len(data)) + 1.0)
    least = max(shape.least, windows.min_periods)
    factors, terms = (
        np.where(possible >= least, each, np.nan) for each in shape.correction(possible)
    )

    def slide(values: Array, axis: int) -> Array:
        values = finite(values)
        result, counts = windows.move(row, values, axis=axis), windows.counts(values, axis)
        equal = np.isnan(result) & (counts >= least)
        result *= factors[counts]
        if terms[least:].any():
            result += terms[counts]
        result[equal] = of_equals
        return result

    return each_column(slide, data, numeric_only)


def quantile(row: Statistic, data: Data, windows: Windows, /, q: float, numeric_only: bool) -> Data:
    def slide(values: Array, axis: int) -> Array:
        size, least, center = windows
        return move_quantile(finite(values), size, q, max(least, 1), axis, center=center)

    if np.ndim(q):
        raise NoKernel("q is not a number")
    (q,) = as_shares(q, "linear")
    return each_column(slide, data, numeric_only)


def rank(
    row: Statistic, data: Data, windows: Windows, /, ascending: bool, pct: bool, numeric_only: bool
) -> Data:
    if windows.center:
        raise NoKernel("no kernel ranks in a centred window as pandas does")

    def slide(values: Array, axis: int) -> Array:
        """From -1 and 1 to 1 and the count, in place. Twice a rank is a whole number."""
        values = finite(values)
        result, counts = windows.move(row, values, axis=axis), windows.counts(values, axis)
        (np.add if ascending else np.subtract)(1, result, out=result)
        result *= counts - 1
        np.rint(result, out=result)
        result *= 0.5
        result += 1
        return np.divide(result, counts, out=result) if pct else result

    return each_column(slide, data, numeric_only)


def paired(
    row: Statistic,
    data: Data,
    windows: Windows,
    /,
    other: Any,
    pairwise: Any,
    ddof: int,
    numeric_only: bool,
) -> Data:
    def slide(*arrays: Array, axis: int) -> Array:
        return windows.move(row, *map(finite, arrays), axis=axis, ddof=ddof * row.takes_ddof)

    if not row.takes_ddof and ddof != 1:
        raise NoKernel("no kernel takes this ddof")
    return each_pair(slide, data, other, pairwise, numeric_only)


OTHERS: dict[str, Any] = {
    **dict.fromkeys(POSITIONS),
    **dict.fromkeys(SHAPES, unbiased),
    **dict.fromkeys(("covariance", "correlation"), paired),
    **{kernel.__name__: kernel for kernel in (count, quantile, rank)},
}


@stands_in_for(hosts.Rolling, from_table(Walk.MOVING, plain, OTHERS, NAMES))
class Rolling(Selectable):
    """What `.nr.rolling` gives. It has all that pandas' Rolling has."""


def rolling(data: Data, /, window: Any, min_periods: Any, center: bool) -> Rolling:
    if as_whole("window", window) < 1:
        raise NoKernel("the window has no rows")
    host = data.rolling(window, min_periods, center)  # which checks them
    windows = Windows(window, window if min_periods is None else min_periods, center)
    return Rolling(data, windows, host=host)
