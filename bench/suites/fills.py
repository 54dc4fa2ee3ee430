"""The suites of fills. table.py says how a benchmark is written."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..harness.cases import Array, Benchmark, Case, with_nan
from .order import case

SERIES = with_nan(case("fills", "series", "float64", (4_000_000,), 0))
DAYS = with_nan(case("fills", "columns", "float32", (365, 22_000), 0))
NEIGHBOURS = [
    with_nan(case("fill-forms", *each))
    for each in (
        ("series", "float32", (5_000_001,), 0),
        ("rows", "float32", (22_000, 365), 1),
        ("short rows", "float64", (400_000, 11), 1),
        ("narrow columns", "float64", (1_300_000, 3), 0),
    )
]
AS_FORMS = [replace(each, group="fill-forms") for each in (SERIES, DAYS)]


def by_pandas(name: str, a: Array, axis: int, codes: Array | None = None, **options: Any) -> Any:
    import pandas as pd

    table = pd.DataFrame(np.moveaxis(a, axis, 0), copy=False)
    found = getattr(table if codes is None else table.groupby(codes), name)(**options)
    return np.moveaxis(found.to_numpy().reshape(np.moveaxis(a, axis, 0).shape), 0, axis)


def benchmark(title: str, cases: list[Case], contenders: dict[str, str]) -> Benchmark:
    helpers = {"by_pandas": by_pandas}
    return Benchmark(f"{title}, 10% NaN", cases, contenders, contenders["pandas"], helpers)


def forward(cases: list[Case], limit: int | None = None) -> Benchmark:
    contenders = {
        "ndreduce": f"nr.ffill(a, axis, limit={limit})",
        "numbagg": f"numbagg.ffill(a, limit={limit}, axis=axis)",
        "bottleneck": f"bn.push(a, {limit or 'a.shape[axis]'}, axis)",
        "pandas": f"by_pandas('ffill', a, axis, limit={limit})",
        "Polars": f"a.forward_fill({limit})",
    }
    return benchmark("ffill" if limit is None else f"ffill of at most {limit}", cases, contenders)


def in_groups(size: int) -> Case:
    def inputs() -> dict[str, Array]:
        arrays = SERIES.inputs()
        return arrays | {"codes": np.random.default_rng(2).integers(size, size=len(arrays["a"]))}

    return Case("fill-forms", f"{size} groups", inputs, {"size": size})


BACKWARD = {
    "ndreduce": "nr.bfill(a, axis)",
    "numbagg": "numbagg.bfill(a, axis=axis)",
    "pandas": "by_pandas('bfill', a, axis)",
    "Polars": "a.backward_fill()",
}
GROUPED = {
    "ndreduce": "nr.groupby(codes, size=size).ffill(a)",
    "pandas": "by_pandas('ffill', a, 0, codes)",
}
LINEAR = {
    "ndreduce": "nr.interpolate(a, axis)",
    "pandas": "by_pandas('interpolate', a, axis, limit_area='inside')",
    "Polars": "a.interpolate()",
}
FILLS = [forward([SERIES, DAYS])]
FORMS = [
    forward(NEIGHBOURS),
    forward(AS_FORMS, limit=2),
    benchmark("bfill", AS_FORMS, BACKWARD),
    benchmark("ffill in groups", [in_groups(100), in_groups(100_000)], GROUPED),
    benchmark("interpolate", AS_FORMS, LINEAR),
]
