"""Overlap: each chunk is given the edges of its neighbours, along all the axes of its boxes."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
from dask.array.overlap import ensure_minimum_chunksize

from ..._core.domains import Boxes, Mode, Window
from ..._core.dtypes import Array
from ..._core.operand import Operand
from ..._ops.windows.reducers import Sliding
from ..assembly import assembled
from ..chunks import in_full, outline_of, walk_block
from ..cuts import cuts_into
from ..graphs import Index, nothing


class Overlap(NamedTuple):
    """The chunks along one axis, the windows of each, and what they borrow, in Dask's terms."""

    sizes: tuple[int, ...]
    taps: list[Window]
    depth: int | tuple[int, int]
    boundary: str = "none"


def overlap_boxes(step: Sliding, operand: Operand, boxes: Boxes) -> list[Array]:
    """A chunk of the result has the boxes that begin in a chunk of the values."""
    values, *_ = arrays = in_full(operand)
    if boxes.modes:
        cuts = [*map(cut_filter, boxes.windows, values.chunks, boxes.modes)]
    else:
        cuts = [*map(cut_boxes, boxes.windows, values.chunks)]
    chunks, taps, depths, boundaries = zip(*cuts, strict=True)
    borrowed = dict(enumerate(depths)), dict(enumerate(boundaries))
    result = da.map_blocks(
        partial(boxes_of_block, step, outline_of(operand), taps, boxes),
        *(da.overlap.overlap(each.rechunk(chunks), *borrowed) for each in arrays),
        chunks=tuple(tuple(window.outputs for window in along) for along in taps),
        meta=nothing(values.ndim, step.dtype),
    )
    if boxes.modes:
        return [result.rechunk(values.chunks)]
    # Dask's own reductions fail on an empty chunk.
    filled = tuple(tuple(filter(None, sizes)) or (0,) for sizes in result.chunks)
    return assembled([result], cuts_into(result.chunks, filled))


def cut_boxes(window: Window, sizes: tuple[int, ...]) -> Overlap:
    """Each chunk borrows from the next."""
    sizes = long_enough(sizes, window.reach)
    bounds = itertools.pairwise((0, *itertools.accumulate(sizes)))
    taps = [window.part(*each)[1] for each in bounds]
    return Overlap(sizes, taps, (0, window.reach * (len(sizes) > 1)))


def cut_filter(window: Window, sizes: tuple[int, ...], mode: Mode) -> Overlap:
    """Each chunk borrows from both sides. At an end it has the mode, or borrows from the other."""
    depth, wraps = max(window.low, window.size - 1 - window.low), mode is Mode.WRAP
    sizes = long_enough(sizes, depth)
    if len(sizes) == 1:
        return Overlap(sizes, [window], 0)
    taps = []
    for i, size in enumerate(sizes):
        before, after = depth * (wraps or i > 0), depth * (wraps or i < len(sizes) - 1)
        taps += [
            window._replace(length=before + size + after, low=window.low - before, outputs=size)
        ]
    return Overlap(sizes, taps, depth, "periodic" if wraps else "none")


def long_enough(sizes: tuple[int, ...], depth: int) -> tuple[int, ...]:
    """Chunks along one axis that each hold all that a neighbour borrows."""
    if depth >= sum(sizes):
        return (sum(sizes),)
    return tuple(ensure_minimum_chunksize(max(depth, 1), sizes))


def boxes_of_block(
    step: Sliding,
    outline: Operand,
    taps: Sequence[list[Window]],
    boxes: Boxes,
    *blocks: Any,
    block_id: Index,
) -> Any:
    windows = tuple(along[i] for along, i in zip(taps, block_id, strict=True))
    return walk_block(step, outline, boxes._replace(windows=windows), *blocks)
