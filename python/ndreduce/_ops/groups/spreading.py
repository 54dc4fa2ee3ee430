"""From a result for each group back to the labels."""

import math

import numpy as np

from ..._core.dtypes import Array
from ..._core.system import check_room


def spread(result: Array, codes: Array, axis: int, gap: Array) -> Array:
    """The axes of the codes take the place of `axis`. The dtype is that of the gap."""
    before, after = result.shape[:axis], result.shape[axis + 1 :]
    check_room(math.prod(before + codes.shape + after) * gap.itemsize)
    last = np.broadcast_to(gap, (*before, 1, *after))  # which the code -1 picks
    return np.concatenate([result, last], axis, dtype=gap.dtype).take(codes, axis)
