"""From the arrays of results to the columns of a Series or DataFrame."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._operands.containers.frames import numpy_dtype
from .gaps import gaps
from .storage import (
    Data,
    Placed,
    array_like,
    frame_of,
    series_of,
)

Part: TypeAlias = Any  # of a result: a 2-D ndarray of columns, or one column in an array of pandas'


def typed(result: Array, dtype: Any, hidden: Array | None = None) -> list[Part]:
    """Columns of that dtype, or as in pandas of a wider one if it cannot hold them.

    A result is missing where it is `hidden`, masked, NaN or NaT.
    """
    has_mask = not isinstance(dtype, np.dtype)
    if not has_mask and type(result) is np.ndarray and result.dtype == dtype and hidden is None:
        return [result]
    if dtype.kind == "O":
        raise NoKernel("the result holds objects")
    values, target = np.asarray(result), numpy_dtype(dtype, None)
    missing: Any = gaps(result) if has_mask else np.ma.getmask(result)
    missing = missing if hidden is None else missing | hidden
    cast = values.astype(target, copy=False)
    if cast is not values and target.kind in "biu":
        fits = ((cast == values) | missing).all(0)
        if has_mask and fits.any() and not fits.all():  # pandas takes these columns one by one
            columns = zip(values.T[..., None], missing.T[..., None], strict=True)
            return [typed(column, dtype, own)[0] for column, own in columns]
        cast = cast if fits.all() else values
    if has_mask:
        joined, rows = array_like(dtype, cast.ravel("F"), missing.ravel("F")), len(cast)
        if cast.shape[1] == 1:
            return [joined]
        return [joined[i * rows : (i + 1) * rows] for i in range(cast.shape[1])]
    if missing.any():
        cast = np.where(missing, np.array("NaT", target) if target.kind in "mM" else np.nan, cast)
    return [cast]


def assembled(
    parts: Sequence[Part], index: Any, like: Data, columns: Any = None, order: Array | None = None
) -> Data:
    """With the name of `like`, or by default its columns."""
    if like.ndim == 2:
        return framed(parts, index, like.columns if columns is None else columns, order)
    if is_bare(parts[0]):
        return series_of(flat(parts[0]), index.view(), like.name)
    return pd.Series(flat(parts[0]), index.view(), name=like.name, copy=False)


def is_bare(part: Part) -> bool:
    """Whether a result can hold it as it is. pandas may find another dtype for objects."""
    return part.dtype.kind != "O" if type(part) is np.ndarray else isinstance(part, ExtensionArray)


def framed(parts: Sequence[Part], index: Any, columns: Any, order: Array | None) -> Data:
    """`order` chooses among the parts' columns. Views of the labels keep a later renaming apart."""
    if not all(map(is_bare, parts)) or sum(map(width_of, parts)) != len(columns):
        return concatenated(parts, index, columns, order)
    places = np.arange(len(columns)) if order is None else order.argsort()
    return frame_of(placed_at(places, parts), index.view(), columns.view())


def width_of(part: Part) -> int:
    return part.shape[1] if part.ndim == 2 else 1


def placed_at(places: Array, parts: Sequence[Part]) -> list[Placed]:
    """As pandas holds them. The places are those of all their columns in turn."""
    arrays, stop = [], 0
    for part in parts:
        start, stop = stop, stop + width_of(part)
        if stop > start:
            arrays.append((places[start:stop], part.T if type(part) is np.ndarray else part))
    return arrays


def concatenated(parts: Sequence[Part], index: Any, columns: Any, order: Array | None) -> Data:
    """Likewise, where some parts are pandas' own results, or a column is chosen twice."""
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
