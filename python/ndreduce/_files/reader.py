"""An operand's arrays, in blocks or in whole lines. Each stored chunk is read once."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .. import _native
from .._core.domains import Axes, Boxes, Domain, Groups
from .._core.dtypes import BOOL, Array
from .._core.operand import Operand
from .._core.table.operation import Operation
from .._core.table.statistics import ALL, ANY
from .._ops.reduce.blocks import Block
from .._ops.reduce.rows import reduce_here
from .grid import all_of_shape, grown, shape_of, tiles, whole_along
from .spill import recut
from .unread import Unread, is_unread, part_in

MOST_HELD = 4  # blocks, so that some whole lines need no temporary file
LIVE_STATES = 4  # the memory of a merge, with its block, in sets of states


class Reader:
    """A *column* is whole along the axes of the domain, and has whole chunks along the others."""

    def __init__(self, operand: Operand, domain: Domain) -> None:
        """The unread arrays have the shape of the values. The blocks follow the first of them."""
        self.operand, self.shape = operand, operand.values.shape
        self.axes = axes_of(domain, len(self.shape))
        self.kept = [i for i in range(len(self.shape)) if i not in self.axes]
        arrays: tuple[Any, ...] = operand.arrays()
        self.unread: list[Unread] = [*filter(is_unread, arrays)]
        self.grid = self.unread[0].grid
        # For each slice, whether the mask has hidden all that has been read of it so far.
        self.empty: Array | None = None
        mask: Any = operand.mask
        if isinstance(domain, Axes) and is_unread(mask):  # numpy.ma's rules will ask for these
            self.empty = np.ones([self.shape[i] for i in self.kept], BOOL)
            mask.empty_slices[self.axes] = self.empty

    def columns(self, state_bytes: int = 0) -> Iterator[tuple[Block, list[Block]]]:
        """Each with its blocks, in order. `state_bytes` is the size of the state of one slice."""
        sizes = self.grid.block_shape(self.axes, state_bytes)
        for column in tiles(all_of_shape(self.shape), whole_along(self.axes, sizes, self.shape)):
            yield column, tiles(column, sizes)

    def gains_by_merging(self, state_bytes: int) -> bool:
        """It does not if a block has whole slices, or if the states would take as much memory."""
        sizes = self.grid.block_shape(self.axes, state_bytes)
        length = math.prod(self.shape[i] for i in self.axes)
        is_cut = math.prod(sizes[i] for i in self.axes) < length
        return is_cut and LIVE_STATES * state_bytes < length * self.grid.itemsize

    def lines(self) -> Iterator[tuple[Block, Operand]]:
        """Blocks that are whole along the axes, with their operands."""
        line = whole_along(self.axes, [1] * len(self.shape), self.shape)
        most = self.grid.block_size
        for column, blocks in self.columns():
            shape = shape_of(column)
            if len(blocks) == 1 or math.prod(shape) <= max(MOST_HELD * most, math.prod(line)):
                yield column, self.read(column)
                continue
            wanted = tiles(column, grown(line, shape, reversed(self.kept), most))
            for block, parts in zip(wanted, recut(self.unread, blocks, wanted), strict=True):
                yield block, self.operand_in(block, parts)

    def read(self, block: Block) -> Operand:
        return self.operand_in(block, [array.read(block) for array in self.unread])

    def operand_in(self, block: Block, parts: Sequence[Array]) -> Operand:
        """From the parts of the unread arrays. It also brings `empty` up to date."""
        given = iter(parts)
        operand = self.operand.with_arrays(
            next(given) if is_unread(each) else part_in(block, each)
            for each in self.operand.arrays()
        )
        if self.empty is not None and (mask := operand.mask) is not None:
            row = ANY if mask.dtype == BOOL else ALL
            (found,) = reduce_here(Operation((row,)), Operand(mask), self.axes)
            self.empty[*(block[i] for i in self.kept)] &= ~found if row is ANY else found
        return operand

    def along(self, block: Block) -> Block:
        return tuple(block[i] for i in self.axes)


def axes_of(domain: Domain, ndim: int) -> tuple[int, ...]:
    """Those along which values meet, ascending."""
    if isinstance(domain, Boxes):
        return tuple(i for i, window in enumerate(domain.windows) if window.moves)
    if isinstance(domain, Groups):
        return tuple(sorted(domain.axis))
    return _native.reduced_axes(domain.axis, ndim)
