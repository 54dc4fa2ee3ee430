"""A weighted mean, by NumPy's rules: any weight takes part, even zero."""

from functools import lru_cache, partial
from typing import Any, cast

import numpy as np

from .._core.dtypes import INDEX, DType, inexact, real, widest
from .._core.faults import DIVIDE, EMPTY, NoKernel
from .._core.masks import all_of
from .._core.operand import Signature
from .._core.originals import NUMPY
from .._core.table.lowering import lower
from .._core.table.statistics import COUNT, MEAN, SUM, WEIGHT
from .._core.table.values import load_values, without_nan
from .._core.tape import Tape
from .._execute import run
from .._operands.alignment import along_axes, check_labels
from .._operands.arguments import as_axes, as_flag
from .._operands.containers.adapter import unpack
from .._operands.containers.arrays import as_float32
from .._operands.containers.wrapping import in_own_dtype, masked, restored
from .._ops.float_mode import in_default_mode
from .._ops.reduce.extremes import may_be_wide
from .._ops.reduce.plans import CACHED_PLANS, Plan, Reducing
from .arguments import as_axis_tuple
from .reductions.masked import empty_slices, reduce_gappy
from .reports import report

ZERO_TAKES_PART = 1  # the parameter of the weighted sum
NO_WEIGHT = "Weights sum to zero, can't be normalized"


@in_default_mode
def average_values(
    _: str, a: Any, axis: Any, weights: Any, returned: bool, keepdims: Any, skipna: bool
) -> Any:
    check_labels((a, weights), axis)
    operand, factors = unpack(a, "mean"), None if weights is None else unpack(weights)
    shape, skipna = operand.values.shape, as_flag("skipna", skipna)
    axis = as_axis_tuple(axis, len(shape))
    if factors is None and not returned and (operand.is_dated or operand.wrapping.masker):
        return reduce_gappy("nan" * skipna + "mean", operand, axis, keepdims=keepdims)
    if operand.is_dated or (factors and (factors.is_dated or factors.wrapping.unit is not None)):
        raise NoKernel("no kernel takes dates with weights, or weights that are not numbers")
    if factors is not None:
        hiding = None if factors.mask is None else along_axes(factors.mask, shape, axis)
        operand = (operand if factors.wrapping.narrow else in_own_dtype(operand))._replace(
            weights=along_axes(as_float32(factors.values), shape, axis),
            mask=all_of([operand.mask, hiding]),
            wide=may_be_wide(operand.values),
        )
    axes = as_axes(axis, keepdims)
    mean, *total = run(averaging(operand.signature, skipna, bool(returned)), operand, axes)
    results = [restored(mean, operand), *(restored(each, operand, ()) for each in total)]
    if operand.mask is not None or operand.wrapping.masker:
        empty = empty_slices(operand, axes)
        hidden = empty if operand.mask is None else empty | ~np.isfinite(mean)
        results = [
            masked(*each, operand.wrapping) for each in zip(results, (hidden, empty), strict=False)
        ]
    return tuple(results) if returned else results[0]


@lru_cache(CACHED_PLANS)
def averaging(signature: Signature, skipna: bool, returned: bool) -> Reducing:
    """It gives the mean, and if `returned` the total weight."""
    dtype, weights, has_mask = signature.common, signature.weights, signature.mask is not None
    result = np.result_type(inexact(dtype), dtype if weights is None else weights)
    skipna = skipna and dtype.kind in "fc"
    if weights is not None and weights.kind == "c":
        return Reducing(
            plan_sums(signature, skipna), partial(divide_sums, skipna or has_mask, result)
        )
    plan = plan_mean(signature, result, skipna, returned)
    if has_mask:  # what has no mean will be masked
        return Reducing(plan, partial(in_dtype, result))
    return Reducing(plan, partial(conclude, weights is not None, skipna, result))


def plan_mean(signature: Signature, result: DType, skipna: bool, returned: bool) -> Plan:
    tape = Tape()
    values = load_values(tape, signature, skipna)
    parameter = None if values.weights is None else ZERO_TAKES_PART
    statistics = [lower(tape, MEAN, values, result, parameter=parameter)]
    if returned:
        total = INDEX if values.weights is None else real(result)
        statistics.append(lower(tape, WEIGHT, values, total, parameter=parameter))
    return Plan(tape, statistics)


def conclude(
    weighted: bool, skipna: bool, dtype: DType, results: list[Any], faults: int
) -> list[Any]:
    if weighted and faults & (DIVIDE if skipna else DIVIDE | EMPTY):
        raise ZeroDivisionError(NO_WEIGHT)
    if faults:
        report(MEAN, skipna, faults)
    return in_dtype(dtype, results, faults)


def in_dtype(dtype: DType, results: list[Any], _faults: int) -> list[Any]:
    with np.errstate(over="ignore"):  # a count can be more than float16 holds
        return [each if each.dtype == dtype else each.astype(dtype) for each in results]


def plan_sums(signature: Signature, skipna: bool) -> Plan:
    """For complex weights, which no reducer takes: the count, the weighted sum and the weight."""
    tape = Tape()
    values = without_nan(tape, load_values(tape, signature._replace(weights=None), skipna))
    weights = cast(DType, signature.weights)
    wide = widest(signature.common, weights)
    factors = tape.cast(tape.load(weights), wide)
    terms = tape.call(np.multiply, tape.cast(values.data, wide), factors)
    sums = [lower(tape, SUM, values._replace(data=data), wide) for data in (terms, factors)]
    return Plan(tape, [lower(tape, COUNT, values._replace(data=factors), INDEX), *sums])


def divide_sums(skipna: bool, dtype: DType, results: list[Any], faults: int) -> list[Any]:
    count, weighted, total = results
    if NUMPY.count_nonzero((total == 0) & ((count > 0) | (not skipna))):
        raise ZeroDivisionError(NO_WEIGHT)
    with np.errstate(invalid="ignore"):
        mean = weighted / total
    return conclude(False, skipna, dtype, [mean, total], faults)
