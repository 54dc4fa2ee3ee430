"""From a result for each group back to the labels."""

import math

import numpy as np

from ... import _native
from ..._core.dtypes import Array
from ..._core.system import check_room
from .codes import flat_integers, taken


def spread(result: Array, codes: Array, axis: int, gap: Array) -> Array:
    """The axes of the codes take the place of `axis`. The dtype is that of the gap."""
    before, after = result.shape[:axis], result.shape[axis + 1 :]
    shape = before + codes.shape + after
    check_room(math.prod(shape) * gap.itemsize)
    padded = np.empty((*before, result.shape[axis] + 1, *after), gap.dtype)
    by_group = np.moveaxis(padded, axis, 0)
    by_group[:-1], by_group[-1:] = np.moveaxis(result, axis, 0), gap  # which the code -1 picks
    results = padded.reshape(math.prod(before), len(by_group), math.prod(after))
    if not gap.dtype.hasobject:
        return _native.spread_groups(results, flat_integers(codes)).reshape(shape)
    places = np.arange(results.size).reshape(results.shape)  # the engine cannot copy objects
    chosen = _native.spread_groups(places, flat_integers(codes))
    return taken(results.reshape(-1), chosen.reshape(-1)).reshape(shape)


def gathered(values: Array, places: Array, axis: int) -> Array:
    """`values.take(places, axis)` for numbers and int32 places, on all threads."""
    before, after = values.shape[:axis], values.shape[axis + 1 :]
    rows = np.ascontiguousarray(values).reshape(math.prod(before), -1, math.prod(after))
    return _native.spread_groups(rows, places).reshape(*before, len(places), *after)
