"""The plan of several rows that have reducers, in which a slice with no values is no fault."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ... import _native
from ..._core.domains import Axes
from ..._core.dtypes import BOOL, FLOAT32, INDEX
from ..._core.faults import GIVES_NAN
from ..._core.operand import Operand, Signature
from ..._core.table.lowering import lower
from ..._core.table.operation import Operation, Part, parts_of
from ..._core.table.sharing import shared_reducers
from ..._core.table.statistics import ANY, COUNT
from ..._core.table.values import bad_weights, load_values
from ..._core.tape import Tape
from ..reports import report_arithmetic
from .plans import CACHED_PLANS, Plan, Reducing, reduce_axes

BAD_WEIGHTS = "weights must be finite and not negative"
COUNTED = Part(COUNT, INDEX)


@lru_cache(CACHED_PLANS)
def plan_parts(
    parts: tuple[Part, ...],
    signature: Signature,
    skipna: bool,
    reducers: tuple[str, ...] = (),
    grouped: bool = False,
) -> Plan:
    """`reducers` prescribes one for each part."""
    tape = Tape()
    values = load_values(tape, signature, skipna)._replace(condensed=not grouped)
    if signature.values == np.float16:  # or each reducer would widen them for itself
        values = values._replace(data=tape.cast(values.data, FLOAT32))
    chosen = reducers or shared_reducers(parts, signature, _native.projections)
    statistics = [
        lower(tape, row, values, dtype, reducer=reducer, undefined=GIVES_NAN)
        for (row, dtype), reducer in zip(parts, chosen, strict=True)
    ]
    if signature.unchecked and values.weights is not None:
        statistics.append(lower(tape, ANY, bad_weights(tape, values.weights), BOOL))
    return Plan(tape, statistics)


def reducing(
    parts: tuple[Part, ...], operation: Operation, signature: Signature, grouped: bool = False
) -> Reducing:
    least = operation.min_count if signature.partner is None else 0
    planned = with_count(parts) if least else parts
    plan = plan_parts(planned, signature, operation.skipna, grouped=grouped)
    count_place = planned.index(COUNTED) if least else 0
    conclusion = Concluding(len(parts), count_place, least, signature.unchecked)
    return Reducing(plan, conclusion, operation.ddof)


def with_count(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    return parts if COUNTED in parts else (*parts, COUNTED)


@dataclass(frozen=True)
class Concluding:
    """Gives NaN to the floating results of slices that have too few values."""

    wanted: int  # the first so many results
    count_place: int  # among the results, if there is a `min_count`
    min_count: int
    checks_weights: bool = False  # the last result tells of bad ones

    def __call__(self, results: list[Any], faults: int) -> list[Any]:
        if self.checks_weights and results[-1].any():
            raise ValueError(BAD_WEIGHTS)
        if faults:
            report_arithmetic(faults)
        if not self.min_count:
            return results[: self.wanted]
        short = results[self.count_place] < self.min_count
        return [
            np.where(short, np.nan, result)[()] if result.dtype.kind in "fc" else result
            for result in results[: self.wanted]
        ]


@lru_cache(CACHED_PLANS)
def reducing_all(operation: Operation, signature: Signature) -> Reducing:
    """For the walks' own use, of distinct rows that all have reducers."""
    return reducing(parts_of(operation, signature)[0], operation, signature)


def reduce_here(operation: Operation, operand: Operand, axis: Any = None) -> Sequence[Any]:
    return reduce_axes(reducing_all(operation, operand.signature), operand, Axes(axis))
