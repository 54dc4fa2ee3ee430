"""select_and_scatter."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import _native
from ..._core.dtypes import BOOL, Array, Axis, DType, native
from ..._core.lazy import is_traced, refuse_lazy
from ..._core.operand import Operand
from ..._core.table.statistics import STATISTICS
from ..._fuse.functions import Function, trace_function
from ..._fuse.refusals import unsupported
from ..._operands.alignment import check_axis_of, check_labels
from ..._operands.axes import refuse_frames
from ..._operands.containers.adapter import adapt
from ..._operands.containers.units import check_keeps_unit
from ..._operands.containers.wrapping import restored
from ..._operands.gathering import loadable
from ..._operands.windows.geometry import (
    as_number_in,
    geometry,
    is_sequence,
    limit_absent_taps,
    output_shape,
    with_an_axis,
)
from ..._ops.float_mode import in_default_mode
from ..._ops.reports import report_elementwise
from ..._ops.windows.folds import compile_fold
from ..._ops.windows.reducers import locator
from .reduce_window import Padding, Sizes, of_boxes, refuse_statistic

SELECTS: Mapping[str, Function] = {
    "max": lambda kept, new: (kept >= new) | (kept != kept),
    "min": lambda kept, new: (kept <= new) | (kept != kept),
}
SCATTERS: Mapping[str, Function] = {
    "sum": np.add,
    "prod": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
}


@in_default_mode
@of_boxes
def select_and_scatter(
    a: ArrayLike,
    source: ArrayLike,
    window: Sizes,
    strides: Sizes | None = None,
    padding: Padding = "valid",
    *,
    axis: Axis = None,
    select: str | Function = "max",
    scatter: str | Function = "sum",
    initial: Any = 0,
) -> Array:
    """Send a value to one selected place in each window: by default, the gradient of max pooling.

    This is XLA's SelectAndScatter. Places and windows are both taken in row-major order.

    Parameters
    ----------
    a : array_like
        The values among which each window selects. They are in memory, and none is masked.
    source : array_like
        The value to send for each window, in the shape that `reduce_window` would give.
    select : {"max", "min"} or callable
        Which place to select; the first of a tie and the first NaN win. A function
        ``select(kept, new)`` is true to keep the earlier one.
    scatter : {"sum", "prod", "max", "min"} or callable
        How a value joins what its place already holds. A function is ``scatter(so_far, value)``.
    initial : scalar
        What each place holds at first.

    Returns
    -------
    ndarray
        It has the shape of `a`, and the dtype ``np.result_type(source, initial)``.

    Examples
    --------
    >>> nr.select_and_scatter([1.0, 5.0, 3.0, 4.0], [10.0, 20.0, 30.0], 2)
    array([ 0., 30.,  0., 30.])
    """
    if axis is None and not is_sequence(window):
        refuse_frames("select_and_scatter", a)
    check_axis_of(a, () if axis is None else axis)
    array, operand = at_hand("a", a).values, at_hand("source", source)
    values = operand.values
    windows = geometry(array.shape, axis, window, strides, padding)
    limit_absent_taps(windows)
    if values.shape != output_shape(windows, array.ndim):
        raise ValueError(
            f"source has shape {values.shape}, "
            f"but the windows have shape {output_shape(windows, array.ndim)}"
        )
    as_number_in(
        "initial", initial, np.dtype(complex)
    )  # result_type would take a string for a dtype
    dtype = np.result_type(native(values.dtype), initial)
    start = as_number_in("initial", initial, dtype)
    chooser = traced("select", select, SELECTS, native(array.dtype), BOOL)
    combiner = traced("scatter", scatter, SCATTERS, dtype, dtype)
    check_keeps_unit(
        "scatter", scatter if callable(scatter) else SCATTERS[scatter], operand.wrapping.unit
    )
    if values.shape == array.shape:  # or else the windows have no labels
        check_labels((a, source))
    zero = not any(start.tobytes())  # then the system need not write the memory twice
    result = np.zeros(array.shape, dtype) if zero else np.full(array.shape, start)
    array, values, places = map(with_an_axis, (array, values, result))
    named = isinstance(select, str) and array.dtype.kind != "c"
    extreme = locator(STATISTICS[str(select)], array) if named else None
    adds = isinstance(scatter, str) and SCATTERS[scatter] is np.add
    faults = _native.scatter_windows(
        array, values, places, windows, chooser, combiner, extreme, adds
    )
    report_elementwise("scatter", faults)
    return restored(result[()], operand)


def at_hand(name: str, value: Any) -> Operand:
    """A window's value can go to any place in it, so there are no tasks to make of this."""
    refuse_lazy(**{name: value})
    operand = loadable(adapt("select_and_scatter", value))
    if operand.mask is not None:
        raise TypeError(f"{name} has masked values; fill them first")
    if is_traced(operand.values):
        raise unsupported("select_and_scatter")
    return operand


def traced(
    name: str, given: Any, known: Mapping[str, Function], dtype: DType, result: DType
) -> _native.Traced:
    if isinstance(given, str):
        if given not in known:
            raise ValueError(f"{name} is {given!r}; the valid names are {', '.join(known)}")
        return trace_named(name, known[given], dtype, result)
    if not callable(given):
        raise TypeError(f"{name} must be a name or a function, not {given!r}")
    refuse_statistic(name, given, known)
    return compiled_function(name, given, dtype, result)


def compiled_function(name: str, function: Function, dtype: DType, result: DType) -> _native.Traced:
    return compile_fold(trace_function(name, function, dtype, result)[0])


trace_named = lru_cache(128)(compiled_function)
