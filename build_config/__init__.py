"""How the compiled modules are built.

toolchain.py  the compilers that will do, and the flags for Windows
modes.py      release or debug, from NDREDUCE_BUILD
openmp.py     the OpenMP probe, and NDREDUCE_OPENMP
targets.py    the CPU targets, each of which gets its own copy of the kernels
modules.py    the modules, and their translation to C
command.py    the setuptools command that puts these together
"""

from .command import BuildExtensions
from .modules import extensions

__all__ = ["BuildExtensions", "extensions"]
