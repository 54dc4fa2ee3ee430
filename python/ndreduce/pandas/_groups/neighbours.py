"""The methods of groups that look so many rows back or ahead: shift and its kin, head and tail."""

from functools import partial
from typing import Any

import numpy as np

from ..._accessor.refusals import as_whole
from ..._accessor.stand_in import Method
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._ops.groups.codes import MOST_GROUPS
from ..._ops.groups.members import neighbours
from ..._ops.groups.spreading import gathered
from .._columns.batches import blocks_along
from .._columns.blocks import Block
from .._columns.results import Part, assembled, typed
from .._columns.selection import require_values
from .._columns.storage import Data, distinct_dtypes, rows_at, taken
from .._stand_in import Shelled
from .._statistics.precedents import TwoGroups, of_floats
from .grouped import Grouped


def earlier(data: Data, grouped: Grouped, distance: Any) -> Array:
    """For each row, the place of the one so many before it in its group, or else -1."""
    require_values(data)
    partition = grouped.observed().groups._partition
    if not as_whole("periods", distance):
        raise NoKernel("periods is 0")
    if not len(partition.codes) == len(data) < MOST_GROUPS:
        raise NoKernel("the number of rows has changed since the groupby, or is beyond int32")
    return neighbours(partition, int(distance))


def shift(data: Data, grouped: Grouped, /, periods: Any) -> Data:
    places = earlier(data, grouped, periods)
    return rows_at(data, places, data.index.view(), has_gaps=True).__finalize__(data)


def diff(data: Data, grouped: Grouped, /, periods: Any) -> Data:
    dtypes = distinct_dtypes(data)
    if dtypes & {np.dtype(np.int8), np.dtype(np.int16)}:
        raise NoKernel("pandas has its own dtype for the differences of narrow integers")
    if any(dtype.kind != "f" for dtype in dtypes):  # pandas decides what overflows, or is refused
        return data - shift(data, grouped, periods)
    places, (blocks, order) = earlier(data, grouped, periods), blocks_along(data)
    parts = [part for block in blocks for part in differences(block, places)]
    return assembled(parts, data.index, data, order=order).__finalize__(data)


def differences(block: Block, places: Array) -> list[Part]:
    """Of floats. Even in nullable ones, NaN can stand for a gap."""
    values, hidden, (dtype,) = block
    result = taken(values.T, places, has_gaps=True).T
    np.subtract(values, result, out=result)
    hidden = None if hidden is None else hidden | gathered(hidden.T, places, 1).T
    return typed(result, dtype, hidden)


def pct_change(data: Data, grouped: Grouped, /, periods: Any, fill_method: Any) -> Data:
    if fill_method is not None:
        raise NoKernel("pandas 2 first fills the gaps")
    if any(dtype.kind not in "iuf" for dtype in distinct_dtypes(data)):
        raise NoKernel("only numbers have a relative change")
    result = data / shift(data, grouped, periods) - 1
    if not of_floats("pct_change", TwoGroups(data.ndim), fill_method=None).keeps_attrs:
        result.attrs, result.flags.allows_duplicate_labels = {}, True
    return result


def end(direction: int, groups: Shelled, /, n: Any) -> Data:
    """A row is among the first n if it has no row n before it. A negative n leaves out the last."""
    data, grouped = groups._columns_and_keys(), groups._settings[0].observed()
    places = earlier(data, grouped, as_whole("n", n) * direction)
    return data[(places < 0) & (grouped.groups.codes >= 0) if n > 0 else places >= 0]


SHIFTS = {kernel.__name__: Method(kernel) for kernel in (shift, diff, pct_change)}
ENDS = {"head": Method(partial(end, 1)), "tail": Method(partial(end, -1))}
