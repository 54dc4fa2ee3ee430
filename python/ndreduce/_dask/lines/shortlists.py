"""Each chunk gives its k best values, and those lists merge in a tree."""

import itertools
import math
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from ..._core.domains import Axes
from ..._core.dtypes import BOOL, INDEX, Array, native
from ..._core.lazy import UNKNOWN_CHUNKS
from ..._core.operand import Operand
from ..._ops.float_mode import in_default_mode
from ..._ops.layout import kept_axes
from ..._ops.lines.shortlists import Shortlist, Shortlisting, best_of, shortlist
from ..chunks import chunked, operand_in, outline_of
from ..graphs import Graph, from_graph, key_finder, name_for, tree, unpacked

FAN_IN = 16


def merge_shortlists(step: Shortlisting, operand: Operand, domain: Axes) -> list[Array]:
    arrays, axis = chunked(operand), domain.axis
    values, keys_at = arrays[0], key_finder(arrays)
    if math.isnan(values.shape[axis]):
        raise ValueError(UNKNOWN_CHUNKS)
    dtypes = native(operand.signature.values), INDEX, BOOL
    chunks = (*(values.chunks[i] for i in kept_axes(values, [axis])), (step.k,))
    if step.k == 0 or values.size == 0:
        return [da.zeros([*map(sum, chunks)], dtype=each, chunks=chunks) for each in dtypes]
    task = partial(shortlist_block, step, outline_of(operand), axis)
    name, graph, tasks = name_for("shortlists", task, *arrays), Graph(), Graph()
    starts = [0, *itertools.accumulate(values.chunks[axis][:-1])]
    for series in np.ndindex(*map(len, chunks[:-1])):
        leaves = [
            (partial(task, start), *keys_at((*series[:axis], i, *series[axis:])))
            for i, start in enumerate(starts)
        ]
        tasks[*series, 0] = tree(graph, (f"lists-{name}",), leaves, partial(merged, step), FAN_IN)
    return unpacked(from_graph(name, chunks, dtypes[0], tasks, graph, arrays), dtypes)


@in_default_mode
def shortlist_block(
    step: Shortlisting, outline: Operand, axis: int, start: int, *blocks: Any
) -> Shortlist:
    found = shortlist(step, operand_in(outline, blocks), Axes(axis))
    return found._replace(places=found.places + start)


@in_default_mode
def merged(step: Shortlisting, *lists: Shortlist) -> Shortlist:
    return best_of(step, lists)
