"""Moving statistics, with bottleneck's signatures."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, NDArray

from ..._core.domains import Windows
from ..._core.dtypes import Array, floats_up_to
from ..._core.line import quantiles
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic, variant
from ..._core.table.statistics import QUANTILES, STATISTICS
from ..._operands.arguments import as_flag, as_integer, as_real
from ..._operands.axes import LAST
from ..._operands.pipeline import apply
from ..._ops.windows.bounds import Placement, counted_sides
from ..docstrings.glossary import in_windows
from ..signatures import Floating, moving, moving_family

SHORT_NAMES = {"covariance": "cov", "correlation": "corr"}  # as the functions abbreviate them


of_moving = in_windows.extended("""
Parameters
----------
ddof : int
    The divisor is the number of values in the window less `ddof`. Unless that is positive, the
    result is NaN.

Returns
-------
ndarray
    A result in the place of each value, with any labels of the input. Floats keep their dtype, and
    integers and booleans give float64.

See Also
--------
rolling : Windows by time, within groups, or of all the values so far.

Notes
-----
NaN and masked values are gaps, and an infinity is a value. A value that has left a window leaves
no trace in later results.
""")


@moving_family
@of_moving
def statistic(
    function: str,
    a: ArrayLike,
    window: int,
    min_count: int | None = None,
    axis: int = LAST,
    *,
    center: bool = False,
) -> NDArray[Floating]:
    row = STATISTICS[function.removeprefix("move_")]
    return moved(row, (a,), window, min_count, axis, center)


move_sum = statistic(
    "move_sum",
    """The sum of each moving window, skipping NaN.

    Examples
    --------
    >>> nr.move_sum([1e17, 1.0, 1.0, 1.0], 2)
    array([   nan, 1.e+17, 2.e+00, 2.e+00])
    """,
)
move_mean = statistic(
    "move_mean",
    """The mean of each moving window, skipping NaN.

    Examples
    --------
    >>> nr.move_mean([3.0, np.nan, 5.0], 3, min_count=1)
    array([3., 3., 4.])
    """,
)
move_skew = statistic(
    "move_skew",
    """The biased skewness of each moving window, skipping NaN. Equal values give NaN.

    Examples
    --------
    >>> nr.move_skew([1, 1, 1, 1, 1, 6], 5)[-2:].round(3)
    array([nan, 1.5])
    """,
)
move_kurtosis = statistic(
    "move_kurtosis",
    """The biased excess kurtosis of each moving window, skipping NaN. Equal values give NaN.

    Examples
    --------
    >>> nr.move_kurtosis([1, 1, 1, 1, 1, 6], 5)[-2:].round(3)
    array([ nan, 0.25])
    """,
)
move_min = statistic(
    "move_min",
    """The smallest value of each moving window, skipping NaN.

    Examples
    --------
    >>> nr.move_min([4, 2, 6, 8], 3, min_count=1, center=True)
    array([2., 2., 2., 6.])
    """,
)
move_max = statistic(
    "move_max",
    """The largest value of each moving window, skipping NaN.

    Examples
    --------
    >>> nr.move_max([4, 2, 6, 5], 2)
    array([nan,  4.,  6.,  6.])
    """,
)
move_argmin = statistic(
    "move_argmin",
    """The position of the smallest value of each moving window, counted back from its end.

    Of equal values, the newest wins.

    Examples
    --------
    >>> nr.move_argmin([4, 2, 6, 5], 2)
    array([nan,  0.,  1.,  0.])
    """,
)
move_argmax = statistic(
    "move_argmax",
    """The position of the largest value of each moving window, counted back from its end.

    Of equal values, the newest wins.

    Examples
    --------
    >>> nr.move_argmax([4, 2, 6, 5], 2)
    array([nan,  1.,  0.,  1.])
    """,
)
move_median = statistic(
    "move_median",
    """The median of each moving window, skipping NaN.

    Examples
    --------
    >>> nr.move_median([4, 2, 60, 5], 3, min_count=2)
    array([nan,  3.,  4.,  5.])
    """,
)
move_rank = statistic(
    "move_rank",
    """The rank of the last value of each moving window among the others, from -1 to 1.

    Equal values share their mean rank. Where the last place is a gap, the result is NaN.

    Examples
    --------
    >>> nr.move_rank([4, 2, 6, 5], 3)
    array([nan, nan,  1.,  0.])
    """,
)


@moving_family
@of_moving
def spread(
    function: str,
    a: ArrayLike,
    window: int,
    min_count: int | None = None,
    axis: int = LAST,
    ddof: int = 0,
    *,
    center: bool = False,
) -> NDArray[Floating]:
    row = STATISTICS[function.removeprefix("move_")]
    return moved(row, (a,), window, min_count, axis, center, ddof)


move_var = spread(
    "move_var",
    """The variance of each moving window, skipping NaN.

    Examples
    --------
    >>> nr.move_var([1.0, 3.0, 7.0], 2, ddof=1)
    array([nan,  2.,  8.])
    """,
)
move_std = spread(
    "move_std",
    """The standard deviation of each moving window, skipping NaN.

    Examples
    --------
    >>> nr.move_std([1.0, 3.0, 7.0], 2)
    array([nan,  1.,  2.])
    """,
)


@moving
@of_moving
def move_quantile(
    a: ArrayLike,
    window: int,
    q: float,
    min_count: int | None = None,
    axis: int = LAST,
    *,
    center: bool = False,
) -> NDArray[Floating]:
    """A quantile of each moving window, skipping NaN.

    Examples
    --------
    >>> nr.move_quantile([4, 2, 6, 5], 3, 0.25)
    array([nan, nan, 3. , 3.5])
    """
    return moved(quantile_row(q), (a,), window, min_count, axis, center)


def quantile_row(q: Any) -> Statistic:
    if not 0 <= as_real("q", q) <= 1:
        raise ValueError("Quantiles must be in the range [0, 1]")
    return variant(QUANTILES, kernel=quantiles((float(q),)))


@moving
@of_moving
def move_cov(
    a: ArrayLike,
    b: ArrayLike,
    window: int,
    min_count: int | None = None,
    axis: int = LAST,
    ddof: int = 0,
    *,
    center: bool = False,
) -> NDArray[Floating]:
    """The covariance of two arrays in each moving window.

    Examples
    --------
    >>> nr.move_cov([1.0, 3.0, 7.0], [2.0, 4.0, 0.0], 2)
    array([nan,  1., -4.])
    """
    return moved(STATISTICS["covariance"], (a, b), window, min_count, axis, center, ddof)


@moving
@of_moving
def move_corr(
    a: ArrayLike,
    b: ArrayLike,
    window: int,
    min_count: int | None = None,
    axis: int = LAST,
    *,
    center: bool = False,
) -> NDArray[Floating]:
    """Pearson's correlation of two arrays in each moving window, or NaN if either is constant.

    Examples
    --------
    >>> nr.move_corr([1.0, 3.0, 7.0, 8.0], [2.0, 4.0, 0.0, 0.0], 2)
    array([nan,  1., -1., nan])
    """
    return moved(STATISTICS["correlation"], (a, b), window, min_count, axis, center)


def moved(
    row: Statistic,
    variables: tuple[Any, ...],
    window: Any,
    min_count: Any,
    axis: Any,
    center: Any,
    ddof: Any = 0,
) -> Array:
    window = as_integer("window", window, least=1)
    min_count = window if min_count is None else as_integer("min_count", min_count, least=1)
    if min_count > window:
        raise ValueError(f"min_count must be at most the window, {window}, not {min_count}")
    sides = counted_sides(window, Placement(as_flag("center", center)))
    row = variant(row, result=floats_up_to(window if row.locates else 0))
    operation = Operation((row,), skipna=True, ddof=as_integer("ddof", ddof), min_count=min_count)
    caller = f"move_{SHORT_NAMES.get(row.name, row.name)}"
    return apply(caller, operation, Windows(axis, *sides), *variables)[0]  # type: ignore[no-any-return]
