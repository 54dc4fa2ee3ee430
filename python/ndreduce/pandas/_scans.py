"""Running totals and extremes, in which a gap stays a gap."""

from typing import Any

import numpy as np

from .._accessor.stand_in import Method
from .._api.axes.describe import describe
from .._api.windows import cumulative
from .._core.dtypes import Array, nearest
from .._core.faults import NoKernel
from .._core.table.row import Statistic
from .._core.table.statistics import STATISTICS, SUM
from .._operands.containers.arrow import is_arrow
from ._batches import blocks_along
from ._columns import Data, assembled, axis_number, gaps, numbers, typed
from ._precedents import precedent


def accumulate(
    row: Statistic, data: Data, /, axis: Any, skipna: bool, numeric_only: bool = False
) -> Data:
    data, axis = numbers(data, numeric_only), 0 if axis is None else axis_number(data, axis)
    blocks, order = blocks_along(data, axis)
    parts = []
    for block in blocks:
        if block.values.dtype.kind in "mM" and not row.selects:
            raise NoKernel(f"no kernel accumulates {block.values.dtype}")
        if not row.selects and any(map(is_arrow, block.dtypes)) and may_wrap(row, block.values):
            raise NoKernel("the integers may overflow, which Arrow refuses")
        model = precedent(f"cum{row.name}", block, axis=axis)
        parts += typed(scan(row, block.values, axis, skipna), model.dtype)
    return model.finished(assembled(parts, data.index, data, order=order), data)


def may_wrap(row: Statistic, values: Array) -> bool:
    if values.dtype.kind == "f":
        return False
    extremes = describe(np.ma.filled(values, 0), stats=("min", "max"))
    largest, length = max(abs(int(each)) for each in extremes), max(values.shape)
    bound: int = largest * length if row is SUM else largest ** min(length, 64)
    return bound >= 2**63


def scan(row: Statistic, values: Array, axis: int, skipna: bool) -> Array:
    if values.dtype.kind in "mM":
        ticks = np.ma.array(np.asarray(values).view(np.int64), mask=gaps(values))
        return scan(row, ticks, axis, skipna).view(values.dtype)
    if np.ma.is_masked(values):
        return scan_nullable(row, values, axis, skipna)
    return scan_plain(row, np.asarray(values), axis, skipna and not np.ma.isMaskedArray(values))


def scan_plain(row: Statistic, values: Array, axis: int, skipna: bool) -> Array:
    skipna = skipna and values.dtype.kind == "f"
    if row.selects:
        result: Array = getattr(cumulative, f"cum{row.name}")(values, axis, skipna=skipna)
    else:
        result = getattr(cumulative, f"nancum{row.name}" if skipna else f"cum{row.name}")(
            values, axis
        )
    if skipna and (missing := gaps(values)).any():
        np.copyto(result, values, where=missing)
    return result


def scan_nullable(row: Statistic, values: Array, axis: int, skipna: bool) -> Array:
    missing, identity = gaps(values), row.identity or 0
    neutral = np.array(nearest(identity, values.dtype), values.dtype)
    result = scan_plain(row, np.where(missing, neutral, np.asarray(values)), axis, False)
    mask: Array = missing if skipna else cumulative.cummax(missing, axis)
    return np.ma.array(result, mask=mask)


RUNNING = {f"cum{x}": Method(accumulate, STATISTICS[x]) for x in ("sum", "prod", "min", "max")}
