"""A scan of a Dask array. Each chunk goes on from the states that the one before it left."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import dask.array as da

from .._core.dtypes import Array, DType
from .dask import nothing
from .dask_slices import Roles, as_sliced, chunked, roles_of
from .slices import Sliced

Resume = Callable[[Sliced, int, Array | None], tuple[Array, Array]]


def scan_lazily(resume: Resume, dtype: DType, sliced: Sliced, axis: int | None) -> Array:
    arrays = chunked(sliced)
    if axis is None:
        arrays, axis = [flattened(array) for array in arrays], 0
    meta, task = nothing(arrays[0].ndim, dtype), partial(scan_block, resume, roles_of(sliced), axis)
    results, earlier = [], None
    for number in range(arrays[0].numblocks[axis]):
        blocks = [array.blocks[*[slice(None)] * axis, number] for array in arrays]
        earlier = da.map_blocks(task, earlier, *blocks, chunks=blocks[0].chunks, meta=meta)
        results.append(earlier.map_blocks(itemgetter(0), meta=meta))
    result: Array = da.concatenate(results, axis)
    return result


def flattened(array: Any) -> Any:
    """Dask's own reshaping fails on empty chunks."""
    if array.ndim > 1 and any(0 in lengths for lengths in array.chunks):
        if array.size == 0:
            return da.empty(0, dtype=array.dtype)
        array = array.rechunk(tuple(tuple(filter(None, lengths)) for lengths in array.chunks))
    return array.ravel()


def scan_block(
    resume: Resume, roles: Roles, axis: int, earlier: tuple[Array, Array] | None, *blocks: Any
) -> tuple[Array, Array]:
    """The results and the states."""
    return resume(as_sliced(roles, blocks), axis, earlier and earlier[1])
