"""From several keys to groups: one for each combination, whether it occurs or not."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ..._api.groupby import GroupBy
from ..._core.domains import Partition
from ..._core.lazy import is_lazy
from ..._core.system import check_room
from ..._operands.broadcasting import common_shape, expanded
from ..._operands.groups.keys import product_of
from ..._ops.groups.combinations import product_size
from .._variables import all_dims, shared, values_along, without
from .keys import Key

Sizes = Mapping[Hashable, int]
Chunks = tuple[tuple[int, ...], ...] | None


class Keys:
    """The keys of one call of groupby, which are found once for every statistic."""

    def __init__(self, each: Sequence[Key], resampled: bool = False) -> None:
        self.each, self.resampled = each, resampled
        self.names, self.shape = [key.name for key in each], shape_of(each)
        self.sizes = sizes_of(each)  # of the grouped dimensions
        self.dims, self.is_lazy = list(self.sizes), any(key.is_lazy for key in each)
        check_room(product_size(self.shape) * np.dtype(np.float64).itemsize)
        self._last: tuple[Any, GroupBy] | None = None
        self._masks: list[xr.Variable] | None = None

    @property
    def keep_sizes(self) -> bool:
        """Whether the results have the names and the lengths of the grouped dimensions."""
        return self.sizes == dict(zip(self.names, self.shape, strict=True))

    def groups(self, sizes: Sizes, chunks: Chunks = None) -> GroupBy:
        """For values with those dimensions, in that order, and those chunks if they are lazy."""
        places = math.prod(self.sizes.values())
        if not self.is_lazy and places == max(x.codes.size for x in self.each):
            chunks = None  # these codes take no more room, and tell Dask which chunks a group needs
        layout, last = (*sizes.items(), chunks), self._last
        if last is None or last[0] != layout:
            last = self._last = layout, combined(self.each, sizes, chunks)
        return last[1]

    def masks(self) -> list[xr.Variable]:
        """A combination occurs where all of these are true. With none, every one does."""
        if self._masks is None:
            sets = (each for each in linked(self.each) if each[1:] or not each[0].complete)
            found = map(self._occurring, sets)
            self._masks = [mask for mask in found if is_lazy(mask.data) or not mask.data.all()]
        return self._masks

    def lacks_labels(self) -> bool:
        """Whether a label is in no combination that occurs. No key may be lazy."""
        return any(occurring_labels(mask) != mask.shape for mask in self.masks())

    def has_holes(self) -> bool:
        """Whether some labels that each occur do not occur together. Likewise."""
        return any(mask.data.sum() < math.prod(occurring_labels(mask)) for mask in self.masks())

    def _occurring(self, keys: Sequence[Key]) -> xr.Variable:
        sizes = sizes_of(keys)
        groups = self.groups(sizes) if len(keys) == len(self.each) else combined(keys, sizes)
        found = groups.count(groups.codes) > 0
        return xr.Variable([key.name for key in keys], found.reshape(shape_of(keys)))


def occurring_labels(mask: xr.Variable) -> tuple[int, ...]:
    """Their number, for each key."""
    return tuple(int(mask.any(without(mask.dims, [name])).data.sum()) for name in mask.dims)


def shape_of(keys: Sequence[Key]) -> tuple[int, ...]:
    return tuple(len(key.index) for key in keys)


def sizes_of(keys: Sequence[Key]) -> dict[Hashable, int]:
    return {dim: size for key in keys for dim, size in key.codes.sizes.items()}


def linked(keys: Sequence[Key]) -> list[list[Key]]:
    """Sets of keys that share no dimension. What occurs in one meets all that occurs in another."""
    sets: list[list[Key]] = []
    for key in keys:
        apart, joined = [], []
        for each in sets:
            if shared(all_dims(*each), key.dims):
                joined += each
            else:
                apart.append(each)
        sets = [*apart, [*joined, key]]
    return [list(keys)] if len(sets) == 1 else sets


def combined(keys: Sequence[Key], sizes: Sizes, chunks: Chunks = None) -> GroupBy:
    codes = [values_along(key.codes, list(sizes)) for key in keys]
    shape, whole = shape_of(keys), tuple(sizes.values())
    if chunks is None:
        codes = [expanded(each, common_shape(codes), codes) for each in codes]
    else:
        from ..._dask.chunks import broadcast

        codes = [broadcast(each, chunks) for each in codes]
    found = product_of(codes, shape) if keys[1:] else Partition(codes[0], shape[0])
    return GroupBy(Partition(expanded(found.codes, whole, [found.codes]), found.size))
