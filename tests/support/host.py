"""What some tests need of the build and the machine."""

import ctypes
import platform
import sys
import sysconfig

import pytest

import ndreduce as nr

OPENMP = nr.build_info()["openmp"]
GLIBC = platform.libc_ver()[0] == "glibc"
SANITIZED = GLIBC and hasattr(ctypes.CDLL(None), "__asan_init")
# For PYTHONMALLOC. Free-threaded Python keeps its objects in an allocator of its own, and so there
# malloc sees only arrays and the engine's memory.
MALLOC = "default" if sysconfig.get_config_var("Py_GIL_DISABLED") else "malloc"

needs_openmp = pytest.mark.skipif(not OPENMP, reason="a serial build")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="not Linux")
needs_glibc_malloc = pytest.mark.skipif(SANITIZED or not GLIBC, reason="not glibc's allocator")
