"""The path of a reduction of a bare array: check the arguments, plan, run, and report."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.dtypes import FLOAT64, NO_VALUE, Array, DType, for_loading, native, real
from ..._core.faults import EMPTY, NoKernel
from ..._core.lazy import refuse_lazy
from ..._core.operand import Operand
from ..._execute import run
from ..._operands.arguments import as_axes, as_ddof
from ..._operands.containers.arrays import as_array, as_mask, broadcasts, is_plain_lazy
from ..._ops.reduce.plans import Reducing
from ..arguments import (
    as_initial,
    check_axis,
    computed_dtype,
    deliver,
    empty_error,
    operation_name,
    require_values,
    row_of,
    slice_length,
)
from ..reports import report, report_without_results
from .plans import HALF, may_overflow, plan_statistic


def reduce_array(
    function: str,
    a: Any,
    axis: Any,
    plain: bool,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = NO_VALUE,
    where: Any = NO_VALUE,
    initial: Any = NO_VALUE,
    ddof: Any = 0,
    correction: Any = NO_VALUE,
    mean: Any = NO_VALUE,
    fill_value: Any = None,
) -> Array:
    """`plain` is as in reports.report."""
    refuse_lazy(initial=initial)
    row, skips = row_of(function)
    array = as_array(a, row.name)
    values = native(array.dtype)
    skipna = skips and values.kind in "fc"
    ddof = as_ddof(ddof, correction)

    center, projection, promoted = None, None, values
    if mean is not NO_VALUE and mean is not None:
        center, projection = as_array(mean), row.with_center
        if not broadcasts(center.shape, array.shape):
            raise NoKernel(f"mean has shape {center.shape}, and the values {array.shape}")
        if not skipna and values.kind in "fc":
            promoted = np.result_type(values, mean if np.isscalar(mean) else center)
    result = computed_dtype(row, promoted, dtype, out)
    if result.kind == "c" and values.kind != "c":
        raise NoKernel(f"{result} is asked of real values")
    computed = result if row.result(values).kind == "c" else real(result)

    mask = as_mask(where, array.shape)
    check_axis(row, skipna, axis, array.ndim)
    needs_values = initial is None or (initial is NO_VALUE and row.empty.error is not None)
    if needs_values:
        require_values(function, array, axis, mask)
    start: tuple[Array, ...] = ()
    if initial is not NO_VALUE and initial is not None:
        start = initial_parts(initial, result, values)
        if skipna and row.selects and np.isnan(start[0]):
            start = ()
    if initial is not NO_VALUE:
        projection = row.with_initial
    # If a distance overflows then so does a variance, but its root may not.
    halving = (
        center is not None
        and row.same_units
        and computed == FLOAT64
        and may_overflow(values, center)
    )

    plan = plan_statistic(
        row,
        for_loading(array.dtype),
        computed,
        skipna,
        None if mask is None else mask.dtype,
        start[0].dtype if start else None,
        None if center is None else native(center.dtype),
        projection,
        halving,
    )
    extras = tuple(x for x in (*start, center, HALF if halving else None) if x is not None)
    operand = Operand(array, mask, extras=extras)
    ending = Ending(function, skipna, result, fill_value, needs_values, plain)
    may_refuse = skipna and row.locates  # then `out` must stay as it is
    offered = None if may_refuse and not is_plain_lazy(array) else out
    (answer,) = run(Reducing(plan, ending, ddof), operand, as_axes(axis, keepdims), offered)
    if type(answer) is np.ndarray and answer.size == 0 and mask is None and not skipna:
        report_without_results(row, slice_length(array.shape, axis), ddof)
    if row.with_center and array.size == 0 and type(answer) is np.ndarray:
        answer = np.asarray(answer, order="C")  # NumPy's comes from an empty temporary
    return answer if out is None else deliver(operation_name(function), answer, out)


@dataclass
class Ending:
    """What follows the kernels, at once or in a Dask task."""

    function: str
    skipna: bool
    dtype: DType
    fill_value: int | None
    needs_values: bool
    plain: bool

    def __call__(self, results: list[Any], faults: int) -> list[Any]:
        (answer,) = results
        if faults & EMPTY and self.needs_values and not self.skipna:
            raise empty_error(self.function)  # Dask did not know the length
        if faults & EMPTY and self.fill_value is not None:
            answer = np.where(answer < 0, self.fill_value, answer)[()]
        elif faults:
            report(row_of(self.function)[0], self.skipna, faults, self.plain)
        return [answer if native(answer.dtype) == self.dtype else answer.astype(self.dtype)]


def initial_parts(initial: Any, result: DType, values: DType) -> tuple[Array, ...]:
    value = as_initial(initial, result)
    return (value.real, value.imag) if values.kind == "c" else (value,)
