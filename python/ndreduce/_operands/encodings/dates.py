"""Dates and durations go in as their ticks, and results come out as dates again.

NaT is the least integer.
"""

from functools import lru_cache
from operator import attrgetter, or_
from typing import Any

import numpy as np

from ..._core.blockwise import choose, elementwise, viewed
from ..._core.domains import Boxes, Domain, Lines, Prefixes
from ..._core.dtypes import NAT, DType, accumulated, same
from ..._core.lazy import is_lazy
from ..._core.masks import all_of
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.row import Dated, Statistic, variant
from ..._core.table.statistics import ARGMIN, COUNT, MAX, MIN, SUM
from ..._execute import execute
from ..._files.unread import is_unread
from ..._ops.reduce.extremes import extremes
from ..._ops.reduce.plans import CACHED_PLANS
from ..broadcasting import expanded, raveled
from ..groups.spreading import of_each_line

TICKS: DType = np.dtype(np.int64)
LARGEST = 2.0**63 - 1024  # of the doubles that are ticks


def execute_on_dates(operation: Operation, operand: Operand, domain: Domain) -> list[Any]:
    if operand.partner is not None:
        return execute_on_pairs(operation, operand, domain)
    dtype, (rows, skipna, ddof, min_count, _) = operand.values.dtype, operation
    for row in rows:
        if not row.takes(dtype):
            raise TypeError(f"values of {dtype} have no {row.name}")
    if rows[0].fills:  # whose kernels take the least integer for a gap if they skip those
        filling = Operation((variant(rows[0], result=same),), skipna=True)
        (filled,) = execute(filling, as_ticks(operand, skipna=False), domain)
        return [viewed(filled, dtype.newbyteorder("="))]
    if isinstance(domain, Lines):
        return execute_in_lines(operation, operand, domain)
    has_holes = isinstance(domain, Boxes) and domain.footprint is not None
    ticks, counts = as_ticks(operand, skipna), not (has_holes or isinstance(domain, Prefixes))
    needed = {*(source for row in rows for source in sources(row, skipna))}
    needed |= {COUNT} if counts else set() if ticks.mask is None else {MAX}
    needed |= set() if skipna else {MIN}
    asked = Operation(tuple(sorted(needed, key=attrgetter("name"))), ddof=ddof)
    found = dict(zip(asked.rows, execute(asked, ticks, domain), strict=True))
    spoiled = not skipna and found[MIN] == NAT
    # No scan or footprint counts, but the largest is NaT where there is no value.
    count = found[COUNT] if counts else np.True_ if ticks.mask is None else found[MAX] > NAT

    def result_of(row: Statistic) -> Any:
        result, *others = (found[source] for source in sources(row, skipna))
        if row.dated is Dated.NUMBER:
            result = choose(spoiled, others[0], result)[()] if others else result
            if min_count and result.dtype.kind == "f":
                return choose(count < min_count, np.nan, result)
            return result
        missing = count < max(min_count, row.dated is not Dated.TOTAL)
        if others:
            result = exact_mean(result, others[0], count)
        elif result.dtype.kind == "f":
            missing, result = missing | ~(result <= LARGEST), truncated(np.rint(result))
        missing = missing if row.dated is Dated.MEMBER else elementwise(or_, missing, spoiled)
        duration = np.dtype(dtype.str.replace("M8", "m8"))
        return dated(result, missing, duration if row.dated is Dated.SPAN else dtype)

    return [*map(result_of, rows)]


def execute_in_lines(operation: Operation, operand: Operand, domain: Lines) -> list[Any]:
    """For results that are numbers. Without skipna, those of a line with NaT are NaN."""
    results = execute(operation, as_ticks(operand, skipna=True), domain)
    if operation.skipna or operand.values.size == 0:
        return results
    spoiled = of_each_line(MIN, as_ticks(operand, skipna=False), domain) == NAT
    spoiled = raveled(spoiled) if domain.axis is None else spoiled
    return [choose(spoiled, np.nan, x) if x.dtype.kind == "f" else x for x in results]


def execute_on_pairs(operation: Operation, operand: Operand, domain: Domain) -> list[Any]:
    """Likewise for two variables, of which either or both are dates."""
    variables, mask, spoiled = [*operand.variables], operand.mask, np.False_
    for i, variable in enumerate(operand.variables):
        if variable.dtype.kind in "mM":
            variables[i], mask, *_ = as_ticks(Operand(variable, mask), operation.skipna)
            if not operation.skipna:
                whole = Operand(expanded(variables[i], operand.values.shape, variables), mask)
                (least,) = execute(Operation((MIN,)), whole, domain)
                spoiled = elementwise(or_, spoiled, least == NAT)
    results = execute(operation, Operand(variables[0], mask, variables[1]), domain)
    return [choose(spoiled, np.nan, result)[()] for result in results]


def as_ticks(operand: Operand, skipna: bool) -> Operand:
    """With `skipna`, the mask leaves out any NaT."""
    dates, stored = operand.values, TICKS.newbyteorder(operand.values.dtype.byteorder)
    ticks = viewed(dates, stored)
    is_away = is_lazy(ticks) or is_unread(ticks)
    if skipna and ticks.size != 0 and (is_away or extremes(ticks)[0] == NAT):
        return Operand(ticks, all_of([operand.mask, (ticks != NAT)[...]]))
    return Operand(ticks, operand.mask)


@lru_cache(CACHED_PLANS)
def sources(row: Statistic, skipna: bool) -> tuple[Statistic, ...]:
    """The statistics of the ticks that a row is made from."""
    if row.dated is Dated.NUMBER:
        return (row, ARGMIN) if row.locates and not skipna else (row,)  # which finds the first NaT
    if row.averages:
        return (row, SUM) if row.dated is Dated.POINT else (row,)
    if row.line:
        return (variant(row, result=same, kernel=row.of_dates or row.line),)
    return (row if row.result in (same, accumulated) else variant(row, result=same),)


def dated(ticks: Any, missing: Any, dtype: DType) -> Any:
    return viewed(choose(missing, NAT, ticks), dtype.newbyteorder("="))[()]


def truncated(ticks: Any) -> Any:
    return np.fmin(np.fmax(ticks, -LARGEST), LARGEST).astype(TICKS)


def exact_mean(rough: Any, total: Any, count: Any) -> Any:
    """Rounded towards zero. The total may have wrapped; what a rough mean leaves of it has not."""
    near, count = truncated(rough), np.maximum(count, 1)
    more, rest = np.divmod(np.subtract(total, np.multiply(near, count)), count)
    below = np.add(near, more)
    return np.add(below, (below < 0) & (rest > 0))
