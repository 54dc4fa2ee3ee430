"""From pandas' window and times to bounds."""

import datetime
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from ..._core.domains import Bounds, Partition
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._operands.containers.arrow import has_numpy_twin, is_arrow
from ..._ops.arrays import contiguous
from ..._ops.windows.bounds import ALL, Placement, counted, spanned
from .._columns.storage import labels_of, values_and_mask
from .layout import Layout

SPANS = str, pd.offsets.BaseOffset, datetime.timedelta
NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}  # in each of pandas' units


def bounded(window: Any, placement: Placement, layout: Layout) -> tuple[Bounds, int | None]:
    """For a count, a span or None, and with them any count. Groups have their members in order."""
    members = layout.members
    partition = None if members is None else members.partition
    if isinstance(window, SPANS):
        bounds, count = of_span(window, placement, layout.times, partition), None
    else:
        bounds, count = counted(window or ALL, placement, partition), window
    if members is not None:
        bounds = bounds._replace(length=len(members.places), places=None, strays=None)
    return bounds, count


def of_span(window: Any, placement: Placement, times: Any, partition: Partition | None) -> Bounds:
    """What pandas refuses raises NoKernel, so that the user gets pandas' own error."""
    try:
        ticks, tick = ticks_of(times)
        nanoseconds = pd.Timedelta(pd.tseries.frequencies.to_offset(window).nanos).value
        if nanoseconds < 0 or times.hasnans:
            raise NoKernel("the span is negative, or a time is missing")
        span = Fraction(nanoseconds, tick) if nanoseconds % tick else nanoseconds // tick
        return spanned(span, placement, contiguous(ticks), partition)
    except (TypeError, ValueError, OverflowError) as error:
        raise NoKernel(error) from None


def ticks_of(times: Any) -> tuple[Array, int]:
    """Integers, and the nanoseconds in each."""
    if isinstance(times, pd.PeriodIndex):
        return times.asi8, times.freq.base.nanos
    if times.dtype.kind not in "mM" or (is_arrow(times.dtype) and not has_numpy_twin(times.dtype)):
        raise NoKernel(f"no kernel takes a span of {times.dtype}")
    values = values_and_mask(labels_of(times))[0]
    return values.view(np.int64), NANOSECONDS[np.datetime_data(values.dtype)[0]]
