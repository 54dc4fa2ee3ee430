"""Recognises values that are not here yet: Dask's, which is never imported first, and fuse's."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

UNKNOWN_CHUNKS = "cannot match chunks of unknown size; call compute_chunk_sizes() first"


class Traced:
    """The base of fuse's stand-ins for arrays."""

    __slots__ = ()


def is_traced(value: Any) -> bool:
    return issubclass(type(value), Traced)  # isinstance would trust what it claims to be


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


def checked(check: Callable[[Any], object], values: Any) -> Any:
    """The values, after a check that may raise. Lazy ones have it among their tasks instead."""
    if is_lazy(values):
        return values.map_blocks(partial(checked, check), meta=values._meta)
    check(values)
    return values[()]


def elementwise(function: Callable[..., Any], *arguments: Any) -> Any:
    """A function of arrays that broadcast, which is lazy if any of them is."""
    for each in arguments:
        if is_lazy(each):
            return each._elemwise(function, *arguments)
    return function(*arguments)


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


def refuse_lazy(**arguments: Any) -> None:
    """For arguments whose values are needed at once."""
    for name, value in arguments.items():
        if holds_lazy(value):
            raise TypeError(f"{name} cannot be used lazily here; compute it first")
