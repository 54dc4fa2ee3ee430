"""From a result for each group back to the labels."""

import math
from typing import Any

import numpy as np

from ... import _native
from ..._core.dtypes import Array
from ..._core.system import check_room
from ..arrays import taken
from .codes import flat_integers


def spread(result: Array, codes: Array, axis: int, gap: Array) -> Array:
    """The axes of the codes take the place of `axis`. The dtype is that of the gap."""
    check_room(
        math.prod(result.shape[:axis] + codes.shape + result.shape[axis + 1 :]) * gap.itemsize
    )
    if not gap.dtype.hasobject:
        return gathered(result.astype(gap.dtype, copy=False), codes, axis, gap)
    objects = np.concatenate([result.reshape(-1), gap[None]], dtype=gap.dtype)
    places = np.arange(result.size).reshape(result.shape)  # the engine cannot copy objects
    chosen = gathered(places, codes, axis, result.size)
    return taken(objects, chosen.reshape(-1)).reshape(chosen.shape)


def gathered(values: Array, places: Array, axis: int, gap: Any = 0) -> Array:
    """`values.take(places, axis)` for int32 places, on all threads. A place of -1 takes the gap."""
    before, length, after = values.shape[:axis], values.shape[axis], values.shape[axis + 1 :]
    rows = np.ascontiguousarray(values).reshape(math.prod(before), length, math.prod(after))
    found = _native.spread_groups(rows, flat_integers(places), gap)
    return found.reshape(before + places.shape + after)
