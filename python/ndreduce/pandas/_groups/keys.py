"""From what `groupby` is given to one key, and from that to groups and their labels."""

from typing import Any

import numpy as np
import pandas as pd

from ..._api.groupby import GroupBy, groupby
from ..._core.dtypes import Array
from ..._core.faults import NoKernel
from .._columns import Data

ARRAYS = np.ndarray, pd.Index, pd.api.extensions.ExtensionArray


def only_one(keys: Any) -> Any:
    return keys[0] if type(keys) is list and len(keys) == 1 else keys


def as_it_is_now(by: Any) -> Any:
    """An array is copied, since ndreduce and pandas each read it when they first need it."""
    if not isinstance(key := only_one(by), ARRAYS) or isinstance(key, pd.Index):
        return by
    return key.copy() if key is by else [key.copy()]


def key_values(data: Data, by: Any, level: Any) -> Any:
    """A Series or an Index."""
    by, level = only_one(by), only_one(level)
    if level is not None:
        if by is not None or not pd.api.types.is_scalar(level):
            raise NoKernel("there are several keys")
        return level_values(data.index, level)
    if isinstance(by, pd.Series):
        return by.copy(deep=False) if by.index.equals(data.index) else by.reindex(data.index)
    if isinstance(by, ARRAYS) and not isinstance(by, pd.MultiIndex):
        if by.shape != (len(data),):
            raise NoKernel("there is not one label for each row")
        return by if isinstance(by, pd.Index) else pd.Series(by, copy=False)
    if by is None or not pd.api.types.is_scalar(by):
        raise NoKernel(f"no kernel groups by a {type(by).__name__}")
    in_columns = data.ndim == 2 and by in data.columns
    if in_columns == (by in data.index.names):
        raise NoKernel(f"{by!r} is not the name of either a column or a level")
    if not in_columns:
        return level_values(data.index, by)
    if data[by].ndim == 2 or data.columns.nlevels > 1:
        raise NoKernel(f"{by!r} may name several columns")
    return data[by]


def level_values(index: Any, level: Any) -> Any:
    try:
        return index.get_level_values(level)
    except (LookupError, ValueError) as error:  # there is no such level, or there are two
        raise NoKernel(error) from None


class Key:
    """It finds its groups once, for every statistic and every choice of columns."""

    def __init__(self, values: Any, sort: bool, observed: bool, dropna: bool) -> None:
        self.values, self.sort, self.observed, self.dropna = values, sort, observed, dropna
        self._found: tuple[GroupBy, Any] | None = None

    @property
    def found(self) -> tuple[GroupBy, Any]:
        """The groups, and the Index of a result."""
        if self._found is None:  # a cached_property has a lock that a fork could leave held
            self._found = self.find()
        return self._found

    def has_every_category(self) -> bool:
        if not isinstance(dtype := self.values.dtype, pd.CategoricalDtype):
            return False
        total = len(dtype.categories)
        return len(in_order_of_appearance(self.values.array.codes[: 32 * total], total)) == total

    def find(self) -> tuple[GroupBy, Any]:
        dtype = self.values.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            groups, labels = self.of_categories(self.values.array.codes, len(dtype.categories))
        elif self.sort and isinstance(dtype, np.dtype) and dtype.kind in "iu":
            groups = groupby(self.values.to_numpy())
            labels = pd.Index(groups.keys, dtype, copy=True)
        else:
            codes, labels = self.values.factorize(sort=self.sort, use_na_sentinel=self.dropna)
            groups, labels = groupby(codes, size=len(labels)), self.inferred(labels)
        if not len(labels):
            raise NoKernel("there are no groups")
        return groups, labels.rename(self.values.name)

    def inferred(self, labels: Any) -> Any:
        """Objects that were in an Index stay so, unless they are numbers."""
        narrower = labels.infer_objects()
        stay = isinstance(self.values, pd.Index) and narrower.dtype.kind not in "biuf"
        return labels if stay else narrower

    def of_categories(self, codes: Array, size: int) -> tuple[GroupBy, Any]:
        total = size
        if not self.dropna and self.values.hasnans:  # the gaps are then one more category
            codes, total = np.where(codes < 0, np.intp(size), codes), size + 1
        kept = every = np.arange(total)
        if self.observed or not self.sort:
            seen = in_order_of_appearance(codes, total)
            kept = seen if self.observed else np.concatenate([seen, np.setdiff1d(every, seen)])
            kept = np.sort(kept) if self.sort else kept
        if not np.array_equal(kept, every):
            numbers = np.full(total + 1, -1)  # the last is for the code -1
            numbers[kept] = np.arange(len(kept))
            codes = numbers[codes]
        labels = pd.Categorical.from_codes(np.where(kept < size, kept, -1), dtype=self.values.dtype)
        return groupby(codes, size=len(kept)), pd.Index(labels)


def in_order_of_appearance(codes: Array, total: int) -> Array:
    """The first few rows often have them all, which saves a pass."""
    for some in codes[: 32 * total], codes:
        seen: Array = pd.unique(some)
        seen = seen[seen >= 0]
        if len(seen) == total:
            break
    return seen
