"""From any container to its data and its mask, and from a result back to that container."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._core.dtypes import NO_VALUE, PLAIN_ARRAYS, Array, has_kernel
from .._graph.tracing import Tracer
from .._run.lazy import is_lazy, refuse_lazy
from .fallback import NoKernel

PROTOCOLS = ("__array_function__", "__array_ufunc__", "__array_wrap__")


class Operand(NamedTuple):
    data: Array
    mask: Array | None  # true for the values that take part
    rewrap: Callable[[Any], Array]  # for a result of the same shape


def adapt(caller: str, a: Any, where: Any = True) -> Operand:
    """For a function that NumPy lacks, and so cannot be left to it."""
    if type(a) is np.ndarray and where is True and has_kernel(a.dtype):  # the usual case, quickly
        return Operand(a, None, np.asarray)
    masked = isinstance(a, np.ndarray) and type(a) is not np.ndarray and np.ma.is_masked(a)
    try:
        data = as_array(stripped(a))
        mask = as_mask(stripped(where), data.shape)
    except NoKernel as reason:
        raise TypeError(f"{caller} cannot take this input: {reason}") from None
    if masked:
        mask = ~a.mask if mask is None else mask & ~a.mask
    return Operand(data, mask, partial(like, a))


def stripped(value: Any) -> Any:
    """The plain array inside a pandas or xarray object or a subclass, never computed."""
    if hasattr(value, "__dask_graph__") and value.__dask_graph__() is not None:
        return getattr(value, "data", value)
    return np.asarray(value) if is_foreign(value) and type(value) is not Tracer else value


def like(a: Any, result: Any) -> Any:
    """The result in the input's container, with its labels or with a mask over the gaps."""
    pandas, xarray = sys.modules.get("pandas"), sys.modules.get("xarray")
    if pandas and isinstance(a, pandas.Series):
        return pandas.Series(result, a.index, name=a.name, copy=False)
    if pandas and isinstance(a, pandas.DataFrame):
        return pandas.DataFrame(result, a.index, a.columns, copy=False)
    if xarray and isinstance(a, xarray.DataArray):
        return a.copy(deep=False, data=result)
    return np.ma.array(result, mask=np.isnan(result)) if np.ma.isMaskedArray(a) else result


def is_foreign(value: Any, method: str = "sum") -> bool:
    """Whether NumPy would let a value of this type have its say in a reduction."""
    if type(value) in PLAIN_ARRAYS or isinstance(value, np.generic):
        return False
    return any(hasattr(type(value), name) for name in (*PROTOCOLS, method))


def is_plain(value: Any) -> bool:
    return type(value) in PLAIN_ARRAYS or is_plain_lazy(value)


def is_plain_lazy(value: Any) -> bool:
    return type(value) is Tracer or (is_lazy(value) and type(value._meta) in PLAIN_ARRAYS)


def as_array(value: Any, method: str = "sum") -> Array:
    """An ndarray, or what stands for one: a Dask array of them, or traced data."""
    if type(value) is not np.ndarray and not is_plain_lazy(value):
        if is_foreign(value, method):
            raise NoKernel(f"{type(value).__name__} has its own behaviour")
        refuse_lazy(a=value)
        value = np.asarray(value)
    if not has_kernel(value.dtype):
        raise NoKernel(f"no kernel takes {value.dtype}")
    return value  # type: ignore[no-any-return]


def as_mask(where: Any, shape: tuple[int, ...]) -> Array | None:
    if where is True or where is NO_VALUE:
        return None
    lazy = is_plain_lazy(where)
    if is_foreign(where) and not lazy:
        raise NoKernel(f"where is a {type(where).__name__}")
    if (lazy or isinstance(where, np.ndarray)) and where.dtype != np.bool:
        raise TypeError(
            f"Cannot cast array data from {where.dtype!r} to dtype('bool') "
            "according to the rule 'safe'"
        )
    mask: Array = where if lazy else np.asarray(where, np.bool)
    check_broadcast("where", mask.shape, shape)
    return mask


def broadcasts(shape: tuple[int, ...], target: tuple[int, ...]) -> bool:
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(
        mine in (1, theirs) or math.isnan(mine + theirs)  # Dask may not know a length
        for mine, theirs in pairs
    )


def check_broadcast(name: str, shape: tuple[int, ...], target: tuple[int, ...]) -> None:
    if not broadcasts(shape, target):
        raise ValueError(f"{name} of shape {shape} could not be broadcast to shape {target}")
