"""The function of the fuse suite, for each contender."""

from functools import partial
from typing import Any

import numpy as np

import ndreduce

from ..harness.cases import Array


def errors(predicted: Any, truth: Any, axis: int | None) -> tuple[Any, Any, Any]:
    """The same code serves NumPy, JAX and fuse."""
    d = predicted - truth
    return d.mean(axis), d.std(axis), abs(d).max(axis)


fused_errors = {axis: ndreduce.fuse(partial(errors, axis=axis)) for axis in (None, 0, 1)}


def numexpr_errors(a: Array, b: Array, axis: int | None) -> tuple[Any, Any, Any]:
    """With no temporary. numexpr takes one reduction at a time, and has no mean or std."""
    import numexpr

    def reduce(function: str, values: str, **names: Any) -> Any:
        along = "" if axis is None else f", axis={axis}"
        return numexpr.evaluate(f"{function}({values}{along})", {"a": a, "b": b, **names})

    count = a.size if axis is None else a.shape[axis]
    mean = reduce("sum", "a - b") / count
    center = mean if axis is None else np.expand_dims(mean, axis)
    squares = reduce("sum", "(a - b - center) ** 2", center=center)
    return mean, np.sqrt(squares / count), reduce("max", "abs(a - b)")
