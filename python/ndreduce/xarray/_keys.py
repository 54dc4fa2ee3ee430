"""From the labels of groupby, groupby_bins and resample to groups."""

import copy
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._api.groupby import GroupBy, groupby
from .._core.faults import NoKernel
from ._variables import Data


class Keys:
    """The groups of some labels, which are found once for every statistic."""

    resampled = False

    def __init__(self, labels: xr.DataArray, name: Hashable, index: Any, codes: Any) -> None:
        """`name` is the new dimension, and `index` has a key for each group, even an empty one."""
        self.labels, self.name, self.index = labels, name, index
        self.groups = groupby(codes, size=len(index))
        self.filled = np.bincount(codes[codes >= 0], minlength=len(index)) > 0
        if not self.filled.any():
            raise NoKernel("no label is in a group")

    def groups_of(self, shape: list[int]) -> GroupBy:
        """For axes of that shape, of which the labels' own are the last."""
        if len(shape) == self.labels.ndim:
            return self.groups
        return groupby(np.broadcast_to(self.groups.codes, shape), size=len(self.index))


def as_labels(data: Data, group: Any) -> xr.DataArray:
    if isinstance(group, xr.DataArray):
        try:
            xr.align(data, group, join="exact", copy=False)
        except ValueError as error:
            raise NoKernel(error) from None
        labels = group if group.name else group.rename("group")
    elif isinstance(group, str) and (group in data.coords or group not in data.dims):
        labels = data[group]
    else:
        raise NoKernel("the groups are not those of one variable")
    if labels.chunks is not None or hasattr(labels.data, "units") or hasattr(labels.data, "unit"):
        raise NoKernel("the labels are lazy, or have units")
    if not labels.ndim or not labels.size or not set(labels.dims) <= set(data.dims):
        raise NoKernel("the labels are not along dimensions of the data")
    if labels.name in data.xindexes and len(data.xindexes.get_all_coords(labels.name)) > 1:
        raise NoKernel("the labels are part of a MultiIndex")
    return labels.copy(deep=False, data=labels.data.copy()) if is_mutable(labels) else labels


def is_mutable(labels: xr.DataArray) -> bool:
    """Such labels are copied, so that xarray's groups, if they are made later, are ours."""
    return not isinstance(labels.variable, xr.IndexVariable)


def with_labels(host: Callable[[Data], Any], data: Data, name: Hashable) -> Callable[[Data], Any]:
    """For a host that looks its labels up by name. It gets them as they are now."""
    name = name if name in data.coords else str(name).partition(".")[0]  # as in "time.month"
    if name not in data.coords:
        return host
    return partial(call_with, host, name, data.coords.variables[name].copy())


def call_with(host: Callable[[Data], Any], name: Hashable, labels: xr.Variable, data: Data) -> Any:
    unchanged = name in data.coords and data.coords.variables[name].equals(labels)
    return host(data if unchanged else data.assign_coords({name: labels}))


def flat(labels: xr.DataArray) -> pd.Index:
    return labels.to_index() if labels.ndim == 1 else pd.Index(labels.values.ravel())


def distinct(labels: xr.DataArray) -> Keys:
    index = flat(labels)
    if isinstance(index, pd.MultiIndex):
        raise NoKernel("the labels are a MultiIndex")
    if labels.dims == (labels.name,) and index.is_unique:
        raise NoKernel("each label of the dimension is a group of its own")
    codes, keys = pd.factorize(index, sort=True)
    return Keys(labels, labels.name, keys, codes.reshape(labels.shape))


def binned(group: xr.DataArray, bins: Any, labels: Any, **options: Any) -> Keys:
    """xarray's BinGrouper would also list the members of each bin, in a loop."""
    if labels is False or (labels is not None and isinstance(bins, pd.IntervalIndex)):
        raise NoKernel("pandas does not name the bins as xarray does")
    try:
        cut = pd.cut(group.values.ravel(), bins, labels=labels, **options)
    except ValueError as error:
        raise NoKernel(error) from None
    return Keys(group, f"{group.name}_bins", cut.categories, cut.codes.reshape(group.shape))


def of_grouper(labels: xr.DataArray, grouper: Any) -> Keys:
    if not isinstance(grouper, xr.groupers.Grouper):
        raise NoKernel(f"{type(grouper).__name__} is not a Grouper")
    encoded = copy.deepcopy(grouper).factorize(labels)  # which may change the grouper
    if encoded.codes.dims != labels.dims or encoded.codes.shape != labels.shape:
        raise NoKernel("the groups overlap, or leave out some labels")
    if isinstance(encoded.full_index, pd.MultiIndex):
        raise NoKernel("the keys are a MultiIndex")
    found, index = encoded.unique_coord, encoded.full_index
    if isinstance(found, xr.Variable) and found.dtype.kind == "U" and found.size == len(index):
        index = found.values  # an Index would make objects of them
    return Keys(labels, found.dims[0], index, encoded.codes.values)
