"""Runs what the planner made: sweeps on the engine, and the small steps between them in NumPy."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _engine, _faults
from .graph.host import function_of
from .graph.nodes import NO_NODE, Graph, NodeId
from .graph.schedule import Compilation, Sweep

Stage = Callable[[list[Any]], None]  # reads and writes the values of the nodes


class Runner:
    def __init__(self, name: str, compilation: Compilation) -> None:
        graph = compilation.graph
        self.inputs = [number for number, node in graph if node.operation == "input"]
        self.constants = [
            node.detail if node.operation == "constant" else None for _, node in graph
        ]
        self.stages = [
            SweepStage(name, graph, stage) if isinstance(stage, Sweep) else host_stage(graph, stage)
            for stage in compilation.stages
        ]
        # Callers may change a result, so it must not be an argument, a constant or another result.
        self.outputs = [
            (output, is_borrowed(graph, output) or output in graph.outputs[:place])
            for place, output in enumerate(graph.outputs)
        ]

    def run(self, arguments: Sequence[Any]) -> list[Any]:
        values = self.constants.copy()
        for number, argument in zip(self.inputs, arguments, strict=True):
            values[number] = argument
        for stage in self.stages:
            stage(values)
        return [own(values[output]) if copy else values[output] for output, copy in self.outputs]


def is_borrowed(graph: Graph, output: NodeId) -> bool:
    return graph[output].operation in ("input", "constant", "part")


def own(value: Any) -> Any:
    return np.array(value) if isinstance(value, np.ndarray) else value


def host_stage(graph: Graph, number: NodeId) -> Stage:
    function, arguments = function_of(graph[number]), graph[number].arguments

    def run(values: list[Any]) -> None:
        values[number] = function(*[values[argument] for argument in arguments])

    return run


class SweepStage:
    def __init__(self, name: str, graph: Graph, sweep: Sweep) -> None:
        self.name, self.sweep = name, sweep
        dtypes = [graph.dtypes[array] for array in sweep.arrays]
        self.program = _engine.Program(dtypes, sweep.steps, sweep.registers)
        results = [graph[result] for result in sweep.results]
        self.projected = [node.operation == "project" for node in results]
        self.ddof = [
            node.arguments[1] if node.operation == "project" else NO_NODE for node in results
        ]

    def __call__(self, values: list[Any]) -> None:
        sweep = self.sweep
        outputs, faults, tape_faults = self.program.run(
            tuple([np.asarray(values[array]) for array in sweep.arrays]),
            sweep.axes,
            False,
            [0 if option == NO_NODE else values[option] for option in self.ddof],
            None,
            tuple([np.asarray(values[scalar]) for scalar in sweep.scalars]),
        )
        if tape_faults:
            _faults.report_elementwise(self.name, tape_faults)
        for i, result in enumerate(sweep.results):
            values[result] = (outputs[i], faults[i]) if self.projected[i] else outputs[i]
