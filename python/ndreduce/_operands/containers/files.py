"""Variables in files, such as those of h5py, zarr and netCDF4, none of which is imported."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ..._core.dtypes import BOOL, Array, has_kernel, native
from ..._files import grid
from ..._files.unread import Unread
from ..._ops.reduce.blocks import Block
from .arrays import is_foreign

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class LateMask(Exception):
    """A block has masked values, and the call was begun for a variable with none."""


class Source:
    """A variable, with what its blocks have shown of it so far."""

    def __init__(self, variable: Any) -> None:
        shape = tuple(map(int, variable.shape))
        sample = no_values_of(variable)
        self.variable, self.dtype = variable, sample.dtype
        self.is_masked = np.ma.isMaskedArray(sample)  # which need not mean that it has a mask
        self.has_mask = False
        chunks = variable.chunking() if is_netcdf(variable) else variable.chunks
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


def no_values_of(variable: Any) -> Any:
    """An empty block. It has the true dtype, which a packed variable does not declare."""
    return variable[(slice(0, 0),) * len(variable.shape)]


def is_netcdf(a: Any) -> bool:
    return hasattr(type(a), "chunking")


@lru_cache
def may_be_variable(kind: type) -> bool:
    """Every argument of every call is asked, so most are ruled out by their type."""
    is_array = hasattr(kind, "__array__") and hasattr(kind, "__getitem__")
    return is_array and not issubclass(kind, np.ndarray | np.generic)


def is_large_variable(a: Any) -> bool:
    """Whether it is in a file, has numbers or dates, and is larger than a block."""
    kind: type = type(a)
    if not may_be_variable(kind) or is_foreign(a) or not (is_netcdf(a) or hasattr(a, "chunks")):
        return False
    dtype, shape = getattr(a, "dtype", None), getattr(a, "shape", None)
    if not (shape and isinstance(dtype, np.dtype) and (has_kernel(dtype) or dtype.kind in "mM")):
        return False
    return bool(math.prod(shape) * dtype.itemsize > grid.BLOCK_BYTES)


def with_true_dtype(lazy: Any) -> Any:
    """A Dask array declares the integers of a packed variable, though its chunks are unpacked."""
    # With array.query-planning there are no layers, and from_array takes no netCDF variable.
    if lazy.dtype.kind not in "iu" or not hasattr(lazy, "__dask_layers__"):
        return lazy
    alike = (each for each in held_by(lazy) if is_netcdf(each) and each.dtype == lazy.dtype)
    dtype = np.result_type(lazy.dtype, *(no_values_of(each).dtype for each in alike))
    return lazy if dtype == native(lazy.dtype) else lazy.astype(dtype)


def held_by(lazy: Any) -> Iterator[Any]:
    """What from_array may have put in its graph, as a layer or as an inline argument."""
    for name, layer in lazy.__dask_graph__().layers.items():
        if str(name).startswith("original-"):
            yield from layer.values()
        yield from (argument for argument, _ in getattr(layer, "indices", ()))


def reading_files(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Passes it a stand-in for each large variable, which the pipeline reads in blocks.

    By numpy.ma's rules, even the dtype of a result depends on whether any value is masked. So the
    call is begun as if none is, and begun again at the first block that has a mask.
    """

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        given = (*arguments, *options.values())
        if not (any(map(may_be_variable, map(type, given))) and any(map(is_large_variable, given))):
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
