"""A statistic of each window, written into `out`. Values outside the mask are gaps."""

from collections.abc import Sequence

import numpy as np

from .. import _native
from .._core.dtypes import Array, nearest
from .._core.row import Statistic
from .._core.window import Window
from .describing import describe_array


def slide(
    row: Statistic,
    values: Array,
    mask: Array | None,
    out: Array,
    windows: Sequence[Window],
    skipna: bool,
    parameter: float = 0,
    min_count: int = 0,
) -> None:
    """By a pass along each axis, at a cost that does not grow with the window."""
    values, skipna = with_gaps(values, mask, skipna)
    options = row.reducer_for(out.dtype), row.name, skipna, parameter, min_count
    axes = pass_order(windows) or [values.ndim - 1]
    _native.slide_windows(values, out, windows, axes, options, is_wide(values))


def pool(
    row: Statistic,
    values: Array,
    mask: Array | None,
    out: Array,
    windows: Sequence[Window],
    skipna: bool,
) -> None:
    """Tap by tap, which is quicker for small windows."""
    values, skipna = with_gaps(values, mask, skipna)
    options = row.reducer_for(out.dtype), row.name, skipna, 0, 0
    _native.pool_windows(values, out, windows, options, absent(row, values, skipna))


def with_gaps(values: Array, mask: Array | None, skipna: bool) -> tuple[Array, bool]:
    """The kernels for windows know only NaN as a gap."""
    return (values, skipna) if mask is None else (np.where(mask, values, np.nan), True)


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
    return max(-int(least), int(most)) >= 2**53
