"""The pass manager. A pass is a function that changes a Compilation; PASSES lists them in order."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._statistics import RICHER
from .host import function_of
from .nodes import ELEMENTWISE, NO_NODE, Graph, Node, NodeId
from .schedule import Compilation, assign_scratch, schedule


def lower(compilation: Compilation) -> None:
    """Replace each statistic by its tape: elementwise steps, states, and their projections."""

    def rule(graph: Graph, _: NodeId, node: Node) -> NodeId:
        if node.operation != "statistic":
            return graph.add(node)
        reduction, (ddof, *arrays) = node.detail, node.arguments
        nodes: list[NodeId] = []
        for operation, steps, dtype, detail in reduction.tape.steps:
            arguments = tuple(nodes[step] for step in steps)
            if operation == "load":
                nodes.append(arrays[detail])
                continue
            if operation == "reduce":
                reducer, skipna, initial = detail
                shape, detail = graph.shapes[arrays[0]], (reducer, skipna, reduction.axes)
                where = arguments[1] if len(arguments) > 1 else NO_NODE
                arguments = (arguments[0], where, NO_NODE if initial is None else arrays[initial])
            elif operation == "project":
                whole = graph.shapes[arguments[0]]
                shape = tuple(n for axis, n in enumerate(whole) if axis not in reduction.axes)
                arguments = (*arguments, ddof)
            else:
                shape = graph.common_shape(arguments)
            nodes.append(graph.add(Node(operation, arguments, dtype, shape, detail)))
        projections = tuple(nodes[step] for step in reduction.tape.results())
        return graph.add(Node("conclude", projections, None, (), reduction))

    compilation.graph = compilation.graph.rewritten(rule)


def fold_constants(compilation: Compilation) -> None:
    """Compute now the numbers that depend on no argument."""

    def rule(graph: Graph, _: NodeId, node: Node) -> NodeId:
        if node.operation in ELEMENTWISE and not node.shape:
            arguments = [graph[argument] for argument in node.arguments]
            if all(argument.operation == "constant" for argument in arguments):
                value = function_of(node)(*(argument.detail for argument in arguments))
                return graph.add(Node("constant", (), node.dtype, (), value[()]))
        return graph.add(node)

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

    def rule(graph: Graph, _: NodeId, node: Node) -> NodeId:
        if node.operation != "call" or graph.dtypes[node.arguments[0]].kind not in "iuf":
            return graph.add(node)
        ufunc, first, last = node.detail[0], node.arguments[0], node.arguments[-1]
        if ufunc in IDENTITIES:
            identity, commutes = IDENTITIES[ufunc]
            for kept, other in ((first, last), (last, first))[: 1 + commutes]:
                if is_number(graph[other], identity):
                    return kept
        if ufunc is np.multiply and first == last:
            ufunc, node = np.square, node._replace(arguments=(first,), detail=(np.square, 0))
        inner = graph[first]
        if inner.operation == "call" and graph.dtypes[inner.arguments[0]] == node.dtype:
            if ufunc is np.negative and inner.detail[0] is np.negative:
                return inner.arguments[0]
            if ufunc in SIGN_BLIND and inner.detail[0] in (np.negative, np.absolute):
                node = node._replace(arguments=inner.arguments)
        return graph.add(node)

    compilation.graph = compilation.graph.rewritten(rule)


def is_number(node: Node, number: float) -> bool:
    if node.operation != "constant" or node.shape:
        return False
    return bool(node.detail.tobytes() == node.dtype.type(number).tobytes())


def share(compilation: Compilation) -> None:
    """Compute equal expressions once, and let a state serve all the statistics that it can."""
    seen: dict[object, NodeId] = {}

    def unique(graph: Graph, old: NodeId, node: Node) -> NodeId:
        key = identity_of(old, node)
        if key not in seen:
            seen[key] = graph.add(node)
        return seen[key]

    graph = compilation.graph.rewritten(unique)
    states = {(node.arguments, node.detail) for _, node in graph if node.operation == "reduce"}
    seen.clear()

    def richest(graph: Graph, old: NodeId, node: Node) -> NodeId:
        if node.operation == "reduce":
            richer = (RICHER.get(node.detail[0]), *node.detail[1:])
            if (shared[old].arguments, richer) in states:
                node = node._replace(detail=richer)
        return unique(graph, old, node)

    shared = graph
    compilation.graph = graph.rewritten(richest)


def identity_of(number: NodeId, node: Node) -> object:
    detail: Any = node.detail
    if node.operation in ("input", "conclude") or (node.operation == "constant" and node.shape):
        return number
    if node.operation == "constant":  # 0.0 == -0.0, and 1 == True
        detail = detail.tobytes() if isinstance(detail, np.generic) else repr(detail)
    return node.operation, node.arguments, type(node.dtype), node.dtype, detail


def prune(compilation: Compilation) -> None:
    """Drop what no result needs. Inputs stay, since they are known by their order."""
    needed = set(compilation.graph.outputs)
    for number, node in reversed([*compilation.graph]):
        if number in needed or node.operation == "input":
            needed.update((number, *node.sources))
    compilation.graph = compilation.graph.rewritten(
        lambda graph, old, node: graph.add(node) if old in needed else NO_NODE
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


def run_passes(graph: Graph, verify: bool) -> dict[str, Compilation]:
    """The compilation as each pass left it. Passes replace its fields, and never change them."""
    compilation = Compilation(graph)
    history = {}
    for step in PASSES:
        step(compilation)
        if verify:
            compilation.verify()
        history[step.__name__] = Compilation(compilation.graph, compilation.stages)
    return history
