"""The build modes and their compiler flags."""

import os
from typing import NamedTuple

# Given to the linker, a user's -ffast-math or -Ofast would make an import set flush-to-zero.
LINKING = ("-fno-fast-math", "-fno-unsafe-math-optimizations", "-O3")

# Fusing a multiply with an add would give other bits on targets that have the instruction.
# These come after Python's own flags and win. They repeat -fwrapv and -DNDEBUG, because
# setuptools drops Python's flags when CFLAGS is set.
COMMON = (
    "-fno-fast-math",  # which would break the compensated arithmetic
    *("-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-fwrapv", "-Wall"),
)
# A thread's stack may be as small as 128 KiB, so whatever is large belongs in scratch memory.
SMALL_FRAMES = "-Wframe-larger-than=8192"

# The kernels are small steps that a shared driver calls through constant pointers. They are
# fast only if all of them are inlined, which the compiler's size limits would not allow.
FORCE_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline, unused))"
# That inlining is most of the build's time. A baseline that is only a fallback has these instead.
QUICK = ("-O1",)


class Mode(NamedTuple):
    name: str
    flags: tuple[str, ...]
    tuning: tuple[str, ...] = ()  # more flags, for the kernels


MODES = {
    "release": Mode(
        "release",
        (*COMMON, SMALL_FRAMES, "-O3", "-g0", "-DNDEBUG", "-DCYTHON_WITHOUT_ASSERTIONS"),
        tuning=(FORCE_INLINE,),
    ),
    "debug": Mode("debug", (*COMMON, "-O1", "-g", "-UNDEBUG", "-DNDREDUCE_DEBUG")),
}


def requested_mode() -> Mode:
    name = os.environ.get("NDREDUCE_BUILD") or "release"
    if name not in MODES:
        raise SystemExit(f"NDREDUCE_BUILD is {name!r}; the valid values are {', '.join(MODES)}")
    return MODES[name]
