"""XLA's geometry of windows, and the checks of its arguments."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..._core.domains import Window
from ..._core.dtypes import Array
from ..._core.lazy import check_sizes_are_known
from ..arguments import as_integer
from ..axes import one_axis, refuse_dimension

# These keep every position, and every product of two steps, well within 64 bits.
MAX_STEP = 2**31 - 1
MAX_SIZE = 2**44

# Absent taps take time and scratch memory too, so a window may not be almost all of them.
MAX_ABSENT = 2**26
# Nor may all the windows together, where each tap is visited.
MAX_ABSENT_IN_ALL = 2**32
TAPS_FOR_EACH_REAL = 2**10


def geometry(
    shape: tuple[int, ...],
    axis: Any,
    window: Any,
    strides: Any,
    padding: Any,
    window_dilation: Any = None,
    base_dilation: Any = None,
) -> list[Window]:
    """A window for each axis. An array with no axes is taken as having one of length 1."""
    axes = chosen_axes(axis, len(shape))
    settings = zip(
        axes,
        per_axis("window", window, len(axes), MAX_SIZE),
        per_axis("strides", strides, len(axes), MAX_STEP, 1),
        paddings(padding, len(axes)),
        per_axis("window_dilation", window_dilation, len(axes), MAX_STEP, 1),
        per_axis("base_dilation", base_dilation, len(axes), MAX_STEP, 1),
        strict=True,
    )
    check_sizes_are_known(shape)
    if math.prod(shape) > MAX_SIZE:
        raise ValueError(f"a is too large: {shape}")
    windows = [Window.none(length) for length in shape or (1,)]
    for number, *setting in settings:
        windows[number] = along_axis(shape[number], *setting)
    if math.prod(each.size for each in windows) > MAX_SIZE:
        raise ValueError(f"window is too large: {window}")
    if math.prod(max(each.outputs, 1) for each in windows) > MAX_SIZE:
        outputs = tuple(each.outputs for each in windows)
        raise ValueError(f"padding and base_dilation make the result too large: {outputs}")
    windows = [*map(trimmed, windows)]
    covering = math.prod(min(each.size, 2 * each.length) for each in windows)
    if math.prod(each.size for each in windows) > covering + MAX_ABSENT:
        raise ValueError(f"window is too large for an array of shape {shape}: {window}")
    return windows


def limit_absent_taps(windows: Sequence[Window]) -> None:
    """For a call that has no quicker way than tap by tap."""
    taps = math.prod(each.outputs * each.size for each in windows)
    real = math.prod(  # at most: a value is in a window once, and is each of its taps once
        min(each.outputs * each.size, each.length * min(each.outputs, each.size))
        for each in windows
    )
    if taps > TAPS_FOR_EACH_REAL * real + MAX_ABSENT_IN_ALL:
        raise ValueError(f"padding is too large: of {taps:,} taps, at most {real:,} are real")


def chosen_axes(axis: Any, ndim: int) -> Sequence[int]:
    if axis is None:
        return range(ndim)
    refuse_dimension(axis)
    axes = [one_axis(each, ndim) for each in (axis if is_sequence(axis) else [axis])]
    return normalize_axis_tuple(axes, ndim, "axis")


def trimmed(window: Window) -> Window:
    """Without the taps at either end that are padding in every window. At least one is left."""
    length, size, stride, low, dilation, base_dilation, outputs = window
    first = min(max(-(((outputs - 1) * stride - low) // dilation), 0), size - 1)
    last = min(((length - 1) * base_dilation + low) // dilation, size - 1)
    size = max(last - first + 1, 1) if outputs else 1
    return window._replace(size=size, low=low - first * dilation)


def along_axis(
    length: int, size: int, stride: int, padding: Any, dilation: int, base_dilation: int
) -> Window:
    dilated = max((length - 1) * base_dilation + 1, 0)
    span = (size - 1) * dilation + 1
    if padding == "same":
        total = max((-(-dilated // stride) - 1) * stride + span - dilated, 0)
        padding = (total // 2, total - total // 2)
    low, high = padding
    extents = {"base_dilation": dilated, "window_dilation": span, "padding": abs(low) + abs(high)}
    for name, extent in extents.items():
        if extent > MAX_SIZE:
            raise ValueError(f"{name} is too large: it spans {extent} positions")
    outputs = max((low + dilated + high - span) // stride + 1, 0)
    return Window(length, size, stride, low, dilation, base_dilation, outputs)


def is_sequence(value: Any) -> bool:
    return np.ndim(value) > 0 if isinstance(value, np.ndarray) else isinstance(value, Sequence)


def per_axis(name: str, value: Any, count: int, most: int, default: int | None = None) -> list[int]:
    """One integer serves for all the axes."""
    value = default if value is None else value
    given = [*value] if is_sequence(value) and not isinstance(value, str) else None
    numbers = [as_integer(name, each, least=1) for each in ([value] if given is None else given)]
    if given is not None and len(numbers) != count:
        raise ValueError(f"{name} has {len(numbers)} entries, for {count} axes")
    if max(numbers, default=0) > most:
        raise ValueError(f"{name} is too large: {value}")
    return numbers * count if given is None else numbers


def paddings(padding: Any, count: int) -> list[Any]:
    """One pair serves for all the axes."""
    wrong = f'padding must be "valid", "same" or a (low, high) pair for each of {count} axes'
    if isinstance(padding, str):
        if padding.lower() not in ("valid", "same"):
            raise ValueError(f"{wrong}, not {padding!r}")
        return ["same" if padding.lower() == "same" else (0, 0)] * count
    if not is_sequence(padding):
        raise TypeError(f"{wrong}, not {padding!r}")
    lone = len(padding) == 2 and not any(map(is_sequence, padding))
    pairs = [padding] * count if lone else padding
    if len(pairs) != count or not all(is_sequence(pair) and len(pair) == 2 for pair in pairs):
        raise ValueError(f"{wrong}, not {padding!r}")
    return [tuple(as_integer("padding", side) for side in pair) for pair in pairs]


def output_shape(windows: Sequence[Window], ndim: int) -> tuple[int, ...]:
    return tuple(window.outputs for window in windows[:ndim])


def with_an_axis(array: Array) -> Array:
    return array if array.ndim else array[None]


def as_number_in(name: str, value: Any, dtype: Any) -> Array:
    """The value in a dtype, which must be able to hold it."""
    given = np.asarray(value)
    if given.ndim or given.dtype.kind not in "biufc":
        raise TypeError(f"{name} must be a number, not {value!r}")
    with np.errstate(all="ignore"):
        scalar: Array = (given if dtype.kind == "c" else given.real).astype(dtype)
    changed = dtype.kind in "biu" and scalar.item() != given.item()
    if changed or (dtype.kind != "c" and given.imag):
        raise ValueError(f"{name} is {value!r}, which {dtype} cannot hold")
    return scalar
