"""The path of every moving statistic: check the arguments, and run it at once or on Dask."""

from functools import partial
from typing import Any

import numpy as np

from .._core.dtypes import FLOAT64, Array, DType, inexact
from .._core.statistics import STATISTICS
from .._inputs.arguments import as_integer
from .._inputs.mixed_frames import exact_in_columns
from .._inputs.series import series_of
from .._inputs.units import Powers
from .._run.lazy import is_lazy
from .._run.moving import Mover, Span, move_array, move_order, move_row


def move(
    name: str, a: Any, window: Any, min_count: Any, axis: Any, center: bool, ddof: Any = 0
) -> Array:
    """A row of the table."""
    row = STATISTICS[name]
    mover: Mover = partial(move_row, name, as_integer("ddof", ddof))
    if row.question:
        mover = partial(move_order, row.question)
    return move_any(
        f"move_{name}", mover, (a,), window, min_count, axis, center, row.units, row.locates
    )


@exact_in_columns
def move_any(
    caller: str,
    mover: Mover,
    inputs: tuple[Any, ...],
    window: Any,
    min_count: Any,
    axis: Any,
    center: bool,
    units: Powers = (),
    locates: bool = False,
) -> Array:
    window = as_integer("window", window, least=1)
    min_count = window if min_count is None else as_integer("min_count", min_count, least=1)
    if min_count > window:
        raise ValueError(f"min_count must be at most the window, {window}, not {min_count}")
    arrays, mask, axis, common, rewrap = series_of(caller, inputs, axis, locates)
    arrays = arrays if mask is None else [*arrays, mask]
    before, after = (window // 2, (window - 1) // 2) if center else (window - 1, 0)
    span = Span(axis, before, after, min_count)
    dtype = result_dtype(common, window if locates else 0)
    function = partial(move_array, mover, span, dtype, mask is not None)
    if is_lazy(arrays[0]):
        from .._run.dask_moving import move_lazily

        return rewrap(move_lazily(function, arrays, span, dtype), units)
    return rewrap(function(*arrays), units)


def result_dtype(dtype: DType, farthest: int) -> DType:
    """It must hold a position that far from a window's end."""
    exact = dtype.kind != "f" or farthest <= 2 ** (np.finfo(dtype).nmant + 1)
    return inexact(dtype) if exact else FLOAT64
