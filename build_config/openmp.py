"""Find out whether, and with which flags, the compiler can link an OpenMP program."""

import os
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from setuptools.errors import CompileError, LinkError

PROBE = """#include <omp.h>
int main(void) {
    int threads = 0;
    #pragma omp parallel reduction(+ : threads)
    threads += omp_get_num_threads() > 0;
    return !threads;
}
"""


class OpenMP(NamedTuple):
    compile_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()


CANDIDATES = (
    OpenMP(("-fopenmp",), ("-fopenmp",)),
    OpenMP(("-Xpreprocessor", "-fopenmp"), ("-lomp",)),  # Apple's clang
)


def find_openmp(compiler: Any) -> OpenMP:
    """The flags that NDREDUCE_OPENMP and the probe call for: none for a serial build."""
    setting = os.environ.get("NDREDUCE_OPENMP", "")
    if setting not in ("", "0", "1"):
        raise SystemExit(f"NDREDUCE_OPENMP is {setting!r}; the valid values are 0, 1 and unset")
    if setting == "0":
        return OpenMP()
    for candidate in CANDIDATES:
        if links(compiler, candidate):
            return candidate
    if setting == "1":
        raise SystemExit("NDREDUCE_OPENMP is 1, but the compiler cannot link an OpenMP program")
    print("warning: the compiler cannot link OpenMP; building a serial ndreduce", file=sys.stderr)
    return OpenMP()


def links(compiler: Any, openmp: OpenMP) -> bool:
    # setuptools gives LDFLAGS to modules, but not to programs.
    flags = [*shlex.split(os.environ.get("LDFLAGS", "")), *openmp.link_flags]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(PROBE)
        try:
            objects = compiler.compile(
                [str(source)], output_dir=folder, extra_postargs=list(openmp.compile_flags)
            )
            compiler.link_executable(objects, "probe", output_dir=folder, extra_postargs=flags)
        except (CompileError, LinkError):
            return False
    return True
