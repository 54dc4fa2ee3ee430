"""What can go wrong in a call, and in a result."""

import sys
import warnings
from types import FrameType

# As the kernels' Fault.
DIVIDE, OVERFLOW, UNDERFLOW, INVALID, EMPTY, NO_FREEDOM, NEGATIVE_POWER = (
    1 << bit for bit in range(7)
)

# What a variance gives with no degrees of freedom; as the kernels' Undefined.
DIVIDED, GIVES_NAN, PART_OF_A_SUM = range(3)


class NoKernel(Exception):
    """A call is not one for the kernels; the message says why."""


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """A warning that points at the caller's line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("ndreduce."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
