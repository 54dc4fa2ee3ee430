"""Statistics of each group, with the dtypes that pandas gives them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic
from ..._core.table.statistics import NUNIQUE
from ..._operands.containers.frames import numpy_dtype
from .._columns.blocks import Block
from .._columns.results import Part, framed, typed
from .._columns.storage import Data, dtypes_of
from .._statistics.definitions import DEFAULTS, SHAPES, Options, name_of
from .._statistics.precedents import Precedent, TwoGroups, Uneven, ask, precedent
from .._statistics.slices import Reading, Slices, slices_of
from .._summaries.scope import Scope, Summary, in_order
from .grouped import Grouped
from .keys.levels import distinct_values

# By the size of a float: the most that pandas lets narrowing change it.
TOLERANCES = {2: 0, 4: 5e-4}


@dataclass
class InGroups(Scope):
    """A part has a row for each group."""

    data: Data
    grouped: Grouped
    ndim: int  # of what pandas would group: for several statistics, it takes one column at a time
    options: Options = DEFAULTS
    in_order: bool | None = None  # whether the groups are, once that has mattered

    def slices(self, block: Block) -> Slices:
        domain, key = self.grouped.domain(len(block.numbers)), self.grouped.key
        return slices_of(block, domain, self.options, key.may_have_empty_groups())

    def precedent(self, name: str, block: Block, uneven: bool = False, **options: Any) -> Precedent:
        scattered, in_order = miniatures(name, block.dtypes, self.ndim, uneven, **options)
        via = in_order if in_order and self.is_in_order() else scattered
        return precedent(name, block, via, **options)

    def is_in_order(self) -> bool:
        if self.in_order is None:
            self.in_order = self.grouped.key.is_in_order()
        return self.in_order

    def parts(self, row: Statistic, block: Block, reading: Reading) -> list[Part]:
        result, width = reading.statistic(row), block.numbers.shape[1]
        is_one_array = width == 1 or (self.ndim == 2 and not block.is_nullable)  # to pandas
        if is_one_array or not depends_on_values(row, block.dtypes[0]):
            return self.typed(row, block, result)
        return [self.typed(row, *column)[0] for column in block.one_by_one(result)]

    def typed(self, row: Statistic, block: Block, result: Array) -> list[Part]:
        """pandas finds some results in a wider dtype, and keeps that if they would change much."""
        name = name_of(row)
        dtype = self.precedent(name, block).dtype
        if row.locates:
            return labels_at(result, self.data.index)
        if row.name in SHAPES and block.dtypes[0].kind in "iu":
            whole = np.round(result)
            if np.allclose(whole, result, 0):
                return typed(whole, block.dtypes[0])
            if dtype.kind != "f" and np.isnan(result).any():
                raise NoKernel("pandas 2 has its own dtype for shapes that are missing")
        if result.dtype.kind != "f" or dtype.kind != "f" or dtype.itemsize == 8:
            return typed(result, dtype)
        if (wide := self.precedent(name, block, uneven=True).dtype) == dtype:
            return typed(result, dtype)
        result = result.astype(numpy_dtype(wide, None), copy=False)
        wider = np.asarray(result)
        changes = abs(wider.astype(numpy_dtype(dtype, None)) - wider)
        return typed(result, wide if (changes > TOLERANCES[dtype.itemsize]).any() else dtype)

    def tally(self, name: str, columns: Callable[[], Data]) -> list[Part]:
        if name == NUNIQUE.name:
            return [self.distinct(column) for _, column in columns().items()]
        if name not in ("size", "count"):
            raise NoKernel(f"{name} has no kernel")
        frame = columns()
        if name == "size":
            counts = np.tile(self.grouped.sizes(), (frame.shape[1], 1)).T
        else:
            counts = self.grouped.groups.sum(frame.notna().to_numpy(), 0)
        return typed(counts, tally_dtype(name, dtypes_of(frame)[0]))

    def distinct(self, column: Data) -> Part:
        """Of text or categories, by their codes."""
        codes, _ = distinct_values(column, self.options.dropna)
        if self.options.dropna and codes.min() < 0:
            codes = np.ma.masked_less(codes, 0, copy=False)
        return self.grouped.groups.nunique(codes)[:, None]

    def by_pandas(self, name: str, columns: Data) -> list[Part]:
        groups = self.host(columns.set_axis(range(columns.shape[1]), axis=1))
        options = self.options.given()
        chosen = [groups] if self.ndim == 2 else [groups[i] for i in range(columns.shape[1])]
        return [each.agg(name, **options).reset_index(drop=True) for each in chosen]

    def host(self, columns: Data) -> Any:
        """pandas' own groups, which need not find the keys again."""
        numbers = pd.CategoricalDtype(pd.RangeIndex(len(self.grouped.index)))
        codes = pd.Categorical.from_codes(self.grouped.groups.codes, dtype=numbers, validate=False)
        return columns.groupby(codes, observed=not self.grouped.key.may_have_empty_groups())

    def table(
        self, summaries: Sequence[Summary], labels: Any, picks: Sequence[int] | None = None
    ) -> Data:
        """A frame of the results, column by column, or of those among them that are picked."""
        parts, order = in_order(summaries)
        if picks is not None:
            order = np.array(picks) if order is None else order[[*picks]]
        return framed(parts, self.grouped.index, labels, order)


@lru_cache(1024)
def miniatures(
    name: str, dtypes: tuple[Any, ...], ndim: int, uneven: bool, **options: Any
) -> tuple[Any, Any]:
    """Of scattered groups, and of groups in order if pandas gives those another dtype."""
    ways: list[Any] = [TwoGroups(ndim, is_sorted) for is_sorted in (False, True)]
    scattered, in_order = map(Uneven, ways) if uneven else ways
    one, other = (ask(name, dtypes, x, False, **options) for x in (scattered, in_order))
    return scattered, in_order if one.dtype != other.dtype else None


@lru_cache(256)
def depends_on_values(row: Statistic, dtype: Any) -> bool:
    """Whether the dtype of its result does, so that each of several columns may have its own."""
    if dtype.kind != "f" or dtype.itemsize == 8:
        return row.name in SHAPES
    scattered, in_order = TwoGroups(1), TwoGroups(1, is_sorted=True)
    ways = scattered, in_order, Uneven(scattered)
    return len({ask(name_of(row), (dtype,), via, False).dtype for via in ways}) > 1


def labels_at(positions: Array, index: Any) -> list[Part]:
    labels, size = index.take(positions.T.reshape(-1)).to_flat_index(), len(positions)
    if isinstance(labels.dtype, np.dtype):
        return [labels.to_numpy(copy=True).reshape(positions.T.shape).T]
    return [labels.array[i : i + size].copy() for i in range(0, positions.size, size)]


def tally_dtype(name: str, dtype: Any) -> Any:
    """Nullable columns have nullable counts."""
    if isinstance(dtype, np.dtype | pd.CategoricalDtype):
        return np.dtype(np.int64)
    return pd.Series([], dtype=dtype).groupby(np.arange(0)).agg(name).dtype
