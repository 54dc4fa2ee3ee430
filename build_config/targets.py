"""The CPU targets. The engine picks one at import (pyx/engine/core/kernels.pyx)."""

import os
import sysconfig

# The kernels are small steps that a shared driver calls through constant pointers. They are
# fast only if all of them are inlined, which the compiler's size limits would not allow.
FORCE_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"

AVX2 = ("-mavx2", "-mfma")
AVX512 = (*AVX2, *(f"-mavx512{part}" for part in ("f", "dq", "bw", "vl")))
X86_TARGETS = {"avx2": AVX2, "avx512": (*AVX512, "-mprefer-vector-width=512")}


def requested_targets() -> dict[str, tuple[str, ...]]:
    """All of this platform's, or the baseline and those that NDREDUCE_TARGETS names."""
    offered = targets()
    names = os.environ.get("NDREDUCE_TARGETS", "").replace(",", " ").split() or [*offered]
    for name in set(names) - set(offered):
        raise SystemExit(f"NDREDUCE_TARGETS is {name!r}; the valid values are {', '.join(offered)}")
    return {name: flags for name, flags in offered.items() if name in (*names, "baseline")}


def targets() -> dict[str, tuple[str, ...]]:
    """The name and compiler flags of each target for this platform. On Arm the baseline is NEON."""
    found: dict[str, tuple[str, ...]] = {"baseline": ()}
    platform = sysconfig.get_platform()
    if platform.endswith(("x86_64", "amd64")):
        found |= X86_TARGETS
    elif platform.endswith("universal2"):  # one file for two CPUs; Arm never loads this one
        found["avx2"] = tuple(word for flag in AVX2 for word in ("-Xarch_x86_64", flag))
    return found
