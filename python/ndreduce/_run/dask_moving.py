"""A moving window on a Dask array: each chunk borrows what it needs from its neighbours."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from .._core.dtypes import DType
from .dask import refuse_masked
from .moving import Span


def move_lazily(function: Any, arrays: Sequence[Any], span: Span, dtype: DType) -> Any:
    """The arrays have the same chunks."""
    array, (axis, before, after, _) = arrays[0], span
    function, meta = partial(move_block, function), np.empty((0,) * array.ndim, dtype)
    if array.numblocks[axis] == 1 or before + after == 0:
        return da.map_blocks(function, *arrays, meta=meta)
    if np.isnan(array.shape).any():
        raise ValueError("windows across chunks need their sizes; call compute_chunk_sizes() first")
    if max(before, after) >= array.shape[axis]:
        result = da.map_blocks(function, *(each.rechunk({axis: -1}) for each in arrays), meta=meta)
    else:  # this joins chunks that are shorter than the window
        depth = [{axis: (before, after)} for _ in arrays]
        result = da.map_overlap(function, *arrays, depth=depth, boundary="none", meta=meta)
    return result.rechunk({axis: array.chunks[axis]})


def move_block(function: Any, *blocks: Any) -> Any:
    refuse_masked(blocks)
    return function(*blocks)
