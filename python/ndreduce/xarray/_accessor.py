"""The accessor `.nr`, and its describe."""

from collections.abc import Hashable
from typing import Any

import xarray as xr

from .._accessor.attribute import NAME, install
from .._accessor.methods import stands_in_for
from .._accessor.stand_in import Method
from .._api.axes.describe import describe
from .._api.results import STATS, Names, as_names
from .._core.faults import NoKernel
from .._core.table.row import Walk
from .._core.table.statistics import STATISTICS
from ._coarsen import coarsen
from ._exponential import rolling_exp
from ._groups import groupby, groupby_bins, resample
from ._jobs import drop_outdated, keeps
from ._pairs import Pairs
from ._reductions import REDUCTIONS
from ._rolling import MOVING, rolling
from ._variables import (
    DATES,
    NUMBERS,
    Data,
    Dims,
    as_dims,
    kept_coordinates,
    names_in,
    shared,
    values_of,
    without,
)
from ._weighted import weighted

OPENERS = {
    kernel.__name__: Method(kernel)
    for kernel in (groupby, groupby_bins, resample, rolling, rolling_exp, coarsen, weighted)
}


@stands_in_for(xr.DataArray, REDUCTIONS | MOVING | OPENERS)
class Accessor(Pairs):
    """xarray's statistics, by ndreduce's kernels. What has no kernel goes to xarray."""

    def describe(
        self,
        dim: Dims = None,
        *,
        stats: Names = STATS,
        ddof: float = 0,
        skipna: bool | None = None,
        min_count: int = 0,
        keep_attrs: bool | None = None,
    ) -> xr.Dataset:
        """A Dataset with a variable for each statistic, or for each "variable_statistic"."""
        data, names = self._data, as_names(stats, Walk.DESCRIBE)
        dims, single = as_dims(dim, data.dims), isinstance(data, xr.DataArray)
        skipna, variables = skipna is None or bool(skipna), {}
        options = {"ddof": ddof, "skipna": skipna, "min_count": min_count or 0}
        for label, array in ({None: data} if single else data.data_vars).items():
            own = shared(dims, array.dims)
            if not (single or own or array.dtype.kind in NUMBERS):
                variables[label] = array.variable
                continue
            try:
                results = in_one_read(array, own, names, options)
            except NoKernel:
                results = one_by_one(data if single else data[[label]], label, own, names, options)
            for name, result in results.items():
                result.attrs = array.attrs if keeps(keep_attrs) else {}
                drop_outdated(result, STATISTICS[name].same_units, keep_attrs, is_hosts=False)
                variables[name if single else f"{label}_{name}"] = result
        attrs = data.attrs if keeps(keep_attrs) and not single else None
        return xr.Dataset(variables, kept_coordinates(dims, data), attrs)


def in_one_read(
    array: xr.DataArray, dims: list[Hashable], names: tuple[Any, ...], options: dict[str, Any]
) -> dict[str, xr.Variable]:
    values = values_of(array.variable, NUMBERS + DATES)
    for name in names:
        if not STATISTICS[name].takes(values.dtype):
            raise TypeError(f"{array.name!r} holds {values.dtype}, which has no {name}")
    results = describe(values, array.get_axis_num(dims), stats=names, **options)
    kept = without(array.dims, dims)
    return {name: xr.Variable(kept, result) for name, result in zip(names, results, strict=True)}


def one_by_one(
    data: Data, label: Hashable, dims: list[Hashable], names: tuple[str, ...], given: dict[str, Any]
) -> dict[str, xr.Variable]:
    """For what only xarray can do. In a Dataset, it leaves out a statistic that text lacks."""
    options = {} if given["skipna"] else {"skipna": False}
    options |= {"min_count": given["min_count"]} if given["min_count"] else {}
    results = {}
    for name in names:
        if not hasattr(Accessor, name):
            raise TypeError(f"describe has no {name} of what only xarray can reduce")
        row = STATISTICS[name]
        own = options | ({"ddof": given["ddof"]} if row.takes_ddof else {})
        own = {} if row.of_truth else own
        found = getattr(Accessor(data), name)(dims[0] if len(dims) == 1 else dims, **own)
        if isinstance(found, dict):
            raise TypeError(f"describe has no {name} of this input over several dimensions")
        if isinstance(found, xr.DataArray) or label in found:
            results[name] = (found if label is None else found[label]).variable
    return results


def clash(data: Data) -> str | None:
    """xarray gives all of these as attributes."""
    if NAME in data.coords or NAME in data.dims or NAME in names_in(data):
        return f"a variable or dimension of that name, which [{NAME!r}] gives"
    return (
        f"an attribute of that name, which .attrs[{NAME!r}] gives" if NAME in data.attrs else None
    )


install(xr.DataArray, Accessor, clash)
install(xr.Dataset, Accessor, clash)
