"""A moving window along one axis, with a result in the place of each value."""

from functools import lru_cache

import numpy as np

from ... import _native
from ..._core.domains import Bounded, Bounds, Window, Windows
from ..._core.dtypes import FLOAT64, Array, index
from ..._core.operand import Operand
from ..._core.table.operation import Part
from ..._core.table.row import Statistic
from ..reduce.plans import CACHED_PLANS
from .bounded import RollingReducers, roll
from .lines import slide_order
from .reducers import Sliding, slide

LONG_WINDOW, FEW_BLOCKS, FEW_SERIES = 4096, 16, 8


@lru_cache(CACHED_PLANS)
def can_move(row: Statistic) -> bool:
    """This walk counts positions backwards, which would take the last value for the first."""
    return all(
        part.line.slides and part.line.outputs == 1
        if part.line
        else part.locates or "position" not in _native.fields(part.reducer).values()
        for part in row.parts
    )


def leaves_lanes_idle(taps: Window, size: int) -> bool:
    """This walk lays series side by side, or blocks of the window's length. With few of both, the
    walk over any bounds is quicker."""
    is_long = taps.size > max(LONG_WINDOW, taps.length // FEW_BLOCKS)
    return is_long and size < FEW_SERIES * taps.length


def move(step: Sliding, operand: Operand, domain: Windows) -> list[Array]:
    row, shape = step.row, operand.values.shape
    windows, length = [*map(Window.none, shape)], shape[domain.axis]
    windows[domain.axis] = taps = domain.taps(length)
    if row.reducer and leaves_lanes_idle(taps, operand.values.size):
        rolling = RollingReducers((Part(row, step.dtype),), step.ddof, step.min_count)
        bounds = Bounds(domain.before, domain.after, reach=domain.after)
        return roll(rolling, operand, Bounded(domain.axis, bounds))
    counts = row.result is index  # as floats, which alone have the quicker way
    out = np.empty(shape, FLOAT64 if counts else step.dtype)
    if row.line:
        slide_order(row.line, operand, out, domain.axis, taps, max(step.min_count, 1))
    else:
        slide(step._replace(min_count=0) if counts else step, operand, out, windows)
    if row.locates and domain.cut_off(length):
        out = out + domain.cut_off(length)
    if row.of_newest and domain.cut_off(length):  # then every window ends in a gap
        out = np.full_like(out, np.nan)
    return [out.astype(step.dtype, copy=False)]
