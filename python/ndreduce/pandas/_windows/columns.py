"""The methods of windows. Each gives float64 results for each column, or for each pair."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ..._accessor.methods import by_kernel
from ..._accessor.stand_in import Method, StandIn
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic
from .._batches import batches, blocks_along
from .._columns import Data, assembled, dtypes_of, framed, require_values, whole
from .._groups.several import by_labels, under_columns
from .._summaries.requests import Request, as_names, is_list
from .layout import Layout, window_numbers


class Windows(Protocol):
    """Rolling or exponential ones."""

    def named(self, name: str) -> Statistic:
        """The row for a name that `agg` is given."""

    def statistics(self, rows: Sequence[Statistic], *variables: Array, axis: int) -> list[Array]:
        """As pandas defines them. With groups, the results are in the order of the members."""


def down_the_rows(slide: Callable[..., list[Array]], values: Array, *others: Array) -> list[Array]:
    """With the results in the layout of the values, so that nothing is transposed in memory."""
    if abs(values.strides[0]) > abs(values.strides[1]):
        return slide(values, *others, axis=0)
    return [each.T for each in slide(values.T, *(other.T for other in others), axis=1)]


def each_column(
    row: Statistic, data: Data, windows: Windows, layout: Layout, numeric_only: bool
) -> Data:
    columns = layout.columns(data, numeric_only)
    slide = partial(windows.statistics, [row])
    blocks, order = blocks_along(columns)
    parts = [layout.rows(*down_the_rows(slide, block.values)) for block in blocks]
    return layout.finished(assembled(parts, layout.labels(data.index), columns, order=order), data)


def aggregate(
    stand_in: StandIn,
    data: Data,
    windows: Windows,
    layout: Layout,
    /,
    func: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Data:
    if isinstance(func, str):
        return by_kernel(stand_in, func, *args, **kwargs)
    if args or (func is None) != bool(kwargs):
        raise NoKernel("no kernel takes these arguments for several statistics")
    require_values(data)
    columns = layout.columns(data, numeric_only=False)
    if is_list(func) and columns.shape == data.shape:
        columns, names = data, as_names(func, stand_in)
        request = Request([(i, name) for i in range(len(dtypes_of(data))) for name in names])
        labels = under_columns(data, names)
    elif data.ndim == 2 and (func is None or isinstance(func, dict)):
        request, labels = by_labels(stand_in, columns, func, kwargs)
    else:
        raise NoKernel(f"no kernel takes this {type(func).__name__} for these columns")
    parts, cells = as_requested(columns, windows, request)
    order = np.array([cells[cell] for cell in request.cells])
    is_in_order = np.array_equal(order, np.arange(len(cells)))
    index = layout.chosen_labels(data)
    return framed([*map(layout.rows, parts)], index, labels, None if is_in_order else order)


def as_requested(
    data: Data, windows: Windows, request: Request
) -> tuple[list[Array], Mapping[tuple[int, str], int]]:
    """The results, and for each column and name the place among those."""
    parts, cells = [], []
    for batch in batches(data, request.wanted(data)):
        slide = partial(windows.statistics, [*map(windows.named, batch.wanted)])
        places = batch.places.tolist()
        for block in batch.blocks(data):
            width = block.values.shape[1]
            parts += down_the_rows(slide, block.values)
            cells += [(place, name) for name in batch.wanted for place in places[:width]]
            places = places[width:]
    return parts, {cell: number for number, cell in enumerate(cells)}


def each_pair(
    row: Statistic,
    data: Data,
    windows: Windows,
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
    found = down_the_rows(slide, whole(data).values, whole(other).values)
    result = assembled(found, layout.labels_of_pairs(layout.in_order(data.index)), data)
    if data.ndim == 1:
        result.name = (data.iloc[:0] + other.iloc[:0]).name
    return result


def every_pair(slide: Callable[..., list[Array]], data: Data, other: Data, layout: Layout) -> Data:
    """A matrix for each row, one below another."""
    if data.index.nlevels > 1 or other.columns.nlevels > 1:
        raise NoKernel("the labels have several levels")
    (found,) = slide(whole(data).values[:, None, :], whole(other).values[:, :, None], axis=0)
    index = pd.MultiIndex.from_product([layout.in_order(data.index), other.columns])
    return assembled([found.reshape(len(index), -1)], layout.labels_of_pairs(index), data)


AGGREGATES = dict.fromkeys(("agg", "aggregate"), Method(aggregate, composite=True))
