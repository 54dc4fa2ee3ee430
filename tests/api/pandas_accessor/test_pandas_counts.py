"""nunique, mode, nlargest and nsmallest through `.nr`, against pandas' own."""

from functools import partial
from operator import methodcaller

import numpy as np
import pandas as pd
import pytest
from support.arrays import pick
from support.containers.frames import (
    BOTH,
    NULLABLE,
    PLAIN,
    TIMES,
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

from ndreduce.pandas._lines.modes import LONGEST_SORTED
from ndreduce.pandas._version import IS_PANDAS_2

DTYPES = [*PLAIN, *NULLABLE, *TIMES, "datetime64[ns, UTC]"]
NUMBERS = [each for each in PLAIN if each != "bool"]
KEEPS = ["first", "last", "all"]
ENDS = ["nlargest", "nsmallest"]
stable = pytest.mark.skipif(IS_PANDAS_2, reason="its sort of all the rows leaves ties in any order")
briefly = partial(seeded, fraction=3)


@briefly
def test_nunique(native_only, random):
    data = series_or_frame(random, DTYPES)
    compare(data, methodcaller("nunique", **some(random, dropna=BOTH)))
    compare(data, methodcaller("agg", ["nunique", "count"]))
    compare(frame(random, PLAIN), methodcaller("nunique", 1, pick(random, BOTH)))


@pytest.mark.skipif(IS_PANDAS_2, reason="it can lose the order of a key's categories")
@briefly
def test_nunique_of_groups(random):
    data = series_or_frame(random, DTYPES)
    if data.ndim == 1 and random.random() < 0.6:
        data = key_values(random, len(data)).set_axis(data.index)
    data, group = grouping(random, data)
    dropna = some(random, dropna=BOTH)
    compare(data, lambda x: group(x).nunique(**dropna))
    compare(data, lambda x: group(x).transform("nunique", **dropna))
    compare(data, lambda x: group(x).agg(["nunique", "count"]))


@pytest.mark.skipif(IS_PANDAS_2, reason="it has no such method")
@pytest.mark.parametrize("min_periods", [0, 2, None])
def test_nunique_of_windows(native_only, min_periods):
    data = frame(np.random.default_rng(0), ["float64"], rows=60, gaps=0.4)
    compare(data, lambda x: x.rolling(4, min_periods).nunique())
    compare(data, lambda x: x.rolling(4, min_periods).agg(["nunique", "max"]))


@briefly
def test_mode(random):
    dropna = some(random, dropna=BOTH)
    compare(series_or_frame(random, DTYPES), methodcaller("mode", **dropna))
    compare(frame(random, NUMBERS), methodcaller("mode", axis=1, **dropna))


@pytest.mark.parametrize("dtype", ["float32", "int64", "bool", "Int8", "M8[s]", "str", "category"])
@pytest.mark.parametrize("gaps", [0, 0.5, 1])
def test_mode_of_long_columns(native_only, dtype, gaps):
    random, rows = np.random.default_rng(0), LONGEST_SORTED // 2 + 1
    half = column(random, rows, "float64" if dtype in ("str", "category") else dtype, gaps)
    ties = half.drop_duplicates().repeat(2 * rows // half.nunique(False) + 1)
    for values in (half.repeat(2), ties):
        data = values.astype(dtype).where(values.notna()).reset_index(drop=True)
        if data.dtype != object:
            for dropna in BOTH:
                compare(data, methodcaller("mode", dropna))
                compare(pd.DataFrame({"a": data, "b": 1}), methodcaller("mode", dropna=dropna))


def test_groups_have_the_smallest_mode_and_agg_of_a_frame_has_pandas_own():
    data = pd.DataFrame({"key": [0, 0, 1, 1, 1], "x": [5, 4, 7, 9, 9]})
    assert data.nr.groupby("key")["x"].mode().tolist() == [4, 9]
    assert data.nr.groupby("key")["x"].transform("mode").tolist() == [4, 4, 9, 9, 9]
    compare(data, methodcaller("agg", ["mode"]))


@stable
@briefly
def test_largest(native_only, random):
    data = frame(random, DTYPES)
    name, n, keep = pick(random, ENDS), pick(random, [1, 3, 11, 50]), pick(random, KEEPS)
    compare(data.iloc[:, 0], methodcaller(name, n, keep))
    compare(data, methodcaller(name, n, data.columns[0], keep))
    compare(data.set_axis([*data.index]), methodcaller(name, n, [*data.columns[1::-1]], keep))


@stable
@briefly
def test_largest_of_groups(random):
    data = frame(random, DTYPES).iloc[:, 0]
    data, group = grouping(random, data.set_axis([*data.index]))  # which has no frequency
    fails = any(key is pd.NA for key, _ in group(data))  # pandas cannot compare such names
    for keep in [] if fails else KEEPS:
        call = methodcaller(pick(random, ENDS), pick(random, [1, 2, 5]), keep)
        compare(data, lambda x, call=call: call(group(x)))


@stable
@pytest.mark.parametrize("group_keys", BOTH)
@pytest.mark.parametrize("step", [1, -1])
def test_largest_under_several_keys_and_bins(group_keys, step):
    random = np.random.default_rng(0)
    days = pd.date_range("2020", periods=90)[::step]
    data = pd.DataFrame(random.integers(3, size=(90, 3)), days, [*"abx"])
    for by in (["a", "b"], pd.Grouper(freq="W")):
        compare(data, lambda x, by=by: x.groupby(by, group_keys=group_keys)["x"].nlargest(2))
    compare(data, lambda x: x.resample("W", group_keys=group_keys)["x"].nlargest(2))


def test_groups_of_numbers_and_text_run_on_kernels(native_only):
    data = pd.DataFrame({"key": [0, 1, 0, 0], "x": [2.0, 1, 2, 3], "word": [*"abab"]})
    compare(data, lambda x: x.groupby("key").nunique())
    compare(data, lambda x: x.groupby("key")["x"].nsmallest(1, "all"))
    compare(data[["key", "x"]], methodcaller("mode"))


@pytest.mark.parametrize(
    "call",
    [
        methodcaller("nlargest", 2, "x", "middle"),
        methodcaller("nlargest", 2, ["x", "word"]),
        methodcaller("nsmallest", 2, "word"),
        methodcaller("nsmallest", 2, "absent"),
        methodcaller("nunique", None),
        methodcaller("mode", 2),
    ],
)
def test_errors_are_pandas_own(call):
    assert_same_error(call, pd.DataFrame({"x": [2.0, 1, 2], "word": [*"aba"]}))


def test_mode_of_a_frame_that_allows_no_duplicate_labels():
    data = pd.DataFrame({"a": [1, 1], "b": [2, 2], "word": "x"})
    found = data.set_flags(allows_duplicate_labels=False).nr.mode()
    assert found.to_dict("list") == {"a": [1], "b": [2], "word": ["x"]}


def test_nan_and_na_are_two_values_in_a_row_of_objects():
    data = pd.DataFrame({"a": pd.array([None], "boolean"), "b": [np.nan], "c": [2]})
    assert data.nr.nunique(axis=1, dropna=False).tolist() == [3]
