"""The stored form of an Accumulator, which every later release must read.

docs/reference/topics/streams.md describes it.
The format says which states there are, and the plan follows it. Format 1 is the tables below, which
must never change. Format 2 is for any other statistic: it adds the state of the row's own reducer,
with the fields that the kernel declares. It is also for weights, with which the reducers that take
them stand in for the others.
"""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

from .._core.dtypes import Array, Axis, DType
from .._core.operand import Signature
from .._core.originals import NUMPY
from .._core.table.operation import Finish, Operation, Part, parts_of
from .._core.table.sharing import serving
from .._core.table.statistics import rows_of
from .._ops.reduce.plans import CACHED_PLANS
from .._ops.reduce.rows import plan_parts, with_count
from .._ops.reduce.states import StatePlan, States, columns, fields_of, reducer_of, state_plan
from .summaries import UNIT, Summary, Tags

VERSION = 2
NUMBERS = "<f8"
DTYPES = {dtype.name: dtype for dtype in map(np.dtype, "?bBhHiIqQlLefdFD")}

# Format 1: the state that each statistic keeps. See kept_states for the count.
KEPT = {
    "count": None,
    **dict.fromkeys(("sum", "mean"), "sum"),
    **dict.fromkeys(("var", "std"), "variance"),
    **dict.fromkeys(("skew", "kurtosis"), "shape"),
    "min": "min",
    "max": "max",
}

# Format 1: the fields of each state in order, with the roles that say which values are valid.
EXTREME = {"count": "count", "high": "value", "low": "value"}
VARIANCE = {"count": "count", "scale": "scale"} | dict.fromkeys(
    ("pivot", "pivot_low", "first", "first_low", "second", "second_low"), "value"
)
FIELDS = {
    "sum": {"count": "count", "high": "value", "low": "value", "scale": "scale_or_zero"},
    "variance": VARIANCE,
    "shape": VARIANCE | {"third": "value", "fourth": "value"},
    "min": EXTREME,
    "max": EXTREME,
}


def kept_states(names: tuple[str, ...]) -> set[str]:
    """Those of format 1. There is always one with a true count, which an extreme lacks."""
    kept = {state for name in names if (state := KEPT.get(name))}
    if "shape" in kept:
        return kept - {"variance"}
    return kept if "variance" in kept else kept | {"sum"}


def version_for(names: tuple[str, ...], weighted: bool) -> int:
    """The oldest that will do, so that older releases read all that they can."""
    return 1 if KEPT.keys() >= set(names) and not weighted else 2


@lru_cache(CACHED_PLANS)
def plan_stream(
    names: tuple[str, ...], signature: Signature, skipna: bool
) -> tuple[StatePlan, tuple[Part, ...], list[Finish]]:
    """A plan with the states of the format, the parts that it gives, and a finish for each name."""
    parts, finishes = parts_of(Operation(rows_of(names)), signature)
    kept = kept_states(tuple(row.name for row, _ in parts))
    older = [part for part in with_count(parts) if part.row.name in KEPT]
    # In a fixed order, since that decides the keys of two states of one reducer.
    newer = sorted((part for part in parts if part not in older), key=lambda part: part.row.name)
    reducers = [serving(row.reducer, kept, row.borrows) for row, _ in older]
    reducers += [row.reducer for row, _ in newer]
    plan = plan_parts(planned := (*older, *newer), signature, skipna, tuple(reducers))
    return state_plan(plan), planned, finishes


def entries(states: States) -> Iterator[tuple[str, str, Array]]:
    """The stored name, the role and a view of each field, in the stored order."""
    views = {(key, field): column for key, field, column in columns(states)}
    for key in states.tables:
        for field, role in (FIELDS.get(reducer_of(key)) or fields_of(key)).items():
            yield f"{key}.{field}", role, views[key, field]


def write(
    axis: Axis, names: tuple[str, ...], skipna: bool, summary: Summary | None
) -> dict[str, Any]:
    stored: dict[str, Any] = {
        "version": version_for(names, summary is not None and summary.weighted),
        "axis": axis,
        "stats": names,
        "skipna": skipna,
        "summary": None,
    }
    if summary is not None:
        stored["summary"] = {
            "dtype": summary.dtype.name,
            "shape": summary.states.shape,
            "reduced": len(summary.axes or ()),
            "filled": summary.filled,
            "states": {
                name: column.astype(NUMBERS).tobytes()
                for name, _, column in entries(summary.states)
            },
        }
        if summary.weighted:
            stored["summary"]["weighted"] = True
        if len(summary.dtypes) > 1:  # a reader that does not know this key can do without it
            stored["summary"]["dtypes"] = tuple(sorted(dtype.name for dtype in summary.dtypes))
        if summary.tags:
            stored["summary"]["tags"] = dict(summary.tags)
    return stored


@contextmanager
def reading(stored: Any) -> Iterator[None]:
    """Checks the version, and turns whatever goes wrong inside into one clear error."""
    version = stored.get("version") if isinstance(stored, dict) else None
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"this Accumulator was stored in format {version}, and this ndreduce reads formats up "
            f"to {VERSION}; upgrade ndreduce"
        )
    try:
        if type(version) is not int or version < 1:
            raise ValueError("it has no valid version")
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ValueError(f"this stored Accumulator is malformed: {error!r}") from None


def check_version(stored: dict[str, Any], names: tuple[str, ...]) -> None:
    if stored["version"] < version_for(names, False):
        raise ValueError(f"format {stored['version']} does not have the statistics {names}")


def read_flag(stored: dict[str, Any], name: str) -> bool:
    if type(stored[name]) is not bool:
        raise ValueError(f"{name} is {stored[name]!r}")
    return bool(stored[name])


def read_weighted(stored: dict[str, Any]) -> bool:
    weighted = "weighted" in stored["summary"] and read_flag(stored["summary"], "weighted")
    if stored["version"] < version_for((), weighted):
        raise ValueError(f"format {stored['version']} does not have weights")
    return weighted


def read_dtype(name: Any) -> DType:
    if not isinstance(name, str) or name not in DTYPES:
        raise ValueError(f"it has the dtype {name!r}")
    return DTYPES[name]


def read_dtypes(summary: dict[str, Any]) -> frozenset[DType]:
    """Those of the batches."""
    dtypes = frozenset(map(read_dtype, summary.get("dtypes", [summary["dtype"]])))
    if len({dtype.kind == "c" for dtype in dtypes}) != 1:
        raise ValueError("its dtypes must be all real or all complex")
    return dtypes


def read_tags(summary: dict[str, Any]) -> Tags:
    """A unit of None says that the batches had none. An absent one says nothing."""
    tags = summary.get("tags", {})
    for name, tag in tags.items():
        plain = isinstance(tag, str) or (isinstance(tag, list) and {*map(type, tag)} <= {str})
        if not isinstance(name, str) or not (is_unit(tag) if name == UNIT else plain):
            raise ValueError(f"it has {tag!r} as its {name}")
    return dict(tags)


def is_unit(unit: Any) -> bool:
    return unit is None or any(hasattr(1.0 * unit, name) for name in ("unit", "units"))


def read_states(summary: dict[str, Any], plan: StatePlan) -> States:
    shape = tuple(map(operator.index, summary["shape"]))
    stored = {
        name: np.frombuffer(data, NUMBERS).reshape(shape)
        for name, data in summary["states"].items()
    }
    if set(stored) != {name for name, _, _ in entries(plan.allocate(()))}:
        raise ValueError("its states do not go with its statistics")
    states = plan.allocate(shape)
    for name, role, column in entries(states):
        column[...] = stored[name]
        if not NUMPY.all(is_possible(role, column)):
            raise ValueError(f"{name} has an impossible value")
        if role == "count" and column.any() and not summary["filled"]:
            raise ValueError("it has counted values, but is marked as empty")
    return states


@np.errstate(invalid="ignore")  # damage can make a signalling NaN
def is_possible(role: str, values: Array) -> Any:
    match role:
        case "count":
            return (values < 2.0**63) & is_possible("position", values)
        case "position":  # +inf where there is none
            return (values >= 0) & (np.floor(values) == values)
        case "scale":  # a power of two
            return np.frexp(values)[0] == 0.5
        case "scale_or_zero":  # a sum that has met NaN has 0
            return is_possible("scale", values) | (values == 0)
    return True
