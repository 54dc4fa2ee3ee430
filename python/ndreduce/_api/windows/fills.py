"""Gaps that take the value before them, the one after them, or the line between the two."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, cast

from numpy.typing import ArrayLike, NDArray

from ..._core.domains import Gaps, Prefixes
from ..._core.table.operation import Operation
from ..._core.table.row import UNLIMITED, Reach, ScanKernel, Statistic, variant
from ..._core.table.statistics import BFILL, FFILL, INTERPOLATE
from ..._operands.alignment import labels_of
from ..._operands.arguments import as_integer
from ..._operands.axes import LAST
from ..._operands.pipeline import by_columns
from ..._operands.windows.times import as_coordinates
from ..docstrings.glossary import along_a_line
from ..signatures import moving

of_fills = along_a_line.extended("""
Parameters
----------
limit : int
    The most places to fill in each gap, next to the value that fills them. It is at least 1. By
    default there is no limit.

Returns
-------
ndarray
    A copy of `a`, with its dtype and any labels.

Notes
-----
NaN, NaT and masked values are gaps. One that is not filled stays as it was.
""")


@moving
@of_fills
def ffill(a: ArrayLike, axis: int = LAST, *, limit: int | None = None) -> NDArray[Any]:
    """Fill each gap with the last value before it.

    Examples
    --------
    >>> nr.ffill([np.nan, 1.0, np.nan, np.nan, 4.0], limit=1)
    array([nan,  1.,  1., nan,  4.])
    """
    return filled(FFILL, a, Prefixes(axis), Reach(as_limit(limit)))  # type: ignore[no-any-return]


@moving
@of_fills
def bfill(a: ArrayLike, axis: int = LAST, *, limit: int | None = None) -> NDArray[Any]:
    """Fill each gap with the next value after it.

    Examples
    --------
    >>> nr.bfill([np.nan, 1.0, np.nan, 4.0, np.nan])
    array([ 1.,  1.,  4.,  4., nan])
    """
    return filled(BFILL, a, Prefixes(axis), Reach(as_limit(limit)))  # type: ignore[no-any-return]


@moving
@of_fills
def interpolate(
    a: ArrayLike,
    axis: int = LAST,
    *,
    x: ArrayLike | None = None,
    limit: int | None = None,
    max_gap: Any = None,
) -> NDArray[Any]:
    """Fill each gap that lies between two values from the straight line through them.

    Parameters
    ----------
    x : array_like
        A number, date or duration for each place along the axis, in strictly ascending order. By
        default the places are one apart.
    limit : int
        The most places to fill at the start of each gap. By default there is no limit.
    max_gap : float or duration
        A gap stays open if the values on its two sides are further apart than this in `x`.

    Returns
    -------
    ndarray
        A copy of `a`, with any labels. Integers and booleans give float64.

    Examples
    --------
    >>> nr.interpolate([0.0, np.nan, 8.0, np.nan, 0.0, np.nan], x=[0, 1, 4, 5, 9, 10], max_gap=4)
    array([ 0.,  2.,  8., nan,  0., nan])
    """
    coordinates, widest = as_coordinates(x, max_gap)
    reach = Reach(as_limit(limit), max_gap=widest)
    return filled(INTERPOLATE, a, Gaps(axis, coordinates, labels_of(x)), reach)  # type: ignore[no-any-return]


def as_limit(limit: Any) -> int:
    return UNLIMITED if limit is None else as_integer("limit", limit, least=1)


def filled(row: Statistic, a: Any, domain: Prefixes | Gaps, reach: Reach) -> Any:
    return by_columns(row.name, filling(row, reach), domain, a)


@lru_cache(256)
def filling(row: Statistic, reach: Reach) -> Operation:
    return Operation((variant(row, kernel=cast(ScanKernel, row.kernel)._replace(reach=reach)),))
