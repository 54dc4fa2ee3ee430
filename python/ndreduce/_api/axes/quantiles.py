"""Medians, quantiles and percentiles, with NumPy's signatures. They never change their input."""

from __future__ import annotations

from numpy.typing import ArrayLike, NDArray

from ..._compat.quantiles import select
from ..._core.dtypes import NO_VALUE, Array, Axis
from ..docstrings.glossary import documented
from ..signatures import Inexact, Number, family, reduction

of_quantiles = documented.extended("""
Parameters
----------
q : array_like of float
    The quantiles, from 0 to 1. Several share one read of the values.
overwrite_input : bool
    Accepted as in NumPy, and ignored: the input is never changed.
method : str
    Which of NumPy's definitions to follow. "linear" interpolates between the two nearest values,
    and "lower", "higher", "nearest" and "midpoint" take one of them or their mean. The others are
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
    "hazen", "weibull", "median_unbiased" and "normal_unbiased".
weights : array_like
    The weight of each value, which is not negative. They have the shape of `a` or that of the
    reduced axes, and need the method "inverted_cdf".

Returns
-------
ndarray or scalar
    The axes of `q` come first, and then those that are not reduced. A result next to an infinity
    is that infinity.
""")


@reduction
@of_quantiles
def median(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> NDArray[Inexact]:
    """The middle value, or the mean of the two middle ones, as `numpy.median` gives it.

    Returns
    -------
    ndarray or scalar
        The median of each slice, or NaN if it has a NaN. Integers and booleans give float64.

    See Also
    --------
    nanmedian : Leaves out NaN.
    move_median : In a moving window.

    Examples
    --------
    >>> nr.median([[1, 7, 2], [4, 3, 9]], axis=0)
    array([2.5, 5. , 5.5])
    """
    return select("median", **locals())


@reduction
@of_quantiles
def nanmedian(
    a: ArrayLike,
    axis: Axis = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = NO_VALUE,
) -> NDArray[Inexact]:
    """The median of the values that are not NaN, as `numpy.nanmedian`.

    Returns
    -------
    ndarray or scalar
        The median of each slice. One of only NaN gives NaN and a RuntimeWarning.

    Examples
    --------
    >>> nr.nanmedian([1.0, np.nan, 4.0])
    np.float64(2.5)
    """
    return select("nanmedian", **locals())


@family
@of_quantiles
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
    """The quantiles of the values, as `numpy.quantile` gives them, by any of its methods.

    A slice with a NaN gives NaN.

    See Also
    --------
    nanquantile : Leaves out NaN.
    percentile : Takes `q` from 0 to 100.

    Examples
    --------
    >>> nr.quantile([1, 2, 3, 10], [0.25, 0.5])
    array([1.75, 2.5 ])
    """,
)
percentile = levels(
    "percentile",
    """The percentiles of the values, as `numpy.percentile` gives them, by any of its methods.

    A slice with a NaN gives NaN.

    Parameters
    ----------
    q : array_like of float
        The percentiles, from 0 to 100. Several share one read of the values.

    Examples
    --------
    >>> nr.percentile([1, 2, 3, 10], 50, method="lower")
    np.int64(2)
    """,
)


@family
@of_quantiles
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
    """The quantiles of the values that are not NaN, as `numpy.nanquantile`.

    A slice of only NaN gives NaN and a RuntimeWarning.

    Examples
    --------
    >>> nr.nanquantile([1.0, np.nan, 3.0], 0.75)
    np.float64(2.5)
    """,
)
nanpercentile = levels_among_gaps(
    "nanpercentile",
    """The percentiles of the values that are not NaN, as `numpy.nanpercentile`.

    A slice of only NaN gives NaN and a RuntimeWarning.

    Parameters
    ----------
    q : array_like of float
        The percentiles, from 0 to 100. Several share one read of the values.

    Examples
    --------
    >>> nr.nanpercentile([1.0, np.nan, 3.0], [0, 100])
    array([1., 3.])
    """,
)
