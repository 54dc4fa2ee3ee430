"""The times of rolling windows, and likewise the coordinates of an interpolation."""

import datetime
import math
from typing import Any

import numpy as np

from ..._core.domains import Partition
from ..._core.dtypes import Array
from ..._core.lazy import refuse_lazy
from ..._core.masks import presence
from ..._ops.arrays import contiguous
from ..containers.adapter import adapt
from ..containers.frames import column_values, zone_of
from ..containers.hosts import is_xarray
from ..encodings.resolutions import in_finer_unit
from ..gathering import loadable
from .spans import ENDLESS, in_ticks

KINDS = "times must be dates, durations or plain real numbers"


def as_times(times: Any, partition: Partition | None) -> Array:
    """Contiguous numbers of 64 bits, dates in UTC or durations.

    A masked one is NaN or NaT, unless it is in no group: a NaN would make floats of the integers.
    """
    times = times.data if is_xarray(times) else times
    refuse_lazy(times=times)
    if zone_of(getattr(times, "dtype", None)) is not None:
        times = column_values(times)
    elif holds_objects(times):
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


def holds_objects(times: Any) -> bool:
    """In one axis. NumPy is not left to give the dates of a list one unit, which can overflow."""
    times = np.asarray(times, object) if isinstance(times, list | tuple) else times
    return getattr(times, "dtype", object) == np.dtype(object) and np.ndim(times) == 1


def is_datetime(value: Any) -> bool:
    return isinstance(value, datetime.date | datetime.timedelta | np.datetime64 | np.timedelta64)


def from_objects(times: Any) -> Any:
    """A None among numbers is masked."""
    if any(map(is_datetime, times)):
        return from_datetimes(times)
    if any(missing := [each is None for each in times]):
        return np.ma.array([0 if each is None else each for each in times], mask=missing)
    return times


def from_datetimes(times: Any) -> Array:
    """Dates or durations of any library, in the finest of their units. None is NaT."""
    given = {i: each for i, each in enumerate(times) if each is not None and each == each}
    if len(kinds := {*map(kind_of, given.values())}) > 1:
        raise TypeError(f"times must be of one kind, and they mix {' and '.join(sorted(kinds))}")
    converted = {i: as_numpy(each) for i, each in given.items()}
    dtype = np.result_type(*{each.dtype for each in converted.values()} or ["M8[s]"])
    found = np.full(len(times), "NaT", dtype)
    found[[*converted]] = [
        x if x.dtype == dtype else in_finer_unit(x, dtype) for x in converted.values()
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
