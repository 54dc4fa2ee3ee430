"""A plan on Dask arrays: the kernels summarise each chunk, and states merge in Dask's tree.

The blocks between the first task and the last are not arrays, so Dask must not concatenate them.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.core import flatten

from .. import _native
from .._core.dtypes import Array, DType, for_loading
from .._core.statistics import ROWS
from .float_mode import in_default_mode
from .lazy import is_lazy
from .plans import Conclusion, Plan
from .states import States, halves, has_position, merge, positions, squeezed

Axes = tuple[int, ...]
Chunks = tuple[tuple[Any, ...], ...]  # an unknown size is NaN
UNKNOWN_CHUNKS = "cannot match chunks of unknown size; call compute_chunk_sizes() first"


def reduce(
    plan: Plan,
    arrays: Sequence[Any],
    axis: Any,
    keepdims: bool,
    parameter: float,
    conclude: Conclusion,
) -> list[Any]:
    """The other arrays must broadcast against the first."""
    values = da.asarray(arrays[0])
    axes = _native.reduced_axes(axis, values.ndim)
    indexed = any(map(has_position, halves(plan).keys.values()))
    if indexed and any(math.isnan(values.shape[i]) for i in axes):
        *others, final = (row.name for row in ROWS if row.reducer and has_position(row.reducer))
        raise ValueError(
            f"{', '.join(others)} and {final} need the chunk sizes along the reduced axes; "
            "call compute_chunk_sizes() first"
        )

    first: Callable[..., Any]
    last: Callable[..., Any]
    if all(values.numblocks[i] == 1 for i in axes):  # states could be larger than the chunks
        first, last = partial(reduce_block, plan, axes, keepdims, parameter, conclude), only_block
    else:
        first = partial(summarise_block, plan, axes, values.chunks if indexed else None)
        last = partial(conclude_blocks, plan, parameter, conclude)
    blocks = da.map_blocks(
        first,
        values,
        *(chunked_like(other, values.chunks) for other in arrays[1:]),
        chunks=[(1,) * len(sizes) if i in axes else sizes for i, sizes in enumerate(values.chunks)],
        meta=nothing(values.ndim, bool),  # a stand-in that Dask can cast to any dtype
    )
    dtypes = plan.result_dtypes(conclude)
    meta = nothing(values.ndim if keepdims else values.ndim - len(axes), dtypes[0])
    results = da.reduction(
        blocks,
        unchanged,  # Dask fuses this step with the one before
        partial(tree_step, last, meta),
        axes,
        bool(keepdims),
        dtypes[0] if len(dtypes) == 1 else object,
        combine=partial(tree_step, merge_blocks, nothing(values.ndim, dtypes[0])),
        concatenate=False,
        name="ndreduce-merge",
        meta=meta,
    )
    if len(dtypes) == 1:
        return [results]
    return [
        results.map_blocks(pick, i, meta=nothing(results.ndim, dtype))
        for i, dtype in enumerate(dtypes)
    ]


def nothing(ndim: int, dtype: Any) -> Array:
    return np.zeros((0,) * ndim, dtype)


def common_chunks(arrays: Sequence[Any], shape: tuple[Any, ...]) -> Chunks:
    """Along each axis, those of the largest array that is not broadcast over it."""
    chunks = [(n,) for n in shape]
    for array in sorted(arrays, key=lambda x: math.inf if math.isnan(x.size) else x.size):
        for axis in range(-array.ndim, 0):
            if array.shape[axis] != 1 or shape[axis] == 1:
                chunks[axis] = array.chunks[axis]
    return tuple(chunks)


def broadcast(array: Any, chunks: Chunks) -> Any:
    if is_lazy(array) and same_chunks(array.chunks, chunks):
        return array
    array, shape = chunked_like(array, chunks), tuple(map(sum, chunks))
    if np.isnan(shape).any():
        raise ValueError(UNKNOWN_CHUNKS)
    return array.rechunk(chunks) if array.shape == shape else da.broadcast_to(array, shape, chunks)


def same_chunks(first: Chunks, second: Chunks) -> bool:
    equal = partial(np.array_equal, equal_nan=True)
    return len(first) == len(second) and all(map(equal, first, second))


def chunked_like(other: Any, chunks: Chunks) -> Any:
    """Cut into these, except along the axes that it is broadcast over."""
    shape = tuple(map(sum, chunks))
    if other.ndim > len(shape):
        raise ValueError(f"cannot broadcast shape {other.shape} to shape {shape}")
    other = other[(None,) * (len(shape) - other.ndim) + (...,)]
    wanted = tuple((1,) if n == 1 else c for n, c in zip(other.shape, chunks, strict=True))
    if is_lazy(other) and same_chunks(wanted, other.chunks):
        return other
    if np.isnan([*other.shape, *map(sum, wanted)]).any():
        raise ValueError(UNKNOWN_CHUNKS)
    if other.shape != tuple(map(sum, wanted)):
        raise ValueError(f"cannot broadcast shape {other.shape} to shape {shape}")
    return other.rechunk(wanted) if is_lazy(other) else da.from_array(other, wanted)


def refuse_masked(blocks: Sequence[Any]) -> None:
    if any(isinstance(block, np.ma.MaskedArray) for block in blocks):
        raise TypeError("a chunk is a masked array, but the Dask array's meta is not")


def as_arrays(dtypes: Sequence[DType], blocks: Sequence[Any]) -> tuple[Array, ...]:
    refuse_masked(blocks)
    return tuple(map(as_declared, map(np.asarray, blocks), dtypes))


def as_declared(block: Array, dtype: DType) -> Array:
    """A chunk need not have its array's dtype. It may be rounded to that, but not truncated."""
    if for_loading(block.dtype) == dtype:
        return block
    if dtype.kind in "fc" and np.can_cast(block.dtype, dtype, "same_kind"):
        return block.astype(dtype)
    with np.errstate(invalid="ignore"):
        cast: Array = block.real.astype(dtype)
    if not (cast == block).all():
        raise TypeError(
            f"a chunk has {block.dtype} values that its Dask array's {dtype} cannot hold; "
            "declare the right dtype where the array is made"
        )
    return cast


@in_default_mode
def reduce_block(
    plan: Plan, axes: Axes, keepdims: bool, parameter: float, conclude: Conclusion, *blocks: Any
) -> Any:
    """For a chunk that holds whole slices, and so has nothing to merge with."""
    return packed(
        conclude(*plan.run(as_arrays(plan.tape.inputs, blocks), axes, keepdims, parameter))
    )


def summarise_block(
    plan: Plan, axes: Axes, chunks: Chunks | None, *blocks: Any, block_id: Axes
) -> States:
    """Given the chunks, positions are those in the whole array."""
    initial = not any(block_id[i] for i in axes)
    states = halves(plan).summarise(as_arrays(plan.tape.inputs, blocks), axes, initial)
    if chunks:
        for column in positions(states):
            relocate(column, [chunks[i] for i in axes], [block_id[i] for i in axes])
    return states


def relocate(index: Array, chunks: Sequence[Sequence[int]], block: Sequence[int]) -> None:
    """Turn flat positions in a block into flat positions in the array."""
    found = np.isfinite(index)
    if found.any():
        spans = [(sum(sizes[:i]), sizes[i]) for sizes, i in zip(chunks, block, strict=True)]
        starts, shape = zip(*spans, strict=True)
        local = np.unravel_index(index[found].astype(np.intp), shape)
        index[found] = np.ravel_multi_index([*map(np.add, local, starts)], [*map(sum, chunks)])


def tree_step(
    step: Callable[..., Any],
    meta: Array,
    blocks: Any,
    axis: Axes,
    keepdims: bool,
    computing_meta: bool = False,
) -> Any:
    """With array.query-planning, Dask calls each step to learn its meta, though it was given."""
    return meta if computing_meta else step(blocks, axis, keepdims)


def unchanged(block: Any, axis: Axes, keepdims: bool) -> Any:
    return block


def only_block(blocks: Any, axis: Axes, keepdims: bool) -> Any:
    (block,) = flatten([blocks])
    return block


def merge_blocks(blocks: Any, axis: Axes, keepdims: bool) -> States:
    """The blocks are in nested lists, one level for each reduced axis."""
    states = merge(*flatten(blocks))
    return states if keepdims else squeezed(states, axis)


@in_default_mode
def conclude_blocks(
    plan: Plan, parameter: float, conclude: Conclusion, blocks: Any, axis: Axes, keepdims: bool
) -> Any:
    return packed(conclude(*halves(plan).project(merge_blocks(blocks, axis, keepdims), parameter)))


def packed(results: Sequence[Any]) -> Any:
    """One result is the block itself. Several are not a list, which `flatten` would open."""
    return results[0] if len(results) == 1 else tuple(results)


def pick(results: Sequence[Any], number: int) -> Any:
    return results[number]
