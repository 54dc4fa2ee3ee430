"""The suites of order statistics. table.py says how a benchmark is written."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..harness.cases import Array, Axis, Benchmark, Case, sample, with_nan


def case(
    group: str, name: str, dtype: str, shape: tuple[int, ...], axis: Axis, **constants: Any
) -> Case:
    return Case(group, name, lambda: {"a": sample(dtype, shape)}, {"axis": axis, **constants})


def medians(prefix: str, cases: list[Case]) -> Benchmark:
    contenders = {
        "ndreduce": f"nr.{prefix}median(a, axis)",
        "NumPy": f"np.{prefix}median(a, axis)",
        "bottleneck": f"bn.{prefix}median(a, axis)",
        "numbagg": "numbagg.nanmedian(a, axis=axis)",
        "reducers": f"reducers.{prefix}median(a, axis)",
        "Polars": "a.median()",
    }
    return Benchmark(f"{prefix}median", cases, contenders)


def quantiles(prefix: str, cases: list[Case]) -> Benchmark:
    contenders = {
        "ndreduce": f"nr.{prefix}quantile(a, q, axis)",
        "NumPy": f"np.{prefix}quantile(a, q, axis)",
        "numbagg": "numbagg.nanquantile(a, q, axis=axis)",
        "reducers": f"reducers.{prefix}quantile(a, q, axis)",
        "Polars": "[a.quantile(each, 'linear') for each in q]",
    }
    return Benchmark(f"{prefix}quantile", cases, contenders)


ORDER = [
    medians(
        "",
        [
            case("order", "flat", "float64", (10_000_000,), None),
            case("order", "stack", "uint16", (15, 700, 700), 0),
            case("order", "short rows", "float64", (700_000, 9), 1),
            case("order", "rows", "float64", (3000, 2000), 1),
        ],
    ),
    medians("nan", [with_nan(case("order", "stack, 10% NaN", "float32", (25, 320_000), 0))]),
    quantiles("", [case("order", "tails", "float32", (12_000_000,), None, q=[0.01, 0.99])]),
    quantiles(
        "nan",
        [
            with_nan(case("order", "a year, 10% NaN", "float32", (365, 22_000), 0, q=0.9)),
            with_nan(
                case("order", "a decade, 10% NaN", "float32", (3650, 2000), 0, q=[0.1, 0.5, 0.9])
            ),
        ],
    ),
]


def moving(name: str, cases: list[Case]) -> Benchmark:
    call = f"move_{name}(a, window, 1, 0)"
    contenders = {"ndreduce": f"nr.{call}", "bottleneck": f"bn.{call}"}
    if name == "median":
        contenders["Polars"] = "a.rolling_median(window, min_samples=1)"
    return Benchmark(f"move_{name}", cases, contenders, f"by_pandas({name!r}, a, window)", HELPERS)


def by_pandas(name: str, a: Array, window: int) -> Any:
    import pandas as pd

    rolling = pd.DataFrame(a).rolling(window, min_periods=1)
    if name == "median":
        return rolling.median().to_numpy().reshape(a.shape)
    count = rolling.count().to_numpy()
    return (2 * rolling.rank().to_numpy() - 1 - count) / np.maximum(count - 1, 1)


HELPERS = {"by_pandas": by_pandas}
MOVING_ORDER = [
    moving(
        "median",
        [case("moving", "columns", "float64", (2500, 1600), 0, window=n) for n in (5, 21, 61, 251)]
        + [
            with_nan(case("moving", "series, 10% NaN", "float64", (2_000_000,), 0, window=n))
            for n in (7, 1500)
        ],
    ),
    moving(
        "rank", [with_nan(case("moving", "columns, 10% NaN", "float64", (2500, 800), 0, window=60))]
    ),
]


def with_outliers(plain: Case) -> Case:
    def inputs() -> dict[str, Array]:
        (array,), random = plain.inputs().values(), np.random.default_rng(1)
        return {"a": array + (random.random(array.shape) < 0.01) * np.float32(100)}

    return replace(plain, inputs=inputs)


def by_astropy(a: Array, axis: Axis) -> Any:
    from astropy.stats import sigma_clipped_stats

    return sigma_clipped_stats(a, axis=axis)


CLIPPING = Benchmark(
    "sigma_clipped_stats",
    [
        with_outliers(case("clipping", "stack", "float32", (15, 768, 768), 0)),
        with_outliers(case("clipping", "image", "float32", (2048, 2048), None)),
    ],
    {
        "ndreduce": "nr.sigma_clipped_stats(a, axis=axis)",
        "astropy": "stats.sigma_clipped_stats(a, axis=axis)",
    },
    "by_astropy(a, axis)",
    {"by_astropy": by_astropy},
)


def mask_by_astropy(a: Array, axis: Axis) -> Any:
    from astropy.stats import sigma_clip

    return sigma_clip(a, axis=axis).mask


CLIPPING_MASKS = Benchmark(
    "sigma_clip",
    [
        with_outliers(case("masks", "stack", dtype, shape, 0))
        for dtype in ("float32", "float64")
        for shape in ((10, 900, 1000), (25, 600, 601), (50, 400, 450))
    ],
    {
        "ndreduce": "nr.sigma_clip(a, axis=axis).mask",
        "astropy": "stats.sigma_clip(a, axis=axis).mask",
    },
    "mask_by_astropy(a, axis)",
    {"mask_by_astropy": mask_by_astropy},
)
