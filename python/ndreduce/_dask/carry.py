"""Carry a state: each chunk goes on from the states that the one before it left."""

from functools import partial
from operator import itemgetter
from typing import Any

import dask.array as da

from .._core.domains import Partition, Prefixes
from .._core.dtypes import Array
from .._core.lazy import is_lazy
from .._core.operand import Operand
from .._ops.float_mode import in_default_mode
from .._ops.scans.prefixes import Scanning, occurring, resume
from .chunks import broadcast, flattened, in_full, nothing, operand_in, outline_of


def carry(step: Scanning, operand: Operand, domain: Prefixes) -> list[Array]:
    arrays, (axis, partition, _) = in_full(operand), domain
    if axis is None:
        arrays, axis = [flattened(array) for array in arrays], 0
    if arrays[0].size == 0:  # Dask cannot join chunks that are all empty
        return [da.zeros(arrays[0].shape, dtype=step.dtype, chunks=arrays[0].chunks)]
    if partition:
        partition = partition if is_lazy(partition.codes) else occurring(partition)
        codes = broadcast(partition.codes, (arrays[0].chunks[axis],))
        arrays.append(domain.laid(codes, arrays[0].ndim)[(None,) * axis])
    meta = nothing(arrays[0].ndim, step.dtype)
    groups = partition.size if partition else None
    task = partial(scan_block, step, outline_of(operand), axis, groups)
    results, earlier, way = [], None, -1 if step.reverses else 1
    for number in range(arrays[0].numblocks[axis])[::way]:
        blocks = [array.blocks[*[slice(None)] * axis, number] for array in arrays]
        earlier = da.map_blocks(task, earlier, *blocks, chunks=blocks[0].chunks, meta=meta)
        results.append(earlier.map_blocks(itemgetter(0), meta=meta))
    return [da.concatenate(results[::way], axis)]


@in_default_mode
def scan_block(
    step: Scanning, outline: Operand, axis: int, groups: int | None, earlier: Any, *blocks: Any
) -> tuple[Array, Array | None]:
    """The results and the states. With a number of groups, the last block is of their codes."""
    domain = Prefixes(axis)
    if groups is not None:
        domain, blocks = Prefixes(axis, Partition(blocks[-1].reshape(-1), groups)), blocks[:-1]
    return resume(step, operand_in(outline, blocks), domain, earlier and earlier[1])
