"""Statistics by label."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._compat.quantiles import as_quantiles, in_given_order
from .._core.domains import Groups, Partition
from .._core.dtypes import Array, Axis
from .._core.faults import NoKernel
from .._core.lazy import is_lazy, is_traced, refuse_lazy
from .._core.table.row import Walk
from .._core.table.statistics import find_row, offered, rows_of
from .._fuse.refusals import unsupported
from .._operands.alignment import Labels, labels_of
from .._operands.arguments import as_operation
from .._operands.labels import as_edges, as_labels, as_size, from_bins, from_codes, from_labels
from .._operands.pipeline import apply
from .results import STATS, Arrays, Description, Fields, Names, as_names, description
from .signatures import Floating, Lazy, Number, Scalar


def groupby(
    labels: ArrayLike | Lazy,
    *,
    size: int | None = None,
    bins: ArrayLike | None = None,
    right: bool = False,
) -> GroupBy:
    """Groups, prepared once, with `describe`, `quantile` and a method for each statistic.

    The keys are the sorted distinct `labels`: numbers, dates or strings. NaN, NaT, None and masked
    labels join no group. With `size`, the labels are codes below it, and a negative one is no
    group. With `bins`, they are binned as by `numpy.histogram`, or as by `pandas.cut` if `right`,
    and the keys are the left edges. Labels in a Dask array need `size` or `bins`.

    >>> g = nr.groupby(["b", "a", "b"])
    >>> g.keys, g.mean([1.0, 5.0, 2.0])
    (array(['a', 'b'], dtype='<U1'), array([5. , 1.5]))
    """
    if any(map(is_traced, (labels, size, bins))):
        raise unsupported("a statistic of groups")
    refuse_lazy(size=size, bins=bins, right=right)
    if size is not None and bins is not None:
        raise ValueError("give size or bins, not both")
    if right and bins is None:
        raise ValueError("right needs bins")
    array, unit = as_labels(labels)
    if size is not None:
        return GroupBy(from_codes(array, as_size(size)), None, labels_of(labels))
    if bins is None:
        partition, keys = from_labels(array)
    else:
        partition, keys = from_bins(array, as_edges(bins, unit), bool(right))
    return GroupBy(partition, keys, labels_of(labels), unit)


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


class GroupBy(Fields[Method[np.intp], Method[Floating], Method[Number], Method[np.bool]]):
    """What `groupby` gives.

    The labels have the shape of the grouped axes of the values, which are the last ones unless
    `axis` names others. In a result, one axis of groups takes the place of the first of them.
    """

    def __init__(
        self, partition: Partition, keys: Array | None, axes: list[Labels], unit: Any = None
    ) -> None:
        """`axes` is what the container of the labels said of its own axes."""
        self._partition, self._keys, self._unit = partition, keys, unit
        self._axes = [*map(tuple, axes)]  # so that a pickle names no private class

    def __reduce__(self) -> tuple[Any, ...]:
        """Through the public function, which checks the codes again, and stays where it is."""
        state = {"_keys": self._keys, "_axes": self._axes, "_unit": self._unit}
        return partial(groupby, size=self._partition.size), (self.codes,), state

    def __repr__(self) -> str:
        return f"<{self._partition.size} groups of labels of shape {self.codes.shape}>"

    @property
    def keys(self) -> NDArray[Any]:
        """The label of each group. It is read-only."""
        keys = read_only(np.arange(self._partition.size) if self._keys is None else self._keys)
        return keys if self._unit is None else keys * self._unit

    @property
    def codes(self) -> NDArray[np.int32]:
        """For each label, the number of its group, or -1. It is read-only."""
        return read_only(self._partition.codes)

    @overload
    def describe(
        self, a: Lazy, axis: Axis = None, *, stats: Names = STATS, **options: Unpack[Options]
    ) -> Description[Any, Any, Any]: ...
    @overload
    def describe(
        self, a: ArrayLike, axis: Axis = None, *, stats: Names = STATS, **options: Unpack[Options]
    ) -> Arrays: ...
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
        """Several statistics of each group, with the names and options of `ndreduce.describe`.

        A group with no values is like an empty slice there. Positions are along the grouped axes
        of `a`, and flat if there are several.

        >>> nr.groupby([0, 2, 0], size=3).describe([1.0, 5.0, 2.0], stats=("max", "argmax"))
        Description(max=array([ 2., nan,  5.]), argmax=array([ 2, -1,  1]))
        """
        names = as_names(stats, Walk.DESCRIBE)
        operation = as_operation(rows_of(names), skipna, ddof, min_count, dtype)
        return description(
            names, apply("groupby", operation, self._along(axis), a, weights=weights)
        )

    def quantile(
        self,
        a: ArrayLike | Lazy,
        q: ArrayLike,
        axis: Axis = None,
        *,
        method: str = "linear",
        skipna: bool = False,
    ) -> NDArray[Number]:
        """The quantiles of each group, by any of NumPy's methods. The axes of `q` come first.

        A group with no values gives NaN, or 0 where a method that picks a value gives integers.

        >>> nr.groupby([0, 1, 0]).quantile([1.0, 5.0, 2.0], 0.75)
        array([1.75, 5.  ])
        """
        try:
            row, places = as_quantiles(q, method, keeps_integers=False)
        except NoKernel as reason:
            raise TypeError(f"groupby cannot take this input: {reason}") from None
        (found,) = apply("groupby", as_operation((row,), skipna), self._along(axis), a)
        return in_given_order(found, places)

    def _along(self, axis: Axis) -> Groups:
        return Groups(axis, self._partition, self._axes)

    if not TYPE_CHECKING:  # which would then take any name

        def __getattr__(self, name: str) -> Any:
            """A percentile, such as p2_5."""
            row = find_row(name.replace("_", "."))
            if row is None or Walk.DESCRIBE not in row.walks:
                raise AttributeError(f"'GroupBy' object has no attribute {name!r}")
            return method_for(row.name).__get__(self)


def read_only(array: Array) -> Array:
    return array.copy() if is_lazy(array) else np.broadcast_to(array, array.shape)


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
        options = Options(
            ddof=ddof, skipna=skipna, min_count=min_count, weights=weights, dtype=dtype
        )
        return self.describe(a, axis, stats=name, **options)[0]

    method.__name__, method.__qualname__ = name, f"{GroupBy.__name__}.{name}"
    method.__doc__ = f"The {name} of each group: `describe` with only that statistic."
    return method


for _name in offered(Walk.DESCRIBE):
    setattr(GroupBy, _name, method_for(_name))
