"""rolling, expanding and ewm, of data and of groups, give what pandas gives, and by a kernel."""

import datetime
import pickle
from contextlib import suppress
from operator import methodcaller

import numpy as np
import pytest
from hypothesis import assume
from support.arrays import pick

pd = pytest.importorskip("pandas", "3.1")  # earlier ones have more faults of their own

from support.containers.frames import (  # noqa: E402
    BOTH,
    FLOATS,
    NULLABLE,
    PLAIN,
    assert_same,
    assert_same_error,
    compare,
    frame,
    grouping,
    key_values,
    seeded,
    series_or_frame,
    some,
)

from ndreduce import _native  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:assert_index_equal will check the 'freq'")
on_kernels = pytest.mark.usefixtures("native_only")

NUMBERS = PLAIN + NULLABLE
NO_BOOLEANS = [dtype for dtype in NUMBERS if not dtype.startswith("bool")]
CLOSED = ["right", "left", "both", "neither"]
ROLLING = {
    **{name: {} for name in ("count", "sum", "mean", "min", "max", "median", "skew", "kurt")},
    **{name: {} for name in ("first", "last")},
    **{name: {"ddof": [0, 2]} for name in ("var", "std", "sem")},
    "quantile": {"interpolation": ["lower", "higher", "midpoint", "nearest"]},
    "rank": {"method": ["min", "max"], "ascending": BOTH, "pct": BOTH},
}
DECAYING = {"mean": {}, "var": {"bias": BOTH}, "std": {"bias": BOTH}}


def some_data(random, dtypes=None, **options):
    data = series_or_frame(random, dtypes or pick(random, [FLOATS, NUMBERS]), **options)
    if random.random() < 0.3 and (pd.DataFrame(data).dtypes == "float64").all():
        return data.mask(random.random(data.shape) < 0.1, pick(random, [np.inf, -np.inf]))
    return data


def some_times(random, rows, ties):
    """Whole seconds, which rise or fall."""
    seconds = random.integers(not ties, 4, rows).cumsum() * pick(random, [1, 1, -1])
    durations = pd.to_timedelta(seconds, "s").as_unit(pick(random, ["s", "ms", "us", "ns"]))
    dates = (pd.Timestamp("2024-03-31 00:59:50") + durations).as_unit(durations.unit)
    kinds = [durations, dates, dates.tz_localize("UTC").tz_convert("CET"), dates.to_period("s")]
    if pd.Index(["text"]).dtype.storage == "pyarrow":
        kinds.append(dates.astype(f"timestamp[{dates.unit}][pyarrow]"))
    return pick(random, kinds).rename(pick(random, ["time", None]))


def fewest(name):
    """To a window with no values, pandas gives the rank of an earlier one."""
    return int(name == "rank")


# Each of these gives the data, perhaps with times, and what opens its windows.
def counts(random, data, name):
    window = pick(random, [1, 2, 4, 7, 50])
    options = some(
        random, min_periods=[fewest(name), 1, (window + 1) // 2], closed=CLOSED, center=BOTH
    )
    return data, methodcaller("rolling", window, **options)


def spans(random, data, name):
    """pandas is wrong about equal times at an open end."""
    options = some(random, min_periods=[fewest(name), 2], closed=CLOSED, center=BOTH)
    times = some_times(random, len(data), options.get("closed") in (None, "both"))
    window = pick(random, ["1s", "4s", pd.Timedelta(7, "s"), datetime.timedelta(seconds=12)])
    window = pick(random, [window, window, pd.offsets.Minute(), "1D"])
    return data.set_axis(times), methodcaller("rolling", window, **options)


def expanding(random, data, name):
    return data, methodcaller(
        "expanding", **some(random, min_periods=[fewest(name) or None, fewest(name), 3])
    )


def ewm(random, data, name):
    """The variance of one value is at times 0 in pandas, by rounding."""
    decay = pick(random, [{"alpha": 0.3}, {"span": 10}, {"com": 2.5}, {"halflife": 3}])
    options = some(random, adjust=BOTH, ignore_na=BOTH)
    least = pick(random, [0 if name == "mean" else 2, 4])
    return data, methodcaller("ewm", min_periods=least, **decay, **options)


KINDS = [counts, spans, expanding, ewm]


def some_method(random, kind, name):
    options = some(random, **(DECAYING if kind is ewm else ROLLING)[name])
    options |= {"q": pick(random, [0, 0.3, 0.5, 1])} if name == "quantile" else {}
    return methodcaller(name, **options)


def some_names(random, kind, most=4):
    names = [*DECAYING] if kind is ewm else [x for x in ROLLING if x not in ("quantile", "rank")]
    return random.permutation(names)[: random.integers(1, most + 1)].tolist()


def some_groups(random, data):
    """Not those in which pandas' windows fail on a category, or lose the rows that have none."""
    while True:
        keyed, group = pick(random, [grouping, grouping, two_keys])(random, data)
        with suppress(ValueError):  # a shuffled key cannot be aligned with equal times
            sizes = [*map(len, group(keyed).indices.values())]
            if all(sizes) and sum(sizes) == group(keyed).ngroup().count() > 0:
                return keyed, group


def two_keys(random, data):
    keys = [key_values(random, len(data)).set_axis(data.index).rename(name) for name in "ab"]
    options = some(random, sort=BOTH, dropna=BOTH, group_keys=BOTH)
    return data, methodcaller("groupby", keys, **options)


@on_kernels
@pytest.mark.parametrize("name", ROLLING)
@seeded
def test_rolling_and_expanding(name, random):
    kind = pick(random, [counts, spans, spans, expanding])
    (data, window), method = kind(random, some_data(random), name), some_method(random, kind, name)
    compare(data, lambda each: method(window(each)), 1e-6)


@on_kernels
@pytest.mark.parametrize("name", DECAYING)
@seeded
def test_ewm(name, random):
    (data, window), method = ewm(random, some_data(random), name), some_method(random, ewm, name)
    compare(data, lambda each: method(window(each)), 1e-7)


@on_kernels
@pytest.mark.parametrize("kind", KINDS)
@seeded
def test_windows_of_groups(kind, random):
    name = pick(random, [*DECAYING] if kind is ewm else [x for x in ROLLING if x != "sem"])
    data, window = kind(random, some_data(random), name)
    (data, group), method = some_groups(random, data), some_method(random, kind, name)
    assume(kind is not spans or data.index.nlevels == 1)  # or else the times are only a level
    compare(data, lambda each: method(window(group(each))), 1e-6)
    ours, theirs = (window(group(each)).mean().index for each in (data.nr, data))
    if isinstance(theirs, pd.MultiIndex):
        for own, level in zip(ours.levels, theirs.levels, strict=True):
            pd.testing.assert_index_equal(own, level, exact="equiv")


@on_kernels
@pytest.mark.parametrize("in_groups", BOTH)
@seeded
def test_on(in_groups, random):
    data = frame(random, NUMBERS)
    data = data.set_axis([f"c{i}" for i in range(data.shape[1])], axis=1).rename_axis(columns="c")
    times = some_times(random, len(data), ties=True)
    chosen = pick(random, [None, None, "c0", [*data.columns[::-1]]])
    on = pick(random, ["t", "t", times])
    if on is not times:
        data.insert(random.integers(data.shape[1] + 1), "t", times)
    keys = random.integers(3, size=len(data))
    options = some(random, as_index=BOTH, sort=BOTH)
    window = methodcaller("rolling", pick(random, [3, "5s"]), on=on)
    names = ["sum", "count"] if in_groups else "sum"  # or else pandas fails
    method = pick(random, [methodcaller("max"), methodcaller("agg", {"c0": names})])

    def call(each):
        windows = window(each.groupby(keys, **options) if in_groups else each)
        return method(windows) if chosen is None else windows[chosen].mean()

    compare(data, call)


@on_kernels
@seeded
def test_steps(random):
    name = pick(random, [x for x in ROLLING if x not in ("skew", "kurt", "first", "last")])
    step = random.integers(1, 5)
    options = some(random, closed=CLOSED, center=[name != "rank"])
    window, method = (
        methodcaller("rolling", 4, 1, step=step, **options),
        some_method(random, counts, name),
    )
    compare(some_data(random), lambda each: method(window(each)), 1e-6)


@on_kernels
@pytest.mark.parametrize("kind", KINDS)
@seeded
def test_agg(kind, random):
    data, window = kind(random, some_data(random), "var")
    group = lambda each: each  # noqa: E731
    if random.random() < 0.5:
        keys, options = random.integers(3, size=len(data)), some(random, sort=BOTH)
        options |= some(random, as_index=BOTH) if data.ndim == 2 else {}
        group = methodcaller("groupby", keys, **options)
    calls = [methodcaller("agg", some_names(random, kind)), methodcaller("aggregate", "mean")]
    if data.ndim == 2:
        data = data.set_axis(pd.Index([f"c{i}" for i in range(data.shape[1])], name="c"), axis=1)
        labels = random.permutation(data.columns)[:3].tolist()
        named = {f"r{i}": (pick(random, labels), *some_names(random, kind, 1)) for i in range(3)}
        calls += [
            methodcaller("agg", {label: some_names(random, kind) for label in labels}),
            methodcaller("agg", {label: some_names(random, kind)[0] for label in labels}),
            methodcaller("agg", **named) if len({*named.values()}) == 3 else calls[0],
        ]
    call = pick(random, calls)
    compare(data, lambda each: call(window(group(each))), 1e-6)


@on_kernels
@pytest.mark.parametrize("name", ["cov", "corr"])
@pytest.mark.parametrize("kind", KINDS)
@seeded
def test_pairs(kind, name, random):
    """Without ties, since in a flat window pandas' correlation is its rounding error."""
    data = frame(random, pick(random, [FLOATS, NO_BOOLEANS]), rows=12, ties=False).iloc[:, :3]
    data, window = kind(random, data, name)
    other = data.iloc[random.permutation(12)].set_axis(data.index)
    data = pick(random, [data, data, data.iloc[:, 0]])
    other = pick(random, [other, other.iloc[:, 0], other.iloc[:, -1], None, None])
    if (pd.DataFrame(data).dtypes == "float64").all():
        data = data.mask(random.random(data.shape) < 0.03, np.inf)
    options, keys = some(random, pairwise=BOTH), None
    if other is None and options.get("pairwise", True) and random.random() < 0.7:
        keys = random.integers(2, size=12)
    if name == "cov":
        options |= some(random, **({"bias": BOTH} if kind is ewm else {"ddof": [0]}))
    method = methodcaller(name, other, **options)
    compare(data, lambda x: method(window(x if keys is None else x.groupby(keys))), 1e-7)


@pytest.fixture
def ticks():
    times = pd.Timestamp("2024") + pd.to_timedelta([0, 1, 1, 3, 4, 8], "s")
    return pd.DataFrame({"k": [*"babbab"], "t": times, "x": 2.0 ** np.arange(6), "n": range(6)})


OPENINGS = {
    "a count": lambda t: t.rolling(2, on="t"),
    "a span": lambda t: t.rolling("2s", on="t"),
    "expanding": lambda t: t.expanding(),
    "ewm": lambda t: t.ewm(1),
    "a span in groups": lambda t: t.groupby("k", as_index=False).rolling("3s", on="t"),
    "expanding in groups": lambda t: t.groupby("k").expanding(),
    "ewm in groups": lambda t: t.groupby("k").ewm(1),
}


@on_kernels
@pytest.mark.parametrize("kind", KINDS)
def test_many_rows_in_many_groups(kind):
    random, rows = np.random.default_rng(0), 150_000
    data = pd.DataFrame(random.normal(size=(rows, 2)), columns=["x", "y"])
    data, window = kind(random, data.assign(k=random.integers(300, size=rows)), "var")
    compare(data, lambda each: window(each.groupby("k")).agg(["mean", "std"]), 1e-7)


@pytest.mark.parametrize("opening", OPENINGS)
def test_what_has_no_kernel_has_the_same_window(opening, ticks, fallbacks):
    ours, theirs = (OPENINGS[opening](each) for each in (ticks.nr, ticks))
    method = methodcaller("sum", numeric_only=True, engine="cython")
    for choose in (lambda w: w, lambda w: w.x, lambda w: w[["n", "x"]]):
        assert_same(method(choose(ours)), method(choose(theirs)))
        assert repr(choose(ours)) == repr(choose(theirs))
    assert len(fallbacks()) == 3


@pytest.mark.parametrize("observed", [False, True])
@pytest.mark.parametrize("opening", ["rolling", "expanding", "ewm"])
def test_no_row_has_a_group(opening, observed):
    data = pd.DataFrame({"k": pd.Categorical([None, None], ["a"]), "x": [1.0, 2.0]})
    compare(data, lambda t: getattr(t.groupby("k", observed=observed).x, opening)(2).mean())


@on_kernels
@pytest.mark.parametrize("opening", OPENINGS)
def test_a_window_pickles(opening, ticks):
    window = pickle.loads(pickle.dumps(OPENINGS[opening](ticks.nr)))
    assert_same(window["x"].mean(), OPENINGS[opening](ticks)["x"].mean())


CHANGES = {
    "a value": "ticks.loc[2, 'x'] = 100",
    "a column": "ticks['x'] = -ticks['x']",
    "the times": "ticks['t'] = ticks['t'].iloc[0] + pd.to_timedelta(range(6), 'min')",
    "the keys": "ticks['k'] = 'a'",
    "the index": "ticks.index = ticks.index[::-1]",
    "the name of the index": "ticks.index.name = 'row'",
    "one more column": "ticks['y'] = 1.5",
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("opening", OPENINGS)
def test_a_kept_window_sees_what_pandas_sees(opening, change, ticks):
    windows = [OPENINGS[opening](each) for each in (ticks.nr, ticks)]
    unused, used = ([each["x"] for each in windows] for _ in range(2))
    assert_same(*(each.mean() for each in used))
    exec(CHANGES[change])
    for ours, theirs in (unused, used, [each["x"] for each in windows]):
        assert_same(ours.mean(), theirs.mean())
        assert_same(ours.sum(), theirs.sum())
    assert_same(*(each.agg({"x": "mean"}) for each in windows))


@on_kernels
def test_results_share_no_labels(ticks):
    window = ticks.nr.groupby("k")["x"].rolling(2)
    window.sum().index.names = "one", "two"
    assert window.sum().index.names == ["k", None]


@on_kernels
def test_a_kept_window_finds_its_bounds_once_and_agg_reads_once(ticks, monkeypatch):
    window, reads, roll = ticks.nr.groupby("k").rolling("3s", on="t"), [], _native.roll_reducers
    monkeypatch.delattr(_native, "find_sides")
    monkeypatch.setattr(_native, "roll_reducers", lambda *args: reads.append(roll(*args)))
    window["x"].agg(["mean", "std", "skew", "max"])
    assert len(reads) == 1


@on_kernels
@pytest.mark.parametrize("q", [0, 1.0])
@pytest.mark.parametrize("opening", ["a count", "a span", "expanding in groups"])
def test_the_outermost_quantiles_sort_nothing(opening, q, ticks, monkeypatch):
    monkeypatch.delattr(_native, "roll_order")
    monkeypatch.delattr(_native, "slide_order")
    compare(ticks, lambda each: OPENINGS[opening](each)[["x", "n"]].quantile(q))


@on_kernels
def test_times_keep_their_rows_where_labels_repeat(ticks):
    found = ticks.set_axis([0, 0, 1, 1, 2, 2]).nr.groupby("k").rolling("2s", on="t").sum()
    assert found["t"].tolist() == ticks["t"].iloc[[1, 4, 0, 2, 3, 5]].tolist()


@on_kernels
@pytest.mark.parametrize(
    ("seconds", "options", "sums"),
    [
        ([0, 1, 2, 4], {"window": "1500ms"}, [1, 3, 6, 8]),
        ([0, 3, 3, 3], {"window": "3s", "closed": "left", "min_periods": 0}, [0, 1, 1, 1]),
        ([-(2**63) + 1, -(2**63) + 2, 2**63 - 2, 2**63 - 1], {"window": "9s"}, [1, 3, 4, 12]),
    ],
)
def test_spans_are_exact(seconds, options, sums):
    series = pd.Series([1, 2, 4, 8], pd.DatetimeIndex(np.array(seconds, "M8[s]")))
    assert series.nr.rolling(**options).sum().tolist() == sums


@on_kernels
@seeded
def test_each_row_is_under_its_own_keys(random):
    """With categories, pandas' own windows may fail, lose rows or give them other keys."""
    keys = pd.DataFrame({name: key_values(random, 12) for name in pick(random, ["a", "ab"])})
    options = some(random, sort=BOTH, observed=BOTH) | {"dropna": False}
    groups = keys.assign(x=1.0).nr.groupby([*keys], **options)
    found = groups["x"].expanding().sum().reset_index([*keys]).sort_index()
    assert_same(found[[*keys]].astype(keys.dtypes), keys)
    assert found["x"].tolist() == (keys.groupby([*keys], **options).cumcount() + 1).tolist()


@pytest.mark.parametrize(
    "call",
    [
        lambda t: t.rolling("2s"),
        lambda t: t.rolling(np.timedelta64(2, "s"), on="t"),
        lambda t: t.rolling("2s", on="absent"),
        lambda t: t.rolling("1ME", on="t"),
        lambda t: t.rolling("2s", on="t", step=2),
        lambda t: t.rolling(2, closed="open"),
        lambda t: t.rolling(2, step=1)[["x"]].cov(),
        lambda t: t.rolling(2).x.quantile(0.5, "hazen"),
        lambda t: t.rolling(2).x.rank("dense"),
        lambda t: t.rolling(2).sum(),
        lambda t: t.rolling(2).agg({"absent": "sum"}),
        lambda t: t.rolling(2).x.agg(["sum", "prod"]),
        lambda t: t.rolling(2)["x"]["x"],
        lambda t: t.expanding(-1),
        lambda t: t.groupby("k").rolling("2s"),
        lambda t: t.groupby("k").rolling("soon", on="t"),
        lambda t: t.groupby("k").rolling("2s", on="k"),
        lambda t: t.groupby("k").rolling("2s", -1, on="t"),
        lambda t: t.groupby("k").rolling(2, step=1),
        lambda t: t.groupby("k").rolling(2)["k"],
        lambda t: t.groupby("k").ewm(),
    ],
)
def test_errors_are_those_of_pandas(call, ticks):
    assert_same_error(call, ticks)


@pytest.mark.parametrize("opening", ["a span", "a span in groups"])
def test_times_must_be_there_and_in_order(opening, ticks):
    assert_same_error(OPENINGS[opening], ticks.iloc[[0, 1, 3, 2, 4, 5]])
    assert_same_error(OPENINGS[opening], ticks.assign(t=ticks["t"].mask(ticks["n"] == 3)))
