"""A plan in two steps: from values to states, which can be kept and merged, and on to results.

Once made, states are not changed.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ... import _native
from ..._core.dtypes import FLOAT64, Array
from ..._core.faults import DIVIDED
from ..._core.tape import Instruction, Project, Tape
from .plans import CACHED_PLANS, Plan, compile_tape


class States(NamedTuple):
    """The outputs are flat, since an axis for the fields could be one more than NumPy allows."""

    shape: tuple[int, ...]  # of the outputs
    tables: dict[str, Array]  # for each reducer: float64, with a contiguous row for each field


def reducer_of(key: str) -> str:
    """A key is the name of its reducer, with a prime for each earlier use of the same one."""
    return key.rstrip("'")


@cache
def fields_of(key: str) -> dict[str, str]:
    """The role of each field, by its name."""
    return _native.fields(reducer_of(key))


@cache
def has_position(key: str) -> bool:
    return "position" in fields_of(key).values()


def columns(states: States) -> Iterator[tuple[str, str, Array]]:
    """The key, name and a view of each field."""
    for key, array in states.tables.items():
        for number, field in enumerate(fields_of(key)):
            yield key, field, array[number].reshape(states.shape)


def positions(states: States) -> list[Array]:
    """A view of each field that is a flat position along the reduced axes, or +inf for none."""
    return [column for key, field, column in columns(states) if fields_of(key)[field] == "position"]


def relocate(index: Array, block: Sequence[slice], shape: Sequence[int]) -> None:
    """Turn flat positions in a block into flat positions in an array of that shape."""
    found = np.isfinite(index)
    if found.any():
        local = np.unravel_index(index[found].astype(np.intp), [x.stop - x.start for x in block])
        places = [each + cut.start for each, cut in zip(local, block, strict=True)]
        index[found] = np.ravel_multi_index(places, shape)


def squeezed(states: States, axes: tuple[int, ...]) -> States:
    return states._replace(shape=tuple(n for i, n in enumerate(states.shape) if i not in axes))


def merge(total: States, *others: States, spare: States | None = None) -> States:
    """`spare` takes the result. It may be one of the first two, if nothing else has seen that."""
    tables = total.tables.items()
    merged = spare.tables if spare else {key: np.empty(each.shape, FLOAT64) for key, each in tables}
    for other in others:
        for key, out in merged.items():
            _native.combine_stored(reducer_of(key), total.tables[key].T, other.tables[key].T, out.T)
        total = States(total.shape, merged)
    return total


class StatePlan:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.keys: dict[int, str] = {}  # by the instruction that reduces
        for i, instruction in enumerate(plan.tape.instructions):
            if instruction.operation == "reduce":
                earlier = sum(
                    reducer_of(key) == instruction.detail.reducer for key in self.keys.values()
                )
                self.keys[i] = instruction.detail.reducer + "'" * earlier
        self.programs = [
            compile_tape(self.state_tape(initial), c_order=True) for initial in (False, True)
        ]

    def state_tape(self, initial: bool) -> Tape:
        tape = Tape()
        tape.inputs = self.plan.tape.inputs
        numbers: dict[int, int] = {}
        for i, instruction in enumerate(self.plan.tape.instructions):
            if instruction.operation == "reduce" and not initial:
                instruction = instruction._replace(detail=instruction.detail._replace(initial=None))
            if instruction.operation != "project":
                arguments = tuple(numbers[argument] for argument in instruction.arguments)
                numbers[i] = tape.add(instruction._replace(arguments=arguments))
        for i, key in self.keys.items():
            for number in range(len(fields_of(key))):
                tape.add(Instruction("project", (numbers[i],), FLOAT64, Project(number, DIVIDED)))
        return tape

    @property
    def state_bytes(self) -> int:
        """Of all the states of one output."""
        return sum(len(fields_of(key)) for key in self.keys.values()) * FLOAT64.itemsize

    def allocate(self, shape: tuple[int, ...]) -> States:
        size, keys = math.prod(shape), self.keys.values()
        return States(shape, {key: np.empty((len(fields_of(key)), size), FLOAT64) for key in keys})

    def blank(self, shape: tuple[int, ...]) -> States:
        """The states of no values."""
        nothing = tuple(np.empty(0, dtype) for dtype in self.plan.tape.inputs)
        tables = self.summarise(nothing, (0,)).tables.items()
        return States(shape, {key: table.repeat(math.prod(shape), 1) for key, table in tables})

    def summarise(
        self, arrays: tuple[Array, ...], axes: tuple[int, ...], initial: bool = True
    ) -> States:
        """The states of arrays that broadcast against the first. Reduced axes stay, as length 1."""
        shape = tuple(1 if axis in axes else n for axis, n in enumerate(arrays[0].shape))
        states = self.allocate(shape)
        out = tuple(column for _, _, column in columns(states))
        _, _, faults = _native.sweep(self.programs[initial], arrays, axes, True, 0, out, ())
        if faults:
            _native.give_errors("reduce", faults)
        return states

    def project(self, states: States, parameter: float) -> tuple[list[Any], int]:
        """As Plan.run."""
        outputs, faults = [], 0
        for i in self.plan.tape.results():
            instruction = self.plan.tape.instructions[i]
            (source,) = instruction.arguments
            reduce, key = self.plan.tape.instructions[source].detail, self.keys[source]
            output, found = _native.project_stored(
                reduce, states.tables[key].T, instruction.detail, instruction.dtype, parameter
            )
            outputs.append(output.reshape(states.shape)[()])
            faults |= found
        return self.plan.finish(outputs), faults


@lru_cache(CACHED_PLANS)
def state_plan(plan: Plan) -> StatePlan:
    return StatePlan(plan)
