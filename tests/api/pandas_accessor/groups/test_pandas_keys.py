"""`.nr.groupby` and `.nr.resample` find the groups and the labels that pandas finds."""

import pickle
from functools import partial
from operator import methodcaller

import numpy as np
import pytest

pd = pytest.importorskip("pandas", "3")  # pandas 2 has more faults of its own

from support.containers.frames import (  # noqa: E402
    NULLABLE,
    PLAIN,
    assert_same,
    assert_same_error,
    column,
    compare,
    pick,
    seeded,
    some,
)

BOTH = [False, True]
NO_FREQ = {"check_freq": False} if "check_freq" in pd.testing.assert_index_equal.__doc__ else {}
ZONES = [None, None, "UTC", "Europe/Oslo", "America/Sao_Paulo", "Asia/Kathmandu"]
# For each rule, about the seconds in a bin.
RULES = {"250ms": 1, "7s": 7, "min": 60, "17min": 1000, "5h": 18_000, "D": 10**5, "3D": 3 * 10**5}
CALENDAR = {"B": 10**5, "W": 6 * 10**5, "2W-WED": 10**6, "SMS": 10**6, "QE": 10**7, "YS": 3 * 10**7}
CALENDAR |= dict.fromkeys(["ME", "MS", "2MS", "2ME", "BME"], 3 * 10**6)

try:
    import pyarrow as pa
except ImportError:
    pa = None


often = partial(seeded, fraction=2)


def check(data, call):
    """With the levels of a MultiIndex, whose labels need not all be in use."""
    found, expected = call(data.nr), call(data)
    assert_same(found, expected)
    levels = (getattr(each.index, "levels", []) for each in (found, expected))
    for mine, theirs in zip(*levels, strict=True):
        pd.testing.assert_index_equal(mine, theirs, exact="equiv", **NO_FREQ)


def key_values(random, rows, for_index=False):
    numbers = pd.Series(random.integers(4, size=rows))
    numbers = numbers.sort_values(ignore_index=True) if random.random() < 0.3 else numbers
    present = (random.random(rows) < pick(random, [0.8, 1])) | (np.arange(rows) == rows // 2)
    words = numbers.map(dict(enumerate(["d", "", "çà", "a longer word"]))).where(present)
    dates = pd.to_datetime(numbers.where(present), unit="D")
    categories = ["çà", "x", "a longer word", "", "d"]
    choices = [
        lambda: numbers * pick(random, [1, -7, 2**60]),
        lambda: numbers.astype("uint8"),
        lambda: numbers > 1,
        lambda: (numbers.where(present) / 2).astype(pick(random, ["f8", "f4", "Float64"])),
        lambda: numbers.astype("Int16").where(present),
        lambda: (numbers > 1).astype("boolean").where(present),
        lambda: numbers.astype(object),
        lambda: dates,
        lambda: dates.dt.tz_localize("Asia/Tokyo"),
        lambda: dates.dt.to_period("D"),
        lambda: dates - pd.Timestamp(0),
        lambda: words,
        lambda: words.astype(pick(random, [object, "string", "string[python]"])),
        lambda: words.astype(pd.StringDtype("python", np.nan)),
        *[lambda: words.astype(pd.CategoricalDtype(categories, pick(random, BOTH)))] * 5,
    ]
    if pa:
        coded = pa.array(words).dictionary_encode()
        choices += [
            lambda: words.astype(pd.ArrowDtype(pa.string())),
            lambda: pd.concat([words[:1], words[1:]]),  # in two chunks
            lambda: numbers.astype("int32[pyarrow]").where(present),
            lambda: dates.astype("timestamp[s][pyarrow]"),
        ]
        choices += [] if for_index else [lambda: pd.Series(pd.arrays.ArrowExtensionArray(coded))]
    return pick(random, choices)()


def table(random, rows):
    values = {"x": random.integers(-8, 8, rows) / 4, "n": random.integers(100, size=rows)}
    data = pd.DataFrame(values)
    data["x"] = data["x"].mask(random.random(rows) < 0.1)
    data.attrs = {"unit": "m"}
    return data


def as_array(key):
    return key.to_numpy() if isinstance(key.dtype, np.dtype) else key.array


def with_keys(random, data, count):
    """The data, which may hold some of the keys, and what to group it by."""
    ways = ["column", "column", "level", "level", "series", "array", "index", "list", "function"]
    ways = {f"k{i}": pick(random, ways) for i in range(count)}
    keys = {k: key_values(random, len(data), ways[k] == "level").rename(k) for k in ways}
    if levels := [keys[name] for name in keys if ways[name] == "level"]:
        data = data.set_axis(pd.MultiIndex.from_arrays([data.index, *levels]))
    by = []
    for name, key in keys.items():
        key, way = key.set_axis(data.index), ways[name]
        groupers = (
            []
            if key.dtype == "category"
            else [pd.Grouper(**{"key" if way == "column" else "level": name})]
        )
        if way == "column":
            data[name] = key
        if way == "function":
            mapping = dict(zip(data.index, random.integers(3, size=len(data)), strict=True))
            by.append(pick(random, [mapping, mapping.get]) if not levels else key)
        elif way in ("column", "level"):
            by.append(
                pick(random, [name, name, data[name] if way == "column" else name, *groupers])
            )
        else:
            forms = {"series": key if levels else key[::-1], "array": as_array(key)}
            forms |= {
                "index": pd.Index(key),
                "list": [*random.choice([*"abc"], len(data)).tolist()],
            }
            by.append(forms[way])
    return data, by


def has_groups(data, by, options):
    return len(data.groupby(by, **options | {"observed": True}).size()) > 0


@pytest.mark.parametrize("count", [1, 2, 3])
@often
def test_keys_of_every_kind(count, random, native_only):
    data, by = with_keys(random, table(random, pick(random, [5, 12, 60])), count)
    by = by[0] if count == 1 and random.random() < 0.7 else by
    options = some(random, sort=BOTH, dropna=BOTH, observed=BOTH, as_index=BOTH)
    name, chosen = pick(random, ["sum", "first", "median"]), pick(random, [None, "x", ["n", "x"]])

    def call(each):
        groups = each.groupby(by, **options)
        return getattr(groups if chosen is None else groups[chosen], name)()

    if has_groups(data, by, options):
        check(data, call)


@often
def test_levels_by_number_and_name(random, native_only):
    rows = pick(random, [3, 40])
    keys = [key_values(random, rows, True).rename(name) for name in "abc"]
    data = table(random, rows).set_axis(pd.MultiIndex.from_arrays(keys))
    data = data.iloc[random.integers(rows // 2) :]  # which leaves labels that no row has
    level = pick(random, [0, -1, "b", ["c"], [2, "a"], ("b", 0, "c")])
    options = some(random, sort=BOTH, dropna=BOTH, observed=BOTH) | {"level": level}
    if has_groups(data, None, options):
        check(pick(random, [data, data["x"]]), lambda each: each.groupby(**options).sum())


@often
def test_pandas_goes_on_from_our_codes(random):
    data, by = with_keys(random, table(random, 30), pick(random, [1, 2]))
    options = some(random, sort=BOTH, dropna=BOTH, observed=BOTH, as_index=BOTH)
    if not has_groups(data, by, options):
        return
    ours, theirs = data.nr.groupby(by, **options), data.groupby(by, **options)
    for call in (
        lambda groups: groups["n"].agg(lambda each: each.sum()),
        lambda groups: groups["x"].shift(fill_value=0),
        lambda groups: groups.ngroup(),
        lambda groups: groups.head(1),
        lambda groups: groups["n"].value_counts(),
    ):
        try:
            expected = call(theirs)
        except (NotImplementedError, TypeError) as error:  # value_counts cannot sort some keys
            with pytest.raises(type(error)):
                call(ours)
        else:
            assert_same(call(ours), expected)


def timed(random, rows, durations=False):
    """Times, and the arguments of `resample` for them."""
    rule, seconds = pick(random, [*(RULES if durations else RULES | CALENDAR).items()])
    span = seconds * pick(random, [1, 4, 30])
    grain = pick(random, [1, 1, 3600, 86_400])  # so that times lie on the edges of bins
    ticks = random.integers(span, size=rows) // grain * grain - pick(random, [0, 0, 1])
    ticks = np.sort(ticks) if random.random() < 0.6 else ticks
    times = pd.to_timedelta(ticks, "s").as_unit(
        pick(random, ["ms", "ns", "s"][: 2 + (seconds > 1)])
    )
    if not durations:
        start = pd.Timestamp(pick(random, ["2018-10-27", "2021-03-27", "1969-12-30"]))
        times = (start.as_unit("s") + times).tz_localize("UTC").tz_convert(pick(random, ZONES))
        present = random.random(rows) < pick(
            random, [0.9, 1, 1]
        )  # for durations, see docs/reference/pandas.md
        times = times.where(present | (np.arange(rows) == 0))
    sides = ["left", "right"]
    options = some(random, label=sides) | (some(random, closed=sides) if rows % 2 else {})
    if rule in RULES and "D" not in rule and random.random() < 0.5:
        origins = ["epoch", "start", "end", "end_day", *([] if durations else [times[0]])]
        options |= some(random, origin=origins, offset=["2s", "-3h"])
    return times.rename("t"), rule, options


def with_times(random, data, times):
    """The data with the times in it, and the keywords that say where."""
    way = pick(random, ["index", "index", "on", "level"])
    if way == "on":
        return data.assign(t=times), {"on": "t"}
    index = times if way == "index" else pd.MultiIndex.from_arrays([data.index, times])
    return data.set_axis(index), {} if way == "index" else {"level": pick(random, [1, "t"])}


def fails(call, data):
    try:
        call(data)
    except (ValueError, TypeError, AssertionError, LookupError, pd.errors.SpecificationError):
        return True
    return False


NAMES = ["sum", "mean", "first", "last", "count", "max", "median", "std"]


@pytest.mark.parametrize("durations", BOTH)
@often
def test_resample(durations, random, native_only):
    rows = pick(random, [1, 6, 7, 50, 51, 40_001])
    times, rule, options = timed(random, rows, durations)
    data, place = with_times(random, table(random, rows), times)
    if "on" not in place and random.random() < 0.3:
        data = data["x"]
    name = pick(random, NAMES)
    chosen = None if data.ndim == 1 else pick(random, [None, "n", ["x"]])

    def call(each):
        bins = each.resample(rule, **options, **place)
        return getattr(bins if chosen is None else bins[chosen], name)()

    if not fails(call, data):
        check(data, call)


@often
def test_groupers_with_a_frequency(random, native_only):
    rows = pick(random, [6, 7, 50, 51])
    times, rule, options = timed(random, rows, random.random() < 0.2)
    data, place = with_times(random, table(random, rows), times)
    data["k"] = key_values(random, rows).array
    grouper = {"freq": rule, "key": place.get("on"), "level": place.get("level"), **options}
    keys = pick(random, [None, [], ["k"], ["k"]])
    others = some(random, sort=BOTH, dropna=BOTH, observed=BOTH, as_index=BOTH)
    name = pick(random, NAMES)

    def call(each):
        by = pd.Grouper(**grouper) if keys is None else [*keys, pd.Grouper(**grouper)]
        return getattr(each.groupby(by, **others)[["x", "n"]], name)()

    if not fails(call, data) and len(call(data)):
        check(data, call)


@pytest.mark.parametrize("durations", BOTH)
@often
def test_resample_within_groups(durations, random, native_only):
    rows = pick(random, [6, 7, 20, 21, 40_001])
    times, rule, options = timed(random, rows, durations)
    keys = {"a": key_values(random, rows), "b": random.integers(2, size=rows)}
    keys = {name: keys[name] for name in pick(random, ["a", "a", "ab"])}
    data, place = with_times(random, table(random, rows).assign(**keys), times)
    others, name = some(random, sort=BOTH, dropna=BOTH), pick(random, NAMES)
    early = None if "on" in place else pick(random, [None, "x", ["n", "x"]])
    late = None if early else pick(random, [None, "n", ["x"]])

    def call(each):
        groups = each.groupby([*keys], **others)
        bins = (groups if early is None else groups[early]).resample(rule, **options, **place)
        return getattr(bins if late is None else bins[late[:]], name)()

    dated = pd.Series(times.notna(), data.index).groupby([data[k] for k in keys], **others).any()
    if len(dated) and dated.all() and not fails(call, data):
        check(data, call)


CALLS = [
    *map(methodcaller, [*NAMES, "min", "var", "sem", "size", "ohlc", "quantile"]),
    methodcaller("sum", min_count=2),
    methodcaller("quantile", [0.25, 1]),
    methodcaller("agg", "max"),
    methodcaller("agg", ["mean", "last", "size"]),
    methodcaller("agg", {"y": "sum", "x": "first"}),
    methodcaller("agg", {"y": ["min", "count"]}),
    methodcaller("agg", low=("x", "min"), rows=("y", "size")),
    methodcaller("transform", "max"),
]


@pytest.mark.parametrize("way", ["alone", "in groups", "several keys"])
@often
def test_every_method_and_dtype(way, random):
    """Some of these go to pandas, in groups."""
    rows = pick(random, [6, 31])
    times, rule, options = timed(random, rows)
    dtypes = [pick(random, PLAIN + NULLABLE[:-1]) for _ in "xy"]
    values = {x: column(random, rows, dtype, 0.1) for x, dtype in zip("xy", dtypes, strict=True)}
    data = pd.DataFrame(values).assign(k=random.integers(3, size=rows))
    data, place = with_times(random, data, times.fillna(times[0]))
    data.attrs = {"unit": "m"}
    chosen, method = pick(random, [None, None, "x", ["y", "x"]]), pick(random, CALLS)

    def call(each):
        if way == "several keys":
            groups = each.groupby(["k", np.arange(rows) % 2])[chosen or ["x", "y"]]
            return method(groups)
        bins = (each if way == "alone" else each.groupby("k")).resample(rule, **options, **place)
        return method(bins if chosen is None else bins[chosen[:]])

    if not fails(call, data):
        compare(data, call)


@pytest.fixture
def trades():
    columns = {
        "k": [1, 2, 1, 2, 1, 2],
        "kind": pd.Categorical([*"aabbab"], [*"abc"]),
        "word": [*"xyxyzz"],
        "x": np.arange(6.0),
    }
    times = pd.date_range("2020", periods=6, freq="17h", name="t")
    return pd.DataFrame(columns, times).iloc[[3, 0, 5, 1, 4, 2]]


DAYS = {"freq": "D"}
LEFT_TO_PANDAS = {
    "upsampling": lambda t: t.resample("12h").ffill(),
    "a column of bins": lambda t: t.resample("D").x.shift(fill_value=0),
    "a function of bins": lambda t: t.resample("D")[["x"]].apply(len),
    "a Grouper alone": lambda t: t.groupby(pd.Grouper(**DAYS)).x.shift(fill_value=0),
    "a Grouper in a list": lambda t: t.groupby(["k", pd.Grouper(**DAYS)]).x.shift(fill_value=0),
    "a Grouper that sorts": lambda t: t.groupby(pd.Grouper(key="word", sort=True)).x.sum(),
    "a masked key": lambda t: t.groupby(np.ma.masked_equal([1, 1, 0, 2, 2, 2], 0)).x.sum(),
    "categories": lambda t: t.groupby(["kind", "k"], observed=False).value_counts(),
    "one group": lambda t: t.groupby(["k", "word"]).get_group((1, "x")),
    "a list of one key": lambda t: t.groupby(["k"]).x.apply(lambda each: each.name),
    "upsampling in groups": lambda t: t.groupby("k").resample("12h").x.ffill(),
    "an empty group": lambda t: t.groupby("kind", observed=False).x.resample("D").sum(),
    "no index of keys": lambda t: t.groupby("k", group_keys=False).x.resample("D").sum(),
}


@pytest.mark.parametrize("case", LEFT_TO_PANDAS)
def test_pandas_is_given_the_keys(case, trades, fallbacks):
    assert_same(LEFT_TO_PANDAS[case](trades.nr), LEFT_TO_PANDAS[case](trades))
    assert len(fallbacks()) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda t: t.groupby([]),
        lambda t: t.groupby(["k", "absent"]),
        lambda t: t.groupby(["k", np.arange(5)]),
        lambda t: t.groupby(["k", [1, 2]]),
        lambda t: t.groupby(level=[0, 0]),
        lambda t: t.groupby(pd.Grouper(key="absent")),
        lambda t: t.groupby(pd.Grouper(key="k", **DAYS)),
        lambda t: t.groupby(pd.Series([[1]] * 6, t.index)).x.sum(),
        lambda t: t.resample("fortnight"),
        lambda t: t.resample("D", on="absent"),
        lambda t: t.resample("D", level="absent"),
        lambda t: t.resample("D", closed="both"),
        lambda t: t.resample("h", origin=pd.Timestamp("2020", tz="UTC")),
        lambda t: t.resample("D")["absent"],
        lambda t: t.groupby("k").resample("D")["absent"],
        lambda t: t.groupby("k").x.resample("D", on="k"),
    ],
)
def test_errors_are_those_of_pandas(call, trades):
    assert_same_error(call, trades)


def test_too_many_groups_are_refused_at_once(trades, native_only):
    many = [pd.Categorical(trades.k, range(10**4))] * 5
    for call in (
        lambda: trades.nr.groupby(many, observed=False).x.sum(),
        lambda: trades.nr.groupby([*many, "word"], observed=False).x.sum(),
        lambda: trades.nr.resample("ns"),
        lambda: trades.nr.groupby("k").resample("ns"),
        lambda: trades.nr.groupby(["k", pd.Grouper(freq="ns")]),
    ):
        with pytest.raises(MemoryError, match="more than all the memory"):
            call()
    found = trades.nr.groupby(many, observed=False).x.transform("sum")
    assert_same(found, trades.groupby("k").x.transform("sum"))


def test_more_combinations_than_an_integer_can_count(native_only):
    keys = np.random.default_rng(0).integers(3000, size=(7, 5000))
    keys[1:, 2500:] = keys[1:, :2500]  # so that rows differ only in the first key
    data = pd.DataFrame(keys.T, columns=[*"abcdefg"]).assign(x=1)
    for sort in BOTH:
        check(data, lambda each, sort=sort: each.groupby([*"abcdefg"], sort=sort).sum())


@pytest.mark.skipif(not pa, reason="it needs pyarrow")
def test_arrow_nulls_that_hide_strings(native_only):
    words = pa.array(["skipped", "b", "a", "b", "", "c", "a"], pa.large_string())
    valid = pa.py_buffer(bytes([0b1011101]))
    words = pa.Array.from_buffers(words.type, 7, [valid, *words.buffers()[1:]])[1:]
    data = pd.DataFrame({"k": pd.array(words, "str"), "x": 2 ** np.arange(6)})
    assert data.nr.groupby("k", sort=False).x.sum().to_dict() == {"a": 34, "b": 4, "": 8}
    check(data, lambda each: each.groupby("k", dropna=False).sum())


@pytest.mark.skipif(not pa, reason="it needs pyarrow")
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_arrow_times(zone, trades, native_only):
    data = trades[["k", "x"]].reset_index().astype({"t": "timestamp[us][pyarrow]"})
    data["t"] = data.t.where(data.x != 2).dt.tz_localize(zone)
    check(data, lambda each: each.resample("D", on="t").first())
    check(data, lambda each: each.groupby(["k", pd.Grouper(key="t", **DAYS)]).sum())


def test_times_that_are_both_a_column_and_the_index(trades, native_only):
    data = trades[["k", "x"]].assign(t=trades.index + pd.Timedelta("5h"))
    check(data, lambda each: each.resample("D", on="t").sum())
    check(data, lambda each: each.groupby([pd.Grouper(key="t", **DAYS), "k"]).sum())


def test_where_pandas_takes_the_wrong_rows(trades, native_only):
    durations = pd.Series([1, 2, 4], pd.to_timedelta([0, None, 1], "s"))
    assert durations.nr.resample("s").sum().tolist() == [1, 4]
    found = trades.reset_index()[::-1].nr.groupby("k").resample("D", on="t").x.sum()
    assert_same(found, trades.groupby("k").x.resample("D").sum())


def test_a_time_on_the_open_edge_of_the_first_bin(native_only):
    """pandas keeps it in that bin."""
    data = pd.Series([1, 2, 4], pd.Timestamp("2020") + pd.to_timedelta([1, 2, 20], "h"))
    check(data, lambda each: each.resample("5h", origin="end_day", offset="-3h").sum())


def test_times_that_span_centuries(native_only):
    data = pd.Series([1, 2, 4], pd.DatetimeIndex(["1700", "2000", "2250"]).as_unit("ns"))
    expected = data.set_axis(data.index.as_unit("s")).resample("10000h").sum()
    assert data.nr.resample("10000h").sum().tolist() == expected.tolist()


def test_a_group_that_ends_with_a_month(native_only):
    """After its very last moment, pandas adds an empty month."""
    times = ["2020-01-05", "2020-01-31 23:59:59", "2020-01-20", "2020-03-09"]
    data = pd.Series(np.arange(4), pd.DatetimeIndex(times).as_unit("s"))
    check(data, lambda each: each.groupby(np.array([0, 0, 1, 1])).resample("ME").sum())


OPENERS = {
    "several keys": lambda t: t.groupby(["kind", "t", "word"]),
    "a Grouper": lambda t: t.groupby(["k", pd.Grouper(**DAYS)]),
    "bins": lambda t: t.resample("D"),
    "bins in groups": lambda t: t.groupby("k").resample("D"),
}


@pytest.mark.parametrize("case", OPENERS)
def test_kept_groups_have_their_keys_as_they_were(case, trades):
    data = trades.sort_index()
    theirs = OPENERS[case](data.copy())
    kept = OPENERS[case](data.nr)
    data["k"], data["word"], data["kind"] = 0, "", data["kind"].iloc[::-1].array
    for each in kept, pickle.loads(pickle.dumps(kept)), kept:
        assert_same(each["x"].sum(), theirs["x"].sum())
        assert_same(each["x"].apply(len), theirs["x"].apply(len))


CHANGES = {
    "a sort": lambda t: t.sort_values("x", ascending=False, inplace=True),
    "fewer rows": lambda t: t.drop(t.index[:2], inplace=True),
    "fewer columns": lambda t: t.drop(columns="k", inplace=True),
    "a new column": lambda t: t.insert(0, "y", 1.5),
}


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("is_one_block", BOTH)
@pytest.mark.parametrize(
    "opener", [methodcaller("resample", "D"), methodcaller("groupby", pd.Grouper(**DAYS))]
)
def test_kept_bins_see_the_changes_that_pandas_sees(opener, is_one_block, change, trades):
    data = trades[["k"]].sort_index().astype(float).assign(x=np.arange(6.0))
    data = data.copy() if is_one_block else data
    ours, theirs = opener(data.nr), opener(data)
    CHANGES[change](data)
    for method in methodcaller("max"), methodcaller("agg", lambda each: each.sum()):
        assert_same(method(ours), method(theirs))


@pytest.mark.parametrize("by", ["word", ["kind", "word"], [pd.Grouper(**DAYS), "word"], "t"])
def test_keys_are_found_once(by, trades, monkeypatch):
    expected = trades.groupby(by).x.shift(fill_value=0)

    def refuse(*args, **kwargs):
        pytest.fail("the keys were found again")

    trades.nr.groupby(by)[["k", "x"]].max()  # the first call asks pandas about a few rows
    groups = trades.nr.groupby(by)
    groups["x"].sum()
    monkeypatch.setattr("ndreduce.pandas._groups.keys.level_of", refuse)
    monkeypatch.setattr("pandas.core.algorithms.factorize", refuse)
    groups[["k", "x"]].max()
    assert_same(groups.x.shift(fill_value=0), expected)
