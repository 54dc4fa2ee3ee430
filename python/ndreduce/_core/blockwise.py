"""Functions of arrays that run at once on NumPy's, and chunk by chunk on Dask's."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .lazy import UNKNOWN_CHUNKS, is_lazy


def checked(check: Callable[[Any], object], values: Any) -> Any:
    """The values, after a check that may raise. Lazy ones have it among their tasks instead."""
    if is_lazy(values):
        return values.map_blocks(partial(checked, check), meta=values._meta)
    check(values)
    return values[()]


def elementwise(function: Callable[..., Any], *arguments: Any) -> Any:
    """A function of arrays that broadcast, which is lazy if any of them is.

    With array.query-planning, Dask neither matches their chunks nor lets a Python number take
    their dtype. So it is given only arrays, in the chunks of the one that has the most.
    """
    lazy = sorted(filter(is_lazy, arguments), key=lambda each: math.prod(each.numblocks))
    if not lazy:
        return function(*arguments)
    chunks = {i: x.chunks[i] for x in lazy for i in range(-x.ndim, 0) if x.shape[i] != 1}
    numbers = {i: x for i, x in enumerate(arguments) if not (is_lazy(x) or np.ndim(x))}
    arrays = (in_chunks(x, chunks) for i, x in enumerate(arguments) if i not in numbers)
    return lazy[0]._elemwise(partial(with_numbers, function, numbers), *arrays)


def same_sizes(first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    return np.array_equal(first, second, equal_nan=True)


def in_chunks(array: Any, chunks: dict[int, Any]) -> Any:
    """Those of the axes, counted from the last, along which it is not broadcast."""
    array = array if is_lazy(array) else sys.modules["dask.array"].from_array(np.asarray(array), -1)
    array = without_spare_chunks(array)
    own = (i for i in range(-array.ndim, 0) if i in chunks and array.shape[i] != 1)
    other = {array.ndim + i: chunks[i] for i in own if not same_sizes(array.chunks[i], chunks[i])}
    if any(math.isnan(array.shape[i] + sum(each)) for i, each in other.items()):
        raise ValueError(UNKNOWN_CHUNKS)
    return array.rechunk(other) if other else array


def with_numbers(function: Callable[..., Any], numbers: dict[int, Any], *arrays: Any) -> Any:
    given, count = iter(arrays), len(numbers) + len(arrays)
    return function(*(numbers[i] if i in numbers else next(given) for i in range(count)))


def choose(condition: Any, chosen: Any, other: Any) -> Any:
    """numpy.where, which Dask lacks with array.query-planning."""
    return elementwise(np.where, condition, chosen, other)


def viewed(array: Any, dtype: Any) -> Any:
    """As a dtype of the same size. Dask's own `view` needs an axis, and the sizes along it."""
    if is_lazy(array):
        return array.map_blocks(partial(viewed, dtype=dtype), meta=array._meta.view(dtype))
    return array.view(dtype)


def without_spare_chunks(array: Any) -> Any:
    """Dask's own arithmetic takes an axis of one value for one chunk, even if it has empty ones."""
    for axis, lengths in enumerate(array.chunks):
        if len(lengths) > 1 and sum(lengths) == 1:
            array = array[(*[slice(None)] * axis, 0)][(*[slice(None)] * axis, None)]
    return array
