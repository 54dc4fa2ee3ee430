"""What the arguments of `agg` and `describe` ask for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._accessor.stand_in import Kernel, StandIn
from ..._core.faults import NoKernel
from ..._core.table.row import Walk
from ..._core.table.statistics import MODE, STD, offered
from .._columns.storage import Data, dtypes_of
from .._statistics.definitions import NAMES
from .._statistics.precedents import ROWS
from .._statistics.slices import as_shares
from .scope import REFUSALS, Names, Summary, Wanted

# The methods that give one result for a column or a group, whether or not they have a kernel.
REDUCING = {NAMES.get(name, name) for name in offered(Walk.DESCRIBE)}
REDUCING |= {"kurtosis", "product", "quantile"}
COUNTING = {"size"}  # which a stand-in need not have
EVERY_DTYPE = "all"  # as the `include` of describe


def as_name(function: Any, stand_in: StandIn) -> str:
    if not isinstance(function, str):
        raise NoKernel(f"no kernel calls a {type(function).__name__}")
    if function not in COUNTING and not (
        function in REDUCING and hasattr(type(stand_in), function)
    ):
        raise NoKernel(f"{function!r} is not the name of a reduction")
    if function == MODE.name and hasattr(type(stand_in._data), function):
        raise NoKernel("pandas' own mode has several results")
    return function


def as_names(functions: Any, stand_in: StandIn) -> Names:
    """Of one name, or of a list of different ones."""
    listed = functions if is_list(functions) else [functions]
    names = tuple(as_name(each, stand_in) for each in listed)
    if not names or len({*names}) < len(names):
        raise NoKernel("there is no statistic, or one is repeated")
    return names


def is_list(functions: Any) -> bool:
    return type(functions) in (list, tuple)


class Request(NamedTuple):
    """For each result in turn, the place of its column and the name of its statistic."""

    cells: list[tuple[int, str]]

    @classmethod
    def of(cls, data: Data, pairs: Iterable[tuple[Any, str]]) -> "Request":
        """From the labels of the columns."""
        return cls([(place_of(data.columns, label), name) for label, name in pairs])

    def wanted(self, data: Data) -> Wanted:
        wanted: list[Names] = [()] * (data.shape[1] if data.ndim == 2 else 1)
        for place, name in dict.fromkeys(self.cells):
            wanted[place] += (name,)
        return wanted

    def picks(self) -> list[int]:
        """Where each result is among those that are wanted, taken column by column."""
        distinct = sorted(dict.fromkeys(self.cells), key=lambda cell: cell[0])
        numbers = {cell: number for number, cell in enumerate(distinct)}
        return [numbers[cell] for cell in self.cells]


def pairs_in(functions: Mapping[Any, Any], stand_in: StandIn) -> list[tuple[Any, str]]:
    """The label and the name of each result."""
    if not functions:
        raise NoKernel("there is no statistic")
    return [(label, name) for label, x in functions.items() for name in as_names(x, stand_in)]


def by_labels(stand_in: StandIn, data: Data, func: Any, named: Any) -> tuple[Request, Any]:
    """What a dict or named columns ask for, and the labels of the results."""
    if named:
        pairs, labels = [as_pair(each, stand_in) for each in named.values()], pd.Index([*named])
    elif (pairs := pairs_in(func, stand_in)) and any(map(is_list, func.values())):
        labels = pd.MultiIndex.from_tuples(pairs, names=[data.columns.name, None])
    else:
        labels = pd.Index([*func], name=data.columns.name)
    return Request.of(data, pairs), labels


def as_pair(named: Any, stand_in: StandIn) -> tuple[Any, str]:
    is_pair = isinstance(named, pd.NamedAgg) or (isinstance(named, tuple) and len(named) == 2)
    if not is_pair or getattr(named, "args", None) or getattr(named, "kwargs", None):
        raise NoKernel("a named column is not just a label and a statistic")
    return named[0], as_name(named[1], stand_in)


def place_of(columns: Any, label: Any) -> int:
    if columns.nlevels > 1 or not (pd.api.types.is_scalar(label) and label in columns):
        raise NoKernel(f"{label!r} is not the plain label of a column")
    if not isinstance(place := columns.get_loc(label), int | np.integer):
        raise NoKernel(f"{label!r} may name several columns")
    return int(place)


class Description(NamedTuple):
    """What `describe` has for a column of numbers."""

    names: Names
    labels: tuple[str, ...]

    @classmethod
    def of(cls, percentiles: Any) -> "Description":
        if percentiles is None:
            return description(None)
        if np.ndim(percentiles) != 1:
            raise NoKernel("percentiles is not a list")
        return description(tuple(as_shares(percentiles, "linear")) if len(percentiles) else ())

    def wanted(self, data: Data) -> Wanted:
        """Dates have no spread there. Booleans and text have another description, by pandas."""
        dates = tuple(name for name in self.names if name != STD.name)
        kinds = dict.fromkeys("iufm", self.names) | {"M": dates}
        return [kinds.get(dtype.kind, ("describe",)) for dtype in dtypes_of(data)]

    def label(self, name: str) -> str:
        return self.labels[self.names.index(name)]


@lru_cache(64)
def description(percentiles: tuple[float, ...] | None) -> Description:
    try:
        labels = tuple(pd.Series([0.0]).describe(percentiles).index)
    except ValueError as error:
        raise NoKernel(error) from None
    shares = {0.25, 0.5, 0.75} if percentiles is None else {*percentiles}
    if "50%" in labels and len(labels) > 5 + len(shares):  # pandas 2 adds the median
        shares.add(0.5)
    levels = (f"p{np.format_float_positional(100 * abs(x), trim='-')}" for x in sorted(shares))
    names = ("count", "mean", "std", "min", *levels, "max")
    if len({*names}) != len({*labels}):
        raise NoKernel("two percentiles are too close to tell apart")
    return Description(names, labels)


def described(data: Data, include: Any, exclude: Any) -> Data:
    """The columns that `describe` chooses."""
    if data.ndim == 1 and (include is not None or exclude is not None):
        raise NoKernel("a Series has no columns to choose from")
    if data.ndim == 1 or (isinstance(include, str) and include == EVERY_DTYPE and exclude is None):
        return data
    if include is None and exclude is None:
        include = [np.number, "datetime"]
    try:
        return data.select_dtypes(include, exclude)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise NoKernel(error) from None


def all_labels(labels: Sequence[Collection[str]], summaries: Sequence[Summary]) -> list[str]:
    """From those of each summary. The ones with fewer come first, and then those on the left."""
    pairs = sorted(
        zip(labels, summaries, strict=True), key=lambda x: (len(x[0]), x[1].places.min())
    )
    return [*dict.fromkeys(label for own, _ in pairs for label in own)]


def has_attrs(data: Data) -> bool:
    return bool(data.attrs) or not data.flags.allows_duplicate_labels


def with_attrs(result: Data, data: Data, call: Kernel) -> Data:
    """With the `attrs` and flags of the data, if pandas keeps those of its first rows."""
    if not has_attrs(data):
        return result
    try:
        keeps = has_attrs(call(data.iloc[:ROWS]))
    except REFUSALS:
        keeps = True
    return result.__finalize__(data) if keeps else result
