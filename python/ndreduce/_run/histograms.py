"""The count or the weight in each bin, whether the values are here or in Dask."""

from functools import partial
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import EXACT, FLOAT64, Array, DType
from .describing import describe_array
from .grouping import empty_results
from .lazy import is_lazy
from .slices import Sliced, arrange

COUNTS, BYTES = np.dtype(np.int64), np.dtype(np.uint8)


def evaluate_histogram(sliced: Sliced, axes: tuple[int, ...], edges: Array) -> Array:
    """With the bins last. The edges are float64."""
    if any(map(is_lazy, sliced)):
        return count_lazily(sliced, axes, edges)
    return count(sliced, axes, edges)


def total_dtype(sliced: Sliced) -> DType:
    return COUNTS if sliced.weights is None or sliced.weights.dtype.kind in "iu" else FLOAT64


def count(sliced: Sliced, axes: tuple[int, ...], edges: Array) -> Array:
    """Totals of integers are exact, and wrap as NumPy's do."""
    weights = sliced.weights
    if weights is None or weights.dtype.kind not in "iu":
        return add_up(sliced, axes, edges)
    ends = describe_array(("min", "max"), weights, None, None, False, False) if weights.size else ()
    if all(abs(int(end)) * weights.size <= EXACT for end in ends):
        return add_up(sliced, axes, edges).astype(COUNTS)
    # The kernel adds doubles, which hold the total of so many bits of every weight.
    bits, weights = 53 - weights.size.bit_length(), weights.astype(COUNTS, copy=False)
    return sum(  # type: ignore[return-value]
        add_up(sliced._replace(weights=weights >> low & 2**bits - 1), axes, edges).astype(COUNTS)
        << low
        for low in range(0, 64, bits)
    )


def add_up(sliced: Sliced, axes: tuple[int, ...], edges: Array) -> Array:
    dtype = COUNTS if sliced.weights is None else FLOAT64
    (out,) = empty_results(sliced.values, axes, len(edges) - 1, [dtype])
    if sliced.values.size:
        program = sliced.program(BYTES if sliced.values.dtype == BYTES else FLOAT64)
        arrays, view = arrange(sliced.arrays(), axes, out)
        _native.count_bins(
            program, arrays, view.ndim - 1, np.require(edges, None, ["C", "A"]), view
        )
    else:
        out[...] = 0
    return np.moveaxis(out, 0, -1)


def count_lazily(sliced: Sliced, axes: tuple[int, ...], edges: Array) -> Array:
    import dask.array as da

    from .dask import nothing
    from .dask_slices import chunked, roles_of

    arrays, every_axis = chunked(sliced), tuple(range(sliced.values.ndim))
    parts = da.blockwise(
        partial(count_blocks, roles_of(sliced), axes, edges),
        (*every_axis, -1),
        *(item for array in arrays for item in (array, every_axis)),
        new_axes={-1: len(edges) - 1},
        adjust_chunks=dict.fromkeys(axes, 1),
        align_arrays=False,
        meta=nothing(len(every_axis) + 1, total_dtype(sliced)),
        token="ndreduce-histogram",
    )
    total: Array = describe_array(("sum",), parts, None, axes, False, False)[0]
    return total


def count_blocks(
    roles: dict[str, DType], axes: tuple[int, ...], edges: Array, *blocks: Any
) -> Array:
    from .dask_slices import as_sliced

    return np.expand_dims(count(as_sliced(roles, blocks), axes, edges), axes)
