"""Reductions, positions, quantiles and running totals, and xarray's quirks in them."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from .._accessor.methods import POSITIONS, from_table
from .._accessor.refusals import as_count, require_quantiles
from .._accessor.stand_in import Kernel, Method
from .._api.axes import reductions
from .._api.axes.describe import describe
from .._api.windows import cumulative
from .._compat.arguments import require_statistic
from .._compat.quantiles import quiet_quantile
from .._compat.reductions.masked import refuse_no_position
from .._core.blockwise import checked
from .._core.dtypes import DType
from .._core.faults import NoKernel
from .._core.table.row import Dated, Statistic, Walk
from .._core.table.statistics import STATISTICS
from .._operands.containers.arrays import is_plain
from ._coordinates import coords_of, indexed, kept_coordinates
from ._jobs import Job
from ._variables import (
    DATES,
    NUMBERS,
    REAL,
    Data,
    Dims,
    as_dims,
    as_host_dims,
    names_in,
    shared,
    values_of,
    without,
)

SHARES = "quantile"  # the coordinate in which xarray puts q


class Quirks(NamedTuple):
    """How one of xarray's methods departs from `describe`."""

    leaves_others: bool = False  # a variable with none of the dimensions stays just as it is
    keeps_nat: bool = False  # by default it skips NaN, but not NaT
    counts_if_skipping: bool = False  # min_count has other rules where NaN is not skipped
    rolls_doubles: bool = False  # its windows of any integers or booleans are float64
    extends: bool = False  # it takes all the options of `describe`, and xarray's own takes fewer


QUIRKS = {
    **dict.fromkeys(("count", "var", "std"), Quirks(extends=True)),
    "sum": Quirks(
        leaves_others=True,
        keeps_nat=True,
        counts_if_skipping=True,
        rolls_doubles=True,
        extends=True,
    ),
    "prod": Quirks(leaves_others=True, counts_if_skipping=True, rolls_doubles=True),
    "mean": Quirks(leaves_others=True, rolls_doubles=True, extends=True),
    **dict.fromkeys(("min", "max"), Quirks(leaves_others=True, keeps_nat=True, extends=True)),
    "median": Quirks(leaves_others=True, keeps_nat=True),
    **dict.fromkeys((*POSITIONS, "quantile"), Quirks(keeps_nat=True)),
}


def quirks(row: Statistic) -> Quirks:
    return QUIRKS.get(row.name) or Quirks()


def skips(skipna: bool | None, row: Statistic, dtype: DType) -> bool:
    """To xarray, NaN is true."""
    if skipna is not None:
        return bool(skipna)
    return not (row.of_truth or (quirks(row).keeps_nat and dtype.kind in DATES))


def is_arithmetic(row: Statistic) -> bool:
    """Whether it makes sense only of numbers and dates. Text has a count, and extremes."""
    return not (row.selects or row.of_truth or row.dated in (Dated.NUMBER, Dated.MEMBER))


def statistic(
    row: Statistic,
    values: Any,
    axes: Any,
    skipna: bool | None = None,
    ddof: float = 0,
    min_count: int | None = None,
    describe: Kernel = describe,
) -> Any:
    """Any row of the table, over some axes. `describe` may be that of some groups."""
    skipna = skips(skipna, row, values.dtype)
    require_statistic(row, values.dtype)
    skips_nan = skipna and values.dtype.kind in "fc"
    if quirks(row).counts_if_skipping and min_count is not None and not skips_nan:
        raise NoKernel("min_count has a kernel only where NaN is skipped")
    least = as_count("min_count", min_count)
    return describe(values, axes, stats=row.name, skipna=skipna, ddof=ddof, min_count=least)[0]


def reduction(
    row: Statistic, data: Data, dim: Dims, keep_attrs: bool | None, reduce: Callable[..., Any]
) -> Job:
    """`reduce` takes a variable and its axes."""
    is_hosts = hasattr(xr.Dataset, row.name)
    dims = (as_host_dims if is_hosts else as_dims)(dim, data.dims)

    def apply(variable: xr.Variable) -> xr.Variable | None:
        own, kind = shared(variable.dims, dims), variable.dtype.kind
        if isinstance(data, xr.Dataset) and kind not in NUMBERS and is_arithmetic(row):
            if not own and is_plain(variable.data):
                return variable
            if kind not in DATES and not is_hosts:
                return None  # as xarray's mean leaves out text
        if variable.dims and not own and quirks(row).leaves_others:
            values_of(variable, NUMBERS + DATES)
            return variable  # NaN does not become 0, nor an integer a float
        found = reduce(variable, variable.get_axis_num(own))
        return xr.Variable(without(variable.dims, dims), found)

    return Job(data, apply, kept_coordinates(dims, data), dims, keep_attrs, names_in(data))


def reduced(
    row: Statistic,
    data: Data,
    /,
    dim: Dims = None,
    *,
    skipna: bool | None = None,
    ddof: float = 0,
    min_count: int | None = None,
    keep_attrs: bool | None = None,
) -> Job:
    """The {meaning} over some dimensions.

    Where xarray has a method of this name, this gives its result, and takes more options.

    Examples
    --------
    >>> data = xr.DataArray([{first}, {second}], dims=("site", "time"))
    >>> data.nr.{name}("time").values{shown}
    {results}
    """

    def reduce(variable: xr.Variable, axes: tuple[int, ...]) -> Any:
        if not variable.size and row.empty.error:
            raise NoKernel("there are no values")
        return statistic(row, values_of(variable, NUMBERS + DATES), axes, skipna, ddof, min_count)

    return reduction(row, data, dim, keep_attrs, reduce)


def truth(
    row: Statistic, data: Data, /, dim: Dims = None, *, keep_attrs: bool | None = None
) -> Job:
    """The {meaning} over some dimensions. NaN counts as nonzero.

    Examples
    --------
    >>> data = xr.DataArray([{first}, {second}], dims=("site", "time"))
    >>> data.nr.{name}("time").values{shown}
    {results}
    """

    def reduce(variable: xr.Variable, axes: tuple[int, ...]) -> Any:
        return getattr(reductions, row.name)(values_of(variable, NUMBERS), axes)

    return reduction(row, data, dim, keep_attrs, reduce)


def position(row: Statistic, data: Data, /, dim: Dims, skipna: Any, keep_attrs: Any) -> Job:
    """For a list of dimensions, xarray gives a dict."""

    def reduce(variable: xr.Variable, axes: tuple[int, ...]) -> Any:
        if not (dims and variable.size):
            raise NoKernel("there is nothing to choose from")
        if several:  # the first of a tie is the first in the order of `dim`
            variable, axes = variable.transpose(..., *dims), tuple(range(-len(dims), 0))
        values = values_of(variable, NUMBERS + DATES)
        return checked(refuse_no_position, statistic(row, values, axes, skipna))

    def unravelled(flat: xr.DataArray) -> dict[Hashable, xr.DataArray]:
        rest, found = flat.data, {}
        for each in reversed(dims):
            rest, index = divmod(rest, data.sizes[each])
            found[each] = flat.copy(deep=False, data=index)
        return {each: found[each] for each in dims}

    several = dim is ... or (isinstance(dim, Sequence) and not isinstance(dim, str))
    if several and isinstance(data, xr.Dataset):
        raise NoKernel("a Dataset cannot hold a dict")
    dims, job = as_host_dims(dim, data.dims), reduction(row, data, dim, keep_attrs, reduce)
    return job._replace(finish=unravelled) if several else job


def quantile(
    row: Statistic, data: Data, /, q: Any, dim: Dims, method: str, keep_attrs: Any, skipna: Any
) -> Job:
    def apply(variable: xr.Variable) -> xr.Variable:
        if variable.dims and not shared(dims, variable.dims):
            return variable
        values, skipping = values_of(variable, REAL + DATES), skips(skipna, row, variable.dtype)
        axes = variable.get_axis_num(shared(dims, variable.dims))
        found = quiet_quantile(values, shares.values, axes, method, skipping)
        return xr.Variable([*shares.dims, *without(variable.dims, dims)], found)

    shares = as_quantiles(q, method, data)
    if not (dims := as_host_dims(dim, data.dims)):
        raise NoKernel("no dimension is reduced")
    coords = kept_coordinates(dims, data).without_scalars().updated(indexed({SHARES: shares}))
    return Job(data, apply, coords, dims, keep_attrs, names_in(data))


def as_quantiles(q: ArrayLike, method: str, data: Data) -> xr.Variable:
    shares = np.array(q, np.float64)
    require_quantiles(shares, method)
    if SHARES in data.dims or (isinstance(data, xr.Dataset) and SHARES in data.data_vars):
        raise NoKernel(f"the name {SHARES!r} is taken")
    return xr.Variable([SHARES] * shares.ndim, shares)


def running(row: Statistic, data: Data, /, dim: Dims, skipna: Any, keep_attrs: Any) -> Job:
    def apply(variable: xr.Variable) -> xr.Variable:
        if not shared(dims, variable.dims) and is_plain(variable.data):
            return variable
        values = values_of(variable)
        for axis in variable.get_axis_num(shared(dims, variable.dims)):
            values = function(values, axis)
        return xr.Variable(variable.dims, values)

    dims = as_host_dims(dim, data.dims)
    function = getattr(cumulative, ("nancum" if skipna is None or skipna else "cum") + row.name)
    coords, leading = coords_of(data), names_in(data)
    added = (x for x, each in coords.variables.items() if x in each.dims or shared(dims, each.dims))
    return Job(data, apply, coords, dims, keep_attrs, leading and without(leading, [*added]))


OTHERS: dict[str, Any] = {
    **dict.fromkeys(("any", "all", "count_nonzero"), truth),
    **dict.fromkeys(POSITIONS, position),
    "quantile": quantile,
}
METHODS = from_table(Walk.DESCRIBE, reduced, OTHERS)
REDUCTIONS = {
    **{x: each._replace(extends=quirks(STATISTICS[x]).extends) for x, each in METHODS.items()},
    **{f"cum{name}": Method(running, STATISTICS[name]) for name in ("sum", "prod")},
}
