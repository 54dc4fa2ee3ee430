"""The names that describe takes, and the named tuples that the functions give.

A type checker cannot read the table, so Name and Fields repeat its names. A test checks that.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .._core.table.row import Statistic, Walk
from .._core.table.statistics import find_row, offered, rows_of
from .._ops.reduce.plans import CACHED_PLANS
from .docstrings.statistics import meaning
from .docstrings.template import with_fields
from .signatures import Floating, Number

# fmt: off
Name: TypeAlias = Literal[
    "count", "sum", "prod", "mean", "var", "std", "sem", "min", "max", "argmin", "argmax",
    "skew", "kurtosis", "first", "last", "logsumexp", "norm", "median", "mad", "any", "all",
    "mode", "nunique",
    "p0.1", "p0.5", "p2.5", "p97.5", "p99.5", "p99.9",
    "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9", "p10", "p11", "p12", "p13", "p14",
    "p15", "p16", "p17", "p18", "p19", "p20", "p21", "p22", "p23", "p24", "p25", "p26", "p27",
    "p28", "p29", "p30", "p31", "p32", "p33", "p34", "p35", "p36", "p37", "p38", "p39", "p40",
    "p41", "p42", "p43", "p44", "p45", "p46", "p47", "p48", "p49", "p50", "p51", "p52", "p53",
    "p54", "p55", "p56", "p57", "p58", "p59", "p60", "p61", "p62", "p63", "p64", "p65", "p66",
    "p67", "p68", "p69", "p70", "p71", "p72", "p73", "p74", "p75", "p76", "p77", "p78", "p79",
    "p80", "p81", "p82", "p83", "p84", "p85", "p86", "p87", "p88", "p89", "p90", "p91", "p92",
    "p93", "p94", "p95", "p96", "p97", "p98", "p99", "p100",
]
# fmt: on
Names: TypeAlias = Name | Iterable[Name]
STATS: tuple[Name, ...] = ("count", "mean", "std", "min", "max")

Index = TypeVar("Index")
Real = TypeVar("Real")
Value = TypeVar("Value")
Truth = TypeVar("Truth")


class Fields(Generic[Index, Real, Value, Truth]):
    """For type checkers: the fields of a description, and the methods of groups."""

    count: Index
    sum: Value
    prod: Value
    mean: Value
    var: Real
    std: Real
    sem: Real
    min: Value
    max: Value
    argmin: Index
    argmax: Index
    skew: Real
    kurtosis: Real
    first: Value
    last: Value
    logsumexp: Real
    norm: Real
    median: Real
    mad: Real
    mode: Value
    nunique: Index
    any: Truth
    all: Truth

    if TYPE_CHECKING:
        _p: Real = cast(Any, None)
        p0_1 = p0_5 = p2_5 = p97_5 = p99_5 = p99_9 = _p
        p0 = p1 = p2 = p3 = p4 = p5 = p6 = p7 = p8 = p9 = p10 = p11 = p12 = _p
        p13 = p14 = p15 = p16 = p17 = p18 = p19 = p20 = p21 = p22 = p23 = p24 = p25 = _p
        p26 = p27 = p28 = p29 = p30 = p31 = p32 = p33 = p34 = p35 = p36 = p37 = p38 = _p
        p39 = p40 = p41 = p42 = p43 = p44 = p45 = p46 = p47 = p48 = p49 = p50 = p51 = _p
        p52 = p53 = p54 = p55 = p56 = p57 = p58 = p59 = p60 = p61 = p62 = p63 = p64 = _p
        p65 = p66 = p67 = p68 = p69 = p70 = p71 = p72 = p73 = p74 = p75 = p76 = p77 = _p
        p78 = p79 = p80 = p81 = p82 = p83 = p84 = p85 = p86 = p87 = p88 = p89 = p90 = _p
        p91 = p92 = p93 = p94 = p95 = p96 = p97 = p98 = p99 = p100 = _p


class Description(Fields[Index, Real, Value, Any], tuple[Value, ...]):  # type: ignore[misc]
    """A named tuple of statistics, as `describe` gives it.

    It has a field for each name in `stats`, in that order, and no others. The field of a percentile
    such as "p2.5" is `p2_5`. Each set of names has a class of its own, for which this one stands in
    annotations.

    Examples
    --------
    >>> low, high = found = nr.describe([4, 9, 1], stats=("min", "max"))
    >>> found.max, found._fields
    (np.int64(9), ('min', 'max'))
    """

    _fields: tuple[str, ...]
    _asdict: Callable[[], dict[str, Value]]


Scalars: TypeAlias = "Description[np.intp, Floating, Number]"
Arrays: TypeAlias = "Description[NDArray[np.intp], NDArray[Floating], NDArray[Number]]"


@with_fields
class Regression(NamedTuple):
    """A least-squares line for each slice, group or window, as `regression` gives it.

    Attributes
    ----------
    slope : ndarray or scalar
        How much `y` rises for each unit of `x`.
    intercept : ndarray or scalar
        The value of the line where `x` is 0.
    rvalue : ndarray or scalar
        Pearson's correlation of `x` and `y`.
    stderr : ndarray or scalar
        The standard error of the slope.
    count : ndarray of intp, or scalar
        The number of pairs that took part.

    Examples
    --------
    >>> fit = nr.regression([0, 1, 2], [1, 3, 5])
    >>> fit.intercept + fit.slope * 10
    np.float64(21.0)
    """

    slope: Any
    intercept: Any
    rvalue: Any
    stderr: Any
    count: Any


@with_fields
class ClippedStats(NamedTuple):
    """The statistics that `sigma_clipped_stats` gives for each slice.

    Attributes
    ----------
    mean : ndarray or scalar
        The mean of the values that are left.
    median : ndarray or scalar
        The median of the values that are left.
    std : ndarray or scalar
        The standard deviation of the values that are left.

    Examples
    --------
    >>> mean, median, std = nr.sigma_clipped_stats([9.0, 11.0] * 6 + [500.0])
    >>> mean, std
    (np.float64(10.0), np.float64(1.0))
    """

    mean: NDArray[Floating]
    median: NDArray[Floating]
    std: NDArray[Floating]


@with_fields
class TopK(NamedTuple):
    """The best values along an axis, as `top_k` gives them.

    Attributes
    ----------
    values : ndarray
        The values, with the best first.
    indices : ndarray of intp
        Their positions along the axis.

    Examples
    --------
    >>> nr.top_k([4, 9, 1, 7], 2).indices
    array([1, 3])
    """

    values: Any
    indices: Any


def as_names(stats: Iterable[str], walk: Walk) -> tuple[str, ...]:
    if not isinstance(stats, Iterable):
        raise TypeError(f"stats must be a sequence of names, not {stats!r}")
    return checked_names((stats,) if isinstance(stats, str) else tuple(map(str, stats)), walk)


@lru_cache(CACHED_PLANS)
def checked_names(names: tuple[str, ...], walk: Walk) -> tuple[str, ...]:
    for name in names:
        row = find_row(name)
        if row is None or walk not in row.walks:
            raise ValueError(f"stats has {name!r}; {why_not(row, walk)}")
    if not names or len(set(names)) < len(names):
        raise ValueError(f"stats must name at least one statistic, and each once, not {names}")
    return names


def why_not(row: Statistic | None, walk: Walk) -> str:
    if row is not None and Walk.DESCRIBE in row.walks and row.line:
        return "it needs all the values at once, and a stream keeps only a few numbers"
    percentiles = ", and percentiles from p0 to p100, such as p2.5" * (walk is Walk.DESCRIBE)
    return f"the valid names are {', '.join(offered(walk))}{percentiles}"


def percentile_named(owner: object, attribute: str) -> str:
    """The statistic that a method such as p2_5 gives, which is made when it is asked for."""
    row = find_row(attribute.replace("_", "."))
    if row is None or Walk.DESCRIBE not in row.walks:
        raise AttributeError(f"{type(owner).__name__!r} object has no attribute {attribute!r}")
    return row.name


def description(names: tuple[str, ...], results: Iterable[Any]) -> Description[Any, Any, Any]:
    return description_type(names)(*results)


@lru_cache(CACHED_PLANS)
def description_type(names: tuple[str, ...]) -> Callable[..., Description[Any, Any, Any]]:
    def pickled(results: Iterable[Any]) -> tuple[Any, ...]:
        return description, (names, tuple(results))

    attributes = [name.replace(".", "_") for name in names]
    fields = namedtuple("Description", attributes)  # type: ignore[misc]
    for field, row in zip(attributes, rows_of(names), strict=True):
        getattr(fields, field).__doc__ = f"The {meaning(row)}."
    own = {"__slots__": (), "__reduce__": pickled, "__doc__": Description.__doc__}
    return type("Description", (fields,), own)
