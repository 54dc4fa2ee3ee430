"""From states without weights to states with them, in which each value has the weight 1.

docs/reference/topics/streams.md says what the fields mean.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.dtypes import Array
from .._core.table.statistics import WEIGHTED
from .._ops.float_mode import in_default_mode
from .._ops.reduce.states import States, fields_of, reducer_of

Fields = dict[str, Any]


@in_default_mode
def with_unit_weights(states: States) -> States:
    tables = {}
    for key, table in states.tables.items():
        reducer = reducer_of(key)
        weighted = WEIGHTED.get(reducer, reducer)
        if fields_of(weighted) != fields_of(reducer):
            with np.errstate(all="ignore"):  # infinities and NaN are carried over
                fields = CONVERSIONS[weighted](**dict(zip(fields_of(key), table, strict=True)))
            table = np.stack(np.broadcast_arrays(*(fields[name] for name in fields_of(weighted))))
        tables[key.replace(reducer, weighted)] = table
    return states._replace(tables=tables)


def exact_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum, and its error."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def exponent_of(scale: Array) -> Array:
    """What undoes a power of two."""
    return 1.0 - np.frexp(scale)[1]


def from_sum(count: Array, high: Array, low: Array, scale: Array) -> Fields:
    finite = np.isfinite(high)
    high, low = exact_sum(high, np.where(finite, low, 0))
    mantissa, exponent = np.frexp(high)
    return {
        "count": count,
        "high": mantissa,
        "low": np.where(finite, np.ldexp(low, -exponent), 0),
        "exponent": np.where(high == 0, -np.inf, exponent + exponent_of(scale)),
        "weight": count,
        "weight_low": 0,
        "weight_exponent": np.where(count == 0, -np.inf, 0),
    }


def from_moments(
    count: Array,
    scale: Array,
    pivot: Array,
    pivot_low: Array,
    first: Array,
    first_low: Array,
    second: Array,
    second_low: Array,
    third: Any = 0,
    fourth: Any = 0,
) -> Fields:
    """The sums move from the pivot to the mean."""
    first, squares = first + first_low, second + second_low
    offset = np.where(np.isfinite(second), first / np.maximum(count, 1), np.nan)
    mean, mean_low = exact_sum(pivot, pivot_low + offset)
    square, error = exact_sum(second, -first * offset)
    return {
        "count": count,
        "mean": np.where(count == 0, 0, mean),
        "mean_low": np.where(count == 0, 0, mean_low),
        "square": square,
        "square_low": second_low + error,
        "exponent": exponent_of(scale),
        "weight": count,
        "weight_low": 0,
        "weight_exponent": 0,
        "third": third - offset * (3 * squares - 2 * offset * first),
        "fourth": fourth - offset * (4 * third - offset * (6 * squares - 3 * offset * first)),
    }


CONVERSIONS: dict[str, Callable[..., Fields]] = {
    "weighted_sum": from_sum,
    "weighted_variance": from_moments,
    "weighted_shape": from_moments,
}
