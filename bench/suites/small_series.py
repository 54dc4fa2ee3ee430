"""The suite of a short Series, on which the accessor's fixed costs are most of the time."""

from functools import cache
from typing import Any

import numpy as np

from ..harness.cases import Benchmark, Case, sample

LENGTH = 2500
KEYS = np.random.default_rng(0).integers(50, size=LENGTH)
CALLS = "mean()", "std()", "median()", "cumsum()"
OPENED = "rolling(20).mean()", "ewm(span=20).mean()", "groupby(keys).mean()"


@cache
def series() -> Any:
    """It is made before the timing, by the first call that asks for it."""
    import pandas as pd

    import ndreduce.pandas  # noqa: F401

    return pd.Series(sample("float64", (LENGTH,)))


def benchmark(call: str) -> Benchmark:
    case = Case("small Series", call, lambda: {"a": series().to_numpy()}, {})
    contenders = {"ndreduce": f"series().nr.{call}", "pandas": f"series().{call}"}
    helpers = {"series": series, "keys": KEYS}
    return Benchmark(call, [case], contenders, contenders["pandas"], helpers, needs="pandas")


SMALL_SERIES = [*map(benchmark, CALLS + OPENED)]
