"""A moving window along one axis, with a result in the place of each value."""

from functools import lru_cache

import numpy as np

from ... import _native
from ..._core.domains import Window, Windows
from ..._core.dtypes import FLOAT64, Array, index
from ..._core.operand import Operand
from ..._core.table.row import Statistic
from ..reduce.plans import CACHED_PLANS
from .lines import slide_order
from .reducers import Sliding, slide


@lru_cache(CACHED_PLANS)
def can_move(row: Statistic) -> bool:
    """This walk counts positions backwards, which would take the last value for the first."""
    return all(
        part.line.slides and part.line.outputs == 1
        if part.line
        else part.locates or "position" not in _native.fields(part.reducer).values()
        for part in row.parts
    )


def move(step: Sliding, operand: Operand, domain: Windows) -> list[Array]:
    row, shape = step.row, operand.values.shape
    counts = row.result is index  # as floats, which alone have the quicker way
    out, length = np.empty(shape, FLOAT64 if counts else step.dtype), shape[domain.axis]
    windows = [*map(Window.none, shape)]
    windows[domain.axis] = taps = domain.taps(length)
    if row.line:
        slide_order(row.line, operand, out, domain.axis, taps, max(step.min_count, 1))
    else:
        slide(step._replace(min_count=0) if counts else step, operand, out, windows)
    if row.locates and domain.cut_off(length):
        out += domain.cut_off(length)
    if row.of_newest and domain.cut_off(length):  # then every window ends in a gap
        out[...] = np.nan
    return [out.astype(step.dtype, copy=False)]
