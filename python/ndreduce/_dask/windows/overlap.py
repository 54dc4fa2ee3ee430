"""Overlap: each chunk borrows from its neighbours what its windows need."""

import itertools
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.overlap import ensure_minimum_chunksize

from ..._core.domains import Boxes, Window, Windows
from ..._core.dtypes import Array
from ..._core.operand import Operand
from ..._ops.windows.reducers import Sliding
from ..chunks import UNKNOWN_CHUNKS, Index, in_full, nothing, outline_of, walk_block


def overlap_windows(step: Sliding, operand: Operand, domain: Windows) -> list[Array]:
    values, *_ = arrays = in_full(operand)
    axis, before, after = domain
    task = partial(walk_block, step, outline_of(operand), domain)
    meta = nothing(values.ndim, step.dtype)
    if values.numblocks[axis] == 1 or before + after == 0:
        return [da.map_blocks(task, *arrays, meta=meta)]
    if np.isnan(values.shape).any():
        raise ValueError(UNKNOWN_CHUNKS)
    if max(before, after) >= values.shape[axis]:
        result = da.map_blocks(task, *(each.rechunk({axis: -1}) for each in arrays), meta=meta)
    else:  # this joins chunks that are shorter than the window
        depth = [{axis: (before, after)} for _ in arrays]
        result = da.map_overlap(task, *arrays, depth=depth, boundary="none", meta=meta)
    return [result.rechunk({axis: values.chunks[axis]})]


def overlap_boxes(step: Sliding, operand: Operand, boxes: Boxes) -> list[Array]:
    """A chunk of the result has the boxes that begin in a chunk of the values."""
    values, *_ = arrays = in_full(operand)
    chunks = tuple(map(long_enough, boxes.windows, values.chunks))
    taps = [
        [
            window.part(*bounds)[1]
            for bounds in itertools.pairwise((0, *itertools.accumulate(sizes)))
        ]
        for window, sizes in zip(boxes.windows, chunks, strict=True)
    ]
    depth = {i: (0, each.reach * (len(chunks[i]) > 1)) for i, each in enumerate(boxes.windows)}
    result = da.map_blocks(
        partial(boxes_of_block, step, outline_of(operand), taps, boxes.initial),
        *(da.overlap.overlap(each.rechunk(chunks), depth, "none") for each in arrays),
        chunks=tuple(tuple(window.outputs for window in along) for along in taps),
        meta=nothing(values.ndim, step.dtype),
    )
    for axis, sizes in enumerate(result.chunks):
        if 0 in sizes:  # Dask's own reductions fail on an empty chunk
            result = result.blocks[*[slice(None)] * axis, np.flatnonzero(sizes).tolist() or [0]]
    return [result]


def long_enough(window: Window, sizes: tuple[int, ...]) -> tuple[int, ...]:
    """Chunks along one axis that each hold all that the one before it borrows."""
    if window.reach >= window.length:
        return (window.length,)
    return tuple(ensure_minimum_chunksize(max(window.reach, 1), sizes))


def boxes_of_block(
    step: Sliding,
    outline: Operand,
    taps: list[list[Window]],
    initial: Array | None,
    *blocks: Any,
    block_id: Index,
) -> Any:
    windows = tuple(along[i] for along, i in zip(taps, block_id, strict=True))
    return walk_block(step, outline, Boxes(windows, initial), *blocks)
