"""Running totals, exponential windows, fills and ranks that start anew in each group."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from ..._compat.cumulative import running
from ..._core.domains import Lines, Partition, Prefixes
from ..._core.table.row import Reach
from ..._core.table.statistics import BFILL, FFILL, MAX, MIN, PROD, SUM
from ..._operands.axes import LAST
from ..axes.ranks import ranked
from ..signatures import Lazy
from .exponential import as_alpha, as_decay, decaying
from .fills import as_limit, filled


class Scans:
    """The methods of groups that give a result for each value, in its place and its container."""

    _partition: Partition
    _axes: list[Any]

    def cumsum(
        self,
        a: ArrayLike | Lazy,
        axis: int = LAST,
        *,
        dtype: DTypeLike | None = None,
        skipna: bool = False,
    ) -> Any:
        """The running total in each group. With `skipna`, NaN counts as zero.

        A value with no group gets NaN or NaT, or is masked if `a` is a masked array. Integers and
        booleans become float64 where they need NaN, and it is a ValueError if that could round one.

        >>> nr.groupby(["a", "b", "a", "b"]).cumsum([1, 10, 2, 20])
        array([ 1, 10,  3, 30])
        """
        return running(SUM, a, self._prefixes(axis), skipna, dtype)

    def cumprod(
        self,
        a: ArrayLike | Lazy,
        axis: int = LAST,
        *,
        dtype: DTypeLike | None = None,
        skipna: bool = False,
    ) -> Any:
        """The running product in each group. With `skipna`, NaN counts as one. See `cumsum`.

        >>> nr.groupby(["a", None, "a"]).cumprod([2, 10, 3])
        array([ 2., nan,  6.])
        """
        return running(PROD, a, self._prefixes(axis), skipna, dtype)

    def cummin(self, a: ArrayLike | Lazy, axis: int = LAST, *, skipna: bool = False) -> Any:
        """The smallest value so far in each group, as `ndreduce.cummin` has it. See `cumsum`.

        >>> nr.groupby([0, 1, 0, 1]).cummin([2.0, 5.0, np.nan, 4.0], skipna=True)
        array([2., 5., 2., 4.])
        """
        return running(MIN, a, self._prefixes(axis), skipna)

    def cummax(self, a: ArrayLike | Lazy, axis: int = LAST, *, skipna: bool = False) -> Any:
        """The largest value so far in each group, as `ndreduce.cummax` has it. See `cumsum`.

        >>> nr.groupby([0, 1, 0, 1]).cummax([2, 5, 3, 4])
        array([2, 5, 3, 5])
        """
        return running(MAX, a, self._prefixes(axis), skipna)

    def ewm_mean(
        self,
        a: ArrayLike | Lazy,
        axis: int = LAST,
        *,
        alpha: float | None = None,
        span: float | None = None,
        halflife: float | None = None,
        com: float | None = None,
        adjust: bool = True,
        ignore_na: bool = False,
        min_count: int = 0,
    ) -> Any:
        """The exponential mean in each group, with the options of `ndreduce.ewm_mean`.

        >>> nr.groupby([0, 1, 0]).ewm_mean([2.0, 9.0, 4.0], alpha=0.5, adjust=False)
        array([2., 9., 3.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count)
        return decaying("ewm_mean", (a,), decay, self._prefixes(axis))

    def ewm_var(
        self,
        a: ArrayLike | Lazy,
        axis: int = LAST,
        *,
        alpha: float | None = None,
        span: float | None = None,
        halflife: float | None = None,
        com: float | None = None,
        adjust: bool = True,
        ignore_na: bool = False,
        min_count: int = 0,
        bias: bool = False,
    ) -> Any:
        """The exponential variance in each group, with the options of `ndreduce.ewm_var`.

        >>> nr.groupby([0, 1, 0]).ewm_var([1.0, 9.0, 3.0], span=3)
        array([nan, nan,  2.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count, bias)
        return decaying("ewm_var", (a,), decay, self._prefixes(axis))

    def ewm_std(
        self,
        a: ArrayLike | Lazy,
        axis: int = LAST,
        *,
        alpha: float | None = None,
        span: float | None = None,
        halflife: float | None = None,
        com: float | None = None,
        adjust: bool = True,
        ignore_na: bool = False,
        min_count: int = 0,
        bias: bool = False,
    ) -> Any:
        """The square root of `ewm_var`, with the options of `ndreduce.ewm_std`.

        >>> nr.groupby([0, 1, 0]).ewm_std([1.0, 9.0, 3.0], alpha=0.5, adjust=False, bias=True)
        array([0., 0., 1.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count, bias)
        return decaying("ewm_std", (a,), decay, self._prefixes(axis))

    def ewm_cov(
        self,
        a: ArrayLike | Lazy,
        b: ArrayLike | Lazy,
        axis: int = LAST,
        *,
        alpha: float | None = None,
        span: float | None = None,
        halflife: float | None = None,
        com: float | None = None,
        adjust: bool = True,
        ignore_na: bool = False,
        min_count: int = 0,
        bias: bool = False,
    ) -> Any:
        """The exponential covariance in each group, with the options of `ndreduce.ewm_cov`.

        >>> nr.groupby([0, 1, 0]).ewm_cov([1.0, 9.0, 3.0], [5.0, 9.0, 1.0], span=3)
        array([nan, nan, -4.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count, bias)
        return decaying("ewm_cov", (a, b), decay, self._prefixes(axis))

    def ewm_corr(
        self,
        a: ArrayLike | Lazy,
        b: ArrayLike | Lazy,
        axis: int = LAST,
        *,
        alpha: float | None = None,
        span: float | None = None,
        halflife: float | None = None,
        com: float | None = None,
        adjust: bool = True,
        ignore_na: bool = False,
        min_count: int = 0,
    ) -> Any:
        """The exponential correlation in each group, with the options of `ndreduce.ewm_corr`.

        >>> nr.groupby([0, 1, 0]).ewm_corr([1.0, 9.0, 3.0], [5.0, 9.0, 1.0], span=3)
        array([nan, nan, -1.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count)
        return decaying("ewm_corr", (a, b), decay, self._prefixes(axis))

    def ffill(self, a: ArrayLike | Lazy, axis: int = LAST, *, limit: int | None = None) -> Any:
        """Fills each gap with the last value of its group, as `ndreduce.ffill` does.

        The `limit` counts members of the group. See `cumsum` for the values that have no group.

        >>> nr.groupby(["a", "b", "a", "b"]).ffill([1.0, 2.0, np.nan, np.nan])
        array([1., 2., 1., 2.])
        """
        return filled(FFILL, a, self._prefixes(axis), Reach(as_limit(limit)))

    def bfill(self, a: ArrayLike | Lazy, axis: int = LAST, *, limit: int | None = None) -> Any:
        """Fills each gap with the next value of its group. See `ffill`.

        >>> nr.groupby(["a", "b", "a", "b"]).bfill([np.nan, 2.0, 3.0, np.nan])
        array([ 3.,  2.,  3., nan])
        """
        return filled(BFILL, a, self._prefixes(axis), Reach(as_limit(limit)))

    def rankdata(
        self,
        a: ArrayLike | Lazy,
        method: str = "average",
        *,
        axis: int = LAST,
        nan_policy: str = "propagate",
    ) -> Any:
        """The rank of each value in its group, with the options of `ndreduce.rankdata`.

        A NaN that propagates spoils only its own group. A value with no group gets NaN.

        >>> nr.groupby(["a", "b", "a", "b", "a"]).rankdata([5.0, 1.0, 2.0, 1.0, 9.0])
        array([2. , 1.5, 1. , 1.5, 3. ])
        """
        return ranked(a, Lines(*self._prefixes(axis)), method, nan_policy)

    def _prefixes(self, axis: int) -> Prefixes:
        if len(shape := self._partition.codes.shape) != 1:
            raise ValueError(f"a result for each value needs labels with one axis, not {shape}")
        return Prefixes(axis, self._partition, self._axes)
