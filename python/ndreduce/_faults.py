"""What went wrong in a result, told as NumPy tells it."""

import sys
import warnings
from types import FrameType

from . import _engine

# As Fault in contract.pxd.
DIVIDE, OVERFLOW, UNDERFLOW, INVALID, EMPTY, NO_FREEDOM, NEGATIVE_POWER = (
    1 << bit for bit in range(7)
)


def warn(message: str) -> None:
    """A RuntimeWarning that points at the caller's line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("ndreduce."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, stacklevel=level)


def report_without_results(name: str, length: int, ddof: float) -> None:
    """NumPy warns of slices that are too short even when there are none of them."""
    if name == "mean" and length == 0:
        warn("Mean of empty slice")
    elif name in ("var", "std") and length <= ddof:
        report(name, False, NO_FREEDOM)


def report(name: str, skipna: bool, faults: int, plain: bool = True) -> None:
    """`plain` is whether the input was an ndarray or memmap, which changes NumPy's wording."""
    if faults & EMPTY and name == "mean":
        warn("Mean of empty slice")
        faults |= 0 if skipna else INVALID
    elif faults & EMPTY and skipna and name in ("min", "max"):
        warn(f"All-NaN {'slice' if plain else 'axis'} encountered")
    elif faults & EMPTY and skipna and name in ("argmin", "argmax"):
        raise ValueError("All-NaN slice encountered")
    if faults & NO_FREEDOM:
        warn("Degrees of freedom <= 0 for slice" + "." * skipna)
    _engine.give_errors("divide" if faults & (EMPTY | NO_FREEDOM) else "reduce", faults)


def report_elementwise(name: str, faults: int) -> None:
    if faults & NEGATIVE_POWER:
        raise ValueError("Integers to negative integer powers are not allowed.")
    _engine.give_errors(name, faults)
