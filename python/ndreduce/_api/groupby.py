"""Statistics by label."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, Unpack, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._core.dtypes import Array, Axis, inexact, native
from .._core.order import quantiles
from .._inputs import labels as coding
from .._inputs.alignment import Labels, labels_of
from .._inputs.arguments import as_ddof, as_floating, as_integer
from .._inputs.fallback import NoKernel
from .._inputs.mixed_frames import exact_in_columns
from .._inputs.operands import Gathered, gather
from .._run.dates import date_quantiles
from .._run.group_evaluation import evaluate_group_order
from .._run.groups import Groups, Partition
from .._run.lazy import is_lazy, refuse_lazy
from .._run.slices import Sliced
from .describe import DESCRIBED
from .described import described
from .description import STATS, Arrays, Description, Names, as_names, description
from .selecting import as_method, as_shares, distinct, in_given_order, result_dtype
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
    coding.refuse_traced(labels, size, bins)
    refuse_lazy(size=size, bins=bins, right=right)
    if size is not None and bins is not None:
        raise ValueError("give size or bins, not both")
    if right and bins is None:
        raise ValueError("right needs bins")
    array, unit = coding.as_labels(labels)
    if size is not None:
        return GroupBy(coding.from_codes(array, coding.as_size(size)), None, labels_of(labels))
    if bins is None:
        partition, keys = coding.from_labels(array)
    else:
        partition, keys = coding.from_bins(array, coding.as_edges(bins, unit), bool(right))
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


class GroupBy:
    """What `groupby` gives.

    The labels have the shape of the grouped axes of the values, which are the last ones unless
    `axis` names others. In a result, one axis of groups takes the place of the first of them.
    """

    if TYPE_CHECKING:  # which cannot read the table
        count = cast(Method[np.intp], ...)
        argmin = argmax = count
        sum = cast(Method[Number], ...)
        mean = min = max = first = last = sum
        var = cast(Method[Floating], ...)
        std = skew = kurtosis = logsumexp = norm = median = mad = var
        p0 = p1 = p2 = p3 = p4 = p5 = p6 = p7 = p8 = p9 = p10 = p11 = p12 = var
        p13 = p14 = p15 = p16 = p17 = p18 = p19 = p20 = p21 = p22 = p23 = p24 = p25 = var
        p26 = p27 = p28 = p29 = p30 = p31 = p32 = p33 = p34 = p35 = p36 = p37 = p38 = var
        p39 = p40 = p41 = p42 = p43 = p44 = p45 = p46 = p47 = p48 = p49 = p50 = p51 = var
        p52 = p53 = p54 = p55 = p56 = p57 = p58 = p59 = p60 = p61 = p62 = p63 = p64 = var
        p65 = p66 = p67 = p68 = p69 = p70 = p71 = p72 = p73 = p74 = p75 = p76 = p77 = var
        p78 = p79 = p80 = p81 = p82 = p83 = p84 = p85 = p86 = p87 = p88 = p89 = p90 = var
        p91 = p92 = p93 = p94 = p95 = p96 = p97 = p98 = p99 = p100 = var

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
    @exact_in_columns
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
        coding.refuse_traced(a, weights, ddof)
        refuse_lazy(axis=axis, ddof=ddof, skipna=skipna, min_count=min_count)
        names = as_names(stats, DESCRIBED)
        min_count = as_integer("min_count", min_count, least=0)
        floating = None if dtype is None else as_floating(dtype)
        gathered = gather("groupby", (a,), axis, weights)
        groups = self._along(gathered, axis)
        options = as_ddof(ddof), min_count, floating
        return description(names, described(names, gathered, groups, False, skipna, *options))

    @exact_in_columns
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
        coding.refuse_traced(a, q)
        refuse_lazy(q=q, axis=axis, skipna=skipna)
        gathered = gather("groupby", (a,), axis)
        data, mask, _, (wrapping,), *_ = gathered
        if data.dtype.kind == "c":
            raise TypeError("complex values have no quantile")
        try:
            shares, rule = as_shares(q, 1), as_method(method)
        except NoKernel as reason:
            raise TypeError(f"groupby cannot take this input: {reason}") from None
        ascending, places = distinct(shares, rule)
        question = quantiles(ascending.tolist(), rule)._replace(skipna=bool(skipna))
        groups = self._along(gathered, axis)
        if data.dtype.kind in "mM":
            return in_given_order(date_quantiles(question, data, mask, groups, False), places)
        dtype = result_dtype(native(data.dtype), shares, type(q) in (int, float), rule)
        dtype = dtype if rule.is_discrete else inexact(dtype)
        found = evaluate_group_order(question, Sliced(data, mask), groups, dtype)
        return wrapping.restored(in_given_order(found, places))

    def _along(self, gathered: Gathered, axis: Axis) -> Groups:
        groups = coding.along(self._partition, gathered.data.shape, axis)
        places = tuple(each - gathered.data.ndim for each in groups.axes)
        gathered.meeting.add([*map(Labels._make, self._axes)], places)
        return groups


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


for _name in DESCRIBED:
    setattr(GroupBy, _name, method_for(_name))
