"""Running totals and extremes. In pandas a gap stays a gap."""

from functools import partial
from typing import Any

import numpy as np

from .._api.windows import cumulative
from .._core.dtypes import Array, nearest
from .._core.faults import NoKernel
from .._core.table.statistics import STATISTICS
from ._columns import Data, assembled, axis_number, blocks_along, gaps, numbers, typed
from ._precedents import precedent


def accumulate(name: str, data: Data, axis: Any, skipna: bool, numeric_only: bool = False) -> Data:
    data, axis = numbers(data, numeric_only), 0 if axis is None else axis_number(data, axis)
    parts = []
    for block in blocks_along(data, axis):
        if block.values.dtype.kind in "mM" and not STATISTICS[name].selects:
            raise NoKernel(f"no kernel accumulates {block.values.dtype}")
        model = precedent(f"cum{name}", block, axis=axis)
        scan = scan_nullable if np.ma.isMaskedArray(block.values) else scan_plain
        parts += typed(scan(name, block.values, axis, skipna), model.dtype)
    return model.finished(assembled(parts, data.index, data), data)


def scan_plain(name: str, values: Array, axis: int, skipna: bool) -> Array:
    skipna = skipna and values.dtype.kind in "fmM"
    if STATISTICS[name].selects:
        result: Array = getattr(cumulative, f"cum{name}")(values, axis, skipna=skipna)
    else:
        result = getattr(cumulative, f"nancum{name}" if skipna else f"cum{name}")(values, axis)
    if skipna and (missing := gaps(values)).any():
        np.copyto(result, values, where=missing)
    return result


def scan_nullable(name: str, values: Array, axis: int, skipna: bool) -> Array:
    missing, identity = gaps(values), STATISTICS[name].identity or 0
    neutral = np.array(nearest(identity, values.dtype), values.dtype)
    result = scan_plain(name, np.where(missing, neutral, np.asarray(values)), axis, False)
    mask: Array = missing if skipna else cumulative.cummax(missing, axis)
    return np.ma.array(result, mask=mask)


METHODS = {f"cum{name}": partial(accumulate, name) for name in ("sum", "prod", "min", "max")}
