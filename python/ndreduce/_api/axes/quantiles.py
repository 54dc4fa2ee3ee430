"""Medians, quantiles and percentiles, with NumPy's signatures. They never change their input."""

from __future__ import annotations

from numpy.typing import ArrayLike, NDArray

from ..._compat.quantiles import select
from ..._core.dtypes import NO_VALUE, Array, Axis
from ..signatures import Inexact, Number, family, reduction


@reduction
def median(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> NDArray[Inexact]:
    """The median, as `numpy.median`. `overwrite_input` is accepted, and not needed.

    >>> nr.median([[1, 7, 2], [4, 3, 9]], axis=0)
    array([2.5, 5. , 5.5])
    """
    return select("median", **locals())


@reduction
def nanmedian(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = NO_VALUE,
) -> NDArray[Inexact]:
    """The median of what is not NaN, as `numpy.nanmedian`.

    >>> nr.nanmedian([1.0, np.nan, 4.0])
    np.float64(2.5)
    """
    return select("nanmedian", **locals())


@family
def levels(
    function: str,
    a: ArrayLike,
    q: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[Number]:
    return select(**locals())


quantile = levels(
    "quantile",
    """The quantiles at `q`, from 0 to 1, as `numpy.quantile`, with all its methods.

    The axes of `q` come first in the result. Several quantiles share one read of `a`. `weights`
    need the method "inverted_cdf". A quantile next to an infinity is that infinity.

    >>> nr.quantile([1, 2, 3, 10], [0.25, 0.5])
    array([1.75, 2.5 ])
    """,
)
percentile = levels(
    "percentile",
    """As `quantile`, with `q` from 0 to 100.

    >>> nr.percentile([1, 2, 3, 10], 50, method="lower")
    np.int64(2)
    """,
)


@family
def levels_among_gaps(
    function: str,
    a: ArrayLike,
    q: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = NO_VALUE,
    *,
    weights: ArrayLike | None = None,
) -> NDArray[Number]:
    return select(**locals())


nanquantile = levels_among_gaps(
    "nanquantile",
    """As `quantile`, of what is not NaN.

    >>> nr.nanquantile([1.0, np.nan, 3.0], 0.75)
    np.float64(2.5)
    """,
)
nanpercentile = levels_among_gaps(
    "nanpercentile",
    """As `percentile`, of what is not NaN.

    >>> nr.nanpercentile([1.0, np.nan, 3.0], [0, 100])
    array([1., 3.])
    """,
)
