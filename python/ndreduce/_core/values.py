"""What a statistic is taken of, and the ways to prepare it on a tape."""

from typing import NamedTuple

import numpy as np

from .dtypes import BOOL, DType, real, widest
from .tape import Instruction, Tape


class Values(NamedTuple):
    """The numbers are a tape's."""

    data: int
    where: int | None = None
    skipna: bool = False
    initial: tuple[int | None, int | None] = (None, None)  # inputs: real and imaginary part
    others: tuple[int, ...] = ()  # further planes, for a reducer that takes pairs or weights


def load_values(tape: Tape, dtype: DType, skipna: bool, masked: bool) -> Values:
    return Values(tape.load(dtype), tape.load(BOOL) if masked else None, skipna)


def without_nan(tape: Tape, values: Values) -> Values:
    """Turn `skipna` into a mask, for values that will be transformed before they are reduced."""
    if not values.skipna or tape.dtype(values.data).kind not in "fc":
        return values
    present = tape.call(np.equal, values.data, values.data)
    if values.where is not None:
        present = tape.call(np.logical_and, present, values.where)
    return values._replace(where=present, skipna=False)


def part(tape: Tape, values: Values, number: int) -> Values:
    """Of complex values: 0 is the real part, and 1 the imaginary. NaN in either is a gap."""
    values = without_nan(tape, values)
    data = tape.add(Instruction("part", (values.data,), real(tape.dtype(values.data)), number))
    return values._replace(data=data, initial=(values.initial[number], None))


def real_part(tape: Tape, values: Values) -> Values:
    return part(tape, values, 0) if tape.dtype(values.data).kind == "c" else values


def magnitude(tape: Tape, values: Values) -> Values:
    """That of complex values. Real ones keep their signs, which a reducer drops at less cost."""
    dtype = tape.dtype(values.data)
    if dtype.kind != "c":
        return values
    values = without_nan(tape, values)
    return values._replace(data=tape.call(np.absolute, tape.cast(values.data, widest(dtype))))


def truth(tape: Tape, values: Values) -> Values:
    """Whether each value is nonzero. The kernels find that out for real values with no gaps."""
    values = without_nan(tape, values)
    if values.where is None and tape.dtype(values.data).kind != "c":
        return values
    return values._replace(data=tape.cast(values.data, BOOL))
