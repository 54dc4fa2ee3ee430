"""A dataflow graph, in flat arrays. A node's arguments always come before it.

operation  arguments                 detail
input                                the argument's name
constant                             the value
python     Python numbers            the operator
view       array                     a function that rearranges it
cast, call, select, part             as on a tape (_core/tape.py)
statistic  parameter?, arrays        a Reduction
reduce     planes, where?, initial?  a State
project    a `reduce`, parameter?    as on a tape
conclude   `project`s                a Reduction
result     `statistic`, `conclude`   which of its results

An argument with a question mark may be NO_NODE.
"""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple, NewType

from .._core.dtypes import Shape
from .._core.tape import Reduce, Tape

NodeId = NewType("NodeId", int)  # from 0 to 2**31 - 1; only its graph knows what it means
NO_NODE = NodeId(-1)
MAX_NODES = 100_000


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
    keepdims: bool
    conclude: Callable[[list[Any], int], Sequence[Any]]  # from the tape's outputs and faults


class State(NamedTuple):
    reduce: Reduce  # with no initial value, which is an argument of the node
    axes: tuple[int, ...]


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


# As Node._make, without its Python frame: the passes make every node several times.
make_node: Callable[[tuple[Any, ...]], Node] = partial(tuple.__new__, Node)

# Given the new nodes so far, which it may add to, and a node with its old id and new arguments.
# Returns the node to add, or the id of one that stands for it.
Rule = Callable[[list[Node], NodeId, Node], Node | NodeId]


class Graph:
    def __init__(self, nodes: Sequence[Node] = (), outputs: Sequence[NodeId] = ()) -> None:
        check_size(len(nodes))
        operations, arguments, *columns = zip(*nodes, strict=True) if nodes else [()] * 5
        self.operations = array("B", map(CODES.__getitem__, operations))
        self.arguments = array("i", chain.from_iterable(arguments))  # of all the nodes, end to end
        self.starts = array("i", accumulate(map(len, arguments), initial=0))
        self.dtypes: list[Any] = [*columns[0]]
        self.shapes: list[Shape] = [*columns[1]]
        self.details: list[Any] = [*columns[2]]
        self.outputs = [*outputs]

    def __len__(self) -> int:
        return len(self.operations)

    def __getitem__(self, node: NodeId) -> Node:
        operation = OPERATIONS[self.operations[node]]
        arguments = tuple(self.arguments[self.starts[node] : self.starts[node + 1]])
        return make_node(
            (operation, arguments, self.dtypes[node], self.shapes[node], self.details[node])
        )

    def __iter__(self) -> Iterator[tuple[NodeId, Node]]:
        operations = map(OPERATIONS.__getitem__, self.operations)
        arguments = map(tuple(self.arguments).__getitem__, map(slice, self.starts, self.starts[1:]))
        fields = zip(operations, arguments, self.dtypes, self.shapes, self.details, strict=True)
        return enumerate(map(make_node, fields))  # type: ignore[return-value]

    def add(self, node: Node) -> NodeId:
        number = len(self.operations)
        check_size(number + 1)
        self.operations.append(CODES[node.operation])
        self.arguments.extend(node.arguments)
        self.starts.append(len(self.arguments))
        self.dtypes.append(node.dtype)
        self.shapes.append(node.shape)
        self.details.append(node.detail)
        return NodeId(number)

    def rewritten(self, rule: Rule) -> "Graph":
        """A new graph, of what the rule makes of each node."""
        nodes: list[Node] = []
        renamed: dict[int, Any] = {NO_NODE: NO_NODE}
        rename, moved = renamed.__getitem__, False
        for old, node in self:
            if moved and node.arguments:
                node = make_node((node[0], tuple(map(rename, node.arguments)), *node[2:]))
            new: Any = rule(nodes, old, node)
            if type(new) is Node:
                nodes.append(new)
                new = len(nodes) - 1
            renamed[old] = new
            moved = moved or new != old
        return Graph(nodes, [*map(rename, self.outputs)])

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
        return broadcast([self.shapes[node] for node in nodes])


def check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise ValueError(f"a fused function may have at most {MAX_NODES:,} nodes")


def broadcast(shapes: Sequence[Shape]) -> Shape:
    """As numpy.broadcast_shapes, but for any number of dimensions, and with a ufunc's error."""
    distinct = {*shapes} - {()}
    if len(distinct) <= 1:
        return distinct.pop() if distinct else ()
    ndim = max(map(len, shapes))
    common = []
    for lengths in zip(*((1,) * (ndim - len(shape)) + shape for shape in distinct), strict=True):
        others = set(lengths) - {1}
        if len(others) > 1:
            listed = " ".join(str(shape).replace(" ", "") for shape in shapes)
            raise ValueError(f"operands could not be broadcast together with shapes {listed} ")
        common.append(others.pop() if others else 1)
    return tuple(common)
