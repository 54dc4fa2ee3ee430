"""The extensions, and the command that translates and compiles them."""

import hashlib
import os
import sys
from importlib.metadata import version
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension
from setuptools.command.build_ext import build_ext

from .modes import requested_mode
from .openmp import find_openmp
from .targets import FORCE_INLINE, targets

BASE = "pyx/base"
ENGINE = "ndreduce._engine"
DIRECTIVES = {
    "language_level": 3,
    "cdivision": True,
    "boundscheck": False,
    "wraparound": False,
    "auto_pickle": False,
}


def extensions() -> list[Extension]:
    """The engine, and one copy of the kernels for each CPU target."""
    engine = Extension(
        ENGINE,
        ["pyx/engine/engine.pyx"],
        include_dirs=[BASE, numpy.get_include()],
        define_macros=[
            ("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION"),
            ("NPY_TARGET_VERSION", "NPY_2_0_API_VERSION"),
        ],
        depends=sources("base", "engine"),
    )
    inline = [FORCE_INLINE] if requested_mode().name == "release" else []
    kernels = [
        Extension(
            f"ndreduce._kernels_{name}",
            [f"pyx/kernels/target_{name}.pyx"],
            include_dirs=[BASE],
            extra_compile_args=[*flags, *inline, "-fno-trapping-math"],
            depends=sources("base", "kernels"),
        )
        for name, flags in targets().items()
    ]
    return [*kernels, engine]


def sources(*folders: str) -> list[str]:
    return sorted(str(path) for folder in folders for path in Path("pyx", folder).rglob("*.*"))


def translate(modules: list[Extension], folder: Path) -> list[Extension]:
    """The same modules with C sources, which Cython writes under `folder`."""
    translated: list[Extension] = cythonize(  # type: ignore[no-untyped-call]
        modules,
        build_dir=str(folder),
        include_path=[BASE],
        compiler_directives=DIRECTIVES,
        quiet=True,
    )
    return translated


class BuildExtensions(build_ext):
    """Builds in a folder named after the settings, so that no stale module is ever reused."""

    build_lib: str
    parallel: int | None

    def build_extensions(self) -> None:
        mode, openmp = requested_mode(), find_openmp(self.compiler)
        for extension in self.extensions:
            extension.extra_compile_args += mode.flags
            if extension.name == ENGINE:
                extension.extra_compile_args += openmp.compile_flags
                extension.extra_link_args += openmp.link_flags

        folder = Path("build", f"{mode.name}-{self.fingerprint()}")
        translated = translate(self.extensions, folder)
        originals = [extension.sources for extension in self.extensions]
        for extension, result in zip(self.extensions, translated, strict=True):
            extension.sources = result.sources

        # Compile into the folder of these settings, then copy to where setuptools looks.
        shared, self.build_lib = self.build_lib, str(folder / "lib")
        self.build_temp = str(folder / "objects")
        self.parallel = self.parallel or min(len(self.extensions), os.cpu_count() or 1)
        super().build_extensions()
        built = [self.get_ext_fullpath(extension.name) for extension in self.extensions]
        self.build_lib = shared
        for extension, path, original in zip(self.extensions, built, originals, strict=True):
            target = Path(self.get_ext_fullpath(extension.name))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            self.copy_file(path, str(target), preserve_times=False)
            extension.sources = original

    def fingerprint(self) -> str:
        """A digest of all that shapes the modules, but for their sources."""
        settings = (
            (sys.version, numpy.__version__, version("Cython"), DIRECTIVES),
            (self.compiler.compiler_so, self.compiler.linker_so),
            [
                (extension.extra_compile_args, extension.define_macros)
                for extension in self.extensions
            ],
        )
        return hashlib.sha256(repr(settings).encode()).hexdigest()[:8]
