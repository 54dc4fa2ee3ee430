"""Copies of the tasks that make some chunks, which wait for another task.

Dask keeps a chunk until the last task that needs it has run. So to read an array twice without
holding it, the second read needs tasks of its own. Dask's `bind` is meant for that, but its copies
of slices, joins and the like still read the first ones' chunks.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from dask.array.optimization import optimize
from dask.core import get, get_dependencies, istask
from dask.utils import key_split

from ..chunks import broadcast
from ..graphs import (
    Graph,
    Index,
    Task,
    from_graph,
    key_finder,
    name_for,
    name_in_keys,
    packed,
    unpacked,
)

SHUFFLE = "shuffle-barrier-"  # a cluster's shuffle runs only once, so its chunks are kept


class Source:
    """The tasks behind some arrays, of which the others are chunked like the first."""

    def __init__(self, arrays: Sequence[Any]) -> None:
        values, keys_at = arrays[0], key_finder(arrays)
        tasks = {index: (together, *keys_at(index)) for index in np.ndindex(values.numblocks)}
        name = name_for("source", *arrays)
        self.array = from_graph(name, values.chunks, values.dtype, tasks, {}, arrays)
        key_at = key_finder([self.array])
        self.ends = {index: key_at(index)[0] for index in tasks}
        self.graph = dict(optimize(self.array.__dask_graph__(), [*self.ends.values()]))
        self.needs = {key: [*get_dependencies(self.graph, key)] for key in self.graph}

        self.copied: set[Any] = set()  # the rest is data, or has been computed
        pending = [*self.ends.values()]
        while pending:
            if (key := pending.pop()) not in self.copied and self.can_copy(key):
                self.copied.add(key)
                pending += self.needs[key]
        self.kept = {key: task for key, task in self.graph.items() if key not in self.copied}

    def can_copy(self, key: Any) -> bool:
        needs = self.needs.get(key, ())
        is_shuffled = any(isinstance(each, str) and each.startswith(SHUFFLE) for each in needs)
        return bool(needs or istask(self.graph.get(key))) and not is_shuffled

    def read(self, graph: Graph, name: str, gate: Any, task_at: Callable[[Index], Task]) -> Graph:
        """For each index, a task that is given the gate's result and then a tuple of the chunks.

        All their ancestors wait for the gate, and are added to the graph. If the gate's result
        is None, nothing is read, and every result is None.
        """

        def renamed(key: Any) -> Any:
            return (f"{key_split(key)}-{name}", repr(key)) if key in self.copied else key

        def copy(key: Any) -> tuple[Callable[..., Any], list[Any]]:
            if key not in self.copied:
                return kept_chunks, [key]
            needs = self.needs[key]
            return partial(run_task, key, self.graph[key], needs), [*map(renamed, needs)]

        for key in self.copied.difference(self.ends.values()):
            make, needs = copy(key)
            graph[renamed(key)] = partial(run_if_open, make, only_chunks), gate, needs
        tasks = Graph()
        for index, key in self.ends.items():
            (make, needs), (task, *others) = copy(key), task_at(index)
            tasks[index] = partial(run_if_open, make, task), gate, needs, *others
        return tasks


def read_again(arrays: Sequence[Any], after: Any) -> list[Any]:
    """The arrays, broadcast to the first, whose tasks wait for an array of one chunk."""
    values = arrays[0]
    source = Source([broadcast(each, values.chunks) for each in arrays])
    name, graph = name_for("again", source.array, after), dict(source.kept)
    gate = name_in_keys(after), *[0] * after.ndim
    tasks = source.read(graph, name, gate, lambda _: (packed_chunks,))
    found = from_graph(name, values.chunks, values.dtype, tasks, graph, [source.array, after])
    return unpacked(found, [each.dtype for each in arrays])


def run_if_open(
    make: Callable[..., Any], task: Callable[..., Any], gate: Any, needs: list[Any], *others: Any
) -> Any:
    return None if gate is None else task(gate, make(*needs), *others)


def run_task(key: Any, task: Any, names: list[Any], *values: Any) -> Any:
    """The task is never opened, so it may be in any of Dask's forms."""
    return get({key: task}, [key], dict(zip(names, values, strict=True)))[0]


def together(*chunks: Any) -> tuple[Any, ...]:
    return chunks


def kept_chunks(chunks: Any) -> Any:
    return chunks


def only_chunks(_gate: Any, chunks: Any) -> Any:
    return chunks


def packed_chunks(_gate: Any, chunks: tuple[Any, ...]) -> Any:
    return packed(chunks)
