"""Finding keys, alone and in combination, against slow twins."""

import itertools
import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pint
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support.lazy import never_computing

import ndreduce as nr
from ndreduce._ops.groups.codes import narrowed, recoded
from ndreduce._ops.groups.combinations import all_combinations, combinations
from ndreduce._ops.groups.keys import compacted

SEEDS = st.integers(0, 2**32)
INTEGERS = ["i1", "i2", ">i2", "i4", ">i4", "i8", ">i8"]


def twin(rows, sort):
    """The codes and the keys of some Python objects. None is in no group."""
    keys = [row for row in dict.fromkeys(rows) if row is not None]
    keys = sorted(keys) if sort else keys
    numbers = {key: number for number, key in enumerate(keys)}
    return [numbers.get(row, -1) for row in rows], keys


@given(SEEDS, st.sampled_from(INTEGERS), st.sampled_from([0, 1, 5, 120, 10**6]), st.booleans())
def test_existing_codes(seed, dtype, size, sort):
    rng = np.random.default_rng(seed)
    codes = rng.integers(-1, min(size, np.iinfo(dtype).max), rng.choice([0, 7, 3000])).astype(dtype)
    found, former = compacted(codes, size, sort)
    assert found.dtype == np.int32
    assert (found.tolist(), former.tolist()) == twin([x if x >= 0 else None for x in codes], sort)
    assert_array_equal(narrowed(codes, size), codes.astype("i4"), strict=True)
    numbers = np.arange(size)[::-1]
    assert_array_equal(recoded(codes, numbers, size), np.append(numbers, size)[codes])


@given(SEEDS, st.lists(st.sampled_from([0, 1, 3, 50, 2**31 - 1]), min_size=1), st.booleans())
def test_combinations_that_occur(seed, sizes, sort):
    """With a few large keys, the number of all the combinations is far beyond 64 bits."""
    rng = np.random.default_rng(seed)
    count = rng.choice([0, 9, 2500])
    pools = [np.append(rng.integers(size, size=30) if size else [], -1) for size in sizes]
    codes = [rng.choice(pool, count).astype("i1" if max(pool) < 99 else "i4") for pool in pools]
    rows = [row if min(row) >= 0 else None for row in zip(*codes, strict=True)]
    partition, picks = combinations(codes, sizes, sort)
    assert (partition.codes.tolist(), [*zip(*picks, strict=True)]) == twin(rows, sort)
    assert (partition.size, len(picks)) == (len(picks[0]), len(sizes))


def test_all_combinations():
    partition = all_combinations([np.array([1, 0, -1], "i1"), np.array([2, -1, 0])], [2, 3])
    assert_array_equal(partition.codes, np.array([5, -1, -1], "i4"), strict=True)
    assert partition.size == 6


def test_several_keys():
    days = np.array([[2, 1, 2], [1, "NaT", 2]], "M8[D]")
    groups = nr.groupby(
        [["b", "a", "b"], ["b", "a", None]], days, [[4, 0, 4], [1, 1, 1]], size=(None, None, 9)
    )
    for each in groups, pickle.loads(pickle.dumps(groups)):
        assert each.codes.tolist() == [[2, 0, 2], [1, -1, -1]]
        assert [x.tolist() for x in each.keys[::2]] == [["a", "b", "b"], [0, 1, 4]]
        assert_array_equal(each.keys[1], np.array([1, 1, 2], "M8[D]"), strict=True)
        assert not any(x.flags.writeable for x in each.keys)
        assert each.sum(np.arange(6).reshape(2, 3)).tolist() == [1, 3, 2]


@pytest.mark.parametrize("chunks", [(None, None), (2, None), (None, 3), (2, 3)], ids=str)
def test_keys_with_sizes_or_bins_give_all_combinations(chunks):
    labels = np.array([1, 0, -1, 1, 1]), np.array([0.5, 2.0, 1.0, 7.0, 0.7])
    labels = [x if n is None else da.from_array(x, n) for x, n in zip(labels, chunks, strict=True)]
    with never_computing():
        groups = nr.groupby(*labels, size=(3, None), bins=(None, [0, 2, 4]), right=True)
    for each in groups, pickle.loads(pickle.dumps(groups)):
        assert [*zip(*each.keys, strict=True)] == [*itertools.product(range(3), [0, 2])]
        assert_array_equal(each.codes, np.array([2, 0, -1, -1, 2], "i4"), strict=True)
        assert_allclose(each.sum(np.arange(5.0)), [1, 0, 4, 0, 0, 0])


def test_each_key_has_its_own_unit():
    units = pint.UnitRegistry()
    heights, edges = np.array([150.0, 50.0]) * units.cm, np.array([0.0, 1.0, 2.0]) * units.m
    floors, names = nr.groupby(heights, ["a", "b"], bins=(edges, None)).keys
    assert (floors.m_as("cm").tolist(), names.tolist()) == ([0, 100], ["b", "a"])


A = pd.Series([1, 2], index=["x", "y"])


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "one shape", lambda: nr.groupby([0, 1], [0])),
        (ValueError, "one shape", lambda: nr.groupby([0, 1], [[0, 1]])),
        (ValueError, "different labels", lambda: nr.groupby(A, [0, 0], A[::-1])),
        (ValueError, "different labels", lambda: nr.groupby([0, 0], A).sum(A[::-1])),
        (ValueError, "at most", lambda: nr.groupby([0], [0], size=(2**16, 2**15))),
        (ValueError, "at most", lambda: nr.groupby([0], da.ones(1, dtype=int), size=(2**30, 9))),
        (ValueError, "3 entries", lambda: nr.groupby([0], [0], bins=(0, 1, 2))),
        (ValueError, "not both", lambda: nr.groupby([0], [0], size=(1, 1), bins=(None, [0, 1]))),
        (TypeError, "must be a tuple", lambda: nr.groupby([0], [0], size=1)),
        (TypeError, "True or False", lambda: nr.groupby([0], bins=[0, 1], right=(False, False))),
        (TypeError, "every key", lambda: nr.groupby([0], da.ones(1, dtype=int), size=(None, 2))),
    ],
)
def test_errors(error, message, call):
    with pytest.raises(error, match=message):
        call()
