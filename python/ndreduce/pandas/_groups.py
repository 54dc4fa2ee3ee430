"""Statistics of the groups of one key."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import typing as hosts

from .._inputs.fallback import NoKernel
from ._columns import Block, Data, Part, assembled, blocks_along, numbers, typed
from ._keys import Key, split_key
from ._precedents import Precedent, frame_groups, precedent, series_groups
from ._standins import Method, Selectable, mirrors
from ._statistics import ENDS, POSITIONS, REDUCTIONS, Slices, as_shares, positions, quantiles_of

STATISTICS = REDUCTIONS | ENDS


class Grouped(NamedTuple):
    data: Data
    key: Key
    as_index: bool

    def precedent(self, name: str, block: Block, **options: Any) -> Precedent:
        return precedent(
            name, block, series_groups if self.data.ndim == 1 else frame_groups, **options
        )

    def labelled(self, parts: list[Part], index: Any, data: Data, model: Precedent) -> Data:
        result = assembled(parts, index, data)
        return model.finished(result if self.as_index else result.reset_index(), data)


def reduce(
    name: str,
    grouped: Grouped,
    skipna: bool = True,
    numeric_only: bool = False,
    ddof: float = 1,
    min_count: int = 0,
) -> Data:
    data, parts = numbers(grouped.data, numeric_only), []
    for block in blocks_along(data):
        model, (groups, index) = grouped.precedent(name, block), grouped.key.found
        result = STATISTICS[name](
            Slices(block.values, 0, groups, skipna, ddof, min_count).unmasked()
        )
        parts += typed(result, model.dtype)
    return grouped.labelled(parts, index, data, model)


def locate(name: str, grouped: Grouped, skipna: bool, numeric_only: bool = False) -> Data:
    data, parts = numbers(grouped.data, numeric_only), []
    for block in blocks_along(data):
        model, (groups, index) = grouped.precedent(name, block), grouped.key.found
        found = positions(POSITIONS[name], Slices(block.values, 0, groups, skipna))
        labels = data.index.take(found.T.reshape(-1)).to_flat_index()
        if isinstance(labels.dtype, np.dtype):
            parts.append(labels.to_numpy(copy=True).reshape(found.T.shape).T)
        else:
            parts += [labels.array[i : i + len(index)] for i in range(0, found.size, len(index))]
    return grouped.labelled(parts, index, data, model)


def quantile(grouped: Grouped, q: Any, interpolation: str, numeric_only: bool) -> Data:
    if interpolation == "nearest":
        raise NoKernel("in groups, pandas has its own rule for the nearer of two")
    data, shares, parts = numbers(grouped.data, numeric_only), as_shares(q), []
    for block in blocks_along(data):
        model = grouped.precedent("quantile", block, interpolation=interpolation)
        groups, index = grouped.key.found
        found = quantiles_of(Slices(block.values, 0, groups).unmasked(), shares, interpolation)
        parts += typed(found.swapaxes(0, 1).reshape(-1, block.values.shape[1]), model.dtype)
    if np.ndim(q):
        codes = np.divmod(np.arange(len(index) * len(shares)), len(shares))
        index = pd.MultiIndex([index, shares], codes, names=[index.name, None])
    return grouped.labelled(parts, index, data, model)


METHODS: dict[str, Method] = {
    **{name: partial(reduce, name) for name in STATISTICS},
    **{name: partial(locate, name) for name in POSITIONS},
    "quantile": quantile,
}


class GroupBy(Selectable):
    def _class_for(self, data: Data) -> type[Selectable]:
        return class_for(data)

    def __len__(self) -> int:
        return len(self._host)


@mirrors(hosts.SeriesGroupBy, METHODS)
class SeriesGroupBy(GroupBy):
    """What `.nr.groupby` gives for one column. It has all that pandas' SeriesGroupBy has."""


@mirrors(hosts.DataFrameGroupBy, METHODS)
class DataFrameGroupBy(GroupBy):
    """What `.nr.groupby` gives for a frame. It has all that pandas' DataFrameGroupBy has."""


def class_for(data: Data) -> type[GroupBy]:
    return SeriesGroupBy if data.ndim == 1 else DataFrameGroupBy


def groupby(
    data: Data,
    by: Any,
    level: Any,
    as_index: bool,
    sort: bool,
    group_keys: bool,
    observed: Any,
    dropna: bool,
) -> GroupBy:
    if data.ndim == 1 and not as_index:
        raise NoKernel("a Series has no place for the key but its index")
    values, rest = split_key(data, by, level)
    if not as_index and rest.shape == data.shape and pd.__version__.startswith("2."):
        raise NoKernel("pandas 2 leaves out a key that is not a column")
    key = Key(values, sort, observed in (True,), dropna)  # pandas 2 has a default that means False
    options = {"sort": sort, "group_keys": group_keys, "observed": observed, "dropna": dropna}
    make_host = partial(data.groupby, by, level=level, as_index=as_index, **options)
    return class_for(data)(Grouped(rest, key, as_index), make_host, data)
