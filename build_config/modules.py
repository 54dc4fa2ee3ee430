"""The compiled modules: one for each .pyx file, and for the kernels one for each CPU target too.

The folder pyx/ is the package ndreduce._native. In it, each target takes the place of `kernels`.
"""

import gc
import os
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension

from .modes import QUICK, requested_mode
from .targets import targets, tuned_targets

PACKAGE = "ndreduce._native"
ROOT = Path("pyx")
BASE = ROOT / "base"
HEADERS = sorted(map(str, ROOT.rglob("*.h")))
DIRECTIVES = {
    "language_level": 3,
    "cdivision": True,
    "wraparound": False,
    "auto_pickle": False,
    "binding": False,  # no compiled function is public, and plain ones take less time to compile
    "freethreading_compatible": True,
}


def name_of(source: Path) -> str:
    return ".".join([PACKAGE, *source.relative_to(ROOT).with_suffix("").parts])


def is_engine(extension: Extension) -> bool:
    return bool(extension.name.startswith(f"{PACKAGE}.engine."))


def has_quick_baseline() -> bool:
    """Every build has a baseline. Unless that is to be tuned, it is compiled in the least time."""
    return requested_mode().name == "release" and "baseline" not in tuned_targets()


def extensions() -> list[Extension]:
    """Those that take longest to compile come first, so that no core is idle for long."""
    tuned = [name for name in tuned_targets() if name != "baseline"]
    mode = requested_mode()
    baseline = QUICK if has_quick_baseline() else mode.tuning
    return [
        *(module for name in tuned for module in kernels(name, mode.tuning)),
        *kernels("baseline", baseline),
        *engine(),
    ]


def kernels(target: str, tuning: tuple[str, ...]) -> list[Extension]:
    return [
        Extension(
            name_of(source).replace(".kernels.", f".{target}."),
            [str(source)],
            include_dirs=[str(BASE)],
            extra_compile_args=[*targets()[target], *tuning, "-fno-trapping-math"],
            depends=HEADERS,
        )
        for source in sorted(ROOT.glob("kernels/**/*.pyx"))
    ]


def engine() -> list[Extension]:
    return [
        Extension(
            name_of(source),
            [str(source)],
            include_dirs=[str(BASE), numpy.get_include()],
            extra_compile_args=["-falign-loops=32"],  # or a short loop's speed is a matter of luck
            define_macros=[
                ("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION"),
                ("NPY_TARGET_VERSION", "NPY_2_0_API_VERSION"),
            ],
            depends=HEADERS,
        )
        for source in sorted(ROOT.glob("engine/**/*.pyx"))
    ]


def translate(modules: list[Extension], folder: Path) -> list[str]:
    """The C file of each module. Cython writes those that are stale, under `folder`."""
    package = folder.joinpath(*PACKAGE.split("."))
    for source in ROOT.rglob("*.p*"):  # Cython finds a module by the folders of its name
        mirror(source, package / source.relative_to(ROOT))
    for copy in package.rglob("*.pxd"):  # Cython would take a leftover for a module's interface
        if not (ROOT / copy.relative_to(package)).exists():
            copy.unlink()
    for inner in (package.parent, package, *package.glob("**/")):
        if not (inner / "__init__.py").exists():
            (inner / "__init__.py").touch()
    sources = [package / Path(module.sources[0]).relative_to(ROOT) for module in modules]
    gc.disable()  # a quarter of Cython's time would go to searching its trees for cycles
    cythonize(  # type: ignore[no-untyped-call]
        sorted({*map(str, sources)}),
        include_path=[str(folder)],
        compiler_directives=DIRECTIVES,
        nthreads=min(os.cpu_count() or 1, 61),  # the most that Windows allows
        quiet=True,
    )
    gc.enable()
    return [str(source.with_suffix(".c")) for source in sources]


def mirror(source: Path, copy: Path) -> None:
    """The copy's time changes only with its text, and so only then is anything rebuilt."""
    if not copy.exists() or copy.read_bytes() != source.read_bytes():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
