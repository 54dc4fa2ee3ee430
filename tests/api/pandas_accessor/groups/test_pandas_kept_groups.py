"""Groups and bins that are kept, or handed to pandas, behave as its own do."""

import pickle
from operator import methodcaller

import numpy as np
import pytest

pd = pytest.importorskip("pandas", "3")  # pandas 2 has more faults of its own

from support.containers.frame_keys import DAYS  # noqa: E402
from support.containers.frames import (  # noqa: E402
    BOTH,
    assert_same,
    assert_same_error,
)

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
