"""Distances from a center that the caller gives, as in std(mean=)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.dtypes import FLOAT64, Array, DType, native, real, widest
from .._core.tape import Instruction, Tape

HUGE = 2.0**969  # a center below this is too small to round any difference up to infinity
HALF = np.array(0.5)


def may_overflow(values: DType, center: Array) -> bool:
    """Whether a distance may. The values of a lazy or traced center are not known yet."""
    if real(values) != FLOAT64 or real(native(center.dtype)) != FLOAT64:
        return False
    if type(center) is not np.ndarray:
        return True
    return any(
        abs(end.reduce(part, None, initial=0)) >= HUGE
        for part in ((center.real, center.imag) if center.dtype.kind == "c" else (center,))
        for end in (np.fmin, np.fmax)
    )


def distance(tape: Tape, x: int, center: int) -> int:
    """The difference, or its negative. That of integers is exact."""
    common = np.result_type(tape.dtype(x), tape.dtype(center))
    if common.kind not in "iu" or common.itemsize < 8:
        return tape.call(np.subtract, tape.cast(x, widest(common)), center)
    ends = (tape.call(end, x, center) for end in (np.maximum, np.minimum))
    return tape.cast(tape.call(np.subtract, *ends), np.dtype(np.uint64))


def halved(tape: Tape, value: int, half: int) -> int:
    dtype = tape.dtype(value)
    if dtype.kind != "c":
        return tape.call(np.multiply, value, half)
    finite = tape.call(np.isfinite, value)  # a complex product would make NaN of an infinity
    safe = tape.add(Instruction("select", (finite, value, tape.cast(half, dtype)), dtype))
    product = tape.call(np.multiply, safe, half)
    return tape.add(Instruction("select", (finite, product, value), dtype))


def doubled(finish: Callable[..., Any] | None, *outputs: Any) -> Any:
    return 2 * (finish(*outputs) if finish else outputs[0])
