"""A lock that a forked child never inherits while it is held."""

import os
import threading
from contextlib import AbstractContextManager
from typing import Any

generation = 0  # the number of forks between the import and this process


def count_fork() -> None:
    global generation
    generation += 1


os.register_at_fork(after_in_child=count_fork)


class ProcessLock:
    """`with lock():` takes this process's own. The holder of the parent's is not in the child.

    A fork can come at any moment, so what it guards must be valid after each assignment.
    """

    def __init__(self) -> None:
        self._locks: dict[int, AbstractContextManager[Any]] = {}

    def __call__(self) -> AbstractContextManager[Any]:
        return self._locks.setdefault(generation, threading.Lock())
