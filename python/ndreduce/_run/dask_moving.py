"""A moving window on a Dask array: each chunk borrows what it needs from its neighbours."""

from typing import Any

import numpy as np

from .._core.dtypes import DType
from .moving import Span


def move_lazily(function: Any, array: Any, span: Span, dtype: DType) -> Any:
    axis, before, after, _ = span
    meta = np.empty((0,) * array.ndim, dtype)
    if array.numblocks[axis] == 1 or before + after == 0:
        return array.map_blocks(function, meta=meta)
    if np.isnan(array.shape).any():
        raise ValueError("windows across chunks need their sizes; call compute_chunk_sizes() first")
    if max(before, after) >= array.shape[axis]:
        result = array.rechunk({axis: -1}).map_blocks(function, meta=meta)
    else:  # this joins chunks that are shorter than the window
        depth = {axis: (before, after)}
        result = array.map_overlap(function, depth=depth, boundary="none", meta=meta)
    return result.rechunk({axis: array.chunks[axis]})
