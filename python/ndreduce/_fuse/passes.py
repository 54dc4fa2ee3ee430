"""The pass manager. A pass is a function that changes a Compilation; PASSES lists them in order."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from .._core.table.sharing import serving
from .compilation import Compilation
from .host import function_of
from .nodes import ELEMENTWISE, NO_NODE, Graph, Node, NodeId, State, broadcast
from .schedule import assign_scratch, schedule


def lower(compilation: Compilation) -> None:
    """Replace each statistic by its tape: elementwise nodes, states, and their projections."""

    def rule(nodes: list[Node], _: NodeId, node: Node) -> Node:
        if node.operation != "statistic":
            return node
        reduction, (parameter, *arrays) = node.detail, node.arguments
        whole = broadcast([nodes[array].shape for array in arrays])
        made: list[NodeId] = []  # for each instruction
        for operation, sources, dtype, detail in reduction.tape.instructions:
            arguments = tuple([made[source] for source in sources])
            if operation == "load":
                made.append(arrays[detail])
                continue
            if operation == "reduce":
                where = arguments[detail.planes :] or (NO_NODE,)
                initial = NO_NODE if detail.initial is None else arrays[detail.initial]
                arguments = (*arguments[: detail.planes], *where, initial)
                shape, detail = whole, State(detail._replace(initial=None), reduction.axes)
            elif operation == "project":
                shape = tuple([n for axis, n in enumerate(whole) if axis not in reduction.axes])
                arguments = (*arguments, parameter)
            else:
                shape = broadcast([nodes[argument].shape for argument in arguments])
            made.append(NodeId(len(nodes)))
            nodes.append(Node(operation, arguments, dtype, shape, detail))
        projections = tuple([made[result] for result in reduction.tape.results()])
        return Node("conclude", projections, None, (), reduction)

    compilation.graph = compilation.graph.rewritten(rule)


def fold_constants(compilation: Compilation) -> None:
    """Compute now the numbers that depend on no argument."""

    def rule(nodes: list[Node], _: NodeId, node: Node) -> Node:
        if node.shape or (node.operation not in ELEMENTWISE and node.operation != "python"):
            return node
        values = [nodes[i].detail for i in node.arguments if nodes[i].operation == "constant"]
        if len(values) < len(node.arguments):
            return node
        value = function_of(node)(*values)
        return Node(
            "constant", (), node.dtype, (), value[()] if type(value) is np.ndarray else value
        )

    compilation.graph = compilation.graph.rewritten(rule)


# For each ufunc: the second operand that changes nothing, and whether it may also come first.
IDENTITIES: dict[np.ufunc, tuple[float, bool]] = {
    np.multiply: (1.0, True),
    np.true_divide: (1.0, False),
    np.add: (-0.0, True),  # +0 would change -0
    np.subtract: (0.0, False),
}
SIGN_BLIND = (np.square, np.absolute)


def simplify(compilation: Compilation) -> None:
    """Rewrites that keep every value exactly, signed zeros and infinities included."""

    def rule(nodes: list[Node], _: NodeId, node: Node) -> Node | NodeId:
        if node.operation != "call" or nodes[node.arguments[0]].dtype.kind not in "iuf":
            return node
        ufunc, first, last = node.detail[0], node.arguments[0], node.arguments[-1]
        if ufunc in IDENTITIES:
            identity, commutes = IDENTITIES[ufunc]
            if is_number(nodes[last], identity):
                return first
            if commutes and is_number(nodes[first], identity):
                return last
        if ufunc is np.multiply and first == last:
            ufunc, node = np.square, node._replace(arguments=(first,), detail=(np.square, 0))
        inner = nodes[first]
        if inner.operation == "call" and nodes[inner.arguments[0]].dtype == node.dtype:
            if ufunc is np.negative and inner.detail[0] is np.negative:
                return inner.arguments[0]
            signed = node.dtype.kind != "u"  # else -x wraps, and abs does not undo that
            if signed and ufunc in SIGN_BLIND and inner.detail[0] in (np.negative, np.absolute):
                return node._replace(arguments=inner.arguments)
        return node

    compilation.graph = compilation.graph.rewritten(rule)


def is_number(node: Node, number: float) -> bool:
    if node.operation != "constant" or node.shape or node.detail != number:
        return False
    return bool(node.detail.tobytes() == node.dtype.type(number).tobytes())


def share(compilation: Compilation) -> None:
    """Compute equal expressions once, and let a state serve all the statistics that it can."""
    graph = without_repeats(compilation.graph)
    alike: dict[Node, dict[str, NodeId]] = defaultdict(dict)  # states that differ only in reducer
    asked: dict[NodeId, set[str]] = defaultdict(set)
    for number, node in graph:
        if node.operation == "project":
            asked[node.arguments[0]].add(node.detail.statistic)
        if node.operation == "reduce":
            reduce, axes = node.detail
            key = node._replace(detail=State(reduce._replace(reducer=""), axes))
            alike[key][reduce.reducer] = number
    richer = {
        number: graph[states[other]]
        for states in alike.values()
        for reducer, number in states.items()
        if (other := serving(reducer, states)) != reducer
        and asked[number].issubset(compilation.projections(other))
    }
    if richer:
        graph = without_repeats(Graph([richer.get(i, node) for i, node in graph], graph.outputs))
    compilation.graph = graph


def without_repeats(graph: Graph) -> Graph:
    seen: dict[object, int] = {}

    def rule(nodes: list[Node], _: NodeId, node: Node) -> Node | NodeId:
        if node.operation in ("input", "conclude"):
            return node
        key = identity_of(node) if node.operation == "constant" else node
        number = seen.setdefault(key, len(nodes))
        return node if number == len(nodes) else NodeId(number)

    return graph.rewritten(rule)


def identity_of(constant: Node) -> object:
    """Equality will not do: 0.0 == -0.0, and 1 == True."""
    value = constant.detail
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape, value.tobytes()
    return type(value), value if isinstance(value, int) else np.array(value).tobytes()


def prune(compilation: Compilation) -> None:
    """Drop what no result needs. Inputs stay, since they are known by their order."""
    needed = {NO_NODE, *compilation.graph.outputs}
    for number, node in reversed([*compilation.graph]):
        if number in needed or node.operation == "input":
            needed.add(number)
            needed.update(node.arguments)
    if len(needed) <= len(compilation.graph):
        compilation.graph = compilation.graph.rewritten(
            lambda _, old, node: node if old in needed else NO_NODE
        )


PASSES: tuple[Callable[[Compilation], None], ...] = (
    lower,
    fold_constants,
    simplify,
    share,
    prune,
    schedule,
    assign_scratch,
)


def run_passes(compilation: Compilation, verify: bool) -> dict[str, Compilation]:
    """The compilation as each pass left it. Passes replace its fields, and never change them."""
    history = {}
    for run in PASSES:
        run(compilation)
        if verify:
            compilation.verify()
        history[run.__name__] = Compilation(compilation.graph, compilation.stages)
    return history
