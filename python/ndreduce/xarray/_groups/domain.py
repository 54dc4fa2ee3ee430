"""How variables meet the groups, and the labels that xarray gives the results."""

import math
from collections.abc import Hashable, Sequence
from functools import reduce
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex

from ..._core.faults import NoKernel
from ..._core.lazy import is_lazy
from ..._core.table.row import Dated, Statistic
from ..._operands.broadcasting import expanded
from .._domains import Along, Compute
from .._variables import (
    REAL,
    Data,
    Dims,
    all_dims,
    as_dims,
    as_host_dims,
    shared,
    values_along,
    without,
)
from .combinations import Keys
from .keys import Key

HAS_FLOX = find_spec("flox") is not None


def uses_flox() -> bool:
    return HAS_FLOX and bool(xr.get_options()["use_flox"])


class InGroups(Along):
    """The values along some dimensions that have the same keys."""

    def __init__(
        self, data: Data, keys: Keys, dim: Dims, is_hosts: bool = False, suits_flox: bool = True
    ) -> None:
        """`is_hosts` is whether xarray has the method, and `suits_flox` whether flox has it."""
        grouped = shared(keys.dims, data.dims)
        dims = grouped if dim is None else (as_host_dims if is_hosts else as_dims)(dim, data.dims)
        if lacking := without(grouped, dims):
            error = NoKernel if is_hosts else ValueError
            raise error(f"dim must include the grouped dimension {lacking[0]!r}")
        super().__init__(dims)
        self.keys, self.of_dataset = keys, isinstance(data, xr.Dataset)
        self.flox = keys.is_lazy or (suits_flox and uses_flox())  # only flox takes lazy labels
        self.unstacks = len(keys.each) > 1 and not self.flox

    def as_option(self) -> dict[str, Any]:
        """Without flox, xarray does not know several grouped dimensions by their names."""
        return super().as_option() if without(self.dims, self.keys.dims) else {}

    def leaves(self, variable: xr.Variable) -> bool:
        return not shared(self.dims, variable.dims)

    def aligned(self, *arrays: Any, weights: xr.DataArray | None = None) -> Any:
        """The data keeps all its labels along the grouped dimensions. Others get gaps there."""
        arrays = (*arrays, *[weights] * (weights is not None))
        data, *others = xr.align(*arrays, join="inner", copy=False, exclude=self.keys.dims)
        gaps = (0 if weights is not None and x is others[-1] else np.nan for x in others)
        return data, *(
            xr.align(data, other, join="left", copy=False, fill_value=gap)[1]
            for other, gap in zip(others, gaps, strict=True)
        )

    def coords(self, data: Data, *others: Data) -> xr.Coordinates:
        coords = super().coords(data, *others)
        for key in self.keys.each:
            if key.attrs is not None:
                coords = coords.assign(self._coordinate(key))
        return coords

    def _coordinate(self, key: Key) -> Any:
        """Unstacking makes objects of intervals and categories, unless reindexing undoes that."""
        index = pd.Index(key.index) if self.unstacks or self.flox else key.index
        if self.unstacks and isinstance(index, pd.IntervalIndex | pd.CategoricalIndex):
            level = level_of(key)
            if level.is_monotonic_increasing and not (self.keys.masks() and self._reindexes()):
                unstacked = PandasIndex(level, key.name, np.asarray(level).dtype)
                coords = xr.Coordinates.from_xindex(unstacked)
                coords.variables[key.name].attrs = key.attrs
                return coords
        return {key.name: xr.Variable([key.name], index, key.attrs)}

    def leading(self, coords: xr.Coordinates) -> list[Hashable]:
        """The coordinates that xarray puts before the variables of a Dataset."""
        if self.flox or not self.of_dataset:
            return []
        return list(coords.xindexes) if self._reindexes() else self.keys.names * self.unstacks

    def _reindexes(self) -> bool:
        """Without flox, xarray first has only the labels that occur, sorted for several keys."""
        ascending = (level_of(key).is_monotonic_increasing for key in self.keys.each)
        return self.keys.lacks_labels() or (self.unstacks and not all(ascending))

    def reduce(
        self,
        compute: Compute,
        *variables: xr.Variable,
        kinds: str = REAL,
        rows: Sequence[Statistic] = (),
        extra: Sequence[Hashable] = (),
    ) -> list[xr.Variable]:
        """`extra` are the first dimensions of each result."""
        keys, given = self.keys, all_dims(*variables)
        if not shared(keys.dims, given):
            raise NoKernel("it lacks the grouped dimensions")
        kept, order = without(given, self.dims), [*without(keys.dims, given), *given]
        copies = without(keys.dims, self.dims)  # seasons that overlap each see all the values
        gone = [
            *copies,
            *without(shared(given, self.dims), keys.dims),
            *shared(keys.dims, self.dims),
        ]
        if shared(order, gone) != gone and any(map(follows_labels, rows)):
            order = [*kept, *gone]
        sizes = keys.sizes | {dim: n for each in variables for dim, n in each.sizes.items()}
        values, *others = arrays = [values_along(each, order, kinds) for each in variables]
        values = expanded(values, tuple(sizes[dim] for dim in order), arrays)
        axes = tuple(map(order.index, shared(order, gone)))
        chunks = tuple(values.chunks[i] for i in axes) if is_lazy(values) else None
        groups = keys.groups({order[i]: values.shape[i] for i in axes}, chunks)

        place, results = len(extra) + axes[0], []
        dims = [*extra, *kept[: axes[0]], *keys.names, *kept[axes[0] :]]
        for i, found in enumerate(compute(groups, axes, values, *others)):
            shape = (*found.shape[:place], *keys.shape, *found.shape[place + 1 :])
            result = xr.Variable(dims, found.reshape(shape))
            if not (rows and rows[i].locates):  # an empty group's position is -1
                result = self._filled(result)
            elif copies:
                result = result.where(
                    result < 0, result % math.prod(sizes[dim] for dim in self.dims)
                )
            results.append(result.transpose(*self._order(given, kept, extra)))
        return results

    def _filled(self, result: xr.Variable) -> xr.Variable:
        """With NaN for what does not occur. Where unstacking adds that, booleans become objects."""
        unstacked = self.unstacks and not is_lazy(result.data)
        if result.dtype == bool and unstacked and self.keys.has_holes():
            result = result.astype(object)
        return reduce(xr.Variable.where, self.keys.masks(), result)

    def _order(
        self, given: list[Hashable], kept: list[Hashable], extra: Sequence[Hashable]
    ) -> list[Hashable]:
        """That of xarray's dimensions, which depends on whether it uses flox."""
        keys, names = self.keys, self.keys.names
        if self.unstacks:
            return [*extra, *kept, *names] if self.of_dataset else [*kept, *extra, *names]
        if not self.flox and self.of_dataset:
            return [*names, *extra, *kept]
        if self.of_dataset:
            first = len(names) == len(keys.dims) == 1
            return [*names, *kept, *extra] if first else [*kept, *names, *extra]
        if keys.is_lazy:
            places = {x.name: keys.dims.index(x.dims[0]) for x in keys.each if len(x.dims) == 1}
            return [*kept, *sorted(names, key=lambda x: places.get(x, len(keys.dims))), *extra]
        if len(keys.dims) > 1:
            return [*kept, *names, *extra]
        place = shared(given, [*kept, *keys.dims]).index(keys.dims[0])
        return [*kept[:place], *names, *kept[place:], *extra]


def level_of(key: Key) -> pd.Index:
    """Its labels as xarray puts them in a MultiIndex."""
    categorical = isinstance(key.index, pd.CategoricalIndex)
    return pd.Index(np.asarray(key.index) if categorical else key.index)


def follows_labels(row: Statistic) -> bool:
    """Whether it depends on the order of the values, which is then that of the labels."""
    return row.locates or row.dated is Dated.MEMBER
