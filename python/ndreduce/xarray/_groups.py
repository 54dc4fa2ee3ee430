"""The statistics of groups."""

import operator
from collections.abc import Callable, Hashable, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from .._accessor.refusals import refuse, require_statistic
from .._accessor.stand_in import forward
from .._api.groupby import GroupBy, groupby
from .._core.faults import NoKernel
from .._core.table.statistics import STATISTICS
from ._jobs import Job, Opened, method, outdated
from ._keys import Keys
from ._reductions import as_quantiles, least_count
from ._variables import (
    DATES,
    NUMBERS,
    REAL,
    Data,
    Dims,
    as_host_dims,
    kept_coordinates,
    shared,
    skips,
    values_of,
    without,
    without_scalars,
)

Reduce = Callable[[GroupBy, xr.Variable, tuple[int, ...]], Any]
HAS_FLOX = find_spec("flox") is not None


def plain(name: str) -> Callable[..., Any]:
    def plan(
        self: "Groups",
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        refuse(kwargs)
        return self._statistic(name, dim, keep_attrs, skipna)

    return method(plan, name, f"The {name} of each group.")


def spread(name: str) -> Callable[..., Any]:
    def plan(
        self: "Groups",
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        ddof: int = 0,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        refuse(kwargs)
        return self._statistic(name, dim, keep_attrs, skipna, ddof=ddof)

    return method(plan, name, f"The {name} of each group.")


def end(name: str) -> Callable[..., Any]:
    def plan(self: "Groups", skipna: bool | None = None, keep_attrs: bool | None = None) -> Job:
        job = self._statistic(name, None, keep_attrs, skipna)
        if not self._keys.resampled:
            return job
        if self._filled.all() and self._filled.size == self._keys.codes.size:
            raise NoKernel("each group has one value, and xarray then keeps their labels")
        # Only here does xarray leave the dimensions of a Dataset's variables in their order.
        apply: Callable[[xr.Variable], Any] = job.apply
        return job._replace(
            apply=lambda variable: apply(variable).transpose(*variable.dims),
            leading=job.leading or [self._keys.name],
        )

    return method(plan, name, f"The {name} value of each group.")


class Groups(Opened):
    """What `.nr.groupby`, `.nr.groupby_bins` and `.nr.resample` give."""

    def __init__(self, data: Data, host: Callable[[Data], Any], keys: Keys) -> None:
        stacked = keys.labels.ndim > 1 and not uses_flox()  # xarray's then sees no new variables
        super().__init__(data.copy(deep=False) if stacked else data, host)
        self._keys, self._groups = keys, groupby(keys.codes, size=len(keys.index))
        self._filled = np.bincount(keys.codes[keys.codes >= 0], minlength=len(keys.index)) > 0
        if not self._filled.any():
            raise NoKernel("no label is in a group")
        if keys.name in without(data.dims, keys.labels.dims):
            raise NoKernel(f"{keys.name} is another dimension")

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """In `data - groups`, xarray asks isinstance before it lets the groups answer."""
        return type(self._host)

    mean, median, min, max = map(plain, ("mean", "median", "min", "max"))
    var, std = map(spread, ("var", "std"))
    first, last = map(end, ("first", "last"))

    @method
    def count(self, dim: Dims = None, *, keep_attrs: bool | None = None, **kwargs: Any) -> Job:
        """The number of values in each group that are not NaN."""
        refuse(kwargs)
        return self._statistic("count", dim, keep_attrs, True)

    @method
    def sum(
        self,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        min_count: int | None = None,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        """The sum of each group."""
        refuse(kwargs)
        return self._statistic("sum", dim, keep_attrs, skipna, min_count=min_count)

    @method
    def quantile(
        self,
        q: ArrayLike,
        dim: Dims = None,
        *,
        method: str = "linear",
        keep_attrs: bool | None = None,
        skipna: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        """The quantiles of each group."""

        def reduce(groups: GroupBy, variable: xr.Variable, axes: tuple[int, ...]) -> Any:
            skipping = skips(skipna, STATISTICS["median"], variable)
            values = values_of(variable, REAL + DATES)
            return groups.quantile(values, shares.values, axes, method=method, skipna=skipping)

        refuse(kwargs)
        shares, flox = as_quantiles(q, method, self._data), uses_flox() and method == "linear"
        job = self._job(dim, keep_attrs, reduce, shares.dims, flox)
        coords = job.coords if flox else without_scalars(job.coords)
        return job._replace(coords=coords.assign(quantile=shares))

    def _statistic(
        self,
        name: str,
        dim: Dims,
        keep_attrs: bool | None,
        skipna: bool | None,
        ddof: int = 0,
        min_count: int | None = None,
    ) -> Job:
        def reduce(groups: GroupBy, variable: xr.Variable, axes: tuple[int, ...]) -> Any:
            values, skipping = values_of(variable, NUMBERS + DATES), skips(skipna, row, variable)
            require_statistic(row, values.dtype)
            least = least_count(row, variable, skipna, min_count)
            return getattr(groups, name)(values, axes, ddof=ddof, skipna=skipping, min_count=least)

        row = STATISTICS[name]
        return self._job(dim, keep_attrs, reduce)._replace(outdated=outdated(row, keep_attrs))

    def _job(
        self,
        dim: Dims,
        keep_attrs: bool | None,
        reduce: Reduce,
        extra: Sequence[Hashable] = (),
        flox: bool | None = None,
    ) -> Job:
        """`extra` are the dimensions that come first in what `reduce` gives."""
        data, (labels, name, index, codes, _) = self._data, self._keys
        dims = labels.dims if dim is None else as_host_dims(dim, data.dims)
        if not set(labels.dims) <= set(dims):
            raise NoKernel("a grouped dimension is not reduced")

        def apply(variable: xr.Variable) -> xr.Variable:
            if not set(labels.dims) <= set(variable.dims):
                raise NoKernel("it lacks a grouped dimension")
            gone = [*without(shared(variable.dims, dims), labels.dims), *labels.dims]
            order = self._order(variable, gone, extra, uses_flox() if flox is None else flox)
            groups = self._groups
            if len(gone) > labels.ndim:
                shape = [variable.sizes[each] for each in gone]
                groups = groupby(np.broadcast_to(codes, shape), size=len(index))
            if gone != shared(variable.dims, gone):  # first and last follow the labels' order
                variable = variable.transpose(..., *gone)
            axes, kept = variable.get_axis_num(gone), without(variable.dims, gone)
            kept.insert(min(axes), name)
            result = xr.Variable([*extra, *kept], reduce(groups, variable, axes))
            if not self._filled.all():
                result = result.where(xr.Variable([name], self._filled))
            return result.transpose(*order)

        key = xr.Variable([name], index, labels.attrs)
        coords = kept_coordinates(dims, data).assign({name: key})
        reindexed = not (self._filled.all() or uses_flox())
        return Job(apply, coords, dims, keep_attrs, leading=[*coords.xindexes] * reindexed)

    def _order(
        self, variable: xr.Variable, gone: list[Hashable], extra: Sequence[Hashable], flox: bool
    ) -> list[Hashable]:
        """That of xarray's dimensions, which for a Dataset depends on whether it uses flox."""
        name, grouped, kept = self._keys.name, self._keys.labels.dims, without(variable.dims, gone)
        if isinstance(self._data, xr.Dataset) and not flox:
            return [name, *extra, *kept]
        if len(grouped) > 1:
            return [*kept, name, *extra]
        if isinstance(self._data, xr.Dataset):
            return [name, *kept, *extra]
        in_place = shared(variable.dims, [*kept, *grouped])
        return [*(name if dim in grouped else dim for dim in in_place), *extra]


def uses_flox() -> bool:
    return HAS_FLOX and bool(xr.get_options()["use_flox"])


def reflected(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda host, other: function(other, host)


forward(Groups, iter=iter, len=len)
for _name in ("lt", "le", "gt", "ge", "eq", "ne", "getitem"):
    forward(Groups, **{_name: getattr(operator, _name)})
for _name in "add sub mul truediv floordiv mod pow and or xor lshift rshift".split():  # noqa: SIM905
    _function = getattr(operator, f"__{_name}__")
    forward(Groups, **{_name: _function, f"r{_name}": reflected(_function)})
