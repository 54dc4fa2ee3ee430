"""The accessor's argmin and argmax."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import xarray as xr

from .._accessor.refusals import refuse
from .._compat.masked import refuse_no_position
from .._core.faults import NoKernel
from .._core.lazy import checked
from .._core.table.statistics import STATISTICS
from ._jobs import Job, Wrapper, method
from ._reductions import reduction, statistic
from ._variables import Dims, as_host_dims


def position(name: str) -> Callable[..., Any]:
    def plan(
        self: Wrapper,
        dim: Dims = None,
        *,
        skipna: bool | None = None,
        keep_attrs: bool | None = None,
        **kwargs: Any,
    ) -> Job:
        def reduce(variable: xr.Variable, axes: tuple[int, ...]) -> Any:
            if not (dims and variable.size):
                raise NoKernel("there is nothing to choose from")
            if several:  # the first of a tie is the first in the order of `dim`
                variable, axes = variable.transpose(..., *dims), tuple(range(-len(dims), 0))
            return checked(refuse_no_position, statistic(row, variable, axes, skipna))

        def unravelled(flat: xr.DataArray) -> dict[Hashable, xr.DataArray]:
            rest, found = flat.data, {}
            for each in reversed(dims):
                rest, index = divmod(rest, data.sizes[each])
                found[each] = flat.copy(deep=False, data=index)
            return {each: found[each] for each in dims}

        refuse(kwargs)
        data, row = self._data, STATISTICS[name]
        several = dim is ... or (isinstance(dim, Sequence) and not isinstance(dim, str))
        if several and isinstance(data, xr.Dataset):
            raise NoKernel("a Dataset cannot hold a dict")
        dims, job = as_host_dims(dim, data.dims), reduction(data, row, dim, keep_attrs, reduce)
        return job._replace(finish=unravelled) if several else job

    return method(plan, name, f"xarray's {name}. For a list of dimensions it is a dict.")


class Positions(Wrapper):
    argmin, argmax = map(position, ("argmin", "argmax"))
