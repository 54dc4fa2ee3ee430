"""Statistics of the groups of one key."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import typing as hosts

from ..._accessor.methods import POSITIONS, from_table
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic, Walk
from ..._operands.containers.frames import numpy_dtype
from .._columns import Block, Data, Part, assembled, blocks_along, numbers, typed
from .._precedents import Precedent, TwoGroups, Uneven, precedent
from .._statistics import (
    NAMES,
    SHAPES,
    Slices,
    as_shares,
    name_of,
    positions,
    quantiles_of,
    statistic,
)
from .keys import Key

# By the size of a float: the most that pandas lets narrowing change it.
TOLERANCES = {2: 0, 4: 5e-4}


class Grouped(NamedTuple):
    key: Key
    as_index: bool

    def precedent(
        self, row: Statistic, data: Data, block: Block, uneven: bool = False, **options: Any
    ) -> Precedent:
        ways = (TwoGroups(data.ndim, is_sorted) for is_sorted in (False, True))
        scattered, in_order = (
            precedent(name_of(row), block, Uneven(via) if uneven else via, **options)
            for via in ways
        )
        if scattered.dtype == in_order.dtype:
            return scattered
        codes = pd.Index(self.key.found[0].codes, copy=False)
        return in_order if codes.is_monotonic_increasing else scattered

    def typed(
        self, row: Statistic, data: Data, block: Block, result: Array, dtype: Any
    ) -> list[Part]:
        """pandas finds some results in a wider dtype, and keeps that if they would change much."""
        if row.name in SHAPES and block.dtypes[0].kind in "iu":
            whole = np.round(result)
            if np.allclose(whole, result, 0):
                return typed(whole, block.dtypes[0])
        if result.dtype.kind != "f" or dtype.kind != "f":
            return typed(result, dtype)
        if (
            dtype.itemsize == 8
            or (wide := self.precedent(row, data, block, uneven=True).dtype) == dtype
        ):
            return typed(result, dtype)
        result = result.astype(numpy_dtype(wide, None))
        wider = np.asarray(result)
        narrower, tolerance = wider.astype(numpy_dtype(dtype, None)), TOLERANCES[dtype.itemsize]
        fits = np.allclose(narrower, wider, 0, tolerance, equal_nan=True)
        return typed(result, dtype if fits else wide)

    def labelled(self, parts: list[Part], index: Any, data: Data, model: Precedent) -> Data:
        result = assembled(parts, index, data)
        return model.finished(result if self.as_index else with_keys_as_columns(result), data)


def with_keys_as_columns(result: Data) -> Data:
    """Unlike reset_index, this keeps the dtype of keys that are objects."""
    index, result = result.index, (result.to_frame() if result.ndim == 1 else result)
    for level, name in reversed([*enumerate(index.names)]):
        if name is None:
            name = "index" if index.nlevels == 1 else f"level_{level}"
        if name in result.columns or result.columns.nlevels > 1:
            raise NoKernel(f"the result has no plain place for the column {name!r}")
        result.insert(0, name, index.get_level_values(level))
    return result.set_axis(pd.RangeIndex(len(index)))


def reduce(
    row: Statistic,
    data: Data,
    grouped: Grouped,
    /,
    skipna: bool = True,
    numeric_only: bool = False,
    ddof: float = 1,
    min_count: int = 0,
) -> Data:
    """The {name} of each group, as `describe` has it. pandas has no such method."""
    data, parts = numbers(data, numeric_only), []
    for block in blocks_along(data):
        model, (groups, index) = grouped.precedent(row, data, block), grouped.key.found
        result = statistic(row, Slices(block.values, 0, groups, skipna, ddof, min_count))
        parts += grouped.typed(row, data, block, result, model.dtype)
    return grouped.labelled(parts, index, data, model)


def locate(
    row: Statistic, data: Data, grouped: Grouped, /, skipna: bool, numeric_only: bool = False
) -> Data:
    data, parts = numbers(data, numeric_only), []
    for block in blocks_along(data):
        model, (groups, index) = grouped.precedent(row, data, block), grouped.key.found
        found = positions(row, Slices(block.values, 0, groups, skipna))
        labels = data.index.take(found.T.reshape(-1)).to_flat_index()
        if isinstance(labels.dtype, np.dtype):
            parts.append(labels.to_numpy(copy=True).reshape(found.T.shape).T)
        else:
            starts = range(0, found.size, len(index))
            parts += [labels.array[i : i + len(index)].copy() for i in starts]
    return grouped.labelled(parts, index, data, model)


def quantile(
    row: Statistic, data: Data, grouped: Grouped, /, q: Any, interpolation: str, numeric_only: bool
) -> Data:
    if interpolation == "nearest":
        raise NoKernel("in groups, pandas has its own rule for the nearer of two")
    data, shares, parts = numbers(data, numeric_only), as_shares(q, interpolation), []
    for block in blocks_along(data):
        model = grouped.precedent(row, data, block, interpolation=interpolation)
        groups, index = grouped.key.found
        found = quantiles_of(Slices(block.values, 0, groups).unmasked(), shares, interpolation)
        parts += typed(found.swapaxes(0, 1).reshape(-1, block.values.shape[1]), model.dtype)
    if np.ndim(q):
        codes = np.divmod(np.arange(len(index) * len(shares)), len(shares))
        index = pd.MultiIndex([index, shares], codes, names=[index.name, None])
    return grouped.labelled(parts, index, data, model)


OTHERS: dict[str, Any] = {**dict.fromkeys(POSITIONS, locate), "quantile": quantile}
OTHERS |= {} if hasattr(hosts.SeriesGroupBy, "kurt") else {"kurtosis": None}  # as in pandas 2
METHODS = from_table(Walk.DESCRIBE, reduce, OTHERS, NAMES)
RESAMPLER_METHODS = {name: each for name, each in METHODS.items() if hasattr(hosts.Resampler, name)}
