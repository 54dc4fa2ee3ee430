"""pandas' mode, which gives all the values that tie."""

from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from ..._api.histogram import histogram
from ..._core.domains import Axes
from ..._core.dtypes import FLOAT64, Array, is_long, native
from ..._core.faults import NoKernel
from ..._core.line import LineKernel
from ..._core.operand import Operand
from ..._core.table.row import Statistic
from ..._execute import run
from ..._operands.gathering import gather
from ..._ops.float_mode import in_default_mode
from ..._ops.lines.axes import Selecting
from ..._ops.lines.censuses import tally
from .._columns.batches import Batch, batches, order_of
from .._columns.blocks import whole
from .._columns.results import framed
from .._columns.selection import axis_number, numbers, require_values
from .._columns.storage import Data, dtypes_of, series_of
from .._groups.keys.levels import distinct_values
from .._statistics.precedents import of_floats
from .._summaries.scope import alone

LONGEST_SORTED = 2**14  # rows. The values of longer columns are counted
USUAL_TIES = 4  # more take a second read
ALL_MAY_TIE = 2**11  # values: the first read of no more has room for every tie


def mode(
    row: Statistic, data: Data, /, dropna: bool, axis: Any = 0, numeric_only: bool = False
) -> Data:
    data, axis = numbers(data, numeric_only), axis_number(data, axis)
    require_values(data)
    if data.ndim == 1:
        result = of_column(data, dropna)
    elif axis == 1:
        result = of_rows(data, dropna)
    else:
        found = batches(data)
        result = pd.concat(
            [of_batch(data, batch, dropna) for batch in found], axis=1, ignore_index=True
        )
        order = order_of([batch.places for batch in found])
        result = result if order is None else result.take(order, axis=1)
        result.index, result.columns = pd.RangeIndex(len(result)), data.columns.view()
    result.attrs = {}
    keeps = data.ndim == 1 or of_floats(row.name, axis=axis).keeps_attrs
    return result.__finalize__(data) if keeps else result


def is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf" and dtype != np.float16


@in_default_mode
def tied(values: Array, axis: int, dropna: bool) -> tuple[Array, Array]:
    """A column of modes for each line, and how many each has. Any NaN is the last of them."""
    dtype, length = native(values.dtype) if is_long(values.dtype) else FLOAT64, values.shape[axis]
    width = length if values.size <= ALL_MAY_TIE else USUAL_TIES
    while True:
        kernel = LineKernel("modes", skipna=dropna, width=2 + width)
        (found,) = run(Selecting(kernel, dtype), Operand(values), Axes(axis))
        counts = (found[0] + found[1]).astype(np.intp)
        if (most := int(counts[counts.argmax()])) <= width:
            return found[2 : 2 + most], counts
        width = most


def padded(modes: Array, counts: Array, dtype: Any) -> Array:
    """With NaN where a line has fewer than the others."""
    modes = np.where(np.arange(len(modes))[:, None] < counts, modes, np.nan)
    return modes.astype(dtype if dtype.kind == "f" else FLOAT64, copy=False)


def of_rows(data: Data, dropna: bool) -> Data:
    if not all(map(is_plain, {*dtypes_of(data)})):
        raise NoKernel("pandas has its own rules for the dtype of such rows")
    values = whole(data).numbers
    modes, counts = tied(values, 1, dropna)
    if not len(modes):
        raise NoKernel("pandas has its own labels where no row has a mode")
    is_full = (counts == len(modes)).all()
    modes = modes.astype(values.dtype) if is_full else padded(modes, counts, values.dtype)
    return framed([modes.T], data.index, pd.RangeIndex(len(modes)), None)


def of_batch(data: Data, batch: Batch, dropna: bool) -> Data:
    """Columns of integers stay so only if no other column has more modes."""
    if is_plain(batch.dtype) and len(data) <= LONGEST_SORTED:
        modes, counts = tied(batch.block(data).numbers, 0, dropna)
        is_full = counts == len(modes)
        full, short = np.flatnonzero(is_full), np.flatnonzero(~is_full)
        parts = modes[:, full].astype(batch.dtype), padded(modes, counts, batch.dtype)[:, short]
        rows, columns = map(pd.RangeIndex, modes.shape)
        return framed(parts, rows, columns, order_of([full, short]))
    try:
        columns = [of_column(data.iloc[:, place], dropna) for place in batch.places]
    except NoKernel as refusal:
        reason = str(refusal)
    else:
        return pd.concat(columns, axis=1, ignore_index=True)
    return alone("mode", data, batch.places, reason, methodcaller("mode", dropna=dropna))


def of_column(column: Data, dropna: bool) -> Data:
    if len(column) <= LONGEST_SORTED:
        if not is_plain(column.dtype):
            raise NoKernel(f"pandas is as quick for a short column of {column.dtype}")
        modes, _ = tied(whole(column).numbers, 0, dropna)
        return series_of(modes[:, 0].astype(column.dtype), pd.RangeIndex(len(modes)), column.name)
    keys, counts = counted(column, dropna)
    gaps = 0 if dropna else len(column) - counts.sum()
    most = counts.max(initial=max(gaps, 1))
    picks = np.append(np.flatnonzero(counts == most), np.full(int(gaps == most), -1))
    winners = pd.Series(keys.take(picks, allow_fill=True), dtype=column.dtype, name=column.name)
    if is_plain(column.dtype):
        return pd.Series(np.sort(winners.to_numpy()), name=column.name, copy=False)
    return winners.mode(dropna)  # each occurs once, so that pandas only puts them in its own order


@in_default_mode
def counted(column: Data, dropna: bool) -> tuple[Any, Array]:
    """An array of pandas' with all the values but the gaps, and how often each occurs."""
    if column.dtype.kind in "biu":
        values = whole(column).masked()[:, 0]
        if tallied := tally(gather("mode", (values,), 0), (0,)):
            low, counts = tallied
            keys = np.arange(low, low + len(counts)).astype(values.dtype)
            return pd.array(keys, column.dtype), counts
    codes, labels = distinct_values(column, dropna)
    size = max(len(labels), 1)
    return labels.array, histogram(codes, size, (-0.5, size - 0.5))[0]
