"""Running totals, extremes and counts that start anew in each group."""

from typing import Any

import numpy as np

from ..._accessor.refusals import refuse
from ..._accessor.stand_in import Method
from ..._core.dtypes import FLOAT64
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic
from .._columns.batches import blocks_along
from .._columns.results import assembled
from .._columns.selection import numbers
from .._columns.storage import Data, series_of
from .._scans import may_wrap, running_methods, scan
from .._statistics.precedents import precedent
from .grouped import Grouped


def accumulate(
    row: Statistic,
    data: Data,
    grouped: Grouped,
    /,
    skipna: bool = True,
    numeric_only: bool = False,
    **others: Any,  # pandas 2 has the first two among those
) -> Data:
    refuse(others)
    data, grouped, parts = numbers(data, numeric_only), grouped.observed(), []
    via = grouped.in_miniature(data)
    blocks, order = blocks_along(data)
    for block in blocks:
        model, dtype = precedent(f"cum{row.name}", block, via), block.numbers.dtype
        if dtype == np.float16 and not row.selects:
            raise NoKernel("pandas widens the totals of float16 by their values")
        if dtype.kind == "m" and may_wrap(row, block):
            raise NoKernel("the durations may overflow")
        if model.dtype.kind == "f" and dtype.kind != "f":  # which then don't wrap
            block = block._replace(numbers=block.numbers.astype(FLOAT64))
        parts += scan(row, block, grouped.prefixes(data), skipna, model.dtype)
    return model.finished(assembled(parts, data.index, data, order=order), data)


def cumcount(data: Data, grouped: Grouped, /, ascending: bool) -> Data:
    observed = grouped.observed()
    counts = observed.groups.cumsum(np.broadcast_to(1, len(data)))
    counts = counts - 1 if ascending else observed.groups.broadcast(observed.sizes()) - counts
    return series_of(counts, data.index.view(), None)


RUNNING = running_methods(accumulate) | {"cumcount": Method(cumcount)}
