"""Recognises values that are not here yet: Dask's, which is never imported first, and fuse's."""

import math
import sys
from collections.abc import Sequence
from typing import Any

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


def refuse_lazy(**arguments: Any) -> None:
    """For arguments whose values are needed at once."""
    for name, value in arguments.items():
        if holds_lazy(value):
            raise TypeError(f"{name} cannot be used lazily here; compute it first")


def check_sizes_are_known(shape: Sequence[float]) -> None:
    if any(map(math.isnan, shape)):
        raise ValueError("this needs the chunk sizes; call compute_chunk_sizes() first")
