"""The methods of groups that give one statistic, and the tables of all the methods."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import typing as hosts

from ..._accessor.methods import from_table
from ..._accessor.stand_in import Method
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic, Walk
from .._columns.batches import blocks_along
from .._columns.results import assembled, flat, typed
from .._columns.selection import numbers
from .._columns.storage import Data, series_of
from .._statistics.definitions import NAMES, Options, name_of, options_of
from .._statistics.precedents import TwoGroups, of_floats
from .._statistics.slices import as_shares, quantiles_of
from .describe import describe
from .grouped import Grouped, product
from .pairs import corr, cov
from .scope import InGroups, tally_dtype
from .several import aggregate, ohlc
from .transform import FOR_EACH_ROW, transform


def reduce(
    row: Statistic,
    data: Data,
    grouped: Grouped,
    /,
    skipna: bool = True,
    numeric_only: bool = False,
    ddof: float = 1,
    min_count: int = 0,
) -> Data:
    """The {meaning} in each group. pandas has no such method.

    Returns
    -------
    Series or DataFrame
        A row for each group, labelled as by the groups' `mean`. It is nullable if the column is.

    Examples
    --------
    >>> data = pd.DataFrame({{"key": [*"aaaabbbb"], "x": {both}}})
    >>> data.nr.groupby("key").{name}()["x"]{shown}
    {results}
    >>> data.nr.groupby("key")["x"].{name}(){shown}
    {results}
    """
    options = options_of(skipna, ddof, min_count)
    return of_each_group(row, numbers(data, numeric_only), grouped, options)


def nunique(row: Statistic, data: Data, grouped: Grouped, /, dropna: bool = True) -> Data:
    return of_each_group(row, data, grouped, Options(dropna=dropna))


def of_each_group(row: Statistic, data: Data, grouped: Grouped, options: Options) -> Data:
    scope, name = InGroups(data, grouped, data.ndim, options), name_of(row)
    summaries = scope.completed(data, [(name,)] * (data.shape[1] if data.ndim == 2 else 1))
    if data.ndim == 1:
        result = assembled(summaries[0].found[name], grouped.index, data)
    else:
        result = scope.table(summaries, data.columns)
    return of_floats(name, TwoGroups(data.ndim)).finished(grouped.with_keys(result, data), data)


def size(data: Data, grouped: Grouped, /) -> Data:
    sizes, name = grouped.sizes(), None
    if data.ndim == 1:
        sizes, name = flat(typed(sizes[:, None], tally_dtype("size", data.dtype))[0]), data.name
    result = series_of(sizes, grouped.index.view(), name)
    return result if grouped.as_index else result.rename("size").reset_index()


def quantile(
    row: Statistic,
    data: Data,
    grouped: Grouped,
    /,
    q: Any,
    interpolation: str = "linear",
    numeric_only: bool = False,
) -> Data:
    if interpolation == "nearest":
        raise NoKernel("in groups, pandas has its own rule for the nearer of two")
    data, shares, parts = numbers(data, numeric_only), as_shares(q, interpolation), []
    scope = InGroups(data, grouped, data.ndim)
    blocks, order = blocks_along(data)
    for block in blocks:
        model = scope.precedent(row.name, block, interpolation=interpolation)
        found = quantiles_of(scope.slices(block), shares, interpolation)
        parts += typed(found.swapaxes(0, 1).reshape(-1, block.numbers.shape[1]), model.dtype)
    index = product(grouped.index, pd.Index(shares)) if np.ndim(q) else grouped.index
    result = assembled(parts, index, data, order=order)
    return model.finished(grouped.with_keys(result, data), data)


OTHERS: dict[str, Any] = {"quantile": quantile, "nunique": nunique}
OTHERS |= {} if hasattr(hosts.SeriesGroupBy, "kurt") else {"kurtosis": None}  # as in pandas 2
METHODS = from_table(Walk.DESCRIBE, reduce, OTHERS, NAMES) | {
    **{kernel.__name__: Method(kernel) for kernel in (size, describe, ohlc, corr, cov)},
    **{kernel.__name__: Method(kernel, composite=True) for kernel in (aggregate, transform)},
    "agg": Method(aggregate, composite=True),
}
GROUP_METHODS = METHODS | FOR_EACH_ROW  # a resampler's fills are others, which add rows
RESAMPLER_METHODS = {name: each for name, each in METHODS.items() if hasattr(hosts.Resampler, name)}
