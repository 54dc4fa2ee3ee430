"""Dates and durations in a finer unit. Older NumPy would wrap those that it cannot hold."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..._core.dtypes import Array
from .dates import TICKS


def in_common_unit(first: Array, second: Array) -> tuple[Array, Array]:
    """For comparing them. What the finer unit cannot hold saturates."""
    if first.dtype.kind != second.dtype.kind:
        return first, second
    common, most = np.result_type(first.dtype, second.dtype), np.iinfo(TICKS).max

    def converted(dates: Array) -> Array:
        if dates.dtype == common:
            return dates
        reach = np.array(most).view(common).astype(dates.dtype).astype(TICKS)
        ticks = dates.astype(TICKS)
        beyond = abs(ticks) > reach  # which NaT, the least integer, is not
        result = np.where(beyond, 0, ticks).astype(dates.dtype).astype(common)
        return np.where(beyond, (np.sign(ticks) * most).astype(common), result)

    return converted(first), converted(second)


def in_finer_unit(times: Any, dtype: Any) -> Any:
    """Raises ValueError if it cannot hold them all."""
    with suppress(OverflowError):
        found = times.astype(dtype)
        if (found.astype(times.dtype).view(np.int64) == times.view(np.int64)).all():
            return found
    raise ValueError(f"the times must be compared as {dtype}, which cannot hold them all")
