"""A plan on Dask arrays: the kernels summarise each chunk, and states merge in Dask's tree."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from . import _engine
from ._lazy import Conclusion, is_lazy
from ._plans import Plan
from ._states import halves, merge, reducer_of
from ._types import Array, DType

Axes = tuple[int, ...]
Chunks = tuple[tuple[Any, ...], ...]


def reduce(
    plan: Plan, arrays: Sequence[Any], axis: Any, keepdims: bool, ddof: float, conclude: Conclusion
) -> list[Any]:
    """The other arrays must broadcast against the first."""
    values = da.asarray(arrays[0])
    axes = _engine.reduced_axes(axis, values.ndim)
    state_dtype = halves(plan).dtype
    if index_fields(state_dtype) and any(math.isnan(values.shape[i]) for i in axes):
        raise ValueError(
            "argmin and argmax need the chunk sizes along the reduced axes; "
            "call compute_chunk_sizes() first"
        )

    summarise = partial(summarise_block, plan, axes, values.chunks)
    states = da.map_blocks(
        summarise,
        values,
        *(chunked_like(other, values) for other in arrays[1:]),
        chunks=[(1,) * len(sizes) if i in axes else sizes for i, sizes in enumerate(values.chunks)],
        meta=nothing(values.ndim, state_dtype),
        token="ndreduce-summarise",
    )
    ndim = values.ndim if keepdims else values.ndim - len(axes)
    if axes:
        states = da.reduction(
            states,
            merge_blocks,
            merge_blocks,
            axis=axes,
            keepdims=keepdims,
            dtype=state_dtype,
            meta=nothing(ndim, state_dtype),
            name="ndreduce-merge",
        )

    samples = tuple(np.ones((), array.dtype) for array in arrays)
    results = conclude(plan.run(samples, None)[0], 0)
    packed = np.dtype([(str(i), result.dtype) for i, result in enumerate(results)])
    project = partial(project_block, plan, ddof, conclude, packed)
    blocks = states.map_blocks(project, meta=nothing(ndim, packed), token="ndreduce-project")
    return [
        blocks.map_blocks(unpack, field, meta=nothing(ndim, packed[field]))
        for field in packed.names or ()
    ]


def nothing(ndim: int, dtype: DType) -> Array:
    return np.empty((0,) * ndim, dtype)


def chunked_like(other: Any, values: Any) -> Any:
    """Cut where the values are cut, except along the axes that it is broadcast over."""
    other = other if is_lazy(other) else da.from_array(other, chunks=-1)
    if other.ndim > values.ndim:
        raise ValueError(f"cannot broadcast shape {other.shape} to shape {values.shape}")
    other = other[(None,) * (values.ndim - other.ndim)]
    wanted = tuple((1,) if n == 1 else c for n, c in zip(other.shape, values.chunks, strict=True))
    if repr(wanted) == repr(other.chunks):  # unknown sizes are NaN
        return other
    if np.isnan([*other.shape, *map(sum, wanted)]).any():
        raise ValueError("cannot match chunks of unknown size; call compute_chunk_sizes() first")
    if other.shape != tuple(map(sum, wanted)):
        raise ValueError(f"cannot broadcast shape {other.shape} to shape {values.shape}")
    return other.rechunk(wanted)


def index_fields(dtype: DType) -> list[str]:
    names = dtype.names or ()
    return [field for field in names if _engine.field_names(reducer_of(field))[-1] == "index"]


def summarise_block(plan: Plan, axes: Axes, chunks: Chunks, *blocks: Any, block_id: Axes) -> Array:
    if any(isinstance(block, np.ma.MaskedArray) for block in blocks):
        raise TypeError("a chunk is a masked array, but the Dask array's meta is not")
    arrays = tuple(map(np.asarray, blocks))
    states = halves(plan).summarise(arrays, axes, initial=not any(block_id[i] for i in axes))
    for field in index_fields(states.dtype) if axes else ():
        index = states[field][..., -1]
        found = np.isfinite(index)
        if found.any():
            local = np.unravel_index(
                index[found].astype(np.intp), [arrays[0].shape[i] for i in axes]
            )
            starts = [sum(chunks[i][: block_id[i]]) for i in axes]
            places = tuple(itertools.starmap(np.add, zip(local, starts, strict=True)))
            index[found] = np.ravel_multi_index(places, [sum(chunks[i]) for i in axes])
    return states


def merge_blocks(states: Array, axis: Axes, keepdims: bool) -> Array:
    kept = tuple(n for i, n in enumerate(states.shape) if i not in axis)
    count = math.prod(states.shape[i] for i in axis)
    parts = np.moveaxis(states, axis, range(len(axis))).reshape(count, *kept)
    # Dask also calls this with no states at all, to learn the type of the result.
    total = parts[0, ...].copy() if count else np.zeros(kept, states.dtype)
    for i in range(1, count):
        merge(total, parts[i, ...], out=total)
    return np.expand_dims(total, axis) if keepdims else total


def project_block(
    plan: Plan, ddof: float, conclude: Conclusion, packed: DType, states: Any
) -> Array:
    block = np.empty(states.shape, packed)
    for i, result in enumerate(conclude(*halves(plan).project(np.asarray(states), ddof))):
        block[str(i)] = result
    return block


def unpack(block: Array, field: str) -> Any:
    return np.array(block[field])[()]
