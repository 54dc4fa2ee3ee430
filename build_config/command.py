"""The command that translates and compiles the modules."""

import copy
import hashlib
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy
from setuptools import Extension
from setuptools.command.build_ext import build_ext

from .modes import LINKING, requested_mode
from .modules import DIRECTIVES, PACKAGE, has_quick_baseline, is_engine, translate
from .openmp import find_openmp
from .toolchain import check_compiler, system_flags

QUICK_NOTE = "quick_baseline.txt"  # an import looks for it, to warn if it must use that baseline


class BuildExtensions(build_ext):
    """Builds in folders named after the settings, so that no stale module is ever reused."""

    build_lib: str
    build_temp: str
    compiler: Any  # its kind, until `run` has made one
    parallel: int | None

    def run(self) -> None:
        check_compiler(self.compiler)
        if sys.platform == "win32":
            self.compiler = self.compiler or "mingw32"
        super().run()

    def build_extensions(self) -> None:
        mode, openmp = requested_mode(), find_openmp(self.compiler)
        compile_flags, link_flags = system_flags()
        for extension in self.extensions:
            extension.extra_compile_args[:0] = mode.flags  # or they would undo a kernel's own
            extension.extra_compile_args += compile_flags
            extension.extra_link_args += [*link_flags, *LINKING]
            if is_engine(extension):
                extension.extra_compile_args += openmp.compile_flags
                extension.extra_link_args += openmp.link_flags

        names = (extension.name for extension in self.extensions)
        settings = digest(version("Cython"), version("numpy"), DIRECTIVES)
        folder = Path("build", f"cython-{settings}")  # the C has NumPy's own declarations
        self.sources = dict(zip(names, translate(self.extensions, folder), strict=True))
        self.parallel = self.parallel or os.cpu_count()
        self.prepare_package()
        super().build_extensions()

    def build_extension(self, extension: Extension) -> None:
        """Compile into the folder of these settings, then copy to where setuptools looks."""
        private, translated = copy.copy(self), copy.copy(extension)
        folder = self.folder_of(extension)
        private.build_lib = str(folder / "lib")
        private.build_temp = str(folder / "objects")
        translated.sources = [self.sources[extension.name]]
        build_ext.build_extension(private, translated)
        target = self.get_ext_fullpath(extension.name)
        self.copy_file(private.get_ext_fullpath(extension.name), target, preserve_times=False)

    def copy_extensions_to_source(self) -> None:
        """For a build in place."""
        self.prepare_package()
        super().copy_extensions_to_source()

    def prepare_package(self) -> None:
        """Remove the modules of earlier builds, which an import would load, and make folders."""
        package = Path(self.get_ext_fullpath(PACKAGE)).with_name(PACKAGE.rpartition(".")[2])
        for module in [*package.rglob(self.get_ext_filename("*"))]:
            module.unlink()
        for folder in sorted(package.glob("*/**/"), reverse=True):
            if not any(folder.iterdir()):
                folder.rmdir()
        for extension in self.extensions:
            Path(self.get_ext_fullpath(extension.name)).parent.mkdir(parents=True, exist_ok=True)
        (package / QUICK_NOTE).unlink(missing_ok=True)
        if has_quick_baseline():
            (package / QUICK_NOTE).write_text("The baseline kernels of this build are not tuned.\n")

    def folder_of(self, extension: Extension) -> Path:
        """Its name has a digest of all that shapes the module, but for its sources."""
        settings = digest(
            (sys.version, numpy.__version__, version("Cython"), DIRECTIVES),
            (self.compiler.compiler_so, self.compiler.linker_so),
            (extension.extra_compile_args, extension.define_macros),
        )
        return Path("build", f"{requested_mode().name}-{settings}")


def digest(*settings: object) -> str:
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:8]
