"""The plan of a weighted mean, by NumPy's rules: any weight takes part, even zero."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from .._core.dtypes import INDEX, DType, real, widest
from .._core.faults import DIVIDE, EMPTY
from .._core.lowering import lower
from .._core.originals import NUMPY
from .._core.statistics import STATISTICS
from .._core.tape import Tape
from .._core.values import Planes, load_values, without_nan
from .plans import CACHED_PLANS, Conclusion, Plan
from .reports import report

COUNT, SUM, MEAN = STATISTICS["count"], STATISTICS["sum"], STATISTICS["mean"]
ZERO_TAKES_PART = 1  # the parameter of the weighted sum
NO_WEIGHT = "Weights sum to zero, can't be normalized"


def plan_average(
    dtype: DType, result: DType, skipna: bool, mask: DType | None, planes: Planes, returned: bool
) -> tuple[Plan, Conclusion]:
    """They give the mean, and if `returned` the total weight."""
    if planes.weights is not None and planes.weights.kind == "c":
        plan = plan_sums(dtype, planes.weights, skipna, mask)
        return plan, partial(divide_sums, skipna or mask is not None, result)
    plan = plan_mean(dtype, result, skipna, mask, planes, returned)
    if mask is not None:  # what has no mean will be masked
        return plan, partial(in_dtype, result)
    return plan, partial(conclude, planes.weights is not None, skipna, result)


@lru_cache(CACHED_PLANS)
def plan_mean(
    dtype: DType, result: DType, skipna: bool, mask: DType | None, planes: Planes, returned: bool
) -> Plan:
    tape = Tape()
    values = load_values(tape, dtype, skipna, mask, planes)
    parameter = None if values.weights is None else ZERO_TAKES_PART
    statistics = [lower(tape, MEAN, values, result, parameter=parameter)]
    if returned:
        projection, total = (None, INDEX) if values.weights is None else ("weight", real(result))
        statistics.append(
            lower(tape, COUNT, values, total, projection=projection, parameter=parameter)
        )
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
        return [result.astype(dtype, copy=False) for result in results]


@lru_cache(CACHED_PLANS)
def plan_sums(dtype: DType, weights: DType, skipna: bool, mask: DType | None) -> Plan:
    """For complex weights, which no reducer takes: the count, the weighted sum and the weight."""
    tape = Tape()
    values = without_nan(tape, load_values(tape, dtype, skipna, mask))
    wide = widest(dtype, weights)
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
