"""What the kernels of groups are given, and how their results are labelled."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._api.groupby import GroupBy
from ..._core.domains import Groups, Prefixes
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._operands.groups.strays import may_stray
from .._columns.storage import Data
from .._statistics.precedents import TwoGroups
from .._statistics.slices import sizes_of
from .keys import Key


class Grouped(NamedTuple):
    key: Key
    as_index: bool
    group_keys: bool = True

    @property
    def groups(self) -> GroupBy:
        return self.key.found[0]

    @property
    def index(self) -> Any:
        return self.key.found[1]

    def observed(self) -> "Grouped":
        """For a result in each row, to which the categories that don't occur are nothing."""
        return Grouped(self.key.only_observed(), as_index=True)

    def in_miniature(self, data: Data) -> TwoGroups:
        """For the precedent of a result in each row, whose dtype a row with no key can change."""
        return TwoGroups(data.ndim, lacks_a_key=may_stray(self.groups._partition.codes))

    def domain(self, rows: int) -> Groups:
        """Down so many rows."""
        partition = self.groups._partition
        if rows != len(partition.codes):
            raise NoKernel("the number of rows has changed")
        return Groups((0,), partition)

    def prefixes(self, data: Data) -> Prefixes:
        return Prefixes(0, self.domain(len(data.index)).partition)

    def sizes(self) -> Array:
        return sizes_of(self.groups._partition)

    def with_keys(self, result: Data, data: Data) -> Data:
        """The result has them as its index, and pandas may want them as columns."""
        if self.as_index:
            return result
        if data.ndim == 2 and data.columns.nlevels > 1:
            raise NoKernel("the result has no plain place for the keys")
        return with_keys_as_columns(result)


def with_keys_as_columns(result: Data) -> Data:
    """Unlike reset_index, this keeps the dtype of keys that are objects."""
    index, result = result.index, (result.to_frame() if result.ndim == 1 else result)
    for level, name in reversed([*enumerate(index.names)]):
        if name is None:
            name = "index" if index.nlevels == 1 else f"level_{level}"
        if name in result.columns:
            raise NoKernel(f"the result has no plain place for the column {name!r}")
        label = (name, "") if result.columns.nlevels > 1 else name
        result.insert(0, label, index.get_level_values(level))
    return result.set_axis(pd.RangeIndex(len(index)))


def product(outer: Any, inner: Any) -> Any:
    """A MultiIndex with each of the inner labels under each of the outer ones."""
    (levels, codes), (more_levels, more_codes) = map(levels_and_codes, (outer, inner))
    codes = [each.repeat(len(inner)) for each in codes]
    codes += [np.tile(each, len(outer)) for each in more_codes]
    names = [*outer.names, *inner.names]
    return pd.MultiIndex([*levels, *more_levels], codes, names=names, verify_integrity=False)


def levels_and_codes(index: Any) -> tuple[Sequence[Any], list[Array]]:
    if isinstance(index, pd.MultiIndex):
        return index.levels, index.codes
    if index.is_unique and not index.hasnans:
        return [index], [np.arange(len(index), dtype=np.int32)]
    codes, level = index.factorize()
    return [level], [codes]
