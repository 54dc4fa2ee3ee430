"""The words and the example for each statistic of describe, for methods made from the table."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..._core.dtypes import boolean
from ..._core.table.row import Statistic, Walk
from ..._core.table.statistics import COUNT, STATISTICS, offered
from .template import Documented

# Each follows "the". The first line of a method's docstring has it, and then says of what.
MEANINGS = {
    "count": "number of values",
    "sum": "sum",
    "prod": "product",
    "mean": "mean",
    "var": "variance",
    "std": "standard deviation",
    "sem": "standard error of the mean",
    "min": "smallest value",
    "max": "largest value",
    "argmin": "position of the smallest value",
    "argmax": "position of the largest value",
    "skew": "biased skewness",
    "kurtosis": "biased excess kurtosis",
    "first": "first value",
    "last": "last value",
    "logsumexp": "logarithm of the sum of exponentials",
    "norm": "Euclidean norm",
    "median": "median",
    "mad": "unscaled median absolute deviation",
    "mode": "smallest of the commonest values",
    "nunique": "number of distinct values",
    "any": "logical OR of the values",
    "all": "logical AND of the values",
    "count_nonzero": "number of nonzero values",
}
# All the examples take the statistic of these two, which are also two windows of one series.
FIRST, SECOND = [1.0, 3.0, 3.0, 7.0], [3.0, 3.0, 7.0, 2.0]
VALUES = {"first": FIRST, "second": SECOND, "both": FIRST + SECOND, "series": FIRST + SECOND[-1:]}


def meaning(row: Statistic) -> str:
    is_percentile = row.name not in STATISTICS
    return f"percentile {row.name[1:]}" if is_percentile else MEANINGS.get(row.name, row.name)


def bullets(walk: Walk) -> str:
    """The statistics that it offers, as a list within the entry of a parameter."""
    return "\n".join(f'    - "{name}": the {meaning(STATISTICS[name])}' for name in offered(walk))


def named_for(name: str, owner: type, method: Documented) -> Documented:
    """Gives a method that was made for one statistic its name, and the words of its docstring."""
    method.__name__ = name.replace(".", "_")
    method.__qualname__ = f"{owner.__name__}.{method.__name__}"
    method.__doc__ = method.__doc__ and worded(method.__doc__, STATISTICS[name])
    return method


def worded(text: str, row: Statistic) -> str:
    """Fills in the fields of a docstring that serves many statistics. See `words`."""
    return text.format_map(words(row))


@lru_cache(256)
def words(row: Statistic) -> dict[str, Any]:
    """The results come from the row's twin, so each example checks a kernel against that.

    `results` are those of `first` and `second`, `in_groups` those of the two halves of `both`, and
    `in_windows` those of the full windows of 4 in `series`. `shown` turns an array into such a
    list.
    """
    exact = [of_sample(row, values) for values in (FIRST, SECOND)]
    results = in_groups = in_windows = [x if type(x) is bool else round(x, 3) for x in exact]
    if row.locates:
        in_groups = [results[0], len(FIRST) + results[1]]
        in_windows = [len(FIRST) - 1 - position for position in results]
    if row is not COUNT and row.result is not boolean:
        in_windows = [*map(float, in_windows)]
    is_plain = all(x % 0.25 == 0 for x in exact)
    return {
        **VALUES,
        "results": results,
        "in_groups": in_groups,
        "in_windows": in_windows,
        "name": row.name.replace(".", "_"),
        "meaning": meaning(row),
        "shown": ".tolist()" if is_plain else ".round(3).tolist()",
    }


def of_sample(row: Statistic, values: list[float]) -> Any:
    assert row.twin is not None
    parameters = [row.parameter.default] if row.parameter else []
    return np.asarray(row.twin(np.array(values), *parameters)).item()
