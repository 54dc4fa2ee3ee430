"""Arrays whose values come later: traced ones, and Dask's, which this never imports first."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from . import _engine
from ._float_mode import in_default_mode
from ._plans import Plan
from ._types import Array
from .graph.nodes import Reduction
from .graph.tracing import Tracer

# From a plan's results and faults to what the caller gets. It must pickle.
Conclusion = Callable[[list[Any], int], Sequence[Any]]


def is_lazy(value: Any) -> bool:
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(value, getattr(module, "Array", ()))


def holds_lazy(value: Any) -> bool:
    """Whether converting a value would compute: a Dask collection, a wrapper, or a list of them."""
    if "dask" not in sys.modules:
        return False
    if not isinstance(value, list | tuple):
        return hasattr(type(value), "__dask_graph__") and value.__dask_graph__() is not None
    kinds = set(map(type, value))  # a long list of numbers is passed over quickly
    nested = any(kind in (list, tuple) or hasattr(kind, "__dask_graph__") for kind in kinds)
    return nested and any(map(holds_lazy, value))


def refuse_lazy(**arguments: Any) -> None:
    """For arguments whose values are needed at once."""
    for name, value in arguments.items():
        if holds_lazy(value):
            raise TypeError(f"{name} cannot be used lazily here; compute it first")


@in_default_mode
def evaluate(
    plan: Plan,
    arrays: tuple[Any, ...],
    axis: Any,
    keepdims: bool,
    ddof: Any,
    conclude: Conclusion,
    out: Array | None = None,
) -> Sequence[Any]:
    """Run a plan: now, as Dask tasks, or as part of the function that is being traced."""
    for value in (*arrays, ddof):
        if type(value) is Tracer:
            return record(value, plan, arrays, axis, keepdims, ddof, conclude)
    if any(map(is_lazy, arrays)):
        from . import _dask

        return _dask.reduce(plan, arrays, axis, keepdims, ddof, conclude)
    return conclude(*plan.run(arrays, axis, keepdims, ddof, out))


def record(
    tracer: Tracer,
    plan: Plan,
    arrays: tuple[Any, ...],
    axis: Any,
    keepdims: bool,
    ddof: Any,
    conclude: Conclusion,
) -> Sequence[Tracer]:
    whole = arrays[0].shape
    axes = _engine.reduced_axes(axis, len(whole))
    shape = tuple(1 if i in axes else n for i, n in enumerate(whole) if keepdims or i not in axes)
    reduction = Reduction(
        plan.tape, axes, shape, lambda outputs, faults: conclude(plan.finish(outputs), faults)
    )
    return tracer._trace.statistic(reduction, arrays, ddof, plan.result_dtypes(conclude))
