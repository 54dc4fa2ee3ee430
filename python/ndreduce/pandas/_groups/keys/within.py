"""Bins of time within other groups. Each group has the bins that it would have alone."""

from typing import Any

import numpy as np
import pandas as pd

from ...._api.groupby import GroupBy
from ...._core.domains import Partition
from ...._core.dtypes import INDEX, Array
from ...._core.faults import NoKernel
from ...._core.system import check_room
from ...._operands.groups.labels import as_size
from ...._ops.groups.codes import CODE, NO_GROUP, recoded
from ...._ops.groups.keys import compacted, factorize
from ...._ops.groups.members import each_group
from . import Key
from .bins import Bins
from .combined import multi_index
from .levels import Level, Options

OFFSETS = pd.offsets
# With their default `closed`, these have no empty bin before the first time or after the last.
CALENDAR = (
    *(OFFSETS.Day, OFFSETS.BDay, OFFSETS.Week, OFFSETS.MonthBegin, OFFSETS.MonthEnd),
    *(OFFSETS.QuarterBegin, OFFSETS.QuarterEnd, OFFSETS.YearBegin, OFFSETS.YearEnd),
)


class Within(Key):
    """For the rows in order of time."""

    def __init__(self, outer: Key, bins: Bins) -> None:
        super().__init__([], Options())
        self.outer, self.bins = outer, bins

    def is_in_order(self) -> bool:
        return True  # pandas takes each outer group alone

    def may_have_empty_groups(self) -> bool:
        return True

    def find(self) -> Level:
        (groups, keys), bins = self.outer.found, self.bins
        owners = bins.in_order(groups.codes)[bins.gaps :]
        places = GroupBy(Partition(owners, len(keys))).describe(
            np.arange(len(owners)), stats=("count", "first", "last")
        )
        if not places.count.all():
            raise NoKernel("a group has no times")
        numbers, labels, lows, highs = on_grids(bins, owners, places.first, places.last)

        lengths = highs - lows + 1
        check_room((total := int(lengths.sum())) * 4 * INDEX.itemsize)
        shifts = lengths.cumsum() - lengths - lows  # from the number of a bin to that of a result
        codes = np.full(len(groups.codes), NO_GROUP, CODE)
        np.add(recoded(owners, shifts, 0), numbers, out=codes[bins.gaps :], where=owners >= 0)
        picks = np.arange(as_size(total)) - shifts.repeat(lengths)
        return Level(codes, joined(keys, lengths, labels, picks))


def on_grids(
    bins: Bins, owners: Array, firsts: Array, lasts: Array
) -> tuple[Array, Any, Array, Array]:
    """The number of each row's bin, the labels of the bins, and each group's lowest and highest.

    Groups whose bins have the same edges share a grid, and pandas is asked once for each grid.
    """
    grids, distinct = factorize(grid_marks(bins, bins.times[firsts], bins.times[lasts]))
    numbers, labels, starts = np.zeros(len(owners), CODE), [], [0]
    for members in each_group(Partition(recoded(owners, grids), len(distinct))):
        rows: Any = slice(None) if len(members) == len(owners) else members
        codes, own = bins.binned(bins.times[rows])
        check_room((starts[-1] + len(own)) * 4 * INDEX.itemsize)
        numbers[rows] = codes + starts[-1]
        labels.append(own)
        starts.append(as_size(starts[-1] + len(own)))
    is_alone, edges = (np.bincount(grids) == 1)[grids], np.array(starts)
    lows = np.where(is_alone, edges[grids], numbers[firsts])
    highs = np.where(is_alone, edges[grids + 1] - 1, numbers[lasts])
    return numbers, labels[0].append(labels[1:]), lows, highs


def grid_marks(bins: Bins, firsts: Any, lasts: Any) -> Array:
    """For groups with these first and last times, numbers that are equal if they share a grid."""
    freq, origin, apart = bins.grouper.freq, bins.grouper.origin, np.arange(len(firsts))
    if isinstance(firsts, pd.TimedeltaIndex) or origin in ("start", "end", "end_day"):
        return apart
    if length := bins.length():
        try:  # the edges are whole lengths from the first midnight, or from one origin for all
            return np.asarray(firsts.normalize().asi8 % length)
        except Exception:  # a midnight does not exist, which each version of pandas says in its way
            return apart
    if type(freq) not in CALENDAR or bins.grouper.closed != pd.Grouper(freq=freq).closed:
        return apart
    days = factorize(firsts.tz_localize(None).normalize().asi8)[0]
    after = lasts.tz_localize(None) + pd.Timedelta(1, lasts.unit).as_unit(lasts.unit)
    # After the very last moment of a month, pandas adds an empty one.
    return np.where(after == after.normalize(), -1 - apart, days * (freq.n > 1))


def joined(keys: Any, lengths: Array, labels: Any, picks: Array) -> Any:
    """The MultiIndex that pandas would make of each group's results."""
    keys = keys if isinstance(keys, pd.MultiIndex) else multi_index([keys], [np.arange(len(keys))])
    is_whole = (lengths == len(labels)).all() or np.array_equal(picks, np.arange(len(labels)))
    if not (is_whole and labels.freq):  # pandas too keeps the frequency only then
        codes, used = compacted(picks, len(labels))
        numbers, times = labels[used].factorize(sort=True)
        picks, labels = numbers[codes], times.rename(labels.name)
    return multi_index([*keys.levels, labels], [*(x.repeat(lengths) for x in keys.codes), picks])
