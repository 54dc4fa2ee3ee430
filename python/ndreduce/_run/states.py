"""A plan in two halves: from values to states, which can be kept and merged, and on to results.

States hold a float64 array for each reducer, of shape (fields, *outputs). Each field is contiguous,
as in the kernels. Once made, states are not changed.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import FLOAT64, Array
from .._core.faults import DIVIDED
from .._core.tape import Instruction, Project, Tape
from .plans import CACHED_PLANS, Plan, compile_tape

States = dict[str, Array]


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


def shape_of(states: States) -> tuple[int, ...]:
    """That of the outputs."""
    return tuple(next(iter(states.values())).shape[1:])


def columns(states: States) -> Iterator[tuple[str, str, Array]]:
    """The key, name and a view of each field."""
    for key, array in states.items():
        for number, field in enumerate(fields_of(key)):
            yield key, field, array[number, ...]


def positions(states: States) -> list[Array]:
    """A view of each field that is a flat position along the reduced axes, or +inf for none."""
    return [column for key, field, column in columns(states) if fields_of(key)[field] == "position"]


def squeezed(states: States, axes: tuple[int, ...]) -> States:
    return {key: array.squeeze(tuple(1 + i for i in axes)) for key, array in states.items()}


def table(array: Array) -> Array:
    """One reducer's states as the engine takes them. It is a view, if they are contiguous."""
    return array.reshape(len(array), -1).T


def merge(total: States, *others: States) -> States:
    merged = {key: np.empty(array.shape, FLOAT64) for key, array in total.items()}
    for other in others:
        for key, out in merged.items():
            _native.combine_stored(reducer_of(key), *map(table, (total[key], other[key], out)))
        total = merged
    return total


class Halves:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.keys: dict[int, str] = {}  # by the instruction that reduces
        for i, instruction in enumerate(plan.tape.instructions):
            if instruction.operation == "reduce":
                earlier = sum(
                    reducer_of(key) == instruction.detail.reducer for key in self.keys.values()
                )
                self.keys[i] = instruction.detail.reducer + "'" * earlier
        self.programs = [compile_tape(self.state_tape(initial), c_order=True) for initial in (False, True)]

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

    def allocate(self, shape: tuple[int, ...]) -> States:
        return {key: np.empty((len(fields_of(key)), *shape), FLOAT64) for key in self.keys.values()}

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
                reduce, table(states[key]), instruction.detail, instruction.dtype, parameter
            )
            outputs.append(output.reshape(shape_of(states))[()])
            faults |= found
        return self.plan.finish(outputs), faults


@lru_cache(CACHED_PLANS)
def halves(plan: Plan) -> Halves:
    return Halves(plan)
