"""From what `groupby` and `resample` are given, to groups and their labels.

reading.py   the values of each key, as pandas understands `by` and `level`
levels.py    the codes and labels of one key
text.py      those of strings
bins.py      those of times, which pandas puts in bins
combined.py  the groups of several keys
within.py    bins of time within other groups
"""

from collections.abc import Sequence
from typing import Any

from ...._api.groupby import GroupBy
from ...._core.domains import Partition
from ...._core.faults import NoKernel
from ..._columns.blocks import ascends
from .bins import Bins
from .combined import combined
from .levels import Level, Options, is_categorical, level_of

STEP = 2**14  # codes, that are compared at once


class Key:
    """It finds its groups once, for every statistic and every choice of columns."""

    def __init__(self, values: Sequence[Any], options: Options) -> None:
        """For each key, what `level_of` takes."""
        self.values, self.options = values, options
        self._levels: dict[int, Level] = {}
        self._found: tuple[GroupBy, Any] | None = None
        self._observed: Key | None = None

    @property
    def found(self) -> tuple[GroupBy, Any]:
        """The groups, and the Index of a result."""
        if self._found is None:  # a cached_property has a lock that a fork could leave held
            codes, labels = self.find()
            self._found = GroupBy(Partition(codes, len(labels))), labels
        if not len(self._found[1]):
            raise NoKernel("there are no groups")
        return self._found

    def is_in_order(self) -> bool:
        """Whether pandas meets the groups one after another, on which some of its dtypes depend."""
        codes = self.found[0]._partition.codes
        return all(ascends(codes[start : start + STEP + 1]) for start in range(0, len(codes), STEP))

    def may_have_empty_groups(self) -> bool:
        has_bins = any(isinstance(each, Bins) for each in self.values)
        return has_bins or self.only_observed() is not self

    def only_observed(self) -> "Key":
        """Without the categories that don't occur, whose combinations may be too many to hold."""
        if self.options.observed or not any(map(is_categorical, self.values)):
            return self
        if self._observed is None:
            self._observed = Key(self.values, self.options._replace(observed=True))
        return self._observed

    def level(self, place: int) -> Level:
        """Of one of the keys."""
        if place not in self._levels:
            self._levels[place] = level_of(self.values[place], self.options)
        return self._levels[place]

    def find(self) -> Level:
        levels = [*map(self.level, range(len(self.values)))]
        return levels[0] if len(levels) == 1 else combined(levels, self.options)
