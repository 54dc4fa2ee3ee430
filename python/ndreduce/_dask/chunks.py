"""An operand on its way through Dask: as arrays of one chunking, and together again in a task."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import dask.array as da
import numpy as np

from .._core.blockwise import same_sizes
from .._core.domains import Domain
from .._core.dtypes import Array, DType, for_loading
from .._core.lazy import UNKNOWN_CHUNKS, is_lazy
from .._core.operand import Operand
from .._ops.float_mode import in_default_mode
from .._ops.steps import WALKS, Step
from .graphs import Chunks, from_graph, key_finder, name_for, packed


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
    if array.shape == shape:
        return array.rechunk(chunks)
    keys_at, blocks = key_finder([array]), np.ndindex(*map(len, chunks))
    tasks = {
        index: (partial(np.broadcast_to, shape=own, subok=True), *keys_at(index))
        for index, own in zip(blocks, itertools.product(*chunks), strict=True)
    }
    return from_graph(name_for("broadcast", array, chunks), chunks, array.dtype, tasks, {}, [array])


def same_chunks(first: Chunks, second: Chunks) -> bool:
    return len(first) == len(second) and all(map(same_sizes, first, second))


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
    if other.size == 0:  # Dask may leave its chunks as they are
        return da.zeros(other.shape, dtype=other.dtype, chunks=wanted)
    return other.rechunk(wanted) if is_lazy(other) else da.from_array(other, wanted)


def as_arrays(dtypes: Sequence[DType], blocks: Sequence[Any]) -> tuple[Array, ...]:
    return tuple(map(as_declared, blocks, dtypes))


def as_declared(chunk: Any, dtype: DType) -> Array:
    """A chunk need not have its array's dtype. It may be rounded to that, but not truncated."""
    if isinstance(chunk, np.ma.MaskedArray):
        raise TypeError("a chunk is a masked array, but the Dask array's meta is not")
    block = np.asarray(chunk)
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


def chunked(operand: Operand, values: Any = None) -> list[Any]:
    """Its arrays, cut as the values are, or as these stand-ins for the values are."""
    values = da.asarray(operand.values) if values is None else values
    return [values, *(chunked_like(other, values.chunks) for other in operand.arrays()[1:])]


def in_full(operand: Operand) -> list[Any]:
    """Likewise, with all in the shape of the values."""
    values = da.asarray(operand.values)
    return [broadcast(each, values.chunks) for each in (values, *operand.arrays()[1:])]


def outline_of(operand: Operand) -> Operand:
    """All that a task must know: it has the dtypes of the arrays in their places."""
    return operand.with_arrays(for_loading(each.dtype) for each in operand.arrays())


def operand_in(outline: Operand, blocks: Sequence[Any]) -> Operand:
    return outline.with_arrays(as_arrays(cast(Sequence[DType], outline.arrays()), blocks))


@in_default_mode
def walk_block(step: Step, outline: Operand, domain: Domain, *blocks: Any) -> Any:
    """The task for a chunk that holds all the values of its results."""
    return packed(WALKS[type(step), type(domain)](step, operand_in(outline, blocks), domain))
