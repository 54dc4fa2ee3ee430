"""The CPU targets. The engine picks one at import (pyx/engine/core/kernels.pyx)."""

import sysconfig

# The kernels are small steps that a shared driver calls through constant pointers. They are
# fast only if all of them are inlined, which the compiler's size limits would not allow.
FORCE_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"


def targets() -> dict[str, tuple[str, ...]]:
    """The name and compiler flags of each target for this platform."""
    found: dict[str, tuple[str, ...]] = {"baseline": ()}
    platform = sysconfig.get_platform()
    if platform.endswith(("x86_64", "amd64")):
        found["avx2"] = ("-mavx2", "-mfma")
    elif platform.endswith("universal2"):  # one file for two CPUs; Arm never loads this one
        found["avx2"] = ("-Xarch_x86_64", "-mavx2", "-Xarch_x86_64", "-mfma")
    return found
