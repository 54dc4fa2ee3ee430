"""The C compiler: which one it is, whether it will do, and what Windows asks of it."""

import os
import shlex
import subprocess
import sysconfig
import tempfile

# The kernels are written with the vector extension of gcc and clang, which MSVC lacks.
LEAST_GCC, LEAST_CLANG = 9, 14
NEEDS = f"ndreduce needs gcc {LEAST_GCC} or clang {LEAST_CLANG}, or a later one"
ON_WINDOWS = (
    "MSVC cannot build it. On Windows, install a wheel, or put MinGW-w64's gcc on the PATH and "
    "build again. See docs/internals/building.md#windows."
)


def is_for_windows() -> bool:
    return sysconfig.get_platform().startswith(("win", "mingw"))


def command() -> list[str]:
    return shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "gcc")


def run_compiler(source: str, *flags: str) -> str | None:
    """What it prints, or None if it fails or is not there."""
    arguments = [*command(), *flags, "-xc", "-"]
    try:
        done = subprocess.run(arguments, input=source.encode(), capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.decode(errors="replace")


def macros(*flags: str) -> dict[str, str]:
    """What the compiler defines under those flags: nothing if it refuses them."""
    lines = (run_compiler("", *flags, "-dM", "-E") or "").splitlines()
    parts = (line.removeprefix("#define ").partition(" ") for line in lines)
    return {name: value for name, _, value in parts}


def check_compiler(kind: str | None) -> None:
    """Stops the build, unless the compiler will do. `kind` is what setuptools was told to use."""
    defined = macros()
    if kind == "msvc" or "__GNUC__" not in defined:
        found = "MSVC" if kind == "msvc" else shlex.join(command())
        advice = f"\n{ON_WINDOWS}" if is_for_windows() else ""
        raise SystemExit(f"{NEEDS}, and cannot use {found}. CC names the compiler.{advice}")
    if "__clang__" in defined:
        name, version, least = "clang", int(defined["__clang_major__"]), LEAST_CLANG
    else:
        name, version, least = "gcc", int(defined["__GNUC__"]), LEAST_GCC
    if version < least:
        raise SystemExit(f"{NEEDS}, but this is {name} {version}. CC names the compiler.")
    if is_for_windows():
        with tempfile.TemporaryDirectory() as folder:
            flags = [*system_flags()[0], "-c", "-o", os.path.join(folder, "probe.o")]
            if run_compiler("#include <pthread.h>", *flags) is None:
                raise SystemExit("ndreduce needs a MinGW-w64 with POSIX threads and binutils 2.38.")


def system_flags() -> tuple[list[str], list[str]]:
    """For compiling and for linking."""
    if not is_for_windows():
        return [], []
    # gcc cannot align Windows' stack for AVX, and yet some builds of it move vectors as if it had.
    unaligned = [] if "__clang__" in macros() else ["-Wa,-muse-unaligned-vector-move"]
    # Windows has none of the compiler's libraries, OpenMP among them, so they go in the modules.
    return ["-DMS_WIN64=", *unaligned], ["-static-libgcc", "-Wl,-Bstatic"]
