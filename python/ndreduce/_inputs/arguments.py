"""NumPy's rules for the arguments of a reduction."""

import math
import operator
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import FLOAT64, NO_VALUE, PLAIN_ARRAYS, Array, DType, has_kernel, native
from .._core.row import Statistic
from .._graph.tracing import Tracer, unsupported
from .fallback import NoKernel

KINDS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


def as_initial(initial: Any, dtype: DType) -> Array:
    if type(initial) is Tracer:
        raise unsupported("traced data as initial=", "combine it with the result")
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


def as_real(name: str, value: Any) -> float:
    if not hasattr(value, "__float__") or np.ndim(value) or np.iscomplexobj(value):
        raise TypeError(f"{name} must be a real number, not {value!r}")
    return float(value)


def as_order(ord: Any) -> float:
    """That of a norm. It shapes the plan, so it cannot be traced."""
    if type(ord) is Tracer:
        raise unsupported("traced data as ord=", "bind it with functools.partial")
    if ord is None:
        return 2.0
    if isinstance(ord, str) or math.isnan(ord):
        raise ValueError(f"Invalid norm order '{ord}' for vectors")
    return float(ord)


def as_floating(dtype: Any) -> DType:
    wanted: DType = np.dtype(dtype)
    if wanted.kind != "f" or not has_kernel(wanted) or not wanted.isnative:
        raise TypeError(f"dtype must be float16, float32 or float64, not {wanted}")
    return native(wanted)


def result_dtype(row: Statistic, values: DType, dtype: Any = None, out: Any = None) -> DType:
    """The dtype to compute a statistic in, unless it asks for another kind of arithmetic."""
    if not row.takes(values):
        raise NoKernel(f"no kernel takes the {row.name} of {values}")
    result = row.result(values)
    if dtype is not None:
        if not np.dtype(dtype).isnative:
            raise NoKernel("dtype has a byte order")
        result = same_arithmetic(values if values.kind == "c" else result, np.dtype(dtype), "dtype")
    if out is None:
        return result
    if type(out) not in PLAIN_ARRAYS:
        raise NoKernel(f"out is a {type(out).__name__}")
    wanted = same_arithmetic(result, out.dtype, "out")
    if row.locates and not np.can_cast(wanted, result):
        raise TypeError(f"Cannot cast array data from {wanted!r} to {result!r} safely")
    if row.difference_of and not np.can_cast(np.result_type(result, wanted), wanted, "same_kind"):
        raise TypeError(f"Cannot cast the {row.name} of {result!r} to {wanted!r}")
    if dtype is not None or row.of_truth:
        return result
    if row.selects:
        return wanted if values.kind != "b" and np.can_cast(result, wanted) else result
    return wanted if wanted.kind in "fc" or np.can_cast(result, wanted) else result


def same_arithmetic(default: DType, wanted: DType, name: str) -> DType:
    if not has_kernel(wanted) or KINDS[wanted.kind] < KINDS[default.kind]:
        raise NoKernel(f"{name} asks for {wanted} in place of {default}")
    return native(wanted)


def refuse_dimension(axis: Any) -> None:
    for each in axis if isinstance(axis, tuple | list) else (axis,):
        if isinstance(each, str):
            raise TypeError(
                f"axis must be a number, and {each!r} is a name; the accessor .nr takes the "
                f"names of dimensions, and a DataArray's get_axis_num({each!r}) gives the number"
            )


def check_axis(row: Statistic, skipna: bool, axis: Any, ndim: int) -> None:
    """The rules that go beyond those of a ufunc's `reduce`."""
    if axis is not None and row.locates:
        operator.index(axis)
    elif ndim == 0 and axis is not None and row.averages and not skipna:
        _native.reduced_axes(axis if isinstance(axis, tuple) else (axis,), 0)


def slice_length(shape: tuple[int, ...], axis: Any) -> int:
    return math.prod(shape[i] for i in _native.reduced_axes(axis, len(shape)))
