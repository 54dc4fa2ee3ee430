"""The span of a rolling window, exactly, in the unit of its times."""

import datetime
import math
from fractions import Fraction
from typing import Any

import numpy as np

from ..._core.dtypes import Array
from ..arguments import as_real
from ..containers.units import unit_of
from ..encodings.resolutions import in_finer_unit

MONTHS = {"Y": 12, "M": 1}
SECONDS: dict[str, Any] = {"W": 604_800, "D": 86_400, "h": 3600, "m": 60, "s": 1} | {
    f"{prefix}s": Fraction(1, 1000**power) for power, prefix in enumerate("munpfa", 1)
}


ENDLESS = Fraction(2**1025)  # a span that is longer than any, even when it is halved


def in_ticks(window: Any, times: Array) -> tuple[Fraction, Array]:
    """The exact span in the unit of the times, and the times, whose months may have become days."""
    if window is None:
        return ENDLESS, times
    window = window[()] if type(window) is np.ndarray else window
    if times.dtype.kind in "mM":
        span, times = duration_in_ticks(window, times)
    elif isinstance(window, np.timedelta64 | bool | np.bool) or unit_of(window) is not None:
        raise TypeError(f"the times are plain numbers, so window must be one too, not {window!r}")
    elif isinstance(window, int | np.integer):
        span = Fraction(int(window))
    elif math.isnan(number := as_real("window", window)):
        raise ValueError("window must not be NaN")
    else:
        span = Fraction(number) if math.isfinite(number) else ENDLESS * (1 if number > 0 else -1)
    if span < 0:
        raise ValueError(f"window must not be a negative span, and it is {window}")
    return span, times


def as_duration(window: Any, times: Array) -> tuple[int, str]:
    """A number of some unit, which can be more than int64 holds."""
    if isinstance(window, datetime.timedelta):
        if not hasattr(window, "to_numpy"):
            return window // datetime.timedelta.resolution, "us"
        window = window.to_numpy()
    if not isinstance(window, np.timedelta64):
        raise TypeError(
            f"the times are {times.dtype}, so window must be a duration such as "
            f'np.timedelta64(5, "m"), not {window!r}'
        )
    if np.isnat(window):
        raise ValueError("window must not be NaT")
    unit, count = np.datetime_data(window.dtype)
    return int(window.astype(np.int64)) * count, unit


def duration_in_ticks(window: Any, times: Array) -> tuple[Fraction, Array]:
    count, unit = as_duration(window, times)
    if unit in SECONDS and times.dtype.kind == "M" and np.datetime_data(times.dtype)[0] in MONTHS:
        times = in_finer_unit(times, np.dtype("M8[D]"))
    tick, ticks = np.datetime_data(times.dtype)
    if "generic" in (unit, tick):
        return Fraction(count), times
    lengths = MONTHS if unit in MONTHS else SECONDS
    if tick not in lengths:
        raise ValueError(
            f"months and years have no fixed length, so {window} is no span of {times.dtype}"
        )
    return Fraction(count * lengths[unit], ticks * lengths[tick]), times
