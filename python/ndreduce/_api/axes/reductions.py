"""NumPy's reductions and their nan forms, with NumPy's signatures. None copies its input."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..._compat.reductions.routing import REDUCTIONS, reduce
from ..._core.dtypes import NO_VALUE, Array, Axis
from ..docstrings.glossary import documented
from ..signatures import Floating, Inexact, Number, numpy_family, numpy_reduction

locating = documented.extended("""
Parameters
----------
axis : int
    The axis to search along. By default the array is flattened, in row-major order.
fill_value : int
    The result for a slice of only NaN, which is otherwise a ValueError.

Returns
-------
ndarray of intp, or scalar
    The indices along `axis`, or one index into the flattened array.
""")


@numpy_family
@documented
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
    """
    Parameters
    ----------
    initial : scalar
        One more term, or factor, in each result.

    Returns
    -------
    ndarray or scalar
        A result for each slice. An empty one has the sum 0 and the product 1. Booleans and narrow
        integers give 64-bit integers, which wrap if they overflow.
    """
    return reduce(**locals())


sum = total(
    "sum",
    """The sum of the values, as `numpy.sum` gives it, but accurate along every axis.

    Floats are added in float64, with a correction for rounding, so the error does not grow with
    their number.

    See Also
    --------
    nansum : Leaves out NaN.
    cumsum : Running totals.

    Examples
    --------
    >>> nr.sum(np.full(10, 0.1))
    np.float64(1.0)
    """,
)
nansum = total(
    "nansum",
    """The sum of the values that are not NaN, as `numpy.nansum`.

    Examples
    --------
    >>> nr.nansum([1.5, np.nan, 2.5])
    np.float64(4.0)
    """,
)
prod = total(
    "prod",
    """The product of the values, as `numpy.prod` gives it. It overflows only if the result does.

    See Also
    --------
    nanprod : Leaves out NaN.

    Examples
    --------
    >>> nr.prod([2.0**600, 2.0**600, 2.0**-599, 2.0**-599])
    np.float64(4.0)
    """,
)
nanprod = total(
    "nanprod",
    """The product of the values that are not NaN, as `numpy.nanprod`.

    Examples
    --------
    >>> nr.nanprod([1.5, np.nan, 2.0])
    np.float64(3.0)
    """,
)


@numpy_family
@documented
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
    """
    Returns
    -------
    ndarray or scalar
        The mean of each slice. One with no values gives NaN and a RuntimeWarning. Floats keep
        their dtype, and integers and booleans give float64.
    """
    return reduce(**locals())


mean = center(
    "mean",
    """The arithmetic mean, as `numpy.mean` gives it, but accurate along every axis.

    The mean of equal values is exactly their value, and a total that would overflow does no harm.

    See Also
    --------
    nanmean : Leaves out NaN.
    average : Takes weights.

    Examples
    --------
    >>> nr.mean(np.full(4, 1e308))
    np.float64(1e+308)
    """,
)
nanmean = center(
    "nanmean",
    """The mean of the values that are not NaN, as `numpy.nanmean`.

    Examples
    --------
    >>> nr.nanmean([1.0, np.nan, 2.0])
    np.float64(1.5)
    """,
)


@numpy_family
@documented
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
    """
    Parameters
    ----------
    mean : array_like
        The center to measure from, in place of each slice's own mean. It has the shape of a mean
        with ``keepdims=True``.
    correction : float
        Another name for `ddof`. Give only one of the two.

    Returns
    -------
    ndarray or scalar
        A result for each slice. One with too few values for `ddof` gives a RuntimeWarning. Floats
        keep their dtype, complex values give real ones, and integers and booleans give float64.
    """
    return reduce(**locals())


var = spread(
    "var",
    """The variance, as `numpy.var` gives it, in one read and with no temporary array.

    It stays accurate however far the values are from zero, and is exactly zero for equal values.

    See Also
    --------
    nanvar : Leaves out NaN.
    describe : Several statistics in one read, and weights.

    Examples
    --------
    >>> nr.var(2**60 + np.arange(5))
    np.float64(2.0)
    """,
)
nanvar = spread(
    "nanvar",
    """The variance of the values that are not NaN, as `numpy.nanvar`.

    Examples
    --------
    >>> nr.nanvar([1.0, np.nan, 5.0], ddof=1)
    np.float64(8.0)
    """,
)
std = spread(
    "std",
    """The standard deviation, as `numpy.std` gives it, in one read and with no temporary array.

    It stays accurate however far the values are from zero, and is exactly zero for equal values.

    See Also
    --------
    nanstd : Leaves out NaN.
    describe : Several statistics in one read, and weights.
    move_std : In a moving window.

    Examples
    --------
    >>> nr.std([[1.0, 3.0], [2.0, 8.0]], axis=1)
    array([1., 3.])
    >>> nr.std(1e15 + np.array([1.0, 2.0, 3.0]), ddof=1)
    np.float64(1.0)
    """,
)
nanstd = spread(
    "nanstd",
    """The standard deviation of the values that are not NaN, as `numpy.nanstd`.

    Examples
    --------
    >>> nr.nanstd([1.0, np.nan, 5.0])
    np.float64(2.0)
    """,
)


@numpy_family
@documented
def extreme(
    function: str,
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    initial: Any = NO_VALUE,
    where: ArrayLike = NO_VALUE,
) -> NDArray[Number]:
    """
    Parameters
    ----------
    initial : scalar
        One more value in each slice. It is needed with `where`, and if the slices are empty.

    Returns
    -------
    ndarray or scalar
        A result for each slice, in the dtype of `a`.
    """
    return reduce(**locals())


min = extreme(
    "min",
    """The smallest value, or NaN if there is one, as `numpy.min`. `amin` is the same function.

    See Also
    --------
    nanmin : Leaves out NaN.
    argmin : The index of that value.

    Examples
    --------
    >>> nr.min([[3, 1], [2, 4]], axis=0)
    array([2, 1])
    """,
)
nanmin = extreme(
    "nanmin",
    """The smallest value that is not NaN, as `numpy.nanmin`.

    A slice of only NaN gives NaN and a RuntimeWarning.

    Examples
    --------
    >>> nr.nanmin([np.nan, 2.0, 1.0])
    np.float64(1.0)
    """,
)
max = extreme(
    "max",
    """The largest value, or NaN if there is one, as `numpy.max`. `amax` is the same function.

    See Also
    --------
    nanmax : Leaves out NaN.
    argmax : The index of that value.
    top_k : Several of the largest values.

    Examples
    --------
    >>> nr.max([3, 9, 4], where=[True, False, True], initial=0)
    np.int64(4)
    """,
)
nanmax = extreme(
    "nanmax",
    """The largest value that is not NaN, as `numpy.nanmax`.

    A slice of only NaN gives NaN and a RuntimeWarning.

    Examples
    --------
    >>> nr.nanmax([np.nan, 2.0, 1.0])
    np.float64(2.0)
    """,
)


@numpy_family
@locating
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

    Examples
    --------
    >>> nr.argmin([3, 1, 1])
    np.int64(1)
    """,
)
argmax = position(
    "argmax",
    """The index of the first NaN, or else of the first largest value, as `numpy.argmax`.

    Examples
    --------
    >>> nr.argmax([[1, 5], [7, 5]], axis=0)
    array([1, 0])
    """,
)


@numpy_family
@locating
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

    Examples
    --------
    >>> nr.nanargmin([np.nan, np.inf])
    np.int64(1)
    """,
)
nanargmax = position_among_gaps(
    "nanargmax",
    """The index of the first largest value that is not NaN, as `numpy.nanargmax`.

    Examples
    --------
    >>> nr.nanargmax([[np.nan, np.nan], [1.0, 2.0]], axis=1, fill_value=-1)
    array([-1,  1])
    """,
)


@numpy_family
@documented
def truth(
    function: str,
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    keepdims: bool = NO_VALUE,
    *,
    where: ArrayLike = NO_VALUE,
) -> NDArray[np.bool]:
    """
    Returns
    -------
    ndarray of bool, or scalar
        The answer for each slice. NaN counts as nonzero.
    """
    return reduce(**locals())


any = truth(
    "any",
    """Whether any value is nonzero, as `numpy.any`. It stops once it knows.

    Examples
    --------
    >>> nr.any([0.0, np.nan])
    np.True_
    """,
)
all = truth(
    "all",
    """Whether every value is nonzero, as `numpy.all`. It stops once it knows.

    Examples
    --------
    >>> nr.all([[1, 0], [2, 3]], axis=1)
    array([False,  True])
    """,
)


@numpy_reduction
@documented
def ptp(
    a: ArrayLike, axis: Axis = None, out: Array | None = None, keepdims: bool = NO_VALUE
) -> NDArray[Number]:
    """The largest value minus the smallest, as `numpy.ptp`, in one read.

    Returns
    -------
    ndarray or scalar
        The range of each slice, in the dtype of `a`. As in NumPy, that of signed integers can wrap.

    Examples
    --------
    >>> nr.ptp([3, 9, 4])
    np.int64(6)
    """
    return reduce("ptp", **locals())


@numpy_reduction
@documented
def count_nonzero(a: ArrayLike, axis: Axis = None, *, keepdims: bool = False) -> NDArray[np.intp]:
    """The number of nonzero values, as `numpy.count_nonzero`.

    Returns
    -------
    ndarray of intp, or scalar
        The count for each slice. NaN is nonzero.

    Examples
    --------
    >>> nr.count_nonzero([0.0, -0.0, 2.0, np.nan])
    np.int64(2)
    """
    # Other array types may not know `keepdims`, so its default is not passed on to them.
    return reduce("count_nonzero", a, axis, keepdims=NO_VALUE if keepdims is False else keepdims)


amin, amax = min, max
REDUCTIONS.update(amin=amin, amax=amax)
