"""Runs a method on each variable, and leaves to xarray what has no kernel."""

import inspect
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import partial, wraps
from typing import Any, NamedTuple, ParamSpec, cast

import numpy as np
import xarray as xr

from .._accessor.stand_in import StandIn
from .._compat.fallback import call_host
from .._core.faults import NoKernel
from .._core.table.row import Statistic
from .._core.table.statistics import STATISTICS
from .._operands.containers.wrapping import RANGES, UNITS, drop_attrs
from ._variables import Data


def itself(data: Data) -> Data:
    return data


class Job(NamedTuple):
    """What a method asks for."""

    apply: Callable[[xr.Variable], xr.Variable | None]  # None drops a variable of a Dataset
    coords: xr.Coordinates  # of the result
    dims: Collection[Hashable]  # which xarray's method would look for
    keep_attrs: bool | None
    outdated: Collection[str] = ()  # attributes that are not true of the result
    host: Callable[[Data], Data] | None = None  # if it is not the method of the same name
    # The order of a Dataset's `dims` follows that of its variables. These come before the data's.
    leading: Collection[Hashable] = ()
    finish: Callable[[xr.DataArray], Any] = itself  # if a DataArray's result is not one
    data: Data | None = None  # if it is not the wrapper's own


class Wrapper(StandIn):
    """Some data, and a way from it to the object of xarray's that has our methods."""

    def __init__(self, data: Data, host: Callable[[Data], Any] = itself) -> None:
        self._data, self._host_of = data, host

    def _make_host(self) -> Any:
        return self._host_of(self._data)


class Opened(Wrapper):
    """Groups, windows or weights, which look like xarray's."""

    def __repr__(self) -> str:
        return repr(self._host)


Arguments = ParamSpec("Arguments")


def method(
    plan: Callable[Arguments, Job], name: str = "", doc: str = ""
) -> Callable[Arguments, Any]:
    """Makes a method of a Wrapper from one that gives its job, or raises NoKernel."""
    name, signature = name or plan.__name__, inspect.signature(plan)
    row = STATISTICS.get(name.removeprefix("cum").removeprefix("move_"))

    @wraps(plan)
    def run(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        def namesake(owner: Any, reason: str) -> Any:
            if not hasattr(type(owner), name):
                way_out = "; drop_vars can leave that out" if reason.startswith("variable") else ""
                raise TypeError(f"{name} cannot take this input: {reason}{way_out}")
            return from_host(reason, lambda: getattr(owner, name)(*args, **kwargs))

        def from_host(reason: str, call: Callable[[], Any]) -> Any:
            result, given = call_host(name, reason, call), signature.bind(self, *args, **kwargs)
            if row is not None:
                for each in result.values() if isinstance(result, Mapping) else [result]:
                    drop_attrs(each, outdated(row, given.arguments.get("keep_attrs")))
            return result

        def host(part: Data, reason: str) -> Any:
            if job.host:
                return from_host(reason, partial(job.host, part))
            return namesake(self._host_of(part), reason)

        try:
            job = cast(Callable[..., Job], plan)(self, *args, **kwargs)
        except NoKernel as error:
            reason = str(error)
        else:
            data = self._data if job.data is None else job.data
            return (on_dataset if isinstance(data, xr.Dataset) else on_array)(job, data, host)
        return namesake(self._host, reason)

    vars(run)["__signature__"] = signature.replace(return_annotation=Data)
    run.__name__ = run.__qualname__ = name
    run.__doc__ = doc or plan.__doc__
    return cast(Callable[Arguments, Any], run)


def keeps(keep_attrs: bool | None, default: bool = True) -> bool:
    choice = xr.get_options()["keep_attrs"] if keep_attrs is None else keep_attrs
    return default if choice == "default" else bool(choice)


def outdated(row: Statistic, keep_attrs: bool | None, is_hosts: bool = True) -> tuple[str, ...]:
    """The attributes to drop, unless all are asked for. xarray's own methods keep the ranges."""
    if keeps(keep_attrs, default=False):
        return ()
    return (() if row.same_units else UNITS) + (() if is_hosts else RANGES)


def on_variable(job: Job, variable: xr.Variable) -> xr.Variable | None:
    found = job.apply(variable)
    if found is None:
        return None
    result = found.copy(deep=False) if found is variable else found
    result.attrs, result.encoding = variable.attrs if keeps(job.keep_attrs) else {}, {}
    drop_attrs(result, () if found is variable else job.outdated)
    return result


def on_array(job: Job, array: xr.DataArray, host: Callable[[Data, str], Any]) -> Any:
    try:
        variable = on_variable(job, array.variable)
        return job.finish(xr.DataArray(variable, job.coords, name=array.name))
    except NoKernel as error:
        reason = str(error)
    return host(array, reason)


def on_dataset(job: Job, dataset: xr.Dataset, host: Callable[[Data, str], Any]) -> Any:
    """One odd variable, such as the bounds of a time axis, doesn't slow the others down."""
    names = [name for name in dataset.data_vars if name not in job.coords]
    results, reasons = {}, []
    for name in names:
        try:
            results[name] = on_variable(job, dataset.variables[name])
        except NoKernel as reason:
            reasons.append(f"variable {name!r}: {reason}")
    if reasons:
        rest = remainder(dataset, results, job.dims)
        results = {**host(rest, "; ".join(reasons)).variables, **results}
    variables = {name: results[name] for name in names if results.get(name) is not None}
    result = xr.Dataset(variables, job.coords, dataset.attrs if keeps(job.keep_attrs) else None)
    if not job.leading:
        return result
    order = dict.fromkeys([*job.leading, *result.variables])
    return result[[name for name in order if name in result.variables]]


def remainder(
    dataset: xr.Dataset, done: Collection[Hashable], dims: Collection[Hashable]
) -> xr.Dataset:
    """The other variables, and a placeholder for each of `dims` that would be lost."""
    rest = dataset.drop_vars(list(done))
    lost = [dim for dim in dims if dim not in rest.dims]
    return rest.assign({f"__{dim}__": ([dim], np.zeros(dataset.sizes[dim])) for dim in lost})
