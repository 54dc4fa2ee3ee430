"""reduce_window."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from numpy.typing import ArrayLike

from ..._compat.arguments import row_of
from ..._core.domains import Boxes
from ..._core.dtypes import Array, Axis, DType, always, native
from ..._core.table.operation import Operation
from ..._core.table.row import Statistic, Walk
from ..._core.table.statistics import SAME, offered
from ..._fuse.functions import Function, trace_function
from ..._operands.axes import refuse_frames
from ..._operands.containers.files import reading_files
from ..._operands.containers.mixed_frames import exact_in_columns
from ..._operands.containers.units import check_keeps_unit
from ..._operands.gathering import gather
from ..._operands.windows.boxes import evaluate_boxes
from ..._operands.windows.geometry import as_number_in, geometry, is_sequence, limit_absent_taps
from ..._ops.float_mode import in_default_mode
from ..._ops.prepared import prepared

Sizes = int | Sequence[int]
Padding = str | Sequence[int] | Sequence[Sequence[int]]

NAMES = offered(Walk.BOXES)


@prepared
@in_default_mode
@exact_in_columns
@reading_files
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

    `op` names a statistic of `describe`, such as "sum", "mean", "max" or "median", or a form that
    skips NaN, such as "nanmean"; the error for any other name lists them all. Or `op` is an
    associative function of two arrays, with `initial` as its identity.

    `window`, `strides` and the dilations have an integer for each axis (of `axis`, if given), or
    one for all. `padding` is "valid", "same" or (low, high) pairs. Padding is absent data: it
    counts in no mean, and an empty window gives the identity, or NaN for mean, var and std. So is
    a masked value, and the result is then masked where a window has none.

    >>> nr.reduce_window([1.0, 5.0, 3.0, 4.0], "mean", 3, padding="same")
    array([3. , 3. , 4. , 3.5])
    >>> nr.reduce_window([12, 18, 27], np.gcd, 2, initial=0)
    array([6, 9])
    """
    if axis is None and not is_sequence(window):
        refuse_frames("reduce_window", a)
    operand = gather("reduce_window", (a,), () if axis is None else axis)
    shape, dtype = operand.values.shape, operand.values.dtype
    windows = geometry(shape, axis, window, strides, padding, window_dilation, base_dilation)
    if isinstance(op, str):
        row, skipna = by_name(op, dtype, initial)
    elif callable(op):
        row, skipna = by_function(op, dtype, initial), False
        check_keeps_unit("op", op, operand.wrapping.unit)
    else:
        raise TypeError(f"op must be a name or a function, not {op!r}")
    if not all(part.reducer for part in row.parts):
        limit_absent_taps(windows)
    start = None if initial is None else as_number_in("initial", initial, row.result(native(dtype)))
    return evaluate_boxes(Operation((row,), skipna), operand, Boxes(tuple(windows), start))  # type: ignore[no-any-return]


def by_name(op: str, dtype: DType, initial: Any) -> tuple[Statistic, bool]:
    if op.removeprefix("nan") not in NAMES:
        raise ValueError(
            f"op is {op!r}; the valid names are {', '.join(NAMES)} and their nan forms"
        )
    if dtype.kind == "c":
        raise TypeError(f"a is complex; op={op!r} takes real values, and a function takes any")
    row, skipna = row_of(op)
    if initial is not None and (row.ufunc is None or dtype.kind in "mM"):
        raise ValueError(f"initial cannot go with op={op!r} of {dtype}")
    return row, skipna


def refuse_statistic(argument: str, function: Function, names: Collection[str]) -> None:
    """A function such as numpy.median reduces an array, and cannot combine two values."""
    name = getattr(function, "__name__", "")
    library = str(getattr(function, "__module__", "")).partition(".")[0]
    if name.removeprefix("nan") in names and library in ("numpy", "scipy", "ndreduce", "builtins"):
        raise TypeError(
            f"a function as {argument} combines two values, and {name} reduces a whole array; "
            f'give its name instead: {argument}="{name}"'
        )


def by_function(op: Function, dtype: DType, initial: Any) -> Statistic:
    refuse_statistic("op", op, NAMES)
    if initial is None:
        raise ValueError(
            "initial must be given with a function as op, which combines two values: it is the "
            'identity. For a statistic of the whole window, give its name, such as "median"'
        )
    if dtype.kind in "mM":
        raise TypeError(f"a function as op takes numbers, and a is {dtype}")
    kernel, result = trace_function("op", op, native(dtype))
    if result != native(dtype):  # then the values are reduced in the dtype that it gives
        kernel, result = trace_function("op", op, result, result)
    return Statistic("op", kernel, result=always(result), units=SAME)
