"""The command that translates and compiles the modules."""

import copy
import hashlib
import os
import sys
from importlib.metadata import version
from pathlib import Path

import numpy
from setuptools import Extension
from setuptools.command.build_ext import build_ext

from .modes import EXACT, requested_mode
from .modules import DIRECTIVES, is_engine, translate
from .openmp import find_openmp


class BuildExtensions(build_ext):
    """Builds in a folder named after the settings, so that no stale module is ever reused."""

    build_lib: str
    build_temp: str
    parallel: int | None

    def build_extensions(self) -> None:
        mode, openmp = requested_mode(), find_openmp(self.compiler)
        for extension in self.extensions:
            extension.extra_compile_args[:0] = mode.flags  # or they would undo a kernel's own
            extension.extra_link_args += [*EXACT, "-O3"]  # which undoes -Ofast
            if is_engine(extension):
                extension.extra_compile_args += openmp.compile_flags
                extension.extra_link_args += openmp.link_flags

        self.folder = Path("build", f"{mode.name}-{self.fingerprint()}")
        names = (extension.name for extension in self.extensions)
        self.sources = dict(zip(names, translate(self.extensions, self.folder), strict=True))
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()

    def build_extension(self, extension: Extension) -> None:
        """Compile into the folder of these settings, then copy to where setuptools looks."""
        private, translated = copy.copy(self), copy.copy(extension)
        private.build_lib = str(self.folder / "lib")
        private.build_temp = str(self.folder / "objects" / extension.name)  # targets share C files
        translated.sources = [self.sources[extension.name]]
        build_ext.build_extension(private, translated)
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        self.copy_file(private.get_ext_fullpath(extension.name), str(target), preserve_times=False)

    def copy_extensions_to_source(self) -> None:
        """For a build in place: the folders of the modules are not among the sources."""
        for extension in self.extensions:
            Path(self.get_ext_fullpath(extension.name)).parent.mkdir(parents=True, exist_ok=True)
        super().copy_extensions_to_source()

    def fingerprint(self) -> str:
        """A digest of all that shapes the modules, but for their sources."""
        settings = (
            (sys.version, numpy.__version__, version("Cython"), DIRECTIVES),
            (self.compiler.compiler_so, self.compiler.linker_so),
            sorted({repr((e.extra_compile_args, e.define_macros)) for e in self.extensions}),
        )
        return hashlib.sha256(repr(settings).encode()).hexdigest()[:8]
