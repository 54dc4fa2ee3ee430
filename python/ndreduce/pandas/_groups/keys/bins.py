"""Times in the bins of a frequency. pandas knows the calendar, so it is asked where they end."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from ...._accessor.frequencies import EVEN, check_bin_count
from ...._core.dtypes import NAT, Array
from ...._core.faults import NoKernel
from ...._operands.containers.arrow import has_numpy_twin, is_arrow
from ...._operands.containers.frames import column_values, with_nan, zone_of
from ...._ops.groups.codes import CODE, NO_GROUP
from ...._ops.groups.sorting import sorting_order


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
        if grouper.offset is not None or grouper.origin != "start_day":
            ends = pd.Series(0, self.times[[0, -1]])
            ends.groupby(copy(self.grouper))  # it warns if they do nothing
        self.of_all = self.ends_of_bins(self.times)  # pandas raises here what it would at once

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

    def ends_of_bins(self, times: Any) -> tuple[Array, Any]:
        """Where each bin stops among some sorted times, and the labels. It takes one quick pass,
        where the public way would also find the bin of each row."""
        is_dated = isinstance(times, pd.DatetimeIndex)
        find = self.grouper._get_time_bins if is_dated else self.grouper._get_time_delta_bins
        _, ends, labels = find(times)
        return ends, labels

    def binned(self, times: Any) -> tuple[Array, Any]:
        """The codes and the labels of some or all of the sorted times."""
        ends, labels = self.of_all if len(times) == len(self.times) else self.ends_of_bins(times)
        sizes = ends.copy()
        sizes[1:] -= ends[:-1]
        return np.arange(len(labels), dtype=CODE).repeat(sizes), labels

    def length(self) -> int | None:
        """That of every bin of dates, in their unit, if the calendar cannot change it."""
        freq, times = self.grouper.freq, self.times
        if isinstance(times, pd.TimedeltaIndex) or not isinstance(freq, EVEN):
            return None
        length, rest = divmod(freq.nanos, pd.Timedelta(1, times.unit).value)
        return None if rest or (times.tz and isinstance(freq, pd.offsets.Day)) else length


def from_arrow(times: Any) -> Any:
    if times.dtype.kind not in "mM" or not has_numpy_twin(times.dtype):
        return times
    plain, zone = pd.Index(with_nan(column_values(times)), name=times.name), zone_of(times.dtype)
    return plain.tz_localize("UTC").tz_convert(zone) if zone else plain


def without_freq(index: Any) -> Any:
    is_regular = isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and index.freq is not None
    return type(index)(index, freq=None) if is_regular else index
