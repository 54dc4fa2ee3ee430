"""`.nr.resample`, and a Grouper with a frequency, find the bins that pandas finds."""

from operator import methodcaller

import numpy as np
import pytest
from support.arrays import pick

pd = pytest.importorskip("pandas", "3")  # pandas 2 has more faults of its own

from support.containers.frame_keys import DAYS, check, key_values, often, pa, table  # noqa: E402
from support.containers.frames import (  # noqa: E402
    BOTH,
    NULLABLE,
    PLAIN,
    assert_same,
    column,
    compare,
    some,
)

ZONES = [None, None, "UTC", "Europe/Oslo", "America/Sao_Paulo", "Asia/Kathmandu"]
# For each rule, about the seconds in a bin.
RULES = {"250ms": 1, "7s": 7, "min": 60, "17min": 1000, "5h": 18_000, "D": 10**5, "3D": 3 * 10**5}
CALENDAR = {"B": 10**5, "W": 6 * 10**5, "2W-WED": 10**6, "SMS": 10**6, "QE": 10**7, "YS": 3 * 10**7}
CALENDAR |= dict.fromkeys(["ME", "MS", "2MS", "2ME", "BME"], 3 * 10**6)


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
