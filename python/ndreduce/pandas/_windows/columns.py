"""What rolling and ewm share: a float64 result for each value, or for each pair."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from .._batches import blocks_along
from .._columns import Data, assembled, numbers, only, whole

Slide = Callable[..., Array]  # it takes one array or two, and `axis`


def window_numbers(data: Data, numeric_only: bool) -> Data:
    """To a frame's windows, booleans are not numbers."""
    if data.ndim == 1 or not numeric_only:
        return numbers(data, numeric_only)
    return only(data, lambda dtype: dtype.kind in "iufc")


def down_the_rows(slide: Slide, values: Array, *others: Array) -> Array:
    """With the result in the layout of the values, so that nothing is transposed in memory."""
    if abs(values.strides[0]) > abs(values.strides[1]):
        return slide(values, *others, axis=0)
    return slide(values.T, *(other.T for other in others), axis=1).T


def each_column(slide: Slide, data: Data, numeric_only: bool) -> Data:
    data = window_numbers(data, numeric_only)
    blocks, order = blocks_along(data)
    parts = [down_the_rows(slide, block.values) for block in blocks]
    return assembled(parts, data.index, data, order=order)


def each_pair(slide: Slide, data: Data, other: Any, pairwise: Any, numeric_only: bool) -> Data:
    if other is None:
        other, pairwise = data, pairwise is None or pairwise
    if not isinstance(other, pd.Series | pd.DataFrame) or not data.index.identical(other.index):
        raise NoKernel("other does not have the same index")
    data, other = window_numbers(data, numeric_only), window_numbers(other, numeric_only)
    if data.ndim < other.ndim:
        data, other, pairwise = other, data, False
    if other.ndim == 2 and pairwise:
        return every_pair(slide, data, other)
    matched = other.ndim == 1 or (data.columns.is_unique and data.columns.identical(other.columns))
    if not matched and other is not data:
        raise NoKernel("other does not have the same columns, each once")
    found = down_the_rows(slide, whole(data).values, whole(other).values)
    result = assembled([found], data.index, data)
    if data.ndim == 1:
        result.name = (data.iloc[:0] + other.iloc[:0]).name
    return result


def every_pair(slide: Slide, data: Data, other: Data) -> Data:
    """A matrix for each row, one below another."""
    if data.index.nlevels > 1 or other.columns.nlevels > 1:
        raise NoKernel("the labels have several levels")
    found = slide(whole(data).values[:, None, :], whole(other).values[:, :, None], axis=0)
    index = pd.MultiIndex.from_product([data.index, other.columns])
    return assembled([found.reshape(len(index), -1)], index, data)
