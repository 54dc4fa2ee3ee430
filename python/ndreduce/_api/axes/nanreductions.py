"""NumPy's reductions that skip NaN, with NumPy's signatures. None of them copies its input."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..._compat.routing import reduce
from ..._core.dtypes import NO_VALUE, Array, Axis
from ..signatures import Floating, Inexact, Number, numpy_reduction


@numpy_reduction
def nansum(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    """The sum of the values that are not NaN, as `numpy.nansum`.

    >>> nr.nansum([1.5, np.nan, 2.5])
    np.float64(4.0)
    """
    return reduce(
        "nansum", a, axis, dtype=dtype, out=out, keepdims=keepdims, initial=initial, where=where
    )


@numpy_reduction
def nanprod(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    """The product of the values that are not NaN, as `numpy.nanprod`.

    >>> nr.nanprod([1.5, np.nan, 2.0])
    np.float64(3.0)
    """
    return reduce(
        "nanprod", a, axis, dtype=dtype, out=out, keepdims=keepdims, initial=initial, where=where
    )


@numpy_reduction
def nanmean(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Inexact]:
    """The mean of the values that are not NaN, as `numpy.nanmean`.

    >>> nr.nanmean([1.0, np.nan, 2.0])
    np.float64(1.5)
    """
    return reduce("nanmean", a, axis, dtype=dtype, out=out, keepdims=keepdims, where=where)


@numpy_reduction
def nanvar(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = NO_VALUE,
    *,
    where: ArrayLike = NO_VALUE,
    mean: ArrayLike = NO_VALUE,
    correction: float = NO_VALUE,
) -> NDArray[Floating]:
    """The variance of the values that are not NaN, as `numpy.nanvar`.

    >>> nr.nanvar([1.0, np.nan, 5.0], ddof=1)
    np.float64(8.0)
    """
    return reduce(
        "nanvar",
        a,
        axis,
        dtype=dtype,
        out=out,
        ddof=ddof,
        keepdims=keepdims,
        where=where,
        mean=mean,
        correction=correction,
    )


@numpy_reduction
def nanstd(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = NO_VALUE,
    *,
    where: ArrayLike = NO_VALUE,
    mean: ArrayLike = NO_VALUE,
    correction: float = NO_VALUE,
) -> NDArray[Floating]:
    """The standard deviation of the values that are not NaN, as `numpy.nanstd`.

    >>> nr.nanstd([1.0, np.nan, 5.0])
    np.float64(2.0)
    """
    return reduce(
        "nanstd",
        a,
        axis,
        dtype=dtype,
        out=out,
        ddof=ddof,
        keepdims=keepdims,
        where=where,
        mean=mean,
        correction=correction,
    )


@numpy_reduction
def nanmin(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    """The smallest value that is not NaN, as `numpy.nanmin`.

    >>> nr.nanmin([np.nan, 2.0, 1.0])
    np.float64(1.0)
    """
    return reduce("nanmin", a, axis, out=out, keepdims=keepdims, initial=initial, where=where)


@numpy_reduction
def nanmax(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    """The largest value that is not NaN, as `numpy.nanmax`.

    >>> nr.nanmax([np.nan, 2.0, 1.0])
    np.float64(2.0)
    """
    return reduce("nanmax", a, axis, out=out, keepdims=keepdims, initial=initial, where=where)


@numpy_reduction
def nanargmin(
    a: ArrayLike,
    axis: int | None = None,
    out: Array | None = None,
    *,
    keepdims: bool = NO_VALUE,
    fill_value: int | None = None,
) -> NDArray[np.intp]:
    """The index of the first smallest value that is not NaN, as `numpy.nanargmin`.

    A slice of only NaN raises ValueError, or gives `fill_value` if there is one.

    >>> nr.nanargmin([np.nan, np.inf])
    np.int64(1)
    """
    return reduce("nanargmin", a, axis, out=out, keepdims=keepdims, fill_value=fill_value)


@numpy_reduction
def nanargmax(
    a: ArrayLike,
    axis: int | None = None,
    out: Array | None = None,
    *,
    keepdims: bool = NO_VALUE,
    fill_value: int | None = None,
) -> NDArray[np.intp]:
    """The index of the first largest value that is not NaN, as `numpy.nanargmax`.

    A slice of only NaN raises ValueError, or gives `fill_value` if there is one.

    >>> nr.nanargmax([[np.nan, np.nan], [1.0, 2.0]], axis=1, fill_value=-1)
    array([-1,  1])
    """
    return reduce("nanargmax", a, axis, out=out, keepdims=keepdims, fill_value=fill_value)
