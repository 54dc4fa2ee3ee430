"""Arrow's columns, and dates with a time zone, give what pandas gives, and by a kernel."""

import subprocess
import sys
import tracemalloc
from functools import partial
from operator import methodcaller

import numpy as np
import pytest
from support.arrays import pick

pd = pytest.importorskip("pandas", "3")
pa = pytest.importorskip("pyarrow")

from support.containers.frames import (  # noqa: E402
    assert_same,
    column,
    compare,
    frame,
    seeded,
    series_or_frame,
    some,
)

import ndreduce as nr  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:assert_index_equal will check the 'freq'")

FLOATS = ["double[pyarrow]", "float[pyarrow]"]
NUMBERS = [*FLOATS, "int64[pyarrow]", "int32[pyarrow]", "uint16[pyarrow]"]
BOOLEANS = ["bool[pyarrow]"]
DATES = [
    "datetime64[ms, America/New_York]",
    "datetime64[ns, UTC]",
    "timestamp[us][pyarrow]",
    "timestamp[s, tz=Asia/Tokyo][pyarrow]",
    "duration[ms][pyarrow]",
]
OF_ANY = ["count", "min", "max", "mean", "median", "idxmin", "idxmax"]
OF_NUMBERS = ["sum", "prod", "var", "std", "sem", "skew", "kurt", "any", "all"]


def dtypes_for(random, name):
    families = [NUMBERS, [*NUMBERS, "float64", "int8"]]
    families += [BOOLEANS] if name in ("count", "sum", "mean", "min", "max", "any", "all") else []
    families += [] if name in OF_NUMBERS else [[pick(random, DATES)]] * 2
    return pick(random, families)


def arrow(values, kind=None, **options):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values, kind, **options)))


@pytest.mark.parametrize("name", OF_ANY + OF_NUMBERS)
@seeded
def test_reductions(name, native_only, random):
    shapes = name in ("skew", "kurt")  # too few values go to pandas
    rows = {"rows": 40, "gaps": 0.2} if shapes else {"rows": 5} if name == "prod" else {}
    data = series_or_frame(random, dtypes_for(random, name), **rows)
    options = some(random, axis=[0, 1]) if data.ndim == 2 else {}
    options |= some(random, min_count=[1, 3]) if name in ("sum", "prod") else {}
    compare(data, methodcaller(name, **options))


@pytest.mark.parametrize("name", [*OF_ANY, *OF_NUMBERS, "first", "last"])
@seeded
def test_groups(name, native_only, random):
    data = series_or_frame(random, dtypes_for(random, name), rows=5 if name == "prod" else None)
    key = random.integers(4, size=len(data))
    compare(data, lambda each: getattr(each.groupby(key), name)())


SEVERAL = {
    "agg": lambda x, key: x.agg(["min", "mean", "count"]),
    "describe": lambda x, key: x.describe(include="all"),
    "agg of groups": lambda x, key: x.groupby(key).agg(["max", "mean", "first", "size"]),
    "transform": lambda x, key: x.groupby(key).transform("max"),
}


@pytest.mark.parametrize("case", SEVERAL)
@seeded
def test_several_statistics(case, native_only, random):
    dtypes = pick(random, [NUMBERS, [pick(random, DATES[:-1])]])  # durations have a rounded std
    data = frame(random, dtypes)
    compare(data, partial(SEVERAL[case], key=random.integers(4, size=len(data))))


@pytest.mark.parametrize("grouped", [False, True])
@seeded
def test_quantiles(grouped, native_only, random):
    data = series_or_frame(random, pick(random, [NUMBERS, [pick(random, DATES)]]))
    key, q = random.integers(3, size=len(data)), pick(random, [0.5, 1, [0.75, 0.0, 0.375]])
    how = pick(random, ["linear", "lower", "higher", "midpoint"])
    compare(data, lambda x: (x.groupby(key) if grouped else x).quantile(q, interpolation=how))


@pytest.mark.parametrize("name", ["cumsum", "cumprod", "cummin", "cummax"])
@seeded
def test_cumulative(name, native_only, random):
    dtypes = dtypes_for(random, name.removeprefix("cum"))
    dtypes = NUMBERS[:4] if dtypes is BOOLEANS or name == "cumprod" else dtypes
    data = series_or_frame(random, dtypes, rows=5)
    compare(data, methodcaller(name, **some(random, skipna=[False, True])))


WINDOWS_AND_PAIRS = {
    "rolling mean": lambda x: x.rolling(4, 2).mean(),
    "rolling median": lambda x: x.rolling(3, 1, True).median(),
    "rolling count": lambda x: x.rolling(3).count(),
    "ewm": lambda x: x.ewm(span=5).mean(),
    "cov": lambda x: x.cov(),
    "corr": lambda x: x.corr(),
}


@pytest.mark.parametrize("case", WINDOWS_AND_PAIRS)
@seeded
def test_windows_and_pairs(case, native_only, random):
    compare(frame(random, NUMBERS + BOOLEANS, rows=12), WINDOWS_AND_PAIRS[case], 1e-7)


@pytest.mark.parametrize("dtype", ["double[pyarrow]", "int32[pyarrow]", *BOOLEANS, DATES[0]])
def test_long_columns(dtype, native_only):
    random = np.random.default_rng(0)
    data, key = column(random, 300_001, dtype, 0.1), random.integers(50, size=300_001)
    compare(data, methodcaller("max"))
    compare(data, methodcaller("count"))
    compare(data, lambda each: each.groupby(key).last())


@pytest.mark.parametrize("hidden", [np.nan, np.inf, 2**62])
def test_what_a_null_hides_has_no_effect(hidden, native_only):
    values = np.array([1, hidden, 4, 2, hidden, 8])
    data = arrow(values, mask=np.arange(6) % 3 == 1)
    assert np.frombuffer(pa.array(data).buffers()[1], values.dtype)[1] not in (0, 1)
    for name in "sum", "var", "median", "max", "cumsum", "cumprod", "idxmax":
        compare(data, methodcaller(name))
    compare(data, lambda each: each.rolling(2, 1).sum())
    np.testing.assert_array_equal(nr.nanmean(data), 3.75, strict=True)
    assert nr.move_max(data, 1).equals(pd.Series([1, np.nan, 4, 2, np.nan, 8]))


WITH_NAN = arrow([1.0, np.nan, None, 4.0])
LEFT_TO_PANDAS = {
    "NaN as a value": (WITH_NAN, methodcaller("sum")),
    "NaN in a row": (pd.DataFrame({"a": WITH_NAN, "b": np.ones(4)}), methodcaller("count", axis=1)),
    "an infinity": (arrow([np.inf, -np.inf, None]), methodcaller("cumsum")),
    "the skew of equal values": (arrow([2.0] * 5), methodcaller("skew")),
    "days": (arrow([3, 1, None], pa.date32()), lambda x: x.cummax()),
    "decimals": (arrow([3, 1, None], pa.decimal128(5, 2)), methodcaller("sum")),
    "text": (arrow(["b", "a"]), methodcaller("min")),
    "booleans of two kinds": (
        pd.DataFrame({"a": arrow([True]), "b": pd.array([True], "boolean")}),
        methodcaller("any"),
    ),
}


@pytest.mark.parametrize("case", LEFT_TO_PANDAS)
def test_what_has_its_own_rules_goes_to_pandas(case, fallbacks):
    data, call = LEFT_TO_PANDAS[case]
    assert_same(call(data.nr), call(data))
    assert len(fallbacks()) == 1


@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_running_integers_do_not_wrap(name):
    with pytest.raises(pa.ArrowInvalid, match="overflow"):
        getattr(arrow([2**62, None, 2**62]).nr, name)()
    expected = getattr(arrow([100, None, 100]), name)()
    assert_same(getattr(arrow([100, None, 100], pa.int8()).nr, name)(), expected)


def test_dates_with_and_without_a_zone_do_not_meet():
    days = pd.date_range("2020", periods=3)
    with pytest.raises(TypeError):
        pd.DataFrame({"a": days, "b": days.tz_localize("Asia/Tokyo")}).nr.idxmax(axis=1)


def test_the_plain_functions_never_drop_a_zone():
    dates = pd.Series(pd.date_range("2020", periods=3, tz="Asia/Tokyo"), name="when")
    for data in dates, dates.to_frame(), dates.astype(DATES[3]):
        with pytest.raises(TypeError, match="column 'when'"):
            nr.describe(data, 0, stats="max")
    assert str(nr.max(dates)) == str(dates.max())


def test_only_numpys_booleans_are_bool_only(native_only):
    data = pd.DataFrame({"a": arrow([True]), "b": pd.array([True], "boolean"), "c": [False]})
    compare(data, methodcaller("any", bool_only=True))


def test_a_statistic_that_pandas_lacks_is_in_arrow_too(native_only):
    data = arrow([3, None, 4]).to_frame()
    assert_same(data.nr.norm(), pd.Series([5.0], dtype="double[pyarrow]"))


@pytest.mark.parametrize("kind", ["whole", "nulls", "zone"])
def test_no_copy(kind, native_only):
    values = np.arange(500_000)
    data = {
        "whole": lambda: arrow(values / 2),
        "nulls": lambda: arrow(values / 2, mask=values % 7 == 0),
        "zone": lambda: pd.Series(pd.to_datetime(values, utc=True)),
    }[kind]().iloc[3:]
    data.nr.max()
    pool = pa.proxy_memory_pool(usual := pa.default_memory_pool())
    pa.set_memory_pool(pool)
    tracemalloc.start()
    try:
        assert data.nr.max() == data.iloc[-1]
        peak = tracemalloc.get_traced_memory()[1] + pool.max_memory()
    finally:
        tracemalloc.stop()
        pa.set_memory_pool(usual)
    assert peak < values.nbytes / 2


def test_pyarrow_is_not_needed():
    code = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd, ndreduce.pandas
days = pd.date_range("2020", periods=2, tz="UTC")
data = pd.DataFrame({"n": pd.array([1, None]), "when": days})
assert data.nr.groupby(days.year).max().equals(data.groupby(days.year).max())
"""
    subprocess.run([sys.executable, "-c", code], check=True)


INTERLEAVED = {
    "quantile": lambda each: each.quantile([0.2, 0.5]),
    "one quantile": lambda each: each.quantile(0.3),
    "idxmax": lambda each: each.idxmax(),
    "rows": lambda each: each.mean(axis=1),
    "cumsum": lambda each: each.cumsum(),
    "windows": lambda each: each.rolling(3).max(),
    "groups": lambda each: each.groupby(np.arange(12) % 3).quantile([0.2, 0.5]),
}


@pytest.mark.parametrize("case", INTERLEAVED)
@pytest.mark.parametrize("others", [["int8", "uint16"], ["Float64", "Int64"]])
def test_many_interleaved_dtypes_keep_their_places(others, case, native_only):
    random = np.random.default_rng(0)
    dtypes = dict(enumerate(["float64", "int64", "float32", *others] * 4))
    data = pd.DataFrame(random.permutation(240).reshape(12, 20) // 2).astype(dtypes)
    compare(data, INTERLEAVED[case])
