"""The checks of options."""

import math
import operator
from typing import Any

import numpy as np

from .._core.domains import Axes
from .._core.dtypes import NO_VALUE, DType, has_kernel, native
from .._core.lazy import is_traced, refuse_lazy
from .._core.table.operation import Operation
from .._core.table.row import Statistic
from .._core.table.statistics import CORRELATIONS
from .._fuse.refusals import unsupported


def as_ddof(ddof: Any, correction: Any = NO_VALUE) -> Any:
    if correction is not NO_VALUE:
        refuse_lazy(ddof=ddof, correction=correction)
        if ddof != 0:
            raise ValueError("ddof and correction can't be provided simultaneously.")
        ddof = correction
    if type(ddof) is int:
        return float(ddof)
    refuse_lazy(ddof=ddof)
    if not hasattr(ddof, "__float__"):
        raise TypeError(f"ddof must be a number, not {ddof!r}")
    return ddof if is_traced(ddof) else float(ddof)


def as_integer(name: str, value: Any, least: int | None = None) -> int:
    if type(value) is not int:
        refuse_lazy(**{name: value})
    if isinstance(value, bool | np.bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    number = operator.index(value)
    if least is not None and number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"{name} is too large: {number}")
    return number


def as_real(name: str, value: Any) -> float:
    if type(value) in (float, int):
        return float(value)
    refuse_lazy(**{name: value})
    if not hasattr(value, "__float__") or np.ndim(value) or np.iscomplexobj(value):
        raise TypeError(f"{name} must be a real number, not {value!r}")
    return float(value)


def as_correlation(method: Any) -> Statistic:
    if not (isinstance(method, str) and method in CORRELATIONS):
        raise ValueError(f"method must be 'pearson' or 'spearman', not {method!r}")
    return CORRELATIONS[method]


def as_order(ord: Any) -> float:
    """That of a norm. It shapes the plan, so it cannot be traced."""
    if is_traced(ord):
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


def as_flag(name: str, value: Any) -> bool:
    if type(value) is bool or value is NO_VALUE:
        return value is True
    refuse_lazy(**{name: value})
    return bool(value)


def as_operation(
    rows: tuple[Statistic, ...], skipna: Any, ddof: Any = 0, min_count: Any = 0, dtype: Any = None
) -> Operation:
    """From the options of describe."""
    return Operation(
        rows,
        as_flag("skipna", skipna),
        as_ddof(ddof),
        as_integer("min_count", min_count, least=0),
        None if dtype is None else as_floating(dtype),
    )


def as_axes(axis: Any, keepdims: Any) -> Axes:
    return Axes(axis, as_flag("keepdims", keepdims))
