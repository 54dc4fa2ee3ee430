"""Faults of arithmetic, told as numpy.errstate says."""

from .. import _native
from .._core.faults import EMPTY, NEGATIVE_POWER, NO_FREEDOM


def report_arithmetic(faults: int) -> None:
    """For the functions in which a slice that is too short is no fault."""
    _native.give_errors("reduce", faults & ~(EMPTY | NO_FREEDOM))


def report_elementwise(name: str, faults: int) -> None:
    if faults & NEGATIVE_POWER:
        raise ValueError("Integers to negative integer powers are not allowed.")
    _native.give_errors(name, faults)
