"""The CPU targets. The engine picks the best that the machine can run, at import."""

import os
import sysconfig

from .toolchain import macros

AVX2 = ("avx2", "fma")
FEATURES = {"avx2": AVX2, "avx512": (*AVX2, "avx512f", "avx512dq", "avx512bw", "avx512vl")}


def targets() -> dict[str, tuple[str, ...]]:
    """The compiler flags of each target for this platform, the best last. Arm has only NEON."""
    found: dict[str, tuple[str, ...]] = {"baseline": ()}
    flags = {name: tuple(f"-m{each}" for each in FEATURES[name]) for name in FEATURES}
    platform = sysconfig.get_platform()
    if platform.endswith(("x86_64", "amd64")):
        found |= flags
        found["avx512"] += ("-mprefer-vector-width=512",)
    elif platform.endswith("universal2"):  # one file for two CPUs; Arm never loads this one
        found["avx2"] = tuple(word for flag in flags["avx2"] for word in ("-Xarch_x86_64", flag))
    return found


def tuned_targets() -> list[str]:
    """Those that NDREDUCE_TARGETS names, or else this CPU's best."""
    offered = [*targets()]
    names = os.environ.get("NDREDUCE_TARGETS", "").replace(",", " ").split()
    for name in set(names) - {*offered, "all"}:
        valid = ", ".join([*offered, "all"])
        raise SystemExit(f"NDREDUCE_TARGETS is {name!r}; the valid values are {valid}")
    if not names:
        return native_targets(offered)
    return [name for name in offered if name in names or "all" in names]


def native_targets(offered: list[str]) -> list[str]:
    """The best for this CPU. All of them if the compiler cannot tell, as in a cross build."""
    defined = macros("-march=native")
    if not defined:
        return offered
    return [
        name
        for name in offered
        if all(f"__{each.upper()}__" in defined for each in FEATURES.get(name, ()))
    ][-1:]
