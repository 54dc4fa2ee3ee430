"""The filters of scipy.ndimage."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from ..._core.dtypes import Array
from ..._core.table.row import Percentile, variant
from ..._core.table.statistics import MAX, MEAN, MIN, PERCENTILE
from ..._operands.windows.filtering import apply_filter
from ..._operands.windows.footprints import Neighbourhood
from ..._ops.prepared import prepared
from ..docstrings.template import Template

Sizes = int | Sequence[int] | Array
Modes = str | Sequence[str]
Output = Array | DTypeLike | None


of_filters = Template("""
Parameters
----------
input : array_like
    The values. They may also be a masked array, a Dask array, or an object of pandas or xarray.
size : int or sequence of int
    The length of the window along each of `axes`, or one length for all.
footprint : array_like of bool
    In place of `size`, an array whose true places are the window.
output : ndarray or dtype
    An array to fill, which may be the input, or the dtype of the result. By default the result has
    the input's dtype.
mode : str or sequence of str
    What lies beyond the edges. Before the values ``a b c d``, "reflect" puts ``c b a``, "mirror"
    ``d c b``, "nearest" ``a a a``, "wrap" ``b c d``, and "constant" `cval`. A mean, and an extreme
    of a full box, may have a mode for each axis.
cval : scalar
    The value beyond the edges, in the mode "constant".
origin : int or sequence of int
    Moves the window towards the start of each axis. That of the index i starts at
    ``i - size // 2 - origin``.
axes : int or sequence of int
    The axes that have windows. By default, all of them.

Returns
-------
ndarray
    A result in the place of each value, with any labels of the input.

See Also
--------
reduce_window : Other statistics, strides, and windows that shrink at the edges.

Notes
-----
A window with a NaN gives NaN, and no other window is affected. Masked values are left out, and the
result is then masked where a window has no others.
""")


@prepared
@of_filters
def median_filter(
    input: ArrayLike,
    size: Sizes | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: Any = 0.0,
    origin: Sizes = 0,
    *,
    axes: Sizes | None = None,
) -> Array:
    """The median of the window around each value, as `scipy.ndimage.median_filter` gives it.

    Of an even number of values it is the upper middle one. Give `size` or `footprint`.

    Examples
    --------
    >>> nr.median_filter([1, 9, 2, 3, 8], 3)
    array([1, 2, 3, 3, 8])
    """
    given = Neighbourhood(size, footprint, mode, origin, axes)
    return apply_filter("median_filter", PERCENTILE, input, given, cval, output)


@prepared
@of_filters
def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Sizes | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: Any = 0.0,
    origin: Sizes = 0,
    *,
    axes: Sizes | None = None,
) -> Array:
    """A percentile of the window around each value, as in `scipy.ndimage.percentile_filter`.

    Parameters
    ----------
    percentile : float
        From 0 to 100; a negative one counts back from 100. Of n sorted values, the result is the
        one at the index ``int(n * percentile / 100)``, or else the last.

    Examples
    --------
    >>> nr.percentile_filter([1, 9, 2, 3, 8], 25, 4, mode="nearest")
    array([1, 1, 2, 3, 3])
    """
    if not -100 <= percentile <= 100:
        raise (RuntimeError if percentile == percentile else ValueError)("invalid percentile")
    row = variant(PERCENTILE, kernel=Percentile(float(percentile + 100 * (percentile < 0))))
    given = Neighbourhood(size, footprint, mode, origin, axes)
    return apply_filter("percentile_filter", row, input, given, cval, output)


@prepared
@of_filters
def minimum_filter(
    input: ArrayLike,
    size: Sizes | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: Any = 0.0,
    origin: Sizes = 0,
    *,
    axes: Sizes | None = None,
) -> Array:
    """The smallest value in the window around each, as in `scipy.ndimage.minimum_filter`.

    Examples
    --------
    >>> nr.minimum_filter([4, 9, 2, 3, 8], 3, mode="wrap")
    array([4, 2, 2, 2, 3])
    """
    given = Neighbourhood(size, footprint, mode, origin, axes)
    return apply_filter("minimum_filter", MIN, input, given, cval, output)


@prepared
@of_filters
def maximum_filter(
    input: ArrayLike,
    size: Sizes | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: Any = 0.0,
    origin: Sizes = 0,
    *,
    axes: Sizes | None = None,
) -> Array:
    """The largest value in the window around each, as in `scipy.ndimage.maximum_filter`.

    Examples
    --------
    >>> nr.maximum_filter([4, 9, 2, 3, 8], footprint=[True, False, True])
    array([9, 4, 9, 8, 8])
    """
    given = Neighbourhood(size, footprint, mode, origin, axes)
    return apply_filter("maximum_filter", MAX, input, given, cval, output)


@prepared
@of_filters
def uniform_filter(
    input: ArrayLike,
    size: Sizes = 3,
    output: Output = None,
    mode: Modes = "reflect",
    cval: Any = 0.0,
    origin: Sizes = 0,
    *,
    axes: Sizes | None = None,
) -> Array:
    """The mean of the box around each value, as in `scipy.ndimage.uniform_filter`.

    Each mean comes from its own box alone. An integer result is the exact mean rounded towards
    zero; give ``output=float`` for the mean itself.

    Examples
    --------
    >>> nr.uniform_filter([1e17, 1.0, 2.0, 3.0, 7.0], 3)[2:]
    array([2.        , 4.        , 5.66666667])
    """
    given = Neighbourhood(size, None, mode, origin, axes)
    return apply_filter("uniform_filter", MEAN, input, given, cval, output)
