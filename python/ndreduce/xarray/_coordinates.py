"""The coordinates of a result, and the DataArray or Dataset that is made of them.

xarray's public constructors check, align and index all that they are given, which takes several
times as long as a small reduction. So this module, and no other, uses the private ways by which
xarray's own methods put their results together.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import xarray as xr
from xarray.core.indexes import create_default_index_implicit, filter_indexes_from_coords

from ._variables import Data, shared

Variables = Mapping[Any, xr.Variable]


class Coords(NamedTuple):
    """No method changes the mappings or the variables, which may be an input's own."""

    variables: Variables
    indexes: Mapping[Hashable, xr.Index]

    def only(self, keeps: Callable[[xr.Variable], Any]) -> "Coords":
        """An index goes if any of its coordinates does."""
        variables = {name: each for name, each in self.variables.items() if keeps(each)}
        indexes = {name: each for name, each in self.indexes.items() if name in variables}
        if len(set(map(id, self.indexes.values()))) < len(self.indexes):
            indexes = filter_indexes_from_coords(self.indexes, {*variables})
        return Coords(variables, indexes)

    def without_scalars(self) -> "Coords":
        """xarray's quantile drops them."""
        return self.only(lambda each: each.dims)

    def without_attrs(self) -> "Coords":
        variables = {name: each.copy(deep=False) for name, each in self.variables.items()}
        for each in variables.values():
            each.attrs = {}
        return Coords(variables, self.indexes)

    def transposed(self, dims: Iterable[Hashable]) -> "Coords":
        """With their dimensions in that order."""
        variables = {
            name: each.transpose(*shared(dims, each.dims), ...) if len(each.dims) > 1 else each
            for name, each in self.variables.items()
        }
        return Coords(variables, self.indexes)

    def updated(self, other: "Coords") -> "Coords":
        indexes = {name: x for name, x in self.indexes.items() if name not in other.variables}
        return Coords({**self.variables, **other.variables}, {**indexes, **other.indexes})

    def merged(self, other: "Coords") -> "Coords":
        """With those of an object that is aligned. As in arithmetic, any that conflict go."""
        if other.variables.keys() <= self.indexes.keys() & other.indexes.keys():
            return self
        return coords_of(self.as_dataset({}).coords.merge(other.as_dataset({}).coords))

    def as_array(self, variable: xr.Variable, name: Hashable) -> xr.DataArray:
        return xr.DataArray(variable, self.copies(), name=name, indexes=self.indexes, fastpath=True)

    def as_dataset(
        self, variables: Variables, attrs: Any = None, leading: Collection[Hashable] = ()
    ) -> xr.Dataset:
        """It holds the `leading` names first, and the order of its `dims` follows from that."""
        coords = self
        if clashes := shared(variables, self.variables):
            raise ValueError(f"{clashes[0]!r} is the name of both a result and a coordinate")
        if promoted := {name: each for name, each in variables.items() if each.dims == (name,)}:
            coords = self.updated(indexed(promoted))
        every = {**variables, **coords.copies()}
        every = {name: every[name] for name in leading if name in every} | every
        return xr.Dataset._construct_direct(
            every, {*coords.variables}, None, dict(attrs or {}), dict(coords.indexes)
        )

    def copies(self) -> dict[Hashable, xr.Variable]:
        """So that a change to the attributes of a result's coordinate stays with that result."""
        return {name: each.copy(deep=False) for name, each in self.variables.items()}


def coords_of(data: Data) -> Coords:
    if isinstance(data, xr.DataArray):
        return Coords(data._coords, data._indexes)
    names = data._coord_names
    return Coords({x: each for x, each in data._variables.items() if x in names}, data._indexes)


def indexed(given: Variables) -> Coords:
    """As xarray's constructors do, it gives an index to each that has its dimension's name."""
    variables = dict(given)
    indexes: dict[Hashable, xr.Index] = {}
    for name, variable in given.items():
        if variable.dims == (name,):
            index, own = create_default_index_implicit(variable, variables)
            variables |= own
            indexes |= dict.fromkeys(own, index)
    return Coords(variables, indexes)


def kept_coordinates(gone: Iterable[Hashable], data: Data, *others: Data) -> Coords:
    """Those with no dimension that is gone. The objects are aligned."""
    dims = set(gone)
    kept = coords_of(data).only(lambda each: dims.isdisjoint(each.dims))
    for other in others:
        kept = kept.merged(kept_coordinates(dims, other))
    return kept


def data_variables(data: Data) -> Variables:
    """Those of a Dataset, or the one of a DataArray, without the cost of a DataArray for each."""
    if isinstance(data, xr.DataArray):
        return {data.name: data.variable}
    return {x: each for x, each in data._variables.items() if x not in data._coord_names}


def each_after_its_coordinates(data: Data) -> list[Hashable]:
    """The order of the names in a Dataset that xarray makes of DataArrays."""
    if isinstance(data, xr.DataArray):
        return []
    names: list[Hashable] = []
    waiting = coords_of(data).variables
    for label, variable in data_variables(data).items():
        own = [x for x, each in waiting.items() if {*each.dims} <= {*variable.dims}]
        waiting = {x: each for x, each in waiting.items() if x not in own}
        names += [*own, label]
    return names
