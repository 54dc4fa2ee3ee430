"""The one way to NumPy's own functions or a container's methods, for what has no kernel."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np

from .._core.faults import NoKernel, find_caller
from .._core.lazy import is_traced
from .._core.table.statistics import find_row
from .._fuse.refusals import unsupported
from .._operands.alignment import check_axis_of
from .._operands.containers.adapter import for_numpy
from .._operands.containers.arrays import is_sparse
from .._operands.containers.files import reading_files
from .._operands.containers.frames import is_bare_dates
from .._operands.containers.hosts import is_pandas, is_xarray
from .._operands.containers.tensors import asks_for_bfloat16, by_way_of_float32
from .arguments import is_given
from .substitutes import SUBSTITUTES, Call, Unsafe, numpy_call

logger = logging.getLogger("ndreduce")
Result = TypeVar("Result")

# NumPy hands these to a sparse array's own method. To its other functions, that is one object.
FOR_SPARSE = ("sum", "mean", "min", "max", "argmin", "argmax")


def fall_back(
    name: str, target: str, reason: Exception | str, call: Callable[[], Result]
) -> Result:
    """Makes the call of NumPy, pandas or xarray, and logs why, with the user's line."""
    if logger.isEnabledFor(logging.DEBUG):
        frame, level = find_caller()
        line = f"{frame.f_code.co_filename}:{frame.f_lineno}"
        logger.debug("%s: %s goes to %s: %s", line, name, target, reason, stacklevel=level)
    return call()


def drop_in(function: str, kernels: Callable[..., Any], a: Any, axis: Any, **options: Any) -> Any:
    """One of NumPy's functions, by its name: `kernels` with the same arguments, or else NumPy's."""
    if not (is_pandas(a) and hasattr(a, function)):  # pandas' own methods take "index"
        check_axis_of(a, axis)
    try:
        return on_kernels(kernels, function, a, axis, **options)
    except NoKernel as error:
        reason = error.with_traceback(None)
    if asks_for_bfloat16(options.get("dtype"), options.get("out")):
        return by_way_of_float32(partial(drop_in, function, kernels, a, axis), **options)
    return call_numpy(function, reason, a, axis, options)


@reading_files
def on_kernels(kernels: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Only the kernels are given stand-ins for the variables in files. NumPy gets the variables."""
    return kernels(*arguments, **options)


def call_numpy(function: str, reason: NoKernel, a: Any, axis: Any, options: dict[str, Any]) -> Any:
    """Forwards only the options that were given, since other array types reject some."""
    if any(map(is_traced, (a, *options.values()))):
        raise unsupported(f"this call to {function} ({reason})")
    if is_sparse(a) and function not in FOR_SPARSE:
        raise TypeError(f"{function} cannot take this sparse input: {reason}")
    given = {name: value for name, value in options.items() if is_given(name, value)}
    given |= {} if axis is None else {"axis": axis}
    target = "NumPy"
    if has_own_method(function, a, given):
        target = "xarray" if is_xarray(a) else "pandas"
    else:
        a = for_numpy(a.data if is_xarray(a) else a)
    substitute: Callable[..., Call] = SUBSTITUTES.get(function, numpy_call)
    try:
        call = substitute(function, a, **given)
    except Unsafe as what:
        raise TypeError(f"{function} cannot take {what}: {reason}") from None
    try:
        return fall_back(function, target, reason, call)
    except (TypeError, ValueError) as error:
        if isinstance(reason, TypeError):  # it names the column, which NumPy's error does not
            error.args = (f"{error} ({reason})",)
        raise


def has_own_method(function: str, a: Any, options: Mapping[str, Any] = {}) -> bool:
    """Whether NumPy would leave the call to pandas or xarray."""
    if is_xarray(a) and (row := find_row(function)) and row.locates:
        return options.get("keepdims") is True  # or else NumPy fails to label its result
    is_host = is_pandas(a) or is_xarray(a) or is_bare_dates(a)
    return is_host and hasattr(type(a), function) and hasattr(np.ndarray, function)
