"""`.nr.groupby` finds the groups and the labels that pandas finds."""

import numpy as np
import pytest
from support.arrays import pick

pd = pytest.importorskip("pandas", "3")  # pandas 2 has more faults of its own

from support.containers.frame_keys import check, key_values, often, pa, table  # noqa: E402
from support.containers.frames import (  # noqa: E402
    BOTH,
    assert_same,
    some,
)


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
