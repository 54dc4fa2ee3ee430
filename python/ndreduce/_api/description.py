"""The names that describe takes, and the named tuple that it gives.

A type checker cannot read the table, so Name and Description repeat its names. A test checks that.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Generic, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._run.plans import CACHED_PLANS
from .signatures import Floating, Number

# fmt: off
Name: TypeAlias = Literal[
    "count", "sum", "mean", "var", "std", "min", "max", "argmin", "argmax", "skew", "kurtosis",
    "first", "last", "logsumexp", "norm",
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

    _fields: tuple[str, ...]
    _asdict: Callable[[], dict[str, Value]]


Scalars: TypeAlias = "Description[np.intp, Floating, Number]"
Arrays: TypeAlias = "Description[NDArray[np.intp], NDArray[Floating], NDArray[Number]]"


def as_names(stats: Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
    if not isinstance(stats, Iterable):
        raise TypeError(f"stats must be a sequence of names, not {stats!r}")
    names = (stats,) if isinstance(stats, str) else tuple(stats)
    for name in names:
        if name not in known:
            raise ValueError(f"stats has {name!r}; the valid names are {', '.join(known)}")
    if not names or len(set(names)) < len(names):
        raise ValueError(f"stats must name at least one statistic, and each once, not {names}")
    return tuple(map(str, names))


def description(names: tuple[str, ...], results: Iterable[Any]) -> Description[Any, Any, Any]:
    return description_type(names)(*results)


description.__module__ = "ndreduce._describe"  # where every release looks for it


@lru_cache(CACHED_PLANS)
def description_type(names: tuple[str, ...]) -> Callable[..., Description[Any, Any, Any]]:
    def pickled(results: Iterable[Any]) -> tuple[Any, ...]:
        return description, (names, tuple(results))

    fields = namedtuple("Description", names)  # type: ignore[misc]
    return type("Description", (fields,), {"__slots__": (), "__reduce__": pickled})
