"""Running totals, products and extremes."""

from __future__ import annotations

from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..._compat.cumulative import accumulate, running
from ..._core.domains import Prefixes
from ..._core.dtypes import Array
from ..._core.table.statistics import MAX, MIN, PROD, SUM
from ..._ops.prepared import prepared
from ..docstrings.glossary import through_all
from ..signatures import Number

of_totals = through_all.extended("""
Parameters
----------
out : ndarray
    An array with the shape of the result, which is filled and returned. It may be `a`.

Returns
-------
ndarray
    A result in the place of each value, in a flat array if there is no `axis`. Booleans and narrow
    integers give 64-bit integers, which wrap if they overflow.
""")
of_extremes = through_all.extended("""
Parameters
----------
skipna : bool
    Whether the extreme is carried across a NaN. Otherwise all results from there on are NaN.

Returns
-------
ndarray
    A result in the place of each value and in its dtype, in a flat array if there is no `axis`.
""")


@prepared
@of_totals
def cumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running totals, as `numpy.cumsum` gives them. Each is as accurate as a `sum`.

    Examples
    --------
    >>> nr.cumsum([1e16, 1.0, 1.0, -1e16])[-1].item()
    2.0
    """
    return accumulate("cumsum", SUM, a, axis, dtype, out)


@prepared
@of_totals
def nancumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running totals that take NaN as zero, as `numpy.nancumsum`.

    Examples
    --------
    >>> nr.nancumsum([1.0, np.nan, 2.0])
    array([1., 1., 3.])
    """
    return accumulate("nancumsum", SUM, a, axis, dtype, out)


@prepared
@of_totals
def cumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running products, as `numpy.cumprod` gives them. Each overflows only if its true value does.

    Examples
    --------
    >>> nr.cumprod([[1, 2], [3, 4]], axis=0)
    array([[1, 2],
           [3, 8]])
    """
    return accumulate("cumprod", PROD, a, axis, dtype, out)


@prepared
@of_totals
def nancumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running products that take NaN as one, as `numpy.nancumprod`.

    Examples
    --------
    >>> nr.nancumprod([2.0, np.nan, 3.0])
    array([2., 2., 6.])
    """
    return accumulate("nancumprod", PROD, a, axis, dtype, out)


@prepared
@of_extremes
def cummin(a: ArrayLike, axis: int | None = None, *, skipna: bool = False) -> NDArray[Number]:
    """The smallest value so far, at each place along an axis.

    Examples
    --------
    >>> nr.cummin([2.0, np.nan, 1.0, 3.0], skipna=True)
    array([2., 2., 1., 1.])
    """
    return running(MIN, a, Prefixes(axis), skipna)


@prepared
@of_extremes
def cummax(a: ArrayLike, axis: int | None = None, *, skipna: bool = False) -> NDArray[Number]:
    """The largest value so far, at each place along an axis.

    Examples
    --------
    >>> nr.cummax([2.0, np.nan, 1.0, 3.0], skipna=True)
    array([2., 2., 2., 3.])
    """
    return running(MAX, a, Prefixes(axis), skipna)
