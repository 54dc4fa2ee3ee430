"""The one way to run a plan, whether the values are here, in Dask, or being traced."""

from collections.abc import Sequence
from typing import Any

from .. import _native
from .._core.dtypes import Array
from .._graph.nodes import Reduction, broadcast
from .._graph.tracing import Tracer
from .float_mode import in_default_mode
from .lazy import is_lazy
from .plans import Conclusion, Plan


@in_default_mode
def evaluate(
    plan: Plan,
    arrays: tuple[Any, ...],
    axis: Any,
    keepdims: bool,
    parameter: Any,
    conclude: Conclusion,
    out: Array | None = None,
) -> Sequence[Any]:
    """`parameter` is that of the projections, and may be traced too."""
    for value in (*arrays, parameter):
        if type(value) is Tracer:
            return record(value, plan, arrays, axis, keepdims, parameter, conclude)
    if any(map(is_lazy, arrays)):
        from . import dask

        return dask.reduce(plan, arrays, axis, keepdims, parameter, conclude)
    return conclude(*plan.run(arrays, axis, keepdims, parameter, out))


def record(
    tracer: Tracer,
    plan: Plan,
    arrays: tuple[Any, ...],
    axis: Any,
    keepdims: bool,
    parameter: Any,
    conclude: Conclusion,
) -> Sequence[Tracer]:
    whole = broadcast([array.shape for array in arrays])
    axes = _native.reduced_axes(axis, len(whole))
    shape = tuple(1 if i in axes else n for i, n in enumerate(whole) if keepdims or i not in axes)
    reduction = Reduction(
        plan.tape,
        axes,
        shape,
        bool(keepdims),
        lambda outputs, faults: conclude(plan.finish(outputs), faults),
    )
    return tracer._trace.statistic(reduction, arrays, parameter, plan.result_dtypes(conclude))
