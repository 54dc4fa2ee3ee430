"""What a stream knows of its batches."""

import reprlib
from typing import Any, NamedTuple

import numpy as np

from .._core.dtypes import DType
from .._ops.reduce.states import States, has_position, merge, positions
from .weighting import with_unit_weights

# What batches have said of themselves, by name. What one leaves unsaid goes with anything.
Tags = dict[str, Any]
UNIT = "unit"  # which results get; None for plain numbers


class Summary(NamedTuple):
    """All that is known of some batches. It is never changed, only replaced."""

    states: States
    dtypes: frozenset[DType]  # of the batches: promoting them in pairs would depend on their order
    axes: tuple[int, ...] | None  # counted from the front
    filled: bool  # empty batches have no say in the dtype
    weighted: bool  # its states are those of the reducers that take weights
    tags: Tags

    @property
    def dtype(self) -> DType:
        return np.result_type(*sorted(self.dtypes, key=lambda dtype: dtype.num))


def check_fit(old: Summary, new: Summary) -> None:
    """Of the states, it needs only their shape."""
    old_shape, new_shape = old.states.shape, new.states.shape
    if (old_shape, old.axes) != (new_shape, new.axes):
        raise ValueError(
            f"batches with results of shape {new_shape} (over axes {new.axes}) do not fit "
            f"those so far, of shape {old_shape} (over axes {old.axes})"
        )
    if not (old.filled and new.filled):
        return
    for name in old.tags.keys() & new.tags.keys():
        if not is_same(old.tags[name], new.tags[name]):
            raise ValueError(
                f"batches with the {name} {reprlib.repr(new.tags[name])} do not fit those so far, "
                f"with {reprlib.repr(old.tags[name])}"
            )
    if old.dtypes != new.dtypes and (old.dtype.kind == "c") != (new.dtype.kind == "c"):
        raise ValueError(f"batches of {new.dtype} do not fit those so far, of {old.dtype}")


def joined(old: Summary | None, new: Summary) -> Summary:
    if old is None:
        return new
    check_fit(old, new)
    if not (old.filled and new.filled):
        return new if new.filled else old
    weighted = old.weighted or new.weighted
    earlier, later = (
        each.states if each.weighted == weighted else with_unit_weights(each.states)
        for each in (old, new)
    )
    states = merge(at_one_position(earlier, 0), at_one_position(later, 1))
    return Summary(states, old.dtypes | new.dtypes, old.axes, True, weighted, old.tags | new.tags)


def is_same(first: Any, second: Any) -> bool:
    return (first is None) == (second is None) and bool(first == second)


def at_one_position(states: States, position: int) -> States:
    """With all its values at one position. A stream needs only to know which came earlier."""
    copies = {key: table.copy() for key, table in states.tables.items() if has_position(key)}
    for column in positions(states._replace(tables=copies)):
        np.copyto(column, position, where=np.isfinite(column))
    return states._replace(tables=states.tables | copies)
