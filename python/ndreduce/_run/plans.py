"""A plan is a compiled tape, with what turns the engine's outputs into statistics."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from operator import or_
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import FLOAT64, Array, DType, real
from .._core.faults import DIVIDED, GIVES_NAN
from .._core.lowering import Lowered, lower
from .._core.row import Statistic
from .._core.tape import Tape, assign_registers
from .._core.values import load_values, without_nan
from .blocks import BLOCKS, WHOLE_OUTPUTS, blocks, parts_in
from .centering import distance, doubled, halved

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
        arrays: tuple[Array, ...],
        axis: Any,
        keepdims: bool = False,
        parameter: float = 0,
        out: Array | None = None,
    ) -> tuple[list[Any], int]:
        """The statistics and their faults. `out` is used if it suits; the caller must look."""
        if out is not None and any(np.may_share_memory(out, array) for array in arrays):
            out = None
        if self.finishes and arrays[0].size > WHOLE_OUTPUTS:
            shape = arrays[0].shape
            axes = _native.reduced_axes(axis, len(shape))
            if arrays[0].size > WHOLE_OUTPUTS * math.prod(shape[i] for i in axes):
                return self.run_in_blocks(arrays, axes, keepdims, parameter, out)
        offered = (out,) if out is not None and self.writes_in_place else None
        outputs, faults, tape_faults = _native.sweep(
            self.program, arrays, axis, keepdims, parameter, offered, ()
        )
        return self.finish(outputs), reduce(or_, faults, tape_faults)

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
            if out is not None and (out.shape, out.dtype, len(self.statistics)) == (
                shape,
                dtype,
                1,
            ):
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
        return [result.dtype for result in conclude(self.run(samples, None)[0], 0)]

    def finish(self, outputs: Sequence[Any]) -> list[Any]:
        return [
            finish(*(outputs[place] for place in places)) if finish else outputs[places[0]]
            for places, finish in self.statistics
        ]


@lru_cache(CACHED_PLANS)
def plan_statistic(
    row: Statistic,
    dtype: DType,
    result: DType,
    skipna: bool = False,
    mask: DType | None = None,
    initial: DType | None = None,
    center: DType | None = None,
    projection: str | None = None,
    halves: bool = False,
) -> Plan:
    """Takes the values; then, if so planned, the mask, the initial value's parts and the center.

    With `halves` it takes HALF last, and works on half of each distance, which cannot overflow.
    """
    tape = Tape()
    values = load_values(tape, dtype, skipna, mask)
    if initial is not None:
        first = tape.input(real(initial))
        second = tape.input(real(initial)) if dtype.kind == "c" else None
        values = values._replace(initial=(first, second))
    if center is not None:
        values = without_nan(tape, values)
        ends = [values.data, tape.load(center)]
        if halves:
            half = tape.load(FLOAT64)
            ends = [halved(tape, end, half) for end in ends]
        values = values._replace(data=distance(tape, *ends))
    undefined = GIVES_NAN if skipna else DIVIDED
    statistic = lower(tape, row, values, result, projection=projection, undefined=undefined)
    if halves:
        statistic = statistic._replace(finish=partial(doubled, statistic.finish))
    return Plan(tape, [statistic], c_order=row.locates)
