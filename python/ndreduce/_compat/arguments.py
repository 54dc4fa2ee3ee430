"""NumPy's rules for the arguments of its reductions.

A `function` is NumPy's name for one: that of a row of the table, with "nan" before it or not.
"""

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import _native
from .._core.dtypes import FLOAT64, NO_VALUE, PLAIN_ARRAYS, Array, DType, has_kernel, native
from .._core.faults import NoKernel
from .._core.lazy import is_traced
from .._core.table.row import Derived, Statistic
from .._core.table.statistics import NO_IDENTITY, STATISTICS
from .._fuse.refusals import unsupported

KINDS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


def as_initial(initial: Any, dtype: DType) -> Array:
    if is_traced(initial):
        raise unsupported("traced data as initial=", "combine it with the result")
    value = np.empty((), dtype)
    value[()] = initial
    return value.astype(FLOAT64) if dtype == np.float16 else value


def require_statistic(row: Statistic, dtype: DType) -> None:
    if not row.takes(dtype):
        raise NoKernel(f"no kernel takes the {row.name} of {dtype}")


def computed_dtype(row: Statistic, values: DType, dtype: Any = None, out: Any = None) -> DType:
    """The dtype to compute a statistic in, unless it asks for another kind of arithmetic."""
    require_statistic(row, values)
    result = row.result(values)
    if dtype is not None:
        if not np.dtype(dtype).isnative:
            raise NoKernel("dtype has a byte order")
        result = same_arithmetic(values if values.kind == "c" else result, np.dtype(dtype), "dtype")
    if out is None:
        return result
    if type(out) not in PLAIN_ARRAYS:
        raise NoKernel("out is not a plain array in memory")
    wanted = same_arithmetic(result, out.dtype, "out")
    if row.locates and not np.can_cast(wanted, result):
        raise TypeError(f"Cannot cast array data from {wanted!r} to {result!r} safely")
    if isinstance(row.kernel, Derived) and not np.can_cast(
        np.result_type(result, wanted), wanted, "same_kind"
    ):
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


def check_axis(row: Statistic, skipna: bool, axis: Any, ndim: int) -> None:
    """The rules that go beyond those of a ufunc's `reduce`."""
    if axis is not None and row.locates:
        operator.index(axis)
    elif ndim == 0 and axis is not None and row.averages and not skipna:
        _native.reduced_axes(axis if isinstance(axis, tuple) else (axis,), 0)


def as_axis_tuple(axis: Any, ndim: int) -> tuple[int, ...] | None:
    return None if axis is None else normalize_axis_tuple(axis, ndim, argname="axis")


def slice_length(shape: tuple[int, ...], axis: Any) -> int:
    return math.prod(shape[i] for i in _native.reduced_axes(axis, len(shape)))


def row_of(function: str) -> tuple[Statistic, bool]:
    """And whether the function is the row's nan form."""
    return STATISTICS[function.removeprefix("nan")], function.startswith("nan")


def require_values(function: str, array: Array, axis: Any, mask: Array | None) -> None:
    if mask is not None:
        raise ValueError(
            f"{operation_name(function)} does not have an identity, "
            "so to use a where mask one has to specify 'initial'"
        )
    if array.size == 0 and slice_length(array.shape, axis) == 0:
        raise empty_error(function)


def operation_name(function: str) -> str:
    """What NumPy's messages call a reduction."""
    row, skips = row_of(function)
    ufunc = row.nan_ufunc if skips else row.ufunc
    return f"reduction operation {ufunc.__name__ if ufunc else function}"


def empty_error(function: str) -> ValueError:
    row, _ = row_of(function)
    message = row.empty.error or NO_IDENTITY
    return ValueError(message.format(name=row.name, operation=operation_name(function)))


def deliver(function: str, result: Array, out: Array | None) -> Array:
    if out is None or result is out:
        return result
    if out.shape != result.shape:
        raise ValueError(f"out has shape {out.shape}, but {function} gives {result.shape}")
    np.copyto(out, result, casting="unsafe")
    return out


def is_given(name: str, value: Any) -> bool:
    if name == "ddof":
        return type(value) is not int or value != 0
    if name in ("dtype", "out", "weights", "fill_value"):
        return value is not None
    if name == "method":
        return not isinstance(value, str) or value != "linear"
    if name == "returned":
        return value is not False
    return value is not NO_VALUE
