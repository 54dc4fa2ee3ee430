"""A plain vectorised read of the inputs, on the same threads: the limit of any reduction."""

import ctypes
import functools
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from numpy.lib.array_utils import byte_bounds

import ndreduce
from build_config.targets import targets
from build_config.toolchain import command as compiler

from .cases import Array
from .compiler import openmp


@functools.cache
def library() -> ctypes.CDLL:
    """read.c, compiled for the best CPU target here."""
    if ndreduce.get_num_threads() > 1 and not openmp().compile_flags:
        raise SystemExit("the compiler has no OpenMP for the plain read; use --threads 1")
    best = ndreduce.build_info()["isas"][-1]
    flags = ["-O3", "-shared", "-fPIC", *targets()[best], *openmp().compile_flags]
    with tempfile.TemporaryDirectory() as folder:
        source, output = str(Path(__file__).with_name("read.c")), str(Path(folder, "read.so"))
        subprocess.run(
            [*compiler(), *flags, source, "-o", output, *openmp().link_flags], check=True
        )
        return ctypes.CDLL(output)


def plain_read(arrays: Iterable[Array]) -> Callable[[], None]:
    """Reads each array from its first byte to its last, a stepped view's gaps included."""
    read_bytes, threads = library().read_bytes, ndreduce.get_num_threads()
    read_bytes.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    spans = [byte_bounds(array) for array in arrays]

    def read() -> None:
        for start, end in spans:
            read_bytes(start, end - start, threads)

    return read
