"""Runs a method on each variable, and leaves to xarray what has no kernel."""

import inspect
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import partial, wraps
from typing import Any, NamedTuple, ParamSpec, cast

import numpy as np
import xarray as xr

from .._inputs.fallback import NoKernel, call_host
from ._variables import Data


class Job(NamedTuple):
    """What a method asks for."""

    apply: Callable[[xr.Variable], xr.Variable | None]  # None drops a variable of a Dataset
    coords: xr.Coordinates  # of the result
    dims: Collection[Hashable]  # which xarray's method would look for
    keep_attrs: bool | None
    same_units: bool = True  # or else attributes stay only when that is asked for
    host: Callable[[Data], Data] | None = None  # if it is not the method of the same name


class Wrapper:
    """Some data, and a way from it to the object of xarray's that has our methods."""

    def __init__(self, data: Data, host: Callable[[Data], Any] = lambda data: data) -> None:
        self._data, self._host_of = data, host


Arguments = ParamSpec("Arguments")


def method(
    plan: Callable[Arguments, Job], name: str = "", doc: str = ""
) -> Callable[Arguments, Any]:
    """Makes a method of a Wrapper from one that gives its job, or raises NoKernel."""
    name = name or plan.__name__

    @wraps(plan)
    def run(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        def namesake(data: Data, reason: Exception) -> Any:
            owner = self._host_of(data)
            if not hasattr(type(owner), name):
                raise TypeError(f"{name} cannot take this input: {reason}")
            return call_host(name, reason, lambda: getattr(owner, name)(*args, **kwargs))

        def host(data: Data, reason: Exception) -> Any:
            if job.host:
                return call_host(name, reason, partial(job.host, data))
            return namesake(data, reason)

        try:
            job = cast(Callable[..., Job], plan)(self, *args, **kwargs)
        except NoKernel as reason:
            return namesake(self._data, reason)
        finish = on_dataset if isinstance(self._data, xr.Dataset) else on_array
        return finish(job, self._data, host)

    signature = inspect.signature(plan).replace(return_annotation=Data)
    vars(run)["__signature__"] = signature
    run.__name__ = run.__qualname__ = name
    run.__doc__ = doc or plan.__doc__
    return cast(Callable[Arguments, Any], run)


def refuse(unknown: Mapping[str, Any]) -> None:
    if unknown:
        raise NoKernel(f"no kernel takes {', '.join(unknown)}")


def keeps(keep_attrs: bool | None, default: bool = True) -> bool:
    choice = xr.get_options()["keep_attrs"] if keep_attrs is None else keep_attrs
    return default if choice == "default" else bool(choice)


def on_variable(job: Job, variable: xr.Variable) -> xr.Variable | None:
    try:
        result = job.apply(variable)
    except TypeError as error:  # which is how our functions refuse a dtype
        raise NoKernel(error) from None
    if result is None:
        return None
    kept = keeps(job.keep_attrs, job.same_units or result is variable)
    result = result.copy(deep=False) if result is variable else result
    result.attrs = variable.attrs if kept else {}
    return result


def on_array(job: Job, array: xr.DataArray, host: Callable[[Data, Exception], Any]) -> Any:
    try:
        return xr.DataArray(on_variable(job, array.variable), job.coords, name=array.name)
    except NoKernel as reason:
        return host(array, reason)


def on_dataset(job: Job, dataset: xr.Dataset, host: Callable[[Data, Exception], Any]) -> Any:
    """One odd variable, such as the bounds of a time axis, doesn't slow the others down."""
    names = [name for name in dataset.data_vars if name not in job.coords]
    results, reasons = {}, []
    for name in names:
        try:
            results[name] = on_variable(job, dataset.variables[name])
        except NoKernel as reason:
            reasons.append(f"{name}: {reason}")
    if reasons:
        rest = remainder(dataset, results, job.dims)
        results = {**host(rest, NoKernel("; ".join(reasons))).variables, **results}
    variables = {name: results[name] for name in names if results.get(name) is not None}
    return xr.Dataset(variables, job.coords, dataset.attrs if keeps(job.keep_attrs) else None)


def remainder(
    dataset: xr.Dataset, done: Collection[Hashable], dims: Collection[Hashable]
) -> xr.Dataset:
    """The other variables, and a placeholder for each of `dims` that would be lost."""
    rest = dataset.drop_vars(list(done))
    lost = [dim for dim in dims if dim not in rest.dims]
    return rest.assign({f"__{dim}__": ([dim], np.zeros(dataset.sizes[dim])) for dim in lost})
