"""Windows with any bounds: by a count of rows, by a span of time, within groups, or all so far."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, Protocol, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core.domains import Bounded, Bounds, Windows
from ..._core.dtypes import EXACT, boolean, floats_up_to, index
from ..._core.lazy import is_traced, refuse_lazy
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic, Walk, variant
from ..._core.table.statistics import offered, rows_of
from ..._fuse.refusals import unsupported
from ..._operands.alignment import Labels, labels_of, meet
from ..._operands.arguments import as_ddof, as_flag, as_integer
from ..._operands.axes import LAST
from ..._operands.pipeline import apply
from ..._operands.windows.spans import in_ticks
from ..._operands.windows.times import as_times
from ..._ops.windows.bounds import ALL, Placement, counted, spanned
from ..._ops.windows.moving import can_move
from ..axes.pairs import REGRESSION
from ..docstrings.glossary import documented, in_windows, of_several
from ..docstrings.statistics import named_for
from ..groupby import GroupBy
from ..results import (
    STATS,
    Description,
    Fields,
    Names,
    Regression,
    as_names,
    description,
    percentile_named,
)
from ..signatures import Container, Floating, Scalar
from .moving import quantile_row

CLOSED = {
    "right": (False, True),
    "left": (True, False),
    "both": (True, True),
    "neither": (False, False),
}


of_rolling = in_windows.extended("""
Parameters
----------
min_count : int
    A window with fewer values than this, not counting gaps, gives NaN. By default it is the window
    if that is a count, and otherwise 1. It does not apply to count, any and all.

Returns
-------
ndarray
    A result in the place of each value, with any labels of the input.
""")
of_statistics = of_rolling | of_several
of_describe = of_statistics.extended("""
Notes
-----
The count is an integer, any and all are booleans, and the other statistics of numbers are floating.
Positions count back from the end of the window, and of equal values the newest wins.
""")


@documented
def rolling(
    window: Any = None,
    *,
    times: ArrayLike | None = None,
    groups: GroupBy | None = None,
    center: bool = False,
    closed: Literal["right", "left", "both", "neither"] = "right",
) -> Rolling:
    """Prepare windows by count, by time, within groups, or of all the values so far.

    Parameters
    ----------
    window : int, float or duration
        A count of rows or, with `times`, a span of them. By default a window has all the rows so
        far.
    times : array_like
        A date, duration or number for each row. They rise or fall within each group, and may
        repeat.
    groups : GroupBy
        What `groupby` gives for labels with one axis. No window leaves its group, and the results
        keep the order of the values.
    center : bool
        Whether a window lies around its own row, instead of ending there.
    closed : {"right", "left", "both", "neither"}
        Which ends of its span a window includes, as in pandas. For a count, "both" adds a row at
        the start, "neither" drops the row at the end, and "left" does both.

    Returns
    -------
    Rolling
        The windows, with a method for each statistic. They serve any number of arrays.

    Examples
    --------
    >>> nr.rolling(2.5, times=[0, 1, 2, 6]).sum([1, 2, 4, 8])
    array([1., 3., 7., 8.])
    >>> nr.rolling(groups=nr.groupby(["a", "b", "a", "b"])).max([3, 1, 2, 8])
    array([3., 1., 3., 8.])
    """
    if any(map(is_traced, (window, times))):
        raise unsupported("a rolling window")
    if not (isinstance(closed, str) and closed in CLOSED):
        raise ValueError(f"closed must be one of {', '.join(CLOSED)}, not {closed!r}")
    placement = Placement(as_flag("center", center), *CLOSED[closed])
    if placement.center and window is None:
        raise ValueError("a window of all the rows so far cannot be centred; give window")
    partition, labels = None, labels_of(times)
    if groups is not None:
        if not isinstance(groups, GroupBy):
            raise TypeError(f"groups must be what groupby gives, not {type(groups).__name__}")
        _, partition, own = groups._along(None)
        refuse_lazy(groups=partition.codes)
        if partition.codes.ndim != 1:
            raise ValueError(f"groups must have labels with one axis, not {partition.codes.shape}")
        labels = [*meet(meet({}, [*map(Labels._make, own)]), labels).values()]
    if times is None:
        count = None if window is None else as_count(window)
        return Rolling(counted(count or ALL, placement, partition), count, labels)
    span, moments = in_ticks(window, as_times(times, partition))
    return Rolling(spanned(span, placement, moments, partition), None, labels)


def as_count(window: Any) -> int:
    if isinstance(window, np.timedelta64) or not hasattr(window, "__index__"):
        raise TypeError(f"window must be a count of rows, not {window!r}; a span needs times")
    return as_integer("window", window, least=1)


class Method(Protocol[Scalar]):
    """What a type checker knows of the method for one statistic."""

    @overload
    def __call__(
        self, a: Container, axis: int = ..., *, ddof: float = 0, min_count: int | None = None
    ) -> Container: ...
    @overload
    def __call__(
        self, a: ArrayLike, axis: int = ..., *, ddof: float = 0, min_count: int | None = None
    ) -> NDArray[Scalar]: ...


class Rolling(Fields[Method[np.intp], Method[Floating], Method[Floating], Method[np.bool]]):
    """Prepared windows, as `rolling` gives them.

    There is a method for each statistic of `describe`, and for any percentile, such as `p90` or
    `p2_5`. NaN and masked values are gaps. The axis must have the length of any times and groups.

    Examples
    --------
    >>> last_two = nr.rolling(2)
    >>> last_two.mean([1, 3, 7]), last_two.p75([1, 3, 7])
    (array([nan,  2.,  5.]), array([nan, 2.5, 6. ]))
    """

    def __init__(self, bounds: Sequence[Any], count: int | None, labels: Sequence[Any]) -> None:
        """`count` is the window, if that is a number of rows."""
        self._bounds, self._count, self._labels = Bounds(*bounds), count, labels

    def __reduce__(self) -> tuple[Any, ...]:
        """With plain tuples, so that a pickle names no other class."""
        return Rolling, (tuple(self._bounds), self._count, [*map(tuple, self._labels)])

    def __repr__(self) -> str:
        size = "" if self._count is None else f" of {self._count} rows"
        length = "" if self._bounds.length is None else f" over {self._bounds.length} values"
        return f"<rolling windows{size}{length}>"

    @of_describe
    def describe(
        self,
        a: ArrayLike,
        axis: int = LAST,
        *,
        stats: Names = STATS,
        ddof: float = 0,
        min_count: int | None = None,
    ) -> Description[Any, Any, Any]:
        """Several statistics of each window.

        Returns
        -------
        Description
            A named tuple with a field for each of `stats`. Each has the shape and any labels of
            `a`.

        Examples
        --------
        >>> nr.rolling(2).describe([1.0, 5.0, np.nan], stats=("count", "mean"))
        Description(count=array([1, 2, 1]), mean=array([nan,  3., nan]))
        """
        names = as_names(stats, Walk.DESCRIBE)
        return description(names, self._run(rows_of(names), (a,), axis, min_count, ddof))

    @of_rolling
    def quantile(
        self, a: ArrayLike, q: float, axis: int = LAST, *, min_count: int | None = None
    ) -> Any:
        """A quantile of each window.

        Examples
        --------
        >>> nr.rolling().quantile([4, 2, 6, 5], 0.25)
        array([4. , 2.5, 3. , 3.5])
        """
        return self._run([quantile_row(q)], (a,), axis, min_count)[0]

    @of_rolling
    def rank(self, a: ArrayLike, axis: int = LAST, *, min_count: int | None = None) -> Any:
        """The rank of the last value of each window among the others, from -1 to 1.

        Equal values share their mean rank.

        Examples
        --------
        >>> nr.rolling().rank([4, 2, 6, 4])
        array([ 0., -1.,  1.,  0.])
        """
        return self._run(rows_of(["rank"]), (a,), axis, min_count)[0]

    @of_rolling
    def covariance(
        self,
        a: ArrayLike,
        b: ArrayLike,
        axis: int = LAST,
        *,
        ddof: float = 0,
        min_count: int | None = None,
    ) -> Any:
        """The covariance of two arrays in each window.

        Examples
        --------
        >>> nr.rolling(2).covariance([1.0, 3.0, 7.0], [2.0, 4.0, 0.0])
        array([nan,  1., -4.])
        """
        return self._run(rows_of(["covariance"]), (a, b), axis, min_count, ddof)[0]

    @of_rolling
    def correlation(
        self, a: ArrayLike, b: ArrayLike, axis: int = LAST, *, min_count: int | None = None
    ) -> Any:
        """Pearson's correlation of two arrays in each window, or NaN if either is constant.

        Examples
        --------
        >>> nr.rolling(2).correlation([1.0, 3.0, 7.0, 8.0], [2.0, 4.0, 0.0, 0.0])
        array([nan,  1., -1., nan])
        """
        return self._run(rows_of(["correlation"]), (a, b), axis, min_count)[0]

    @of_rolling
    def regression(
        self, x: ArrayLike, y: ArrayLike, axis: int = LAST, *, min_count: int | None = None
    ) -> Regression:
        """The least-squares line of `y` on `x` in each window.

        Returns
        -------
        Regression
            The named tuple (slope, intercept, rvalue, stderr, count), with a line for each window.

        Examples
        --------
        >>> nr.rolling(2).regression([1.0, 3.0, 7.0], [2.0, 4.0, 0.0]).slope
        array([nan,  1., -1.])
        """
        return Regression(*self._run(rows_of(REGRESSION), (x, y), axis, min_count))

    def _run(
        self,
        rows: Sequence[Statistic],
        variables: tuple[Any, ...],
        axis: Any,
        min_count: Any,
        ddof: Any = 0,
    ) -> list[Any]:
        least = (self._count or 1) if min_count is None else as_integer("min_count", min_count, 0)
        if self._count is not None and least > self._count:
            raise ValueError(f"min_count must be at most the window, {self._count}, not {least}")
        rows = tuple(floating_row(row, self._count or EXACT) for row in rows)
        operation = Operation(rows, skipna=True, ddof=as_ddof(ddof), min_count=least)
        return apply("rolling", operation, self._along(axis, rows), *variables)

    def _along(self, axis: Any, rows: Sequence[Statistic]) -> Windows | Bounded:
        """Windows of a fixed count have a quicker walk."""
        before, after, length, *_ = self._bounds
        if self._count and length is None and after >= 0 and all(map(can_move, rows)):
            return Windows(axis, int(before), int(after))
        return Bounded(axis, self._bounds, self._labels)

    if not TYPE_CHECKING:  # which would then take any name

        def __getattr__(self, name: str) -> Any:
            return method_for(percentile_named(self, name)).__get__(self)


def floating_row(row: Statistic, longest: int) -> Statistic:
    """The row with a floating result, which can be NaN. The count and truth values never are."""
    if row.result in (index, boolean) and not row.locates:
        return row if row.reducer else variant(row, result=floats_up_to(EXACT))
    return variant(row, result=floats_up_to(longest if row.locates else 0))


@lru_cache(256)
def method_for(name: Any) -> Callable[..., Any]:
    def method(
        self: Rolling,
        a: ArrayLike,
        axis: int = LAST,
        *,
        ddof: float = 0,
        min_count: int | None = None,
    ) -> Any:
        """The {meaning} in each window.

        See Also
        --------
        Rolling.describe : Several at once, and the rules for dtypes and positions.

        Examples
        --------
        >>> nr.rolling(4).{name}({series})[3:]{shown}
        {in_windows}
        """
        return self.describe(a, axis, stats=name, ddof=ddof, min_count=min_count)[0]

    return of_statistics(named_for(name, Rolling, method))


for _name in offered(Walk.DESCRIBE):
    setattr(Rolling, _name, method_for(_name))
