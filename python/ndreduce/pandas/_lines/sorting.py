"""sort_values, with ties in the order that pandas gives them."""

from typing import Any

import numpy as np
import pandas as pd

from ..._accessor.refusals import require_among
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from ..._operands.containers.arrow import is_arrow
from ..._ops.groups.codes import CODE, MOST_GROUPS, recoded
from ..._ops.groups.combinations import combinations
from ..._ops.groups.members import members_of
from ..._ops.groups.sorting import sorting_order
from .._columns.blocks import whole
from .._columns.gaps import gaps
from .._columns.selection import require_values
from .._columns.storage import Data, rows_at
from .._groups.keys.levels import Options, is_categorical, is_numbers, level_of
from .._summaries.requests import place_of
from .._version import IS_PANDAS_2

STABLE = "stable", "mergesort"
KINDS = "quicksort", "heapsort", *STABLE
FEW = 2**14  # rows


def sort_values(data: Data, /, ascending: Any, kind: Any, ignore_index: bool, by: Any = ()) -> Data:
    require_values(data)
    require_among(KINDS, kind=kind)
    if not FEW <= len(data) <= MOST_GROUPS:
        raise NoKernel("pandas is as quick for so few rows, or int32 cannot number them")
    keys = [data] if data.ndim == 1 else columns_named(data, by if type(by) is list else [by])
    rising = ascending if type(ascending) is list else [ascending] * len(keys)
    if not 0 < len(keys) == len(rising) or any(type(each) is not bool for each in rising):
        raise NoKernel("there is not one bool in ascending for each key")
    order = by_values(keys[0], rising[0], kind) if len(keys) == 1 else by_codes(keys, rising)
    if order[0] == 0 and (order[1:] > order[:-1]).all():
        if ignore_index and IS_PANDAS_2:
            raise NoKernel("pandas 2 may keep the labels of rows that are in order")
        return data.reset_index(drop=True) if ignore_index else data.copy(deep=IS_PANDAS_2)
    labels_at = data.index.take if data.ndim == 2 else data.index.__getitem__  # as in pandas
    index = pd.RangeIndex(len(data)) if ignore_index else labels_at(order)
    return rows_at(data, order.astype(CODE), index).__finalize__(data)


def columns_named(data: Data, labels: list[Any]) -> list[Data]:
    columns = [data.iloc[:, place_of(data.columns, label)] for label in labels]
    if any(label in data.index.names for label in labels):
        raise NoKernel("a label names both a column and a level")
    return columns


def by_values(key: Data, rising: bool, kind: Any) -> Array:
    """Gaps come last."""
    if key.dtype.kind == "b":
        raise NoKernel("pandas has its own sort for booleans")
    kind = "stable" if is_arrow(key.dtype) else kind
    values = whole(key).masked()[:, 0]
    plain, missing = np.asarray(values), gaps(values)
    if not missing.any():
        return order_of(plain, rising, kind)
    present = np.flatnonzero(~missing)
    return np.concatenate(
        [present[order_of(plain[present], rising, kind)], np.flatnonzero(missing)]
    )


def order_of(values: Array, rising: bool, kind: Any) -> Array:
    """NumPy's default sort is not stable, so only the very call that pandas makes has its ties."""
    if kind in STABLE:
        return sorting_order(as_integers(values) if rising else ~as_integers(values), stable=True)
    if rising:
        return values.argsort(kind=kind)
    return len(values) - 1 - values[::-1].argsort(kind=kind)[::-1]


def as_integers(values: Array) -> Array:
    """That have the same order. The sum makes the two zeros one."""
    if values.dtype.kind != "f":
        return values.view(np.int64) if values.dtype.kind in "mM" else values
    bits: Array = (values + 0).view(f"i{values.itemsize}")
    bits ^= (bits >> 8 * values.itemsize - 1) & np.iinfo(bits.dtype).max
    return bits


def by_codes(keys: list[Data], rising: list[bool]) -> Array:
    """The members of the keys' groups, in turn. Gaps come last in either direction."""
    codes, sizes = [], []
    for key, rises in zip(keys, rising, strict=True):
        if not (is_numbers(key) or is_categorical(key) or key.dtype.type is str):
            raise NoKernel(f"pandas has its own order for {key.dtype}")
        own, labels = level_of(key, Options())
        codes.append(recoded(own, np.arange(len(labels))[:: 1 if rises else -1], len(labels)))
        sizes.append(len(labels) + 1)
    places: Array = members_of(combinations(codes, sizes)[0]).places
    return places
