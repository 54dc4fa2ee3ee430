"""What a statistic is taken of, and the ways to prepare it on a tape."""

from typing import NamedTuple

import numpy as np

from ..dtypes import BOOL, FLOAT64, is_long, real, widest
from ..masks import load_mask
from ..operand import Signature
from ..tape import Instruction, Tape


class Values(NamedTuple):
    """The numbers are a tape's."""

    data: int
    where: int | None = None
    skipna: bool = False
    initial: tuple[int | None, int | None] = (None, None)  # inputs: real and imaginary part
    others: tuple[int, ...] = ()  # further planes for the reducer
    weights: int | None = None  # float64; `lower` makes a plane or a mask of them
    wide: bool = True  # as in Operand
    positive: bool = False
    condensed: bool = False  # the walk tells zero from nonzero by itself, as that along axes does


def load_values(tape: Tape, signature: Signature, skipna: bool) -> Values:
    """In the order of Operand.arrays."""
    dtype, mask, partner, weights, wide, positive, *_ = signature
    return Values(
        tape.load(dtype),
        None if mask is None else load_mask(tape, mask),
        skipna,
        others=() if partner is None else (tape.load(partner),),
        weights=None if weights is None else tape.cast(tape.load(weights), FLOAT64),
        wide=wide,
        positive=positive,
    )


def planes_of(tape: Tape, values: Values) -> tuple[int, ...]:
    """What a reducer reads. One with several planes takes only numbers of 64 bits."""
    if not values.others:
        return (values.data,)

    def of_64_bits(plane: int) -> int:
        return plane if values.wide and is_long(tape.dtype(plane)) else tape.cast(plane, FLOAT64)

    return tuple(map(of_64_bits, (values.data, *values.others)))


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
    if values.weights is None or values.positive:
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


def truth(tape: Tape, values: Values, of_absent: bool = False) -> Values:
    """Whether each value is nonzero.

    A value that takes no part gets the truth `of_absent`, which must not change the statistic: true
    for `all`, and false for the others. That is quicker than a mask.
    """
    values = without_nan(tape, values)
    if values.condensed and values.where is None and tape.dtype(values.data).kind != "c":
        return values
    data = tape.cast(values.data, BOOL)
    if values.where is not None and of_absent:
        data = tape.call(np.logical_or, data, tape.call(np.logical_not, values.where))
    elif values.where is not None:
        data = tape.call(np.logical_and, data, values.where)
    return values._replace(data=data, where=None)


def distance(tape: Tape, x: int, center: int) -> int:
    """The difference, or its negative. That of integers is exact."""
    common = np.result_type(tape.dtype(x), tape.dtype(center))
    if not is_long(common):
        return tape.call(np.subtract, tape.cast(x, widest(common)), center)
    ends = (tape.call(end, x, center) for end in (np.maximum, np.minimum))
    return tape.cast(tape.call(np.subtract, *ends), np.dtype(np.uint64))
