"""Carry a state: each chunk goes on from the states that the one before it left."""

from functools import partial
from operator import itemgetter
from typing import Any

import dask.array as da

from .._core.domains import Prefixes
from .._core.dtypes import Array
from .._core.operand import Operand
from .._ops.float_mode import in_default_mode
from .._ops.scans.prefixes import Scanning, resume
from .chunks import in_full, nothing, operand_in, outline_of


def carry(step: Scanning, operand: Operand, domain: Prefixes) -> list[Array]:
    arrays, axis = in_full(operand), domain.axis
    if axis is None:
        arrays, axis = [flattened(array) for array in arrays], 0
    meta = nothing(arrays[0].ndim, step.result)
    task = partial(scan_block, step, outline_of(operand), axis)
    results, earlier = [], None
    for number in range(arrays[0].numblocks[axis]):
        blocks = [array.blocks[*[slice(None)] * axis, number] for array in arrays]
        earlier = da.map_blocks(task, earlier, *blocks, chunks=blocks[0].chunks, meta=meta)
        results.append(earlier.map_blocks(itemgetter(0), meta=meta))
    return [da.concatenate(results, axis)]


def flattened(array: Any) -> Any:
    """Dask's own reshaping fails on empty chunks."""
    if array.ndim > 1 and any(0 in lengths for lengths in array.chunks):
        if array.size == 0:
            return da.empty(0, dtype=array.dtype)
        array = array.rechunk(tuple(tuple(filter(None, lengths)) for lengths in array.chunks))
    return array.ravel()


@in_default_mode
def scan_block(
    step: Scanning, outline: Operand, axis: int, earlier: tuple[Array, Array] | None, *blocks: Any
) -> tuple[Array, Array]:
    """The results and the states."""
    return resume(step, operand_in(outline, blocks), axis, earlier and earlier[1])
