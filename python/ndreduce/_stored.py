"""The stored form of an Accumulator (docs/streams.md). Every later release must read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _engine
from ._states import reducer_of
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
            "shape": summary.states.shape,
            "reduced": len(summary.axes or ()),
            "filled": summary.filled,
            "states": {
                key: column.astype(NUMBERS).tobytes() for key, column in columns(summary.states)
            },
        }
    return stored


def columns(states: Array) -> Iterator[tuple[str, Array]]:
    for field in states.dtype.names or ():
        for number, name in enumerate(_engine.field_names(reducer_of(field))):
            yield f"{field}.{name}", states[field][..., number]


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


def read_dtype(summary: dict[str, Any]) -> DType:
    dtype: DType = np.dtype(summary["dtype"])
    if not has_kernel(dtype) or dtype.name != summary["dtype"]:
        raise ValueError(f"its dtype is {summary['dtype']!r}")
    return dtype


def read_states(summary: dict[str, Any], dtype: DType) -> Array:
    shape = tuple(summary["shape"])
    stored = {
        key: np.frombuffer(data, NUMBERS).reshape(shape) for key, data in summary["states"].items()
    }
    if set(stored) != {key for key, _ in columns(np.empty((), dtype))}:
        raise ValueError("its states do not go with its statistics")
    states = np.empty(shape, dtype)
    for key, column in columns(states):
        values = column[...] = stored[key]
        if key.endswith(".count") and not np.all((values >= 0) & (np.floor(values) == values)):
            raise ValueError(f"{key} is not a count")
        if key.endswith(".scale") and not np.isin(np.frexp(values)[0], (0, 0.5)).all():
            raise ValueError(f"{key} is not a power of two")
    return states
