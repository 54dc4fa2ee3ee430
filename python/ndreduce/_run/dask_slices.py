"""A Sliced on its way through Dask: as arrays of one chunking, and back together in a task."""

from typing import Any

import dask.array as da

from .._core.dtypes import DType, for_loading
from .dask import as_arrays, chunked_like
from .slices import Sliced

Roles = dict[str, DType]  # of the arrays, by the fields of a Sliced


def roles_of(sliced: Sliced) -> Roles:
    return {name: for_loading(a.dtype) for name, a in sliced._asdict().items() if a is not None}


def chunked(sliced: Sliced) -> list[Any]:
    values = da.asarray(sliced.values)
    return [
        values,
        *(chunked_like(other, values.chunks) for other in sliced[1:] if other is not None),
    ]


def as_sliced(roles: Roles, blocks: tuple[Any, ...]) -> Sliced:
    return Sliced(**dict(zip(roles, as_arrays([*roles.values()], blocks), strict=True)))
