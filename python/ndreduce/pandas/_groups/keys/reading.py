"""The values of each key, as pandas understands `by` and `level`.

What pandas would refuse raises NoKernel here, so that the user gets pandas' own error.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...._core.faults import NoKernel
from ..._columns.blocks import PLAIN
from ..._columns.storage import Data, index_of, snapshot
from .bins import Bins
from .levels import is_categorical

ARRAYS = np.ndarray, pd.api.extensions.ExtensionArray


class Reading(NamedTuple):
    """One key."""

    values: Any  # what `level_of` takes
    for_pandas: Any  # the same key, which no later change of the user's can reach
    column: Any = None  # a label or a Series, by which pandas may see that it is a column


def read_keys(data: Data, by: Any, level: Any) -> list[Reading]:
    if level is not None:
        levels = level if isinstance(level, list | tuple) else [level]
        if by is not None or (len(levels) > 1 and data.index.nlevels == 1):
            raise NoKernel("by and level do not fit together, or do not fit the index")
        readings = [Reading(level_values(data.index, each), None) for each in levels]
    elif not isinstance(by, list) or is_one_array(data, by):
        readings = [read_key(data, by)]
    else:
        readings = [read_key(data, each) for each in by]
        if any(map(is_reordered, by, readings)):
            raise NoKernel("in a list, a Grouper changes the categories")
    if not readings:
        raise NoKernel("there is no key")
    return readings


def is_one_array(data: Data, keys: list[Any]) -> bool:
    """Whether the list has a label for each row, rather than the names of keys."""
    if len(keys) != len(data) or not all(map(pd.api.types.is_scalar, keys)):
        return False
    return not all(is_column(data, key) or key in data.index.names for key in keys)


def is_reordered(key: Any, reading: Reading) -> bool:
    return isinstance(key, pd.Grouper) and is_categorical(reading.values)


def is_column(data: Data, label: Hashable) -> bool:
    return data.ndim == 2 and label in data.columns


def read_key(data: Data, key: Any) -> Reading:
    if isinstance(key, pd.Series):
        is_aligned = key.index.equals(data.index)
        values = snapshot(key) if is_aligned else key.reindex(data.index)
        return Reading(values, values, key if is_aligned else None)
    if isinstance(key, pd.Grouper):
        return read_grouper(data, key)
    if isinstance(key, list):
        key = as_array(key)
    if isinstance(key, np.ma.MaskedArray):
        raise NoKernel("each version of pandas has its own idea of a masked key")
    if isinstance(key, ARRAYS):
        check_length(data, key)
        key = key.copy()
        is_plain = key.dtype.kind in "biu" and key.dtype in PLAIN  # then an Index is as good
        return Reading(index_of(key) if is_plain else pd.Series(key, copy=False), key)
    if key is not None and (pd.api.types.is_scalar(key) or isinstance(key, tuple)):
        return read_label(data, key)
    if isinstance(key, dict) or callable(key):
        key = data.index.map(key.get if isinstance(key, dict) else key)
    if not isinstance(key, pd.Index) or isinstance(key, pd.MultiIndex):
        raise NoKernel(f"no kernel groups by a {type(key).__name__}")
    check_length(data, key)
    return Reading(key.view(), key.view())


def as_array(labels: list[Any]) -> Any:
    if not all(map(pd.api.types.is_scalar, labels)):
        raise NoKernel("a list of labels holds more than scalars")
    array = np.asarray(labels)
    return np.array(labels, object) if array.dtype.kind == "U" else array


def check_length(data: Data, key: Any) -> None:
    if key.shape != (len(data.index),):
        raise NoKernel("there is not one label for each row")


def read_label(data: Data, label: Any) -> Reading:
    if not pd.api.types.is_hashable(label) or is_column(data, label) == (label in data.index.names):
        raise NoKernel(f"{label!r} is not the name of either a column or a level")
    if is_column(data, label):
        return Reading(column_named(data, label), label, label)
    if not isinstance(label, str):  # which could be taken for the number of a level
        raise NoKernel(f"the name of a level is {label!r}")
    return Reading(level_values(data.index, label), label)


def column_named(data: Data, label: Any) -> Any:
    if not (pd.api.types.is_hashable(label) and is_column(data, label)):
        raise NoKernel(f"there is no column {label!r}")
    if (column := data[label]).ndim == 2 or (data.columns.nlevels > 1 and column.name != label):
        raise NoKernel(f"{label!r} may name several columns")
    return column


def level_values(index: Any, level: Any) -> Any:
    """Of a MultiIndex, a MultiIndex of that level alone, which keeps its codes."""
    names = [*index.names]
    if isinstance(level, str) and names.count(level) == 1:
        level = names.index(level)
    elif type(level) is not int or not -len(names) <= level < len(names) or level in names:
        raise NoKernel(f"{level!r} is not plainly one level of the index")
    if not isinstance(index, pd.MultiIndex):
        return index.view()
    parts = [index.levels[level]], [index.codes[level]]
    alone = pd.MultiIndex(*parts, names=[names[level]], verify_integrity=False)
    has_use = len(index.levels[level]) < len(index) and not is_categorical(index.levels[level])
    return alone if has_use else alone.get_level_values(0)


def read_grouper(data: Data, grouper: Any) -> Reading:
    if (grouper.key is not None and grouper.level is not None) or (
        grouper.key is None and grouper.level is None and grouper.freq is None
    ):
        raise NoKernel("the Grouper must have either a key or a level")
    if grouper.key is not None:
        values = column_named(data, grouper.key)
    elif grouper.level is not None:
        values = level_values(data.index, grouper.level)
    else:
        values = data.index
    if grouper.freq is not None:
        if isinstance(values, pd.MultiIndex) and grouper.level is not None:
            values = values.get_level_values(0)
        values = Bins(values if isinstance(values, pd.Index) else pd.Index(values), grouper)
    elif grouper.sort:
        raise NoKernel("the Grouper sorts the rows")
    return Reading(values, grouper, grouper.key)
