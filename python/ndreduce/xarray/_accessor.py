"""The accessor `.nr`: names of dimensions in place of axes, with coordinates kept."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any

import xarray as xr

from .._api import moving, nanreductions, reductions
from .._api.describe import DESCRIBED, describe
from .._api.description import STATS, Names, as_names
from .._core.row import Walk
from .._core.statistics import ROWS, STATISTICS, offered

Dims = Any  # a name, several, or None or ... for all
SAME_UNITS = {name for name, statistic in STATISTICS.items() if statistic.same_units}


def described(name: str) -> Callable[..., Any]:
    def method(self: "Accessor", dim: Dims = None, **options: Any) -> Any:
        return self._each(dim, lambda a, dims: summarise(a, dims, (name,), **options)[0])

    method.__name__ = name
    method.__doc__ = f"The {name} over `dim`. Takes ddof, skipna and min_count, as describe does."
    return method


def plain(name: str) -> Callable[..., Any]:
    def method(self: "Accessor", dim: Dims = None) -> Any:
        function = getattr(reductions, name)
        return self._each(dim, lambda a, dims: reduce(function, a, dims, (name,))[0])

    method.__name__ = name
    method.__doc__ = f"ndreduce.{name} over `dim`."
    return method


def sliding(name: str) -> Callable[..., Any]:
    def method(
        self: "Accessor", dim: Hashable, window: int, min_count: int | None = None, **options: Any
    ) -> Any:
        def move(array: xr.DataArray, dims: list[Hashable]) -> xr.DataArray:
            if not dims:
                return array
            function, axis = getattr(moving, f"move_{name}"), array.get_axis_num(dim)
            result = function(array.data, window, min_count, axis, **options)
            attrs = array.attrs if name in SAME_UNITS else None
            return xr.DataArray(result, array.coords, array.dims, attrs=attrs).rename(array.name)

        if not isinstance(dim, Hashable) or dim not in self._data.dims:
            raise ValueError(f"dim must be one of {tuple(self._data.dims)}, not {dim!r}")
        return self._each([dim], move, reduces=False)

    method.__name__ = f"move_{name}"
    method.__doc__ = f"ndreduce.move_{name} along `dim`, with its other keywords."
    return method


class Accessor:
    """Reductions and windows over named dimensions. NaN is skipped unless skipna is False."""

    def __init__(self, data: Any) -> None:
        self._data = data

    def describe(
        self,
        dim: Dims = None,
        *,
        stats: Names = STATS,
        ddof: float = 0,
        skipna: bool | None = None,
        min_count: int = 0,
    ) -> xr.Dataset:
        """A Dataset with a variable for each statistic, or for each "variable_statistic"."""
        names, dims = as_names(stats, DESCRIBED), self._dims(dim)
        single = isinstance(self._data, xr.DataArray)
        variables = {}
        for label, array in ({None: self._data} if single else self._numeric()).items():
            results = summarise(array, shared(dims, array), names, ddof, skipna, min_count)
            for name, result in zip(names, results, strict=True):
                variables[name if single else f"{label}_{name}"] = result
        return self._dataset(variables, dims)

    any, all, count_nonzero = map(plain, ("any", "all", "count_nonzero"))

    def prod(self, dim: Dims = None, *, skipna: bool | None = None) -> Any:
        """The product over `dim`."""
        function = nanreductions.nanprod if skips(skipna) else reductions.prod
        return self._each(dim, lambda a, dims: reduce(function, a, dims, ("prod",))[0])

    def _dims(self, dim: Dims) -> list[Hashable]:
        if dim is None or dim is ...:
            return list(self._data.dims)
        dims = [dim] if isinstance(dim, str) or not isinstance(dim, Iterable) else list(dim)
        if len(set(dims)) < len(dims) or not set(dims) <= set(self._data.dims):
            raise ValueError(f"dim must name some of {tuple(self._data.dims)}, once, not {dim!r}")
        return dims

    def _numeric(self) -> dict[Hashable, xr.DataArray]:
        return {name: a for name, a in self._data.data_vars.items() if a.dtype.kind in "biufc"}

    def _dataset(self, variables: dict[Any, xr.DataArray], gone: Sequence[Hashable]) -> xr.Dataset:
        attrs = self._data.attrs if isinstance(self._data, xr.Dataset) else None
        bare = {name: array.variable for name, array in variables.items()}
        return xr.Dataset(bare, kept_coordinates(self._data, gone), attrs)

    def _each(
        self,
        dim: Dims,
        function: Callable[[xr.DataArray, list[Hashable]], Any],
        reduces: bool = True,
    ) -> Any:
        """As in xarray, other variables than numbers stay, unless they have one of the dims."""
        dims = self._dims(dim)
        if isinstance(self._data, xr.DataArray):
            return function(self._data, dims)
        numeric = self._numeric()
        results = {
            name: function(array, shared(dims, array)) if name in numeric else array
            for name, array in self._data.data_vars.items()
            if name in numeric or not shared(dims, array)
        }
        return self._dataset(results, dims if reduces else ())


for row in ROWS:
    if Walk.DESCRIBE in row.walks:
        setattr(Accessor, row.name, described(row.name))
for statistic in offered(Walk.MOVING):
    setattr(Accessor, f"move_{statistic}", sliding(statistic))


def kept_coordinates(data: Any, gone: Sequence[Hashable]) -> xr.Coordinates:
    """With their indexes, which a plain mapping would lose."""
    return data.drop_vars([name for name, c in data.coords.items() if shared(gone, c)]).coords


def skips(skipna: bool | None) -> bool:
    return skipna is None or bool(skipna)


def shared(dims: Sequence[Hashable], array: xr.DataArray) -> list[Hashable]:
    return [dim for dim in dims if dim in array.dims]


def summarise(
    array: xr.DataArray,
    dims: list[Hashable],
    names: tuple[str, ...],
    ddof: float = 0,
    skipna: bool | None = None,
    min_count: int | None = 0,
) -> list[xr.DataArray]:
    options: dict[str, Any] = {
        "stats": names,
        "ddof": ddof,
        "skipna": skips(skipna),
        "min_count": min_count or 0,
    }
    return reduce(partial(describe, **options), array, dims, names)


def reduce(
    function: Callable[..., Any], array: xr.DataArray, dims: list[Hashable], names: tuple[str, ...]
) -> list[xr.DataArray]:
    results = function(array.data, tuple(array.get_axis_num(dims)))
    kept = [dim for dim in array.dims if dim not in dims]
    coords = kept_coordinates(array, dims)
    return [
        xr.DataArray(
            result, coords, kept, attrs=array.attrs if name in SAME_UNITS else None
        ).rename(array.name)
        for name, result in zip(
            names, results if isinstance(results, tuple) else [results], strict=True
        )
    ]


xr.register_dataarray_accessor("nr")(Accessor)
xr.register_dataset_accessor("nr")(Accessor)
