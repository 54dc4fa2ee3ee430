"""From the labels of one variable, and a Grouper, to a key.

xarray's Groupers also list the members of each group, in a Python loop over the labels. They are
asked only where the labels are few or lazy, or the Grouper is not one of the common ones.
"""

import copy
from collections.abc import Callable, Hashable
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from pandas.tseries.frequencies import to_offset
from xarray.groupers import BinGrouper, Grouper, TimeResampler, UniqueGrouper

from ..._accessor.frequencies import check_bin_count
from ..._api.axes.describe import describe
from ..._core.dtypes import EXACT, Array
from ..._core.faults import NoKernel
from ..._core.lazy import is_lazy
from ..._operands.containers.arrays import is_plain
from ..._operands.groups.bins import from_bins
from ..._operands.groups.labels import from_codes
from ..._ops.groups.codes import CODE, recoded
from ..._ops.groups.keys import factorize
from .._coordinates import Coords, coords_of
from .._variables import DATES, REAL, Data

FREQUENCY = str | timedelta | pd.offsets.BaseOffset
TIMES = pd.DatetimeIndex | pd.TimedeltaIndex | xr.CFTimeIndex


class Key(NamedTuple):
    """The groups of one variable."""

    name: Hashable  # of the results' dimension
    index: Any  # has a label for each group, even an empty one
    codes: xr.Variable  # in int32, the place of each label in the index, or -1
    attrs: dict[Any, Any] | None  # of the results' coordinate, or None if they have none
    complete: bool = False  # whether it is known that no group is empty
    along: Coords | None = None  # the labels' own, if the groups are their distinct values

    @property
    def dims(self) -> tuple[Hashable, ...]:
        return tuple(self.codes.dims)

    @property
    def is_lazy(self) -> bool:
        return is_lazy(self.codes.data)


def as_labels(data: Data, group: Any) -> xr.DataArray:
    """`group` is a DataArray or a name."""
    if isinstance(group, xr.DataArray):
        try:
            xr.align(data, group, join="exact", copy=False)
        except ValueError as error:
            raise NoKernel(error) from None
        labels = group if group.name else group.rename("group")
    elif isinstance(group, Hashable):
        labels = data[group]
    else:
        raise NoKernel("the groups are not those of a variable")
    if hasattr(values := labels.data, "units") or hasattr(values, "unit"):
        raise NoKernel("the labels have units")
    if not labels.ndim or not labels.size or not set(labels.dims) <= set(data.dims):
        raise NoKernel("the labels are not along dimensions of the data")
    if labels.name in data.xindexes and len(data.xindexes.get_all_coords(labels.name)) > 1:
        raise NoKernel("the labels are part of a MultiIndex")
    return labels


def key_of(labels: xr.DataArray, grouper: Any) -> Key:
    if not isinstance(grouper, Grouper):
        raise NoKernel(f"{type(grouper).__name__} is not a Grouper")
    key = FINDERS.get(type(grouper), by_xarray)(labels, grouper)
    if not len(key.index) or not (key.complete or key.is_lazy or key.codes.data.max() >= 0):
        raise NoKernel("no label is in a group")
    return key


def by_xarray(labels: xr.DataArray, grouper: Grouper) -> Key:
    """The codes of seasons that overlap have one more dimension."""
    encoded = copy.deepcopy(grouper).factorize(labels)  # which may change the grouper
    codes, found, index = encoded.codes, encoded.unique_coord, encoded.full_index
    if not labels.sizes.items() <= codes.sizes.items():
        raise NoKernel("the Grouper leaves out some labels")
    if isinstance(index, pd.MultiIndex) or not index.is_unique:
        raise NoKernel("the keys are a MultiIndex, or repeat")
    checked = xr.Variable(codes.dims, from_codes(codes.data, len(index)).codes)
    if isinstance(found, xr.Variable) and found.dtype.kind == "U" and found.size == len(index):
        index = found.values  # an Index would make objects of them
    return Key(found.dims[0], index, checked, labels.attrs)


def unique(labels: xr.DataArray, grouper: UniqueGrouper) -> Key:
    if labels.chunks is not None:
        return by_xarray(labels, grouper)
    if grouper.labels is None:
        return distinct(labels)
    found = distinct(labels)
    keys = xr.DataArray(np.asarray(found.index), name=labels.name, attrs=labels.attrs)
    chosen = by_xarray(keys, grouper)
    codes = recoded(found.codes.data, chosen.codes.data)
    return chosen._replace(codes=xr.Variable(labels.dims, codes))


def distinct(labels: xr.DataArray) -> Key:
    if labels.dims == (labels.name,) and is_in_order(index := labels.to_index()):
        codes = np.arange(len(index), dtype=CODE)
    else:
        codes, index = factorized(labels.variable)
    if isinstance(index, pd.MultiIndex):
        raise NoKernel("the labels are a MultiIndex")
    places, along = xr.Variable(labels.dims, codes), coords_of(labels.copy(deep=False))
    return Key(labels.name, index, places, labels.attrs, complete=True, along=along)


def factorized(labels: xr.Variable) -> tuple[Array, pd.Index]:
    """pandas takes its own arrays, and objects that have no order, such as numbers among text."""
    values = labels.data  # which for Arrow's strings makes new objects each time
    if is_plain(values) and values.dtype.kind in REAL + DATES + "SUTO":
        with suppress(TypeError):
            codes, keys = factorize(values)
            column = keys.reshape(-1, *[1] * (labels.ndim - 1))
            return codes, as_index(xr.Variable(labels.dims, column))
    codes, index = pd.factorize(as_index(labels), sort=True)
    return codes.astype(CODE).reshape(labels.shape), index


def is_in_order(index: pd.Index) -> bool:
    """xarray leaves the labels of such a dimension as they are, even if they descend."""
    monotonic = index.is_monotonic_increasing or index.is_monotonic_decreasing
    return bool(monotonic and index.is_unique)


def as_index(labels: xr.Variable) -> pd.Index:
    return labels.to_index() if labels.ndim == 1 else pd.Index(labels.values.ravel())


def binned(labels: xr.DataArray, grouper: BinGrouper) -> Key:
    """pandas finds the edges and names the bins, for which it needs only the extremes."""

    def cut(values: Any) -> Any:
        names = "bins", "right", "labels", "precision", "include_lowest", "duplicates"
        return pd.cut(values, retbins=True, **options_of(grouper, *names))

    def key(bins: Any, codes: Any) -> Key:
        name = f"{labels.name}_bins"
        return Key(name, bins.categories, xr.Variable(labels.dims, codes), labels.attrs)

    values, counted = labels.data, np.ndim(grouper.bins) == 0
    intervals = isinstance(grouper.bins, pd.IntervalIndex)
    named_in_order = not intervals and isinstance(grouper.labels, list | tuple | np.ndarray)
    if not (grouper.labels is None or named_in_order) or (counted and is_lazy(values)):
        return by_xarray(labels, grouper)
    if is_plain(values) and values.dtype.kind in REAL and not intervals:
        bins, edges = cut(np.array(extremes(values) if counted else [0], values.dtype))
        if (closed := closed_on_the_left(edges, grouper)) is not None:
            return key(bins, from_bins(values, closed, right=False)[0].codes)
    if is_lazy(values):
        return by_xarray(labels, grouper)
    bins, _ = cut(labels.values.ravel())
    return key(bins, bins.codes.astype(CODE).reshape(labels.shape))


def extremes(values: Array) -> list[Any]:
    """They ascend only if the values do, since pandas then finds the edges in their own dtype."""
    low, high = describe(values, stats=("min", "max"), skipna=True)
    if pd.Index(values.reshape(-1), copy=False).is_monotonic_increasing:
        return [low, high]
    return [high, low, *[np.nan] * (values.dtype.kind == "f")]


def closed_on_the_left(given: Array, grouper: BinGrouper) -> Array | None:
    """Edges that put every double in the same bin, if only the last has both its ends."""
    if given.dtype.kind not in REAL or len(given) < 2 or not (given[:-1] < given[1:]).all():
        return None
    edges = given.astype(np.float64)
    if (abs(edges[np.isfinite(edges)]) >= EXACT).any():
        return None
    moved = slice(bool(grouper.include_lowest), -1) if grouper.right else slice(-1, None)
    with np.errstate(under="ignore"):
        edges[moved] = np.nextafter(edges[moved], np.inf if grouper.right else -np.inf)
    return edges


def resampled(labels: xr.DataArray, grouper: TimeResampler) -> Key:
    times = labels.to_index() if labels.ndim == 1 and labels.chunks is None else None
    if not (isinstance(times, TIMES) and times.is_monotonic_increasing):
        return by_xarray(labels, grouper)
    check_bin_count(times, as_offset(grouper.freq))
    if not (isinstance(times, pd.DatetimeIndex) and isinstance(grouper.freq, FREQUENCY)):
        return by_xarray(labels, grouper)
    rule = pd.Grouper(**options_of(grouper, "freq", "closed", "label", "origin", "offset"))
    sizes = pd.Series(np.empty(labels.size, bool), times, copy=False).groupby(rule).size()
    codes = xr.Variable(labels.dims, np.arange(len(sizes), dtype=CODE).repeat(sizes))
    return Key(labels.name, sizes.index, codes, labels.attrs, complete=bool(sizes.all()))


def as_offset(freq: Any) -> Any:
    """None for what pandas does not know, which is left to the Grouper."""
    try:
        return to_offset(freq)
    except (TypeError, ValueError):
        return None


def options_of(grouper: Grouper, *names: str) -> dict[str, Any]:
    return {name: getattr(grouper, name) for name in names}


FINDERS: dict[type, Callable[[xr.DataArray, Any], Key]] = {
    UniqueGrouper: unique,
    BinGrouper: binned,
    TimeResampler: resampled,
}
