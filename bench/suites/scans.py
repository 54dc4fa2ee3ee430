"""The suite of scans. table.py says how a benchmark is written."""

from typing import Any

from ..harness.cases import Array, Benchmark, with_nan
from .order import case

SERIES = case("scans", "series", "float64", (4_000_000,), 0)
COLUMNS = case("scans", "columns", "float64", (2500, 1600), 0)


def by_pandas(name: str, a: Array, adjust: bool = True) -> Any:
    import pandas as pd

    windows = pd.DataFrame(a, copy=False).ewm(alpha=0.05, adjust=adjust)
    return getattr(windows, name)().to_numpy().reshape(a.shape)


def exponential(name: str, *cases: Any) -> Benchmark:
    contenders = {
        "ndreduce": f"nr.ewm_{name}(a, alpha=0.05, axis=0)",
        "numbagg": f"numbagg.move_exp_nan{name}(a, alpha=0.05, axis=0)",
        "pandas": f"by_pandas({name!r}, a)",
        "Polars": f"a.ewm_{name}(alpha=0.05)",
    }
    gappy = [*map(with_nan, cases)]
    return Benchmark(
        f"ewm_{name}, 10% NaN", gappy, contenders, contenders["pandas"], {"by_pandas": by_pandas}
    )


# TA-Lib has only this recursion, which it starts from the mean of the first span of values.
RECURSION = Benchmark(
    "ewm_mean without adjust",
    [SERIES],
    {
        "ndreduce": "nr.ewm_mean(a, alpha=0.05, adjust=False)",
        "pandas": "by_pandas('mean', a, adjust=False)",
        "Polars": "a.ewm_mean(alpha=0.05, adjust=False)",
        "TA-Lib": "talib.EMA(a, 39)",
    },
    "by_pandas('mean', a, adjust=False)",
    {"by_pandas": by_pandas},
)
SCANS = [
    Benchmark(
        "cumsum",
        [SERIES, case("scans", "columns", "float32", (2500, 1600), 0)],
        {
            "ndreduce": "nr.cumsum(a, axis)",
            "NumPy": "np.cumsum(a, axis)",
            "PyTorch": "torch.cumsum(a, axis)",
            "Polars": "a.cum_sum()",
        },
    ),
    Benchmark(
        "cummax, 10% NaN",
        [with_nan(COLUMNS)],
        {"ndreduce": "nr.cummax(a, axis, skipna=True)", "NumPy": "np.fmax.accumulate(a, axis)"},
    ),
    exponential("mean", SERIES, COLUMNS),
    RECURSION,
    exponential("std", COLUMNS),
]
