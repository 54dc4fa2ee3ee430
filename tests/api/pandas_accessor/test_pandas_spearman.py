"""Spearman's correlation through `.nr`, against pandas' own."""

from operator import methodcaller

import numpy as np
import pytest
from support.arrays import pick

pd = pytest.importorskip("pandas")
pytest.importorskip("scipy")  # which pandas needs for this

from support.containers.frames import (  # noqa: E402
    BOTH,
    NULLABLE,
    PLAIN,
    assert_same_error,
    column,
    compare,
    frame,
    grouping,
    seeded,
    series_or_frame,
    some,
)

import ndreduce as nr  # noqa: E402
from ndreduce.pandas._version import IS_PANDAS_2  # noqa: E402

NUMBERS = PLAIN + NULLABLE


def partner(random, index):
    other = column(random, len(index), pick(random, NUMBERS), 0.2).set_axis(index)
    return other.iloc[::-2] if index.nlevels == 1 and random.random() < 0.5 else other


@seeded
def test_corr(random, native_only):
    data = series_or_frame(random, NUMBERS)
    others = [partner(random, data.index)] if data.ndim == 1 else []
    options = some(random, min_periods=[0, 4, 30])
    compare(data, methodcaller("corr", *others, "spearman", **options))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("with_frame", BOTH)
@seeded
def test_corrwith(axis, with_frame, random, native_only):
    data = frame(random, pick(random, [PLAIN[:-1], ["Int64"], NUMBERS][: 3 - axis]), rows=12)
    other = partner(random, data.axes[axis])
    if with_frame:
        other = data.sample(frac=1, random_state=0).set_axis(data.index)
        other = pick(random, [other, other.iloc[2:, :2]])
    options = some(random, drop=BOTH, min_periods=[4])
    compare(data, methodcaller("corrwith", other, axis, method="spearman", **options))


@pytest.mark.skipif(IS_PANDAS_2, reason="some of its groups have no kernel")
@seeded
def test_corr_in_groups(random, native_only):
    data, group = grouping(random, series_or_frame(random, NUMBERS))
    options = some(random, min_periods=[1, 3, 30])
    if group(data).ndim == 1:
        options["other"] = partner(random, data.index)
    compare(data, lambda each: group(each).corr(method="spearman", **options))


def test_matrices_of_large_groups(native_only):
    data = frame(np.random.default_rng(0), ["float64"], 9000, 0.1).iloc[:, [0] * 4]
    data = data.set_axis([*"abcd"], axis=1).apply(lambda x: np.roll(x, ord(x.name)))
    compare(data, lambda each: each.groupby(np.arange(9000) % 3).corr("spearman"))


@pytest.mark.parametrize("dtypes", [("int64", "uint64"), ("Int64", "UInt64")])
def test_only_the_order_counts(dtypes, native_only):
    """pandas rounds these integers, and in a matrix takes an infinity for a gap."""
    wide = pd.DataFrame(
        {
            "far": [-np.inf, 8, 5, np.inf, 9],
            "signed": pd.array([-(2**63), 2**62 + 1, 2**62, 2**62 + 3, 2**62 + 2], dtypes[0]),
            "unsigned": pd.array(np.uint64([2**64 - 1, 2**64 - 3, 2**64 - 2, 0, 1]), dtypes[1]),
        }
    )
    small = pd.DataFrame(
        {"far": [0, 2, 1, 4, 3], "signed": [0, 2, 1, 4, 3.0], "unsigned": [4, 2, 3, 0, 1]}
    )
    if dtypes[0] == "Int64":
        wide.iloc[4, 1], small.iloc[4, 1] = pd.NA, np.nan
    keys = np.zeros(5, int)
    for call in (
        lambda x, of: of(x).corr("spearman"),
        lambda x, of: of(x.signed).corr(x.unsigned, "spearman"),
        lambda x, of: of(x).corrwith(x.signed, method="spearman"),
        lambda x, of: of(x).corrwith(x, method="spearman"),
        lambda x, of: of(x).groupby(keys).corr("spearman"),
        lambda x, of: of(x.unsigned).groupby(keys).corr(x.signed, "spearman"),
    ):
        np.testing.assert_allclose(call(wide, lambda x: x.nr), call(small, lambda x: x), 1e-15)
    wanted = small.corr("spearman")
    np.testing.assert_allclose(nr.correlation_matrix(wide, method="spearman", skipna=True), wanted)
    found = nr.correlation(wide, wide.signed, 0, method="spearman", skipna=True)
    np.testing.assert_allclose(found, wanted.signed)


def test_other_methods_go_to_pandas():
    data = pd.DataFrame({"a": [1, 2, 3], "b": [1, 3, 2]})
    for method in ("kendall", np.dot):
        compare(data, methodcaller("corr", method))
        compare(data, methodcaller("corrwith", data, method=method))
    assert_same_error(methodcaller("corr", "Spearman"), data)
    assert_same_error(methodcaller("corr", data.b, None), data.a)
