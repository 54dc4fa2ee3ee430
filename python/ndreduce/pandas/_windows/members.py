"""pandas gives the windows of groups one group after another, under a MultiIndex."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._ops.groups.codes import narrowed
from ..._ops.groups.members import members_of
from ..._ops.groups.spreading import gathered
from .._groups.grouped import Grouped
from .._groups.keys.bins import without_freq
from .._groups.keys.levels import Options, is_numbers, level_of
from .._version import VERSION


class Members:
    """The rows that have a group: those of the first group, then those of the next, and so on."""

    def __init__(self, grouped: Grouped) -> None:
        self.partition, self.keys = grouped.groups._partition, grouped.index
        if VERSION < (3, 1) and self.keys.nlevels > 1 and not grouped.key.options.sort:
            raise NoKernel("this version of pandas has its own order for these groups")
        members = members_of(self.partition)
        if members.starts[-1] == 0:
            raise NoKernel("no row has a group")
        self.places = narrowed(members.places[: members.starts[-1]], len(members.places))
        self.sizes = np.diff(members.starts)
        self.are_all = len(self.places) == len(members.places)
        self.are_in_place = self.are_all and grouped.key.is_in_order()
        self._labelled: tuple[Any, Any] | None = None  # the last index, and what came of it

    def take(self, values: Array, axis: int = 0) -> Array:
        return values if self.are_in_place else gathered(values, self.places, axis)

    def index(self, index: Any) -> Any:
        """Of a result, from that of the data. It is made once for all of a window's results."""
        if self._labelled is None or not self._labelled[0].is_(index):
            self._labelled = index, self.under_keys(*self.levels_and_codes(index), index.names)
        return self._labelled[1].set_names([*self.keys.names, *index.names])

    def levels_and_codes(self, index: Any) -> tuple[Sequence[Any], Sequence[Array]]:
        """As MultiIndex.from_arrays gives them. Labels that were in order are not sorted again."""
        if isinstance(index, pd.MultiIndex):
            return index.levels, [*map(self.take, index.codes)]
        plain = index if self.are_in_place else without_freq(index)
        if self.are_all and (is_numbers(plain) or isinstance(plain.dtype, pd.StringDtype)):
            if plain.is_monotonic_increasing and plain.is_unique:
                return [plain], [self.places]
            codes, level = level_of(plain, Options())
            return [level], [self.take(codes)]
        alone = pd.MultiIndex.from_arrays([index.take(self.places)])
        return alone.levels, alone.codes

    def under_keys(
        self, levels: Sequence[Any], codes: Sequence[Array], names: Sequence[Any]
    ) -> Any:
        """A MultiIndex of the keys and then these levels. Each member has equally many codes."""
        keys = self.keys
        if not isinstance(keys, pd.MultiIndex):  # even a gap is then a label of the level
            keys = pd.MultiIndex([keys], [np.arange(len(keys))], verify_integrity=False)
        repeats = self.sizes * (len(codes[0]) // len(self.places))
        return pd.MultiIndex(
            [*keys.levels, *levels],
            [*(each.repeat(repeats) for each in keys.codes), *codes],
            names=[*self.keys.names, *names],
            verify_integrity=False,
        )
