"""The times and the span of rolling windows, and likewise the coordinates of an interpolation."""

import datetime
import math
from fractions import Fraction
from typing import Any

import numpy as np

from ..._core.domains import Partition
from ..._core.dtypes import Array
from ..._core.lazy import refuse_lazy
from ..._core.masks import presence
from ..._ops.groups.codes import contiguous
from ..arguments import as_real
from ..containers.adapter import adapt
from ..containers.frames import column_values, zone_of
from ..containers.units import unit_of
from ..containers.wrapping import is_xarray
from ..gathering import loadable

MONTHS = {"Y": 12, "M": 1}
SECONDS: dict[str, Any] = {"W": 604_800, "D": 86_400, "h": 3600, "m": 60, "s": 1} | {
    f"{prefix}s": Fraction(1, 1000**power) for power, prefix in enumerate("munpfa", 1)
}
KINDS = "times must be dates, durations or plain real numbers"
ENDLESS = Fraction(2**1025)  # a span that is longer than any, even when it is halved


def as_times(times: Any, partition: Partition | None) -> Array:
    """Contiguous numbers of 64 bits, dates in UTC or durations.

    A masked one is NaN or NaT, unless it is in no group: a NaN would make floats of the integers.
    """
    times = times.data if is_xarray(times) else times
    refuse_lazy(times=times)
    if zone_of(getattr(times, "dtype", None)) is not None:
        times = column_values(times)
    elif getattr(times, "dtype", object) == np.dtype(object) and np.ndim(times) == 1:
        times = from_objects(times)
    try:
        operand = loadable(adapt("rolling", times, dates=True))
    except TypeError as error:
        given = f", not {times.dtype}" if hasattr(times, "dtype") else f"; {error}"
        raise TypeError(KINDS + given) from None
    values, kind = operand.values, operand.values.dtype.kind
    if operand.wrapping.unit is not None or kind in "bc":
        raise TypeError(f"{KINDS}, not {operand.wrapping.unit or values.dtype}")
    if values.ndim != 1:
        raise ValueError(f"times must have one axis, not the shape {values.shape}")
    if partition is not None and len(values) != len(partition.codes):
        raise ValueError(
            f"times has the length {len(values)}, but the labels of the groups have the length "
            f"{len(partition.codes)}"
        )
    dtype = values.dtype.newbyteorder("=") if kind in "mM" else np.dtype(f"{kind}8")
    if operand.mask is not None:
        kept = presence(operand.mask) | (partition is not None and partition.codes < 0)
        if not kept.all():
            gap = np.array("NaT", dtype) if kind in "mM" else np.float64("nan")
            return np.where(kept, values, gap)
    return contiguous(values.astype(dtype, copy=False))


def as_coordinates(x: Any, max_gap: Any) -> tuple[Array | None, float]:
    """Those of an interpolation as plain numbers, and the widest gap in their unit."""
    try:
        times = np.zeros(0) if x is None else as_times(x, None)
        span, times = in_ticks(max_gap, times)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"x and max_gap must be like the times and window of rolling: {error}") from None
    ends = np.concatenate([times[:1], times[-1:]])
    if not ((times[:-1] < times[1:]).all() and np.isfinite(ends).all()):
        raise ValueError("x must be finite and strictly ascending, with no gaps")
    numbers = times.view(np.int64) if times.dtype.kind in "mM" else times
    return None if x is None else numbers, float(span) if span < ENDLESS / 2 else math.inf


def is_moment(value: Any) -> bool:
    return isinstance(value, datetime.date | datetime.timedelta)


def from_objects(times: Any) -> Any:
    """A None among numbers is masked."""
    if any(map(is_moment, times)):
        return from_moments(times)
    if any(missing := [each is None for each in times]):
        return np.ma.array([0 if each is None else each for each in times], mask=missing)
    return times


def from_moments(times: Any) -> Array:
    """Dates or durations of Python's or pandas', in the finest of their units. None is NaT."""
    given = {i: each for i, each in enumerate(times) if each is not None and each == each}
    if len(kinds := {*map(kind_of, given.values())}) > 1:
        raise TypeError(f"times must be of one kind, and they mix {' and '.join(sorted(kinds))}")
    moments = {i: as_numpy(each) for i, each in given.items()}
    dtype = np.result_type(*{each.dtype for each in moments.values()} or ["M8[s]"])
    found = np.full(len(times), "NaT", dtype)
    found[[*moments]] = [
        x if x.dtype == dtype else in_finer_unit(x, dtype) for x in moments.values()
    ]
    return found


def kind_of(value: Any) -> str:
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return "durations"
    if isinstance(value, datetime.date | np.datetime64):
        return "dates" if getattr(value, "tzinfo", None) is None else "dates with a time zone"
    return f"values of type {type(value).__name__}"


def as_numpy(value: Any) -> Any:
    """One date or duration."""
    if hasattr(value, "to_numpy"):
        return value.to_numpy()
    if isinstance(value, datetime.timedelta):  # NumPy's own conversion would wrap a long one
        return np.timedelta64(value // datetime.timedelta.resolution, "us")
    if getattr(value, "tzinfo", None) is not None:
        return np.datetime64(value.replace(tzinfo=None)) - np.timedelta64(value.utcoffset())
    return value if isinstance(value, np.generic) else np.datetime64(value)


def in_finer_unit(times: Any, dtype: Any) -> Any:
    """NumPy would wrap those that the finer unit cannot hold."""
    found = times.astype(dtype)
    if (found.astype(times.dtype).view(np.int64) != times.view(np.int64)).any():
        raise ValueError(f"the times must be compared as {dtype}, which cannot hold them all")
    return found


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
