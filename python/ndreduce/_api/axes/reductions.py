"""NumPy's reductions, with NumPy's signatures."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..._compat.routing import REDUCTIONS, reduce
from ..._core.dtypes import NO_VALUE, Array, Axis
from ..signatures import Floating, Inexact, Number, numpy_reduction


@numpy_reduction
def sum(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    """The sum, as `numpy.sum`, with compensated rounding on every axis.

    >>> nr.sum(np.full(10, 0.1))
    np.float64(1.0)
    """
    return reduce(
        "sum", a, axis, dtype=dtype, out=out, keepdims=keepdims, initial=initial, where=where
    )


@numpy_reduction
def prod(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    """The product, as `numpy.prod`. It overflows only if the result does.

    >>> nr.prod([2.0**600, 2.0**600, 2.0**-599, 2.0**-599])
    np.float64(4.0)
    """
    return reduce(
        "prod", a, axis, dtype=dtype, out=out, keepdims=keepdims, initial=initial, where=where
    )


@numpy_reduction
def mean(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Inexact]:
    """The mean, as `numpy.mean`. That of equal values is exactly their value.

    >>> nr.mean(np.full(4, 1e308))
    np.float64(1e+308)
    """
    return reduce("mean", a, axis, dtype=dtype, out=out, keepdims=keepdims, where=where)


@numpy_reduction
def var(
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
    """The variance, as `numpy.var`, in one read and with no temporary.

    >>> nr.var(2**60 + np.arange(5))
    np.float64(2.0)
    """
    return reduce(
        "var",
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
def std(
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
    """The standard deviation, as `numpy.std`, in one read and with no temporary.

    >>> nr.std([[1.0, 3.0], [2.0, 8.0]], axis=1)
    array([1., 3.])
    """
    return reduce(
        "std",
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
def min(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    """The smallest value, or NaN if there is one, as `numpy.min`.

    >>> nr.min([[3, 1], [2, 4]], axis=0)
    array([2, 1])
    """
    return reduce("min", a, axis, out=out, keepdims=keepdims, initial=initial, where=where)


@numpy_reduction
def max(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    """The largest value, or NaN if there is one, as `numpy.max`.

    >>> nr.max([3, 9, 4], where=[True, False, True], initial=0)
    np.int64(4)
    """
    return reduce("max", a, axis, out=out, keepdims=keepdims, initial=initial, where=where)


@numpy_reduction
def ptp(
    a: ArrayLike, axis: Axis = None, out: Array | None = None, keepdims: bool = NO_VALUE
) -> NDArray[Number]:
    """The largest value minus the smallest, as `numpy.ptp`, in one read.

    >>> nr.ptp([3, 9, 4])
    np.int64(6)
    """
    return reduce("ptp", a, axis, out=out, keepdims=keepdims)


@numpy_reduction
def argmin(
    a: ArrayLike, axis: int | None = None, out: Array | None = None, *, keepdims: bool = NO_VALUE
) -> NDArray[np.intp]:
    """The index of the first NaN, or else of the first smallest value, as `numpy.argmin`.

    >>> nr.argmin([3, 1, 1])
    np.int64(1)
    """
    return reduce("argmin", a, axis, out=out, keepdims=keepdims)


@numpy_reduction
def argmax(
    a: ArrayLike, axis: int | None = None, out: Array | None = None, *, keepdims: bool = NO_VALUE
) -> NDArray[np.intp]:
    """The index of the first NaN, or else of the first largest value, as `numpy.argmax`.

    >>> nr.argmax([[1, 5], [7, 5]], axis=0)
    array([1, 0])
    """
    return reduce("argmax", a, axis, out=out, keepdims=keepdims)


@numpy_reduction
def any(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: ArrayLike = NO_VALUE,
) -> NDArray[np.bool]:
    """Whether any value is nonzero, as `numpy.any`. It stops once it knows.

    >>> nr.any([0.0, np.nan])
    np.True_
    """
    return reduce("any", a, axis, out=out, keepdims=keepdims, where=where)


@numpy_reduction
def all(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: ArrayLike = NO_VALUE,
) -> NDArray[np.bool]:
    """Whether every value is nonzero, as `numpy.all`. It stops once it knows.

    >>> nr.all([[1, 0], [2, 3]], axis=1)
    array([False,  True])
    """
    return reduce("all", a, axis, out=out, keepdims=keepdims, where=where)


@numpy_reduction
def count_nonzero(a: ArrayLike, axis: Axis = None, *, keepdims: bool = False) -> NDArray[np.intp]:
    """The number of nonzero values, as `numpy.count_nonzero`.

    >>> nr.count_nonzero([0.0, -0.0, 2.0, np.nan])
    np.int64(2)
    """
    # Other array types may not know `keepdims`, so its default is not passed on to them.
    return reduce("count_nonzero", a, axis, keepdims=NO_VALUE if keepdims is False else keepdims)


amin, amax = min, max
REDUCTIONS.update(amin=amin, amax=amax)
