"""From a row of the table to instructions on a tape."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ..dtypes import FLOAT64, DType
from ..faults import DIVIDED, GIVES_NAN, PART_OF_A_SUM
from ..tape import Instruction, Project, Reduce, Tape
from .row import Derived, Statistic
from .statistics import WEIGHTED
from .values import Values, part, planes_of, without_weightless


class Lowered(NamedTuple):
    projections: tuple[int, ...]
    finish: Callable[..., Any] | None = None  # makes one result of several


def lower(
    tape: Tape,
    row: Statistic,
    values: Values,
    result: DType,
    *,
    reducer: str | None = None,
    projection: str | None = None,
    parameter: float | None = None,
    undefined: int | None = None,
) -> Lowered:
    """Write the instructions of a statistic.

    By default the reducer, the projection and the reducer's parameter are the row's own, and
    `undefined` is as NumPy has it.
    """
    if isinstance(row.kernel, Derived):  # as NumPy's ptp is, whose parts have its own dtype
        parts = (lower(tape, each, values, result).projections[0] for each in row.kernel.parts)
        return Lowered(tuple(parts), row.kernel.finish)
    if values.weights is None:
        row = row.unweighted or row
    if undefined is None:
        undefined = GIVES_NAN if values.skipna and tape.dtype(values.data).kind in "fc" else DIVIDED
    if parameter is None:
        parameter = row.parameter.default if row.parameter and row.parameter.of_reducer else 0
    reducer = reducer or row.reducer_for(result)
    if projection is None or reducer == row.wrapped:  # integers have no signed zero
        projection = row.projection or row.name
    if values.weights is not None and row.weighted:
        reducer = WEIGHTED[reducer]
        values = values._replace(others=(*values.others, values.weights))
    else:
        values = without_weightless(tape, values)

    def write(values: Values, result: DType, undefined: int) -> int:
        planes = planes_of(tape, values)
        arguments = planes if values.where is None else (*planes, values.where)
        detail = Reduce(reducer, values.skipna, values.initial[0], float(parameter), len(planes))
        state = tape.add(Instruction("reduce", arguments, tape.dtype(planes[0]), detail))
        return tape.add(Instruction("project", (state,), result, Project(projection, undefined)))

    if row.prepare:
        values = row.prepare(tape, values)
    if row.absorb and values.weights is not None:
        values = row.absorb(tape, values)
    if row.from_parts is None or tape.dtype(values.data).kind != "c":
        return Lowered((write(values, result, undefined),))
    halves = (write(part(tape, values, i), FLOAT64, undefined or PART_OF_A_SUM) for i in (0, 1))
    return Lowered(tuple(halves), partial(row.from_parts, dtype=result))
