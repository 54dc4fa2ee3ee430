"""What the passes share: the graph, and the stages that it is cut into."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass

from .._core.dtypes import Shape
from .._core.tape import Instruction
from .nodes import Graph, NodeId


@dataclass(frozen=True)
class Sweep:
    shape: Shape
    axes: tuple[int, ...]
    nodes: tuple[NodeId, ...]  # computed on tiles, in order
    arrays: tuple[NodeId, ...]  # held values that it reads
    scalars: tuple[NodeId, ...]
    results: tuple[NodeId, ...]  # projections and stored values
    instructions: tuple[Instruction, ...]
    large: bool  # it is a read of full-size data
    registers: tuple[int, ...] = ()


@dataclass
class Compilation:
    """What the passes share. A stage is a node for NumPy to evaluate, or a sweep."""

    graph: Graph
    stages: tuple[NodeId | Sweep, ...] = ()
    projections: Callable[[str], Collection[str]] = lambda _: ()  # those that a reducer has

    @property
    def sweeps(self) -> list[Sweep]:
        return [stage for stage in self.stages if isinstance(stage, Sweep)]

    def suits_other_lengths(self) -> bool:
        """Whether inputs of other lengths would get this plan, if the same ones are 0, 1 or equal.

        They would if all have one shape, of two axes at most. All but the results of reductions is
        then large, and no choice of the scheduler's depends on a size.
        """
        nodes = [node for _, node in self.graph]
        leaves = {node.shape for node in nodes if node.shape and not node.arguments}
        if len(leaves) != 1 or any(node.operation == "view" for node in nodes):
            return False
        (shape,) = leaves
        whole = all(self.graph.common_shape(each.arrays) == each.shape for each in self.sweeps)
        outer = any(Counter(node.shape) - Counter((*shape, 1, 1)) for node in nodes)  # a product
        return len(shape) <= 2 and whole and not outer

    def verify(self) -> None:
        self.graph.verify()
        known = {number for number, node in self.graph if not node.arguments}
        for stage in self.stages:
            if isinstance(stage, Sweep):
                needs, makes = [*stage.arrays, *stage.scalars], stage.results
            else:
                needs, makes = self.graph[stage].sources, (stage,)
            if not known.issuperset(needs):
                raise AssertionError(f"{stage} comes before what it needs")
            known.update(makes)
