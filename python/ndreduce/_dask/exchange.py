"""From the chunks that an array has to blocks of whole lines, and back.

Where such a block would be too large, the other axes are divided. Every block then needs a piece
of every chunk along its lines. In one process a task simply takes its pieces from those chunks.
On a cluster they would all have to be on one worker, so Dask's `rechunk` moves the pieces.
"""

import math
from collections.abc import Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np

from .._core.lazy import UNKNOWN_CHUNKS
from .._core.operand import Operand
from .assembly import assembled, assembling
from .chunks import chunked, in_full
from .cuts import (
    Cuts,
    batched,
    chunks_after,
    cut_into,
    cuts_into,
    divided,
    largest,
    ordinary_size,
    subdivided,
)
from .graphs import Chunks, from_graph, name_for

# The most ordinary chunks that a task reads directly. Beyond them, the chunks are joined first.
MOST_READ = 8  # or the graph's edges would grow with the square of the chunks
MOST_READ_ON_CLUSTER = 2
# For each chunk of the input. Up to so many, each piece is a task, which a worker can spill to
# disk. Beyond them Dask's shuffle takes fewer tasks, but its buffers need more memory.
MOST_PIECES = 4


def on_cluster() -> bool:
    return bool(dask.config.get("scheduler", None) == "dask.distributed")


def in_ordinary_blocks(arrays: Sequence[Any], cuts: Cuts) -> tuple[Sequence[Any], Cuts]:
    """Arrays and cuts for `assembling`, whose blocks are as `cuts` has them along its axes."""
    chunks, size = arrays[0].chunks, ordinary_size(arrays[0])
    narrow = subdivided(cuts, chunks, size)
    wanted, undivided = chunks_after(narrow, chunks), chunks_after(cuts, chunks)
    most = MOST_READ_ON_CLUSTER if on_cluster() else MOST_READ
    if not largest(undivided) > most * size or wanted == undivided:
        return arrays, narrow
    return exchanged(assembled(arrays, batched(cuts, chunks, size)), wanted, chunks)


def exchanged(arrays: Sequence[Any], wanted: Chunks, given: Chunks) -> tuple[Sequence[Any], Cuts]:
    """`given` are the chunks of the caller's array."""
    chunks = arrays[0].chunks
    if not on_cluster():
        return arrays, cuts_into(chunks, wanted)
    own, old, new = (math.prod(map(len, each)) for each in (given, chunks, wanted))
    threshold = MOST_PIECES * own / (old + new)
    shared = ({i: x for i, x in enumerate(wanted) if a.chunks[i] == chunks[i]} for a in arrays)
    return [a.rechunk(x, threshold) for a, x in zip(arrays, shared, strict=True)], {}


def in_former_chunks(array: Any, chunks: Chunks, axis: int) -> Any:
    """The way back, for a result with a value in the place of each."""
    if cuts_into(array.chunks, chunks).keys() - {axis}:
        lines = {axis: cut_into(chunks[axis], array.chunks[axis])}
        ordinary = chunks_after(batched(lines, chunks, ordinary_size(array)), chunks)
        (array,) = assembled(*exchanged([array], ordinary, chunks))
    return assembled([array], cuts_into(array.chunks, chunks))[0]


def along_one_axis(operand: Operand, axis: int | None) -> tuple[list[Any], int]:
    """Its arrays in matching chunks, and the axis. With none, they are flattened."""
    return (flattened(in_full(operand)), 0) if axis is None else (chunked(operand), axis)


def flattened(arrays: Sequence[Any]) -> list[Any]:
    """Of arrays with the same chunks. Each new one is a stretch of the values in C order."""
    values = arrays[0]
    if values.ndim <= 1:
        return [each if each.ndim else each[None] for each in arrays]
    if math.isnan(values.size):
        raise ValueError(UNKNOWN_CHUNKS)
    if values.size == 0:
        return [da.empty(0, dtype=each.dtype) for each in arrays]
    shape, size = values.shape, ordinary_size(values)
    axis = next(i for i in range(values.ndim) if math.prod(shape[i + 1 :]) <= size)
    lengths = divided(values.chunks[axis], size // math.prod(shape[axis + 1 :]))
    wanted = (*((1,) * n for n in shape[:axis]), lengths, *((n,) for n in shape[axis + 1 :]))
    flat = tuple(n * math.prod(shape[axis + 1 :]) for n in lengths) * math.prod(shape[:axis])
    arrays, cuts = exchanged(arrays, wanted, values.chunks)
    return [
        from_graph(
            name_for("ravel", each, wanted),
            (flat,),
            each.dtype,
            {(i,): x for i, x in enumerate(assembling(lambda _: np.ravel, [each], cuts).values())},
            {},
            [each],
        )
        for each in arrays
    ]
