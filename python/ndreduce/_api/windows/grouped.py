"""Running totals, exponential windows, fills and ranks that start anew in each group."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from ..._compat.cumulative import running
from ..._core.domains import Lines, Partition, Prefixes
from ..._core.table.row import Reach
from ..._core.table.statistics import BFILL, FFILL, MAX, MIN, PROD, SUM
from ..._operands.axes import LAST
from ..axes.ranks import of_ranks, ranked
from ..docstrings.glossary import along_a_line
from ..docstrings.template import Template
from ..signatures import Lazy
from .exponential import as_alpha, as_decay, decaying, of_decay
from .fills import as_limit, filled, of_fills

in_each_group = Template("""
Parameters
----------
axis : int, default -1
    The axis along which the labels lie. They must have only one. A DataFrame has no default.

Returns
-------
ndarray
    A result in the place of each value, with any labels of the input. A value with no group gets
    NaN or NaT, or is masked if `a` is a masked array. Integers and booleans become float64 where
    they need NaN.
""")
of_totals = (along_a_line | in_each_group).extended("""
Parameters
----------
skipna : bool
    Whether the result is carried across a NaN. Otherwise the rest of its group is NaN.
""")
of_group_decay = of_decay | in_each_group
of_group_fills = of_fills | in_each_group


class Scans:
    """The methods of groups that give a result for each value, in its place and its container."""

    _partition: Partition
    _axes: list[Any]

    @of_totals
    def cumsum(
        self,
        a: ArrayLike | Lazy,
        axis: int = LAST,
        *,
        dtype: DTypeLike | None = None,
        skipna: bool = False,
    ) -> Any:
        """The running total in each group.

        If integers must become float64 for a value with no group, a result that this could round is
        a ValueError.

        Examples
        --------
        >>> nr.groupby(["a", "b", "a", "b"]).cumsum([1, 10, 2, 20])
        array([ 1, 10,  3, 30])
        """
        return running(SUM, a, self._prefixes(axis), skipna, dtype)

    @of_totals
    def cumprod(
        self,
        a: ArrayLike | Lazy,
        axis: int = LAST,
        *,
        dtype: DTypeLike | None = None,
        skipna: bool = False,
    ) -> Any:
        """The running product in each group.

        Examples
        --------
        >>> nr.groupby(["a", None, "a"]).cumprod([2, 10, 3])
        array([ 2., nan,  6.])
        """
        return running(PROD, a, self._prefixes(axis), skipna, dtype)

    @of_totals
    def cummin(self, a: ArrayLike | Lazy, axis: int = LAST, *, skipna: bool = False) -> Any:
        """The smallest value so far in each group.

        Examples
        --------
        >>> nr.groupby([0, 1, 0, 1]).cummin([2.0, 5.0, np.nan, 4.0], skipna=True)
        array([2., 5., 2., 4.])
        """
        return running(MIN, a, self._prefixes(axis), skipna)

    @of_totals
    def cummax(self, a: ArrayLike | Lazy, axis: int = LAST, *, skipna: bool = False) -> Any:
        """The largest value so far in each group.

        Examples
        --------
        >>> nr.groupby([0, 1, 0, 1]).cummax([2, 5, 3, 4])
        array([2, 5, 3, 5])
        """
        return running(MAX, a, self._prefixes(axis), skipna)

    @of_group_decay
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
        """The exponentially weighted mean in each group. A step is one member of the group.

        Examples
        --------
        >>> nr.groupby([0, 1, 0]).ewm_mean([2.0, 9.0, 4.0], alpha=0.5, adjust=False)
        array([2., 9., 3.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count)
        return decaying("ewm_mean", (a,), decay, self._prefixes(axis))

    @of_group_decay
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
        """The exponentially weighted variance in each group. A step is one member of the group.

        Examples
        --------
        >>> nr.groupby([0, 1, 0]).ewm_var([1.0, 9.0, 3.0], span=3)
        array([nan, nan,  2.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count, bias)
        return decaying("ewm_var", (a,), decay, self._prefixes(axis))

    @of_group_decay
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
        """The exponentially weighted standard deviation in each group: the root of `ewm_var`.

        Examples
        --------
        >>> nr.groupby([0, 1, 0]).ewm_std([1.0, 9.0, 3.0], alpha=0.5, adjust=False, bias=True)
        array([0., 0., 1.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count, bias)
        return decaying("ewm_std", (a,), decay, self._prefixes(axis))

    @of_group_decay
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
        """The exponentially weighted covariance in each group. A step is one member of the group.

        Examples
        --------
        >>> nr.groupby([0, 1, 0]).ewm_cov([1.0, 9.0, 3.0], [5.0, 9.0, 1.0], span=3)
        array([nan, nan, -4.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count, bias)
        return decaying("ewm_cov", (a, b), decay, self._prefixes(axis))

    @of_group_decay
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
        """The exponentially weighted correlation in each group. A step is one member of the group.

        Examples
        --------
        >>> nr.groupby([0, 1, 0]).ewm_corr([1.0, 9.0, 3.0], [5.0, 9.0, 1.0], span=3)
        array([nan, nan, -1.])
        """
        decay = as_decay(as_alpha(alpha, span, halflife, com), adjust, ignore_na, min_count)
        return decaying("ewm_corr", (a, b), decay, self._prefixes(axis))

    @of_group_fills
    def ffill(self, a: ArrayLike | Lazy, axis: int = LAST, *, limit: int | None = None) -> Any:
        """Fill each gap with the last value of its group. `limit` counts members of the group.

        Examples
        --------
        >>> nr.groupby(["a", "b", "a", "b"]).ffill([1.0, 2.0, np.nan, np.nan])
        array([1., 2., 1., 2.])
        """
        return filled(FFILL, a, self._prefixes(axis), Reach(as_limit(limit)))

    @of_group_fills
    def bfill(self, a: ArrayLike | Lazy, axis: int = LAST, *, limit: int | None = None) -> Any:
        """Fill each gap with the next value of its group. `limit` counts members of the group.

        Examples
        --------
        >>> nr.groupby(["a", "b", "a", "b"]).bfill([np.nan, 2.0, 3.0, np.nan])
        array([ 3.,  2.,  3., nan])
        """
        return filled(BFILL, a, self._prefixes(axis), Reach(as_limit(limit)))

    @along_a_line | of_ranks | in_each_group
    def rankdata(
        self,
        a: ArrayLike | Lazy,
        method: str = "average",
        *,
        axis: int = LAST,
        nan_policy: str = "propagate",
    ) -> Any:
        """The rank of each value within its group, from 1 for the smallest.

        Examples
        --------
        >>> nr.groupby(["a", "b", "a", "b", "a"]).rankdata([5.0, 1.0, 2.0, 1.0, 9.0])
        array([2. , 1.5, 1. , 1.5, 3. ])
        """
        return ranked(a, Lines(*self._prefixes(axis)), method, nan_policy)

    def _prefixes(self, axis: int) -> Prefixes:
        if len(shape := self._partition.codes.shape) != 1:
            raise ValueError(f"a result for each value needs labels with one axis, not {shape}")
        return Prefixes(axis, self._partition, self._axes)
