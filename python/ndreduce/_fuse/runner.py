"""Where the planner meets the engine: it records reductions, and runs the stages of a plan."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, cast

import numpy as np

from .. import _native
from .._core.domains import Axes
from .._core.lazy import is_traced
from .._core.operand import Operand
from .._ops.reduce.plans import Reducing
from .._ops.reports import report_elementwise
from .compilation import Compilation, Sweep
from .host import function_of
from .nodes import NO_NODE, Graph, NodeId, Reduction, broadcast
from .passes import run_passes
from .tracing.tracer import Tracer

Stage = Callable[[list[Any]], None]  # reads and writes the values of the nodes


class Runner:
    def __init__(self, name: str, compilation: Compilation) -> None:
        graph = compilation.graph
        self.inputs = [number for number, node in graph if node.operation == "input"]
        self.constants: list[Any] = [None] * len(graph)
        for number, node in graph:
            if node.operation == "constant":  # the engine takes arrays, so convert them once
                keep = type(node.dtype) is type or number in graph.outputs
                self.constants[number] = node.detail if keep else np.asarray(node.detail)
        self.stages = [
            sweep_stage(name, graph, stage)
            if isinstance(stage, Sweep)
            else host_stage(graph, stage)
            for stage in compilation.stages
        ]
        self.outputs = getter(graph.outputs)
        self.borrowed = borrowed(compilation)

    def run(self, arguments: Sequence[Any]) -> list[Any]:
        values = self.constants.copy()
        for place, number in enumerate(self.inputs):
            values[number] = arguments[place]
        for stage in self.stages:
            stage(values)
        results = [*self.outputs(values)]
        for place in self.borrowed:
            if isinstance(results[place], np.ndarray):
                results[place] = np.array(results[place])
        return results


def planned(graph: Graph) -> dict[str, Compilation]:
    """The compilation after each pass. A debug build verifies them all."""
    compilation = Compilation(graph, projections=_native.projections)
    build = _native.BUILD["mode"]
    return run_passes(compilation, verify=build == "debug")


def getter(numbers: Sequence[NodeId]) -> Callable[[list[Any]], Sequence[Any]]:
    """As itemgetter, but it gives a sequence however few the numbers are."""
    if len(numbers) > 1:
        return itemgetter(*numbers)
    return itemgetter(slice(numbers[0], numbers[0] + 1) if numbers else slice(0))


def borrowed(compilation: Compilation) -> list[int]:
    """The results to copy: callers may change one, so it must not share memory with anything."""
    graph = compilation.graph
    stored = {result for sweep in compilation.sweeps for result in sweep.results}
    owners: dict[NodeId, NodeId] = {}  # the first statistic that returns each projection
    places, seen = [], set()
    for place, output in enumerate(graph.outputs):
        node = graph[output]
        shared = node.operation in ("input", "constant", "part", "view") and output not in stored
        if node.operation == "result":
            (statistic,) = node.arguments
            users = {owners.setdefault(each, statistic) for each in graph[statistic].arguments}
            shared = users != {statistic}
        if shared or output in seen:
            places.append(place)
        seen.add(output)
    return places


def host_stage(graph: Graph, number: NodeId) -> Stage:
    node = graph[number]
    function, arguments = function_of(node), getter(node.arguments)

    def run(values: list[Any]) -> None:
        values[number] = function(*arguments(values))

    return run


def program_of(graph: Graph, sweep: Sweep) -> _native.Program:
    dtypes = [graph.dtypes[array] for array in sweep.arrays]
    return _native.compile_tape(dtypes, sweep.instructions, sweep.registers)


def sweep_stage(name: str, graph: Graph, sweep: Sweep) -> Stage:
    program, axes = program_of(graph, sweep), sweep.axes
    arrays, scalars = getter(sweep.arrays), getter(sweep.scalars)
    nodes = [graph[result] for result in sweep.results]
    results = [(i, sweep.results[i], node.operation == "project") for i, node in enumerate(nodes)]
    options = [node.arguments[1] if node.operation == "project" else NO_NODE for node in nodes]
    has_options = any(option != NO_NODE for option in options)
    narrow = graph.common_shape(sweep.arrays) != sweep.shape  # as when it only adds up weights

    def run(values: list[Any]) -> None:
        inputs = tuple(map(np.asarray, arrays(values)))
        if narrow:
            inputs = (np.broadcast_to(inputs[0], sweep.shape), *inputs[1:])
        parameter = (
            [0 if each == NO_NODE else values[each] for each in options] if has_options else 0
        )
        outputs, faults, tape_faults = _native.sweep(
            program, inputs, axes, False, parameter, None, tuple(map(np.asarray, scalars(values)))
        )
        if tape_faults:
            report_elementwise(name, tape_faults)
        for i, result, projected in results:
            values[result] = (outputs[i], faults[i]) if projected else outputs[i]

    return run


def record(step: Reducing, operand: Operand, axes: Axes) -> list[Tracer]:
    """Adds a reduction of traced values to their trace."""
    (plan, conclude, ddof), arrays = step, operand.arrays()
    whole = broadcast([array.shape for array in arrays])
    reduced, keepdims = _native.reduced_axes(axes.axis, len(whole)), bool(axes.keepdims)
    shape = [1 if i in reduced else n for i, n in enumerate(whole) if keepdims or i not in reduced]
    reduction = Reduction(
        plan.tape,
        reduced,
        tuple(shape),
        keepdims,
        partial(plan.concluded, conclude),
    )
    tracer = cast(Tracer, next(filter(is_traced, (*arrays, ddof))))
    return tracer._trace.statistic(reduction, arrays, ddof, plan.result_dtypes(conclude))
