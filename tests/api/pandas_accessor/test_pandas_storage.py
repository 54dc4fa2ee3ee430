"""However pandas holds the columns, the results are its own."""

from operator import methodcaller

import numpy as np
import pytest
from support.arrays import pick

pd = pytest.importorskip("pandas", "3")

from support.containers.frames import NULLABLE, PLAIN, column, compare, seeded  # noqa: E402

from ndreduce.pandas._columns import batches  # noqa: E402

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
            patch.setattr(batches, "LONG", 30 if joined == "some" else 1)
            patch.setattr(batches, "MOST_JOINED", 30)
        compare(data, whole)
        compare(data.iloc[:, 0], whole)
        compare(data, lambda each: grouped(each.groupby(np.arange(12) % 2)))
        compare(data, lambda each: each.rolling(3, min_periods=1).agg({1: "mean", 0: "max"}))


def test_each_nullable_column_is_widened_only_by_its_own_values(native_only):
    data = pd.DataFrame({"large": [100, 100], "small": [1, 2], "gap": [None, 1]}, dtype="Int8")
    compare(data, lambda each: each.groupby(np.zeros(2)).sum())
    compare(data, lambda each: each.quantile([0.5]))


@pytest.mark.parametrize("name", ["ffill", "bfill", "interpolate"])
def test_a_filled_frame_and_its_source_change_apart(name):
    gappy = [np.nan, 1, np.nan, 3, np.nan]
    columns = {"a": range(5), "b": gappy, "c": pd.array(range(5), "Int64"), "d": range(5)}
    data = pd.DataFrame(columns | {"e": pd.array(gappy, "Float64"), "f": gappy})
    for frame in data, data.iloc[:, ::-1], data[["a", "d"]]:
        compare(frame, methodcaller(name))
        source = frame.copy()
        changed, kept = (getattr(source.nr, name)() for _ in range(2))
        changed.iloc[1], changed.index.name, changed.columns.name = 9, "rows", "columns"
        pd.testing.assert_frame_equal(source, frame)
        source.iloc[3] = 7
        pd.testing.assert_frame_equal(kept, getattr(frame, name)())


@pytest.mark.parametrize("dtype", ["int64", "float32", "Int16", "Float32", "boolean", *ARROW])
@pytest.mark.parametrize("name", ["sum", "min", "mean", "std", "skew", "kurt", "count", "all"])
def test_scalars_of_few_or_equal_values(name, dtype):
    if dtype in ARROW:
        pytest.importorskip("pyarrow")
    for values in [1], [1, 0, 1], [1] * 5, [0, 1, 1, 1, 0, 1, 1]:
        series = pd.Series(values).astype(dtype)
        for each in series, series.shift(), series.shift(len(series)):
            if each.dtype == series.dtype:
                compare(each, methodcaller(name))


@pytest.mark.parametrize("name", ["sum", "std", "min", "median", "kurt", "rank", "count", "last"])
@pytest.mark.parametrize("rows", [1, 5, 1024, 5000])
def test_expanding_windows_short_and_long(rows, name, native_only):
    numbers = np.random.default_rng(0).permutation(rows)
    data = pd.DataFrame({"whole": numbers, "gappy": np.where(numbers % 3, numbers, np.nan)})
    for least in 0, 4, rows, rows + 1:
        compare(data, lambda each, least=least: getattr(each.expanding(least), name)())


@pytest.mark.parametrize("name", ["key", "other", None, 0])
def test_a_series_is_left_out_only_if_it_is_the_column(name, native_only):
    data = pd.DataFrame({"key": [1, 2, 1], 0: [3, 3, 4], "value": [1.0, 2, 4]})
    for key in data["key"], data[0], data["key"].rename(name), data["key"].copy().rename(name):
        compare(data, lambda each, key=key: each.groupby(key).sum())


@pytest.mark.parametrize("name", ["idxmin", "idxmax"])
@pytest.mark.parametrize("offset", [0, 2**60])
def test_positions_among_nullable_integers(name, offset, native_only):
    values = pd.array([offset + 1, None, offset, offset + 2, offset], "Int64")
    data = pd.DataFrame({"a": values, "b": values[::-1]})
    compare(data, methodcaller(name))
    compare(data["a"], methodcaller(name))
    compare(data, methodcaller(name, axis=1))
