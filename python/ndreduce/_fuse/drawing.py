"""A compilation as Graphviz's DOT."""

from collections.abc import Sequence

from .._core.table.statistics import BY_PROJECTION
from .compilation import Compilation
from .nodes import Graph, Node, NodeId

COLORS = {"input": "#dbe9f6", "reduce": "#fde3c4", "project": "#fef4e6", "constant": "#f0f0f0"}


def name_of(graph: Graph, node: Node) -> str:
    match node.operation:
        case "input":
            return str(node.detail)
        case "constant":
            return "constant" if node.shape else str(node.detail)
        case "call":
            return str(node.detail[0].__name__)
        case "python":
            return str(node.detail.__name__)
        case "part":
            return "imag" if node.detail else "real"
        case "reduce":
            return f"{node.detail.reduce.reducer.replace('_', ' ')} state"
        case "project":
            skipna = graph.details[node.arguments[0]].reduce.skipna
            row = BY_PROJECTION.get(node.detail.statistic)  # a total weight has none, nor a pair
            return "nan" * bool(skipna) + (row.name if row else str(node.detail.statistic))
        case "view" | "result":
            return name_of(graph, graph[node.arguments[0]])
        case "conclude":
            names = dict.fromkeys(name_of(graph, graph[each]) for each in node.arguments)
            return f"[{', '.join(names)}]" if len(names) > 1 else next(iter(names))
    return node.operation


def quoted(*lines: str) -> str:
    """Graphviz also reads entities such as &amp; in a label."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;"}
    safe = ("".join(escapes.get(c, c if c.isprintable() else " ") for c in line) for line in lines)
    return '"' + "\\n".join(safe) + '"'


def stand_ins(graph: Graph) -> dict[NodeId, NodeId]:
    """The box for each node. One that only hands a value on is drawn as its source."""
    boxes: dict[NodeId, NodeId] = {}
    for number, node in graph:
        hands_on = node.operation in ("view", "result", "conclude") and len(node.arguments) == 1
        boxes[number] = boxes[node.arguments[0]] if hands_on else number
    return boxes


def box(graph: Graph, number: NodeId, name: str, returned: bool) -> str:
    node = graph[number]
    lines = [name_of(graph, node)]
    if node.operation == "reduce":
        lines.append(f"axes {node.detail.axes}")
    elif node.dtype is not None:
        kind = getattr(node.dtype, "__name__", node.dtype)
        lines.append(f"{kind} {node.shape}" if node.shape else str(kind))
    color = COLORS.get(node.operation, "white")
    return f'{name} [label={quoted(*lines)} fillcolor="{color}"{" penwidth=2.5" * returned}];'


def to_dot(title: str, compilation: Compilation) -> str:
    """A node that several sweeps compute is drawn in each of their clusters."""
    graph = compilation.graph
    boxes = stand_ins(graph)
    returned = {boxes[output] for output in graph.outputs}
    names = {number: f"n{number}" for number in boxes.values()}
    swept = {node for sweep in compilation.sweeps for node in (*sweep.nodes, *sweep.results)}
    outside = [number for number in names if number not in swept]

    def draw(numbers: Sequence[NodeId]) -> list[str]:
        return [box(graph, number, names[number], number in returned) for number in numbers]

    def arrows(numbers: Sequence[NodeId]) -> list[str]:
        return [f"{names[boxes[i]]} -> {names[n]};" for n in numbers for i in graph[n].sources]

    lines = [
        f"digraph {quoted(title)} {{",
        f'label={quoted(title)} labelloc=t fontname="Helvetica" ranksep=0.3;',
        'node [shape=box style="rounded,filled" fontname="Helvetica" fontsize=11];',
        'edge [color="#555555" arrowsize=0.7];',
        *draw(outside),
    ]
    large = 0
    for count, sweep in enumerate(compilation.sweeps):
        large += sweep.large
        label = f"sweep {large}" if sweep.large else "small sweep"
        members = sorted({*sweep.nodes, *sweep.results})
        names |= {number: f"s{count}n{number}" for number in members}
        lines += [
            f"subgraph cluster_{count} {{",
            f'label="{label}" labeljust=l fontsize=12 style="rounded,dashed" color="#888888";',
            *draw(members),
            "}",
            *arrows(members),
        ]
    return "\n".join([*lines, *arrows(outside), "}"]) + "\n"
