"""The suites of windows with any bounds. table.py says how one is written.

Making the bounds and finding the keys are timed. The peers have their frames beforehand, and know
that the times are in order. pandas may leave its results in the order of the groups.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from ...harness.cases import Array, Benchmark, Case, sample

ROWS = 1_500_000
WIDE = 1000  # columns, which have that many values in all
FLOOR = 1e-6  # pandas is the oracle, and loses digits as it subtracts the values that leave


def irregular_times(rows: int) -> Array:
    """All different, and a second apart on average: a span of n seconds has about n rows."""
    gaps = np.random.default_rng(2).exponential(10**9, rows).astype(np.int64) + 1
    return np.asarray(np.datetime64("2024-03-01", "ns") + gaps.cumsum())


def seconds(count: int) -> np.timedelta64:
    return np.timedelta64(count, "s")


@lru_cache(1)
def columns(groups: int) -> dict[str, Array]:
    keys = np.random.default_rng(3).integers(groups, size=ROWS)
    x, y = sample("float64", (2, ROWS))
    return {"t": irregular_times(ROWS), "k": keys, "x": x, "y": y}


@lru_cache(1)
def frame(groups: int = 1) -> Any:
    """Each frame is made before the timing, by the first call that asks for it."""
    import pandas as pd

    import ndreduce.pandas  # noqa: F401

    return pd.DataFrame(columns(groups)).set_index("t")


@lru_cache(1)
def polars_frame(groups: int = 1) -> Any:
    import polars as pl

    return pl.DataFrame(columns(groups)).set_sorted("t")


def wide_columns() -> dict[str, Array]:
    return {"t": irregular_times(ROWS // WIDE), "x": sample("float64", (ROWS // WIDE, WIDE))}


@lru_cache(1)
def wide_frame() -> Any:
    import pandas as pd

    times, values = wide_columns().values()
    return pd.DataFrame(np.asfortranarray(values), times).rename_axis("t").rename(columns=str)


@lru_cache(1)
def wide_polars_frame() -> Any:
    import polars as pl

    return pl.from_pandas(wide_frame(), include_index=True).set_sorted("t")


def in_own_order(result: Any) -> Any:
    """From pandas' results, which may be those of each group in turn."""
    return result.sort_index(level="t")


def biased_skew(windows: Any) -> Any:
    count = windows.count()
    return windows.skew() * (count - 2) / np.sqrt(count * (count - 1))


def slope(windows: Any, y: Any) -> Any:
    return windows.cov(y) / windows.var()


HELPERS = {
    each.__name__: each
    for each in (
        *(seconds, frame, polars_frame, wide_frame, wide_polars_frame),
        *(in_own_order, biased_skew, slope),
    )
}


def benchmark(
    title: str, cases: list[Case], ours: str, pandas: str, polars: str, oracle: str = ""
) -> Benchmark:
    contenders = {"ndreduce": ours, "pandas": pandas, "Polars": polars}
    return Benchmark(
        title, cases, contenders, oracle or pandas, HELPERS, floor=FLOOR, needs="pandas"
    )


def case(suite: str, title: str, reads: str, **constants: int) -> Case:
    """`reads` has the letters of the columns that the call needs."""

    def inputs() -> dict[str, Array]:
        return {name: columns(constants.get("groups", 1))[name] for name in reads}

    return Case(suite, title, inputs, constants)


def of_x(name: str) -> str:
    """Our method, with the peers' ddof."""
    return f"{name}(x{', ddof=1' * (name == 'std')})"


def by_times(name: str, columns: str = "pl.col('x')") -> str:
    """Polars' statistic of a span."""
    return f"{columns}.rolling_{name}_by('t', f'{{span}}s')"


SPAN = "nr.rolling(seconds(span), times=t)"
PANDAS_SPAN = "frame()['x'].rolling(f'{span}s')"


def by_span(name: str, *spans: int) -> Benchmark:
    title = f"{name} of a span"
    cases = [case("spans", title, "tx", span=span) for span in spans]
    peers = f"{PANDAS_SPAN}.{name}()", f"polars_frame().select({by_times(name)})"
    return benchmark(title, cases, f"{SPAN}.{of_x(name)}", *peers)


def in_groups(only: Case, ours: str, pandas: str, polars: str) -> Benchmark:
    pandas = f"frame(groups).groupby('k', sort=False)['x'].{pandas}"
    polars = f"polars_frame(groups).select(({polars}).over('k'))"
    return benchmark(only.name, [only], ours, pandas, polars, f"in_own_order({pandas})")


def by_count(name: str, rows: int, groups: int) -> Benchmark:
    return in_groups(
        case("spans", f"{name} of a count in groups", "kx", groups=groups, rows=rows),
        f"nr.rolling(rows, groups=nr.groupby(k)).{of_x(name)}",
        f"rolling(rows).{name}()",
        f"pl.col('x').rolling_{name}(rows)",
    )


SPANS = [
    *(by_span(name, 100, 1000) for name in ("mean", "std", "max")),
    by_span("median", 100),
    in_groups(
        case("spans", "std of a span in groups", "tkx", groups=300, span=30_000),
        "nr.rolling(seconds(span), times=t, groups=nr.groupby(k)).std(x, ddof=1)",
        "rolling(f'{span}s').std()",
        by_times("std"),
    ),
    by_count("std", 60, 1000),
    by_count("mean", 5, 30_000),
]


def form(title: str, reads: str, *calls: str, **constants: int) -> Benchmark:
    return benchmark(title, [case("span-forms", title, reads, **constants)], *calls)


def expanding(name: str, polars: str = "") -> Benchmark:
    polars = polars or f"rolling_{name}({ROWS}, min_samples=1)"
    peers = f"frame()['x'].expanding().{name}()", f"polars_frame().select(pl.col('x').{polars})"
    return form(f"expanding {name}", "x", f"nr.rolling().{of_x(name)}", *peers)


def aggregated(expression: str) -> str:
    """Polars' way for the statistics that have no `rolling_by`."""
    return f"polars_frame().rolling('t', period=f'{{span}}s').agg({expression})"


FULLER = "frame()['x'].rolling(f'{span}s', min_periods=5)"  # fewer would try the oracle too hard
FOUR = ("mean", "std", "min", "max")
FORMS = [
    expanding("mean", "cum_sum() / pl.col('x').cum_count()"),
    expanding("std"),
    expanding("median"),
    form(
        "skew of a span",
        "tx",
        f"{SPAN}.skew(x, min_count=5)",
        f"{FULLER}.skew()",
        aggregated("pl.col('x').skew()"),
        f"biased_skew({FULLER})",
        span=100,
    ),
    form(
        "correlation of a span",
        "txy",
        f"{SPAN}.correlation(x, y, min_count=5)",
        f"{FULLER}.corr(frame()['y'])",
        aggregated("pl.corr('x', 'y')"),
        span=100,
    ),
    form(
        "regression of a span, where the peers give only the slope",
        "txy",
        f"{SPAN}.regression(x, y, min_count=5).slope",
        f"slope({FULLER}, frame()['y'])",
        aggregated("pl.cov('x', 'y') / pl.col('x').var()"),
        span=100,
    ),
    form(
        "mean, std, min and max of a span",
        "tx",
        f"{SPAN}.describe(x, stats={FOUR}, ddof=1)",
        f"{PANDAS_SPAN}.agg({[*FOUR]})",
        f"polars_frame().select({', '.join(f'{name}={by_times(name)}' for name in FOUR)})",
        f"tuple({PANDAS_SPAN}.agg({[*FOUR]}).to_numpy().T)",
        span=100,
    ),
    benchmark(
        "std of a span in many columns",
        [Case("span-forms", "std of a span in many columns", wide_columns, {"span": 100})],
        f"{SPAN}.std(x, 0, ddof=1)",
        "wide_frame().rolling(f'{span}s').std()",
        f"wide_polars_frame().select({by_times('std', 'pl.exclude(pl.Datetime)')})",
    ),
    in_groups(
        case("span-forms", "cumsum in groups", "kx", groups=1000),
        "nr.groupby(k).cumsum(x)",
        "cumsum()",
        "pl.col('x').cum_sum()",
    ),
    in_groups(
        case("span-forms", "ewm_mean in groups", "kx", groups=1000),
        "nr.groupby(k).ewm_mean(x, alpha=0.05)",
        "ewm(alpha=0.05).mean()",
        "pl.col('x').ewm_mean(alpha=0.05)",
    ),
    form(
        "std of five minutes in a frame's groups",
        "tkx",
        "frame(groups).nr.groupby('k')['x'].rolling('5min').std()",
        "frame(groups).groupby('k')['x'].rolling('5min').std()",
        "polars_frame(groups).select(pl.col('x').rolling_std_by('t', '5m').over('k'))",
        groups=10,
    ),
]
