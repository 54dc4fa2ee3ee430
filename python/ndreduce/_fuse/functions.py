"""A function of two values, traced by the machinery of `fuse` into a tape for tiles."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.dtypes import DType
from .._core.table.row import Fold
from .compilation import Sweep
from .host import Unplanned
from .runner import planned
from .tracing.trace import Trace

Function = Callable[[Any, Any], Any]
SHAPE = (1 << 20,)  # any, so long as the planner takes it for large


class Refusing(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        raise TypeError(f"a function for windows must be elementwise, and cannot use {name}")


def trace_function(
    name: str, function: Function, dtype: DType, result: DType | None = None
) -> tuple[Fold, DType]:
    """For two arguments of a dtype. Returns it with its result's dtype, which may be prescribed."""
    trace = Trace(Refusing())
    sample = np.broadcast_to(np.zeros((), dtype), SHAPE)
    first, second = (trace.leaf("input", sample, number) for number in (0, 1))
    try:
        value = function(first, second)
        if value is None or isinstance(value, tuple | list):
            raise TypeError(f"it must return one value, not {value!r}")
        value = trace.lift(value)
        result = value.dtype if result is None else result
        trace.graph.outputs.append(value.astype(result)._node)
        *_, compilation = planned(trace.graph).values()
        if not compilation.sweeps:  # it is an argument, or a constant
            value = trace.where(True, value.astype(result), first.astype(result))
            trace.graph.outputs[:] = [value._node]
            *_, compilation = planned(trace.graph).values()
        graph, (sweep, *others) = compilation.graph, compilation.stages
        if others or not isinstance(sweep, Sweep) or sweep.shape != SHAPE:
            raise TypeError("it may use only its two arguments and numbers")
    except (TypeError, ValueError, Unplanned) as error:
        raise TypeError(f"{name} cannot be used on tiles: {error}") from error
    finally:
        trace.open = False
    arguments = tuple(graph[array].detail for array in sweep.arrays)
    scalars = tuple(np.asarray(graph[scalar].detail) for scalar in sweep.scalars)
    return Fold(sweep.instructions, sweep.registers, dtype, arguments, scalars), result
