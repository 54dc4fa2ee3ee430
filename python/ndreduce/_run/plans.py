"""A plan is a compiled tape, with what turns the engine's outputs into statistics."""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from operator import or_
from typing import Any

import numpy as np

from .. import _native
from .._core.dtypes import Array, DType, real, widest
from .._core.faults import DIVIDED, GIVES_NAN
from .._core.lowering import Lowered, lower
from .._core.row import Statistic
from .._core.tape import Tape, assign_registers
from .._core.values import load_values, without_nan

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
        self.writes_in_place = len(statistics) == 1 and statistics[0].finish is None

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
        offered = None
        if out is not None and self.writes_in_place:
            offered = None if any(np.may_share_memory(out, a) for a in arrays) else (out,)
        outputs, faults, tape_faults = _native.sweep(
            self.program, arrays, axis, keepdims, parameter, offered, ()
        )
        return self.finish(outputs), reduce(or_, faults, tape_faults)

    def result_dtypes(self, conclude: Conclusion) -> list[DType]:
        samples = tuple(np.ones((), dtype) for dtype in self.tape.inputs)
        return [result.dtype for result in conclude(self.run(samples, None)[0], 0)]

    def finish(self, outputs: Sequence[Any]) -> list[Any]:
        return [
            finish(*(outputs[place] for place in places)) if finish else outputs[places[0]]
            for places, finish in self.statistics
        ]


def distance(tape: Tape, x: int, center: int) -> int:
    """The difference, or its negative. That of integers is exact."""
    common = np.result_type(tape.dtype(x), tape.dtype(center))
    if common.kind not in "iu" or common.itemsize < 8:
        return tape.call(np.subtract, tape.cast(x, widest(common)), center)
    ends = (tape.call(end, x, center) for end in (np.maximum, np.minimum))
    return tape.cast(tape.call(np.subtract, *ends), np.dtype(np.uint64))


@lru_cache(CACHED_PLANS)
def plan_statistic(
    row: Statistic,
    dtype: DType,
    result: DType,
    skipna: bool = False,
    masked: bool = False,
    initial: DType | None = None,
    center: DType | None = None,
    projection: str | None = None,
) -> Plan:
    """Takes the values; then, if so planned, the mask, the initial value's parts and the center."""
    tape = Tape()
    values = load_values(tape, dtype, skipna, masked)
    if initial is not None:
        first = tape.input(real(initial))
        second = tape.input(real(initial)) if dtype.kind == "c" else None
        values = values._replace(initial=(first, second))
    if center is not None:
        values = without_nan(tape, values)
        values = values._replace(data=distance(tape, values.data, tape.load(center)))
    undefined = GIVES_NAN if skipna else DIVIDED
    statistic = lower(tape, row, values, result, projection=projection, undefined=undefined)
    return Plan(tape, [statistic], c_order=row.locates)
