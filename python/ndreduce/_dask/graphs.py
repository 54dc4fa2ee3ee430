"""Dask arrays from tasks that we write ourselves.

That takes far less time and far fewer tasks than Dask's slicing, rechunking and joining do, and
it needs almost nothing of an array's methods, many of which array.query-planning lacks.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any

import dask.array as da
import numpy as np
from dask.base import normalize_token, tokenize
from dask.core import flatten
from dask.highlevelgraph import HighLevelGraph

from .._core.dtypes import Array, DType

Index = tuple[int, ...]  # of axes, or along them
Chunks = tuple[tuple[Any, ...], ...]  # an unknown size is NaN
Task = tuple[Any, ...]  # a function, and the keys of its arguments
Graph = dict[Any, Any]


def nothing(ndim: int, dtype: Any) -> Array:
    return np.zeros((0,) * ndim, dtype)


def name_for(what: str, *recipe: Any) -> str:
    """The recipe has all that the tasks depend on, so that only equal calls have equal names."""
    return f"ndreduce-{what}-{tokenize(*recipe)}"


def name_in_keys(array: Any) -> Any:
    return next(flatten(array.__dask_keys__()))[0]


def key_finder(arrays: Sequence[Any]) -> Callable[[Index], list[Any]]:
    """Gives each array's key at an index. It has one chunk along an axis that it is broadcast
    over."""
    grids = [(name_in_keys(each), [n - 1 for n in each.numblocks]) for each in arrays]
    return lambda index: [(name, *map(min, index, lasts)) for name, lasts in grids]


class NamedGraph(HighLevelGraph):  # type: ignore[misc]
    """With array.query-planning, an array's name is made from its graph's token."""

    name: str


normalize_token.register(NamedGraph, attrgetter("name"))


def from_graph(
    name: str, chunks: Chunks, dtype: DType, blocks: Graph, others: Graph, inputs: Sequence[Any]
) -> Any:
    """An array with a task for the index of each block. Those may need some other tasks.

    It is rebuilt as if it had been persisted, since array.query-planning has no constructor.
    """
    frame = da.empty([*map(sum, chunks)], chunks=chunks, dtype=dtype)
    frame = frame.map_blocks(itemgetter(name), name=name, meta=nothing(len(chunks), dtype))
    name, (rebuild, arguments) = name_in_keys(frame), frame.__dask_postpersist__()
    graph = others | {(name, *index): task for index, task in blocks.items()}
    whole = HighLevelGraph.from_collections(name, graph, inputs)
    named = NamedGraph(whole.layers, whole.dependencies)
    named.name = name
    return rebuild(named, *arguments)


def unpacked(results: Any, dtypes: Sequence[DType]) -> list[Any]:
    """An array for each dtype, from one whose blocks are as `packed` makes them."""
    if len(dtypes) == 1:
        return [results]
    return [
        results.map_blocks(itemgetter(i), meta=nothing(results.ndim, dtype))
        for i, dtype in enumerate(dtypes)
    ]


def packed(results: Sequence[Any]) -> Any:
    """One result is the block itself. Several are not a list, which `flatten` would open."""
    return results[0] if len(results) == 1 else tuple(results)


def added(graph: Graph, prefix: tuple[Any, ...], task: Task) -> Any:
    """Returns its key."""
    graph[key := (*prefix, len(graph))] = task
    return key


def tree(
    graph: Graph, prefix: tuple[Any, ...], leaves: list[Task], join: Callable[..., Any], fan_in: int
) -> Task:
    """Adds all but its root to the graph, and returns that."""
    while len(leaves) > 1:
        keys = [*map(partial(added, graph, prefix), leaves)]
        leaves = [(join, *keys[i : i + fan_in]) for i in range(0, len(keys), fan_in)]
    return leaves[0]
