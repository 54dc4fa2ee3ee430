"""The path of every statistic that goes by the rules of describe, where nothing is no fault."""

from typing import Any

from .._core.dtypes import Array, DType
from .._inputs.operands import Gathered, gather
from .._inputs.wrapping import BARE, restored
from .._run.dates import describe_dates
from .._run.describing import describe_array, rows_of
from .._run.lazy import is_lazy, refuse_lazy


def described(
    names: tuple[str, ...],
    gathered: Gathered,
    axis: Any,
    keepdims: bool,
    skipna: bool,
    ddof: Any = 0,
    min_count: int = 0,
    floating: DType | None = None,
    reducer_parameter: float | None = None,
) -> list[Any]:
    """`axis` may be Groups."""
    data, mask, beside, wrappings = gathered
    options = data, mask, axis, keepdims, skipna, ddof, min_count
    if data.dtype.kind in "mM":
        return [*describe_dates(names, *options)]
    results = describe_array(names, *options, floating, reducer_parameter, beside)
    if all(each is BARE for each in wrappings):
        return [*results]
    if floating is not None:
        wrappings = [each._replace(narrow=None) for each in wrappings]
    rows = rows_of(names, beside.planes)
    return [restored(x, wrappings, row.units) for row, x in zip(rows, results, strict=True)]


def statistic(
    caller: str,
    name: str,
    a: Any,
    axis: Any,
    keepdims: bool,
    skipna: bool,
    parameter: float | None = None,
) -> Array:
    """One row, for a function that does not have NumPy's options."""
    if is_lazy(a):
        refuse_lazy(axis=axis, keepdims=keepdims, skipna=skipna)
    gathered = gather(caller, (a,), None)
    return described((name,), gathered, axis, keepdims, skipna, reducer_parameter=parameter)[0]  # type: ignore[no-any-return]
