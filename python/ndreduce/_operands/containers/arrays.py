"""Bare arrays, and what stands for them: Dask arrays, traced data and unread variables."""

import math
import sys
from typing import Any

import numpy as np

from ..._core.dtypes import BFLOAT16, NO_VALUE, PLAIN_ARRAYS, Array, has_kernel
from ..._core.faults import NoKernel
from ..._core.lazy import is_lazy, is_traced, refuse_lazy
from ..._files.unread import is_unread
from .tensors import is_tensor, tensor_values

PROTOCOLS = ("__array_function__", "__array_ufunc__", "__array_wrap__")


def is_foreign(value: Any, method: str = "sum") -> bool:
    """Whether NumPy would let a value of this type have its say in a reduction."""
    if type(value) in PLAIN_ARRAYS or isinstance(value, np.generic):
        return False
    return any(hasattr(type(value), name) for name in (*PROTOCOLS, method))


def is_sparse(value: Any) -> bool:
    module = sys.modules.get("scipy.sparse")
    return module is not None and bool(module.issparse(value))


def hides_values(value: Any) -> bool:
    """Whether it has masked values, or is a Dask array that may have."""
    if is_lazy(value):
        return bool(np.ma.isMaskedArray(value._meta))
    return bool(np.ma.isMaskedArray(value) and np.ma.is_masked(value))


def is_plain(value: Any) -> bool:
    return type(value) in PLAIN_ARRAYS or is_plain_lazy(value)


def is_plain_lazy(value: Any) -> bool:
    if is_lazy(value):
        return type(value._meta) in PLAIN_ARRAYS
    return is_traced(value) or is_unread(value)


def as_bare(value: Any, method: str = "sum") -> Array:
    """Of any dtype."""
    if type(value) is np.ndarray or is_plain_lazy(value):
        return value  # type: ignore[no-any-return]
    if is_tensor(value):
        return as_float32(tensor_values(value))
    if is_sparse(value):
        raise NoKernel("it is a sparse array, which .toarray() would make dense")
    if is_foreign(value, method):
        raise NoKernel(f"{type(value).__name__} has its own behaviour")
    refuse_lazy(a=value)
    array = np.asanyarray(value)
    if np.ma.isMaskedArray(array):
        raise NoKernel(f"{type(value).__name__} has a mask")
    return np.asarray(array)


def as_array(value: Any, method: str = "sum") -> Array:
    """Of a dtype that the kernels take."""
    array = as_bare(value, method)
    if not has_kernel(array.dtype) and array.dtype != BFLOAT16:
        raise NoKernel(f"no kernel takes {array.dtype}")
    return array


def stripped(value: Any) -> Any:
    """The array inside any other type, with neither labels nor a mask, and never computed."""
    if hasattr(value, "__dask_graph__") and value.__dask_graph__() is not None:
        return getattr(value, "data", value)
    if is_tensor(value) or is_sparse(value):
        return as_bare(value)
    return np.asarray(value) if is_foreign(value) and not is_plain_lazy(value) else value


def as_float32(array: Any) -> Array:
    """bfloat16 becomes a copy in float32, for what NumPy has to read. All else stays."""
    if array.dtype != BFLOAT16:
        return array  # type: ignore[no-any-return]
    return np.asarray(np.left_shift(array.view(np.uint16), 16, dtype=np.uint32)).view(np.float32)


def as_mask(where: Any, shape: tuple[int, ...]) -> Array | None:
    if where is True or where is NO_VALUE:
        return None
    where = as_bare(where) if is_tensor(where) else where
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
