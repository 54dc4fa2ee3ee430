"""Order statistics along axes, whether the values are here or in Dask."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import Array, DType, native
from .._core.order import LineKernel
from .._graph.refusals import unsupported
from .._graph.tracing import is_traced
from . import long_slices
from .float_mode import in_default_mode
from .lazy import is_lazy
from .slices import Sliced, arrange, empty_answers

LONGEST_COPY = 2**18  # values in a slice; a longer one is read where it lies, by all the threads

Report = Callable[[int], None]  # of faults. It must pickle.


def evaluate_order(
    question: LineKernel,
    sliced: Sliced,
    axis: Any,
    keepdims: bool,
    dtype: DType,
    report: Report | None = None,
) -> Array:
    """The result has a first axis for the answers."""
    if any(map(is_traced, sliced)):
        raise unsupported("a median or quantile")
    axes = _native.reduced_axes(axis, sliced.values.ndim)
    if any(map(is_lazy, sliced)):
        from .dask_ordering import answer_lazily

        result = answer_lazily(question, sliced, axes, dtype, report, answer_block)
    else:
        result = answer_block(question, sliced, axes, dtype, report)
    if keepdims:
        return result[:, *(None if i in axes else slice(None) for i in range(sliced.values.ndim))]
    return result


def answer_block(
    question: LineKernel, sliced: Sliced, axes: tuple[int, ...], dtype: DType, report: Report | None
) -> Array:
    out = empty_answers(sliced.values, axes, question.outputs, dtype)
    long_slices.conclude(answer(question, sliced, axes, out), report)
    return out


@in_default_mode
def answer(question: LineKernel, sliced: Sliced, axes: tuple[int, ...], out: Array) -> int:
    """Into `out`, which has an axis for the answers and then the kept ones. Returns the faults."""
    keys = question.key_dtype(native(sliced.values.dtype), out.dtype)
    program = sliced.program(keys)
    arrays, out = arrange(sliced.arrays(), axes, out)
    kept = out.ndim - 1
    short = math.prod(arrays[0].shape[kept:]) <= LONGEST_COPY
    if short or not out.size or not long_slices.has_passes(question):
        return _native.reduce_lines(program, arrays, kept, question, out)
    search = long_slices.Search(question, keys, out.dtype, sliced.weights is not None, True)
    faults = 0
    for index in np.ndindex(out.shape[1:]):
        out[:, *index], found = search.run(program, tuple(a[index][None] for a in arrays))
        faults |= found
    return faults
