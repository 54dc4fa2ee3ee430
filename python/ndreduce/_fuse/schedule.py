"""Which nodes run on tiles, in which sweep, and in which scratch tile.

A value is *held* if it exists whole: an input, a constant, or something small that NumPy computes
between the sweeps. All else exists only a tile at a time, and is computed anew in each sweep that
needs it. A sweep serves all the states and full-size results that share a shape and reduced axes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from .._core.dtypes import Shape
from .._core.tape import Instruction, Tape, assign_registers
from .compilation import Compilation, Sweep
from .nodes import ELEMENTWISE, NO_NODE, Graph, NodeId

SMALL = 1 << 14  # values
MAX_ARRAYS = 63  # that one sweep reads and writes
MAX_INSTRUCTIONS = 500_000  # on all the tapes together


class Scheduler:
    def __init__(self, graph: Graph) -> None:
        self.nodes = [node for _, node in graph]
        self.held: set[NodeId] = set()
        self.small: set[NodeId] = set()
        self.projections: dict[NodeId, list[NodeId]] = defaultdict(list)
        self.written = 0  # instructions
        sizes = [*map(math.prod, graph.shapes)]
        leaves = (size for node, size in zip(self.nodes, sizes, strict=True) if not node.arguments)
        limit = min(SMALL, max(leaves, default=0) // 4)
        for number, node in graph:
            if node.operation == "project":
                self.projections[node.arguments[0]].append(number)
            if node.operation == "view":  # only weights along some axes are not held already
                self.hold(number)
                small = node.arguments[0] in self.small
            elif not node.arguments:
                small = not node.shape or sizes[number] <= limit
            elif node.operation in ELEMENTWISE:  # broadcasting can make it large
                small = self.small.issuperset(node.arguments) and (
                    sizes[number] <= max(limit, *(sizes[i] for i in node.arguments))
                )
            else:
                small = node.operation != "reduce"
            if small:
                self.small.add(number)
            if small or not node.arguments:
                self.held.add(number)
        # A sink ends a tape: a state, or a value to be stored whole.
        self.stored = set(graph.outputs) - self.held
        self.sinks = self.stored | set(self.projections)

    def hold(self, number: NodeId) -> None:
        self.held |= self.tiled_sources([number])

    def tiled_sources(self, roots: Iterable[NodeId]) -> set[NodeId]:
        """The nodes that must be computed, from held values, to have these."""
        found = set(roots) - self.held
        pending = [*found]
        while pending:
            for source in self.nodes[pending.pop()].arguments:
                if source not in found and source not in self.held and source != NO_NODE:
                    found.add(source)
                    pending.append(source)
        return found

    def key(self, sink: NodeId) -> tuple[Shape, Any]:
        node = self.nodes[sink]
        return node.shape, None if sink in self.stored else node.detail.axes

    def needs(self) -> list[set[NodeId]]:
        """For each node. A state also needs its projections' parameters, as its sweep projects."""
        needs = [{*node.arguments} for node in self.nodes]
        for state, projections in self.projections.items():
            needs[state].update(self.nodes[projection].arguments[1] for projection in projections)
        for sources in needs:
            sources.discard(NO_NODE)
        return needs

    def heights(self, needs: list[set[NodeId]]) -> list[int]:
        """For each node, the longest chain of sweeps that waits for it."""
        heights = [0] * len(needs)
        for number in reversed(range(len(needs))):
            own = heights[number] + (number in self.projections) or number in self.stored
            for source in needs[number]:
                if heights[source] < own:
                    heights[source] = own
        return heights

    def stages(self) -> list[NodeId | Sweep]:
        """Take all the sinks that are ready for one sweep, and then whatever that makes ready.

        The first choice is a sweep that leaves none of its kind behind, since waiting could gain
        it nothing. The second is the one that the longest chain waits for.
        """
        needs = self.needs()
        waiting = [*map(len, needs)]
        users: list[list[Any]] = [[] for _ in needs]
        for number, sources in enumerate(needs):
            for source in sources:
                users[source].append(number)
        height, left = self.heights(needs), Counter(map(self.key, self.sinks))

        stages: list[NodeId | Sweep] = []
        ready: dict[tuple[Shape, Any], list[NodeId]] = defaultdict(list)
        available = [number for number, count in enumerate(waiting) if not count]
        while True:
            for number in available:  # it grows on the way
                for user in users[number]:
                    waiting[user] -= 1
                    if waiting[user]:
                        continue
                    if user in self.sinks:
                        ready[self.key(user)].append(user)
                    if user not in self.projections:
                        available.append(user)
                        if user in self.held and self.nodes[user].operation != "project":
                            stages.append(user)
            if not ready and left.total():  # a state waits for one of its own projections
                raise TypeError("ddof cannot depend on the variance of the same values")
            if not ready:
                return stages
            key = max(
                ready,
                key=lambda key: (
                    key[1] is not None,  # a stored value can go with any state of its shape
                    len(ready[key]) == left[key],
                    max(height[sink] for sink in ready[key]),
                ),
            )
            sinks = ready.pop(key) + ready.pop((key[0], None), [])
            left.subtract(map(self.key, sinks))
            stages += self.sweeps(key[0], key[1] or (), sorted(sinks))
            available = [sink for sink in sinks if sink in self.projections]

    def sweeps(self, shape: Shape, axes: tuple[int, ...], sinks: list[NodeId]) -> list[Sweep]:
        """One sweep, unless it would have more arrays than the engine takes."""
        sweep = self.write_tape(shape, axes, sinks)
        if len(sweep.arrays) + len(sweep.results) <= MAX_ARRAYS:
            self.written += len(sweep.instructions)
            if self.written > MAX_INSTRUCTIONS:
                raise ValueError(
                    f"a fused function's sweeps may have {MAX_INSTRUCTIONS:,} steps in all"
                )
            return [sweep]
        if len(sinks) == 1:
            raise ValueError(f"one fused expression may use at most {MAX_ARRAYS} arrays")
        half = len(sinks) // 2
        return self.sweeps(shape, axes, sinks[:half]) + self.sweeps(shape, axes, sinks[half:])

    def write_tape(self, shape: Shape, axes: tuple[int, ...], sinks: list[NodeId]) -> Sweep:
        tape = Tape()
        arrays: dict[NodeId, int] = {}  # the number of each input
        scalars: list[NodeId] = []
        numbers: dict[NodeId, int] = {}
        results: list[NodeId] = []

        def input_of(held: NodeId) -> int:
            if held not in arrays:
                arrays[held] = tape.input(self.nodes[held].dtype)
            return arrays[held]

        def number_of(source: NodeId, user: str) -> int:
            node = self.nodes[source]
            if source not in numbers and shape and not node.shape:
                scalars.append(source)
                numbers[source] = tape.append(Instruction("scalar", (), node.dtype, source))
            elif source not in numbers:
                numbers[source] = tape.append(Instruction("load", (), node.dtype, input_of(source)))
            if user != "call" and tape.instructions[numbers[source]].operation == "scalar":
                return tape.add(Instruction("spread", (numbers[source],), node.dtype))
            return numbers[source]

        nodes, wanted = sorted(self.tiled_sources(sinks)), set(sinks)
        for number in nodes:
            operation, sources, dtype, _, detail = self.nodes[number]
            if operation == "reduce":
                *sources, initial = sources  # type: ignore[assignment]
                place = None if initial == NO_NODE else input_of(initial)
                detail = detail.reduce._replace(initial=place)
            arguments = tuple([number_of(each, operation) for each in sources if each != NO_NODE])
            numbers[number] = tape.append(Instruction(operation, arguments, dtype, detail))
            if number in wanted and number in self.stored:
                tape.append(Instruction("store", (numbers[number],), dtype))
                results.append(number)
            for projection in self.projections.get(number, ()):
                node = self.nodes[projection]
                tape.append(Instruction("project", (numbers[number],), node.dtype, node.detail))
                results.append(projection)
        large = not self.small.issuperset([*arrays, *(set(nodes) - set(self.projections))])
        return Sweep(
            shape,
            axes,
            (*nodes,),
            (*arrays,),
            (*scalars,),
            (*results,),
            (*tape.instructions,),
            large,
        )


def schedule(compilation: Compilation) -> None:
    """Order the work into few sweeps, and write their tapes."""
    compilation.stages = tuple(Scheduler(compilation.graph).stages())


def assign_scratch(compilation: Compilation) -> None:
    """Give each value on a tape a scratch tile, which is reused after the value's last use."""
    compilation.stages = tuple(
        replace(stage, registers=tuple(assign_registers(stage.instructions)))
        if isinstance(stage, Sweep)
        else stage
        for stage in compilation.stages
    )
