"""Carry a state: each chunk goes on from the states that the one before it left."""

from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from .._core.domains import Partition, Prefixes
from .._core.dtypes import Array
from .._core.lazy import is_lazy
from .._core.operand import Operand
from .._ops.float_mode import in_default_mode
from .._ops.scans.prefixes import Scanning, occurring, resume
from .chunks import chunked_like, operand_in, outline_of
from .exchange import along_one_axis
from .graphs import Graph, from_graph, key_finder, name_for


def carry(step: Scanning, operand: Operand, domain: Prefixes) -> list[Array]:
    axis, partition, _ = domain
    arrays, axis = along_one_axis(operand, axis)
    values, groups = arrays[0], None
    if partition:
        partition = partition if is_lazy(partition.codes) else occurring(partition)
        arrays.append(chunked_like(domain.laid(partition.codes, values.ndim), values.chunks))
        groups = partition.size
    task = partial(scan_block, step, outline_of(operand), axis, groups)
    name, keys_at = name_for("scan", task, *arrays), key_finder(arrays)
    numbers = range(values.numblocks[axis])[:: -1 if step.reverses else 1]

    results, others = Graph(), Graph()
    for series in np.ndindex(*values.numblocks[:axis], *values.numblocks[axis + 1 :]):
        states = None
        for number in numbers:
            index = (*series[:axis], number, *series[axis:])
            others[scan := (f"both-{name}", *index)] = task, states, *keys_at(index)
            # A task of their own, so that the results need not travel or wait with them.
            others[states := (f"states-{name}", *index)] = itemgetter(1), scan
            results[index] = itemgetter(0), scan
    return [from_graph(name, values.chunks, step.dtype, results, others, arrays)]


@in_default_mode
def scan_block(
    step: Scanning, outline: Operand, axis: int, groups: int | None, states: Any, *blocks: Any
) -> tuple[Array, Array | None]:
    """The results and the states. With a number of groups, the last block is of their codes."""
    domain = Prefixes(axis)
    if groups is not None:
        domain, blocks = Prefixes(axis, Partition(blocks[-1].reshape(-1), groups)), blocks[:-1]
    return resume(step, operand_in(outline, blocks), domain, states)
