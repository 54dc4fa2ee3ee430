"""The suites of ranks, best values and modes. table.py says how a benchmark is written."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..harness.cases import Array, Benchmark, Case, sample
from .order import case


def sorted_ranks(a: Array, axis: int) -> Array:
    def of_line(line: Array) -> Array:
        _, numbers, counts = np.unique(line, return_inverse=True, return_counts=True)
        return np.take(counts.cumsum() - (counts - 1) / 2, numbers)

    return np.apply_along_axis(of_line, axis, a)


def sorted_top(a: Array, k: int, axis: int) -> tuple[Array, Array]:
    indices = np.argsort(-a, axis, kind="stable").take(range(k), axis)
    return np.take_along_axis(a, indices, axis), indices


def partitioned_top(library: Any, a: Array, k: int, axis: int) -> tuple[Array, Array]:
    """By NumPy's or bottleneck's argpartition, which leaves the best values out of order."""
    length = a.shape[axis]
    chosen = library.argpartition(a, length - k, axis).take(range(length - k, length), axis)
    values, order = sorted_top(np.take_along_axis(a, chosen, axis), k, axis)
    return values, np.take_along_axis(chosen, order, axis)


def sorted_mode(a: Array, axis: int) -> Array:
    def of_line(line: Array) -> Any:
        values, counts = np.unique(line, return_counts=True)
        return values[counts.argmax()]

    return np.apply_along_axis(of_line, axis, a)


def top(*cases: Case) -> Benchmark:
    contenders = {
        "ndreduce": "nr.top_k(a, k, axis)",
        "NumPy": "partitioned_top(np, a, k, axis)",
        "bottleneck": "partitioned_top(bn, a, k, axis)",
        "PyTorch": "torch.topk(a, k, axis)",
        "Polars": "a.top_k(k)",
    }
    helpers = {"partitioned_top": partitioned_top, "sorted_top": sorted_top}
    return Benchmark("top_k", cases, contenders, "sorted_top(a, k, axis)", helpers)


def mode(*cases: Case) -> Benchmark:
    contenders = {
        "ndreduce": "nr.describe(a, axis, stats='mode').mode",
        "SciPy": "scipy.stats.mode(a, axis)",
        "PyTorch": "torch.mode(a, axis)",
        "Polars": "a.mode()",
    }
    return Benchmark(
        "mode", cases, contenders, "sorted_mode(a, axis)", {"sorted_mode": sorted_mode}
    )


def repeating(distinct: int) -> Case:
    def inputs() -> dict[str, Array]:
        return {"a": np.random.default_rng(0).choice(sample("float64", (distinct,)), 4_000_000)}

    return Case("counts", f"series of {distinct:,} values", inputs, {"axis": 0})


RANKS = [
    Benchmark(
        "rankdata",
        [
            case("ranks", "series", "float64", (3_000_000,), 0),
            case("ranks", "rows", "float64", (1300, 900), 1),
            case("ranks", "stack", "float32", (40, 90_000), 0),
            case("ranks", "columns", "int16", (6000, 500), 0),
        ],
        {
            "ndreduce": "nr.rankdata(a, axis=axis)",
            "SciPy": "scipy.stats.rankdata(a, axis=axis)",
            "bottleneck": "bn.rankdata(a, axis)",
            "Polars": "a.rank()",
        },
        "sorted_ranks(a, axis)",
        {"sorted_ranks": sorted_ranks},
    ),
    top(
        case("ranks", "rows", "float32", (2000, 6000), 1, k=15),
        case("ranks", "columns", "float32", (300, 22_000), 0, k=5),
    ),
    mode(case("ranks", "stack", "uint8", (45, 90_000), 0)),
]

# What takes other ways through the kernels: long and short lines, and values in order.
SERIES = case("counts", "series", "float64", (10_000_000,), 0, k=100)
REPEATING = [*map(repeating, (100, 100_000, 10_000_000))]
COUNTS = [
    top(
        SERIES,
        replace(SERIES, name="rising series", inputs=lambda: {"a": np.sort(SERIES.inputs()["a"])}),
        case("counts", "short rows", "float32", (500_000, 10), 1, k=3),
        case("counts", "half of each row", "float64", (2000, 1000), 1, k=500),
    ),
    mode(*REPEATING, case("counts", "rows", "int16", (1000, 4000), 1)),
    Benchmark(
        "nunique",
        REPEATING,
        {
            "ndreduce": "nr.describe(a, stats='nunique').nunique",
            "NumPy": "len(np.unique(a))",
            "pandas": "len(pd.unique(a))",
            "Polars": "a.n_unique()",
        },
    ),
]
