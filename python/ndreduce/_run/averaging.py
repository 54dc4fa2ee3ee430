"""The plan of a weighted mean: two sums in one read."""

from functools import lru_cache
from typing import Any

import numpy as np

from .._core.dtypes import INDEX, DType, inexact, widest
from .._core.lowering import lower
from .._core.originals import NUMPY
from .._core.statistics import STATISTICS
from .._core.tape import Tape
from .._core.values import load_values, without_nan
from .plans import CACHED_PLANS, Plan
from .reports import report

COUNT, SUM, MEAN = STATISTICS["count"], STATISTICS["sum"], STATISTICS["mean"]


@lru_cache(CACHED_PLANS)
def plan_average(skipna: bool, dtype: DType, weights: DType | None = None) -> Plan:
    """Gives the count, and then the mean, or the sums of the weighted values and the weights."""
    tape = Tape()
    values = load_values(tape, dtype, skipna, masked=False)
    if weights is None:
        mean = lower(tape, MEAN, values, inexact(dtype))
        return Plan(tape, [lower(tape, COUNT, values, INDEX), mean])
    values, wide = without_nan(tape, values), widest(dtype, weights)
    factors = tape.cast(tape.load(weights), wide)
    terms = tape.call(np.multiply, tape.cast(values.data, wide), factors)
    sums = [lower(tape, SUM, values._replace(data=data), wide) for data in (terms, factors)]
    return Plan(tape, [lower(tape, COUNT, values._replace(data=factors), INDEX), *sums])


def conclude(skipna: bool, dtype: DType, results: list[Any], faults: int) -> tuple[Any, Any]:
    """The mean and the total weight, from the results of a plan."""
    if len(results) == 2:
        total, mean = results
    else:
        count, weighted, total = results
        if NUMPY.count_nonzero((total == 0) & ((count > 0) | (not skipna))):
            raise ZeroDivisionError("Weights sum to zero, can't be normalized")
        with np.errstate(invalid="ignore"):
            mean = weighted / total
    if faults:
        report(MEAN, skipna, faults)
    with np.errstate(over="ignore"):  # a count can be more than float16 holds
        total = total.astype(dtype, copy=False)
    return mean.astype(dtype, copy=False), total
