"""agg, transform, describe and their kin give what pandas' own give, and by kernels."""

from operator import methodcaller

import numpy as np
import pytest
from support.arrays import pick

pd = pytest.importorskip("pandas", "3")  # pandas 2 has more faults of its own

from support.containers.frames import (  # noqa: E402
    BOTH,
    FLOATS,
    NULLABLE,
    PLAIN,
    TIMES,
    assert_same,
    assert_same_error,
    column,
    compare,
    frame,
    grouping,
    seeded,
    series_or_frame,
    some,
)

from ndreduce.pandas._statistics.slices import Slices  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:assert_index_equal will check the 'freq'")

NUMBERS = PLAIN[:-1] + NULLABLE[:-1]
DATES = TIMES[:2]  # the spread of durations may differ by a tick
OF_DATES = ["count", "min", "max", "mean", "median"]
OF_NUMBERS = [*OF_DATES, "sum", "var", "std", "sem", "skew", "kurt", "any", "all"]
OF_GROUPS = ["first", "last", "size"]
PERCENTILES = [[0.125, 0.75], [1, 0, 1 / 32], np.array([0.5]), []]  # which dates hold exactly


def family(random, *more):
    """Some dtypes, and the statistics that they all have."""
    if random.random() < 0.2:
        return [*FLOATS, *TIMES], [*OF_DATES, *more]
    return pick(random, [FLOATS, PLAIN, NUMBERS, NULLABLE]), [*OF_NUMBERS, *more]


def several(random, choices, repeats=False):
    count = random.integers(1, 5 if repeats else min(len(choices), 4) + 1)
    return [choices[i] for i in random.choice(len(choices), count, repeats)]


def by_column(random, columns, names):
    has_lists = random.random() < 0.5
    return {
        label: (several if has_lists and random.random() < 0.7 else pick)(random, names)
        for label in several(random, columns)
    }


def columns_of(groups):
    return groups.first().columns.drop(["key", "index"], errors="ignore").tolist()


@pytest.mark.parametrize("form", ["name", "list", "dict", "named"])
@seeded
def test_agg_of_groups(form, random, native_only):
    dtypes, names = family(random, *OF_GROUPS)
    data, group = grouping(random, (frame if form == "dict" else series_or_frame)(random, dtypes))
    if form in ("name", "list"):
        call = methodcaller("agg", (pick if form == "name" else several)(random, names))
    elif group(data).ndim == 1:
        chosen = several(random, names, repeats=True)
        call = methodcaller("aggregate", **{f"r{i}": name for i, name in enumerate(chosen)})
    elif form == "dict":
        call = methodcaller("agg", by_column(random, columns_of(group(data)), names))
    else:
        labels = several(random, columns_of(group(data)), repeats=True)
        named = {f"r{i}": (label, pick(random, names)) for i, label in enumerate(labels)}
        call = methodcaller("agg", **named | {"c0": pd.NamedAgg("c0", pick(random, names))})
    compare(data, lambda each: call(group(each)))


@seeded
def test_positions_among_other_statistics(random, native_only):
    data, group = grouping(random, series_or_frame(random, NUMBERS, gaps=0))
    compare(data, lambda each: group(each).agg(["idxmax", "max", "idxmin"]))


@pytest.mark.parametrize("names", [OF_NUMBERS, OF_GROUPS, ["min"], ["sum", "std"], ["quantile"]])
@seeded
def test_transform(names, random, native_only):
    name = pick(random, names)
    dtypes = pick(
        random, [FLOATS, NUMBERS, *[TIMES] * (name in OF_DATES), *[PLAIN] * (name != "quantile")]
    )
    data, group = grouping(random, series_or_frame(random, dtypes))
    args = [0.75] if name == "quantile" else []
    options = some(random, **{"sum": {"min_count": [2]}, "std": {"ddof": [0]}}.get(name, {}))
    compare(data, lambda each: group(each).transform(name, *args, **options))


@pytest.mark.parametrize("name", ["size", "count"])
@seeded
def test_tallies_of_any_column(name, random, native_only):
    data = frame(random, NUMBERS)
    words = pd.Series(random.choice(["a", "b", None], len(data)), data.index)
    data.isetitem(0, words.astype(pick(random, [object, "str", "string", "category"])))
    data, group = grouping(random, pick(random, [data, data.iloc[:, 0]]))
    compare(data, lambda each: getattr(group(each), name)())
    compare(data, lambda each: group(each).agg([name]))


@seeded
def test_ohlc(random, native_only):
    data, group = grouping(random, series_or_frame(random, NUMBERS))
    compare(data, lambda each: group(each).ohlc())


@pytest.mark.parametrize("dtypes", [FLOATS, NUMBERS, FLOATS + DATES])
@seeded
def test_describe_of_groups(dtypes, random, native_only):
    data, group = grouping(random, series_or_frame(random, dtypes))
    options = some(random, percentiles=PERCENTILES)
    compare(data, lambda each: group(each).describe(**options))


@pytest.mark.parametrize("name", ["cov", "corr"])
@seeded
def test_pairs_in_groups(name, random, native_only):
    data, group = grouping(random, series_or_frame(random, NUMBERS, ties=False))
    options = some(random, min_periods=[1, 3, 30])
    if name == "cov" and not data.isna().any(axis=None):
        options |= some(random, ddof=[0])
    if group(data).ndim == 1:
        other = column(random, len(data), pick(random, NUMBERS), 0.2).set_axis(data.index)
        options["other"] = (
            other.iloc[::-2] if data.index.nlevels == 1 and random.random() < 0.5 else other
        )
    compare(data, lambda each: getattr(group(each), name)(**options))


@pytest.mark.parametrize("form", ["name", "list", "dict"])
@seeded
def test_agg(form, random, native_only):
    dtypes, names = family(random)
    data = series_or_frame(random, dtypes)
    if form != "dict":
        func = (pick if form == "name" else several)(random, names)
    elif data.ndim == 1:
        func = {f"r{i}": name for i, name in enumerate(several(random, names, repeats=True))}
    else:
        func = by_column(random, data.columns, names)
    compare(data, methodcaller("agg", func))


@seeded
def test_agg_of_rows_and_of_positions(random, native_only):
    data = frame(random, PLAIN[:-1], gaps=0)
    names = [*several(random, OF_NUMBERS), *pick(random, [[], ["idxmin"], ["idxmax", "idxmin"]])]
    compare(data, methodcaller("agg", pick(random, [names, names[0]]), **some(random, axis=[1])))


@pytest.mark.parametrize("dtypes", [FLOATS, NUMBERS, NUMBERS + DATES])
@seeded
def test_describe(dtypes, random, native_only):
    data = series_or_frame(random, dtypes)
    options = some(random, percentiles=PERCENTILES)
    if data.ndim == 2:
        options |= pick(random, [{}, {"include": "all"}, {"exclude": "int8"}, {"include": [float]}])
    compare(data, methodcaller("describe", **options))


def with_keys(random, data, by_time):
    """The data with keys in it, and a function that groups it by those, or by time."""
    data = data.set_axis([f"c{i}" for i in range(data.shape[1])], axis=1)
    if by_time:
        times = pd.to_datetime(random.integers(400, size=len(data)), unit="s")
        return data.set_axis(times), methodcaller("resample", "min")
    keys = {"a": random.integers(3, size=len(data)), "b": random.choice([*"zxy"], len(data))}
    data = data.assign(**keys).astype({"b": pick(random, ["str", pd.CategoricalDtype([*"zwyx"])])})
    options = pick(random, [some(random, as_index=BOTH), some(random, sort=BOTH)])
    return data, methodcaller("groupby", ["a", "b"], **options, **some(random, observed=BOTH))


OF_TWO_KEYS = {
    "agg": [{"c0": ["max", "size", "mean"]}],
    "transform": ["min"],
    "quantile": [[0.75, 0.25]],
    **{name: [] for name in ("ohlc", "describe", "cov")},
}


@pytest.mark.parametrize("name", OF_TWO_KEYS)
@seeded
def test_several_keys_and_bins_of_time(name, random, native_only):
    by_time = hasattr(pd.api.typing.Resampler, name) and random.random() < 0.4
    data, group = with_keys(random, frame(random, NUMBERS, rows=12), by_time)
    compare(data, lambda each: getattr(group(each), name)(*OF_TWO_KEYS[name]))


@pytest.fixture
def table():
    columns = {
        "key": [1, 2, 1, 2, 1, 2],
        "x": [1.0, 4.0, np.nan, 8.0, 3.0, 5.0],
        "word": ["a", "b", None, "a", "c", "b"],
        "n": pd.array([3, None, 5, 1, 2, 2], "Int64"),
        "flag": [True, False, True, True, False, True],
    }
    data = pd.DataFrame(columns)
    data.attrs = {"unit": "m"}
    return data


def by_key(table):
    return table.groupby("key")


# Each call, and the start of the messages about what it leaves to pandas.
PARTLY_BY_PANDAS = [
    (lambda t: by_key(t).first(), ["first of ['word']"]),
    (lambda t: by_key(t).max(min_count=3), ["max of ['word']"]),
    (lambda t: by_key(t)[["x", "n"]].sum(skipna=False), ["sum of ['n']"]),
    (lambda t: by_key(t).agg(["count", "last"]), ["last of ['word']"]),
    (lambda t: by_key(t).word.agg(["nunique", "max"]), ["max of ['word']"]),
    (lambda t: by_key(t).agg(a=("word", "min"), b=("key", "size")), ["min of ['word']"]),
    (lambda t: by_key(t).transform("last"), ["last of ['word']"]),
    (lambda t: by_key(t).describe(include="all"), ["describe of ['word']", "describe of ['flag']"]),
    (lambda t: t.max(), ["max of ['word']"]),
    (lambda t: t.agg(["min", "count"]), ["agg of ['word']"]),
    (lambda t: t.agg({"word": ["nunique", "size"], "n": "sum"}), ["nunique of ['word']"]),
    (lambda t: t.describe(include="all"), ["describe of ['word']", "describe of ['flag']"]),
]


@pytest.mark.parametrize(("call", "messages"), PARTLY_BY_PANDAS)
def test_what_has_no_kernel_goes_to_pandas_alone(call, messages, table, fallbacks):
    assert_same(call(table.nr), call(table))
    assert [each.partition(" goes to")[0] for each in fallbacks()] == messages


@pytest.mark.parametrize(
    "call",
    [
        lambda t: by_key(t).agg({"absent": "sum"}),
        lambda t: by_key(t).agg(total=("absent", "sum")),
        lambda t: by_key(t).agg(total="x"),
        lambda t: by_key(t).agg({"x": "unknown"}),
        lambda t: by_key(t).agg({"x": {"total": "sum"}}),
        lambda t: by_key(t).agg({"x": "sum", "word": "mean"}),
        lambda t: by_key(t).agg(["sum", "sum"]),
        lambda t: by_key(t).agg(["sum", "p90"]),
        lambda t: by_key(t).agg("unknown"),
        lambda t: by_key(t).agg(),
        lambda t: by_key(t).x.agg({"total": "sum"}),
        lambda t: by_key(t).x.agg("mean", ddof=2),
        lambda t: by_key(t).x.transform("unknown"),
        lambda t: by_key(t).x.transform("mean", ddof=2),
        lambda t: by_key(t).mean(),
        lambda t: by_key(t).ohlc(),
        lambda t: by_key(t).corr(),
        lambda t: by_key(t).x.corr([1, 2]),
        lambda t: by_key(t).describe([2]),
        lambda t: t.agg({"absent": "sum"}),
        lambda t: t.agg(["first"]),
        lambda t: t.agg(["mean", "max"]),
        lambda t: t.x.agg({"both": ["min", "max"]}),
        lambda t: t.describe([0.5, 0.5]),
        lambda t: t.describe(include="all", exclude=int),
        lambda t: t.describe(include="datetime"),
    ],
)
def test_errors_are_those_of_pandas(call, table):
    assert_same_error(call, table)


LARGE = [
    lambda t, rows: t.describe(),
    lambda t, rows: t.agg(["sum", "median"]),
    lambda t, rows: t.std(),
    lambda t, rows: t.groupby(rows % 3).agg(["mean", "first", "std", "median"]),
    lambda t, rows: t.groupby(rows % 3).cov(),
    lambda t, rows: t.groupby(rows % 50).corr(min_periods=5),
    lambda t, rows: t.groupby(rows // 7).transform("max"),
]


@pytest.mark.parametrize("shape", [(300, 20), (70_001, 4)])
@pytest.mark.parametrize("call", LARGE)
def test_wide_and_long_frames(call, shape, native_only):
    random, (rows, width) = np.random.default_rng(0), shape
    dtypes = ["float64", "float64", "int8", "Float64"] * (width // 4)
    data = pd.DataFrame({i: column(random, rows, x, 0.1) for i, x in enumerate(dtypes)})
    compare(data, lambda each: call(each, np.arange(rows)))


def test_a_quantile_of_nullable_integers_is_not_rounded(table, fallbacks):
    compare(table[["key", "n"]].iloc[2:], methodcaller("agg", ["min", "quantile"]))
    assert len(fallbacks()) == 2


def test_no_statistics(table):
    for call in methodcaller("agg", {}), methodcaller("agg", []):
        compare(table.x, call)
        compare(table, call)


def test_each_block_is_read_once(table, monkeypatch, native_only):
    describe, reads = Slices.describe, []

    def counted(self, *rows):
        reads.append(self.block.numbers.shape)
        return describe(self, *rows)

    monkeypatch.setattr(Slices, "describe", counted)
    numbers = table[["key", "x"]].assign(y=0.5).nr.groupby("key")
    numbers.agg(["mean", "skew", "median", "max"])
    numbers.describe()
    assert reads == [(6, 2)] * 2


def test_each_float32_mean_has_its_own_dtype(native_only):
    """With sorted keys, pandas widens those of the columns that have no gap."""
    data = pd.DataFrame({"full": [1, 2, 3, 4], "gappy": [1, None, 3, 4]}, dtype="float32")
    compare(data, lambda each: each.groupby(np.array([0, 0, 1, 1])).agg(["mean"]))


def test_repeated_results_share_no_memory(table, native_only):
    result = by_key(table.nr).agg(
        a=("x", "sum"), b=("x", "sum"), c=("x", "size"), d=("key", "size")
    )
    result.loc[1, ["a", "c"]] = -1
    assert result.loc[1].tolist() == [-1, 4, -1, 3]


def test_a_description_keeps_each_group_beside_its_keys(native_only):
    """pandas reorders the results here, but not the keys."""
    data = pd.DataFrame({"a": [1, 2, 1], "b": [1, 1, 2], "x": [1.0, 2.0, 3.0]})
    result = data.nr.groupby(["a", "b"], sort=False, as_index=False).x.describe()
    assert result[["a", "b", "max"]].to_numpy().tolist() == data.to_numpy().tolist()


def test_a_row_that_pandas_lacks_may_be_named(table, native_only):
    expected = pd.concat({"mad": by_key(table.nr).x.mad(), "sum": by_key(table).x.sum()}, axis=1)
    pd.testing.assert_frame_equal(by_key(table.nr).x.agg(["mad", "sum"]), expected)
    assert table[["x"]].nr.agg(["mad", "max"]).x.tolist() == [1, 8]


@pytest.mark.parametrize("index", [None, [3, 6, 9]])
def test_positions_beside_unsigned_nullable_results(index, native_only):
    data = pd.DataFrame({"x": [1, None, 0]}, index, dtype="UInt8")
    compare(data, lambda each: each.agg(["idxmax", "min"]))


@pytest.mark.parametrize("func", [["mean", "max"], ["sum"], {"a": "mean"}, {"a": ["min", "max"]}])
def test_several_statistics_of_bins_keep_attrs_as_in_pandas(func):
    frame = pd.DataFrame({"a": np.arange(6.0), "b": 1}, pd.date_range("2020", periods=6, freq="s"))
    frame.attrs = {"unit": "m"}
    for data in [frame] if isinstance(func, dict) else [frame, frame["a"]]:
        found, expected = (each.resample("2s").agg(func) for each in (data.nr, data))
        pd.testing.assert_frame_equal(found, expected)
        assert found.attrs == expected.attrs
