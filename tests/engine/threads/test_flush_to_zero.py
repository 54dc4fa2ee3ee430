"""Other libraries set flush-to-zero on the threads that they use. That changes no result."""

import ctypes
import platform
from contextlib import contextmanager

import numpy as np
import pytest
from support.calls import REDUCTIONS
from support.host import GLIBC, OPENMP
from support.workloads import WORKLOADS, digest, sample

import ndreduce as nr
from ndreduce._native.engine.core.jobs import threads as thread_pool

pytestmark = pytest.mark.skipif(
    not GLIBC or platform.machine() != "x86_64", reason="needs the layout of fenv_t"
)

THREADS = 3
FLUSH_RESULTS_AND_OPERANDS = 0x8040
TINY = float.fromhex("0x1p-1040")


@contextmanager
def flushing():
    """On this thread and its OpenMP workers, which the engine's own runtime reaches."""
    libm, engine = ctypes.CDLL("libm.so.6"), ctypes.CDLL(thread_pool.__file__)

    def enter(environment):
        if OPENMP:
            engine.GOMP_parallel(libm.fesetenv, environment, THREADS, 0)
        libm.fesetenv(environment)

    usual, changed = (ctypes.c_uint32 * 8)(), (ctypes.c_uint32 * 8)()
    libm.fegetenv(usual)
    libm.fegetenv(changed)
    changed[7] |= FLUSH_RESULTS_AND_OPERANDS  # MXCSR
    enter(changed)
    try:
        yield
    finally:
        enter(usual)


def as_complex(x):
    return x.view(np.result_type(x, 1j))


CALLS = {
    **WORKLOADS,
    **{f"{name} of rows": lambda x, name=name: getattr(nr, name)(x, 1) for name in REDUCTIONS},
    "complex mean": lambda x: nr.mean(as_complex(x)),
    "complex std": lambda x: nr.std(as_complex(x)),
    "dtype": lambda x: nr.mean(x, 0, np.float64),
    "out": lambda x: nr.max(x, 1, np.empty(len(x))),
    "initial": lambda x: nr.max(-abs(x), initial=2.0**-140),
    "mean=": lambda x: nr.std(x, mean=x[0, 0]),
    "weights of an average": lambda x: nr.average(x, 1, np.ones(x.shape[1], x.dtype)),
    "steps on fused results": nr.fuse(lambda x: x.max() - x.min()),
    "windows with initial": lambda x: nr.reduce_window(x, "sum", 2, 2, initial=0),
}


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("name", CALLS)
def test_subnormal_values(name, dtype):
    x = (sample() * np.finfo(dtype).smallest_normal / 16).astype(dtype)
    call = CALLS[name]
    with np.errstate(under="ignore"):
        for threads in (1, THREADS):
            nr.set_num_threads(threads)
            expected = digest(call(x))
            nr.set_num_threads(threads)  # forgets that the cores were busy
            with flushing():
                found = call(x)
            assert digest(found) == expected


def test_the_mode_is_left_as_it_was():
    x = sample()
    nr.set_num_threads(THREADS)
    with flushing():
        nr.std(x)
        doubled = TINY * 2
    assert doubled == 0 < TINY * 2
