"""What the accessor leaves to pandas, and how it looks beside pandas' own objects."""

import inspect
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

pd = pytest.importorskip("pandas")

from support.containers.frames import assert_same, assert_same_error  # noqa: E402

from ndreduce import describe  # noqa: E402


@pytest.fixture
def table():
    columns = {
        "key": [1, 2, 1, 2, 1, 2],
        "x": [1.0, 4.0, np.nan, 8.0, 3.0, 5.0],
        "n": pd.array([3, None, 5, 1, 2, 2], "Int64"),
        "flag": [True, False, True, True, False, True],
        "word": [*"abcabc"],
    }
    return pd.DataFrame(columns, pd.date_range("2020", periods=6))


class Subclass(pd.Series):
    def mean(self):
        return "its own"


LEFT_TO_PANDAS = {
    "another method": lambda t, nr: nr(t).duplicated(),
    "strings": lambda t, nr: nr(t).max().astype(str),
    "complex values": lambda t, nr: nr(t.x * 1j).cumsum(),
    "no rows": lambda t, nr: nr(t[["x"]].iloc[:0]).sum(),
    "no columns": lambda t, nr: nr(t[["word"]]).sum(numeric_only=True),
    "a subclass": lambda t, nr: nr(Subclass(t.x)).mean(),
    "NA that is not skipped": lambda t, nr: nr(t.n).sum(skipna=False),
    "ranks": lambda t, nr: nr(t[["x", "key"]]).corr("kendall"),
    "ddof with gaps": lambda t, nr: nr(t[["x", "key"]]).cov(ddof=0),
    "a table of quantiles": lambda t, nr: nr(t[["key"]]).quantile(0.5, 0, False, "lower", "table"),
    "a negative span": lambda t, nr: nr(t.x).rolling("-2D").mean(),
    "steps beyond the window": lambda t, nr: nr(t.x).rolling(2, step=3).mean(),
    "a window of none": lambda t, nr: nr(t.x).rolling(0).sum(),
    "other in groups": lambda t, nr: nr(t.x).groupby(t.key).rolling(2).cov(t.x),
    "another index": lambda t, nr: nr(t.x).rolling(2).cov(t.x.iloc[1:]),
    "rolling apply": lambda t, nr: nr(t.x).rolling(2).apply(np.ptp),
    "ewm sum": lambda t, nr: nr(t.x).ewm(1).sum(),
    "ewm in time": lambda t, nr: nr(t.x).ewm(halflife="1D", times=t.index).mean(),
    "tuples as labels": lambda t, nr: nr(t.x).groupby(lambda day: (day.day % 2, 0)).sum(),
    "upsampling": lambda t, nr: nr(t.x).resample("12h").ffill(),
    "agg": lambda t, nr: nr(t).groupby("key")[["x"]].agg(["min", np.ptp]),
    "transform": lambda t, nr: nr(t).groupby("key")["x"].transform(np.sort),
    "iteration": lambda t, nr: pd.concat(dict(iter(nr(t).groupby("key")))),
}


def accessor(data):
    return data.nr


def itself(data):
    return data


@pytest.mark.parametrize("case", LEFT_TO_PANDAS)
def test_what_has_no_kernel_goes_to_pandas(case, table, fallbacks):
    call = LEFT_TO_PANDAS[case]
    assert_same(call(table, accessor), call(table, itself))
    assert len(fallbacks()) == 1


BY_KERNELS = {
    "numeric_only": lambda t: t.mean(numeric_only=True),
    "bool_only": lambda t: t.all(bool_only=True),
    "a default that is spelled out": lambda t: t.corr("pearson", numeric_only=True),
    "numbers in windows": lambda t: t.rolling(2, win_type=None).sum(numeric_only=True),
    "numbers in groups": lambda t: t.groupby("word").std(numeric_only=True),
    "a column of windows": lambda t: t.rolling(2)["x"].max(),
    "columns of ewm": lambda t: t.ewm(2)[["n", "x"]].mean(),
    "a column as an attribute": lambda t: t.groupby("word").x.sum(),
    "the key as a column": lambda t: t.groupby("key")[["key", "x"]].sum(),
    "the number of groups": lambda t: len(t.groupby("word")),
}


@pytest.mark.parametrize("case", BY_KERNELS)
def test_choices_of_columns(case, table, native_only):
    assert_same(BY_KERNELS[case](table.nr), BY_KERNELS[case](table))


@pytest.mark.parametrize(
    "call",
    [
        lambda t: t.mean(),
        lambda t: t.sum(axis=2),
        lambda t: t.sum(skipna=None),
        lambda t: t.sum(unknown=1),
        lambda t: t.quantile(2, numeric_only=True),
        lambda t: t.rolling(-1),
        lambda t: t.rolling(2, min_periods=3),
        lambda t: t.rolling(2)["absent"],
        lambda t: t.ewm(),
        lambda t: t.groupby("absent"),
        lambda t: t.groupby(level=3),
        lambda t: t.groupby(np.arange(2)),
        lambda t: t.groupby("key")["x"]["x"],
        lambda t: t.groupby("key").absent,
    ],
)
def test_errors_are_those_of_pandas(call, table):
    assert_same_error(call, table)


@pytest.mark.parametrize(
    "make",
    [
        itself,
        lambda t: t.rolling(2),
        lambda t: t.expanding(),
        lambda t: t.ewm(1),
        lambda t: t.groupby(level=0),
    ],
)
@pytest.mark.parametrize("columns", ["x", ["x"]])
def test_signatures_are_those_of_pandas(make, columns, table):
    ours, theirs = make(table[columns].nr), make(table[columns])
    names = [name for name in dir(type(ours)) if not name.startswith("_")]
    assert {"mean", "std"} <= {*names} and "agg" in dir(ours)
    for name in names:
        method = getattr(ours, name)
        assert inspect.signature(method) == inspect.signature(getattr(theirs, name, method))
        assert name in method.__doc__


@pytest.mark.parametrize("name", ["logsumexp", "norm", "mad"])
def test_a_row_that_pandas_lacks_is_a_method_too(name, table, native_only):
    def of(column):
        return describe(column.dropna().to_numpy(float), stats=name)[0]

    numbers = table[["key", "x"]]
    assert_same(getattr(table.x.nr, name)(), of(table.x))
    assert_same(getattr(numbers.nr, name)(axis=1), numbers.apply(of, axis=1))
    assert_same(getattr(numbers.nr.groupby("key"), name)(), numbers.groupby("key").agg(of))
    assert getattr(table[["n"]].nr, name)().dtype == "Float64"
    with pytest.raises(TypeError, match=f"{name} cannot take this input"):
        getattr(table.nr, name)()


def test_a_column_of_groups_is_not_hidden_by_such_a_method(table, native_only):
    table = table.rename(columns={"x": "norm"})
    assert_same(table.nr.groupby("key").norm.sum(), table.groupby("key").norm.sum())


def test_a_result_shares_nothing_with_its_source(table, native_only):
    data = table[["x"]].rename_axis(index="day", columns="field")
    data.attrs = {"units": ["m"]}
    result = data.nr.cummax()
    result.index.name = result.columns.name = "other"
    result.attrs["units"].clear()
    result.iloc[0, 0] = 0
    assert (data.index.name, data.columns.name) == ("day", "field")
    assert (data.attrs, data.iloc[0, 0]) == ({"units": ["m"]}, 1)


@pytest.mark.parametrize("excess", [5, 2**20])
def test_a_total_of_durations_does_not_wrap(excess):
    durations = pd.Series(np.array([2**62, 2**62, excess], "m8[ns]"))
    assert (durations // 4).nr.sum() == pd.Timedelta(2**61 + excess // 4)
    if excess == 5 and pd.__version__.startswith("2."):
        pytest.skip("pandas 2 warns, and does not raise, where the total rounds to 2**63")
    with pytest.raises(ValueError, match="overflow"):
        durations.nr.sum()


def test_integers_keep_every_digit(native_only):
    big = pd.Series([2**62 + 1, None, 2**62 + 3], dtype="Int64")
    assert big.nr.max() == big.nr.cummax()[2] == big.nr.groupby(np.zeros(3)).last()[0] == 2**62 + 3
    assert big.nr.var() == 2


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("call", "results"),
    [
        (lambda nr: nr.std(), 0),
        (lambda nr: nr.mean(axis=1), 0),
        (lambda nr: nr.groupby(np.arange(2000) % 3).mean(), 0),
        (lambda nr: nr.rolling(5).mean(), 1),
        (lambda nr: nr.ewm(5).std(), 1),
        (lambda nr: nr.cumsum(), 1),
    ],
)
def test_no_copy(call, results, order, native_only):
    values = np.ones((2000, 250), order=order)
    data = pd.DataFrame(values, copy=False)
    call(data.nr)
    tracemalloc.start()
    try:
        call(data.nr)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < (results + 0.5) * values.nbytes


def test_importing_ndreduce_does_not_import_pandas():
    code = "import sys, ndreduce; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_column_is_still_a_key_after_it_has_been_one():
    data = pd.DataFrame({"key": [1, 1, 2], "x": [1.0, 2.0, 4.0]})
    key = data["key"]
    expected = data.groupby(key).sum()
    for each in data.nr, data.nr, data:
        assert_same(each.groupby(key).sum(), expected)


@pytest.mark.parametrize("name", ["cov", "corr"])
def test_pairs_in_groups_carry_what_pandas_carries(name, native_only):
    x, y = pd.Series([1.0, 2.0, 4.0, 8.0]), pd.Series([1.0, 0.0, 4.0, 8.0])
    x.attrs = {"unit": "m"}
    ours, theirs = (getattr(each.groupby([0, 0, 1, 1]), name)(y) for each in (x.nr, x))
    assert_same(ours, theirs)
