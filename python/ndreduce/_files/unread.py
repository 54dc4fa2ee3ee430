"""The stand-in for an array that is still in its file."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from .._core.dtypes import Array, DType, Shape
from .._core.lazy import is_lazy, is_traced
from .._ops.reduce.blocks import Block, parts_in
from .grid import Grid, all_of_shape, tiles


class Unread(NDArrayOperatorsMixin):
    """A ufunc of it is unread too. For all else that an array can do, it is read whole."""

    def __init__(self, grid: Grid, dtype: DType, read: Callable[[Block], Array]) -> None:
        self.grid, self.dtype, self.read = grid, dtype, read
        self.shape, self.ndim, self.size = grid.shape, len(grid.shape), math.prod(grid.shape)
        self.nbytes = self.size * dtype.itemsize
        # If it is a mask: by their axes, the slices that an earlier read found to have no values.
        self.empty_slices: dict[tuple[int, ...], Array] = {}

    def mapped(self, function: Callable[..., Array], dtype: DType, *inputs: Any) -> "Unread":
        """A function of each block of some inputs, which broadcast to this one's shape."""
        arrays = [beside(self.shape, x) if np.ndim(x) else x for x in inputs]

        def read(block: Block) -> Array:
            return function(*(part_in(block, each) for each in arrays))

        return Unread(self.grid, dtype, read)

    def checked(self, check: Callable[..., object], *others: Any) -> "Unread":
        """With a check, which may raise, of each block and of the others' parts in it."""

        def passed(values: Array, *parts: Any) -> Array:
            check(values, *parts)
            return values

        return self.mapped(passed, self.dtype, self, *others)

    def view(self, dtype: Any) -> "Unread":
        return self.mapped(lambda values: values.view(dtype), np.dtype(dtype), self)

    def reshape(self, shape: Shape) -> Any:
        return self if shape == self.shape else np.asarray(self).reshape(shape)

    def copy(self) -> Array:
        return np.asarray(self)

    def __getitem__(self, index: Any) -> Any:
        return self if index is ... else np.asarray(self)[index]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        is_simple = method == "__call__" and ufunc.nout == 1 and not options
        is_here = not any(is_lazy(each) or is_traced(each) for each in inputs)
        if is_simple and is_here and np.broadcast_shapes(*map(np.shape, inputs)) == self.shape:
            samples = (np.empty(0, x.dtype) if np.ndim(x) else x for x in inputs)
            return self.mapped(ufunc, ufunc(*samples).dtype, *inputs)
        return getattr(ufunc, method)(*map(in_memory, inputs), **options)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        whole = np.empty(self.shape, self.dtype if dtype is None else dtype)
        for block in tiles(all_of_shape(self.shape), self.grid.block_shape(range(self.ndim))):
            whole[block] = self.read(block)
        return whole


def is_unread(value: Any) -> bool:
    return type(value) is Unread


def in_memory(value: Any) -> Any:
    return np.asarray(value) if is_unread(value) else value


def beside(shape: Shape | None, array: Any) -> Any:
    """It stays unread only if it has the shape. If it broadcasts, many blocks need each value."""
    return array if array.shape == shape else in_memory(array)


def part_in(block: Block, array: Any) -> Any:
    if is_unread(array):
        return array.read(block)
    return parts_in(block, [array])[0] if np.ndim(array) else array
