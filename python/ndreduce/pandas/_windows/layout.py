"""Which rows and columns the result of a window has, and their labels."""

from typing import Any, NamedTuple

import pandas as pd

from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from .._columns.selection import numbers, only
from .._columns.storage import Data
from .._version import IS_PANDAS_2
from .members import Members


class Layout(NamedTuple):
    on: Any = None  # pandas' option: the label of a column, or an Index
    # The Index that `on` names, or else the data's. It is None if the windows fit any rows.
    times: Any = None
    step: int | None = None
    members: Members | None = None  # if there are groups
    as_index: bool = True

    @property
    def is_on_a_column(self) -> bool:
        return self.on is not None and not isinstance(self.on, pd.Index)

    def chosen_labels(self, data: Data) -> Any:
        """Once columns are chosen, as they are by `agg`, pandas labels groups' rows by `on`."""
        return self.labels(data.index if self.members is None or self.on is None else self.times)

    def require_same_times(self, data: Data) -> None:
        """For `agg`, pandas reads the column `on` again."""
        has_times = self.is_on_a_column and data.ndim == 2 and self.on in data.columns
        if has_times and not self.times.equals(pd.Index(data[self.on], copy=False)):
            raise NoKernel("the times have changed")

    def columns(self, data: Data, numeric_only: bool) -> Data:
        """Those of which statistics are taken. If `on` is a column, pandas 2 sorts the others."""
        if self.times is not None and len(data) != len(self.times):
            raise NoKernel("the number of rows has changed")
        if self.is_on_a_column and data.ndim == 2:
            if data.columns.nlevels > 1 or not data.columns.is_unique:
                raise NoKernel("the labels of the columns are repeated or have several levels")
            others = data.columns.difference([self.on], sort=None if IS_PANDAS_2 else False)
            data = data.reindex(columns=others)
        return window_numbers(data, numeric_only)

    def rows(self, result: Array) -> Array:
        return result if self.step is None else result[:: self.step].copy("K")

    def labels(self, index: Any) -> Any:
        """The index of a result, from that of the data."""
        if self.members is not None:
            return self.members.index(index)
        return index if self.step is None or len(index) == 1 else index[:: self.step]

    def labels_of_pairs(self, index: Any) -> Any:
        """From labels that are already in order. Here pandas does not sort their level."""
        if self.members is None:
            return index
        if isinstance(index, pd.MultiIndex):
            return self.members.under_keys(index.levels, index.codes, index.names)
        codes, level = index.factorize()
        return self.members.under_keys([level], [codes], index.names)

    def in_order(self, index: Any) -> Any:
        """With groups, the labels of their members."""
        return index if self.members is None else index.take(self.members.places)

    def has_labels_as_columns(self, data: Data) -> bool:
        """Whether a result may have the keys or the times among its columns."""
        return not self.as_index or (self.on is not None and data.ndim == 2)

    def finished(self, result: Data, data: Data) -> Data:
        """With the columns for `on` and for the keys, where pandas puts them."""
        if self.on is not None and result.ndim == 2:
            self.add_times(result, data)
        if self.members is None or self.as_index:
            return result
        return result.reset_index([*range(self.members.keys.nlevels)])

    def add_times(self, result: Data, data: Data) -> None:
        name = self.times.name
        if name in data.index.names and name not in result.columns:
            return
        if self.times.equals(self.in_order(data.index)):
            return
        times = self.in_order(self.times)[:: self.step]
        if name in data.columns and name not in result.columns:
            before = data.columns[: data.columns.get_loc(name)]
            result.insert(len(result.columns.intersection(before)), name, times)
        else:
            result[name] = times


def window_numbers(data: Data, numeric_only: bool) -> Data:
    """To a frame's windows, booleans are not numbers."""
    if data.ndim == 1 or not numeric_only:
        return numbers(data, numeric_only)
    return only(data, lambda dtype: dtype.kind in "iufc")
