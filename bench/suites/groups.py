"""The suites of groups and histograms. table.py says how a benchmark is written."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..harness.cases import Array, Benchmark, Case, sample, with_nan

ROWS = 4_000_000
DAY_OF_YEAR = np.arange(1460) % 365
MONTH = (np.datetime64("2001-01-01") + DAY_OF_YEAR).astype("M8[M]").astype(int) % 12


def case(name: str, dtype: str, shape: tuple[int, ...], axis: int, labels: Array | int) -> Case:
    """`labels` are the codes, or the number of groups to scatter the values among."""
    size = labels if isinstance(labels, int) else int(labels.max()) + 1
    gappy = with_nan(Case("groups", name, lambda: {"a": sample(dtype, shape)}, {}))

    def inputs() -> dict[str, Array]:
        random = np.random.default_rng(2)
        codes = random.integers(size, size=shape[axis]) if isinstance(labels, int) else labels
        return {**gappy.inputs(), "codes": codes}

    return replace(gappy, inputs=inputs, constants={"axis": axis, "size": size})


def formed(name: str, size: int, codes: Callable[[np.random.Generator], Array]) -> Case:
    """One series, whose codes are made only when it is timed."""

    def inputs() -> dict[str, Array]:
        return {"a": sample("float64", (ROWS,)), "codes": codes(np.random.default_rng(2)) % size}

    return Case("group-forms", name, inputs, {"axis": 0, "size": size})


def runs(random: np.random.Generator, count: int) -> Array:
    """None is empty, since pandas would leave it out."""
    return np.sort(np.append(range(count), random.integers(count, size=ROWS - count)))


def by_pandas(name: str, a: Array, codes: Array, axis: int, **options: Any) -> Any:
    import pandas as pd

    rows = np.moveaxis(a, axis, 0)
    groups = pd.DataFrame(rows.reshape(len(rows), -1), copy=False).groupby(codes)
    found = getattr(groups, name)(**options).to_numpy()
    return np.moveaxis(found.reshape(-1, *rows.shape[1:]), 0, axis)


def grouped(name: str, cases: list[Case], ddof: str = "") -> Benchmark:
    pandas = f"by_pandas({name!r}, a, codes, axis{ddof})"
    contenders = {
        "ndreduce": f"nr.groupby(codes, size=size).{name}(a, axis, skipna=True{ddof})",
        "numbagg": f"numbagg.group_nan{name}(a, codes, axis=axis, num_labels=size{ddof})",
        "flox": f"flox.groupby_reduce(np.moveaxis(a, axis, -1), codes, func='nan{name}', "
        "expected_groups=np.arange(size), fill_value=np.nan)",
        "pandas": pandas,
    }
    if name == "median":
        del contenders["numbagg"]  # it has none
    return Benchmark(f"{name} of groups", cases, contenders, pandas, HELPERS)


def binned(name: str, dtype: str, bins: int, limits: tuple[int, int]) -> Case:
    constants = {"bins": bins, "limits": limits}
    return Case("groups", name, lambda: {"a": sample(dtype, (12_000_000,))}, constants)


HELPERS = {"by_pandas": by_pandas, "np": np}
GROUPS = [
    grouped(
        "mean",
        [
            case("by month, 10% NaN", "float32", (1460, 90, 120), 0, MONTH),
            case("1,000 scattered, 10% NaN", "float64", (8_000_000,), 0, 1000),
        ],
    ),
    grouped(
        "std",
        [
            case("by day of year, 10% NaN", "float32", (1460, 90, 120), 0, DAY_OF_YEAR),
            case("11 scattered, 10% NaN", "float64", (2500, 3000), 1, 11),
            case("200,000 scattered, 10% NaN", "float64", (8_000_000,), 0, 200_000),
        ],
        ", ddof=1",
    ),
    Benchmark(
        "histogram",
        [
            binned("2,048 bins", "float32", 2048, (2, 18)),
            binned("128 bins", "uint8", 128, (0, 256)),
        ],
        {
            "ndreduce": "nr.histogram(a, bins, limits)[0]",
            "NumPy": "np.histogram(a, bins, limits)[0]",
            "fast-histogram": "fast_histogram.histogram1d(a, bins, limits)",
        },
    ),
]

FORMS = [
    formed("a million short runs", 10**6, lambda random: runs(random, 10**6)),
    formed("500 long runs", 500, lambda random: runs(random, 500)),
    formed("3 scattered", 3, lambda random: random.integers(3, size=ROWS)),
    formed(
        "20,000 of skewed sizes",
        20_000,
        lambda random: np.append(range(20_000), random.zipf(1.3, ROWS))[:ROWS],
    ),
]
FORMED = [grouped("mean", FORMS), grouped("median", FORMS)]
