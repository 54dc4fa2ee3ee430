"""The tapes that load an operand's values for a line kernel, a scan or a histogram."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import FLOAT64, DType, is_long, native
from .._core.line import LineKernel
from .._core.masks import load_mask
from .._core.operand import Operand
from .._core.table.values import distance
from .._core.tape import Instruction, Tape
from .reduce.plans import CACHED_PLANS, compile_tape


def loader(operand: Operand, loaded: DType) -> _native.Program:
    """The tape that gives the values in that dtype, any mask, and a partner or weights as doubles.

    Any extras are the origins that the variables of 64-bit integers are measured from.
    """
    return plan_loading(operand.signature[:4], bool(operand.extras), loaded)


def key_loader(kernel: LineKernel, operand: Operand, result: DType) -> _native.Program:
    """The one that gives a line kernel its keys."""
    return loader(operand, kernel.key_dtype(native(operand.values.dtype), result))


@lru_cache(CACHED_PLANS)
def plan_loading(dtypes: tuple[Any, ...], has_origins: bool, loaded: DType) -> _native.Program:
    tape = Tape()
    for plane in load_planes(tape, dtypes, has_origins, loaded):  # last, so no register is reused
        tape.add(Instruction("store", (plane,), tape.dtype(plane)))
    return compile_tape(tape)


def load_planes(tape: Tape, dtypes: Sequence[Any], has_origins: bool, loaded: DType) -> list[int]:
    """The dtypes are the first four fields of a Signature."""
    dtype, mask, *others = dtypes
    planes = [tape.load(dtype)]
    masks = [] if mask is None else [load_mask(tape, mask)]
    planes += [tape.load(other) for other in others if other is not None]
    for i, plane in enumerate(planes):
        if has_origins and is_long(tape.dtype(plane)):
            plane = offset(tape, plane, tape.load(tape.dtype(plane)))
        planes[i] = tape.cast(plane, FLOAT64 if i else loaded)
    return [planes[0], *masks, *planes[1:]]


def offset(tape: Tape, x: int, origin: int) -> int:
    """The difference of two integers as a double, rounded once."""
    size = tape.cast(distance(tape, x, origin), FLOAT64)
    choice = tape.call(np.less, x, origin), tape.call(np.negative, size), size
    return tape.add(Instruction("select", choice, FLOAT64))
