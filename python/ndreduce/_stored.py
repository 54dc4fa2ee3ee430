"""The stored form of an Accumulator (docs/streams.md). Every later release must read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from ._states import Halves, States, columns, reducer_of, shape_of
from ._types import Array, Axis, DType, has_kernel

if TYPE_CHECKING:
    from ._accumulator import Summary

VERSION = 1
NUMBERS = "<f8"


def write(
    axis: Axis, names: tuple[str, ...], skipna: bool, summary: "Summary | None"
) -> dict[str, Any]:
    stored: dict[str, Any] = {
        "version": VERSION,
        "axis": axis,
        "stats": names,
        "skipna": skipna,
        "summary": None,
    }
    if summary is not None:
        stored["summary"] = {
            "dtype": summary.dtype.name,
            "shape": shape_of(summary.states),
            "reduced": len(summary.axes or ()),
            "filled": summary.filled,
            "states": {
                f"{key}.{field}": column.astype(NUMBERS).tobytes()
                for key, field, column in columns(summary.states)
            },
        }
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


def read_flag(stored: dict[str, Any], name: str) -> bool:
    if type(stored[name]) is not bool:
        raise ValueError(f"{name} is {stored[name]!r}")
    return bool(stored[name])


def read_dtype(summary: dict[str, Any]) -> DType:
    dtype: DType = np.dtype(summary["dtype"])
    if not has_kernel(dtype) or dtype.name != summary["dtype"]:
        raise ValueError(f"its dtype is {summary['dtype']!r}")
    return dtype


def read_states(summary: dict[str, Any], steps: Halves) -> States:
    shape = tuple(summary["shape"])
    stored = {
        name: np.frombuffer(data, NUMBERS).reshape(shape)
        for name, data in summary["states"].items()
    }
    if set(stored) != {f"{key}.{field}" for key, field, _ in columns(steps.allocate(()))}:
        raise ValueError("its states do not go with its statistics")
    states = steps.allocate(shape)
    for key, field, column in columns(states):
        column[...] = stored[f"{key}.{field}"]
        if not is_possible(reducer_of(key), field, column):
            raise ValueError(f"{key}.{field} has an impossible value")
        if field == "count" and column.any() and not summary["filled"]:
            raise ValueError("it has counted values, but is marked as empty")
    return states


def is_possible(reducer: str, field: str, values: Array) -> bool:
    if field == "count":
        return bool(np.all(np.isfinite(values) & (values >= 0) & (np.floor(values) == values)))
    if field == "scale":  # a power of two; a sum that has met NaN has 0
        return bool(np.all((np.frexp(values)[0] == 0.5) | ((values == 0) & (reducer == "sum"))))
    return True
