"""Recognises Dask arrays without importing Dask."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from ._plans import Plan
from ._types import Array

# From a plan's results and faults to what the caller gets. It must pickle.
Conclusion = Callable[[list[Any], int], Sequence[Any]]


def is_lazy(value: Any) -> bool:
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(value, getattr(module, "Array", ()))


def evaluate(
    plan: Plan,
    arrays: tuple[Array, ...],
    axis: Any,
    keepdims: bool,
    ddof: float,
    conclude: Conclusion,
    out: Array | None = None,
) -> Sequence[Any]:
    """Run a plan: now, or as Dask tasks if any of the arrays is lazy."""
    if any(map(is_lazy, arrays)):
        from . import _dask

        return _dask.reduce(plan, arrays, axis, keepdims, ddof, conclude)
    return conclude(*plan.run(arrays, axis, keepdims, ddof, out))
