"""A plan is a compiled tape, with what turns the engine's outputs into statistics."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ... import _native
from ..._core.domains import Axes
from ..._core.dtypes import Array, DType
from ..._core.operand import Operand
from ..._core.table.lowering import Lowered
from ..._core.tape import Tape, assign_registers
from .blocks import BLOCKS, WHOLE_OUTPUTS, blocks, parts_in

CACHED_PLANS = 1024

# From a plan's results and faults to what the caller gets. It must pickle.
Conclusion = Callable[[list[Any], int], Sequence[Any]]


def compile_tape(tape: Tape, c_order: bool = False) -> _native.Program:
    registers = assign_registers(tape.instructions)
    return _native.compile_tape(tape.inputs, tape.instructions, registers, c_order)


class Plan:
    def __init__(self, tape: Tape, statistics: Sequence[Lowered], c_order: bool = False) -> None:
        self.tape, self.recipe = tape, (tape, statistics, c_order)
        self.program = compile_tape(tape, c_order)
        place = tape.results().index
        self.statistics = [([*map(place, each.projections)], each.finish) for each in statistics]
        self.finishes = any(each.finish for each in statistics)
        self.writes_in_place = len(statistics) == 1 and not self.finishes

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, self.recipe

    def run(
        self,
        conclude: Conclusion,
        arrays: tuple[Array, ...],
        axis: Any,
        keepdims: bool = False,
        parameter: float = 0,
        out: Array | None = None,
    ) -> Sequence[Any]:
        """`out` is used if it suits; the caller must look."""
        if out is not None and any(np.may_share_memory(out, array) for array in arrays):
            out = None
        if self.finishes and arrays[0].size > WHOLE_OUTPUTS:
            shape = arrays[0].shape
            axes = _native.reduced_axes(axis, len(shape))
            if arrays[0].size > WHOLE_OUTPUTS * math.prod(shape[i] for i in axes):
                return conclude(*self.run_in_blocks(arrays, axes, keepdims, parameter, out))
        offered, ending = out if self.writes_in_place else None, partial(self.concluded, conclude)
        return _native.launch_sweep(
            self.program, arrays, axis, keepdims, parameter, offered, ending
        )

    def concluded(self, conclude: Conclusion, outputs: list[Any], faults: int) -> Sequence[Any]:
        return conclude(self.finish(outputs), faults)

    def run_in_blocks(
        self,
        arrays: tuple[Array, ...],
        axes: tuple[int, ...],
        keepdims: bool,
        parameter: float,
        out: Array | None,
    ) -> tuple[list[Any], int]:
        """The inputs alone decide the blocks, so neither threads nor `out` change a bit."""
        whole = arrays[0].shape
        shown = [i for i in range(len(whole)) if keepdims or i not in axes]
        shape = tuple(1 if i in axes else whole[i] for i in shown)
        corner = parts_in((slice(2),) * len(whole), arrays)  # enough to show the results' layout
        layout = _native.sweep(self.program, corner, axes, keepdims, parameter, None, ())[0][0]
        inner_first = [i for _, i in sorted(zip(layout.strides, shown, strict=True))]

        def allocate(dtype: DType) -> Array:
            alone = len(self.statistics) == 1
            if out is not None and alone and (out.shape, out.dtype) == (shape, dtype):
                return out
            return np.empty_like(layout, dtype, shape=shape)

        results: list[Any] = []
        faults = 0
        most = math.ceil(math.prod(shape) / BLOCKS)
        for block in blocks(whole, [i for i in inner_first if i not in axes], most):
            outputs, found, tape_faults = _native.sweep(
                self.program, parts_in(block, arrays), axes, keepdims, parameter, None, ()
            )
            parts = self.finish(outputs)
            results = results or [allocate(part.dtype) for part in parts]
            for result, part in zip(results, parts, strict=True):
                result[tuple(block[i] for i in shown)] = part
            faults = reduce(or_, found, faults | tape_faults)
        return results, faults

    def result_dtypes(self, conclude: Conclusion) -> list[DType]:
        samples = tuple(np.ones((), dtype) for dtype in self.tape.inputs)
        results = self.run(lambda results, _: conclude(results, 0), samples, None)
        return [result.dtype for result in results]

    def finish(self, outputs: Sequence[Any]) -> list[Any]:
        return [
            finish(*(outputs[place] for place in places)) if finish else outputs[places[0]]
            for places, finish in self.statistics
        ]


class Reducing(NamedTuple):
    """The step that runs reducers, in one read."""

    plan: Plan
    conclude: Conclusion
    ddof: Any = 0  # the parameter of the projections, which may be traced


def reduce_axes(
    step: Reducing, operand: Operand, axes: Axes, out: Array | None = None
) -> Sequence[Any]:
    return step.plan.run(step.conclude, operand.arrays(), *axes, step.ddof, out)
