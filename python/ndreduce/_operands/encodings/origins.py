"""Integers beyond 2**53 would lose their spread in a kernel that works in doubles.

So they go in as their distances from an origin, which is added again to the results that need it.
"""

from typing import Any

import numpy as np

from ... import _native
from ..._core.domains import Axes, Boxes, Domain, Groups
from ..._core.dtypes import Array, is_long, native
from ..._core.masks import all_of
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.row import Spread, Statistic
from ..._execute import execute
from ..._ops.reduce.extremes import may_be_wide
from ..broadcasting import expanded, without_axes
from ..groups.spreading import of_each_line


def execute_from_origins(operation: Operation, operand: Operand, domain: Domain) -> list[Any]:
    """The first row says which statistic the origin is."""
    origins = origins_of(operation.rows[0].origin, operand, domain)
    if not origins:
        return execute(operation, operand, domain)
    results = execute(operation, operand._replace(extras=origins), domain)
    origin = origins[0]
    if isinstance(domain, Axes) and not domain.keepdims:
        origin = without_axes(origin, _native.reduced_axes(domain.axis, origin.ndim))
    return [
        result + origin[()] if row.same_units and not isinstance(row.units, Spread) else result
        for row, result in zip(operation.rows, results, strict=True)
    ]


def origins_of(finder: Statistic | None, operand: Operand, domain: Domain) -> tuple[Array, ...]:
    """One for each variable of 64-bit integers, or none if no variable needs one."""
    mask = operand.mask
    wide = [*map(may_be_wide, operand.variables)]
    if finder is None or isinstance(domain, Groups | Boxes) or not any(wide):
        return ()
    for variable in operand.variables:
        if variable.dtype.kind == "f":
            mask = all_of([mask, np.isfinite(variable)])

    def origin_of(variable: Array) -> Array:
        whole = Operand(expanded(variable, operand.values.shape, operand.variables), mask)
        return of_each_line(finder, whole, domain)  # type: ignore[no-any-return]

    return tuple(
        origin_of(variable) if is_wide else np.zeros((), native(variable.dtype))
        for variable, is_wide in zip(operand.variables, wide, strict=True)
        if is_long(variable.dtype)
    )
