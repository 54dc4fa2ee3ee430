"""The stand-in for xarray's objects. It runs a job on each variable, and puts the labels back."""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from xarray.structure.merge import merge_attrs

from .._accessor.stand_in import Call, Kernel, StandIn, itself
from .._core.faults import NoKernel
from .._operands.containers.hosts import RANGES, UNITS, drop_attrs
from ._coordinates import Coords, data_variables, each_after_its_coordinates
from ._domains import Along
from ._variables import Data, Dims, as_dims

# From this version on, idxmin and idxmax give the attributes of the labels, and keep their dtype.
LABELS_ARE_KEPT = tuple(map(int, xr.__version__.split(".")[:2])) >= (2026, 12)


class Job(NamedTuple):
    """What a kernel gives, unless it has the result already."""

    data: Data
    apply: Callable[[xr.Variable], xr.Variable | None]  # None drops a variable of a Dataset
    coords: Coords  # of the result
    dims: Collection[Hashable]  # which xarray's method would look for
    keep_attrs: bool | None
    # The order of a Dataset's `dims` follows that of its variables. These come before the data's.
    leading: Collection[Hashable] = ()
    finish: Callable[[xr.DataArray], Any] = itself  # if a DataArray's result is not one
    scaled: bool = False  # whether weights give the result another unit than its row says
    label_attrs: Mapping[Any, Any] | None = None  # for results that are a coordinate's labels


def mapped(
    data: Data,
    apply: Callable[[xr.Variable], xr.Variable],
    coords: Coords,
    dims: Collection[Hashable],
    keep_attrs: bool | None,
) -> Job:
    """For a method that xarray runs through `Dataset.map`, which has its own rules for labels."""
    coords = coords if keeps(keep_attrs) else coords.without_attrs()
    return Job(data, apply, coords, dims, keep_attrs, each_after_its_coordinates(data))


class Labelled(StandIn):
    _library = "xarray"

    def _domain(self, dim: Dims) -> Along:
        """For the methods that xarray lacks."""
        return Along(as_dims(dim, self._data.dims))

    def _by_kernel(self, call: Call, kernel: Kernel) -> Any:
        job = super()._by_kernel(call, kernel)
        if type(job) is not Job:  # isinstance would make groups open xarray's own
            return job
        if isinstance(job.data, xr.Dataset):
            return self._on_dataset(call, job)
        variable = on_variable(call, job, job.data.variable)
        return job.finish(job.coords.as_array(variable, job.data.name))

    def _by_host(self, call: Call, host: Any, reason: str) -> Any:
        result = super()._by_host(call, host, reason)
        if row := call.method.row:
            for each in result.values() if isinstance(result, Mapping) else [result]:
                is_true = row.same_units or has_only_labels_unit(call, host, each)
                drop_outdated(each, is_true, call.given.get("keep_attrs"))
        return result

    def _on_dataset(self, call: Call, job: Job) -> xr.Dataset:
        """One odd variable, such as the bounds of a time axis, doesn't slow the others down."""
        dataset, results, reasons = job.data, {}, []
        given = {x: y for x, y in data_variables(dataset).items() if x not in job.coords.variables}
        for name, variable in given.items():
            try:
                results[name] = on_variable(call, job, variable)
            except NoKernel as reason:
                reasons.append(f"variable {name!r}: {reason}")
        if reasons:
            rest = self._opener(remainder(dataset, results, job.dims))
            reasons += [] if call.is_hosts else ["drop_vars can leave that out"]
            results = {**self._by_host(call, rest, "; ".join(reasons)).variables, **results}
        variables = {name: results[name] for name in given if results.get(name) is not None}
        attrs = dataset.attrs if keeps(job.keep_attrs) else None
        return job.coords.as_dataset(variables, attrs, job.leading)


class Opened(Labelled):
    """Groups, windows or weights, which look like xarray's."""

    def __repr__(self) -> str:
        return repr(self._host)


def keeps(keep_attrs: bool | None) -> bool:
    """The option's "default" keeps them."""
    return bool(xr.get_options()["keep_attrs"] if keep_attrs is None else keep_attrs)


def has_only_labels_unit(call: Call, host: Any, result: xr.DataArray) -> bool:
    """Whether it is of idxmin or idxmax, and can have no unit but that of the coordinate."""
    if not (LABELS_ARE_KEPT and call.name.startswith("idx")):
        return False
    return isinstance(host, xr.DataArray) or host[result.name].attrs.keys().isdisjoint(UNITS)


def drop_outdated(result: Any, same_units: bool, keep_attrs: Any, is_hosts: bool = True) -> None:
    """Unless all attributes are asked for. xarray's own methods keep the valid ranges."""
    if not (xr.get_options()["keep_attrs"] is True if keep_attrs is None else keep_attrs):
        drop_attrs(result, (() if same_units else UNITS) + (() if is_hosts else RANGES))


def on_variable(call: Call, job: Job, variable: xr.Variable) -> xr.Variable | None:
    found = job.apply(variable)
    if found is None:
        return None
    result = found.copy(deep=False) if found is variable else found
    own = variable.attrs if keeps(job.keep_attrs) else {}
    result.attrs, result.encoding = own, {}
    if (row := call.method.row) and found is not variable:
        same_units = row.same_units and not job.scaled
        drop_outdated(result, same_units, call.given.get("keep_attrs"), call.is_hosts)
    if job.label_attrs:  # as in Dataset.map, an attribute on which the two disagree is dropped
        both = merge_attrs([job.label_attrs, own], "drop_conflicts")
        result.attrs = {x: y for x, y in both.items() if x in job.label_attrs or x in result.attrs}
    return result


def remainder(
    dataset: xr.Dataset, done: Collection[Hashable], dims: Collection[Hashable]
) -> xr.Dataset:
    """The other variables, and a placeholder for each of `dims` that would be lost."""
    rest = dataset.drop_vars(list(done))
    lost = [dim for dim in dims if dim in dataset.dims and dim not in rest.dims]
    return rest.assign({f"__{dim}__": ([dim], np.zeros(dataset.sizes[dim])) for dim in lost})
