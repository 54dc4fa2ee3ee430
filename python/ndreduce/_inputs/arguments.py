"""NumPy's rules for the arguments of a reduction."""

import math
import operator
from typing import Any

import numpy as np

from . import _engine
from ._fallback import NoKernel
from ._lazy import is_lazy, refuse_lazy
from ._statistics import STATISTICS, takes
from ._types import FLOAT64, NO_VALUE, PLAIN_ARRAYS, Array, DType, has_kernel, native
from .graph.tracing import Tracer, unsupported

PROTOCOLS = ("__array_function__", "__array_ufunc__", "__array_wrap__")
KINDS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
UFUNCS = {
    "sum": "add",
    "prod": "multiply",
    "min": "minimum",
    "max": "maximum",
    "ptp": "maximum",
    "nanmin": "fmin",
    "nanmax": "fmax",
}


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


def as_values(caller: str, a: Any, where: Any = True) -> tuple[Array, Array | None]:
    """The values and mask for a function that NumPy lacks, and so cannot be left to it."""
    masked = isinstance(a, np.ndarray) and type(a) is not np.ndarray and np.ma.is_masked(a)
    try:
        array = as_array(stripped(a))
        mask = as_mask(stripped(where), array.shape)
    except NoKernel as reason:
        raise TypeError(f"{caller} cannot take this input: {reason}") from None
    if masked:
        mask = ~a.mask if mask is None else mask & ~a.mask
    return array, mask


def stripped(value: Any) -> Any:
    """The plain array inside a pandas or xarray object or a subclass, never computed."""
    if hasattr(value, "__dask_graph__") and value.__dask_graph__() is not None:
        return getattr(value, "data", value)
    return np.asarray(value) if is_foreign(value) and type(value) is not Tracer else value


def broadcasts(shape: tuple[int, ...], target: tuple[int, ...]) -> bool:
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(
        mine in (1, theirs) or math.isnan(mine + theirs)  # Dask may not know a length
        for mine, theirs in pairs
    )


def check_broadcast(name: str, shape: tuple[int, ...], target: tuple[int, ...]) -> None:
    if not broadcasts(shape, target):
        raise ValueError(f"{name} of shape {shape} could not be broadcast to shape {target}")


def as_initial(initial: Any, dtype: DType) -> Array:
    if type(initial) is Tracer:
        raise unsupported("traced data as initial=")
    value = np.empty((), dtype)
    value[()] = initial
    return value.astype(FLOAT64) if dtype == np.float16 else value


def as_ddof(ddof: Any, correction: Any = NO_VALUE) -> Any:
    if correction is not NO_VALUE:
        if ddof != 0:
            raise ValueError("ddof and correction can't be provided simultaneously.")
        ddof = correction
    if not hasattr(ddof, "__float__"):
        raise TypeError(f"ddof must be a number, not {ddof!r}")
    return ddof if type(ddof) is Tracer else float(ddof)


def as_integer(name: str, value: Any, least: int | None = None) -> int:
    if isinstance(value, bool | np.bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    number = operator.index(value)
    if least is not None and number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"{name} is too large: {number}")
    return number


def result_dtype(name: str, values: DType, dtype: Any = None, out: Any = None) -> DType:
    """The dtype to compute a statistic in, unless it asks for another kind of arithmetic."""
    if not takes(name, values):
        raise NoKernel(f"no kernel takes the {name} of {values}")
    result = STATISTICS[name].result(values)
    if dtype is not None:
        if not np.dtype(dtype).isnative:
            raise NoKernel("dtype has a byte order")
        result = same_arithmetic(values if values.kind == "c" else result, np.dtype(dtype), "dtype")
    if out is None:
        return result
    if type(out) not in PLAIN_ARRAYS:
        raise NoKernel(f"out is a {type(out).__name__}")
    wanted = same_arithmetic(result, out.dtype, "out")
    if name.startswith("arg") and not np.can_cast(wanted, result):
        raise TypeError(f"Cannot cast array data from {wanted!r} to {result!r} safely")
    if name == "ptp" and not np.can_cast(np.result_type(result, wanted), wanted, "same_kind"):
        raise TypeError(f"Cannot cast the ptp of {result!r} to {wanted!r}")
    if dtype is not None or STATISTICS[name].of_truth:
        return result
    if name in ("min", "max", "ptp"):
        return wanted if values.kind != "b" and np.can_cast(result, wanted) else result
    return wanted if wanted.kind in "fc" or np.can_cast(result, wanted) else result


def same_arithmetic(default: DType, wanted: DType, name: str) -> DType:
    if not has_kernel(wanted) or KINDS[wanted.kind] < KINDS[default.kind]:
        raise NoKernel(f"{name} asks for {wanted} in place of {default}")
    return native(wanted)


def check_axis(name: str, axis: Any, ndim: int) -> None:
    """The rules that go beyond those of a ufunc's `reduce`."""
    if axis is not None and name in ("argmin", "argmax"):
        operator.index(axis)
    elif ndim == 0 and axis is not None and name in ("mean", "var", "std"):
        _engine.reduced_axes(axis if isinstance(axis, tuple) else (axis,), 0)


def slice_length(shape: tuple[int, ...], axis: Any) -> int:
    return math.prod(shape[i] for i in _engine.reduced_axes(axis, len(shape)))


def operation(function: str) -> str:
    """What NumPy's messages call a reduction."""
    return f"reduction operation {UFUNCS.get(function, function)}"


def refuse_empty(function: str) -> ValueError:
    if "arg" in function:
        return ValueError(f"attempt to get {function.removeprefix('nan')} of an empty sequence")
    return ValueError(f"zero-size array to {operation(function)} which has no identity")


def deliver(function: str, result: Any, out: Array | None) -> Any:
    if out is None or result is out:
        return result
    if out.shape != result.shape:
        raise ValueError(
            f"out has shape {out.shape}, but {operation(function)} gives {result.shape}"
        )
    np.copyto(out, result, casting="unsafe")
    return out
