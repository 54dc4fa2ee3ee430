"""The values and dimensions of xarray's objects."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import xarray as xr

from .._core.dtypes import has_kernel
from .._core.faults import NoKernel
from .._operands.containers.arrays import is_plain

Data: TypeAlias = xr.DataArray | xr.Dataset
Dims: TypeAlias = Any  # a name, several, or None or ... for all

# Kinds of dtype.
REAL = "biuf"
NUMBERS = REAL + "c"
DATES = "mM"


def values_of(variable: xr.Variable, kinds: str = REAL) -> Any:
    """The NumPy or Dask array, unless it has units or other behaviour of its own."""
    values = variable.data
    if not is_plain(values):
        raise NoKernel(f"{type(values).__name__} has its own behaviour")
    if values.dtype.kind not in kinds or not (
        values.dtype.kind in DATES or has_kernel(values.dtype)
    ):
        raise NoKernel(f"no kernel takes {values.dtype}")
    return values


def values_along(variable: xr.Variable, dims: Sequence[Hashable], kinds: str = REAL) -> Any:
    """A view with an axis for each of `dims`, of length 1 where the variable has none."""
    values = values_of(variable, kinds)
    if variable.dims == tuple(dims):
        return values
    values = values.transpose(variable.get_axis_num(shared(dims, variable.dims)))
    return values[(*(slice(None) if dim in variable.dims else None for dim in dims), ...)]


def as_dims(dim: Dims, known: Collection[Hashable]) -> list[Hashable]:
    if dim is None or dim is ...:
        return list(known)
    dims = [dim] if isinstance(dim, str) or not isinstance(dim, Iterable) else list(dim)
    if len(set(dims).intersection(known)) < len(dims):
        raise ValueError(f"dim must name some of {tuple(known)}, once, not {dim!r}")
    return dims


def as_host_dims(dim: Dims, known: Collection[Hashable]) -> list[Hashable]:
    """For the methods whose errors are xarray's."""
    try:
        return as_dims(dim, known)
    except ValueError as error:
        raise NoKernel(error) from None


def only_item(mapping: Any, keywords: Mapping[str, Any]) -> tuple[Hashable, Any]:
    """Of a mapping, or else of keywords."""
    items = as_mapping(mapping, keywords)
    if len(items) != 1:
        raise NoKernel("a kernel takes one variable or dimension")
    return next(iter(items.items()))


def as_mapping(mapping: Any, keywords: Mapping[str, Any]) -> Mapping[Any, Any]:
    if mapping is not None and (keywords or not isinstance(mapping, Mapping)):
        raise NoKernel("the arguments are not either a mapping or keywords")
    return keywords if mapping is None else mapping


def names_in(data: Data) -> list[Hashable]:
    """Those of a Dataset's variables and coordinates, in the order in which it holds them."""
    return [*data.variables] if isinstance(data, xr.Dataset) else []


def all_dims(*arrays: Any) -> list[Hashable]:
    """In the order that broadcasting gives them."""
    return list(dict.fromkeys(dim for array in arrays for dim in array.dims))


def shared(dims: Iterable[Hashable], others: Collection[Hashable]) -> list[Hashable]:
    return [dim for dim in dims if dim in others]


def without(dims: Iterable[Hashable], gone: Collection[Hashable]) -> list[Hashable]:
    return [dim for dim in dims if dim not in gone]


def numeric(data: xr.Dataset) -> dict[Hashable, xr.DataArray]:
    return {name: array for name, array in data.data_vars.items() if array.dtype.kind in NUMBERS}
