"""The times and the span that a caller gives, and the check that bounds fit an operand."""

import datetime
import math
from fractions import Fraction
from typing import Any

import numpy as np

from .._core.domains import Bounded
from .._core.dtypes import Array
from .._core.lazy import refuse_lazy
from .._core.masks import presence
from .._core.operand import Operand
from .._ops.groups.codes import contiguous
from .alignment import Labels, meet
from .arguments import as_real
from .containers.adapter import adapt
from .containers.frames import column_values, zone_of
from .containers.units import unit_of
from .containers.wrapping import is_xarray
from .gathering import loadable

MONTHS = {"Y": 12, "M": 1}
SECONDS: dict[str, Any] = {"W": 604_800, "D": 86_400, "h": 3600, "m": 60, "s": 1} | {
    f"{prefix}s": Fraction(1, 1000**power) for power, prefix in enumerate("munpfa", 1)
}
KINDS = "times must be dates, durations or plain real numbers"
ENDLESS = Fraction(2**1025)  # a span that is longer than any, even when it is halved


def as_times(times: Any) -> Array:
    """Contiguous numbers of 64 bits, dates in UTC or durations. A masked one is NaN or NaT."""
    times = times.data if is_xarray(times) else times
    refuse_lazy(times=times)
    if zone_of(getattr(times, "dtype", None)) is not None:
        times = column_values(times)
    elif getattr(times, "dtype", object) == np.dtype(object) and np.ndim(times) == 1:
        times = np.array([*map(as_numpy, times)]) if any(map(is_moment, times)) else times
    try:
        operand = loadable(adapt("rolling", times, dates=True))
    except TypeError as error:
        raise TypeError(f"{KINDS}; {error}") from None
    values, kind = operand.values, operand.values.dtype.kind
    if operand.wrapping.unit is not None or kind in "bc":
        raise TypeError(f"{KINDS}, not {operand.wrapping.unit or values.dtype}")
    if values.ndim != 1:
        raise ValueError(f"times must have one axis, not the shape {values.shape}")
    dtype = values.dtype.newbyteorder("=") if kind in "mM" else np.dtype(f"{kind}8")
    if operand.mask is not None and not (present := presence(operand.mask)).all():
        return np.where(
            present, values, np.array("NaT", dtype) if kind in "mM" else np.float64("nan")
        )
    return contiguous(values.astype(dtype, copy=False))


def is_moment(value: Any) -> bool:
    return isinstance(value, datetime.date | datetime.timedelta)


def as_numpy(value: Any) -> Any:
    """One date or duration of Python's or pandas'."""
    if hasattr(value, "to_numpy"):
        return value.to_numpy()
    if isinstance(value, datetime.timedelta):
        return np.timedelta64(value)
    if getattr(value, "tzinfo", None) is not None:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.datetime64(value)


def in_ticks(window: Any, times: Array) -> tuple[Fraction, Array]:
    """The exact span in the unit of the times, and the times, whose months may have become days."""
    if window is None:
        return ENDLESS, times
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


def duration_in_ticks(window: Any, times: Array) -> tuple[Fraction, Array]:
    duration = as_numpy(window) if isinstance(window, datetime.timedelta) else window
    if not isinstance(duration, np.timedelta64):
        raise TypeError(
            f"the times are {times.dtype}, so window must be a duration such as "
            f'np.timedelta64(5, "m"), not {window!r}'
        )
    if np.isnat(duration):
        raise ValueError("window must not be NaT")
    unit, count = np.datetime_data(duration.dtype)
    if unit in SECONDS and times.dtype.kind == "M" and np.datetime_data(times.dtype)[0] in MONTHS:
        times = times.astype("M8[D]")
    tick, ticks = np.datetime_data(times.dtype)
    span = Fraction(int(duration.astype(np.int64)))
    if "generic" in (unit, tick):
        return span, times
    lengths = MONTHS if unit in MONTHS else SECONDS
    if tick not in lengths:
        raise ValueError(
            f"months and years have no fixed length, so {window} is no span of {times.dtype}"
        )
    return span * count * lengths[unit] / (ticks * lengths[tick]), times


def check_fit(domain: Bounded, operand: Operand) -> None:
    """The length and the labels of the axis must be those of the times and the groups."""
    shape, wanted = operand.values.shape, domain.bounds.length
    if math.isnan(shape[domain.axis]):
        raise ValueError("windows need the chunk sizes; call compute_chunk_sizes() first")
    if wanted not in (None, shape[domain.axis]):
        raise ValueError(
            f"the times or groups have the length {wanted}, but axis {domain.axis} of the values "
            f"has the length {shape[domain.axis]}"
        )
    meet(operand.labels, [*map(Labels._make, domain.labels)], (domain.axis - len(shape),))
