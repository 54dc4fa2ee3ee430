"""Running totals and extremes, in which a gap stays a gap."""

from typing import Any

import numpy as np

from .._accessor.stand_in import Kernel, Method
from .._core.domains import Prefixes
from .._core.dtypes import Array
from .._core.faults import NoKernel
from .._core.masks import HIDING
from .._core.table.operation import Operation
from .._core.table.row import Statistic
from .._core.table.statistics import MAX, MIN, PROD, SUM
from .._operands.containers.arrow import is_arrow
from .._operands.groups.strays import hiding_strays
from .._ops.arrays import are_all
from .._ops.reduce.extremes import extremes
from ._columns.batches import blocks_along
from ._columns.blocks import Block, any_or_none, computed
from ._columns.gaps import gaps
from ._columns.results import Part, assembled, typed
from ._columns.selection import axis_number, numbers
from ._columns.storage import Data
from ._statistics.precedents import precedent


def accumulate(
    row: Statistic, data: Data, /, axis: Any, skipna: bool, numeric_only: bool = False
) -> Data:
    data, axis = numbers(data, numeric_only), 0 if axis is None else axis_number(data, axis)
    blocks, order = blocks_along(data, axis)
    parts = []
    for block in blocks:
        if block.numbers.dtype.kind in "mM" and not row.selects:
            raise NoKernel(f"no kernel accumulates {block.numbers.dtype}")
        if any(map(is_arrow, block.dtypes)) and may_wrap(row, block):
            raise NoKernel("the integers may overflow, which Arrow refuses")
        model = precedent(f"cum{row.name}", block, axis=axis)
        parts += scan(row, block, Prefixes(axis), skipna, model.dtype)
    return model.finished(assembled(parts, data.index, data, order=order), data)


def may_wrap(row: Statistic, block: Block) -> bool:
    if row.selects or block.numbers.dtype.kind == "f":
        return False
    values, hidden = in_ticks(block)
    if hidden is not None and are_all(hidden):
        return False
    ends = extremes(values, None if hidden is None else hidden.view(HIDING))
    largest, length = max(abs(int(each)) for each in ends), max(values.shape)
    bound: int = largest * length if row is SUM else largest ** min(length, 64)
    return bound >= 2**63


def in_ticks(block: Block) -> tuple[Array, Array | None]:
    """Its numbers, and where they are hidden. Dates become integers, of which NaT is hidden too."""
    values, hidden, _ = block
    if values.dtype.kind not in "mM":
        return values, hidden
    return values.view(np.int64), any_or_none(gaps(block.masked()))


def scan(row: Statistic, block: Block, domain: Prefixes, skipna: bool, dtype: Any) -> list[Part]:
    values, hidden = in_ticks(block)
    skips_nan = bool(skipna) and hidden is None and values.dtype.kind == "f" and block.has_gaps()
    (result,) = computed(Operation((row,), skips_nan), values, hidden, domain)
    if skips_nan:
        np.copyto(result, values, where=np.isnan(values))
    if hidden is not None and not skipna:
        (hidden,) = computed(Operation((MAX,)), hidden, None, domain)
    result = result if values is block.numbers else result.view(block.numbers.dtype)
    return typed_in_places(result, dtype, hidden, domain)


def typed_in_places(
    result: Array, dtype: Any, hidden: Array | None, domain: Prefixes
) -> list[Part]:
    """As `typed`, and missing in the rows that have no group. The walks give floats NaN there."""
    is_float = result.dtype.kind == "f"
    return typed(result, dtype, hidden if is_float else hiding_strays(hidden, result, domain))


def running_methods(kernel: Kernel) -> dict[str, Method]:
    return {f"cum{row.name}": Method(kernel, row) for row in (SUM, PROD, MIN, MAX)}


RUNNING = running_methods(accumulate)
