"""The methods that move or choose rows, and fillna and pivot_table, against pandas."""

import warnings
from operator import methodcaller

import numpy as np
import pytest
from numpy import inf, nan
from support.arrays import pick

pd = pytest.importorskip("pandas")

from support.containers.frames import (  # noqa: E402
    BOTH,
    NULLABLE,
    PLAIN,
    TIMES,
    assert_same,
    assert_same_error,
    column,
    compare,
    frame,
    grouping,
    key_values,
    seeded,
    series_or_frame,
    some,
)

from ndreduce.pandas._lines import sorting  # noqa: E402
from ndreduce.pandas._version import IS_PANDAS_2  # noqa: E402

ARROW = ["double[pyarrow]", "int64[pyarrow]", "bool[pyarrow]"]
KINDS = {"plain": PLAIN, "nullable": NULLABLE, "arrow": ARROW, "times": [*TIMES, "M8[s, UTC]"]}
DISTANCES = [1, 1, -1, 2, -3, 7, 0, 1000, -1000]
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning") if IS_PANDAS_2 else []


def of_kind(random, kind):
    if kind == "arrow":
        pytest.importorskip("pyarrow")
    return series_or_frame(random, KINDS[kind])


@pytest.mark.parametrize("name", ["shift", "diff", "pct_change", "head", "tail"])
@pytest.mark.parametrize("kind", KINDS)
@seeded
def test_rows_of_groups(name, kind, random):
    data, group = grouping(random, of_kind(random, kind))
    options = {"fill_method": None} if name == "pct_change" else {}
    call = methodcaller(name, pick(random, DISTANCES), **options)
    compare(data, lambda each: call(group(each)))


@pytest.fixture
def table():
    times = pd.to_datetime([3, 1, 50, 2, 51, 0, 0], unit="h")
    columns = {"k": [1, nan, 1, 2, 2, 1, 1], "x": [5, 6, nan, 8, inf, 2, 0], "n": range(7)}
    others = {"word": [*"abcdefg"], "flag": True, "any": [1, "a", None, 2.5, (), 3, 4]}
    table = pd.DataFrame(columns | others, times).assign(kind=lambda t: t.word.astype("category"))
    table["month"], table["z"] = times.to_period("M"), 1j
    table.attrs = {"kept": True}
    return table


ON_KERNELS = {
    "every dtype": lambda t: t.groupby("k").shift(),
    "objects": lambda t: t.groupby("k")["any"].shift(-2),
    "differences": lambda t: t.groupby("k")[["x", "n"]].diff(2),
    "relative ones": lambda t: t.groupby("k", dropna=False).x.pct_change(fill_method=None),
    "transform": lambda t: t.groupby("k")[["x", "n"]].transform("shift", 2),
    "bins of unsorted times": lambda t: t.groupby(pd.Grouper(freq="D")).x.shift(),
    "a column of a resampler": lambda t: t.resample("D").x.diff(),
    "head": lambda t: t.groupby("k").head(2),
    "tail of some columns": lambda t: t.groupby(["k", "flag"])[["word", "k"]].tail(-1),
    "fillna": lambda t: t.pivot_table(["x", "n"], "k", "word", "sum", fill_value=0),
}


@pytest.mark.parametrize("case", ON_KERNELS)
def test_on_kernels(case, table, native_only):
    assert_same(ON_KERNELS[case](table.nr), ON_KERNELS[case](table))


def test_errors_are_those_of_pandas(table):
    assert_same_error(lambda t: t.groupby("k").word.diff(), table)
    assert_same_error(lambda t: t.groupby("k").x.shift(1.5), table)
    assert_same_error(lambda t: t.pivot_table("word", "k"), table)
    assert_same_error(lambda t: t.pivot_table("nothing", "k"), table)
    assert_same_error(lambda t: t.sort_values(["k", "x"], ascending=[True]), table)
    assert_same_error(lambda t: t.fillna([1]), table[["x"]])


@pytest.mark.parametrize("distance", [1, -1, 40, -40])
def test_many_rows(distance, native_only):
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.random((300_000, 2)), copy=False)
    compare(data, lambda each: each.groupby(np.arange(300_000) ** 2 % 4999).shift(distance), 0)


@pytest.mark.parametrize("kind", KINDS)
@seeded
def test_sort_values(kind, random):
    data = of_kind(random, kind)
    options = some(random, ascending=BOTH, kind=["stable", "quicksort"], ignore_index=BOTH)
    if data.ndim == 2:
        data = data.set_axis([f"c{i}" for i in range(data.shape[1])], axis=1)
        data["key"] = key_values(random, len(data)).array
        options["by"] = by = random.permutation(data.columns)[: pick(random, [1, 2, 3])].tolist()
        options |= some(random, ascending=[[pick(random, BOTH) for _ in by]])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sorting, "FEW", 1)
        compare(data, methodcaller("sort_values", **options))


@pytest.mark.parametrize("by", ["x", "n", ["word", "x"], ["n", "word"]])
@pytest.mark.parametrize("ascending", BOTH)
@pytest.mark.parametrize("kind", ["quicksort", "stable"])
def test_ties_are_in_the_order_that_pandas_gives_them(by, ascending, kind, native_only):
    random, rows = np.random.default_rng(0), 40_000
    x, words = random.choice([nan, inf, -inf, 0.0, -0.0, 1.5], rows), random.choice([*"ba"], rows)
    data = pd.DataFrame({"x": x, "n": random.integers(50, size=rows), "word": words})
    data["word"] = data.word.astype("string").mask(data.n == 3)
    compare(data, methodcaller("sort_values", by, ascending=ascending, kind=kind), 0)


@pytest.mark.parametrize("dtype", ["float32", "M8[s]", "Int64", "Float64", "double[pyarrow]"])
@pytest.mark.parametrize("ascending", BOTH)
def test_long_columns_of_each_family(dtype, ascending, native_only):
    if "arrow" in dtype:
        pytest.importorskip("pyarrow")
    data = column(np.random.default_rng(0), 70_000, dtype, 0.1)
    compare(data, methodcaller("sort_values", ascending=ascending), 0)
    compare(data, lambda each: each.groupby(np.arange(70_000) % 9).diff(1 if ascending else -2), 0)


def test_rows_that_are_only_reversed_have_the_labels_that_pandas_gives(native_only):
    for index in pd.RangeIndex(20_000), pd.date_range("2020", periods=20_000):
        data = pd.Series(np.arange(20_000), index, name="x")
        compare(data, methodcaller("sort_values", ascending=False))
        compare(data.to_frame(), methodcaller("sort_values", "x", ascending=False))


@seeded
def test_fillna(random):
    data, constants = series_or_frame(random, PLAIN), [0, -3, 0.5, 0.1, nan, inf, np.float32(0.1)]
    labels = [*data.axes[-1][::2], "nothing"][: pick(random, [1, 9])]
    each = {label: pick(random, constants) for label in labels}
    value = pick(random, [*constants, each, pd.Series(each), 2**24 + 1])
    compare(data, methodcaller("fillna", value), 0)


def test_fillna_of_long_columns(native_only):
    values = np.random.default_rng(0).choice([nan, 1, -0.0, inf], (300_001, 3))
    for data in pd.DataFrame(values, copy=False), pd.DataFrame(values, dtype="f4").assign(n=1):
        compare(data, methodcaller("fillna", {2: 7, 0: -1}), 0)
    compare(data[1], methodcaller("fillna", 2), 0)


@pytest.mark.filterwarnings("ignore:reindexing with a fill_value")  # pandas', of 0 for booleans
@pytest.mark.parametrize("kind", ["plain", "nullable"])
@seeded
def test_pivot_table(kind, random):
    data = frame(random, KINDS[kind])
    data = data.set_axis([f"c{i}" for i in range(data.shape[1])], axis=1)
    options = {
        "values": pick(random, ["c0", [*data.columns[::-1]]]),
        "index": pick(random, ["a", ["b", "a"]]),
        "columns": pick(random, [None, "c", ["c", "d"]]),
        "observed": pick(random, BOTH),
    }
    data = data.assign(**{key: key_values(random, len(data)).array for key in "abcd"})
    names = ["mean", "sum", "count", "max", "median", "size", "first"]
    options |= some(random, aggfunc=names, fill_value=[0], sort=BOTH)
    compare(data, methodcaller("pivot_table", **options))


@pytest.mark.parametrize("dtype", ["float64", "int64", "Float64", "Int64"])
def test_a_result_shares_nothing_that_can_be_written(dtype):
    data = pd.DataFrame(np.arange(40_000).reshape(-1, 2)).astype(dtype)
    before, keys = data.copy(), np.arange(20_000)
    calls = "fillna(0)", "sort_values(0)", "cummax()", "groupby(keys).ffill()", "interpolate()"
    for call in (*calls, "groupby(keys).head(1)", "groupby(keys).shift()", "groupby(keys).first()"):
        result = eval(f"data.nr.{call}", {"data": data, "keys": keys})
        with warnings.catch_warnings(action="ignore"):  # pandas 2 takes some rows for a view
            result.iloc[0, 0], result.iloc[1, 1] = 5, None
        if not IS_PANDAS_2:  # whose own results share their labels
            result.index.name = result.columns.name = "changed"
        assert_same(data, before)


@pytest.mark.parametrize(
    "call",
    [
        lambda t: t.groupby("k").pct_change(fill_method=None),
        lambda t: t.groupby("k").shift(),
        lambda t: t.describe(),
        lambda t: t.agg(["min", "sum"]),
    ],
)
def test_flags_are_kept_where_pandas_keeps_them(call):
    data = pd.DataFrame({"k": [1, 1, 2, 1], "x": [1.0, 2, 3, 4]})
    data = data.set_flags(allows_duplicate_labels=False)
    assert call(data.nr).flags == call(data).flags


@pytest.mark.filterwarnings("ignore:The behavior of")
def test_a_column_with_no_position_beside_a_row_with_no_key():
    data = pd.DataFrame({"a": [1.0, 2], "t": pd.to_datetime([None, None])})
    compare(data, lambda each: each.groupby(pd.Categorical(["x", None]), observed=True).idxmax())


@pytest.mark.parametrize("values", [[1, 2, 3, 4], [1, 2, 4, 4], [1, 2, None, 4]])
def test_the_skew_of_nullable_integers_in_a_short_group(values):
    compare(pd.Series(values, dtype="Int64"), lambda x: x.groupby(np.array([0, 0, 0, 1])).skew())


@pytest.mark.skipif(IS_PANDAS_2, reason="pandas 2 itself fails")
@pytest.mark.filterwarnings("ignore:The '(origin|offset)' keyword")
@pytest.mark.parametrize("options", [{"origin": "epoch"}, {"offset": "1h"}])
def test_business_hours_may_start_after_hours(options):
    data = pd.Series([1.0, 2], pd.to_datetime(["2020-01-06 20:00", "2020-01-08 10:00"]))
    assert_same(data.nr.resample("bh", **options).sum(), data.resample("bh", **options).sum())
