"""Statistics by label."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._compat.levels import as_quantiles, in_given_order
from .._core.domains import Groups, Partition
from .._core.dtypes import Array, Axis
from .._core.faults import NoKernel
from .._core.lazy import is_lazy, is_traced, refuse_lazy
from .._core.table.row import Walk
from .._core.table.statistics import SAME, offered, rows_of
from .._fuse.refusals import unsupported
from .._operands.alignment import Labels
from .._operands.arguments import as_correlation, as_operation
from .._operands.containers.units import with_units
from .._operands.groups.keys import one_key, several_keys
from .._operands.groups.spreading import broadcast_result
from .._operands.pipeline import apply
from .axes.pairs import REGRESSION, of_pairs
from .axes.quantiles import of_quantiles
from .docstrings.glossary import documented, of_several
from .docstrings.statistics import named_for
from .docstrings.template import Template
from .results import (
    STATS,
    Arrays,
    Description,
    Fields,
    Names,
    Regression,
    as_names,
    description,
    percentile_named,
)
from .signatures import Correlation, Floating, Lazy, Number, Scalar
from .windows.grouped import Scans

in_groups = Template("""
Parameters
----------
axis : int or tuple of int
    The axes of the values that the labels lie along, in the order of the labels' own. By default,
    the last ones.

Returns
-------
ndarray
    One axis of groups, in the order of `keys`, takes the place of the grouped axes.
""")
of_statistics = documented | of_several | in_groups
of_describe = of_statistics.extended("""
Notes
-----
A group with no values is like an empty slice in `ndreduce.describe`. Positions are along the
grouped axes of `a`, and flat if there are several. Weights don't go with prod, median, mad, mode,
nunique or the percentiles.
""")
of_group_pairs = of_pairs | in_groups


@documented
def groupby(
    labels: ArrayLike | Lazy,
    *more: ArrayLike | Lazy,
    size: int | tuple[int | None, ...] | None = None,
    bins: ArrayLike | tuple[ArrayLike | None, ...] | None = None,
    right: bool = False,
) -> GroupBy:
    """Prepare groups from a label for each value, for any number of statistics and arrays.

    Parameters
    ----------
    labels : array_like
        Numbers, dates or strings, with the shape of the axes to group. The keys are the distinct
        labels, sorted. NaN, NaT, None and masked labels join no group. Labels in a Dask array need
        `size` or `bins`.
    *more : array_like
        Further labels of the same shape. The groups are then the combinations that occur, sorted,
        or all the combinations if every array has a size or bins.
    size : int or tuple
        The number of groups, if the labels are already codes from 0 to ``size - 1``. A negative
        code joins no group. With several arrays it is a tuple, with None for one that has no size.
    bins : array_like or tuple
        In place of `size`, ascending edges by which to bin the labels. The keys are the left edges,
        and a label outside the bins joins no group. With several arrays it is a tuple, likewise.
    right : bool
        Whether a bin includes its right edge, as in `pandas.cut`. Otherwise it includes its left
        one, and the last bin both, as in `numpy.histogram`.

    Returns
    -------
    GroupBy
        The groups, with their `keys` and a method for each statistic.

    Examples
    --------
    >>> g = nr.groupby(["b", "a", "b"])
    >>> g.keys, g.mean([1.0, 5.0, 2.0])
    (array(['a', 'b'], dtype='<U1'), array([5. , 1.5]))
    >>> nr.groupby(["b", "a", "b"], [7, 7, 3]).keys
    (array(['a', 'b', 'b'], dtype='<U1'), array([7, 3, 7]))
    """
    if any(map(is_traced, (labels, *more, size, bins))):
        raise unsupported("a statistic of groups")
    refuse_lazy(size=size, bins=bins, right=right)
    if np.ndim(right):
        raise TypeError("right must be True or False, and holds for all the bins")
    if right and bins is None:
        raise ValueError("right needs bins")
    if more:
        return GroupBy(*several_keys((labels, *more), size, bins, bool(right)))
    return GroupBy(*one_key(labels, size, bins, bool(right)))


class Options(TypedDict, total=False):
    ddof: float
    skipna: bool
    min_count: int
    weights: ArrayLike | None
    dtype: DTypeLike | None


class Method(Protocol[Scalar]):
    """What a type checker knows of the method for one statistic."""

    @overload
    def __call__(self, a: Lazy, axis: Axis = None, **options: Unpack[Options]) -> Any: ...
    @overload
    def __call__(
        self, a: ArrayLike, axis: Axis = None, **options: Unpack[Options]
    ) -> NDArray[Scalar]: ...


class GroupBy(Fields[Method[np.intp], Method[Floating], Method[Number], Method[np.bool]], Scans):
    """Prepared groups, as `groupby` gives them.

    There is a method for each statistic of `describe`, and for any percentile, such as `p90` or
    `p2_5`. Those give a result for each group. The running totals, exponential windows, fills and
    ranks start anew in each group, and give a result for each value.

    Examples
    --------
    >>> g = nr.groupby(["b", "a", "b"])
    >>> g.sum([[1, 5, 2], [10, 50, 20]])
    array([[ 5,  3],
           [50, 30]])
    >>> g.cumsum([1, 5, 2])
    array([1, 5, 3])
    """

    def __init__(
        self, partition: Partition, keys: Any = None, axes: Sequence[Labels] = (), unit: Any = None
    ) -> None:
        """The arguments are the fields of `Keyed`. The codes are neither copied nor checked."""
        self._partition, self._keys, self._unit = partition, keys, unit
        self._axes = [*map(tuple, axes)]  # so that a pickle names no private class

    def __reduce__(self) -> tuple[Any, ...]:
        """Through the public function, which checks the codes again, and stays where it is."""
        state = {"_keys": self._keys, "_axes": self._axes, "_unit": self._unit}
        return partial(groupby, size=self._partition.size), (self.codes,), state

    def __repr__(self) -> str:
        return f"<{self._partition.size} groups of labels of shape {self.codes.shape}>"

    @property
    def keys(self) -> Any:
        """The label of each group, in the order of the results.

        Returns
        -------
        ndarray or tuple of ndarray
            It is read-only. With several arrays of labels, there is one array of keys for each.

        Examples
        --------
        >>> nr.groupby([30, 10, 30]).keys
        array([10, 30])
        """
        if not isinstance(self._keys, tuple):
            keys = np.arange(self._partition.size) if self._keys is None else self._keys
            return in_unit(read_only(keys), self._unit)
        flat = (read_only(each.reshape(-1)) for each in np.broadcast_arrays(*self._keys))
        return tuple(map(in_unit, flat, self._unit))

    @property
    def codes(self) -> NDArray[np.int32]:
        """The number of each label's group, which is its index in `keys`, or -1 if it has none.

        Returns
        -------
        ndarray of int32
            It has the shape of the labels, and is read-only.

        Examples
        --------
        >>> nr.groupby([30, 10, np.nan, 30]).codes
        array([ 1,  0, -1,  1], dtype=int32)
        """
        return read_only(self._partition.codes)

    @overload
    def describe(
        self, a: Lazy, axis: Axis = None, *, stats: Names = STATS, **options: Unpack[Options]
    ) -> Description[Any, Any, Any]: ...
    @overload
    def describe(
        self, a: ArrayLike, axis: Axis = None, *, stats: Names = STATS, **options: Unpack[Options]
    ) -> Arrays: ...
    @of_describe
    def describe(
        self,
        a: ArrayLike | Lazy,
        axis: Axis = None,
        *,
        stats: Names = STATS,
        ddof: float = 0,
        skipna: bool = False,
        min_count: int = 0,
        weights: ArrayLike | None = None,
        dtype: DTypeLike | None = None,
    ) -> Description[Any, Any, Any]:
        """Several statistics of each group, in one read.

        Returns
        -------
        Description
            A named tuple with a field for each of `stats`. In each, one axis of groups takes the
            place of the grouped axes.

        Examples
        --------
        >>> nr.groupby([0, 2, 0], size=3).describe([1.0, 5.0, 2.0], stats=("max", "argmax"))
        Description(max=array([ 2., nan,  5.]), argmax=array([ 2, -1,  1]))
        """
        names = as_names(stats, Walk.DESCRIBE)
        operation = as_operation(rows_of(names), skipna, ddof, min_count, dtype)
        return description(
            names, apply("groupby", operation, self._along(axis), a, weights=weights)
        )

    @of_quantiles | in_groups
    def quantile(
        self,
        a: ArrayLike | Lazy,
        q: ArrayLike,
        axis: Axis = None,
        *,
        method: str = "linear",
        skipna: bool = False,
        weights: ArrayLike | None = None,
    ) -> NDArray[Number]:
        """The quantiles of each group, by any of NumPy's methods.

        Returns
        -------
        ndarray
            The axes of `q` come first, and one axis of groups takes the place of the grouped axes.
            A group with no values, or whose weights are all zero, gives NaN; or 0, where a method
            that picks a value gives integers.

        Examples
        --------
        >>> nr.groupby([0, 1, 0]).quantile([1.0, 5.0, 2.0], 0.75)
        array([1.75, 5.  ])
        """
        try:
            row, places = as_quantiles(
                q, method, weighted=weights is not None, keeps_integers=False
            )
        except NoKernel as reason:
            raise TypeError(f"groupby cannot take this input: {reason}") from None
        operation = as_operation((row,), skipna)
        (found,) = apply("groupby", operation, self._along(axis), a, weights=weights)
        return in_given_order(found, places)

    @of_group_pairs
    def covariance(
        self,
        a: ArrayLike | Lazy,
        b: ArrayLike | Lazy,
        axis: Axis = None,
        *,
        ddof: float = 0,
        weights: ArrayLike | None = None,
        skipna: bool = False,
    ) -> NDArray[Floating]:
        """The covariance of two arrays in each group.

        Examples
        --------
        >>> nr.groupby([0, 0, 1, 1]).covariance([1, 3, 1, 3], [0, 4, 5, 3], ddof=1)
        array([ 4., -2.])
        """
        operation = as_operation(rows_of(["covariance"]), skipna, ddof)
        return apply("groupby", operation, self._along(axis), a, b, weights=weights)[0]  # type: ignore[no-any-return]

    @of_group_pairs
    def correlation(
        self,
        a: ArrayLike | Lazy,
        b: ArrayLike | Lazy,
        axis: Axis = None,
        *,
        method: Correlation = "pearson",
        weights: ArrayLike | None = None,
        skipna: bool = False,
    ) -> NDArray[Floating]:
        """The correlation of two arrays in each group, or NaN if either is constant in it.

        Examples
        --------
        >>> nr.groupby([0, 0, 1, 1]).correlation([1, 3, 1, 3], [0, 4, 5, 3])
        array([ 1., -1.])
        """
        operation = as_operation((as_correlation(method),), skipna)
        return apply("groupby", operation, self._along(axis), a, b, weights=weights)[0]  # type: ignore[no-any-return]

    @of_group_pairs
    def regression(
        self,
        x: ArrayLike | Lazy,
        y: ArrayLike | Lazy,
        axis: Axis = None,
        *,
        weights: ArrayLike | None = None,
        skipna: bool = False,
    ) -> Regression:
        """The least-squares line of `y` on `x` in each group.

        Returns
        -------
        Regression
            The named tuple (slope, intercept, rvalue, stderr, count). In each field, one axis of
            groups takes the place of the grouped axes.

        Examples
        --------
        >>> nr.groupby([0, 0, 1, 1]).regression([1, 3, 1, 3], [0, 4, 5, 3]).slope
        array([ 2., -1.])
        """
        operation = as_operation(rows_of(REGRESSION), skipna)
        return Regression(*apply("groupby", operation, self._along(axis), x, y, weights=weights))

    @documented
    def broadcast(self, result: ArrayLike | Lazy, axis: int = -1) -> NDArray[Any]:
        """Give each label its group's result, as for subtracting the mean of each group.

        Parameters
        ----------
        result : array_like
            A value for each group along `axis`, such as the other methods give.
        axis : int
            The axis of groups in `result`.

        Returns
        -------
        ndarray
            The axes of the labels take the place of `axis`. A label with no group gets NaN or NaT,
            or is masked if `result` is a masked array. Integers and booleans become float64 where
            they need NaN, or may need it for lazy labels.

        Examples
        --------
        >>> g = nr.groupby(["b", "a", None, "b"])
        >>> g.broadcast(g.mean([1.0, 5.0, 9.0, 2.0]))
        array([1.5, 5. , nan, 1.5])
        """
        return broadcast_result(self._partition, result, axis)  # type: ignore[no-any-return]

    def _along(self, axis: Axis) -> Groups:
        return Groups(axis, self._partition, self._axes)

    if not TYPE_CHECKING:  # which would then take any name

        def __getattr__(self, name: str) -> Any:
            return method_for(percentile_named(self, name)).__get__(self)


def read_only(array: Array) -> Array:
    return copy.copy(array) if is_lazy(array) else np.broadcast_to(array, array.shape)


def in_unit(keys: Array, unit: Any) -> Any:
    return with_units(keys, [unit], SAME)


@lru_cache(256)
def method_for(name: Any) -> Callable[..., Any]:
    def method(
        self: GroupBy,
        a: ArrayLike,
        axis: Axis = None,
        *,
        ddof: float = 0,
        skipna: bool = False,
        min_count: int = 0,
        weights: ArrayLike | None = None,
        dtype: DTypeLike | None = None,
    ) -> NDArray[Number]:
        """The {meaning} in each group.

        See Also
        --------
        GroupBy.describe : Several at once, and the rules for empty groups, positions and weights.

        Examples
        --------
        >>> g = nr.groupby(["a", "a", "a", "a", "b", "b", "b", "b"])
        >>> g.{name}({both}){shown}
        {in_groups}
        """
        options = Options(
            ddof=ddof, skipna=skipna, min_count=min_count, weights=weights, dtype=dtype
        )
        return self.describe(a, axis, stats=name, **options)[0]

    return of_statistics(named_for(name, GroupBy, method))


for _name in offered(Walk.DESCRIBE):
    setattr(GroupBy, _name, method_for(_name))
