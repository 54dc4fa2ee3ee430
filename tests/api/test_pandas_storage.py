"""However pandas holds the columns, the results are its own."""

from operator import methodcaller

import numpy as np
import pytest

pd = pytest.importorskip("pandas", "3")

from support.frames import NULLABLE, PLAIN, column, compare, pick, seeded  # noqa: E402

from ndreduce.pandas import _batches, _columns, _reductions  # noqa: E402

ARROW = ["double[pyarrow]", "float[pyarrow]", "int64[pyarrow]", "uint8[pyarrow]", "bool[pyarrow]"]
WHOLE = [
    "sum",
    "mean",
    "min",
    "var",
    "count",
    "median",
    "quantile",
    "cumsum",
    "cummax",
    "rank",
    "nunique",
    "describe",
    "any",
]
GROUPED = [*WHOLE, "first", "prod", "ffill", "skew"]


def scattered(random, dtypes):
    """Some dtypes in turn, with gaps in only some columns, in arrays of any order and width."""
    chosen, rows = [pick(random, dtypes) for _ in range(pick(random, [1, 2, 3]))], 12
    columns = [
        column(random, rows, chosen[i % len(chosen)], pick(random, [0, 0.3]), ties=False)
        for i in range(pick(random, [4, 11]))
    ]
    data = pd.concat(columns, axis=1)
    data = data.copy() if random.random() < 0.5 else data
    return data.iloc[:, pick(random, [slice(None), slice(None, None, -1), random.permutation(4)])]


@pytest.mark.parametrize("kind", ["plain", "nullable", "arrow"])
@pytest.mark.parametrize("joined", ["all", "some", "none"])
@seeded
def test_columns_in_any_arrays(kind, joined, random):
    if kind == "arrow":
        pytest.importorskip("pyarrow")
    data = scattered(random, {"plain": PLAIN, "nullable": NULLABLE, "arrow": ARROW}[kind])
    whole, grouped = (methodcaller(pick(random, names)) for names in (WHOLE, GROUPED))
    with pytest.MonkeyPatch.context() as patch:
        if joined != "all":
            patch.setattr(_batches, "LONG", 30 if joined == "some" else 1)
            patch.setattr(_batches, "MOST_JOINED", 30)
            patch.setattr(_columns, "FEW", 0)  # so that floats have masks too
            patch.setattr(_reductions, "FEW", 0)
        compare(data, whole)
        compare(data.iloc[:, 0], whole)
        compare(data, lambda each: grouped(each.groupby(np.arange(12) % 2)))
        compare(data, lambda each: each.rolling(3, min_periods=1).agg({1: "mean", 0: "max"}))


def test_each_nullable_column_is_widened_only_by_its_own_values(native_only):
    data = pd.DataFrame({"large": [100, 100], "small": [1, 2], "gap": [None, 1]}, dtype="Int8")
    compare(data, lambda each: each.groupby(np.zeros(2)).sum())
    compare(data, lambda each: each.quantile([0.5]))
