"""Times in the bins of a frequency. pandas knows the calendar, so it is asked about a few rows."""

import math
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from ...._accessor.frequencies import EVEN, check_bin_count
from ...._core.dtypes import NAT, Array
from ...._core.faults import NoKernel
from ...._operands.containers.arrow import has_numpy_twin, is_arrow
from ...._operands.containers.frames import column_values, with_nan, zone_of
from ...._ops.groups.codes import CODE, NO_GROUP, stretches
from ...._ops.groups.sorting import sorting_order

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
        if grouper.freq.n <= 0:
            raise NoKernel("the frequency is not positive")
        check_bin_count(self.times, grouper.freq)
        self.ends = self.grouped(ends_of(self.times))  # pandas raises here what it would at once

    def in_order(self, data: Any) -> Any:
        """The rows of a Series, a frame or an array, by time."""
        return data if self.order is None else data.take(self.order)

    def of_rows_in_order(self) -> "Bins":
        bins = copy(self)
        bins.order = None
        return bins

    def level(self) -> tuple[Array, Any]:
        """The code of each row, and the labels."""
        codes, labels = self.binned(self.times)
        if self.gaps:
            codes = np.concatenate([np.full(self.gaps, NO_GROUP, CODE), codes])
        if self.order is not None:
            codes[self.order] = codes.copy()
        if self.gaps and isinstance(labels, pd.DatetimeIndex):  # as in pandas
            labels = without_freq(labels)
        return codes, labels if self.arrow is None else labels.astype(self.arrow)

    def grouped(self, times: Any) -> Any:
        rows = pd.Series(np.empty(len(times), bool), times, copy=False)
        return rows.groupby(self.grouper)

    def binned(self, times: Any) -> tuple[Array, Any]:
        """The codes and the labels of some or all of the sorted times."""
        if (length := self.length()) and (found := self.divided(times, length)):
            return found
        counts, labels = self.counts(times)
        return np.arange(len(labels), dtype=CODE).repeat(counts), labels

    def divided(self, times: Any, length: int) -> tuple[Array, Any] | None:
        """By the distance from pandas' first edge, if that puts both ends where pandas does."""
        ends = self.ends if len(times) == len(self.times) else self.grouped(ends_of(times))
        sizes, codes = ends.size(), np.empty(len(times), CODE)
        start = int(sizes.index.asi8[0]) - length * (self.grouper.label == "right")
        start += self.grouper.closed == "right"
        expected = {(int(end) - start) // length for end in ends_of(times.asi8)}
        if expected != {*np.flatnonzero(sizes.to_numpy()).tolist()}:
            return None
        ticks = times.asi8.view(np.uint64)  # whose differences are right even beyond 2**63
        for part in stretches(len(times)):
            codes[part] = (ticks[part] - np.uint64(start % 2**64)) // np.uint64(length)
        return codes, sizes.index

    def length(self) -> int | None:
        """That of every bin of dates, in their unit, if the calendar cannot change it."""
        freq, times = self.grouper.freq, self.times
        if isinstance(times, pd.TimedeltaIndex) or not isinstance(freq, EVEN):
            return None
        length, rest = divmod(freq.nanos, pd.Timedelta(1, times.unit).value)
        return None if rest or (times.tz and isinstance(freq, pd.offsets.Day)) else length

    def counts(self, times: Any) -> tuple[Array, Any]:
        """The number of those times in each bin, and the labels.

        The rows between two of one bin are in it too. So pandas first sees evenly spaced rows, and
        then only the stretches between those in which a bin ends.
        """
        rows, step = len(times), math.isqrt(len(times) // self.ends.ngroups)
        if rows <= FEW or step < 4:
            sizes = self.grouped(times).size()
            return sizes.to_numpy(), sizes.index
        asked = np.append(np.arange(0, rows - 1, step), rows - 1)
        ends = np.unique(self.grouped(times[asked]).size().to_numpy().cumsum())
        near = asked[ends[(ends > 0) & (ends < len(asked))] - 1, None] + np.arange(1, step + 1)
        asked = np.concatenate([[0], near.reshape(-1).clip(max=rows - 1), [rows - 1]])
        sizes = self.grouped(times[asked]).size()
        return np.diff(np.append(asked, rows)[sizes.to_numpy().cumsum()], prepend=0), sizes.index


def from_arrow(times: Any) -> Any:
    if times.dtype.kind not in "mM" or not has_numpy_twin(times.dtype):
        return times
    plain, zone = pd.Index(with_nan(column_values(times)), name=times.name), zone_of(times.dtype)
    return plain.tz_localize("UTC").tz_convert(zone) if zone else plain


def without_freq(index: Any) -> Any:
    is_regular = isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and index.freq is not None
    return type(index)(index, freq=None) if is_regular else index


def ends_of(times: Any) -> Any:
    return times[:: max(len(times) - 1, 1)]
