"""Blocks that follow the stored chunks. Only shapes and dtypes decide them, and so the bits."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._core.dtypes import Shape
from .._ops.reduce.blocks import Block

BLOCK_BYTES = 2**24
RUN_BYTES = 2**16  # of a contiguous variable, which are read in one piece


def grown(unit: Sequence[int], shape: Shape, axes: Iterable[int], most: int) -> Shape:
    """As many whole units as have up to `most` values, and at least one. The axes grow in turn."""
    sizes = [*map(min, unit, shape)]
    for axis in axes:
        sizes[axis] = min(sizes[axis] * max(most // math.prod(sizes), 1), shape[axis])
    return tuple(sizes)


class Grid(NamedTuple):
    """How a variable is stored."""

    shape: Shape
    chunks: Shape
    itemsize: int

    @classmethod
    def contiguous(cls, shape: Shape, itemsize: int) -> "Grid":
        """Runs of values stand for its chunks."""
        inner_first = reversed(range(len(shape)))
        run = grown([1] * len(shape), shape, inner_first, RUN_BYTES // itemsize)
        return cls(shape, run, itemsize)

    @property
    def block_size(self) -> int:
        """In values."""
        return BLOCK_BYTES // self.itemsize

    def block_shape(self, axes: Sequence[int], state_bytes: int = 0) -> Shape:
        """It grows along the given axes first.

        It is no smaller than the states of its slices, or merging those would be most of the time.
        """
        shape, chunks, itemsize = self
        kept = [i for i in range(len(shape)) if i not in axes]
        states = state_bytes * math.prod(min(chunks[i], shape[i]) for i in kept) // itemsize
        sizes = grown(chunks, shape, reversed(axes), max(self.block_size, states))
        if any(sizes[i] < shape[i] for i in axes):
            return sizes
        return grown(sizes, shape, reversed(kept), self.block_size)


def whole_along(axes: Sequence[int], sizes: Sequence[int], shape: Shape) -> Shape:
    return tuple(shape[i] if i in axes else size for i, size in enumerate(sizes))


def all_of_shape(shape: Shape) -> Block:
    return tuple(slice(0, length) for length in shape)


def shape_of(block: Block) -> Shape:
    return tuple(cut.stop - cut.start for cut in block)


def tiles(region: Block, sizes: Shape) -> list[Block]:
    """In row-major order."""
    cuts = (
        [slice(start, min(start + size, cut.stop)) for start in range(cut.start, cut.stop, size)]
        for cut, size in zip(region, sizes, strict=True)
    )
    return [*itertools.product(*cuts)]


def overlap(block: Block, other: Block) -> Block:
    """The index, within a block, of what it shares with another."""
    return tuple(
        slice(max(theirs.start - own.start, 0), theirs.stop - own.start)
        for own, theirs in zip(block, other, strict=True)
    )
