"""The one pipeline: container, Operand, execute, result, container."""

from typing import Any

from .._core.domains import (
    Axes,
    Bounded,
    Boxes,
    Domain,
    Gaps,
    Groups,
    Placed,
    Prefixes,
    Windows,
)
from .._core.dtypes import Array
from .._core.operand import Operand
from .._core.table.operation import Operation
from .._core.table.row import Statistic
from .._execute import execute
from .arguments import as_axes, as_operation
from .containers.files import reading_files
from .containers.hosts import is_frame
from .containers.mixed_frames import each_dtype, exact_in_columns, is_down_the_rows, places_by_dtype
from .containers.units import with_units
from .containers.wrapping import in_own_dtype, restored
from .encodings.dates import execute_on_dates
from .encodings.fills import fill_marked, is_marked
from .encodings.origins import execute_from_origins
from .fitting import OneAxis, fitted, grouped_axes, prefixes_of
from .gathering import gather, loadable
from .groups.strays import with_gaps
from .placing import placed


@reading_files
@exact_in_columns
def apply(
    caller: str,
    operation: Operation,
    domain: Axes | Groups | OneAxis,
    *variables: Any,
    weights: Any = None,
    where: Any = True,
) -> list[Any]:
    """A result for each row, from containers to containers."""
    dates = operation.rows[0].dated is not None
    operand = gather(caller, variables, domain.axis, weights, where, dates)
    if operation.floating is not None:
        operand = in_own_dtype(operand)
    if isinstance(domain, Axes):
        return evaluate(operation, operand, domain)
    if isinstance(domain, Groups):
        return evaluate(operation, operand, domain._replace(axis=grouped_axes(domain, operand)))
    return in_places(caller, operation, domain, operand)


def by_columns(caller: str, operation: Operation, domain: Prefixes | Gaps, a: Any) -> Any:
    """One row whose dtype follows that of the values, even in each column of a DataFrame."""
    if is_frame(a) and is_down_the_rows(domain.axis) and len(places_by_dtype(a)) > 1:
        return each_dtype(lambda part: apply(caller, operation, domain, part)[0], a)
    return apply(caller, operation, domain, a)[0]


def in_places(caller: str, operation: Operation, domain: OneAxis, operand: Operand) -> list[Any]:
    """For each row, a result for each value, in the values' container."""
    rows = operation.rows
    if isinstance(domain, Prefixes) and rows[0].reducer and not domain.partition:
        domain = prefixes_of(operand, domain.axis)
    else:
        domain = fitted(caller, domain, operand)
    results = evaluate(operation, operand, domain)
    return [placed(*each, operand, domain) for each in zip(results, rows, strict=True)]


def evaluate(
    operation: Operation, operand: Operand, domain: Domain, out: Array | None = None
) -> list[Any]:
    """A result for each row, in its unit. The domain fits the operand, and `out` may be used."""
    unit = operand.weight_unit
    if unit is not None:
        check_weight_unit(operation, unit)
    results = compute(operation, operand, domain, out)
    if isinstance(domain, Placed) and operand.wrapping.masker is None:
        results = [with_gaps(result, domain) for result in results]
    if unit is None and operand.is_bare:
        return results
    for i, row in enumerate(operation.rows):
        own = in_own_dtype(operand) if row.locates else operand  # bfloat16 would round a position
        results[i] = with_units(
            restored(results[i], own, row.units), [unit], [row.weight_units or 0]
        )
    return results


def compute(
    operation: Operation, operand: Operand, domain: Domain, out: Array | None = None
) -> list[Any]:
    """Likewise as bare arrays. What no kernel takes is encoded on the way in."""
    if operand.is_dated:
        return execute_on_dates(operation, operand, domain)
    if isinstance(domain, Windows | Bounded | Boxes):
        operand = loadable(operand)
    if operation.rows[0].fills and is_marked(operand, domain):
        return [fill_marked(operation.rows[0], operand.values, operand, domain)]
    if operation.rows[0].origin:
        return execute_from_origins(operation, operand, domain)
    return execute(operation, operand, domain, out)


def check_weight_unit(operation: Operation, unit: Any) -> None:
    """The unit must cancel or carry over. Otherwise a result would depend on the choice of it."""
    for row in operation.rows:
        if row.weight_units is None or (row.takes_ddof and operation.ddof):
            raise TypeError(
                f"this {row.name} counts weights as repeats, and these are in {unit}; "
                "give them as plain numbers"
            )


def statistic(caller: str, row: Statistic, a: Any, axis: Any, keepdims: Any, skipna: Any) -> Array:
    """One row along axes, which is all that most wrappers need."""
    return apply(caller, as_operation((row,), skipna), as_axes(axis, keepdims), a)[0]  # type: ignore[no-any-return]
