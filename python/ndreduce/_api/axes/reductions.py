"""NumPy's reductions and their nan forms, with NumPy's signatures. None copies its input."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..._compat.reductions.routing import REDUCTIONS, reduce
from ..._core.dtypes import NO_VALUE, Array, Axis
from ..signatures import Floating, Inexact, Number, numpy_family, numpy_reduction


@numpy_family
def total(
    function: str,
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    return reduce(**locals())


sum = total(
    "sum",
    """The sum, as `numpy.sum`, with compensated rounding on every axis.

    >>> nr.sum(np.full(10, 0.1))
    np.float64(1.0)
    """,
)
nansum = total(
    "nansum",
    """The sum of the values that are not NaN, as `numpy.nansum`.

    >>> nr.nansum([1.5, np.nan, 2.5])
    np.float64(4.0)
    """,
)
prod = total(
    "prod",
    """The product, as `numpy.prod`. It overflows only if the result does.

    >>> nr.prod([2.0**600, 2.0**600, 2.0**-599, 2.0**-599])
    np.float64(4.0)
    """,
)
nanprod = total(
    "nanprod",
    """The product of the values that are not NaN, as `numpy.nanprod`.

    >>> nr.nanprod([1.5, np.nan, 2.0])
    np.float64(3.0)
    """,
)


@numpy_family
def center(
    function: str,
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Inexact]:
    return reduce(**locals())


mean = center(
    "mean",
    """The mean, as `numpy.mean`. That of equal values is exactly their value.

    >>> nr.mean(np.full(4, 1e308))
    np.float64(1e+308)
    """,
)
nanmean = center(
    "nanmean",
    """The mean of the values that are not NaN, as `numpy.nanmean`.

    >>> nr.nanmean([1.0, np.nan, 2.0])
    np.float64(1.5)
    """,
)


@numpy_family
def spread(
    function: str,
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
    return reduce(**locals())


var = spread(
    "var",
    """The variance, as `numpy.var`, in one read and with no temporary.

    >>> nr.var(2**60 + np.arange(5))
    np.float64(2.0)
    """,
)
nanvar = spread(
    "nanvar",
    """The variance of the values that are not NaN, as `numpy.nanvar`.

    >>> nr.nanvar([1.0, np.nan, 5.0], ddof=1)
    np.float64(8.0)
    """,
)
std = spread(
    "std",
    """The standard deviation, as `numpy.std`, in one read and with no temporary.

    >>> nr.std([[1.0, 3.0], [2.0, 8.0]], axis=1)
    array([1., 3.])
    """,
)
nanstd = spread(
    "nanstd",
    """The standard deviation of the values that are not NaN, as `numpy.nanstd`.

    >>> nr.nanstd([1.0, np.nan, 5.0])
    np.float64(2.0)
    """,
)


@numpy_family
def extreme(
    function: str,
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    return reduce(**locals())


min = extreme(
    "min",
    """The smallest value, or NaN if there is one, as `numpy.min`.

    >>> nr.min([[3, 1], [2, 4]], axis=0)
    array([2, 1])
    """,
)
nanmin = extreme(
    "nanmin",
    """The smallest value that is not NaN, as `numpy.nanmin`.

    >>> nr.nanmin([np.nan, 2.0, 1.0])
    np.float64(1.0)
    """,
)
max = extreme(
    "max",
    """The largest value, or NaN if there is one, as `numpy.max`.

    >>> nr.max([3, 9, 4], where=[True, False, True], initial=0)
    np.int64(4)
    """,
)
nanmax = extreme(
    "nanmax",
    """The largest value that is not NaN, as `numpy.nanmax`.

    >>> nr.nanmax([np.nan, 2.0, 1.0])
    np.float64(2.0)
    """,
)


@numpy_family
def position(
    function: str,
    a: ArrayLike,
    axis: int | None = None,
    out: Array | None = None,
    *,
    keepdims: bool = NO_VALUE,
) -> NDArray[np.intp]:
    return reduce(**locals())


argmin = position(
    "argmin",
    """The index of the first NaN, or else of the first smallest value, as `numpy.argmin`.

    >>> nr.argmin([3, 1, 1])
    np.int64(1)
    """,
)
argmax = position(
    "argmax",
    """The index of the first NaN, or else of the first largest value, as `numpy.argmax`.

    >>> nr.argmax([[1, 5], [7, 5]], axis=0)
    array([1, 0])
    """,
)


@numpy_family
def position_among_gaps(
    function: str,
    a: ArrayLike,
    axis: int | None = None,
    out: Array | None = None,
    *,
    keepdims: bool = NO_VALUE,
    fill_value: int | None = None,
) -> NDArray[np.intp]:
    return reduce(**locals())


nanargmin = position_among_gaps(
    "nanargmin",
    """The index of the first smallest value that is not NaN, as `numpy.nanargmin`.

    A slice of only NaN raises ValueError, or gives `fill_value` if there is one.

    >>> nr.nanargmin([np.nan, np.inf])
    np.int64(1)
    """,
)
nanargmax = position_among_gaps(
    "nanargmax",
    """The index of the first largest value that is not NaN, as `numpy.nanargmax`.

    A slice of only NaN raises ValueError, or gives `fill_value` if there is one.

    >>> nr.nanargmax([[np.nan, np.nan], [1.0, 2.0]], axis=1, fill_value=-1)
    array([-1,  1])
    """,
)


@numpy_family
def truth(
    function: str,
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: ArrayLike = NO_VALUE,
) -> NDArray[np.bool]:
    return reduce(**locals())


any = truth(
    "any",
    """Whether any value is nonzero, as `numpy.any`. It stops once it knows.

    >>> nr.any([0.0, np.nan])
    np.True_
    """,
)
all = truth(
    "all",
    """Whether every value is nonzero, as `numpy.all`. It stops once it knows.

    >>> nr.all([[1, 0], [2, 3]], axis=1)
    array([False,  True])
    """,
)


@numpy_reduction
def ptp(
    a: ArrayLike, axis: Axis = None, out: Array | None = None, keepdims: bool = NO_VALUE
) -> NDArray[Number]:
    """The largest value minus the smallest, as `numpy.ptp`, in one read.

    >>> nr.ptp([3, 9, 4])
    np.int64(6)
    """
    return reduce("ptp", **locals())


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
