"""The build modes and their compiler flags."""

import os
from typing import NamedTuple

# These undo a user's -ffast-math, which would break the compensated arithmetic. Given to the
# linker, that flag would also make an import set flush-to-zero.
EXACT = ("-fno-fast-math", "-fno-unsafe-math-optimizations")

# Fusing a multiply with an add would give other bits on targets that have the instruction.
# These come after Python's own flags and win. They repeat -fwrapv and -DNDEBUG, because
# setuptools drops Python's flags when CFLAGS is set.
COMMON = (
    *EXACT,
    *("-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-fwrapv", "-Wall"),
)
# A thread's stack may be as small as 128 KiB, so whatever is large belongs in scratch memory.
SMALL_FRAMES = "-Wframe-larger-than=8192"


class Mode(NamedTuple):
    name: str
    flags: tuple[str, ...]


MODES = {
    "release": Mode(
        "release", (*COMMON, SMALL_FRAMES, "-O3", "-g0", "-DNDEBUG", "-DCYTHON_WITHOUT_ASSERTIONS")
    ),
    "debug": Mode("debug", (*COMMON, "-O1", "-g", "-UNDEBUG", "-DNDREDUCE_DEBUG")),
}


def requested_mode() -> Mode:
    name = os.environ.get("NDREDUCE_BUILD") or "release"
    if name not in MODES:
        raise SystemExit(f"NDREDUCE_BUILD is {name!r}; the valid values are {', '.join(MODES)}")
    return MODES[name]
