"""The statistics of windows that take two variables: cov and corr."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic
from .._columns.blocks import whole
from .._columns.results import assembled
from .._columns.storage import Data
from .columns import AnyWindows, down_the_rows
from .layout import Layout, window_numbers


def each_pair(
    row: Statistic,
    data: Data,
    windows: AnyWindows,
    layout: Layout,
    other: Any,
    pairwise: Any,
    numeric_only: bool,
) -> Data:
    data, slide = layout.columns(data, numeric_only), partial(windows.statistics, [row])
    if other is None:
        other, pairwise = data, pairwise is None or pairwise
    elif layout.members is not None:
        raise NoKernel("pandas has its own way to align other with groups")
    if not isinstance(other, pd.Series | pd.DataFrame) or not data.index.identical(other.index):
        raise NoKernel("other does not have the same index")
    other = window_numbers(other, numeric_only)
    if data.ndim < other.ndim:
        data, other, pairwise = other, data, False
    if other.ndim == 2 and pairwise:
        return every_pair(slide, data, other, layout)
    if layout.members is not None and data.ndim == 2:
        raise NoKernel("in groups, pandas pairs all the columns or fails")
    matched = other.ndim == 1 or (data.columns.is_unique and data.columns.identical(other.columns))
    if not matched and other is not data:
        raise NoKernel("other does not have the same columns, each once")
    found = down_the_rows(slide, whole(data).doubles(), whole(other).doubles())
    result = assembled(found, layout.labels_of_pairs(layout.in_order(data.index)), data)
    if data.ndim == 1:
        result.name = (data.iloc[:0] + other.iloc[:0]).name
    return result


def every_pair(slide: Callable[..., list[Array]], data: Data, other: Data, layout: Layout) -> Data:
    """A matrix for each row, one below another."""
    if data.index.nlevels > 1 or other.columns.nlevels > 1:
        raise NoKernel("the labels have several levels")
    (found,) = slide(whole(data).doubles()[:, None], whole(other).doubles()[..., None], axis=0)
    index = pd.MultiIndex.from_product([layout.in_order(data.index), other.columns])
    return assembled([found.reshape(len(index), -1)], layout.labels_of_pairs(index), data)
