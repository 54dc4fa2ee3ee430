"""The path of a reduction of a bare array: check the arguments, plan, run, and report.

A `function` is NumPy's name for one: that of a row of the table, with "nan" before it or not.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.dtypes import FLOAT64, NO_VALUE, Array, DType, for_loading, native, real
from .._core.faults import EMPTY
from .._core.masks import mask_dtype
from .._core.row import Statistic
from .._core.statistics import NO_IDENTITY, STATISTICS
from .._inputs import arguments, arrays
from .._inputs.fallback import NoKernel
from .._run.centering import HALF, may_overflow
from .._run.evaluation import evaluate
from .._run.lazy import is_lazy, refuse_lazy
from .._run.plans import plan_statistic
from .._run.reports import report, report_without_results


def row_of(function: str) -> tuple[Statistic, bool]:
    """And whether the function is the row's nan form."""
    return STATISTICS[function.removeprefix("nan")], function.startswith("nan")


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
    if is_lazy(a):
        refuse_lazy(axis=axis, keepdims=keepdims, initial=initial)
        refuse_lazy(ddof=ddof, correction=correction)
    row, skips = row_of(function)
    array = arrays.as_array(a, row.name)
    values = native(array.dtype)
    skipna = skips and values.kind in "fc"
    ddof = arguments.as_ddof(ddof, correction)

    center, projection, promoted = None, None, values
    if mean is not NO_VALUE and mean is not None:
        center, projection = arrays.as_array(mean), row.with_center
        if not arrays.broadcasts(center.shape, array.shape):
            raise NoKernel(f"mean has shape {center.shape}, and the values {array.shape}")
        if not skipna and values.kind in "fc":
            promoted = np.result_type(values, mean if np.isscalar(mean) else center)
    result = arguments.result_dtype(row, promoted, dtype, out)
    if result.kind == "c" and values.kind != "c":
        raise NoKernel(f"{result} is asked of real values")
    computed = result if row.result(values).kind == "c" else real(result)

    mask = arrays.as_mask(where, array.shape)
    arguments.check_axis(row, skipna, axis, array.ndim)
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
    halves = (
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
        mask_dtype(mask),
        start[0].dtype if start else None,
        None if center is None else native(center.dtype),
        projection,
        halves,
    )
    inputs = tuple(
        x for x in (array, mask, *start, center, HALF if halves else None) if x is not None
    )
    keepdims = keepdims is not NO_VALUE and keepdims
    if out is not None and any(map(arrays.is_plain_lazy, (*inputs, ddof))):
        raise TypeError(
            f"{function} cannot fill out= lazily, in Dask or in a fused function; use its result"
        )
    ending = Ending(function, skipna, result, fill_value, needs_values, plain)
    may_refuse = skipna and row.locates  # then `out` must stay as it is
    (answer,) = evaluate(plan, inputs, axis, keepdims, ddof, ending, None if may_refuse else out)
    if type(answer) is np.ndarray and answer.size == 0 and mask is None and not skipna:
        report_without_results(row, arguments.slice_length(array.shape, axis), ddof)
    if row.with_center and array.size == 0 and type(answer) is np.ndarray:
        answer = np.asarray(answer, order="C")  # NumPy's comes from an empty temporary
    return answer if out is None else deliver(operation(function), answer, out)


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


def require_values(function: str, array: Array, axis: Any, mask: Array | None) -> None:
    if mask is not None:
        raise ValueError(
            f"{operation(function)} does not have an identity, "
            "so to use a where mask one has to specify 'initial'"
        )
    if array.size == 0 and arguments.slice_length(array.shape, axis) == 0:
        raise empty_error(function)


def initial_parts(initial: Any, result: DType, values: DType) -> tuple[Array, ...]:
    value = arguments.as_initial(initial, result)
    return (value.real, value.imag) if values.kind == "c" else (value,)


def operation(function: str) -> str:
    """What NumPy's messages call a reduction."""
    row, skips = row_of(function)
    ufunc = row.nan_ufunc if skips else row.ufunc
    return f"reduction operation {ufunc.__name__ if ufunc else function}"


def empty_error(function: str) -> ValueError:
    row, _ = row_of(function)
    message = row.empty.error or NO_IDENTITY
    return ValueError(message.format(name=row.name, operation=operation(function)))


def deliver(function: str, result: Array, out: Array | None) -> Array:
    if out is None or result is out:
        return result
    if out.shape != result.shape:
        raise ValueError(f"out has shape {out.shape}, but {function} gives {result.shape}")
    np.copyto(out, result, casting="unsafe")
    return out
