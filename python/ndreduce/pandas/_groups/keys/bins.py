"""Times in the bins of a frequency. pandas knows the calendar, so it is asked about a few rows."""

import math
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from ...._core.dtypes import INDEX, Array
from ...._core.faults import NoKernel
from ...._core.system import check_room
from ...._operands.containers.arrow import has_numpy_twin, is_arrow
from ...._operands.containers.frames import column_values, with_nan, zone_of
from ...._ops.groups.codes import CODE, MOST_GROUPS, NO_GROUP
from ...._ops.groups.sorting import sorting_order

NAT = np.iinfo(np.int64).min
FEW = 2**15  # rows that pandas puts in bins in about the time that a call to it takes anyway


class Bins:
    """Those of a `pandas.Grouper` that has a frequency."""

    def __init__(self, times: Any, grouper: Any) -> None:
        self.arrow = times.dtype if is_arrow(times.dtype) else None
        times = times if self.arrow is None else from_arrow(times)
        if not isinstance(times, pd.DatetimeIndex | pd.TimedeltaIndex):
            raise NoKernel(f"no kernel resamples by {times.dtype}")
        self.grouper = copy(grouper)
        self.grouper.key = self.grouper.level = None
        # As in pandas, the sort is stable, and NaT comes first.
        self.order = (
            None if times.is_monotonic_increasing else sorting_order(times.asi8, stable=True)
        )
        times = times if self.order is None else times.take(self.order)
        self.gaps = int(times.asi8.searchsorted(NAT, "right"))
        self.times = times[self.gaps :] if self.gaps else times.view()
        if self.times.empty:
            raise NoKernel("there are no times")
        check_number(self.times, grouper.freq)
        self.size = self.grouped(self.times[:: max(len(self.times) - 1, 1)]).ngroups  # of the ends

    def in_order(self, data: Any) -> Any:
        """The rows of a Series, a frame or an array, by time."""
        return data if self.order is None else data.take(self.order)

    def of_rows_in_order(self) -> "Bins":
        bins = copy(self)
        bins.order = None
        return bins

    def level(self) -> tuple[Array, Any]:
        """The code of each row, and the labels."""
        labels, counts = self.counts(self.times)
        codes = np.arange(NO_GROUP, len(labels), dtype=CODE).repeat(np.append(self.gaps, counts))
        if self.order is not None:
            codes[self.order] = codes.copy()
        if self.gaps and isinstance(labels, pd.DatetimeIndex):  # as in pandas
            labels = without_freq(labels)
        return codes, labels if self.arrow is None else labels.astype(self.arrow)

    def grouped(self, times: Any) -> Any:
        rows = pd.Series(np.empty(len(times), bool), times, copy=False)
        return rows.groupby(self.grouper)

    def counts(self, times: Any) -> tuple[Any, Array]:
        """The labels, and the number in each bin, for some or all of the sorted times.

        The rows between two of one bin are in it too. So pandas first sees evenly spaced rows, and
        then only the stretches between those in which a bin ends.
        """
        rows, step = len(times), math.isqrt(len(times) // self.size)
        if rows <= FEW or step < 4:
            sizes = self.grouped(times).size()
            return sizes.index, sizes.to_numpy()
        asked = np.append(np.arange(0, rows - 1, step), rows - 1)
        ends = np.unique(self.grouped(times[asked]).size().to_numpy().cumsum())
        stretches = asked[ends[(ends > 0) & (ends < len(asked))] - 1, None] + np.arange(1, step + 1)
        asked = np.concatenate([[0], stretches.reshape(-1).clip(max=rows - 1), [rows - 1]])
        sizes = self.grouped(times[asked]).size()
        return sizes.index, np.diff(np.append(asked, rows)[sizes.to_numpy().cumsum()], prepend=0)


def from_arrow(times: Any) -> Any:
    if times.dtype.kind not in "mM" or not has_numpy_twin(times.dtype):
        return times
    plain, zone = pd.Index(with_nan(column_values(times)), name=times.name), zone_of(times.dtype)
    return plain.tz_localize("UTC").tz_convert(zone) if zone else plain


def without_freq(index: Any) -> Any:
    is_regular = isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and index.freq is not None
    return type(index)(index, freq=None) if is_regular else index


def fixed_length(freq: Any) -> int | None:
    """In nanoseconds, if all its bins have one length on the clock."""
    return freq.nanos if isinstance(freq, pd.offsets.Tick | pd.offsets.Day) else None


def check_number(times: Any, freq: Any) -> None:
    """pandas would try to make the labels, however many they are."""
    if freq.n <= 0:
        raise NoKernel("the frequency is not positive")
    if length := fixed_length(freq):
        first, last = map(int, times.asi8[[0, -1]])
        bins = (last - first) * pd.Timedelta(1, times.unit).value // length
        check_room(bins * 4 * INDEX.itemsize)
        if bins >= MOST_GROUPS:
            raise ValueError(f"there can be at most {MOST_GROUPS} bins, but these would be {bins}")
