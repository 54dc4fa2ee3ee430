"""From the columns of a Series or DataFrame to 2-D arrays, and from results back to columns."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from .._accessor.refusals import has_infinity
from .._api.axes.describe import describe
from .._core.dtypes import FLOAT64, Array
from .._core.faults import NoKernel
from .._operands.containers.arrow import has_numpy_twin, is_arrow
from .._operands.containers.frames import (
    column_like,
    column_values,
    frame_values,
    numpy_dtype,
)

Data: TypeAlias = Any  # a Series or a DataFrame
Part: TypeAlias = Any  # of a result: a 2-D ndarray of columns, or one column in an array of pandas'

AXES = {0: 0, "index": 0, "rows": 0, 1: 1, "columns": 1}


class Block(NamedTuple):
    values: Array  # with a column for each of pandas'; masked if any is nullable
    dtypes: tuple[Any, ...]  # the distinct ones, as pandas has them


def axis_number(data: Data, axis: Any) -> int:
    if not isinstance(axis, int | np.integer | str) or axis not in AXES or AXES[axis] >= data.ndim:
        raise NoKernel(f"the axis is {axis!r}")
    return AXES[axis]


def only(data: Data, wanted: Callable[[Any], bool]) -> Data:
    """The columns whose dtype is wanted."""
    dtypes = dtypes_of(data)
    unwanted = {dtype for dtype in set(dtypes) if not wanted(dtype)}
    if unwanted and data.ndim == 1:
        raise NoKernel(f"the only column holds {data.dtype}")
    return data.iloc[:, [dtype not in unwanted for dtype in dtypes]] if unwanted else data


def numbers(data: Data, numeric_only: bool) -> Data:
    return only(data, pd.api.types.is_numeric_dtype) if numeric_only else data


def dtypes_of(data: Data) -> list[Any]:
    return [data.dtype] if data.ndim == 1 else data.dtypes.tolist()


def require_plain(data: Data) -> None:
    if type(data) not in (pd.Series, pd.DataFrame):
        raise NoKernel(f"{type(data).__name__} has its own behaviour")


def require_values(data: Data) -> None:
    require_plain(data)
    if data.empty:
        raise NoKernel("there are no values")


def require_kernel(dtype: Any) -> None:
    if has_own_rules(dtype):
        raise NoKernel(f"{dtype} has its own rules in pandas")


def has_own_rules(dtype: Any) -> bool:
    if is_arrow(dtype):
        return not has_numpy_twin(dtype) or dtype.numpy_dtype == np.float16
    return bool(dtype.kind == "c")


def whole(data: Data) -> Block:
    """All the columns, in the dtype to which they promote."""
    require_values(data)
    dtypes = dtypes_of(data)
    for dtype in set(dtypes):
        require_kernel(dtype)
    values = column_values(data)[:, None] if data.ndim == 1 else frame_values(data)
    return checked_block(values, dtypes)


def checked_block(values: Array, dtypes: list[Any]) -> Block:
    """There is a dtype for each column, or one for all."""
    distinct = tuple(dict.fromkeys(dtypes))
    if all(isinstance(dtype, np.dtype) for dtype in distinct):
        return Block(values, distinct)
    if values.dtype.kind in "mM" and len(distinct) > 1:
        raise NoKernel("the dates have several dtypes")
    chosen = [dtype.kind == "f" and not isinstance(dtype, np.dtype) for dtype in dtypes]
    if any(chosen) and not is_finite(values if all(chosen) else values[:, chosen]):
        raise NoKernel("a nullable column holds NaN or an infinity, and NaN is then not a gap")
    return Block(values, distinct)


def is_finite(values: Array) -> bool:
    """Where they are not masked. A finite total proves it, with no temporary."""
    plain = np.asarray(values)
    if np.isfinite(describe(plain, stats="sum").sum):
        return True
    return bool((np.isfinite(plain) | np.ma.getmask(values)).all())


def gaps(values: Array) -> Array:
    """Where they are masked, NaN or NaT."""
    plain = np.asarray(values)
    found: Array = np.isnan(plain) if plain.dtype.kind in "fmM" else np.zeros_like(plain, bool)
    return found | np.ma.getmask(values) if np.ma.isMaskedArray(values) else found


def has_gaps(values: Array) -> bool:
    if np.ma.isMaskedArray(values) or values.dtype.kind != "f":
        return bool(gaps(values).any())
    return bool(np.isnan(describe(values, stats="min").min))  # which needs no temporary


def doubles(values: Array) -> Array:
    """What gives float64 results, with NaN for gaps. Integers stay, and so keep their spread."""
    if values.dtype.kind in "mM":
        raise NoKernel(f"no kernel takes {values.dtype} here")
    if np.ma.is_masked(values):
        return np.ma.filled(values.astype(FLOAT64), np.nan)
    return np.asarray(values, FLOAT64 if values.dtype.kind == "f" else None)


def finite(values: Array) -> Array:
    """As `doubles`, for the methods in which pandas takes an infinity for a gap."""
    values = doubles(values)
    return np.where(np.isinf(values), np.nan, values) if has_infinity(values) else values


def typed(result: Array, dtype: Any) -> list[Part]:
    """Columns of that dtype, or as in pandas of a wider one if it cannot hold them."""
    if dtype.kind == "O":
        raise NoKernel("the result holds objects")
    values, target = np.asarray(result), numpy_dtype(dtype, None)
    has_mask = not isinstance(dtype, np.dtype)
    missing: Any = gaps(result) if has_mask else np.ma.getmask(result)
    cast = values.astype(target, copy=False)
    if cast is not values and target.kind in "biu" and not ((cast == values) | missing).all():
        cast = values
    if has_mask:
        columns = zip(cast.T, missing.T, strict=True)
        return [column_like(dtype, *map(np.ascontiguousarray, each)) for each in columns]
    if missing.any():
        cast = np.where(missing, np.array("NaT", target) if target.kind in "mM" else np.nan, cast)
    return [cast]


def assembled(
    parts: Sequence[Part], index: Any, like: Data, columns: Any = None, order: Array | None = None
) -> Data:
    """With the name of `like`, or by default its columns."""
    if like.ndim == 1:
        return pd.Series(flat(parts[0]), index.view(), name=like.name, copy=False)
    return framed(parts, index, like.columns if columns is None else columns, order)


def framed(parts: Sequence[Part], index: Any, columns: Any, order: Array | None) -> Data:
    """`order` chooses among the parts' columns. Views of the labels keep a later renaming apart."""
    if len(parts) == 1 and order is None and isinstance(parts[0], np.ndarray):
        return pd.DataFrame(parts[0], index.view(), columns.view(), copy=False)
    frames = []
    for are_columns, run in groupby(parts, lambda part: isinstance(part, ExtensionArray)):
        pieces = [*run]
        pieces = [dict(enumerate(pieces))] if are_columns else pieces  # one frame is quicker
        frames += [pd.DataFrame(piece, copy=False) for piece in pieces]
    frame = frames[0] if len(frames) == 1 else pd.concat(frames, axis=1)
    frame = frame if order is None else frame.take(order, axis=1)
    frame.index, frame.columns = index.view(), columns.view()
    return frame


def flat(part: Part) -> Any:
    return part.reshape(-1) if isinstance(part, np.ndarray) else part
