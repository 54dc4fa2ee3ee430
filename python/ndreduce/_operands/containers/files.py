"""Variables in files, such as those of h5py, zarr and netCDF4, none of which is imported."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ..._core.dtypes import BOOL, Array, has_kernel
from ..._files import grid
from ..._files.unread import Unread
from ..._ops.reduce.blocks import Block
from .arrays import is_foreign

P = ParamSpec("P")
Result = TypeVar("Result")


class LateMask(Exception):
    """A block has masked values, and the call was begun for a variable with none."""


class Source:
    """A variable, with what its blocks have shown of it so far."""

    def __init__(self, variable: Any) -> None:
        shape = tuple(map(int, variable.shape))
        sample = variable[(slice(0, 0),) * len(shape)]  # a packed one declares another dtype
        self.variable, self.dtype = variable, sample.dtype
        self.is_masked = np.ma.isMaskedArray(sample)  # which need not mean that it has a mask
        self.has_mask = False
        chunks = variable.chunking() if hasattr(type(variable), "chunking") else variable.chunks
        if isinstance(chunks, list | tuple):
            self.grid = grid.Grid(shape, tuple(map(int, chunks)), sample.itemsize)
        else:
            self.grid = grid.Grid.contiguous(shape, sample.itemsize)
        self.last: tuple[Block, Any] | None = None  # for the values and the mask to share

    def read(self, block: Block) -> Any:
        if self.last is None or self.last[0] != block:
            self.last = None
            self.last = block, self.variable[block]
        found = self.last[1]
        if not self.has_mask and np.ma.getmask(found) is not np.ma.nomask:
            self.is_masked = self.has_mask = True
            raise LateMask
        return found

    def read_values(self, block: Block) -> Array:
        values: Array = np.asarray(self.read(block))
        return values.astype(self.dtype, casting="safe", copy=False)

    def read_mask(self, block: Block) -> Array:
        return np.ma.getmaskarray(self.read(block))

    @property
    def values(self) -> Any:
        return Unread(self.grid, self.dtype, self.read_values)

    @property
    def hidden(self) -> Any:
        return Unread(self.grid, BOOL, self.read_mask) if self.has_mask else None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        whole: Array = np.asanyarray(self.variable, dtype)
        return whole


def is_large_variable(a: Any) -> bool:
    """Whether it is in a file, has numbers or dates, and is larger than a block."""
    kind = type(a)
    if kind is np.ndarray or not hasattr(kind, "__array__") or is_foreign(a):
        return False
    if not (hasattr(kind, "__getitem__") and (hasattr(kind, "chunking") or hasattr(a, "chunks"))):
        return False
    dtype, shape = getattr(a, "dtype", None), getattr(a, "shape", None)
    if not (shape and isinstance(dtype, np.dtype) and (has_kernel(dtype) or dtype.kind in "mM")):
        return False
    return bool(math.prod(shape) * dtype.itemsize > grid.BLOCK_BYTES)


def reading_files(function: Callable[P, Result]) -> Callable[P, Result]:
    """Passes it a stand-in for each large variable, which the pipeline reads in blocks.

    By numpy.ma's rules, even the dtype of a result depends on whether any value is masked. So the
    call is begun as if none is, and begun again at the first block that has a mask.
    """

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> Result:
        given = (*arguments, *options.values())
        if not any(map(is_large_variable, given)):
            return function(*arguments, **options)
        sources = {id(each): Source(each) for each in given if is_large_variable(each)}
        while True:
            ready = {key: x if x.is_masked else x.values for key, x in sources.items()}
            positional: Any = [ready.get(id(each), each) for each in arguments]
            named: Any = {name: ready.get(id(each), each) for name, each in options.items()}
            try:
                return function(*positional, **named)
            except LateMask:
                continue

    return call
