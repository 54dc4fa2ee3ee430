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

# A call can pass through the others on its way here, as it does through `np.errstate`.
LIBRARIES = ("ndreduce.", "numpy.", "pandas.", "xarray.")


class NoKernel(Exception):
    """A call is not one for the kernels; the message says why."""


def find_caller() -> tuple[FrameType, int]:
    """The nearest frame of the user's, and its `stacklevel` for the function that asks."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(LIBRARIES):
        frame, level = frame.f_back, level + 1
    return frame, level


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """A warning that points at the caller's line."""
    warnings.warn(message, category, stacklevel=find_caller()[1])
