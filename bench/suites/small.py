"""The suites of small calls. table.py says how a benchmark is written."""

from typing import Any

import numpy as np

from ..harness.cases import Array, Benchmark, Case, group


def of_lengths(title: str, *lengths: int) -> list[Case]:
    return group(title, *((f"{n} values", "float64", (n,), None) for n in lengths))


def tiny(ours: str, bottleneck: str) -> Benchmark:
    contenders = {"ndreduce": f"nr.{ours}(a)", "bottleneck": f"bn.{bottleneck}(a)"}
    cases = of_lengths("tiny", 10, 30, 100, 130, 300)
    return Benchmark(f"{ours} of a few values", cases, contenders, oracle=f"np.{ours}(a)")


def in_windows(statistic: Any, a: Array, window: int) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(a, window)
    return np.concatenate([np.full(window - 1, np.nan), statistic(windows, 1)])


def small(call: str, oracle: str | None = None, **peers: str) -> Benchmark:
    """Each peer is given the module that has the same call."""
    contenders = {name: f"{module}.{call}" for name, module in {"ndreduce": "nr", **peers}.items()}
    cases = of_lengths("small", 100, 2500)
    return Benchmark(call, cases, contenders, oracle, {"in_windows": in_windows})


TINY = [tiny("std", "nanstd"), tiny("nanmean", "nanmean"), tiny("max", "nanmax")]
SMALL = [
    small("cumsum(a)", NumPy="np"),
    small("quantile(a, 0.3)", NumPy="np", reducers="reducers"),
    small("histogram(a)", NumPy="np"),
    small("median(a)", NumPy="np", bottleneck="bn", reducers="reducers"),
    small("move_mean(a, 20)", "in_windows(np.mean, a, 20)", bottleneck="bn"),
    small("move_median(a, 21)", "in_windows(np.median, a, 21)", bottleneck="bn"),
]
