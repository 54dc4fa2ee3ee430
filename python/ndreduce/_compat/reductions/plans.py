"""The plan of one of NumPy's reductions, which may have an initial value or a given center."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ... import _native
from ..._core.dtypes import FLOAT64, Array, DType, native, real
from ..._core.faults import DIVIDED, GIVES_NAN
from ..._core.operand import Signature
from ..._core.table.lowering import lower
from ..._core.table.row import Statistic
from ..._core.table.values import distance, load_values, without_nan
from ..._core.tape import Instruction, Tape
from ..._ops.reduce.plans import CACHED_PLANS, Plan

HUGE = 2.0**969  # a center below this is too small to round any difference up to infinity
HALF = np.array(0.5)


def may_overflow(values: DType, center: Array) -> bool:
    """Whether a distance may. The values of a lazy or traced center are not known yet."""
    if real(values) != FLOAT64 or real(native(center.dtype)) != FLOAT64:
        return False
    if type(center) is not np.ndarray:
        return True
    _native.refuse_preparing()  # since the plan depends on these values
    return any(
        abs(end.reduce(part, None, initial=0)) >= HUGE
        for part in ((center.real, center.imag) if center.dtype.kind == "c" else (center,))
        for end in (np.fmin, np.fmax)
    )


def halved(tape: Tape, value: int, half: int) -> int:
    dtype = tape.dtype(value)
    if dtype.kind != "c":
        return tape.call(np.multiply, value, half)
    finite = tape.call(np.isfinite, value)  # a complex product would make NaN of an infinity
    safe = tape.add(Instruction("select", (finite, value, tape.cast(half, dtype)), dtype))
    product = tape.call(np.multiply, safe, half)
    return tape.add(Instruction("select", (finite, product, value), dtype))


def doubled(finish: Callable[..., Any] | None, *outputs: Any) -> Any:
    return 2 * (finish(*outputs) if finish else outputs[0])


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
    halving: bool = False,
) -> Plan:
    """Takes the values; then, if so planned, the mask, the initial value's parts and the center.

    With `halving` it takes HALF last, and works on half of each distance, which cannot overflow.
    """
    tape = Tape()
    values = load_values(tape, Signature(dtype, mask), skipna)._replace(condensed=True)
    if initial is not None:
        first = tape.input(real(initial))
        second = tape.input(real(initial)) if dtype.kind == "c" else None
        values = values._replace(initial=(first, second))
    if center is not None:
        values = without_nan(tape, values)
        ends = [values.data, tape.load(center)]
        if halving:
            half = tape.load(FLOAT64)
            ends = [halved(tape, end, half) for end in ends]
        values = values._replace(data=distance(tape, *ends))
    undefined = GIVES_NAN if skipna else DIVIDED
    statistic = lower(tape, row, values, result, projection=projection, undefined=undefined)
    if halving:
        statistic = statistic._replace(finish=partial(doubled, statistic.finish))
    return Plan(tape, [statistic], c_order=row.locates)
