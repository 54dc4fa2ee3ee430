"""A compilation as Graphviz's DOT."""

from .nodes import Graph, Node, NodeId
from .schedule import Compilation, Sweep

COLORS = {"input": "#dbe9f6", "reduce": "#fde3c4", "constant": "#f0f0f0"}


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
            return f"{node.detail[0]} state, axes {node.detail[2]}"
        case "project":
            return "nan" * bool(graph.details[node.arguments[0]][1]) + str(node.detail[0])
        case "statistic":
            tape = node.detail.tape
            return ", ".join(tape.steps[i].detail[0] for i in tape.results())
    return node.operation


def quoted(*lines: str) -> str:
    """Graphviz also reads entities such as &amp; in a label."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;"}
    safe = ("".join(escapes.get(c, c if c.isprintable() else " ") for c in line) for line in lines)
    return '"' + "\\n".join(safe) + '"'


def box(graph: Graph, number: NodeId, name: str) -> str:
    node = graph[number]
    lines = [name_of(graph, node)]
    if node.dtype is not None and node.operation != "reduce":
        kind = getattr(node.dtype, "__name__", node.dtype)
        lines.append(f"{kind} {node.shape}" if node.shape else str(kind))
    border = " penwidth=2" if number in graph.outputs else ""
    color = COLORS.get(node.operation, "white")
    return f'{name} [label={quoted(*lines)} fillcolor="{color}"{border}];'


def to_dot(title: str, compilation: Compilation) -> str:
    """A node that several sweeps compute is drawn in each of their clusters."""
    graph = compilation.graph
    lines = [
        f"digraph {quoted(title)} {{",
        f'label={quoted(title)} labelloc=t fontname="Helvetica";',
        'node [shape=box style="rounded,filled" fontname="Helvetica" fontsize=11];',
    ]
    tiled = {node for sweep in compilation.sweeps for node in sweep.nodes}
    outside = [number for number, _ in graph if number not in tiled]
    lines += [box(graph, number, f"n{number}") for number in outside]
    names = {number: f"n{number}" for number in outside}
    edges = []
    large = 0
    for count, sweep in enumerate(compilation.sweeps):
        large += sweep.large
        names |= {number: f"s{count}n{number}" for number in sweep.nodes}
        lines += cluster(graph, sweep, count, f"sweep {large}" if sweep.large else "small", names)
        edges += [
            f"{names[source]} -> {names[number]};"
            for number in sweep.nodes
            for source in graph[number].sources
        ]
    edges += [f"{names[source]} -> n{n};" for n in outside for source in graph[n].sources]
    return "\n".join([*lines, *edges, "}"]) + "\n"


def cluster(
    graph: Graph, sweep: Sweep, count: int, title: str, names: dict[NodeId, str]
) -> list[str]:
    return [
        f"subgraph cluster_{count} {{",
        f'label={quoted(title)} labeljust=l style="rounded,dashed";',
        *(box(graph, number, names[number]) for number in sweep.nodes),
        "}",
    ]
