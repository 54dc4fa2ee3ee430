"""A statistic of each window, written into `out`. Values outside the mask are gaps.

`initial` is a scalar of 64 bits that counts as one more value of each window.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import EXACT, FLOAT64, Array, DType, native, nearest
from .._core.faults import GIVES_NAN
from .._core.lowering import lower
from .._core.masks import mask_dtype
from .._core.row import Statistic
from .._core.sharing import RICHER
from .._core.statistics import STATISTICS
from .._core.tape import Tape
from .._core.values import ALONE, Planes, load_values
from .._core.window import Window
from .describing import describe_array
from .plans import CACHED_PLANS, compile_tape


def slide(
    row: Statistic,
    values: Array,
    mask: Array | None,
    out: Array,
    windows: Sequence[Window],
    skipna: bool,
    parameter: float = 0,
    min_count: int = 0,
    initial: Array | None = None,
) -> None:
    """By a pass along each axis, at a cost that does not grow with the window."""
    dtype = native(values.dtype)
    loaded = dtype if is_wide(values) else FLOAT64  # in which reducers slide
    skipna = skipna or values.dtype.kind != "f"
    program = plan_window(row, dtype, loaded, out.dtype, skipna, mask_dtype(mask))
    axes = pass_order(windows) or [values.ndim - 1]
    _native.slide_windows(
        program, inputs(values, mask), out, windows, axes, parameter, min_count, initial
    )


def slide_pairs(
    row: Statistic,
    pair: tuple[Array, Array],
    mask: Array | None,
    out: Array,
    windows: Sequence[Window],
    parameter: float,
    min_count: int,
) -> None:
    """Both have the same shape, and NaN in either is a gap."""
    x, y = pair
    dtype, planes = native(x.dtype), Planes(native(y.dtype), wide=is_wide(x) or is_wide(y))
    program = plan_window(row, dtype, dtype, out.dtype, True, mask_dtype(mask), planes)
    axes = pass_order(windows) or [x.ndim - 1]
    _native.slide_windows(program, (*inputs(x, mask), y), out, windows, axes, parameter, min_count)


def pool(
    row: Statistic,
    values: Array,
    mask: Array | None,
    out: Array,
    windows: Sequence[Window],
    skipna: bool,
    initial: Array | None = None,
) -> None:
    """Tap by tap, which is quicker for small windows."""
    dtype = native(values.dtype)
    program = plan_window(row, dtype, dtype, out.dtype, skipna, mask_dtype(mask))
    _native.pool_windows(
        program, inputs(values, mask), out, windows, 0, absent(row, values, skipna), initial
    )


def locator(row: Statistic, values: Array) -> tuple[_native.Program, Array | None]:
    """What finds the tap of each window that has an extreme, and a value that never does."""
    dtype = native(values.dtype)
    position = STATISTICS[RICHER[row.reducer]]
    program = plan_window(position, dtype, dtype, np.dtype(np.int32), False, None)
    return program, absent(row, values, False)


@lru_cache(CACHED_PLANS)
def plan_window(
    row: Statistic,
    dtype: DType,
    loaded: DType,
    result: DType,
    skipna: bool,
    mask: DType | None,
    planes: Planes = ALONE,
) -> _native.Program:
    tape = Tape()
    values = load_values(tape, dtype, skipna, mask, planes)
    values = values._replace(data=tape.cast(values.data, loaded))
    lower(tape, row, values, result, undefined=GIVES_NAN)
    return compile_tape(tape)


def inputs(values: Array, mask: Array | None) -> tuple[Array, ...]:
    return (values,) if mask is None else (values, np.broadcast_to(mask, values.shape))


def pass_order(windows: Sequence[Window]) -> list[int]:
    """The axes that have windows: first those that shrink most, and then the inner ones."""
    axes = [i for i, window in enumerate(windows) if window != Window.none(window.length)]
    return sorted(axes, key=lambda i: (windows[i].outputs / max(windows[i].length, 1), -i))


def absent(row: Statistic, values: Array, skipna: bool) -> Array | None:
    """A value that changes no result, if there is one: it is quicker than a mask."""
    if skipna and values.dtype.kind == "f":
        return np.array(np.nan, values.dtype)
    if row.identity is None:
        return None
    return np.array(nearest(row.identity, values.dtype), values.dtype)


def is_wide(values: Array) -> bool:
    """Whether it has integers that float64 cannot hold, which take a slower way."""
    if values.dtype.kind not in "iu" or values.itemsize < 8:
        return False
    least, most = describe_array(("min", "max"), values, None, None, False, False)
    return max(-int(least), int(most)) >= EXACT


def may_be_wide(values: Any) -> bool:
    """Lazy and traced values are not known yet."""
    if type(values) is np.ndarray:
        return values.size > 0 and is_wide(values)
    return values.dtype.kind in "iu" and values.dtype.itemsize == 8
