"""This process: what Linux tells of it (elsewhere the answers are harmless), and its forks."""

import itertools
import math
import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC
UNITS = {"B": 1, "": 2**10, "K": 2**10, "M": 2**20, "G": 2**30}

register_at_fork = getattr(os, "register_at_fork", lambda **_: None)  # Windows has no forks


def read(path: Path) -> str:
    try:
        return path.read_text(errors="replace") if sys.platform == "linux" else ""
    except OSError:
        return ""


def is_forked(root: Path = Path("/")) -> bool:
    """Whether this process is a fork that has not run a new program since."""
    fields = read(root / "proc/self/stat").rpartition(")")[2].split()
    return len(fields) > 6 and bool(int(fields[6]) & FORKED_WITHOUT_EXEC)


def cpu_quota(root: Path = Path("/")) -> int | None:
    """The tightest quota, in whole CPUs, of this process's control group and those above it."""
    quotas = []
    for line in read(root / "proc/self/cgroup").splitlines():
        controllers, _, group = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        levels = (Path(group), *Path(group).parents)
        for mount, level in itertools.product(mounts(root, controllers), levels):
            folder = mount / str(level).lstrip("/")
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            words = " ".join(read(folder / name) for name in files).split()
            if len(words) == 2 and all(word.isdigit() and int(word) for word in words):
                quotas.append(math.ceil(int(words[0]) / int(words[1])))
    return min(quotas, default=None)


def mounts(root: Path, controllers: str) -> Iterator[Path]:
    """Version 1 names a folder after its controllers, though not always in the order of /proc."""
    top = root / "sys/fs/cgroup"
    if not controllers:
        return iter([top])
    return (folder for folder in top.glob("*cpu*") if "cpu" in folder.name.split(","))


def openmp_stack_size(environment: Mapping[str, str]) -> int:
    """In bytes, or 0 for the system's. As OpenMP does, this passes over a malformed value."""
    for name in ("OMP_STACKSIZE", "GOMP_STACKSIZE"):
        text = environment.get(name, "").upper()
        match = re.fullmatch(r"\s*\+?([0-9]{1,20})\s*([BKMG]?)\s*", text)
        if match and (size := int(match[1]) * UNITS[match[2]]) < 2**64:
            return size
    return 0


@cache
def memory_size() -> int:
    """In bytes, or not positive if it is not known."""
    known = "SC_PHYS_PAGES" in getattr(os, "sysconf_names", ())
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if known else 0


def check_room(size: float) -> None:
    """A system may grant more bytes than it has, and end the process when they are used."""
    if size > memory_size() > 0:
        raise MemoryError(
            f"the result would take {size / 2**30:,.1f} GiB, more than all the memory"
        )


generation = 0  # the number of forks between the import and this process


def count_fork() -> None:
    global generation
    generation += 1


register_at_fork(after_in_child=count_fork)


class ProcessLock:
    """`with lock():` takes this process's own. The holder of the parent's is not in the child.

    A fork can come at any moment, so what it guards must be valid after each assignment.
    """

    def __init__(self) -> None:
        self._locks: dict[int, AbstractContextManager[Any]] = {}

    def __call__(self) -> AbstractContextManager[Any]:
        return self._locks.setdefault(generation, threading.Lock())
