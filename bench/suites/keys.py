"""The suite of a frame's groups, finding the keys included. table.py says how one is written."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ..harness.cases import Array, Benchmark, Case, sample

ROWS = 2_500_000
Random = np.random.Generator
Columns = Callable[[Random], dict[str, Any]]


def small(random: Random, count: int) -> Array:
    return random.integers(count, size=ROWS)


def identifiers(random: Random, count: int) -> Array:
    return random.integers(2**62, size=count)[small(random, count)]


def words(random: Random, count: int) -> Array:
    lengths = random.integers(2, 9, count)
    return np.array([random.bytes(n).hex() for n in lengths], object)[small(random, count)]


def times(random: Random) -> Array:
    """Those of one day, in order."""
    return np.datetime64("2024-03-01", "ns") + np.sort(random.integers(86_400 * 10**9, size=ROWS))


KEYS: dict[str, Columns] = {
    "100 small integers": lambda random: {"k": small(random, 100)},
    "1,000 small integers": lambda random: {"k": small(random, 1000)},
    "1,000 identifiers of 62 bits": lambda random: {"k": identifiers(random, 1000)},
    "300,000 identifiers of 62 bits": lambda random: {"k": identifiers(random, 300_000)},
    "3,000 strings": lambda random: {"k": words(random, 3000)},
    "two keys of 100 values": lambda random: {"k": small(random, 100), "j": small(random, 100)},
    "250,000 sorted runs": lambda random: {"k": np.sort(small(random, 250_000))},
    "a day of times": lambda random: {"t": times(random)},
    "a day of times, and 200 strings": lambda random: {"k": words(random, 200), "t": times(random)},
}


@lru_cache(1)
def frame(name: str) -> Any:
    """It is made before the timing, by the first call that asks for it."""
    import pandas as pd

    import ndreduce.pandas  # noqa: F401

    made = pd.DataFrame({**KEYS[name](np.random.default_rng(2)), "x": sample("float64", (ROWS,))})
    return made.set_index("t") if "t" in made else made


@lru_cache(1)
def polars_frame(name: str) -> Any:
    import polars as pl

    return pl.from_pandas(frame(name), include_index=frame(name).index.name is not None)


def benchmark(suite: str, title: str, names: list[str], pandas: str, polars: str) -> Benchmark:
    """Each call follows the frame. The plain read is of its numeric columns."""

    def case(name: str) -> Case:
        def inputs() -> dict[str, Array]:
            return {k: v.to_numpy() for k, v in frame(name).select_dtypes("number").items()}

        return Case(suite, title, inputs, {"keys": name})

    contenders = {"ndreduce": f"frame(keys).nr.{pandas}", "pandas": f"frame(keys).{pandas}"}
    contenders["Polars"] = f"polars_frame(keys).{polars}"
    helpers = {"frame": frame, "polars_frame": polars_frame}
    cases = [*map(case, names)]
    return Benchmark(title, cases, contenders, contenders["pandas"], helpers, needs="pandas")


def statistic(name: str, *names: str, by: str = "'k'") -> Benchmark:
    """Polars leaves its groups in any order, which is its quickest way."""
    calls = f"groupby({by})['x'].{name}()", f"group_by({by}).agg(pl.col('x').{name}())"
    return benchmark("keys", name, [*names], *calls)


def of_x(*calls: str) -> str:
    """Polars' `agg` of those calls on the column."""
    columns = (f"pl.col('x').{call}.alias({call!r})" for call in calls)
    return f"agg({', '.join(columns)})"


FINDING = [
    statistic("mean", "100 small integers"),
    statistic("sum", "1,000 identifiers of 62 bits", "250,000 sorted runs"),
    statistic("std", "300,000 identifiers of 62 bits", "3,000 strings"),
    statistic("mean", "two keys of 100 values", by="['k', 'j']"),
    statistic("median", "1,000 small integers"),
]
QUARTILES = [f"quantile({share}, 'linear')" for share in (0.25, 0.5, 0.75)]
TABLES = [
    benchmark(
        "tables",
        "agg of four",
        ["1,000 small integers", "250,000 sorted runs"],
        "groupby('k')['x'].agg(['mean', 'std', 'min', 'max'])",
        f"group_by('k').{of_x('mean()', 'std()', 'min()', 'max()')}",
    ),
    benchmark(
        "tables",
        "transform",
        ["3,000 strings"],
        "groupby('k')['x'].transform('mean')",
        "select(pl.col('x').mean().over('k'))",
    ),
    benchmark(
        "tables",
        "describe",
        ["1,000 small integers"],
        "groupby('k')['x'].describe()",
        f"group_by('k').{of_x('count()', 'mean()', 'std()', 'min()', *QUARTILES, 'max()')}",
    ),
    benchmark(
        "tables",
        "std of seconds",
        ["a day of times"],
        "resample('1s')['x'].std()",
        f"group_by_dynamic('t', every='1s').{of_x('std()')}",
    ),
    benchmark(
        "tables",
        "ohlc of minutes",
        ["a day of times, and 200 strings"],
        "groupby('k')['x'].resample('1min').ohlc()",
        "group_by_dynamic('t', every='1m', group_by='k')."
        + of_x("first()", "max()", "min()", "last()"),
    ),
]
