"""A tape: the instructions that the engine runs on each tile.

operation  arguments          detail
load                          the number of an input
scalar                        a label; the values are given apart from the inputs, in order
spread     scalar             as a whole tile, which all but `call` need
cast       value
call       values             (a ufunc, the number of its result)
select     condition, yes, no
part       complex value      0 for real, 1 for imaginary
reduce     planes, [where]    a Reduce; the planes are x, [y], [weight]
project    a `reduce`         a Project
store      value

Each `project` and `store` makes one result.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .dtypes import DType, native

NO_REGISTER = -1


class Instruction(NamedTuple):
    operation: str
    arguments: tuple[int, ...]  # earlier instructions
    dtype: DType
    detail: Any = None


class Reduce(NamedTuple):
    reducer: str
    skipna: bool
    initial: int | None  # the number of the input that has an initial value
    parameter: float = 0.0  # of the reducer, such as the order of a norm
    planes: int = 1  # how many arguments are values; one more is a mask


class Project(NamedTuple):
    statistic: str | int  # a name that the reducer knows, or the number of a field of its state
    undefined: int  # what to give with no degrees of freedom (see faults.py)


class Tape:
    """Instructions, each named by its number. One that is added twice is written once."""

    def __init__(self) -> None:
        self.inputs: list[DType] = []
        self.instructions: list[Instruction] = []
        self.numbers: dict[Instruction, int] = {}

    def add(self, instruction: Instruction) -> int:
        if instruction not in self.numbers:
            self.numbers[instruction] = self.append(instruction)
        return self.numbers[instruction]

    def append(self, instruction: Instruction) -> int:
        self.instructions.append(instruction)
        return len(self.instructions) - 1

    def dtype(self, value: int) -> DType:
        return self.instructions[value].dtype

    def cast(self, value: int, dtype: DType) -> int:
        return (
            value if self.dtype(value) == dtype else self.add(Instruction("cast", (value,), dtype))
        )

    def call(self, ufunc: np.ufunc, *values: int) -> int:
        *wanted, result = ufunc.resolve_dtypes((*map(self.dtype, values), None))
        return self.add(
            Instruction("call", tuple(map(self.cast, values, wanted)), result, (ufunc, 0))
        )

    def input(self, dtype: DType) -> int:
        """Declare the next input, and return its number."""
        self.inputs.append(dtype)
        return len(self.inputs) - 1

    def load(self, dtype: DType) -> int:
        return self.cast(self.add(Instruction("load", (), dtype, self.input(dtype))), native(dtype))

    def results(self) -> list[int]:
        """The instructions that make results, in the order in which the engine returns them."""
        return [
            i
            for i, instruction in enumerate(self.instructions)
            if instruction.operation in ("project", "store")
        ]


def assign_registers(instructions: Sequence[Instruction]) -> list[int]:
    """A scratch tile for each value, which is free again after the value's last use."""
    last_use = {
        argument: i
        for i, instruction in enumerate(instructions)
        for argument in instruction.arguments
    }
    registers: list[int] = []
    free: list[int] = []
    count = 0
    for i, instruction in enumerate(instructions):
        if instruction.operation in ("scalar", "reduce", "project", "store"):
            registers.append(NO_REGISTER)
        elif free:
            registers.append(free.pop())
        else:
            registers.append(count)
            count += 1
        for done in {*instruction.arguments, i}:
            if last_use.get(done, i) == i and registers[done] != NO_REGISTER:
                free.append(registers[done])
    return registers
