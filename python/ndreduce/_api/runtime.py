"""Threads and the CPU target: their settings, and how they are chosen at import."""

import operator
import os
import warnings
from typing import Any

from .. import _native
from .._core import system
from .._core.version import VERSION

MAX_THREADS = 256  # as the engine's
QUICK_NOTE = os.path.join(_native.__path__[0], "quick_baseline.txt")  # the build writes it
QUICK_WARNING = (
    "ndreduce was built for another CPU, so it uses fallback kernels that give the same results "
    "but are several times as slow. Rebuild it on this machine with `pip install --force-reinstall "
    "--no-deps --no-cache-dir .` in its source folder, or for any CPU with NDREDUCE_TARGETS=all "
    "set too. NDREDUCE_ISA=baseline silences this warning."
)


def set_num_threads(n: int | None) -> None:
    """Set the number of threads for the whole process. Results never depend on it.

    Parameters
    ----------
    n : int or None
        From 1 to 256, which may exceed the cores. None restores the default. That is
        NDREDUCE_NUM_THREADS if it was set at import, and otherwise OpenMP's number
        (OMP_NUM_THREADS, threadpoolctl), capped by the CPU affinity and the container's quota.

    Returns
    -------
    None

    Examples
    --------
    >>> nr.set_num_threads(1)
    >>> nr.get_num_threads()
    1
    >>> nr.set_num_threads(None)
    """
    if n is None:
        _native.choose_threads(DEFAULT_THREADS)
        return
    if isinstance(n, bool) or not hasattr(n, "__index__"):
        raise TypeError(f"the number of threads must be an integer or None, not {n!r}")
    if not 1 <= operator.index(n) <= MAX_THREADS:
        raise ValueError(f"the number of threads must be from 1 to {MAX_THREADS}, not {n}")
    _native.choose_threads(n)


def get_num_threads() -> int:
    """The most threads that a call would use now. A call on a small array uses one.

    Returns
    -------
    int
        It is 1 in a forked child process, and in a build without OpenMP.

    Examples
    --------
    >>> nr.get_num_threads() >= 1
    True
    """
    return _native.thread_count()


def build_info() -> dict[str, Any]:
    """How this copy of ndreduce was built, and which kernels it uses on this machine.

    Returns
    -------
    dict
        It has these keys:

        - "version": that of ndreduce
        - "mode": "release" or "debug"
        - "openmp": whether it has threads
        - "compiler": its name and version
        - "isa": the CPU target in use, which is "baseline", "avx2" or "avx512"
        - "isas": the targets that this machine can run, the best last

    Examples
    --------
    >>> nr.build_info()["isas"][0]
    'baseline'
    """
    return {"version": VERSION, **_native.BUILD, "isa": ISA, "isas": _native.usable_targets()}


def requested_isa() -> str:
    usable = _native.usable_targets()
    name = os.environ.get("NDREDUCE_ISA")
    if not name:
        if usable[-1] == "baseline" and os.path.exists(QUICK_NOTE):
            warnings.warn(QUICK_WARNING, RuntimeWarning, stacklevel=1)
        return usable[-1]
    if name not in usable:
        raise ValueError(f"NDREDUCE_ISA is {name!r}; the valid values here are {', '.join(usable)}")
    return name


def requested_threads() -> int:
    """0 if none are."""
    text = os.environ.get("NDREDUCE_NUM_THREADS", "").strip()
    if text and not (text.isdecimal() and 1 <= int(text) <= MAX_THREADS):
        raise ValueError(
            f"NDREDUCE_NUM_THREADS is {text!r}; the valid values are 1 to {MAX_THREADS}"
        )
    return int(text or 0)


ISA = requested_isa()
DEFAULT_THREADS = requested_threads()
_native.use_target(ISA)
_native.choose_threads(DEFAULT_THREADS)
_native.limit_default_threads(
    min(system.cpu_quota() or MAX_THREADS, MAX_THREADS), system.openmp_stack_size(os.environ)
)
system.register_at_fork(before=_native.before_fork, after_in_child=_native.after_fork)
if system.is_forked():
    _native.after_fork()
