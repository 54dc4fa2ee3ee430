"""A plan in two halves: from values to states, which can be kept and merged, and on to results.

States are a structured array with an element for each output and a field for each reducer.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from . import _engine
from ._plans import CACHED_PLANS, Plan, compile_tape
from ._tape import Step, Tape
from ._types import FLOAT64, Array


def reducer_of(field: str) -> str:
    """A field is named after its reducer, with a prime for each earlier use of the same one."""
    return field.rstrip("'")


def table(states: Array, field: str) -> Array:
    """One reducer's states as the engine takes them. It is a view, if they are contiguous."""
    return states[field].reshape(-1, *states.dtype[field].shape)


def merge(first: Array, second: Array, out: Array | None = None) -> Array:
    """`out` must be contiguous, and may be one of the others."""
    out = np.empty(first.shape, first.dtype) if out is None else out
    for field in first.dtype.names or ():
        tables = (table(states, field) for states in (first, second, out))
        _engine.combine_stored(reducer_of(field), *tables)
    return out


class Halves:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.fields: dict[int, str] = {}  # by the step that reduces
        for i, step in enumerate(plan.tape.steps):
            if step.operation == "reduce":
                earlier = sum(reducer_of(field) == step.detail[0] for field in self.fields.values())
                self.fields[i] = step.detail[0] + "'" * earlier
        self.dtype = np.dtype(
            [
                (field, FLOAT64, (len(_engine.field_names(reducer_of(field))),))
                for field in self.fields.values()
            ]
        )
        self.programs = [compile_tape(self.state_tape(initial)) for initial in (False, True)]

    def state_tape(self, initial: bool) -> Tape:
        tape = Tape()
        tape.inputs = self.plan.tape.inputs
        numbers: dict[int, int] = {}
        for i, step in enumerate(self.plan.tape.steps):
            if step.operation == "reduce" and not initial:
                step = step._replace(detail=(*step.detail[:2], None))
            if step.operation != "project":
                arguments = tuple(numbers[argument] for argument in step.arguments)
                numbers[i] = tape.add(step._replace(arguments=arguments))
        for i, field in self.fields.items():
            for number in range(self.dtype[field].shape[0]):
                tape.add(Step("project", (numbers[i],), FLOAT64, (number, False)))
        return tape

    def summarise(
        self, arrays: tuple[Array, ...], axes: tuple[int, ...], initial: bool = True
    ) -> Array:
        """The states of arrays that broadcast against the first. Reduced axes stay, as length 1."""
        shape = tuple(1 if axis in axes else n for axis, n in enumerate(arrays[0].shape))
        states = np.empty(shape, self.dtype)
        columns = tuple(
            states[field][..., number]
            for field in self.fields.values()
            for number in range(self.dtype[field].shape[0])
        )
        _, _, faults = self.programs[initial].run(arrays, axes, True, 0, columns)
        if faults:
            _engine.give_errors("reduce", faults)
        return states

    def project(self, states: Array, ddof: float) -> tuple[list[Any], int]:
        """As Plan.run."""
        outputs, faults = [], 0
        for i in self.plan.tape.results():
            step = self.plan.tape.steps[i]
            field = self.fields[step.arguments[0]]
            output, found = _engine.project_stored(
                reducer_of(field), table(states, field), step.detail, step.dtype, ddof
            )
            outputs.append(output.reshape(states.shape)[()])
            faults |= found
        return self.plan.finish(outputs), faults


@lru_cache(CACHED_PLANS)
def halves(plan: Plan) -> Halves:
    return Halves(plan)
