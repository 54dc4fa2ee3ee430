"""Carry a state: each block goes on from the states that the one before it left."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._core.domains import Partition, Prefixes
from .._core.dtypes import Array
from .._ops.reduce.blocks import Block
from .._ops.scans.prefixes import Scanning, occurring, resume
from .grid import all_of_shape, grown, tiles, whole_along
from .reader import Reader
from .results import collected


def carry(step: Scanning, reader: Reader, domain: Prefixes, out: Array | None) -> Sequence[Any]:
    if domain.axis is None:
        return carry_flat(step, reader, out)
    partition = domain.partition and occurring(domain.partition)

    def scanned() -> Iterator[tuple[Block, list[Sequence[Any]]]]:
        for _, blocks in reader.columns():
            states = None
            for block in blocks[:: -1 if step.reverses else 1]:
                own = partition and Partition(partition.codes[block[domain.axis]], partition.size)
                part, states = resume(step, reader.read(block), Prefixes(domain.axis, own), states)
                yield block, [[part]]

    return collected(scanned(), reader.shape, [*range(len(reader.shape))], out)[0]


def carry_flat(step: Scanning, reader: Reader, out: Array | None) -> Sequence[Any]:
    """In row-major order, which only blocks that are cut along the first axis follow."""
    shape, size = reader.shape, reader.operand.values.size
    slab = whole_along(reader.axes[1:], reader.grid.chunks, shape)
    blocks = tiles(all_of_shape(shape), grown(slab, shape, [0], reader.grid.block_size))

    def scanned() -> Iterator[tuple[Block, list[Sequence[Any]]]]:
        states, start = None, 0
        for block in blocks:
            operand = reader.read(block)
            flat = operand.with_arrays(map(np.ravel, operand.whole_arrays()))
            part, states = resume(step, flat, Prefixes(0), states)
            yield (slice(start, start := start + len(part)),), [[part]]

    return collected(scanned(), (size,), [0], out)[0]
