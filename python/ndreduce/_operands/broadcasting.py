"""Arrays that broadcast against one another, here or in Dask. Nothing is expanded in memory."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._core.lazy import is_lazy

Shape = tuple[Any, ...]  # a length that Dask does not know is NaN


def same_shape(first: Any, second: Any) -> bool:
    return first.shape == second.shape or repr(first.shape) == repr(second.shape)


def common_shape(arrays: Sequence[Any]) -> Shape:
    return broadcast_shapes([array.shape for array in arrays])


def broadcast_shapes(shapes: Sequence[Shape]) -> Shape:
    ndim, common = max(map(len, shapes)), []
    for lengths in zip(*((1,) * (ndim - len(shape)) + shape for shape in shapes), strict=True):
        known = {n for n in lengths if n != 1 and not math.isnan(n)}
        if len(known) > 1:
            listed = " and ".join(map(str, shapes))
            raise ValueError(f"arrays of shapes {listed} could not be broadcast together")
        common.append(math.nan if any(map(math.isnan, lengths)) else max(known, default=1))
    return tuple(common)


def expanded(array: Any, shape: Shape, among: Sequence[Any]) -> Any:
    """A view in that shape, which is lazy if any of the arrays that it meets is."""
    if lazy := [*filter(is_lazy, among)]:
        from .._dask.chunks import broadcast, common_chunks

        return broadcast(array, common_chunks(lazy, shape))
    return array if array.shape == shape else np.broadcast_to(array, shape)


def raveled(array: Any) -> Any:
    if not is_lazy(array):
        return array.ravel()
    from .._dask.exchange import flattened

    return flattened([array])[0]


def without_axes(array: Any, axes: Sequence[int]) -> Any:
    """They have length 1. With array.query-planning, Dask cannot squeeze or reshape."""
    return array[tuple(0 if i in axes else slice(None) for i in range(array.ndim))]
