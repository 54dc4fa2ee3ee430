"""The faults of all the blocks are kept, so that a step reports them once, as it does in memory."""

from collections.abc import Sequence
from typing import Any

from .._ops.lines.axes import Selecting
from .._ops.lines.long_slices import conclude
from .._ops.reduce.plans import Reducing
from .._ops.steps import Step


class Faults:
    def __init__(self, step: Step) -> None:
        self.step, self.found = step, 0

    def add(self, faults: int) -> None:
        self.found |= faults

    def postpone(self, results: list[Any], faults: int) -> list[Any]:
        self.add(faults)
        return results

    def quiet_step(self) -> Step:
        """The one to run on each block."""
        if isinstance(self.step, Reducing):
            return self.step._replace(conclude=self.postpone)
        if isinstance(self.step, Selecting):
            return self.step._replace(report=self.add)
        return self.step

    def concluded(self, results: Sequence[Any]) -> Sequence[Any]:
        """From those of the quiet step, for the whole array."""
        if isinstance(self.step, Reducing):
            return self.step.conclude([*results], self.found)
        if isinstance(self.step, Selecting):
            conclude(self.found, self.step.report)
        return results
