"""The frequencies by which both hosts resample, which are pandas' offsets."""

from typing import Any

import pandas as pd

from .._core.dtypes import INDEX
from .._core.system import check_room
from .._ops.groups.codes import MOST_GROUPS

EVEN = pd.offsets.Tick, pd.offsets.Day  # the frequencies whose bins have one length on the clock


def check_bin_count(times: Any, freq: Any) -> None:
    """For an index of sorted times. The hosts would try to make the labels, however many."""
    if isinstance(freq, EVEN) and freq.n > 0:
        ticks = times.asi8 if times.dtype.kind in "mM" else times[[0, -1]].asi8  # cftime's are made
        first, last = int(ticks[0]), int(ticks[-1])
        tick = pd.Timedelta(1, getattr(times, "unit", "us"))  # cftime counts microseconds
        bins = (last - first) * tick.value // freq.nanos
        check_room(bins * 4 * INDEX.itemsize)
        if bins >= MOST_GROUPS:
            raise ValueError(f"there can be at most {MOST_GROUPS} bins, but these would be {bins}")
