"""xarray's own groups are made only when they are needed, from the labels as they were at first."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np
import xarray as xr

from .._variables import Data

Opener = Callable[[Data], Any]
Labels = TypeVar("Labels", xr.DataArray, xr.Variable)


def snapshot(labels: Labels) -> Labels:
    """An index cannot change, and needs no copy."""
    if isinstance(getattr(labels, "variable", labels), xr.IndexVariable):
        return labels.copy(deep=False)
    values = labels.data.copy()
    if isinstance(values, np.ndarray):  # or xarray would search objects for dates again
        values = xr.Variable(labels.dims, values, fastpath=True)
    return labels.copy(deep=False, data=values)


def with_labels(opener: Opener, data: Data, names: Iterable[Hashable]) -> Opener:
    """For an opener that looks its labels up by name."""
    known = variables_in(data)
    sources = (x if x in known else str(x).partition(".")[0] for x in names)  # as in "time.month"
    return partial(call_with, opener, {x: snapshot(known[x]) for x in sources if x in known})


def call_with(opener: Opener, labels: Mapping[Hashable, xr.Variable], data: Data) -> Any:
    known = variables_in(data)
    for name, variable in labels.items():
        if name not in known or not is_unchanged(known[name], variable):
            assign = data.assign if name in getattr(data, "data_vars", ()) else data.assign_coords
            data = assign({name: variable})
    return opener(data)


def variables_in(data: Data) -> Any:
    return (data if isinstance(data, xr.Dataset) else data.coords).variables


def is_unchanged(now: xr.Variable, earlier: xr.Variable) -> bool:
    """Lazy labels are not computed."""
    if now.chunks is None and earlier.chunks is None:
        return bool(now.equals(earlier))
    return getattr(now.data, "name", None) == getattr(earlier.data, "name", None)
