"""What a stream knows of its batches."""

from typing import NamedTuple

import numpy as np

from .._core.dtypes import DType
from .states import States, has_position, merge, positions, shape_of


class Summary(NamedTuple):
    """All that is known of some batches. It is never changed, only replaced."""

    states: States
    dtype: DType  # that the batches promote to
    axes: tuple[int, ...] | None  # counted from the front
    filled: bool  # empty batches have no say in the dtype


def joined(old: Summary, new: Summary) -> Summary:
    old_shape, new_shape = shape_of(old.states), shape_of(new.states)
    if (old_shape, old.axes) != (new_shape, new.axes):
        raise ValueError(
            f"batches with results of shape {new_shape} (over axes {new.axes}) do not fit "
            f"those so far, of shape {old_shape} (over axes {old.axes})"
        )
    if not (old.filled and new.filled):
        return new if new.filled else old
    if (old.dtype.kind == "c") != (new.dtype.kind == "c"):
        raise ValueError(f"batches of {new.dtype} do not fit those so far, of {old.dtype}")
    states = merge(renumbered(old.states, 0), renumbered(new.states, 1))
    return Summary(states, np.result_type(old.dtype, new.dtype), old.axes, True)


def renumbered(states: States, position: int) -> States:
    """With all its values at one position. A stream needs only to know which came earlier."""
    if not any(map(has_position, states)):
        return states
    copies = {key: array.copy() for key, array in states.items() if has_position(key)}
    for column in positions(copies):
        np.copyto(column, position, where=np.isfinite(column))
    return states | copies
