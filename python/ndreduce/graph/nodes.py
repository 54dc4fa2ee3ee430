"""A dataflow graph, in flat arrays. A node's arguments always come before it.

operation  arguments               detail
input                              the argument's name
constant                           the value
python     Python numbers          the operator
view       array                   a function that rearranges it
cast, call, select, part           as on a tape (ndreduce._tape)
statistic  ddof?, arrays           a Reduction
reduce     value, where?, initial? (reducer, skipna, axes)
project    a `reduce`, ddof?       as on a tape
conclude   `project`s              a Reduction
result     `statistic`, `conclude` which of its results

An argument with a question mark may be NO_NODE.
"""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NewType

from .._tape import Tape

NodeId = NewType("NodeId", int)  # from 0 to 2**31 - 1; only its graph knows what it means
NO_NODE = NodeId(-1)
MAX_NODES = 100_000

Shape = tuple[int, ...]

OPERATIONS = (
    *("input", "constant", "python", "view", "cast", "call", "select", "part"),
    *("statistic", "reduce", "project", "conclude", "result"),
)
CODES = {operation: code for code, operation in enumerate(OPERATIONS)}
ELEMENTWISE = ("cast", "call", "select", "part")


class Reduction(NamedTuple):
    """A call to one of the package's reductions, as it would have run on its own."""

    tape: Tape
    axes: tuple[int, ...]
    shape: Shape  # of the results
    conclude: Callable[[list[Any], int], Sequence[Any]]  # from the tape's outputs and faults


class Node(NamedTuple):
    operation: str
    arguments: tuple[NodeId, ...]
    dtype: Any  # or the type of a Python number, which gives way in promotion; or None
    shape: Shape
    detail: Any = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def sources(self) -> list[NodeId]:
        return [argument for argument in self.arguments if argument != NO_NODE]


class Graph:
    def __init__(self) -> None:
        self.operations = array("B")
        self.arguments = array("i")  # of all the nodes, end to end
        self.starts = array("i", [0])
        self.dtypes: list[Any] = []
        self.shapes: list[Shape] = []
        self.details: list[Any] = []
        self.outputs: list[NodeId] = []

    def __len__(self) -> int:
        return len(self.operations)

    def __getitem__(self, node: NodeId) -> Node:
        return Node(
            OPERATIONS[self.operations[node]],
            tuple(self.arguments[self.starts[node] : self.starts[node + 1]]),  # type: ignore[arg-type]
            self.dtypes[node],
            self.shapes[node],
            self.details[node],
        )

    def __iter__(self) -> Iterator[tuple[NodeId, Node]]:
        return ((NodeId(i), self[NodeId(i)]) for i in range(len(self)))

    def add(self, node: Node) -> NodeId:
        if len(self.operations) == MAX_NODES:
            raise ValueError(f"a fused function may have at most {MAX_NODES:,} nodes")
        self.operations.append(CODES[node.operation])
        self.arguments.extend(node.arguments)
        self.starts.append(len(self.arguments))
        self.dtypes.append(node.dtype)
        self.shapes.append(node.shape)
        self.details.append(node.detail)
        return NodeId(len(self.operations) - 1)

    def rewritten(self, rule: Callable[["Graph", NodeId, Node], NodeId]) -> "Graph":
        """A new graph. The rule is given each node, with its old id and its new arguments."""
        graph = Graph()
        renamed = {NO_NODE: NO_NODE}
        for old, (operation, arguments, *rest) in self:
            node = Node(operation, tuple([renamed[each] for each in arguments]), *rest)
            renamed[old] = rule(graph, old, node)
        graph.outputs = [renamed[output] for output in self.outputs]
        return graph

    def verify(self) -> None:
        problems = [] if all(0 <= each < len(self) for each in self.outputs) else ["an output"]
        for number, node in self:
            if not all(0 <= source < number for source in node.sources):
                problems.append(f"the arguments of node {number}")
            elif node.operation in ELEMENTWISE and node.shape != self.common_shape(node.arguments):
                problems.append(f"the shape of node {number}")
            elif node.operation == "project" and self[node.arguments[0]].operation != "reduce":
                problems.append(f"the state of node {number}")
        if problems:
            raise AssertionError(f"the graph is wrong in {', '.join(problems)}")

    def common_shape(self, nodes: Sequence[NodeId]) -> Shape:
        shapes = [self.shapes[node] for node in nodes]
        ndim = max(map(len, shapes))
        common = []
        for lengths in zip(*((1,) * (ndim - len(shape)) + shape for shape in shapes), strict=True):
            others = set(lengths) - {1}
            if len(others) > 1:
                listed = " ".join(str(shape).replace(" ", "") for shape in shapes)
                raise ValueError(f"operands could not be broadcast together with shapes {listed} ")
            common.append(others.pop() if others else 1)
        return tuple(common)
