"""Gives a public reduction a compiled way in, since on small arrays Python is most of the time."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from . import _engine, _faults
from ._plans import plan_statistic
from ._statistics import STATISTICS, takes
from ._types import DType

Function = TypeVar("Function", bound=Callable[..., Any])


def with_shortcut(function: Function) -> Function:
    name = function.__name__.removeprefix("nan")

    def skipna(dtype: DType) -> bool:
        return name != function.__name__ and dtype.kind in "fc"

    def prepare(dtype: DType) -> tuple[_engine.Program | None, Callable[..., Any] | None]:
        if not takes(name, dtype):
            return None, None
        plan = plan_statistic(name, dtype, STATISTICS[name].result(dtype), skipna(dtype))
        ((_, finish),) = plan.statistics
        return plan.program, finish

    def report(dtype: DType, faults: int) -> None:
        _faults.report(name, skipna(dtype), faults)

    keywords = frozenset(("axis", "keepdims", "ddof")).intersection(function.__code__.co_varnames)
    shortcut = _engine.Shortcut(function, keywords, prepare, report)
    return cast(Function, functools.update_wrapper(shortcut, function))
