"""A tape: the steps that the engine takes on each tile. Nothing here is compiled.

operation  arguments          detail
load                          the number of an input
scalar                        a label; the values are given apart from the inputs, in order
spread     scalar             as a whole tile, which all but `call` need
cast       value
call       values             (a ufunc, the number of its result)
select     condition, yes, no
part       complex value      0 for real, 1 for imaginary
reduce     value, [where]     (reducer, skipna, the number of an initial value's input or None)
project    a `reduce` step    (statistic or number of a field, what to give where it is undefined)
store      value

Each `project` and `store` makes one result.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._types import DType

NO_REGISTER = -1


class Step(NamedTuple):
    operation: str
    arguments: tuple[int, ...]  # earlier steps
    dtype: DType
    detail: Any = None


class Tape:
    """Steps, each named by its number. A step that is added twice is written once."""

    def __init__(self) -> None:
        self.inputs: list[DType] = []
        self.steps: list[Step] = []
        self.numbers: dict[Step, int] = {}

    def add(self, step: Step) -> int:
        if step not in self.numbers:
            self.numbers[step] = self.append(step)
        return self.numbers[step]

    def append(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def dtype(self, value: int) -> DType:
        return self.steps[value].dtype

    def cast(self, value: int, dtype: DType) -> int:
        return value if self.dtype(value) == dtype else self.add(Step("cast", (value,), dtype))

    def call(self, ufunc: np.ufunc, *values: int) -> int:
        *wanted, result = ufunc.resolve_dtypes((*map(self.dtype, values), None))
        return self.add(Step("call", tuple(map(self.cast, values, wanted)), result, (ufunc, 0)))

    def input(self, dtype: DType) -> int:
        """Declare the next input, and return its number."""
        self.inputs.append(dtype)
        return len(self.inputs) - 1

    def load(self, dtype: DType) -> int:
        return self.add(Step("load", (), dtype, self.input(dtype)))

    def results(self) -> list[int]:
        """The steps that make results, in the order in which the engine returns them."""
        return [i for i, step in enumerate(self.steps) if step.operation in ("project", "store")]


def assign_registers(steps: Sequence[Step]) -> list[int]:
    """A scratch tile for each value, which is free again after the value's last use."""
    last_use = {argument: i for i, step in enumerate(steps) for argument in step.arguments}
    registers: list[int] = []
    free: list[int] = []
    count = 0
    for i, step in enumerate(steps):
        if step.operation in ("scalar", "reduce", "project", "store"):
            registers.append(NO_REGISTER)
        elif free:
            registers.append(free.pop())
        else:
            registers.append(count)
            count += 1
        for done in {*step.arguments, i}:
            if last_use.get(done, i) == i and registers[done] != NO_REGISTER:
                free.append(registers[done])
    return registers
