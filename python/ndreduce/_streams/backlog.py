"""Batches that are small beside their states, such as single frames, wait to be reduced together.

Reading and writing every state for each would take many times as long as reading the batch.
"""

import math
from typing import NamedTuple

import numpy as np

from .._core.dtypes import Array, for_loading
from .._ops.reduce.states import StatePlan, squeezed
from .summaries import Summary, check_fit

FEWEST, MOST = 4, 64  # batches in a backlog
FEWEST_RESULTS = 1024  # below which the states cost less than the call


class Backlog(NamedTuple):
    """The batches that one has are never changed, so it can be read while another grows from it."""

    outline: Summary  # of each batch, with no states yet
    plan: StatePlan
    axes: tuple[int, ...]
    room: Array  # the batches, along a first axis
    used: int = 0

    def takes(self, outline: Summary, batch: Array) -> bool:
        """Raises ValueError if it does not even go with the others."""
        check_fit(self.outline, outline)
        alike = (batch.shape, for_loading(batch.dtype)) == (self.room.shape[1:], self.room.dtype)
        return (
            alike and outline.tags.keys() == self.outline.tags.keys() and self.used < len(self.room)
        )

    def followed_by(self, batch: Array) -> "Backlog":
        self.room[self.used] = batch
        return self._replace(used=self.used + 1)

    def summary(self) -> Summary:
        axes = (0, *(axis + 1 for axis in self.axes))
        states = self.plan.summarise((self.room[: self.used],), axes)
        return self.outline._replace(states=squeezed(states, axes))


def capacity(plan: StatePlan, outline: Summary, batch: Array) -> int:
    """As many as take twice the memory of the states; or 0, if waiting would not pay."""
    results = math.prod(outline.states.shape)
    if results < FEWEST_RESULTS or not batch.size or batch.ndim > 32:
        return 0
    count = min(2 * results * plan.state_bytes // batch.nbytes, MOST)
    return count if count >= FEWEST else 0


def new_backlog(plan: StatePlan, outline: Summary, axes: tuple[int, ...], batch: Array) -> Backlog:
    room = np.empty((capacity(plan, outline, batch), *batch.shape), for_loading(batch.dtype))
    return Backlog(outline, plan, axes, room)
