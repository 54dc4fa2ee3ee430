"""A reducer over each window, written into `out`. Values outside the mask are gaps.

`initial` is a scalar of 64 bits that counts as one more value of each window.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ... import _native
from ..._core.domains import Window
from ..._core.dtypes import FLOAT64, Array, DType, native, nearest
from ..._core.faults import GIVES_NAN
from ..._core.operand import Operand, Signature
from ..._core.table.lowering import lower
from ..._core.table.row import Statistic
from ..._core.table.sharing import RICHER
from ..._core.table.statistics import STATISTICS
from ..._core.table.values import load_values
from ..._core.tape import Tape
from ..layout import merged_shape
from ..reduce.extremes import may_be_wide
from ..reduce.plans import CACHED_PLANS, compile_tape


class Sliding(NamedTuple):
    """The step that gives a row's result for each window or box, whatever its kernel is."""

    row: Statistic
    dtype: DType
    skipna: bool
    ddof: float = 0
    min_count: int = 0


def slide(
    step: Sliding,
    operand: Operand,
    out: Array,
    windows: Sequence[Window],
    initial: Array | None = None,
) -> None:
    """By a pass along each axis, at a cost that does not grow with the window."""
    wide = operand.wide and any(map(may_be_wide, operand.variables))
    signature = operand.signature._replace(wide=wide)
    loaded = signature.values if wide or operand.partner is not None else FLOAT64
    skipna = step.skipna or signature.values.kind != "f"
    program = plan_window(step.row, signature, loaded, out.dtype, skipna)
    (*arrays, out), windows = with_fewer_axes([*operand.whole_arrays(), out], [*windows])
    axes = pass_order(windows) or [out.ndim - 1]
    least = max(step.min_count, step.row.locates) if out.dtype.kind == "f" else 0
    _native.slide_windows(program, tuple(arrays), out, windows, axes, step.ddof, least, initial)


def with_fewer_axes(arrays: list[Array], windows: list[Window]) -> tuple[list[Array], list[Window]]:
    """Views that merge neighbouring axes with no windows, so that more series go side by side."""
    for axis in reversed(range(len(windows) - 1)):
        pair = slice(axis, axis + 2)
        if any(window.moves for window in windows[pair]):
            continue
        length, *more = merged_shape(arrays[0].shape[pair], [each.strides[pair] for each in arrays])
        if not more:
            arrays = [x.reshape(*x.shape[:axis], length, *x.shape[axis + 2 :]) for x in arrays]
            windows[pair] = [Window.none(length)]
    return arrays, windows


def pool(
    step: Sliding,
    operand: Operand,
    out: Array,
    windows: Sequence[Window],
    initial: Array | None = None,
) -> None:
    """Tap by tap, which is quicker for small windows."""
    signature = operand.signature
    skipna = step.skipna or signature.values.kind != "f"
    program = plan_window(step.row, signature, signature.values, out.dtype, skipna)
    padding = absent(step.row, operand.values, skipna) if operand.mask is None else None
    _native.pool_windows(program, operand.whole_arrays(), out, windows, step.ddof, padding, initial)


def locator(row: Statistic, values: Array) -> tuple[_native.Program, Array | None]:
    """What finds the tap of each window that has an extreme, and a value that never does."""
    dtype, position = native(values.dtype), STATISTICS[RICHER[row.reducer]]
    program = plan_window(position, Signature(dtype), dtype, np.dtype(np.int32), skipna=False)
    return program, absent(row, values, skipna=False)


@lru_cache(CACHED_PLANS)
def plan_window(
    row: Statistic, signature: Signature, loaded: DType, result: DType, skipna: bool
) -> _native.Program:
    tape = Tape()
    values = load_values(tape, signature, skipna)
    values = values._replace(data=tape.cast(values.data, loaded))
    lower(tape, row, values, result, undefined=GIVES_NAN)
    return compile_tape(tape)


def pass_order(windows: Sequence[Window]) -> list[int]:
    """The axes that have windows: first those that shrink most, and then the inner ones."""
    axes = [i for i, window in enumerate(windows) if window.moves]
    return sorted(axes, key=lambda i: (windows[i].outputs / max(windows[i].length, 1), -i))


def absent(row: Statistic, values: Array, skipna: bool) -> Array | None:
    """A value that changes no result, if there is one: it is quicker than a mask."""
    if skipna and values.dtype.kind == "f":
        return np.array(np.nan, values.dtype)
    if row.identity is None:
        return None
    return np.array(nearest(row.identity, values.dtype), values.dtype)
