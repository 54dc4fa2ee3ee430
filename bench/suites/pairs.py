"""The suites of weights and pairs. table.py says how a benchmark is written."""

from typing import Any

import numpy as np

from ..harness.cases import Array, Benchmark, Case, sample, with_nan

Shape = tuple[int, ...]


def pair(group: str, name: str, dtype: str, first: Shape, second: Shape, **constants: Any) -> Case:
    def inputs() -> dict[str, Array]:
        return {"a": sample(dtype, first), "b": sample(dtype, second, seed=1)}

    return Case(group, name, inputs, constants)


def correlation(xp: Any, a: Any, b: Any, axis: int) -> Any:
    """As it is usually written, for NumPy and the libraries that follow it."""
    a, b = a - xp.mean(a, axis, keepdims=True), b - xp.mean(b, axis, keepdims=True)
    return xp.sum(a * b, axis) / xp.sqrt(xp.sum(a * a, axis) * xp.sum(b * b, axis))


def nancorrelation(xp: Any, a: Any, b: Any, axis: int) -> Any:
    a, b = a + 0 * b, b + 0 * a  # a gap in either is one in both
    a, b = a - xp.nanmean(a, axis, keepdims=True), b - xp.nanmean(b, axis, keepdims=True)
    return xp.nansum(a * b, axis) / xp.sqrt(xp.nansum(a * a, axis) * xp.nansum(b * b, axis))


def weighted_std(xp: Any, a: Any, weights: Any, axis: tuple[int, ...]) -> Any:
    total = xp.sum(xp.broadcast_to(weights, a.shape[1:]))
    mean = xp.sum(a * weights, axis, keepdims=True) / total
    return xp.sqrt(xp.sum((a - mean) ** 2 * weights, axis) / total)


def rolling_correlation(a: Array, b: Array, window: int) -> Any:
    import pandas as pd

    rolling = pd.DataFrame(a).rolling(window, min_periods=window // 2)
    return rolling.corr(pd.DataFrame(b)).to_numpy().reshape(a.shape)


def by_pandas(a: Array) -> Any:
    import pandas as pd

    return pd.DataFrame(a)


def by_day(a: Array, b: Array, labels: Array) -> Any:
    groups = by_pandas(np.stack([a, b], 1)).groupby(labels)
    return groups.corr("spearman").to_numpy()[::2, 1]


def polars_by_day(pl: Any, a: Any, b: Any, labels: Any) -> Any:
    groups = pl.DataFrame({"a": a, "b": b, "day": labels}).group_by("day")
    return groups.agg(pl.corr("a", "b", method="spearman")).sort("day")


HELPERS = {
    function.__name__: function
    for function in (
        *(correlation, nancorrelation, weighted_std, rolling_correlation),
        *(by_pandas, by_day, polars_by_day),
    )
}


def along_axes(title: str, cases: list[Case], ours: str, formula: str, **others: str) -> Benchmark:
    peers = {"NumPy": "np", "PyTorch": "torch", "JAX": "jnp"}
    written = {name: f"{formula}({alias}, a, b, axis)" for name, alias in peers.items()}
    return Benchmark(title, cases, {"ndreduce": ours, **written, **others}, helpers=HELPERS)


def by_latitude() -> dict[str, Array]:
    weights = np.cos(np.linspace(-1.5, 1.5, 120, dtype=np.float32))
    return {"a": sample("float32", (700, 120, 240)), "b": weights[:, None]}


PAIRS = [
    along_axes(
        "correlation",
        [pair("pairs", "series", "float64", (8_000_000,), (8_000_000,), axis=0)],
        "nr.correlation(a, b, axis)",
        "correlation",
        NumPy="np.corrcoef(a, b)[0, 1]",
    ),
    along_axes(
        "correlation of rows",
        [pair("pairs", "rows", "float64", (3000, 2700), (3000, 2700), axis=1)],
        "nr.correlation(a, b, axis)",
        "correlation",
    ),
    along_axes(
        "correlation with an index",
        [
            with_nan(
                pair("pairs", "cube, 10% NaN", "float32", (1460, 90, 120), (1460, 1, 1), axis=0)
            )
        ],
        "nr.correlation(a, b, axis, skipna=True)",
        "nancorrelation",
    ),
    along_axes(
        "weighted std",
        [Case("pairs", "maps, weighted by row", by_latitude, {"axis": (1, 2)})],
        "nr.describe(a, axis, stats='std', weights=b).std",
        "weighted_std",
    ),
]
MOVING_PAIRS = Benchmark(
    "move_corr",
    [
        with_nan(pair("moving", f"{name}, 10% NaN", "float64", shape, shape, window=window))
        for name, shape, window in (("series", (4_000_000,), 40), ("columns", (2500, 1600), 120))
    ]
    + [pair("moving", "series", "float64", (4_000_000,), (4_000_000,), window=40)],
    {
        "ndreduce": "nr.move_corr(a, b, window, window // 2, 0)",
        "numbagg": "numbagg.move_corr(a, b, window=window, min_count=window // 2, axis=0)",
        "pandas": "rolling_correlation(a, b, window)",
        "TA-Lib": "talib.CORREL(a, b, window)",
    },
    "rolling_correlation(a, b, window)",
    HELPERS,
    floor=1e-9,  # pandas subtracts
)
RETURNS = Case("matrices", "returns, 10% NaN", lambda: {"a": sample("float64", (2520, 500))}, {})
MATRICES = [
    Benchmark(
        f"{name}_matrix",
        [with_nan(RETURNS)],
        {
            "ndreduce": f"nr.{name}_matrix(a, skipna=True{more})",
            "pandas": f"by_pandas(a).{method}()",
        },
        f"by_pandas(a).{method}().to_numpy()",
        HELPERS,
    )
    for name, method, more in (("covariance", "cov", ", ddof=1"), ("correlation", "corr", ""))
]


def daily_signals() -> dict[str, Array]:
    signals, gains = (sample("float64", (1_000_000,), seed=seed) for seed in range(2))
    return {"a": signals, "b": gains, "labels": np.arange(1_000_000) // 500}


SPEARMAN = [
    Benchmark(
        "Spearman's correlation",
        [pair("spearman", "series", "float64", (2_000_000,), (2_000_000,))],
        {
            "ndreduce": "nr.correlation(a, b, method='spearman')",
            "SciPy": "scipy.stats.spearmanr(a, b).statistic",
            "pandas": "pd.Series(a).corr(pd.Series(b), 'spearman')",
            "Polars": "pl.select(pl.corr(a, b, method='spearman'))",
        },
        "by_pandas(np.stack([a, b], 1)).corr('spearman').iloc[0, 1]",
        HELPERS,
    ),
    Benchmark(
        "Spearman's correlation in groups",
        [Case("spearman", "2,000 days", daily_signals, {})],
        {
            "ndreduce": "nr.groupby(labels).correlation(a, b, method='spearman')",
            "pandas": "by_day(a, b, labels)",
            "Polars": "polars_by_day(pl, a, b, labels)",
        },
        "by_day(a, b, labels)",
        HELPERS,
    ),
    Benchmark(
        "Spearman's matrix",
        [
            Case("spearman", "returns", RETURNS.inputs, {}),
            with_nan(
                Case(
                    "spearman", "fewer, 10% NaN", lambda: {"a": sample("float64", (2520, 100))}, {}
                )
            ),
        ],
        {
            "ndreduce": "nr.correlation_matrix(a, method='spearman', skipna=True)",
            "pandas": "by_pandas(a).corr('spearman')",
        },
        "by_pandas(a).corr('spearman').to_numpy()",
        HELPERS,
    ),
]
