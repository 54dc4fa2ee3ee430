"""Cuts a reduction into blocks of outputs, so that a step in NumPy makes only small temporaries."""

import itertools
from collections.abc import Iterator, Sequence

from ..._core.dtypes import Array

WHOLE_OUTPUTS = 1 << 15  # up to so many are not cut
BLOCKS = 16  # a fixed number, so that a call allocates a fixed number of times

Block = tuple[slice, ...]


def blocks(shape: Sequence[int], inner_first: Sequence[int], most: int) -> Iterator[Block]:
    """Only the given axes are cut, and the inner ones as little as can be."""
    cuts, room = [[slice(None)] for _ in shape], most
    for axis in inner_first:
        step = min(shape[axis], room)
        cuts[axis] = [slice(start, start + step) for start in range(0, shape[axis], step)]
        room //= step
    return itertools.product(*cuts)


def parts_in(block: Block, arrays: Sequence[Array]) -> tuple[Array, ...]:
    """An array stays whole along the axes that it is broadcast over."""

    def part(array: Array) -> Array:
        cuts = zip(block[len(block) - array.ndim :], array.shape, strict=True)
        return array[tuple(slice(None) if length == 1 else cut for cut, length in cuts)]

    return tuple(part(array) if array.ndim else array for array in arrays)
