"""What a statistic is taken of, and the ways to prepare it on a tape."""

from typing import NamedTuple

import numpy as np

from .dtypes import BOOL, FLOAT64, DType, real, widest
from .masks import load_mask
from .tape import Instruction, Tape


class Planes(NamedTuple):
    """What a plan knows of the inputs that follow the values and their mask."""

    partner: DType | None = None  # the second variable of a pair
    weights: DType | None = None
    wide: bool = True  # there may be integers that float64 cannot hold, which take a slower way
    positive: bool = False  # no weight is zero
    unchecked: bool = False  # the weights are traced, so the plan must check them


ALONE = Planes()


class Values(NamedTuple):
    """The numbers are a tape's."""

    data: int
    where: int | None = None
    skipna: bool = False
    initial: tuple[int | None, int | None] = (None, None)  # inputs: real and imaginary part
    others: tuple[int, ...] = ()  # further planes for the reducer
    weights: int | None = None  # float64; `lower` makes a plane or a mask of them
    planes: Planes = ALONE


def load_values(
    tape: Tape, dtype: DType, skipna: bool, mask: DType | None, planes: Planes = ALONE
) -> Values:
    """The inputs are the values, and then any mask, partner and weights."""
    data, where = tape.load(dtype), None if mask is None else load_mask(tape, mask)
    others = () if planes.partner is None else (tape.load(planes.partner),)
    weights = None if planes.weights is None else tape.cast(tape.load(planes.weights), FLOAT64)
    return Values(data, where, skipna, others=others, weights=weights, planes=planes)


def planes_of(tape: Tape, values: Values) -> tuple[int, ...]:
    """What a reducer reads. One with several planes takes only numbers of 64 bits."""
    if not values.others:
        return (values.data,)

    def widened(plane: int) -> int:
        dtype = tape.dtype(plane)
        stays = values.planes.wide and dtype.kind in "iu" and dtype.itemsize == 8
        return plane if stays else tape.cast(plane, FLOAT64)

    return tuple(map(widened, (values.data, *values.others)))


def only(tape: Tape, values: Values, present: int) -> Values:
    if values.where is not None:
        present = tape.call(np.logical_and, present, values.where)
    return values._replace(where=present)


def without_nan(tape: Tape, values: Values) -> Values:
    """Turn `skipna` into a mask, for values that will be transformed before they are reduced."""
    if not values.skipna or tape.dtype(values.data).kind not in "fc":
        return values
    return only(tape, values, tape.call(np.equal, values.data, values.data))._replace(skipna=False)


def without_weightless(tape: Tape, values: Values) -> Values:
    if values.weights is None or values.planes.positive:
        return values
    return only(tape, values, tape.cast(values.weights, BOOL))


def times_root_of_weight(tape: Tape, values: Values) -> Values:
    """Their squares are then weighted. What is masked is replaced first, lest it overflow."""
    assert values.weights is not None
    root = tape.call(np.sqrt, tape.call(np.absolute, values.weights))  # they may be unchecked
    data = tape.cast(values.data, FLOAT64)
    if values.where is not None:
        data = tape.add(Instruction("select", (values.where, data, root), FLOAT64))
    return values._replace(data=tape.call(np.multiply, data, root))


def bad_weights(tape: Tape, weights: int) -> Values:
    """True for those that are negative, NaN or infinite."""
    not_own_size = tape.call(np.not_equal, weights, tape.call(np.absolute, weights))
    return Values(tape.call(np.logical_or, not_own_size, tape.call(np.isinf, weights)))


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
