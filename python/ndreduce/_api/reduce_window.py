"""reduce_window."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._core.dtypes import Array, Axis, native, nearest
from .._core.row import Walk
from .._core.statistics import offered
from .._core.window import Window
from .._inputs.alignment import check_axis_of
from .._inputs.geometry import (
    as_scalar,
    geometry,
    is_sequence,
    limit_absent_taps,
    output_shape,
    plain_array,
    refuse_frames,
    with_an_axis,
)
from .._inputs.mixed_frames import exact_in_columns
from .._inputs.units import check_keeps_unit
from .._run.float_mode import in_default_mode
from .._run.ordered_windows import pool_order
from .._run.reports import report_elementwise
from .._run.window_functions import Function, trace_function
from .._run.windows import pass_order, pool, slide
from .dispatch import row_of

Sizes = int | Sequence[int]
Padding = str | Sequence[int] | Sequence[Sequence[int]]

NAMES = offered(Walk.BOXES)

# In units of the time that one tap of one window takes.
BOX_COST = 100  # of each tap, for a box of outputs
BOX_OUTPUTS = 512
PASS_COST = 40  # of each position, in a pass


@in_default_mode
@exact_in_columns
def reduce_window(
    a: ArrayLike,
    op: str | Function,
    window: Sizes,
    strides: Sizes | None = None,
    padding: Padding = "valid",
    *,
    axis: Axis = None,
    window_dilation: Sizes | None = None,
    base_dilation: Sizes | None = None,
    initial: Any = None,
) -> Array:
    """Reduce each window of `a`, with the geometry of XLA's ReduceWindow.

    `op` is "sum", "prod", "mean", "var", "std", "min", "max", "median", "logsumexp", "norm"
    (Euclidean) or a nan form of one; or an associative function of two arrays, with `initial` as
    its identity.
    `window`, `strides` and the dilations have an integer for each axis (of `axis`, if given), or
    one for all. `padding` is "valid", "same" or (low, high) pairs. Padding is absent data: it
    counts in no mean, and an empty window gives the identity, or NaN for mean, var and std.

    >>> nr.reduce_window([1.0, 5.0, 3.0, 4.0], "mean", 3, padding="same")
    array([3. , 3. , 4. , 3.5])
    >>> nr.reduce_window([12, 18, 27], np.gcd, 2, initial=0)
    array([6, 9])
    """
    if axis is None and not is_sequence(window):
        refuse_frames("reduce_window", a)
    check_axis_of(a, () if axis is None else axis)
    array, wrapping = plain_array("reduce_window", "a", a)
    windows = geometry(array.shape, axis, window, strides, padding, window_dilation, base_dilation)
    if isinstance(op, str):
        out = by_name(with_an_axis(array), op, windows, initial)
    elif callable(op):
        out = by_function(with_an_axis(array), op, windows, initial)
        check_keeps_unit("op", op, wrapping.unit)
    else:
        raise TypeError(f"op must be a name or a function, not {op!r}")
    units = row_of(op)[0].units if isinstance(op, str) else (1,)
    return wrapping.restored(out if array.ndim else out[0], units)


def by_name(array: Array, op: str, windows: list[Window], initial: Any) -> Array:
    if op.removeprefix("nan") not in NAMES:
        raise ValueError(
            f"op is {op!r}; the valid names are {', '.join(NAMES)} and their nan forms"
        )
    if array.dtype.kind == "c":
        raise TypeError(f"a is complex; op={op!r} takes real values, and a function takes any")
    row, skips = row_of(op)
    join = (skips and row.nan_ufunc) or row.ufunc
    if initial is not None and join is None:
        raise ValueError(f"initial cannot go with op={op!r}")
    dtype = row.result(native(array.dtype))
    start = None if initial is None else as_scalar("initial", initial, dtype)
    out = np.empty(output_shape(windows, array.ndim), dtype)
    skipna = skips or array.dtype.kind != "f"
    if row.question:
        limit_absent_taps(windows)
        pool_order(row.question._replace(skipna=skipna), array, out, windows)
        return out
    # An extreme is exact, so its initial value can join afterwards, which is quicker.
    inside = None if start is None or row.selects else start.astype(f"{dtype.kind}8")
    walk = slide if passes_are_quicker(windows) else pool
    walk(row, array, None, out, windows, skipna, initial=inside)
    if row.selects and row.identity is not None and out.size:
        fill_empty(out, windows, nearest(row.identity, dtype))
    if join and start is not None and row.selects:
        join(out, start, out=out)
    return out


def passes_are_quicker(windows: list[Window]) -> bool:
    outputs = math.prod(window.outputs for window in windows)
    taps = math.prod(window.size for window in windows)
    by_taps = taps * (outputs + BOX_COST * math.ceil(outputs / BOX_OUTPUTS))
    lengths, by_passes = [window.length for window in windows], 0
    for axis in pass_order(windows):
        window = windows[axis]
        positions = (window.outputs - 1) * window.stride + window.span
        lengths[axis] = min(positions, window.outputs * (positions // window.dilation + 1))
        by_passes += PASS_COST * math.prod(lengths)
        lengths[axis] = window.outputs
    return 0 < by_passes < by_taps


def fill_empty(out: Array, windows: list[Window], value: Any) -> None:
    for axis, window in enumerate(windows):
        end = (window.outputs - 1) * window.stride - window.low
        holes = window.dilation > 1 or window.base_dilation > 1
        if holes or window.low >= window.span or end >= window.length or not window.length:
            empty = _native.empty_windows(tuple(window))
            if empty.any():
                np.copyto(np.moveaxis(out, axis, -1), value, where=empty)


def refuse_statistic(argument: str, function: Function, names: Collection[str]) -> None:
    """A function such as numpy.median reduces an array, and cannot combine two values."""
    name = getattr(function, "__name__", "")
    library = str(getattr(function, "__module__", "")).partition(".")[0]
    if name.removeprefix("nan") in names and library in ("numpy", "scipy", "ndreduce", "builtins"):
        raise TypeError(
            f"a function as {argument} combines two values, and {name} reduces a whole array; "
            f'give its name instead: {argument}="{name}"'
        )


def by_function(array: Array, op: Function, windows: list[Window], initial: Any) -> Array:
    refuse_statistic("op", op, NAMES)
    if initial is None:
        raise ValueError(
            "initial must be given with a function as op, which combines two values: it is the "
            'identity. For a statistic of the whole window, give its name, such as "median"'
        )
    limit_absent_taps(windows)
    traced, dtype = trace_function("op", op, native(array.dtype))
    if dtype != native(array.dtype):  # then the values are reduced in the dtype that it gives
        traced, dtype = trace_function("op", op, dtype, dtype)
    start = as_scalar("initial", initial, dtype)
    out = np.empty(output_shape(windows, array.ndim), dtype)
    report_elementwise("op", _native.fold_windows(array, out, windows, traced, start))
    return out
