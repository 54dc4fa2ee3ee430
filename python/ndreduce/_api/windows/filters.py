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

Sizes = int | Sequence[int] | Array
Modes = str | Sequence[str]
Output = Array | DTypeLike | None


@prepared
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

    Of an even number of values it is the upper middle one. The window is a box with a `size` for
    each of the `axes`, or one for all; or it is the true places of a `footprint`. `origin` moves
    it towards the start of each axis. `mode` says what lies beyond the edges: "reflect", "mirror",
    "nearest", "wrap", or "constant", which is `cval`. The result has the input's dtype, unless
    `output` is another dtype or an array to fill.

    A window with a NaN gives NaN. Masked values are left out, and the result is then masked where
    a window has no others.

    >>> nr.median_filter([1, 9, 2, 3, 8], 3)
    array([1, 2, 3, 3, 8])
    """
    given = Neighbourhood(size, footprint, mode, origin, axes)
    return apply_filter("median_filter", PERCENTILE, input, given, cval, output)


@prepared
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

    Of n sorted values it is the one at the index `int(n * percentile / 100)`, or else the last. A
    negative percentile counts from 100. The other arguments are those of `median_filter`.

    >>> nr.percentile_filter([1, 9, 2, 3, 8], 25, 4, mode="nearest")
    array([1, 1, 2, 3, 3])
    """
    if not -100 <= percentile <= 100:
        raise (RuntimeError if percentile == percentile else ValueError)("invalid percentile")
    row = variant(PERCENTILE, kernel=Percentile(float(percentile + 100 * (percentile < 0))))
    given = Neighbourhood(size, footprint, mode, origin, axes)
    return apply_filter("percentile_filter", row, input, given, cval, output)


@prepared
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
    """The least value in the window around each, as in `scipy.ndimage.minimum_filter`.

    The arguments are those of `median_filter`. A box may have a `mode` for each axis.

    >>> nr.minimum_filter([4, 9, 2, 3, 8], 3, mode="wrap")
    array([4, 2, 2, 2, 3])
    """
    given = Neighbourhood(size, footprint, mode, origin, axes)
    return apply_filter("minimum_filter", MIN, input, given, cval, output)


@prepared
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
    """The greatest value in the window around each, as in `scipy.ndimage.maximum_filter`.

    The arguments are those of `median_filter`. A box may have a `mode` for each axis.

    >>> nr.maximum_filter([4, 9, 2, 3, 8], footprint=[True, False, True])
    array([9, 4, 9, 8, 8])
    """
    given = Neighbourhood(size, footprint, mode, origin, axes)
    return apply_filter("maximum_filter", MAX, input, given, cval, output)


@prepared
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

    The arguments are those of `median_filter`, with a `mode` for each axis or one for all. Each
    mean comes from its own box alone. An integer result is the exact mean rounded towards zero;
    give `output=float` for the mean itself.

    >>> nr.uniform_filter([1e17, 1.0, 2.0, 3.0, 7.0], 3)[2:]
    array([2.        , 4.        , 5.66666667])
    """
    given = Neighbourhood(size, None, mode, origin, axes)
    return apply_filter("uniform_filter", MEAN, input, given, cval, output)
