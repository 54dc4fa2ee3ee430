"""From a result for each group back to the labels. A task has the results of all the groups."""

from functools import partial
from typing import Any

import dask.array as da
from dask.array.core import normalize_chunks

from ..._core.dtypes import FLOAT64, Array, DType
from ..._core.lazy import is_lazy
from ..._ops.groups.spreading import spread
from ..graphs import nothing


def spread_lazily(result: Any, codes: Any, axis: int, gap: Array) -> Any:
    result = da.asarray(result).rechunk({axis: -1})
    others = [*result.chunks[:axis], *result.chunks[axis + 1 :]]
    if not is_lazy(codes):
        codes = da.from_array(codes, chunks_beside(codes.shape, others, gap.dtype))
    own, labels = [*range(result.ndim)], [*range(result.ndim, result.ndim + codes.ndim)]
    whole = [*own[:axis], *labels, *own[axis + 1 :]]
    task, meta = partial(spread, axis=axis, gap=gap), nothing(len(whole), gap.dtype)
    pairs = result, own, codes, labels  # to align them, Dask would drop some empty chunks
    return da.blockwise(task, whole, *pairs, concatenate=True, align_arrays=False, meta=meta)


def chunks_beside(shape: tuple[int, ...], others: list[Any], dtype: DType) -> Any:
    """For some axes, so that with the chunks of the others they come to Dask's usual size."""
    if 0 in shape:
        return -1
    largest = [max(1, *chunks) for chunks in others]  # which passes over an unknown size
    dtype = FLOAT64 if dtype.hasobject else dtype  # Dask will not guess the size of objects
    wanted = (*["auto"] * len(shape), *largest)
    return normalize_chunks(wanted, (*shape, *largest), dtype=dtype)[: len(shape)]
