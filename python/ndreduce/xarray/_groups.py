"""groupby, groupby_bins and resample, and the statistics of their groups."""

import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import timedelta
from functools import partial
from importlib.util import find_spec
from operator import methodcaller
from typing import Any

import pandas as pd
import xarray as xr
from xarray.groupers import Resampler, TimeResampler
from xarray.typing import DataArrayGroupBy

from .._accessor.methods import POSITIONS, from_table, stands_in_for
from .._accessor.refusals import refuse
from .._accessor.stand_in import forward
from .._core.faults import NoKernel
from .._core.table.row import Statistic, Walk
from ._jobs import Job, Opened
from ._keys import Keys, as_labels, binned, distinct, of_grouper, with_labels
from ._reductions import SHARES, as_quantiles, skips, statistic
from ._variables import (
    DATES,
    REAL,
    Data,
    Dims,
    as_host_dims,
    kept_coordinates,
    only_item,
    shared,
    values_of,
    without,
    without_scalars,
)

HAS_FLOX = find_spec("flox") is not None


def uses_flox() -> bool:
    return HAS_FLOX and bool(xr.get_options()["use_flox"])


def reduced(
    row: Statistic,
    data: Data,
    keys: Keys,
    /,
    dim: Dims = None,
    *,
    skipna: bool | None = None,
    ddof: float = 0,
    min_count: int | None = None,
    keep_attrs: bool | None = None,
) -> Job:
    """The {name} of each group, as `describe` has it."""

    def reduce(groups: Any, variable: xr.Variable, axes: tuple[int, ...]) -> Any:
        return statistic(row, variable, axes, skipna, ddof, min_count, groups.describe)

    return grouped(data, keys, dim, keep_attrs, reduce, uses_flox())


def end(row: Statistic, data: Data, keys: Keys, /, skipna: Any, keep_attrs: Any) -> Job:
    job = reduced(row, data, keys, skipna=skipna, keep_attrs=keep_attrs)
    if not keys.resampled:
        return job
    if keys.filled.all() and keys.filled.size == keys.labels.size:
        raise NoKernel("each group has one value, and xarray then keeps their labels")
    # Only here does xarray leave the dimensions of a Dataset's variables in their order.
    apply: Callable[[xr.Variable], Any] = job.apply
    return job._replace(
        apply=lambda variable: apply(variable).transpose(*variable.dims),
        leading=job.leading or [keys.name],
    )


def quantile(
    row: Statistic,
    data: Data,
    keys: Keys,
    /,
    q: Any,
    dim: Dims,
    method: str,
    keep_attrs: Any,
    skipna: Any,
) -> Job:
    def reduce(groups: Any, variable: xr.Variable, axes: tuple[int, ...]) -> Any:
        values, skipping = values_of(variable, REAL + DATES), skips(skipna, row, variable)
        return groups.quantile(values, shares.values, axes, method=method, skipna=skipping)

    shares, flox = as_quantiles(q, method, data), uses_flox() and method == "linear"
    job = grouped(data, keys, dim, keep_attrs, reduce, flox, shares.dims)
    coords = job.coords if flox else without_scalars(job.coords)
    return job._replace(coords=coords.assign({SHARES: shares}))


def grouped(
    data: Data,
    keys: Keys,
    dim: Dims,
    keep_attrs: bool | None,
    reduce: Callable[..., Any],
    flox: bool,
    extra: Sequence[Hashable] = (),
) -> Job:
    """`reduce` takes groups, a variable and its axes. `extra` are its result's first dimensions."""
    name, labelled = keys.name, keys.labels.dims
    dims = labelled if dim is None else as_host_dims(dim, data.dims)
    if not set(labelled) <= set(dims):
        raise NoKernel("a grouped dimension is not reduced")

    def order(variable: xr.Variable, kept: list[Hashable]) -> list[Hashable]:
        """That of xarray's dimensions, which for a Dataset depends on whether it uses flox."""
        if isinstance(data, xr.Dataset) and not flox:
            return [name, *extra, *kept]
        if len(labelled) > 1:
            return [*kept, name, *extra]
        if isinstance(data, xr.Dataset):
            return [name, *kept, *extra]
        in_place = shared(variable.dims, [*kept, *labelled])
        return [*(name if dim in labelled else dim for dim in in_place), *extra]

    def apply(given: xr.Variable) -> xr.Variable:
        if not set(labelled) <= set(given.dims):
            raise NoKernel("it lacks a grouped dimension")
        gone = [*without(shared(given.dims, dims), labelled), *labelled]
        # first and last follow the labels' order.
        variable = given if gone == shared(given.dims, gone) else given.transpose(..., *gone)
        axes, kept = variable.get_axis_num(gone), without(variable.dims, gone)
        found = reduce(keys.groups_of([variable.sizes[each] for each in gone]), variable, axes)
        result = xr.Variable([*extra, *kept[: min(axes)], name, *kept[min(axes) :]], found)
        if not keys.filled.all():
            result = result.where(xr.Variable([name], keys.filled))
        return result.transpose(*order(given, kept))

    key = xr.Variable([name], keys.index, keys.labels.attrs)
    coords = kept_coordinates(dims, data).assign({name: key})
    reindexed = not (keys.filled.all() or uses_flox())
    return Job(data, apply, coords, dims, keep_attrs, [*coords.xindexes] * reindexed)


OTHERS = {"first": end, "last": end, "quantile": quantile, **dict.fromkeys(POSITIONS)}


@stands_in_for(DataArrayGroupBy, from_table(Walk.DESCRIBE, reduced, OTHERS))
class Groups(Opened):
    """What `.nr.groupby`, `.nr.groupby_bins` and `.nr.resample` give."""

    def __init__(self, data: Data, keys: Keys, opener: Callable[[Data], Any]) -> None:
        if keys.name in without(data.dims, keys.labels.dims):
            raise NoKernel(f"{keys.name} is another dimension")
        stacked = keys.labels.ndim > 1 and not uses_flox()  # xarray's then sees no new variables
        super().__init__(data.copy(deep=False) if stacked else data, keys, opener=opener)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """In `data - groups`, xarray asks isinstance before it lets the groups answer."""
        return type(self._host)


def reflected(function: Callable[[Any, Any], Any], host: Any, other: Any) -> Any:
    return function(other, host)


forward(Groups, iter=iter, len=len)
for _name in ("lt", "le", "gt", "ge", "eq", "ne", "getitem"):
    forward(Groups, **{_name: getattr(operator, _name)})
for _name in "add sub mul truediv floordiv mod pow and or xor lshift rshift".split():  # noqa: SIM905
    _function = getattr(operator, f"__{_name}__")
    forward(Groups, **{_name: _function, f"r{_name}": partial(reflected, _function)})


def groupby(data: Data, /, group: Any, restore_coord_dims: bool, **groupers: Any) -> Groups:
    opener = partial(methodcaller, "groupby", restore_coord_dims=restore_coord_dims)
    if group is None or isinstance(group, Mapping):
        name, grouper = only_item(group, groupers)
        keys = of_grouper(as_labels(data, name), grouper)
        if name in getattr(data, "data_vars", ()):
            raise NoKernel("a Grouper has a kernel only for a coordinate")
        return Groups(data, keys, with_labels(opener(group, **groupers), data, name))
    refuse(groupers)
    single = isinstance(group, list | tuple) and len(group) == 1
    labels = as_labels(data, group[0] if single else group)
    return Groups(data, distinct(labels), opener(labels))


def groupby_bins(
    data: Data,
    /,
    group: Any,
    bins: Any,
    right: bool,
    labels: Any,
    precision: int,
    include_lowest: bool,
) -> Groups:
    values, options = as_labels(data, group), {"right": right, "labels": labels}
    options |= {"precision": precision, "include_lowest": include_lowest}
    opener = methodcaller("groupby_bins", values, bins, **options)
    return Groups(data, binned(values, bins, **options), opener)


def resample(
    data: Data,
    /,
    indexer: Any,
    skipna: bool | None,
    closed: str | None,
    label: str | None,
    offset: Any,
    origin: Any,
    restore_coord_dims: bool | None,
    **indexer_kwargs: Any,
) -> Groups:
    dim, rule = only_item(indexer, indexer_kwargs)
    if dim not in data.dims:
        raise NoKernel(f"{dim} is not a dimension")
    if not isinstance(rule, Resampler | str | timedelta | pd.DateOffset):
        raise NoKernel(f"{type(rule).__name__} is not a frequency")
    edges = {"closed": closed, "label": label, "offset": offset, "origin": origin}
    grouper = rule if isinstance(rule, Resampler) else TimeResampler(rule, **edges)
    keys = of_grouper(as_labels(data, dim), grouper)
    keys.name, keys.resampled = dim, True
    others = {"skipna": skipna, "restore_coord_dims": restore_coord_dims}
    opener = methodcaller("resample", {dim: rule}, **edges, **others)
    return Groups(data, keys, with_labels(opener, data, dim))
