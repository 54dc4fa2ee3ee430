"""Running totals, products and extremes."""

from __future__ import annotations

from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..._compat.cumulative import accumulate, running
from ..._core.domains import Prefixes
from ..._core.dtypes import Array
from ..._core.table.statistics import MAX, MIN, PROD, SUM
from ..._ops.prepared import prepared
from ..signatures import Number


@prepared
def cumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running totals, as `numpy.cumsum`. Each is as accurate as a `sum`. `out` may be `a`.

    >>> nr.cumsum([1e16, 1.0, 1.0, -1e16])[-1].item()
    2.0
    """
    return accumulate("cumsum", SUM, a, axis, dtype, out)


@prepared
def nancumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running totals that take NaN as zero, as `numpy.nancumsum`.

    >>> nr.nancumsum([1.0, np.nan, 2.0])
    array([1., 1., 3.])
    """
    return accumulate("nancumsum", SUM, a, axis, dtype, out)


@prepared
def cumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running products, as `numpy.cumprod`.

    >>> nr.cumprod([[1, 2], [3, 4]], axis=0)
    array([[1, 2],
           [3, 8]])
    """
    return accumulate("cumprod", PROD, a, axis, dtype, out)


@prepared
def nancumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> NDArray[Number]:
    """Running products that take NaN as one, as `numpy.nancumprod`.

    >>> nr.nancumprod([2.0, np.nan, 3.0])
    array([2., 2., 6.])
    """
    return accumulate("nancumprod", PROD, a, axis, dtype, out)


@prepared
def cummin(a: ArrayLike, axis: int | None = None, *, skipna: bool = False) -> NDArray[Number]:
    """The smallest value so far, along `axis` or through the flattened array.

    All after a NaN is NaN, unless `skipna` carries the smallest value across it.

    >>> nr.cummin([2.0, np.nan, 1.0, 3.0], skipna=True)
    array([2., 2., 1., 1.])
    """
    return running(MIN, a, Prefixes(axis), skipna)


@prepared
def cummax(a: ArrayLike, axis: int | None = None, *, skipna: bool = False) -> NDArray[Number]:
    """The largest value so far, along `axis` or through the flattened array.

    All after a NaN is NaN, unless `skipna` carries the largest value across it.

    >>> nr.cummax([2.0, np.nan, 1.0, 3.0], skipna=True)
    array([2., 2., 2., 3.])
    """
    return running(MAX, a, Prefixes(axis), skipna)
