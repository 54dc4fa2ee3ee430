"""The compiled modules: one for each .pyx file, and for the kernels one for each CPU target too.

The folder pyx/ is the package ndreduce._native. In it, each target takes the place of `kernels`.
"""

import os
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension

from .modes import requested_mode
from .targets import FORCE_INLINE, requested_targets

PACKAGE = "ndreduce._native"
ROOT = Path("pyx")
DIRECTIVES = {
    "language_level": 3,
    "cdivision": True,
    "wraparound": False,
    "auto_pickle": False,
    "freethreading_compatible": True,
}


def name_of(source: Path) -> str:
    return ".".join([PACKAGE, *source.relative_to(ROOT).with_suffix("").parts])


def is_engine(extension: Extension) -> bool:
    return bool(extension.name.startswith(f"{PACKAGE}.engine."))


def extensions() -> list[Extension]:
    base = ROOT / "base"
    headers = sorted(map(str, base.rglob("*.h")))
    inline = [FORCE_INLINE] if requested_mode().name == "release" else []
    targets = requested_targets()
    kernels = [
        Extension(
            name_of(source).replace(".kernels.", f".{target}."),
            [str(source)],
            include_dirs=[str(base)],
            extra_compile_args=[*flags, *inline, "-fno-trapping-math"],
            depends=headers,
        )
        for source in sorted(ROOT.glob("kernels/**/*.pyx"))
        for target, flags in targets.items()
    ]
    engine = [
        Extension(
            name_of(source),
            [str(source)],
            include_dirs=[str(base), numpy.get_include()],
            define_macros=[
                ("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION"),
                ("NPY_TARGET_VERSION", "NPY_2_0_API_VERSION"),
            ],
            depends=headers,
        )
        for source in sorted(ROOT.glob("engine/**/*.pyx"))
    ]
    return [*kernels, *engine]


def translate(modules: list[Extension], folder: Path) -> list[str]:
    """The C file of each module. Cython writes those that are stale, under `folder`."""
    package = folder.joinpath("cython", *PACKAGE.split("."))
    for source in ROOT.rglob("*.p*"):  # Cython finds a module by the folders of its name
        mirror(source, package / source.relative_to(ROOT))
    for inner in (package.parent, package, *package.glob("**/")):
        if not (inner / "__init__.py").exists():
            (inner / "__init__.py").touch()
    sources = [package / Path(module.sources[0]).relative_to(ROOT) for module in modules]
    cythonize(  # type: ignore[no-untyped-call]
        sorted({*map(str, sources)}),
        include_path=[str(folder / "cython")],
        compiler_directives=DIRECTIVES,
        nthreads=os.cpu_count() or 1,
        quiet=True,
    )
    return [str(source.with_suffix(".c")) for source in sources]


def mirror(source: Path, copy: Path) -> None:
    """The copy's time changes only with its text, and so only then is anything rebuilt."""
    if not copy.exists() or copy.read_bytes() != source.read_bytes():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
