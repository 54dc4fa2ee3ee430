"""Labels, options and errors of groups. contract/test_groups.py has the statistics."""

import inspect
import pickle

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.containers.lazy import computed, never_computing
from support.oracles.groups import codes_for

import ndreduce as nr
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import offered
from ndreduce._ops.groups import lines

X = np.random.default_rng(0).normal(size=(40, 6, 5))
CODES = codes_for((40,), 5)
DAYS = np.array(["2031-05-02", "NaT", "2031-05-01", "2031-05-02"], "M8[D]")


@pytest.mark.parametrize(
    "labels",
    [
        np.array([127, -128, 5] * 30, "i1"),
        np.array([2**64 - 1, 2**64 - 3, 2**64 - 1], "u8"),
        np.array([2**62, -(2**63), 7]),
        np.array([[3, 1], [2, 3]], ">i4").T,
        np.array([True, False]),
        np.array(["b", "a", "b"]),
        np.array(["b", "a", "b"], "T"),
        np.array([], int),
    ],
)
def test_keys_are_the_sorted_labels(labels):
    groups = nr.groupby(labels)
    assert_array_equal(groups.keys, np.unique(labels))
    assert_array_equal(groups.keys[groups.codes], labels)
    assert not groups.keys.flags.writeable
    assert not groups.codes.flags.writeable


@pytest.mark.parametrize(
    "labels",
    [
        DAYS,
        [2.5, np.nan, -np.inf, 2.5],
        ["b", None, "a", "b"],
        pd.Series(["b", pd.NA, "a", "b"], dtype="string"),
        np.ma.array([7, 0, 3, 7], mask=[0, 1, 0, 0]),
    ],
)
def test_missing_labels_join_no_group(labels):
    groups = nr.groupby(labels)
    copy = pickle.loads(pickle.dumps(groups))
    assert groups.codes.tolist() == copy.codes.tolist() == [1, -1, 0, 1]
    assert_array_equal(copy.keys, groups.keys, strict=True)


def test_codes_are_copied():
    codes = np.array([0, 1, -7], "i4")
    groups = nr.groupby(codes, size=3)
    codes[:] = 9
    assert (groups.codes.tolist(), groups.keys.tolist()) == ([0, 1, -1], [0, 1, 2])


@pytest.mark.parametrize("start", [0.0, 2**60, np.datetime64("2031-05-01")])
def test_bins(start):
    step = np.timedelta64(1, "D") if isinstance(start, np.datetime64) else 1
    labels, edges = start + step * np.arange(-1, 5), start + step * np.array([0, 1, 3])
    assert nr.groupby(labels, bins=edges).codes.tolist() == [-1, 0, 1, 1, 1, -1]
    assert nr.groupby(labels, bins=edges, right=True).codes.tolist() == [-1, -1, 0, 1, 1, -1]
    assert_array_equal(nr.groupby(labels, bins=edges).keys, edges[:-1])


def test_a_list_of_dates_in_several_units():
    fine = np.datetime64("2000-01-01", "ns")
    groups = nr.groupby([fine, np.datetime64("1999"), np.datetime64("2000")])
    assert groups.codes.tolist() == [1, 0, 1]
    with pytest.raises(ValueError, match="cannot hold"):
        nr.groupby([fine, np.datetime64("3000-01-01")])


def test_labels_follow_the_order_of_axis():
    codes, stats = codes_for((40, 5), 4), ("mean", "argmax", "first", "median")
    found = nr.groupby(codes.T, size=4).describe(X, (2, 0), stats=stats)
    assert_array_equal(found, nr.groupby(codes, size=4).describe(X, (0, 2), stats=stats))


def test_options():
    stats, options = ("std", "median"), {"ddof": 1, "min_count": 9, "dtype": "f4"}
    found = nr.groupby(CODES, size=5).describe(X, 0, stats=stats, **options)
    for group in range(5):
        wanted = nr.describe(X[group == CODES], 0, stats=stats, **options)
        assert_allclose(np.array(found)[:, group], np.array(wanted), 1e-6, strict=True)


@pytest.mark.parametrize("name", [*offered(Walk.DESCRIBE), "p90", "p2_5"])
def test_every_statistic_has_a_method(name):
    assert "min_count" in inspect.signature(getattr(nr.groupby([0]), name)).parameters


@pytest.mark.parametrize("gathered", [3, 50, 2**20])
@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_quantiles(monkeypatch, gathered, method):
    monkeypatch.setattr(lines, "GATHERED", gathered)
    q = [[0.9, 0.1], [0.5, 0.9]]
    found = nr.groupby(CODES, size=5).quantile(X, q, 0, method=method)
    assert np.isnan(found[:, :, 1]).all()
    for group in (0, 2, 3, 4):
        wanted = nr.quantile(X[group == CODES], q, 0, method=method)
        assert_array_equal(found[:, :, group], wanted)


def test_integer_quantiles_of_no_values():
    groups, values = nr.groupby([0, 1], size=3), np.ma.array([4, 5], mask=[0, 1])
    assert_array_equal(groups.quantile(values, 1), [4, np.nan, np.nan])
    assert_array_equal(groups.quantile(values, 1, method="lower"), [4, 0, 0], strict=True)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0)])
def test_no_groups_or_no_series(shape):
    for array in (np.ones(shape), da.ones(shape)):
        for result in nr.groupby(np.arange(shape[1])).describe(array, stats=("std", "median")):
            assert np.asarray(result).shape == shape


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "do not match", lambda: nr.groupby(CODES).mean(X)),
        (ValueError, "do not match", lambda: nr.groupby(X).mean(X[0])),
        (ValueError, None, lambda: nr.groupby([0, 3], size=3)),
        (ValueError, None, lambda: nr.groupby(np.array([2**63], "u8"), size=3)),
        (ValueError, "at most", lambda: nr.groupby([0], size=2**31)),
        (ValueError, "monotonically", lambda: nr.groupby([0], bins=[1, 0])),
        (ValueError, "two edges", lambda: nr.groupby([0], bins=3)),
        (ValueError, "not both", lambda: nr.groupby([0], size=1, bins=[0, 1])),
        (ValueError, "negative", lambda: nr.groupby([0]).mean([1], weights=[-1])),
        (TypeError, "integer codes", lambda: nr.groupby([0.5], size=1)),
        (TypeError, "cannot go in bins", lambda: nr.groupby(DAYS, bins=[0, 1])),
        (TypeError, "size or bins", lambda: nr.groupby(da.ones(3))),
        (TypeError, "fused", lambda: nr.fuse(lambda x: nr.groupby(CODES).sum(x, 0))(X)),
        (TypeError, "fused", lambda: nr.fuse(lambda x: nr.groupby(x, size=5).codes)(CODES)),
        (MemoryError, "GiB", lambda: nr.groupby([0], size=2**30).sum(np.ones((10**5, 1)))),
    ],
)
def test_errors(error, message, call):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("options", [{"size": 5}, {"bins": [0, 2, 4]}])
@pytest.mark.parametrize("values", [X, da.from_array(X, (3, 4, 5))], ids=["here", "lazy"])
def test_lazy_labels(options, values):
    stats = ("count", "std", "argmin", "median")
    with never_computing():
        groups = nr.groupby(da.from_array(CODES, 7), **options)
        found = groups.describe(values, 0, stats=stats)
    assert_allclose(computed(found), nr.groupby(CODES, **options).describe(X, 0, stats=stats))


def test_lazy_values_with_weights():
    groups, weights = nr.groupby(CODES), np.arange(6.0)[:, None]
    found = groups.var(da.from_array(X, (2, 4, 5)), 0, weights=weights)
    assert_allclose(computed(found), groups.var(X, 0, weights=weights))


def test_a_finished_group_needs_no_later_chunk():
    def only_the_first(block, block_id):
        assert block_id[0] == 0
        return block

    lazy = da.from_array(X, (10, 6, 5)).map_blocks(only_the_first, meta=X[:0])
    found = nr.groupby(np.arange(40) // 4).mean(lazy, 0)[:2]
    assert_allclose(computed(found), X[:8].reshape(2, 4, 6, 5).mean(1))


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_a_gap_among_objects_is_in_no_bin_and_moves_no_other_label(gap):
    numbers = nr.groupby(np.array([1, gap, 3, 0.5], object), bins=[0, 2, 4])
    assert_array_equal(numbers.codes, [0, -1, 1, 0])
    assert_array_equal(nr.groupby(["a", gap, "c"], bins=["a", "b", "d"]).codes, [0, -1, 1])


def test_nan_in_a_list_of_strings_is_not_a_string():
    groups = nr.groupby(["a", np.nan, "nan"])
    assert (groups.keys.tolist(), groups.codes.tolist()) == (["a", "nan"], [0, -1, 1])


@pytest.mark.parametrize("container", [pd.Series, pd.Index, pd.array])
def test_nullable_integers_stay_integers(container):
    groups = nr.groupby(container([2**60 + 1, None, 2**60], dtype="Int64"))
    assert (groups.keys.tolist(), groups.codes.tolist()) == ([2**60, 2**60 + 1], [1, -1, 0])
    assert_array_equal(nr.groupby(container([1, None, 0], dtype="UInt8"), size=2).codes, [1, -1, 0])


def test_labels_with_no_order():
    with pytest.raises(TypeError, match="labels must be hashable and have an order"):
        nr.groupby([1, "a", None])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("skipna", [False, True])
def test_thousands_of_scattered_groups(dtype, skipna):
    """They wait in queues, of which the first fills several times."""
    rng, size = np.random.default_rng(0), 5003
    codes = (rng.random(300_001) ** 3 * (size + 1)).astype(int)[::-1] - 1
    values = rng.integers(100, size=2 * len(codes)).astype(dtype)[::2]
    values[rng.random(len(codes)) < 0.01] = np.nan
    taken = (codes >= 0) & ~(skipna & np.isnan(values))
    results = []
    for threads in (1, 3):
        nr.set_num_threads(threads)
        groups = nr.groupby(codes, size=size)
        results.append(groups.describe(values, stats=("count", "sum", "std"), skipna=skipna))
    np.testing.assert_array_equal(*results)
    count, total, squares = (
        np.bincount(codes[taken], values[taken].astype(float) ** power, size) for power in range(3)
    )
    np.testing.assert_array_equal(results[0][:2], [count, total.astype(dtype)])
    np.testing.assert_allclose(
        results[0].std, np.sqrt(squares / count - (total / count) ** 2), 1e-6
    )


@pytest.mark.parametrize("name", ["covariance", "correlation", "regression"])
@pytest.mark.parametrize("weights", [None, np.arange(40.0) % 3], ids=["plain", "weighted"])
@pytest.mark.parametrize("convert", [np.asarray, lambda x: da.from_array(x, (7, 4, 5))])
def test_pairs(name, weights, convert):
    times, values = np.arange(40.0) ** 2 + 1e9, np.where(X > 1.5, np.nan, X)
    options = {"skipna": True} | ({"ddof": 1} if name == "covariance" else {})
    method = getattr(nr.groupby(CODES, size=5), name)
    with never_computing():
        found = method(times, convert(values), 0, weights=weights, **options)
    found = np.array(*dask.compute(found))
    for group in range(5):
        own = group == CODES
        repeats = None if weights is None else weights[own]
        wanted = getattr(nr, name)(times[own], values[own], 0, weights=repeats, **options)
        assert_allclose(found[..., group, :, :], np.array(wanted), 1e-9, 1e-14)


@pytest.mark.parametrize("size", [3, 5003])
def test_pairs_in_scattered_groups(size):
    rng = np.random.default_rng(0)
    codes, (x, y) = rng.integers(size, size=300_001), rng.normal(size=(2, 300_001))
    count, mean_x, mean_y, products = (np.bincount(codes, each) for each in (None, x, y, x * y))
    wanted = (products - mean_x * mean_y / count) / count
    assert_allclose(nr.groupby(codes).covariance(x, y), wanted, atol=1e-14)


@pytest.mark.parametrize("dtype", ["f8", "i8"])
@pytest.mark.parametrize("count", [40, 2**21 + 9])
def test_weights_whose_total_overflows_have_quantiles(count, dtype):
    rng = np.random.default_rng(0)
    values, weights = rng.permutation(count).astype(dtype), rng.integers(1, 4, count)
    labels, options = np.arange(count) < 9, {"q": [0, 0.3, 1], "method": "inverted_cdf"}
    found = nr.groupby(labels).quantile(values, weights=weights * 2.0**1022, **options)
    for group, own in enumerate([~labels, labels]):
        wanted = np.quantile(values[own], weights=weights[own], **options)
        np.testing.assert_array_equal(found[:, group], wanted)
