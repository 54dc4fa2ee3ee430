"""The names that describe takes, and the named tuple that it gives.

A type checker cannot read the table, so Name and Description repeat its names. A test checks that.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Generic, Literal, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .._core.statistics import PERCENTILES, STATISTICS
from .._run.plans import CACHED_PLANS
from .signatures import Floating, Number

# fmt: off
Name: TypeAlias = Literal[
    "count", "sum", "mean", "var", "std", "min", "max", "argmin", "argmax", "skew", "kurtosis",
    "first", "last", "logsumexp", "norm", "median", "mad",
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


class Description(tuple[Value, ...], Generic[Index, Real, Value]):
    """For type checkers. A result has only the fields that were asked for."""

    count: Index  # type: ignore[assignment]
    sum: Value
    mean: Value
    var: Real
    std: Real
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

    _fields: tuple[str, ...]
    _asdict: Callable[[], dict[str, Value]]

    _percentile: Real = cast(Any, None)
    p0 = p1 = p2 = p3 = p4 = p5 = p6 = p7 = p8 = p9 = p10 = p11 = p12 = p13 = p14 = _percentile
    p15 = p16 = p17 = p18 = p19 = p20 = p21 = p22 = p23 = p24 = p25 = p26 = p27 = p28 = p29 = (
        _percentile
    )
    p30 = p31 = p32 = p33 = p34 = p35 = p36 = p37 = p38 = p39 = p40 = p41 = p42 = p43 = p44 = (
        _percentile
    )
    p45 = p46 = p47 = p48 = p49 = p50 = p51 = p52 = p53 = p54 = p55 = p56 = p57 = p58 = p59 = (
        _percentile
    )
    p60 = p61 = p62 = p63 = p64 = p65 = p66 = p67 = p68 = p69 = p70 = p71 = p72 = p73 = p74 = (
        _percentile
    )
    p75 = p76 = p77 = p78 = p79 = p80 = p81 = p82 = p83 = p84 = p85 = p86 = p87 = p88 = p89 = (
        _percentile
    )
    p90 = p91 = p92 = p93 = p94 = p95 = p96 = p97 = p98 = p99 = p100 = _percentile


Scalars: TypeAlias = "Description[np.intp, Floating, Number]"
Arrays: TypeAlias = "Description[NDArray[np.intp], NDArray[Floating], NDArray[Number]]"


def as_names(stats: Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
    if not isinstance(stats, Iterable):
        raise TypeError(f"stats must be a sequence of names, not {stats!r}")
    names = (stats,) if isinstance(stats, str) else tuple(stats)
    for name in names:
        if name not in known:
            raise ValueError(f"stats has {name!r}; {why_not(name, known)}")
    if not names or len(set(names)) < len(names):
        raise ValueError(f"stats must name at least one statistic, and each once, not {names}")
    return tuple(map(str, names))


def why_not(name: Any, known: Sequence[str]) -> str:
    if isinstance(name, str) and name in STATISTICS and STATISTICS[name].question:
        return "it needs all the values at once, and a stream keeps only a few numbers"
    listed = [each for each in known if STATISTICS[each] not in PERCENTILES]
    return f"the valid names are {', '.join(listed)}" + ", and p0 to p100" * (listed != [*known])


def description(names: tuple[str, ...], results: Iterable[Any]) -> Description[Any, Any, Any]:
    return description_type(names)(*results)


description.__module__ = "ndreduce._describe"  # where every release looks for it


@lru_cache(CACHED_PLANS)
def description_type(names: tuple[str, ...]) -> Callable[..., Description[Any, Any, Any]]:
    def pickled(results: Iterable[Any]) -> tuple[Any, ...]:
        return description, (names, tuple(results))

    fields = namedtuple("Description", names)  # type: ignore[misc]
    return type("Description", (fields,), {"__slots__": (), "__reduce__": pickled})
