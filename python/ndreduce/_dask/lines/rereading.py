"""Copies of the tasks that make some chunks, which wait for another task.

Dask keeps a chunk until the last task that needs it has run. So to read an array twice without
holding it, the second read needs tasks of its own. Dask's `bind` is meant for that, but its copies
of slices, joins and the like still read the first ones' chunks.
"""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from dask.array.optimization import optimize
from dask.core import get, get_dependencies, istask
from dask.utils import key_split

from ..chunks import broadcast
from ..graphs import Graph, Index, Task, from_graph, key_finder, name_for, packed, unpacked

BARRIER = "shuffle-barrier-"  # a cluster's shuffle runs only once, so the chunks after it are kept


class Chain(NamedTuple):
    """Some tasks that each need just the one before. They are never opened, so they may be in any
    of Dask's forms."""

    key: Any  # of the last
    tasks: Graph
    needs: list[Any]  # of the first

    def __call__(self, inputs: list[Any]) -> Any:
        known = dict(zip(self.needs, inputs, strict=True))
        return get(self.tasks, [self.key], known)[0] if self.tasks else known[self.key]


class Lineage:
    """The tasks behind some arrays, of which the others are chunked like the first."""

    def __init__(self, arrays: Sequence[Any]) -> None:
        values, keys_at = arrays[0], key_finder(arrays)
        tasks = {index: (together, *keys_at(index)) for index in np.ndindex(values.numblocks)}
        name = name_for("source", *arrays)
        bundles = from_graph(name, values.chunks, values.dtype, tasks, {}, arrays)
        key_at = key_finder([bundles])
        ends = {index: key_at(index)[0] for index in tasks}
        self.given = bundles.__dask_graph__()
        self.graph = dict(optimize(self.given, [*ends.values()]))  # which leaves out futures
        self.needs = {
            key: [*(getattr(task, "dependencies", None) or get_dependencies(self.graph, key))]
            for key, task in self.graph.items()
        }
        self.uses = Counter(need for needs in self.needs.values() for need in needs)

        self.ends = {index: self.chain_to(key) for index, key in ends.items()}
        self.ancestors: dict[Any, Chain] = {}
        pending = [need for chain in self.ends.values() for need in chain.needs]
        while pending:
            if (key := pending.pop()) not in self.ancestors and self.can_copy(key):
                self.ancestors[key] = self.chain_to(key)
                pending += self.ancestors[key].needs

    def can_copy(self, key: Any) -> bool:
        """Data and persisted chunks cannot be made again, and a copy can refer only to keys."""
        needs = self.needs.get(key, ())
        is_shuffled = any(isinstance(each, str) and each.startswith(BARRIER) for each in needs)
        has_keys = all(each in self.graph or each in self.given for each in needs)
        task = self.graph.get(key)
        return bool(needs or istask(task)) and has_keys and not (is_shuffled or has_future(task))

    def chain_to(self, last: Any) -> Chain:
        tasks, needs = Graph(), [last]
        while (
            len(needs) == 1 and self.can_copy(needs[0]) and not (tasks and self.uses[needs[0]] > 1)
        ):
            tasks[needs[0]], needs = self.graph[needs[0]], self.needs[needs[0]]
        return Chain(last, tasks, needs)

    def shared_tasks(self) -> Graph:
        """Those that every read needs, beside its copies."""
        chains = *self.ends.values(), *self.ancestors.values()
        pending = [need for chain in chains for need in chain.needs if need not in self.ancestors]
        shared = Graph()
        while pending:
            if (key := pending.pop()) in self.graph and key not in shared:
                shared[key] = self.graph[key]
                pending += self.needs[key]
        return shared

    def read(self, graph: Graph, name: str, gate: Any, task_at: Callable[[Index], Task]) -> Graph:
        """For each index, a task that is given the gate's result and then a tuple of the chunks.

        All their ancestors wait for the gate, and are added to the graph. If the gate's result
        is None, nothing is read, and every result is None.
        """
        renamed = {key: (f"{key_split(key)}-{name}", repr(key)) for key in self.ancestors}

        def copy(chain: Chain, function: Any, *others: Any) -> Task:
            inputs = [renamed.get(need, need) for need in chain.needs]
            return partial(run_if_open, chain, function), gate, inputs, *others

        graph.update({renamed[key]: copy(chain, None) for key, chain in self.ancestors.items()})
        return {index: copy(chain, *task_at(index)) for index, chain in self.ends.items()}


def read_again(arrays: Sequence[Any], after: Any) -> list[Any]:
    """The arrays, broadcast to the first, whose tasks wait for the first chunk of another."""
    values = arrays[0]
    source = Lineage(arrays := [broadcast(each, values.chunks) for each in arrays])
    name, graph = name_for("again", *arrays, after), source.shared_tasks()
    (gate,) = key_finder([after])((0,) * after.ndim)
    tasks = source.read(graph, name, gate, lambda _: (packed_chunks,))
    found = from_graph(name, values.chunks, values.dtype, tasks, graph, [*arrays, after])
    return unpacked(found, [each.dtype for each in arrays])


def has_future(task: Any) -> bool:
    """In a task that is a tuple, a cluster finds one only if it can open the task."""
    client = sys.modules.get("distributed.client")
    return bool(client and isinstance(task, tuple) and client.futures_of(task))


def run_if_open(chain: Chain, function: Any, gate: Any, inputs: list[Any], *others: Any) -> Any:
    if gate is None:
        return None
    return function(gate, chain(inputs), *others) if function else chain(inputs)


def together(*chunks: Any) -> tuple[Any, ...]:
    return chunks


def packed_chunks(_gate: Any, chunks: tuple[Any, ...]) -> Any:
    return packed(chunks)
