"""The path of every statistic that goes by the rules of describe, where nothing is no fault."""

from typing import Any

from .._core.dtypes import Array, DType
from .._core.row import Statistic
from .._core.statistics import DDOF
from .._inputs.mixed_frames import exact_in_columns
from .._inputs.operands import Gathered, gather
from .._inputs.units import with_units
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
    data, mask, beside, wrappings, _, weight_unit = gathered
    options = data, mask, axis, keepdims, skipna, ddof, min_count
    if data.dtype.kind in "mM":
        return [*describe_dates(names, *options)]
    if weight_unit is not None:
        check_weight_unit(rows_of(names, beside.planes), weight_unit, ddof)
    results = describe_array(names, *options, floating, reducer_parameter, beside)
    if weight_unit is None and all(each is BARE for each in wrappings):
        return [*results]
    if floating is not None:
        wrappings = [each._replace(narrow=None) for each in wrappings]
    return [
        with_units(restored(x, wrappings, row.units), [weight_unit], [row.weight_units or 0])
        for row, x in zip(rows_of(names, beside.planes), results, strict=True)
    ]


def check_weight_unit(rows: list[Statistic], unit: Any, ddof: Any) -> None:
    """The unit must cancel or carry over. Otherwise a result would depend on the choice of it."""
    for row in rows:
        if row.weight_units is None or (row.parameter is DDOF and ddof):
            raise TypeError(
                f"this {row.name} counts weights as repeats, and these are in {unit}; "
                "give them as plain numbers"
            )


@exact_in_columns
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
    gathered = gather(caller, (a,), axis)
    return described((name,), gathered, axis, keepdims, skipna, reducer_parameter=parameter)[0]  # type: ignore[no-any-return]
