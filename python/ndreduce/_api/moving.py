"""Moving statistics, with bottleneck's signatures.

A window ends at its output, or with `center` lies around it as in pandas. NaN is a gap, and an
infinity is a value. Fewer than `min_count` values, by default the whole window, give NaN.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core.dtypes import FLOAT64, Array, DType, native
from .._core.row import Statistic
from .._core.statistics import STATISTICS
from .._core.window import Window
from .._graph.refusals import unsupported
from .._inputs.arguments import as_integer
from .._inputs.containers import adapt
from .._inputs.geometry import one_axis
from .._run.lazy import is_lazy
from .._run.windows import slide
from .signatures import Floating, moving


@moving
def move_sum(
    a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1, *, center: bool = False
) -> NDArray[Floating]:
    """The sum of each window, skipping NaN. A value that has left it leaves no trace.

    >>> nr.move_sum([1e17, 1.0, 1.0, 1.0], 2)
    array([   nan, 1.e+17, 2.e+00, 2.e+00])
    """
    return move("sum", a, window, min_count, axis, center)


@moving
def move_mean(
    a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1, *, center: bool = False
) -> NDArray[Floating]:
    """The mean of each window, skipping NaN.

    >>> nr.move_mean([3.0, np.nan, 5.0], 3, min_count=1)
    array([3., 3., 4.])
    """
    return move("mean", a, window, min_count, axis, center)


@moving
def move_var(
    a: ArrayLike,
    window: int,
    min_count: int | None = None,
    axis: int = -1,
    ddof: int = 0,
    *,
    center: bool = False,
) -> NDArray[Floating]:
    """The variance of each window, skipping NaN.

    >>> nr.move_var([1.0, 3.0, 7.0], 2, ddof=1)
    array([nan,  2.,  8.])
    """
    return move("var", a, window, min_count, axis, center, ddof)


@moving
def move_std(
    a: ArrayLike,
    window: int,
    min_count: int | None = None,
    axis: int = -1,
    ddof: int = 0,
    *,
    center: bool = False,
) -> NDArray[Floating]:
    """The standard deviation of each window, skipping NaN.

    >>> nr.move_std([1.0, 3.0, 7.0], 2)
    array([nan,  1.,  2.])
    """
    return move("std", a, window, min_count, axis, center, ddof)


@moving
def move_min(
    a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1, *, center: bool = False
) -> NDArray[Floating]:
    """The smallest value of each window, skipping NaN.

    >>> nr.move_min([4, 2, 6, 8], 3, min_count=1, center=True)
    array([2., 2., 2., 6.])
    """
    return move("min", a, window, min_count, axis, center)


@moving
def move_max(
    a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1, *, center: bool = False
) -> NDArray[Floating]:
    """The largest value of each window, skipping NaN.

    >>> nr.move_max([4, 2, 6, 5], 2)
    array([nan,  4.,  6.,  6.])
    """
    return move("max", a, window, min_count, axis, center)


@moving
def move_argmin(
    a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1, *, center: bool = False
) -> NDArray[Floating]:
    """How far each window's newest smallest value is from its end.

    >>> nr.move_argmin([4, 2, 6, 5], 2)
    array([nan,  0.,  1.,  0.])
    """
    return move("argmin", a, window, min_count, axis, center)


@moving
def move_argmax(
    a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1, *, center: bool = False
) -> NDArray[Floating]:
    """How far each window's newest largest value is from its end.

    >>> nr.move_argmax([4, 2, 6, 5], 2)
    array([nan,  1.,  0.,  1.])
    """
    return move("argmax", a, window, min_count, axis, center)


def move(
    name: str, a: Any, window: Any, min_count: Any, axis: Any, center: bool, ddof: Any = 0
) -> Array:
    window = as_integer("window", window, least=1)
    min_count = window if min_count is None else as_integer("min_count", min_count, least=1)
    if min_count > window:
        raise ValueError(f"min_count must be at most the window, {window}, not {min_count}")
    ddof = as_integer("ddof", ddof)
    array, mask, rewrap = adapt(f"move_{name}", a)
    if type(array) is not np.ndarray and not is_lazy(array):
        raise unsupported(f"move_{name}")
    if array.dtype.kind == "c":
        raise TypeError(f"move_{name} takes real values, and a is {array.dtype}")
    axis = one_axis(axis, array.ndim)
    dtype = result_dtype(STATISTICS[name], array.dtype, window)
    before, after = (window // 2, (window - 1) // 2) if center else (window - 1, 0)
    function = partial(move_array, name, axis, before, after, min_count, ddof, dtype)
    if is_lazy(array):
        return rewrap(move_lazily(function, array, axis, before, after, dtype))
    return rewrap(function(array, mask))


def result_dtype(row: Statistic, dtype: DType, window: int) -> DType:
    if dtype.kind != "f" or (row.locates and window > 2 ** (np.finfo(dtype).nmant + 1)):
        return FLOAT64
    return dtype


def move_array(
    name: str,
    axis: int,
    before: int,
    after: int,
    min_count: int,
    ddof: int,
    dtype: DType,
    array: Array,
    mask: Array | None = None,
) -> Array:
    row, length = STATISTICS[name], array.shape[axis]
    low, high = (min(side, max(length - 1, 0)) for side in (before, after))  # the rest is absent
    windows = [Window.none(n) for n in array.shape]
    windows[axis] = Window(length, low + 1 + high, 1, low, 1, 1, length)
    out = np.empty(array.shape, native(dtype))
    slide(row, array, mask, out, windows, True, ddof, min_count)
    if row.locates and high < after:
        out += after - high
    return out if dtype.isnative else out.byteswap(inplace=True).view(dtype)


def move_lazily(function: Any, array: Any, axis: int, before: int, after: int, dtype: DType) -> Any:
    meta = np.empty((0,) * array.ndim, dtype)
    if array.numblocks[axis] == 1 or before + after == 0:
        return array.map_blocks(function, meta=meta)
    if np.isnan(array.shape).any():
        raise ValueError("windows across chunks need their sizes; call compute_chunk_sizes() first")
    if max(before, after) >= array.shape[axis]:
        result = array.rechunk({axis: -1}).map_blocks(function, meta=meta)
    else:  # this joins chunks that are shorter than the window
        depth = {axis: (before, after)}
        result = array.map_overlap(function, depth=depth, boundary="none", meta=meta)
    return result.rechunk({axis: array.chunks[axis]})
