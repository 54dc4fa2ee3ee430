"""Whole lines by way of a temporary file, where the stored chunks lie across them.

Reading a few lines at a time from the variable itself would decompress every chunk many times.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile

import numpy as np

from .._core.dtypes import Array
from .._ops.reduce.blocks import Block
from .grid import overlap, shape_of
from .unread import Unread


def recut(
    arrays: Sequence[Unread], stored: Sequence[Block], wanted: Sequence[Block]
) -> Iterator[list[Array]]:
    """The arrays' parts in each wanted block. Each of those overlaps all the stored blocks."""
    itemsize = sum(array.dtype.itemsize for array in arrays)
    places = [0, *itertools.accumulate(math.prod(shape_of(each)) * itemsize for each in wanted)]
    with TemporaryFile() as file:
        for block in stored:
            parts = [array.read(block) for array in arrays]
            for number, target in enumerate(wanted):
                file.seek(places[number])
                for part in parts:
                    piece = np.ascontiguousarray(part[overlap(block, target)])
                    places[number] += file.write(piece.view(np.uint8).data)
        file.seek(0)
        for target in wanted:
            parts = [np.empty(shape_of(target), array.dtype) for array in arrays]
            for block, part in itertools.product(stored, parts):
                piece = part[overlap(target, block)]
                piece[...] = np.frombuffer(file.read(piece.nbytes), part.dtype).reshape(piece.shape)
            yield parts
