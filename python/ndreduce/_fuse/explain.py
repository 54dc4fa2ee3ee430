"""The plan of a fused function, as `explain` returns it."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence

from . import drawing
from .compilation import Compilation, Sweep
from .nodes import Graph, NodeId

LISTED = 8  # names in a line


class Plan:
    """How a fused function runs on some arguments, as its `explain` gives it.

    Print it for a description. A notebook draws it, if Graphviz is installed.

    Attributes
    ----------
    sweeps : tuple of str
        A description of each read of the full-size inputs.
    passes : tuple of str
        The names of the planner's passes, in their order.

    Examples
    --------
    >>> plan = nr.fuse(lambda x: abs(x - x.mean()).max()).explain(np.ones(100_000))
    >>> len(plan.sweeps), plan.passes[0]
    (2, 'lower')
    """

    def __init__(
        self, name: str, history: Mapping[str, Compilation], scratch: Sequence[int]
    ) -> None:
        """`scratch` has the bytes of each sweep's tiles."""
        self._name, self._history = name, history
        self.passes = tuple(history)
        final = history[self.passes[-1]]
        large = [pair for pair in zip(final.sweeps, scratch, strict=True) if pair[0].large]
        self.sweeps = tuple(
            describe_sweep(final.graph, sweep, size, [earlier for earlier, _ in large[:number]])
            for number, (sweep, size) in enumerate(large)
        )

    def __repr__(self) -> str:
        count = len(self.sweeps)
        return "\n".join([f"{self._name}: {count} sweep{'s' * (count != 1)}", *self.sweeps])

    def to_dot(self, after: str | None = None) -> str:
        """The graph of the plan, for Graphviz to draw.

        Parameters
        ----------
        after : str, optional
            One of `passes`, for the graph that it left. By default, the final graph.

        Returns
        -------
        str
            The graph in the DOT language.

        Examples
        --------
        >>> plan = nr.fuse(lambda x: (x * x).sum()).explain(np.ones(100_000))
        >>> plan.to_dot().split()[0]
        'digraph'
        """
        if after is not None and after not in self.passes:
            raise ValueError(f"after is {after!r}; the passes are {', '.join(self.passes)}")
        title = self._name if after is None else f"{self._name}, after {after}"
        return drawing.to_dot(title, self._history[after or self.passes[-1]])

    def _repr_svg_(self) -> str | None:
        dot = shutil.which("dot")
        if dot is None:
            return None
        try:
            return subprocess.check_output(
                [dot, "-Tsvg"], input=self.to_dot(), encoding="utf-8", timeout=10
            )
        except (OSError, subprocess.SubprocessError):
            return None


def describe_sweep(graph: Graph, sweep: Sweep, scratch: int, earlier: Sequence[Sweep]) -> str:
    read = sum(graph[array].size * graph[array].dtype.itemsize for array in sweep.arrays)
    over = f", reducing axes {sweep.axes}" if sweep.axes else ""
    states = sum(each.operation == "reduce" for each in sweep.instructions)
    beside = f", and {states} state{'s' * (states != 1)} for each column" * (states > 0)
    lines = [
        f"sweep {len(earlier) + 1}: shape {sweep.shape}{over}",
        f"  reads    {listed(graph, sorted(sweep.arrays))} ({read:,} bytes)",
        f"  makes    {listed(graph, sweep.results)}",
        f"  scratch  {scratch:,} bytes of tiles for each thread{beside}",
    ]
    if earlier:
        lines.append(f"  because  {reason(graph, sweep, earlier)}")
    return "\n".join(lines)


def listed(graph: Graph, nodes: Sequence[NodeId]) -> str:
    names = [drawing.name_of(graph, graph[node]) for node in nodes[:LISTED]]
    return ", ".join(names) + (f" and {len(nodes) - LISTED} more" if len(nodes) > LISTED else "")


def reason(graph: Graph, sweep: Sweep, earlier: Sequence[Sweep]) -> str:
    """Why this is not part of an earlier sweep."""
    needed, pending = set(), [*sweep.arrays, *sweep.scalars]
    while pending:
        number = pending.pop()
        if number not in needed:
            needed.add(number)
            pending += graph[number].sources
    for count in range(len(earlier), 0, -1):
        if results := [result for result in earlier[count - 1].results if result in needed]:
            return f"it needs the {listed(graph, results)} of sweep {count}"
    if all(other.shape != sweep.shape for other in earlier):
        return "it has another shape"
    if all((other.shape, other.axes) != (sweep.shape, sweep.axes) for other in earlier):
        return "it reduces other axes"
    return "one sweep cannot take more arrays"
