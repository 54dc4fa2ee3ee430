"""The one pipeline: container, Operand, execute, result, container."""

from typing import Any, TypeVar, cast

import numpy as np

from .._core.domains import (
    Axes,
    Bounded,
    Boxes,
    Domain,
    Gaps,
    Groups,
    Lines,
    Placed,
    Prefixes,
    Windows,
)
from .._core.dtypes import Array
from .._core.lazy import holds_lazy, is_lazy
from .._core.operand import Operand
from .._core.table.operation import Operation
from .._core.table.row import ScanKernel, Statistic, variant
from .._core.table.statistics import COUNT
from .._execute import execute
from .alignment import Labels, meet
from .arguments import as_axes, as_operation
from .broadcasting import same_shape
from .containers.mixed_frames import each_dtype, exact_in_columns, is_down_the_rows, places_by_dtype
from .containers.units import with_units
from .containers.wrapping import (
    in_own_dtype,
    is_frame,
    is_pandas,
    labelled,
    masked,
    restored,
    still_masked,
)
from .dates import execute_on_dates
from .gathering import gather, loadable
from .geometry import DefaultAxis, check_sizes_are_known, one_axis, refuse_frames
from .labels import grouped_axes
from .origins import execute_from_origins
from .spreading import hiding_strays, with_gaps

Along = TypeVar("Along", bound=Placed | Gaps | Windows | Bounded)  # one axis


@exact_in_columns
def apply(
    caller: str,
    operation: Operation,
    domain: Axes | Groups | Placed | Gaps | Windows | Bounded,
    *variables: Any,
    weights: Any = None,
    where: Any = True,
) -> list[Any]:
    """A result for each row, from containers to containers."""
    if type(domain.axis) is DefaultAxis:
        refuse_frames(caller, *variables)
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


def in_places(caller: str, operation: Operation, domain: Along, operand: Operand) -> list[Any]:
    """For each row, a result for each value, in the values' container."""
    first = operation.rows[0]
    accumulates = isinstance(domain, Prefixes) and bool(first.reducer)
    if accumulates and not cast(Prefixes, domain).partition:
        domain = cast(Along, prefixes_of(operand, domain.axis))
    else:
        domain = fitted(caller, domain, operand)
    results = evaluate(operation, operand, domain)
    if accumulates or first.fills:
        return [with_own_mask(operand, results[0], first, domain)]
    own = operand.values.dtype  # a moving window keeps even its byte order
    if not isinstance(domain, Placed) and operand.partner is None and not operand.is_dated:
        results = [x.astype(own) if x.dtype.newbyteorder() == own else x for x in results]
    return [in_place_of(operand, *each) for each in zip(results, operation.rows, strict=True)]


def prefixes_of(operand: Operand, axis: Any) -> Prefixes:
    """By NumPy's rules: None flattens, and a scalar counts as one value along one axis."""
    number = None if axis is None else one_axis(axis, max(operand.values.ndim, 1))
    return Prefixes(number if operand.values.ndim else None)


def fitted(caller: str, domain: Along, operand: Operand) -> Along:
    """With the number of its axis, once the operand is seen to suit it."""
    if not (isinstance(domain, Lines) and domain.axis is None and domain.partition is None):
        domain = cast(Along, domain._replace(axis=one_axis(domain.axis, operand.values.ndim)))
    for name, variable in zip("ab", operand.variables, strict=False):
        if variable.dtype.kind == "c":
            raise TypeError(f"{caller} takes real values, and {name} is {variable.dtype}")
    if isinstance(domain, Bounded):
        check_length("the times or groups have", domain.bounds.length, domain, operand)
    elif isinstance(domain, Gaps) and domain.x is not None:
        check_length("x has", len(domain.x), domain, operand)
    elif isinstance(domain, Placed) and domain.groups:
        grouped_axes(domain.groups, operand)
    return domain


def check_length(
    subject: str, wanted: int | None, domain: Bounded | Gaps, operand: Operand
) -> None:
    """The length and the labels of the axis must be those that the domain was made for."""
    shape = operand.values.shape
    check_sizes_are_known([shape[domain.axis]])
    if wanted not in (None, shape[domain.axis]):
        raise ValueError(
            f"{subject} the length {wanted}, but axis {domain.axis} of the values "
            f"has the length {shape[domain.axis]}"
        )
    meet(operand.labels, [*map(Labels._make, domain.labels)], (domain.axis - len(shape),))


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


def evaluate_boxes(
    operation: Operation, operand: Operand, boxes: Boxes, out: Array | None = None
) -> Any:
    """One row, masked where a box has no values. With no axes, the values are taken to have one."""
    index = ... if operand.values.ndim else 0
    if not operand.values.ndim:
        mask = None if operand.mask is None else operand.mask[None]
        operand = operand._replace(values=operand.values[None], mask=mask)
    (result,) = evaluate(operation, operand, boxes, out)
    if operand.wrapping.masker is None:
        return result if index else result[0]
    (count,) = compute(operation._replace(rows=(COUNT,)), operand, boxes._replace(initial=None))
    return masked(result[index], count[index] == 0, operand.wrapping)


def is_marked(operand: Operand, domain: Domain) -> bool:
    """Whether a fill gives integers with a mask, among which no value can stand for a gap."""
    is_whole = isinstance(domain, Prefixes) and operand.values.dtype.kind in "biu"
    return is_whole and operand.mask is not None


def fill_marked(row: Statistic, values: Any, operand: Operand, domain: Domain) -> Any:
    """Fills some values wherever those of the operand are masked."""
    row = variant(row, kernel=cast(ScanKernel, row.kernel)._replace(name="marked_fill"))
    return execute(Operation((row,)), Operand(values, partner=operand.wrapping.hidden), domain)[0]


def check_weight_unit(operation: Operation, unit: Any) -> None:
    """The unit must cancel or carry over. Otherwise a result would depend on the choice of it."""
    for row in operation.rows:
        if row.weight_units is None or (row.takes_ddof and operation.ddof):
            raise TypeError(
                f"this {row.name} counts weights as repeats, and these are in {unit}; "
                "give them as plain numbers"
            )


def in_place_of(operand: Operand, result: Array, row: Statistic) -> Any:
    """A result for each value, in the first of the variables' containers that can hold it."""
    for wrapping in operand.wrappings:
        if wrapping.host is None and wrapping.masker is None:
            continue
        own = wrapping.hidden if wrapping.host is None else wrapping.host
        if wrapping.host is None and own is not None and result.ndim == 1:
            own = own.ravel()  # as the values were, if they had no axis
        if own is not None and not (holds_lazy(own) == is_lazy(result) and same_shape(own, result)):
            continue
        if wrapping.host is None:
            return masked(result, np.isnan(result), wrapping)
        return labelled(result, wrapping.host, row.units)
    return result


def with_own_mask(operand: Operand, result: Any, row: Statistic, domain: Domain) -> Any:
    """Likewise, for results that may have no NaN. Masked values stay so, unless they are filled."""
    host, masker, hidden, *_ = wrapping = operand.wrapping
    if row.fills and operand.mask is not None:
        marked = is_marked(operand, domain)
        hidden = fill_marked(row, hidden, operand, domain) if marked else hidden & np.isnan(result)
    if masker and isinstance(domain, Placed):
        hidden = hiding_strays(hidden, operand.values, domain)
    if host is None or result.ndim != operand.values.ndim:
        return still_masked(result, wrapping._replace(hidden=hidden))
    result = labelled(result, host, row.units)
    # pandas gave a mask only for wide integers, and those that were interpolated are now floats.
    has_na = is_pandas(result) and hidden is not None and not isinstance(domain, Gaps)
    return result.convert_dtypes().mask(hidden) if has_na else result


def statistic(caller: str, row: Statistic, a: Any, axis: Any, keepdims: Any, skipna: Any) -> Array:
    """One row along axes, which is all that most wrappers need."""
    return apply(caller, as_operation((row,), skipna), as_axes(axis, keepdims), a)[0]  # type: ignore[no-any-return]
