"""The cumulative methods of pandas' groups, against pandas."""

from operator import methodcaller

import numpy as np
import pytest
from numpy import inf, nan
from support.arrays import pick

pd = pytest.importorskip("pandas", "3")  # pandas 2 gives a row with no key NaN, and not NA

from support.containers.frames import (  # noqa: E402
    BOTH,
    NULLABLE,
    PLAIN,
    TIMES,
    assert_same,
    assert_same_error,
    compare,
    grouping,
    seeded,
    series_or_frame,
    some,
)

import ndreduce.pandas  # noqa: E402, F401

NAMES = ["cumsum", "cumprod", "cummin", "cummax"]
ARROW = ["double[pyarrow]", "float[pyarrow]", "int64[pyarrow]", "uint8[pyarrow]", "bool[pyarrow]"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", ["plain", "nullable", "arrow", "times"])
@seeded
def test_as_in_pandas(name, kind, native_only, random):
    if kind == "arrow":
        pytest.importorskip("pyarrow")
    dtypes = {"plain": PLAIN, "nullable": NULLABLE, "arrow": ARROW, "times": TIMES}[kind]
    data = series_or_frame(random, dtypes, rows=6 if name == "cumprod" else None)
    has_nat = kind == "times" and data.isna().any(axis=None)
    data, group = grouping(random, data)
    if has_nat:  # which pandas takes for a value if a key is missing
        data, group = (
            data.drop(columns="key", errors="ignore"),
            methodcaller("groupby", np.arange(len(data)) % 3),
        )
    call = methodcaller(name, **some(random, skipna=BOTH))
    compare(data, lambda each: call(group(each)))


@seeded
def test_cumcount(native_only, random):
    data, group = grouping(random, series_or_frame(random, PLAIN))
    ascending = pick(random, BOTH)
    compare(data, lambda each: group(each).cumcount(ascending))


@pytest.fixture
def table():
    times = pd.to_datetime([3, 1, 50, 2, 51, 0], unit="h")
    columns = {"k": [1, nan, 1, 2, 2, 1], "x": [5, 6, nan, 8, 1, 2], "word": [*"abcdef"]}
    table = pd.DataFrame(columns | {"n": np.arange(95, 101, dtype="int8")}, times)
    table.attrs = {"kept": True}
    return table


ON_KERNELS = {
    "numeric_only": lambda t: t.groupby("k").cummax(numeric_only=True),
    "transform": lambda t: t.groupby("k")[["x", "n"]].transform("cumsum", skipna=False),
    "agg": lambda t: t.groupby("k")["x"].agg("cummin"),
    "two keys": lambda t: t.groupby(["k", "word"], dropna=False).cumsum(),
    "integers that outgrow their dtype": lambda t: t.groupby(np.zeros(6))["n"].cumsum(),
    "bins of unsorted times": lambda t: t.groupby(pd.Grouper(freq="D"))["x"].cumsum(),
    "a column of a resampler": lambda t: t.resample("D")["x"].cumsum(),
    "counts in bins": lambda t: t.groupby(pd.Grouper(freq="D")).cumcount(),
}


@pytest.mark.parametrize("case", ON_KERNELS)
def test_on_kernels(case, table, native_only):
    assert_same(ON_KERNELS[case](table.nr), ON_KERNELS[case](table))


def test_what_has_its_own_rules_goes_to_pandas(table, fallbacks):
    compare(table.x.astype("float16") / 3, lambda x: x.groupby(table.k).cumsum())
    compare(pd.Series(np.array([2**62, 1], "m8[ns]")), lambda x: x.groupby(np.zeros(2)).cumsum())
    assert len(fallbacks()) == 2


def test_errors_are_those_of_pandas(table):
    assert_same_error(lambda t: t.groupby("k").cumsum(), table)
    assert_same_error(lambda t: t.groupby("k")["x"].cumsum(scale=2), table)
    assert_same_error(lambda t: t.groupby(table.k).cumsum(), table.index.to_series())


def test_with_a_missing_key_products_do_not_wrap_and_nullable_integers_stay_exact(native_only):
    keys = np.array([1, nan, 1, 2])
    found = pd.Series([2**40] * 4).nr.groupby(keys).cumprod()
    assert_same(found, pd.Series([2.0**40, nan, 2.0**80, 2.0**40]))
    found = pd.Series([2**60, 1, 1, 3], dtype="Int64").nr.groupby(keys).cumsum()
    assert found.tolist() == [2**60, pd.NA, 2**60 + 1, 3]


def test_nat_is_a_gap_even_if_a_key_is_missing(native_only):
    durations = pd.Series(np.array([5, "NaT", 3, 1], "m8[s]"))
    found = durations.nr.groupby(np.array([0, 0, 0, nan])).cumsum()
    assert_same(found, pd.Series(np.array([5, "NaT", 8, "NaT"], "m8[s]")))


def test_an_infinite_total_stays_infinite(native_only):
    found = pd.Series([1, 10, inf, 20, 2, -inf, 3, 30]).nr.groupby(np.arange(8) % 2).cumsum()
    assert found.tolist() == [1, 10, inf, 30, inf, -inf, inf, -inf]
