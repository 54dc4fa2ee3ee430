"""Running totals and extremes, in which a gap stays a gap."""

from typing import Any

import numpy as np

from .._accessor.stand_in import Kernel, Method
from .._api.axes.describe import describe
from .._core.domains import Gaps, Prefixes
from .._core.dtypes import Array
from .._core.faults import NoKernel
from .._core.table.operation import Operation
from .._core.table.row import Statistic
from .._core.table.statistics import MAX, MIN, PROD, SUM
from .._operands.containers.adapter import adapt
from .._operands.containers.arrow import is_arrow
from .._operands.pipeline import evaluate
from .._operands.placing import placed
from .._ops.prepared import prepared
from ._batches import blocks_along
from ._columns import Data, assembled, axis_number, gaps, has_gaps, numbers, typed
from ._precedents import precedent


def at_each_place(operation: Operation, values: Array, domain: Prefixes | Gaps) -> Any:
    """One row, for the values of a block, which the domain is known to fit."""
    operand, (row,) = adapt(operation.rows[0].name, values, dates=True), operation.rows
    return placed(evaluate(operation, operand, domain)[0], row, operand, domain)


@prepared
def running(row: Statistic, values: Array, domain: Prefixes, skipna: bool) -> Any:
    return at_each_place(Operation((row,), bool(skipna)), values, domain)


def accumulate(
    row: Statistic, data: Data, /, axis: Any, skipna: bool, numeric_only: bool = False
) -> Data:
    data, axis = numbers(data, numeric_only), 0 if axis is None else axis_number(data, axis)
    blocks, order = blocks_along(data, axis)
    parts = []
    for block in blocks:
        if block.values.dtype.kind in "mM" and not row.selects:
            raise NoKernel(f"no kernel accumulates {block.values.dtype}")
        if any(map(is_arrow, block.dtypes)) and may_wrap(row, block.values):
            raise NoKernel("the integers may overflow, which Arrow refuses")
        model = precedent(f"cum{row.name}", block, axis=axis)
        parts += typed(scan(row, block.values, Prefixes(axis), skipna), model.dtype)
    return model.finished(assembled(parts, data.index, data, order=order), data)


def may_wrap(row: Statistic, values: Array) -> bool:
    if row.selects or values.dtype.kind == "f":
        return False
    extremes = describe(np.ma.filled(as_masked(values), 0), stats=("min", "max"))
    largest, length = max(abs(int(each)) for each in extremes), max(values.shape)
    bound: int = largest * length if row is SUM else largest ** min(length, 64)
    return bound >= 2**63


def as_masked(values: Array) -> Array:
    """At every gap. Dates become their ticks."""
    plain = np.asarray(values)
    numbers = plain.view(np.int64) if plain.dtype.kind in "mM" else plain
    return np.ma.array(numbers, mask=gaps(values))


def scan(row: Statistic, values: Array, domain: Prefixes, skipna: bool) -> Array:
    is_dated = values.dtype.kind in "mM"
    if is_dated or np.ma.isMaskedArray(values):
        values, dtype = as_masked(values), values.dtype
        result: Any = running(row, values, domain, skipna=False)
        if not skipna and np.ma.is_masked(values):
            result.mask |= running(MAX, np.ma.asarray(np.ma.getmask(values)), domain, False).data
        return result.view(dtype) if is_dated else result  # type: ignore[no-any-return]
    skipna = skipna and values.dtype.kind == "f" and has_gaps(values)
    result = running(row, values, domain, skipna)
    if skipna:
        np.copyto(result, values, where=gaps(values))
    return result  # type: ignore[no-any-return]


def running_methods(kernel: Kernel) -> dict[str, Method]:
    return {f"cum{row.name}": Method(kernel, row) for row in (SUM, PROD, MIN, MAX)}


RUNNING = running_methods(accumulate)
