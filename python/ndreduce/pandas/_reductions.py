"""Statistics of each column or each row."""

from typing import Any

import numpy as np
import pandas as pd

from .._accessor.methods import POSITIONS, from_table
from .._accessor.stand_in import Method
from .._compat.reductions.hosts import joined
from .._core.domains import Axes
from .._core.dtypes import Array
from .._core.faults import NoKernel
from .._core.table.row import Statistic, Walk
from .._operands.containers.arrow import is_arrow
from .._operands.containers.frames import as_scalar
from .._operands.containers.mixed_frames import rounded_columns
from ._columns.batches import blocks_along
from ._columns.blocks import PLAIN, may_round, whole
from ._columns.results import Part, assembled, flat, is_bare, typed
from ._columns.selection import axis_number, numbers, only
from ._columns.storage import Data, distinct_dtypes, in_common_dtype, series_of
from ._lines.modes import mode
from ._statistics.definitions import NAMES, Options, name_of, options_of
from ._statistics.plain import plain_for
from ._statistics.precedents import like_pandas, of_floats, precedent, takes_both_axes
from ._statistics.slices import Reading, Slices, as_shares, quantiles_of, slices_of
from ._summaries.frames import Along, aggregate, describe, scalar
from ._summaries.scope import in_order


def reduce(
    row: Statistic,
    data: Data,
    /,
    axis: Any = 0,
    skipna: bool = True,
    numeric_only: bool = False,
    ddof: float = 1,
    min_count: int = 0,
) -> Any:
    """The {meaning} along an axis. pandas has no such method.

    Returns
    -------
    Series or scalar
        A Series for the columns or rows of a DataFrame. It is nullable if they are.

    Examples
    --------
    >>> data = pd.DataFrame({{"a": {first}, "b": {second}}})
    >>> data.nr.{name}(){shown}
    {results}
    >>> data["a"].nr.{name}(){shown}
    {results[0]}
    """
    data = numbers(data, numeric_only)
    if axis is not None or not (data.ndim == 1 or takes_both_axes(name_of(row))):
        axis = axis_number(data, axis)
    options = options_of(skipna, ddof, min_count)
    return of_series(row, data, options) if data.ndim == 1 else of_frame(row, data, axis, options)


def nunique(row: Statistic, data: Data, /, dropna: bool, axis: Any = 0) -> Any:
    axis = axis_number(data, axis)
    if axis == 1 and may_round(data) and rounded_columns(data):
        raise NoKernel("the rows have no dtype that holds all their values")
    if axis == 1 and not (dropna or data.empty) and has_two_gaps(data):
        raise NoKernel("in a row of objects, NaN and pd.NA are two values")
    options = Options(dropna=dropna)
    return of_series(row, data, options) if data.ndim == 1 else of_frame(row, data, axis, options)


def has_two_gaps(frame: Data) -> bool:
    """Whether its rows are objects, and can hold both NaN and pd.NA."""
    kinds = {dtype.kind if isinstance(dtype, np.dtype) else None for dtype in {*frame.dtypes}}
    return {"f", None} <= kinds and frame.iloc[0].dtype == object


def of_frame(row: Statistic, data: Data, axis: int | None, options: Options) -> Any:
    name, scope = name_of(row), Along(data, axis, options)
    if axis == 0:
        parts, order = of_columns(row, scope)
        result = one_after_another(parts, data.columns, order)
    else:
        parts = scope.of_all(row, block := whole(data))
        if axis is None:
            return like_pandas(as_scalar(parts[0][0]), name, block.dtypes, 2, options.skipna)
        result = one_after_another(parts, data.index)
    return of_floats(name, axis=axis).finished(result, data)


def of_columns(row: Statistic, scope: Along) -> tuple[list[Part], Array | None]:
    """The parts, and their order. Only a column that is not plain may go to pandas alone."""
    data = scope.data
    if not distinct_dtypes(data) <= PLAIN:
        return in_order(scope.completed(data, [(name_of(row),)] * data.shape[1]))
    blocks, order = blocks_along(data)
    return [part for block in blocks for part in scope.of_all(row, block)], order


def of_series(row: Statistic, data: Data, options: Options) -> Any:
    block = whole(data)
    plain = plain_for(row, block.dtypes, block.numbers.dtype, 0, options)
    if plain and (value := plain.of_column(block)) is not None:
        return value
    value = scalar(Along(data, 0, options).of_all(row, block)[0])
    return like_pandas(value, name_of(row), block.dtypes, 1, options.skipna)


def one_after_another(parts: list[Part], index: Any, order: Array | None = None) -> Data:
    """A Series, of the dtype that pandas finds for all the parts."""
    if all(is_bare(part) and (len(parts) == 1 or part.dtype.kind in "biuf") for part in parts):
        values = parts[0] if len(parts) == 1 else in_common_dtype(parts)
        return series_of(values if order is None else values.take(order), index.view(), None)
    result = joined(parts, index)
    return result if order is None else result.take(order).set_axis(result.index)


def truth(row: Statistic, data: Data, /, axis: Any, bool_only: bool, skipna: bool) -> Any:
    data = only(data, lambda dtype: dtype == np.dtype(bool)) if bool_only else data
    dtypes = distinct_dtypes(data) if data.ndim == 2 else ()
    if {is_arrow(x) for x in dtypes if not isinstance(x, np.dtype)} == {False, True}:
        raise NoKernel("pandas has its own rule for Arrow's booleans beside its own")
    return reduce(row, data, axis, skipna)


def locate(
    row: Statistic, data: Data, /, axis: Any = 0, skipna: bool = True, numeric_only: bool = False
) -> Any:
    data, axis = numbers(data, numeric_only), axis_number(data, axis)
    (blocks, order), options = blocks_along(data, axis), Options(skipna)
    found = [
        Reading(slices_of(block, Axes(axis), options), (row,)).statistic(row) for block in blocks
    ]
    if data.ndim == 1:
        return scalar([data.index[found[0][0]]])
    positions = np.concatenate(found)
    labels = data.axes[axis].take(positions if order is None else positions[order]).to_flat_index()
    return pd.Series(labels.array, data.axes[1 - axis].view()).__finalize__(data)


def quantile(
    row: Statistic,
    data: Data,
    /,
    q: Any,
    interpolation: str,
    axis: Any = 0,
    numeric_only: bool = False,
) -> Any:
    data, axis = numbers(data, numeric_only), axis_number(data, axis)
    shares, parts = as_shares(q, interpolation), []
    options: dict[str, Any] = {"q": (0.5,), "axis": axis, "interpolation": interpolation}
    blocks, order = blocks_along(data, axis)
    for block in blocks:
        if axis == 1 and block.is_nullable:
            raise NoKernel("pandas gives the quantiles of each nullable row their own dtype")
        model = precedent(row.name, block, **options)
        found = quantiles_of(Slices(block, Axes(axis)), shares, interpolation)
        if block.is_nullable and block.numbers.shape[1] > 1:  # each one's gaps decide its dtype
            for column, own in block.one_by_one(found):
                parts += typed(own, precedent(row.name, column, **options).dtype)
        else:
            parts += typed(found, model.dtype)
    if np.ndim(q) == 0 and data.ndim == 1:
        return scalar(flat(parts[0]))
    result = assembled(parts, pd.Index(shares), data, data.index if axis else None, order)
    if data.ndim == 1:
        return result
    return model.finished(result if np.ndim(q) else result.iloc[0], data)


OTHERS: dict[str, Any] = {
    **dict.fromkeys(POSITIONS, locate),
    **dict.fromkeys(("any", "all"), truth),
    **dict.fromkeys(("first", "last")),  # in pandas 2, these choose rows by their dates
    **{kernel.__name__: kernel for kernel in (quantile, mode, nunique)},
}
REDUCTIONS = from_table(Walk.DESCRIBE, reduce, OTHERS, NAMES)
REDUCTIONS |= {"product": REDUCTIONS["prod"], "kurtosis": REDUCTIONS["kurt"]}
REDUCTIONS |= dict.fromkeys(("agg", "aggregate"), Method(aggregate, composite=True))
REDUCTIONS |= {"describe": Method(describe)}
