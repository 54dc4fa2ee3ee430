"""The methods of groups that give several statistics: agg and ohlc."""

from typing import Any

import pandas as pd

from ..._accessor.methods import by_kernel
from ..._core.faults import NoKernel
from .._columns.storage import Data, dtypes_of
from .._stand_in import Shelled, in_one_group
from .._summaries.requests import (
    Request,
    as_name,
    as_names,
    by_labels,
    is_list,
    with_attrs,
)
from .._summaries.scope import Names
from .grouped import Grouped, product
from .scope import InGroups

BARS = {"open": "first", "high": "max", "low": "min", "close": "last"}


def aggregate(
    stand_in: Shelled, data: Data, grouped: Grouped, /, func: Any = None, *args: Any, **kwargs: Any
) -> Data:
    if isinstance(func, str):
        return by_kernel(stand_in, func, *args, **kwargs)
    if args or (func is None) != bool(kwargs) or {"engine", "engine_kwargs"} & {*kwargs}:
        raise NoKernel("no kernel takes these arguments for several statistics")
    if is_list(func):
        names = as_names(func, stand_in)
        result = of_every_column(data, grouped, names, names)
    elif func is None and data.ndim == 1:
        request = Request([(0, as_name(each, stand_in)) for each in kwargs.values()])
        result = as_requested(data, grouped, request, pd.Index([*kwargs]))
    elif data.ndim == 2 and (func is None or isinstance(func, dict)):
        data = stand_in._columns_and_keys()
        result = as_requested(data, grouped, *by_labels(stand_in, data, func, kwargs))
    else:
        raise NoKernel(f"no kernel takes a {type(func).__name__} for the statistics")
    result = grouped.with_keys(result, data)
    return with_attrs(result, data, lambda few: stand_in._in_miniature(few).agg(func, **kwargs))


def of_every_column(data: Data, grouped: Grouped, names: Names, labels: Any) -> Data:
    scope = InGroups(data, grouped, ndim=1)
    summaries = scope.completed(data, [names] * len(dtypes_of(data)))
    return scope.table(summaries, under_columns(data, labels))


def under_columns(data: Data, labels: Any) -> Any:
    return pd.Index([*labels]) if data.ndim == 1 else product(data.columns, pd.Index([*labels]))


def as_requested(data: Data, grouped: Grouped, request: Request, labels: Any) -> Data:
    scope = InGroups(data, grouped, ndim=1)
    return scope.table(scope.completed(data, request.wanted(data)), labels, request.picks())


def ohlc(data: Data, grouped: Grouped, /) -> Data:
    if any(dtype.kind not in "iuf" for dtype in dtypes_of(data)):
        raise NoKernel("only numbers have bars")
    result = grouped.with_keys(of_every_column(data, grouped, (*BARS.values(),), BARS), data)
    return with_attrs(result, data, lambda few: in_one_group(few).ohlc())
