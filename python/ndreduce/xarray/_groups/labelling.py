"""The labels, dimensions and gaps that xarray gives the results of groups."""

from collections.abc import Hashable, Sequence
from functools import reduce
from importlib.util import find_spec

import numpy as np
import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex

from ..._core.lazy import is_lazy
from .._coordinates import Coords, indexed
from .._variables import shared
from .combinations import Keys
from .keys import Key

HAS_FLOX = find_spec("flox") is not None


def uses_flox() -> bool:
    return HAS_FLOX and bool(xr.get_options()["use_flox"])


class Labelling:
    """Without flox, xarray stacks several keys, and at the end unstacks and reindexes them."""

    def __init__(self, keys: Keys, of_dataset: bool, suits_flox: bool) -> None:
        self.keys, self.of_dataset = keys, of_dataset
        self.flox = keys.is_lazy or (suits_flox and uses_flox())  # only flox takes lazy labels
        self.unstacks = len(keys.each) > 1 and not self.flox

    def coordinate(self, key: Key) -> Coords:
        """Unstacking makes objects of intervals and categories, unless reindexing undoes that."""
        index = pd.Index(key.index) if self.unstacks or self.flox else key.index
        if self.unstacks and isinstance(index, pd.IntervalIndex | pd.CategoricalIndex):
            level = level_of(key)
            if level.is_monotonic_increasing and not (self.keys.masks() and self._reindexes()):
                unstacked = PandasIndex(level, key.name, np.asarray(level).dtype)
                variables = unstacked.create_variables()
                variables[key.name].attrs = key.attrs
                return Coords(variables, {key.name: unstacked})
        return indexed({key.name: xr.Variable([key.name], index, key.attrs)})

    def leading(self, coords: Coords) -> list[Hashable]:
        """The coordinates that xarray puts before the variables of a Dataset."""
        if self.flox or not self.of_dataset:
            return []
        return list(coords.indexes) if self._reindexes() else self.keys.names * self.unstacks

    def _reindexes(self) -> bool:
        """Without flox, xarray first has only the labels that occur, sorted for several keys."""
        ascending = (level_of(key).is_monotonic_increasing for key in self.keys.each)
        return self.keys.lacks_labels() or (self.unstacks and not all(ascending))

    def filled(self, result: xr.Variable) -> xr.Variable:
        """With NaN for what does not occur. Where unstacking adds that, booleans become objects."""
        unstacked = self.unstacks and not is_lazy(result.data)
        if result.dtype == bool and unstacked and self.keys.has_holes():
            result = result.astype(object)
        return reduce(xr.Variable.where, self.keys.masks(), result)

    def order(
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
