"""The accessors' `rank`, against pandas and xarray."""

from operator import methodcaller

import numpy as np
import pytest

pd = pytest.importorskip("pandas", "3")
xr = pytest.importorskip("xarray")

from support.containers.frames import (  # noqa: E402
    BOTH,
    NULLABLE,
    PLAIN,
    TIMES,
    assert_same_error,
    compare,
    grouping,
    seeded,
    series_or_frame,
    some,
)

import ndreduce.pandas  # noqa: E402
import ndreduce.xarray  # noqa: E402, F401

ARROW = ["double[pyarrow]", "float[pyarrow]", "int64[pyarrow]", "uint8[pyarrow]", "bool[pyarrow]"]
DTYPES = {"plain": PLAIN, "nullable": NULLABLE, "arrow": ARROW, "times": TIMES}
OPTIONS = {
    "method": ["average", "min", "max", "dense", "first"],
    "na_option": ["keep", "top", "bottom"],
    "ascending": BOTH,
    "pct": BOTH,
}


@pytest.mark.parametrize("kind", DTYPES)
@seeded
def test_columns(kind, native_only, random):
    compare(series_or_frame(random, DTYPES[kind]), methodcaller("rank", **some(random, **OPTIONS)))


@pytest.mark.parametrize("dtypes", [["f8", "f4", "i2"], ["Int64", "Float64"], ["M8[ns]"]])
@seeded
def test_rows(dtypes, native_only, random):
    data = pd.DataFrame(series_or_frame(random, dtypes))
    compare(data, methodcaller("rank", axis=1, **some(random, **OPTIONS)))


@pytest.mark.parametrize("kind", DTYPES)
@seeded
def test_groups(kind, native_only, random):
    data, group = grouping(random, series_or_frame(random, DTYPES[kind]))
    if kind == "times" and group(data).ngroup().isna().any():  # pandas then takes NaT for a value
        data = data.drop(columns="key", errors="ignore")
        group = methodcaller("groupby", np.arange(len(data)) % 3)
    options = some(random, **OPTIONS)
    compare(data, lambda each: group(each).rank(**options))
    compare(data, lambda each: group(each).transform("rank", **options))


@pytest.mark.parametrize("method", OPTIONS["method"])
@pytest.mark.parametrize("na_option", OPTIONS["na_option"])
def test_a_column_that_is_dealt_into_piles(method, na_option, native_only):
    random = np.random.default_rng(0)
    values = pd.Series(random.normal(size=140_000).round(4)).mask(random.random(140_000) < 0.2)
    flag = len(method + na_option) % 2 == 0
    compare(values, methodcaller("rank", 0, method, na_option=na_option, ascending=flag, pct=True))


def test_what_pandas_does_itself():
    frame = pd.DataFrame({"word": [*"bca"], "x": [2.0, 1.0, 3.0]})
    compare(frame, methodcaller("rank"))
    compare(frame, methodcaller("rank", numeric_only=True))
    wide = pd.DataFrame({"id": pd.array([2**60 + 1]), "x": [2.0**60]})
    compare(wide, methodcaller("rank", axis=1))
    for options in ({"method": "ordinal"}, {"na_option": "last"}, {"axis": 2}):
        assert_same_error(methodcaller("rank", **options), frame[["x"]])


@pytest.mark.parametrize("chunks", [None, 3])
@pytest.mark.parametrize("pct", BOTH)
def test_xarray(chunks, pct, native_only):
    pytest.importorskip("bottleneck")
    values = np.random.default_rng(0).integers(0, 5, (7, 8))
    variables = {
        "whole": (("t", "x"), values, {"units": "K", "note": "kept"}),
        "gappy": (("x", "t"), np.where(values > 0, values, np.nan).astype("f4").T),
        "other": ("x", values[0]),
    }
    data = xr.Dataset(variables, {"t": range(7), "place": ("x", values[1])}, {"title": "kept"})
    expected = data.rank("t", pct=pct)
    expected["whole"].attrs = {"note": "kept"}
    given = data.chunk(chunks) if chunks else data
    found = given.nr.rank("t", pct=pct)
    assert bool(found.chunks) == bool(chunks)
    xr.testing.assert_identical(found, expected)
    xr.testing.assert_identical(given["gappy"].nr.rank("t", pct=pct), expected["gappy"])
