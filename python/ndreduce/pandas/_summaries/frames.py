"""Statistics of whole columns, several at a time: `agg` and `describe` of a frame or a Series."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from ..._accessor.methods import POSITIONS, by_kernel
from ..._accessor.stand_in import StandIn
from ..._core.domains import Axes
from ..._core.faults import NoKernel
from ..._core.table.row import Statistic
from ..._operands.containers.arrow import is_arrow
from ..._operands.containers.frames import as_scalar
from .._columns.batches import order_of
from .._columns.blocks import Block
from .._columns.gaps import gaps
from .._columns.results import Part, flat, typed
from .._columns.selection import axis_number
from .._columns.storage import Data, dtypes_of, gives_python_scalars
from .._statistics.definitions import DEFAULTS, NAMES, SHAPES, Options, name_of
from .._statistics.plain import plain_for
from .._statistics.precedents import like_pandas, precedent
from .._statistics.slices import Reading, Slices, slices_of
from .requests import (
    EVERY_DTYPE,
    Description,
    Request,
    all_labels,
    as_name,
    as_names,
    described,
    is_list,
    pairs_in,
    with_attrs,
)
from .scope import Names, Scope, Summary, alone


@dataclass
class Along(Scope):
    """A part has one axis, with a result for each slice."""

    data: Data
    axis: int | None = 0
    options: Options = DEFAULTS

    def slices(self, block: Block) -> Slices:
        return slices_of(block, Axes(self.axis, keepdims=True), self.options)

    def parts(self, row: Statistic, block: Block, reading: Reading) -> list[Part]:
        if row.locates:
            return [[self.data.index[place] for place in reading.statistic(row)[0]]]
        name, axis = name_of(row), int(self.axis == 1 or len(block.dtypes) > 1)
        dtype, result = precedent(name, block, axis=axis).dtype, reading.statistic(row)
        of_nullable_frame = self.data.ndim == 2 and block.is_nullable
        has_rule = self.options.ddof > 1 and of_nullable_frame and hasattr(pd.DataFrame, name)
        if has_rule and gaps(result).any():
            raise NoKernel("pandas has its own rule for a nullable column of too few values")
        by_arrow = self.axis != 1 and any(map(is_arrow, block.dtypes))
        if by_arrow and row.name in SHAPES and not (abs(result) > 0).all():
            raise NoKernel("Arrow has its own rule for equal values")
        return [*map(flat, typed(result.reshape(-1, 1), dtype))]

    def of_all(self, row: Statistic, block: Block) -> list[Part]:
        """For columns that stand or fall together."""
        if self.axis is not None and not block.is_nullable:
            plain = plain_for(row, block.dtypes, block.numbers.dtype, self.axis, self.options)
            if plain:
                return [plain.of_slices(block, self.axis)]
        return self.parts(row, block, Reading(self.slices(block), (row,)))

    def by_pandas(self, name: str, columns: Data) -> list[Part]:
        return [columns.agg(name, **self.options.given()).reset_index(drop=True)]


class OneByOne(Along):
    """Each result is a scalar of the type that the column would give alone. A part is a list."""

    def parts(self, row: Statistic, block: Block, reading: Reading) -> list[Part]:
        results = scalars(super().parts(row, block, reading))
        if row.locates:
            return [results]
        return [[like_pandas(x, name_of(row), block.dtypes, ndim=1, skipna=True) for x in results]]

    def tally(self, name: str, columns: Callable[[], Data]) -> list[Part]:
        if name != "size":
            return super().tally(name, columns)
        return [[len(self.data)] * columns().shape[1]]

    def by_pandas(self, name: str, columns: Data) -> list[Part]:
        return [[column.agg(name) for _, column in columns.items()]]


def scalar(part: Part) -> Any:
    """As a Series gives it."""
    value = boxed(part)[0]
    return as_scalar(value) if gives_python_scalars() else value


def boxed(part: Part) -> Any:
    """With dates as pandas' own scalars."""
    if isinstance(part, np.ndarray):
        return pd.array(part) if part.dtype.kind in "mM" else part
    return getattr(part, "array", part)


def scalars(parts: list[Part]) -> list[Any]:
    return [value for part in parts for value in boxed(part)]


def aggregate(
    stand_in: StandIn, data: Data, /, func: Any = None, axis: Any = 0, *args: Any, **kwargs: Any
) -> Any:
    axis = axis_number(data, axis)
    if isinstance(func, str):
        if axis and not all(isinstance(x, np.dtype) and x.kind in "iuf" for x in dtypes_of(data)):
            raise NoKernel("pandas makes columns of the rows first, which may then hold objects")
        kwargs |= {"axis": axis} if axis else {}
        return by_kernel(stand_in, as_name(func, stand_in), *args, **kwargs)
    if axis:
        return by_kernel(type(stand_in)(data.T), "agg", func, 0, *args, **kwargs).T
    if args or (kwargs and (func is not None or data.ndim == 2)):
        raise NoKernel("no kernel takes these arguments for several statistics")
    if is_list(func) and data.ndim == 2:
        result = of_frame(data, as_names(func, stand_in))
    elif is_list(func):
        names = as_names(func, stand_in)
        result = of_series(data, names, names)
    elif not isinstance(functions := kwargs or func, dict):
        raise NoKernel(f"no kernel calls a {type(func).__name__}")
    elif data.ndim == 1:
        result = of_series(data, [as_name(x, stand_in) for x in functions.values()], functions)
    else:
        result = of_columns(data, pairs_in(func, stand_in), any(map(is_list, func.values())))
    return with_attrs(result, data, methodcaller("agg", func, **kwargs))


def each_result(data: Data, request: Request) -> list[Any]:
    found = {
        (place, name): value
        for summary in OneByOne(data).completed(data, request.wanted(data))
        for name in summary.names
        for place, value in zip(summary.places, scalars(summary.found[name]), strict=True)
    }
    return [found[cell] for cell in request.cells]


def of_series(data: Data, names: Any, labels: Any) -> Data:
    results = each_result(data, Request([(0, name) for name in names]))
    return pd.Series(results, [*labels], name=data.name)


def of_columns(data: Data, pairs: list[tuple[Any, str]], has_lists: bool) -> Data:
    """With statistics of their own, as a dict asks."""
    results = each_result(data, Request.of(data, pairs))
    if not has_lists:
        return pd.Series(results, [label for label, _ in pairs])
    columns: dict[Any, dict[str, Any]] = {}
    for (label, name), value in zip(pairs, results, strict=True):
        columns.setdefault(label, {})[name] = value
    keys = pd.Index([*columns], name=data.columns.name)
    return pd.concat(map(pd.Series, columns.values()), axis=1, keys=keys, sort=False)


def of_frame(data: Data, names: Names) -> Data:
    """The same statistics of every column."""
    if not data.columns.is_unique:
        raise NoKernel("pandas has its own rules where columns share a label")
    scope, by_pandas = Along(data), methodcaller("agg", [*names])
    summaries, frames = scope.summaries(data, [names] * data.shape[1]), []
    for summary in summaries:
        # The dtype of what pandas finds for a nullable column can depend on the values.
        block = summary.block
        if block is None or not summary.found or (summary.refused and block.is_nullable):
            frames.append(alone("agg", data, summary.places, summary.reason, by_pandas))
        else:
            dtype = stacked_dtype(names, block, data.index)
            frames.append(stacked(scope.complete(summary, data), names, dtype))
    return side_by_side(frames, summaries, data)


def stacked_dtype(names: Names, block: Block, index: Any) -> Any:
    """That of several statistics in one column, or None if it depends on the results."""
    positions = {NAMES[name] for name in POSITIONS} & {*names}
    if positions and index.dtype != np.int64:
        if index.dtype.kind in "biuf" or len(positions) == len(names):
            raise NoKernel("pandas has its own rules for the dtype of such labels")
        return None if block.numbers.dtype.kind in "mM" else np.dtype(object)
    if not all(hasattr(pd.Series, name) for name in names):
        return None
    dtype = precedent("agg", block, func=names).dtype
    may_hold_na = block.is_nullable and isinstance(dtype, np.dtype)
    return None if may_hold_na and dtype.kind != "O" else dtype


def describe(data: Data, /, percentiles: Any, include: Any = None, exclude: Any = None) -> Data:
    chosen, description = described(data, include, exclude), Description.of(percentiles)
    summaries, frames = Along(chosen).summaries(chosen, description.wanted(chosen)), []
    by_pandas = methodcaller("describe", percentiles, EVERY_DTYPE)
    for summary in summaries:
        if summary.block is None or summary.refused:
            frames.append(alone("describe", chosen, summary.places, summary.reason, by_pandas))
        else:
            dtype = precedent("describe", summary.block).dtype
            frames.append(stacked(summary, map(description.label, summary.names), dtype))
    result = side_by_side(frames, summaries, chosen)
    return with_attrs(result, data, methodcaller("describe"))


def stacked(summary: Summary, labels: Iterable[str], dtype: Any) -> Data:
    """A frame with a row for each statistic."""
    index = pd.Index([*labels])
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        values = np.array([np.concatenate(summary.found[name]) for name in summary.names], dtype)
        return pd.DataFrame(values, index, copy=False)
    rows = [scalars(summary.found[name]) for name in summary.names]
    if dtype == np.dtype(object):
        rows = [[x.item() if isinstance(x, np.generic) else x for x in row] for row in rows]
    columns = zip(*rows, strict=True)
    return pd.concat([pd.Series([*column], index, dtype) for column in columns], axis=1)


def side_by_side(frames: list[Data], summaries: list[Summary], data: Data) -> Data:
    """With the columns of the data, and the rows that any of the frames has."""
    result = frames[0]
    if data.ndim == 1:
        return result.iloc[:, 0].rename(data.name)
    if len(frames) > 1:
        labels = all_labels([frame.index for frame in frames], summaries)
        result = pd.concat(frames, axis=1, ignore_index=True, sort=False).reindex(labels)
    if (order := order_of([summary.places for summary in summaries])) is not None:
        result = result.take(order, axis=1)
    result.columns = data.columns.view()
    return result
