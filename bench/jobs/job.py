"""A job is some data and its steps. A step is two expressions: the usual one, and ours."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

Names = dict[str, Any]


class Port(NamedTuple):
    """A job's steps in another library."""

    data: Callable[[Names], Names]  # converts the job's data, which is not timed
    steps: dict[str, str]


class Job(NamedTuple):
    """The steps see `np`, `nr` and the data. They also see the result of each earlier step
    whose name is an identifier. Each way is timed on its own results, and checked on the usual."""

    data: Callable[[], Names]
    steps: dict[str, tuple[str, str]]
    tolerance: float  # for the usual way's rounding
    polars: Port | None = None
    left_out: Collection[str] = ()  # the steps that call a Python function for each group
    setting: Callable[[], AbstractContextManager[Any]] = nullcontext  # such as a cluster


def marked(line: str) -> tuple[str, str]:
    """A line without the `.nr` that it shows, and with it."""
    return line.replace(".nr.", "."), line


def accessed(line: str) -> tuple[str, str]:
    """A line, and the same with `.nr` after its first name."""
    return line, line.replace(".", ".nr.", 1)
