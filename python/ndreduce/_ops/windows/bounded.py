"""Reducers over windows with any bounds, all in one read. NaN and masked values are gaps."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ... import _native
from ..._core.domains import Bounded
from ..._core.dtypes import FLOAT64, Array, DType, index, nearest
from ..._core.faults import GIVES_NAN
from ..._core.operand import Operand, Signature
from ..._core.table.lowering import lower
from ..._core.table.operation import Part
from ..._core.table.sharing import shared_reducers
from ..._core.table.values import load_values
from ..._core.tape import Tape
from ..arrays import moved
from ..layout import aligned, arrange
from ..reduce.extremes import may_be_wide
from ..reduce.plans import CACHED_PLANS, Plan


class RollingReducers(NamedTuple):
    """The step that gives the results of some reducers for each window."""

    parts: tuple[Part, ...]
    ddof: float = 0
    min_count: int = 0


def roll(step: RollingReducers, operand: Operand, domain: Bounded) -> list[Array]:
    wide = operand.wide and any(map(may_be_wide, operand.variables))
    plan = plan_rolling(step.parts, operand.signature._replace(wide=wide))
    places = [place for (place,), _ in plan.statistics]  # two parts may have one result
    parts = [step.parts[places.index(i)] for i in range(max(places) + 1)]
    out = [empty_windows(operand.values, domain, dtype) for _, dtype in parts]
    if operand.values.size:
        views, results = arranged(operand, domain.axis, out)
        locating = tuple(row.locates for row, _ in parts)
        _native.roll_reducers(
            plan.program,
            views,
            aligned(domain.bounds),
            results,
            locating,
            step.ddof,
            step.min_count,
        )
    return plan.finish(out)


def empty_windows(values: Array, domain: Bounded, dtype: DType) -> Array:
    """Room for the results, in the layout of the values. A value that is in no group has NaN."""
    out = np.empty_like(values, dtype, subok=False)
    if domain.bounds.strays is not None:
        moved(out, domain.axis, 0)[domain.bounds.strays] = nearest(math.nan, dtype)
    return out


def arranged(
    operand: Operand, axis: int, out: list[Array]
) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    """The operand's arrays with the axis last, and the results, in one layout, with it first."""
    arrays = operand.whole_arrays()
    views, results = zip(
        *(arrange(arrays, (axis,), moved(each, axis, 0)) for each in out), strict=True
    )
    return views[0], results


@lru_cache(CACHED_PLANS)
def plan_rolling(parts: tuple[Part, ...], signature: Signature) -> Plan:
    tape = Tape()
    values = load_values(tape, signature, skipna=True)
    if not signature.wide and all(
        dtype.kind in "bf" or row.result is index for row, dtype in parts
    ):
        values = values._replace(data=tape.cast(values.data, FLOAT64))
    # A light state is scanned again for each result, so each row is quickest with its own reducer.
    # The results of a regression share its state, which is not light.
    reducers: Sequence[str | None] = [None] * len(parts)
    if signature.partner is not None:
        reducers = shared_reducers(parts, signature, _native.projections)
    statistics = [
        lower(tape, row, values, dtype, reducer=reducer, undefined=GIVES_NAN)
        for (row, dtype), reducer in zip(parts, reducers, strict=True)
    ]
    return Plan(tape, statistics)
