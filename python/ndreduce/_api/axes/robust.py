"""Measures of a center and a spread that outliers do not move."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, NDArray

from ..._core.dtypes import Axis
from ..._core.line import NORMAL_STD
from ..._core.table.statistics import STATISTICS
from ..._operands.pipeline import statistic
from ..docstrings.glossary import documented
from ..signatures import Floating, reduction


@reduction
@documented
def median_abs_deviation(
    a: ArrayLike,
    axis: Axis = None,
    *,
    scale: ArrayLike | str = 1.0,
    skipna: bool = False,
    keepdims: bool = False,
) -> NDArray[Floating]:
    """The median of the distances from the median: a measure of spread that outliers don't move.

    Parameters
    ----------
    scale : array_like or "normal"
        The result is divided by this. With "normal", it estimates the standard deviation of a
        normal distribution.

    Returns
    -------
    ndarray or scalar
        A result for each slice. One with no values, or with an infinite median, gives NaN.

    Examples
    --------
    >>> nr.median_abs_deviation([1, 2, 3, 4, 100])
    np.float64(1.0)
    """
    if isinstance(scale, str) and scale.lower() != "normal":
        raise ValueError(f"{scale} is not a valid scale value.")
    divisor: Any = 1 / NORMAL_STD if isinstance(scale, str) else scale
    result = statistic("median_abs_deviation", STATISTICS["mad"], a, axis, keepdims, skipna)
    return result if type(divisor) is float and divisor == 1 else result / divisor
