"""One statistic of the windows of each column. The results are float64."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from ..._core.dtypes import Array
from ..._core.table.row import Statistic
from .._columns.batches import blocks_along
from .._columns.results import assembled
from .._columns.storage import Data
from .layout import Layout


class AnyWindows(Protocol):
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
    row: Statistic, data: Data, windows: AnyWindows, layout: Layout, numeric_only: bool
) -> Data:
    columns = layout.columns(data, numeric_only)
    slide = partial(windows.statistics, [row])
    blocks, order = blocks_along(columns)
    parts = [layout.rows(*down_the_rows(slide, block.doubles())) for block in blocks]
    return layout.finished(assembled(parts, layout.labels(data.index), columns, order=order), data)
