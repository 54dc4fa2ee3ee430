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
from ..docstrings.glossary import documented

Sizes = int | Sequence[int]
Padding = str | Sequence[int] | Sequence[Sequence[int]]

NAMES = offered(Walk.BOXES)


of_boxes = documented.extended("""
Parameters
----------
window : int or sequence of int
    The length of the window along each axis, or one length for all.
strides : int or sequence of int
    The distance from each window to the next, likewise. By default it is 1.
padding : "valid", "same", or pairs of int
    How far the windows reach beyond the edges: not at all, enough for one window for each stride,
    or by (low, high) along each axis or all. A negative number crops. Padding holds no values.
axis : int or tuple of int
    The axes that have windows. By default, all of them.
""")


@prepared
@in_default_mode
@exact_in_columns
@reading_files
@of_boxes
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
    """Reduce each window of any number of dimensions, as in pooling. The geometry is XLA's.

    Parameters
    ----------
    op : str or callable
        One of "sum", "prod", "mean", "var", "std", "sem", "min", "max", "median", "logsumexp" and
        "norm", or a form that skips NaN, such as "nanmean". Or an associative function of two
        arrays, made of elementwise NumPy operations.
    window_dilation : int or sequence of int
        The distance between the places of a window. By default it is 1.
    base_dilation : int or sequence of int
        The distance to which the values of `a` are first spread, with nothing between them. By
        default it is 1.
    initial : scalar
        One more value in each window of a sum, prod, min or max. A function as `op` needs it, as
        its identity.

    Returns
    -------
    ndarray
        A result for each window. One with no values gives the identity of a sum, prod, min or max,
        and NaN for mean, var and std. For a masked array, it is masked.

    See Also
    --------
    select_and_scatter : The gradient of max pooling.
    median_filter : Windows that extend the values beyond the edges.

    Examples
    --------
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
