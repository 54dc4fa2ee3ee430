"""Finding keys, alone and in combination, against slow twins."""

import itertools
import pickle
from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support.containers.lazy import never_computing
from support.effort import examples

import ndreduce as nr
from ndreduce._ops.groups.codes import narrowed, recoded
from ndreduce._ops.groups.combinations import all_combinations, combinations
from ndreduce._ops.groups.keys import compacted, factorize, factorize_text
from ndreduce._ops.groups.sorting import sorting_order

SEEDS = st.integers(0, 2**32)
INTEGERS = ["i1", "i2", ">i2", "i4", ">i4", "i8", ">i8"]


def twin(rows, sort):
    """The codes and the keys of some Python objects. None is in no group."""
    keys = [row for row in dict.fromkeys(rows) if row is not None]
    keys = sorted(keys) if sort else keys
    numbers = {key: number for number, key in enumerate(keys)}
    return [numbers.get(row, -1) for row in rows], keys


def assert_factorized(labels, rows):
    for sort in True, False:
        codes, keys = factorize(labels, sort)
        assert (codes.dtype, keys.dtype) == (np.int32, labels.dtype)
        assert (codes.tolist(), keys.tolist()) == twin(rows, sort)


@given(
    SEEDS,
    st.sampled_from([*INTEGERS, "u1", "u2", "u4", ">u4", "u8", ">u8"]),
    st.sampled_from([1, 2, 200, 5000, 2**64]),
    st.sampled_from(["lowest", "about zero", "highest"]),
    st.sampled_from(["shuffled", "sorted", "nearly sorted", "strided", "an outlier"]),
)
@examples(4)
def test_integers(seed, dtype, span, where, order):
    rng, limits = np.random.default_rng(seed), np.iinfo(dtype)
    span = min(span, 2**limits.bits)
    low = {"lowest": limits.min, "highest": limits.max - span + 1}.get(where, -(span // 2))
    low, native = max(low, limits.min), np.dtype(dtype).newbyteorder("=")
    pool = rng.integers(low, low + span - 1, rng.choice([3, 4000]), native, endpoint=True)
    labels = rng.choice(pool, rng.choice([1, 30, 3000, 4000])).astype(dtype)
    if "sorted" in order:
        labels.sort()
    if order in ("nearly sorted", "an outlier"):
        labels[-1] = limits.min
    labels = labels[::-2] if order == "strided" else labels
    assert_factorized(labels, labels.tolist())


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f4", "f8", ">f8", "g", "c8", "c16"])
@pytest.mark.parametrize("zeros", [[], [-0.0], [0.0, -0.0]], ids=str)
def test_floats(dtype, zeros):
    rng = np.random.default_rng(0)
    pool = [*zeros, np.nan, -np.nan, np.inf, -np.inf, *rng.normal(size=300)]
    labels = rng.choice(pool, 4000).astype(dtype)
    rows = [x if x == x else None for x in labels.real.tolist()]
    assert_factorized(labels, rows)


def test_every_nan_is_missing_and_the_tiniest_numbers_are_not_zero():
    bits = [0x7FF0000000000001, 1, 0xFFF8000000000123, 0, 2, 2**63]
    assert nr.groupby(np.array(bits, "u8").view("f8")).codes.tolist() == [-1, 1, -1, 0, 2, 0]


@pytest.mark.parametrize("dtype", ["M8[s]", ">M8[D]", "m8[ms]", ">m8[s]"])
@pytest.mark.parametrize("gaps", [slice(0), slice(3), slice(0, None, 7), slice(None)], ids=str)
@pytest.mark.parametrize("arrange", [np.sort, np.flip, lambda x: x * 99])
def test_dates(dtype, gaps, arrange):
    labels = arrange(np.random.default_rng(0).integers(-500, 500, 2000)).astype(dtype)
    labels[gaps] = "NaT"
    assert_factorized(labels, labels.tolist())


def test_a_boolean_is_true_whatever_its_byte():
    for repeats in 1, 500:
        labels = np.array([2, 0, 255, 1] * repeats, "u1").view(bool)
        assert_factorized(labels, [True, False, True, True] * repeats)


def words(rng, longest):
    """Many differ from another only in one letter, or in their length."""
    letters = np.array([*"aaaaaaaaaaaabé"])
    pool = ["".join(rng.choice(letters, n)) for n in rng.integers(longest + 1, size=600)]
    return [pool[i] for i in rng.integers(len(pool), size=rng.choice([1, 2000]))]


@given(SEEDS, st.sampled_from(["S", "U", ">U", "T", "O"]), st.integers(0, 40))
def test_strings(seed, dtype, longest):
    rows = words(np.random.default_rng(seed), longest)
    rows = [row.encode() for row in rows] if dtype == "S" else rows
    assert_factorized(np.array(rows, dtype), rows)


@given(SEEDS, st.integers(0, 40))
def test_strings_in_arrows_layout(seed, longest):
    rows = [row.replace("b", "\0").encode() for row in words(np.random.default_rng(seed), longest)]
    offsets = np.cumsum([3, *map(len, rows)], dtype="i4")
    codes, firsts = factorize_text(offsets, np.frombuffer(b"".join([b"not", *rows]), "u1"))
    assert (codes.tolist(), [rows[i] for i in firsts]) == twin(rows, False)
    assert firsts.tolist() == [rows.index(rows[i]) for i in firsts]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "a"])
def test_the_missing_string(gap):
    labels = np.array(["b", gap, "", "a", gap], np.dtypes.StringDType(na_object=gap))
    gap = gap if isinstance(gap, str) else None
    assert_factorized(labels, ["b", gap, "", "a", gap])


@pytest.mark.parametrize("container", [pd.Series, pd.Index, pd.array])
@pytest.mark.parametrize(
    "column",
    [
        pd.Categorical(["b", None, "a", "b"], ["c", "b", "a"]),
        pd.Categorical.from_codes([0, -1, 1, 0], [2**62 + 1, 2**62]),
        pd.array(["a\0c", None, "a\0b", "a\0c"], "string[pyarrow]"),
        pd.array(["a\0c", None, "a\0b", "a\0c"], "string[python]"),
        pd.DatetimeIndex(["2002", None, "2001", "2002"], tz="Asia/Tokyo").array,
        pd.PeriodIndex(["2002", None, "2001", "2002"], freq="M").array,
    ],
    ids=lambda column: str(column.dtype),
)
def test_columns_of_pandas_have_the_keys_of_their_values(column, container):
    groups = nr.groupby(container(column))
    assert groups.codes.tolist() == [1, -1, 0, 1]
    assert groups.keys.tolist() == [column[2], column[0]]
    assert nr.groupby(container(column[1:2])).codes.tolist() == [-1]
    assert nr.groupby(container(column[:0])).keys.size == 0


def test_objects_are_compared_by_value():
    """-1 and -2 have one hash."""
    rows = [-1, 1, 10**30, -2, 1.0, True, Fraction(1, 2), 0.5, int(str(10**30)), -2.0]
    gaps = [None, float("nan"), pd.NA, pd.NaT]
    assert_factorized(np.array(rows + gaps, object), rows + [None] * 4)
    assert factorize(np.array([1, "a", 1], object), sort=False)[0].tolist() == [0, 1, 0]


def test_gaps_that_have_one_hash_are_not_all_compared():
    class Gap:
        comparisons = 0

        def __hash__(self):
            return 0

        def __eq__(self, other):
            Gap.comparisons += 1
            return False

    assert nr.groupby([0, *(Gap() for _ in range(500))]).codes.tolist() == [0] + [-1] * 500
    assert Gap.comparisons < 5000


def test_an_objects_own_error_reaches_the_caller():
    class Touchy:
        def __hash__(self):
            return 0

        def __eq__(self, other):
            raise ArithmeticError

    with pytest.raises(ArithmeticError):
        nr.groupby([Touchy() for _ in range(9)])
    with pytest.raises(TypeError, match="hashable"):
        nr.groupby([{}, {}])


@pytest.mark.parametrize("dtype", ["i4", "i8", "u8", ">i8", "M8[ns]"])
def test_keys_that_differ_only_in_their_last_bits_are_sorted(dtype):
    labels = np.random.default_rng(0).permutation(np.arange(-2500, 2500))
    labels = np.append(labels, [-(2**63) + 1, 2**63 - 1, 2**31 - 1]).astype(dtype)
    assert_array_equal(nr.groupby(labels).codes, np.unique(labels, return_inverse=True)[1])


@pytest.mark.parametrize("dtype", ["i1", "i8", "u8", "f8", "m8[s]"])
@pytest.mark.parametrize("step", [1, 2**56])
def test_the_stable_order_keeps_ties_in_place(dtype, step):
    rng = np.random.default_rng(0)
    keys = (rng.integers(-99, 99, 70_001) * step + rng.integers(3, size=70_001)).astype(dtype)
    assert_array_equal(sorting_order(keys, stable=True), keys.argsort(stable=True))


@pytest.mark.parametrize("step", [1, 3, 2**20, 2**32, 2**43])
def test_many_keys_on_any_number_of_threads(step):
    """The table grows several times. With a weak hash, the larger steps would take minutes."""
    labels = np.random.default_rng(0).integers(-(2**19), 2**19, 700_001) * step
    keys, codes = np.unique(labels, return_inverse=True)
    for threads in 1, 3:
        nr.set_num_threads(threads)
        for groups in nr.groupby(labels), nr.groupby(labels >> 9, labels & 511):
            assert_array_equal(groups.codes, codes)
        assert_array_equal(groups.keys[0] * 512 + groups.keys[1], keys)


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


@pytest.mark.parametrize("dtype", ["?", "u1", "u2", "u4", "u8", *INTEGERS])
@pytest.mark.parametrize("size", [0, 1])
def test_a_code_beyond_the_size_is_refused(dtype, size):
    codes = np.zeros(5000, dtype)
    codes[-1] = True if dtype == "?" else np.iinfo(dtype).max
    with pytest.raises(ValueError, match=f"a code is {int(codes[-1])}, but size is {size}"):
        nr.groupby(codes, size=size)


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
    units = pytest.importorskip("pint").UnitRegistry()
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


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("prefix", ["", "a long prefix that all share "])
def test_keys_that_first_occur_late(threads, prefix):
    """By then all the threads look labels up. Some runs of equal ones span several steps."""
    nr.set_num_threads(threads)
    random = np.random.default_rng(0)
    numbers = random.integers(20, size=200_001)
    numbers[random.integers(20_000, 200_001, 900)] = np.arange(900)
    numbers[[65_535, 65_536, -1]], numbers[150_000:151_000] = [1000, 1001, 1002], 1003
    expected, _ = twin(numbers.tolist(), sort=False)
    assert factorize(numbers * 2**40, sort=False)[0].tolist() == expected
    words = [f"{prefix}{number}".encode() for number in numbers]
    offsets, data = np.cumsum([0, *map(len, words)]), np.frombuffer(b"".join(words), "u1")
    assert factorize_text(offsets, data)[0].tolist() == expected
    assert factorize(np.array(words), sort=False)[0].tolist() == expected


@pytest.mark.parametrize("dtype", ["i4", "i8", "u8", "M8[s]"])
def test_keys_that_seldom_repeat(dtype):
    limits, random = np.iinfo(dtype.replace("M8[s]", "i8")), np.random.default_rng(0)
    numbers = random.integers(limits.min, limits.max, 150_000, limits.dtype)
    numbers[::7], numbers[5] = numbers[1::7], limits.min
    labels = numbers.view(dtype)
    present = labels == labels
    keys, inverse = np.unique(labels[present], return_inverse=True)
    codes, found = factorize(labels)
    assert_array_equal(found, keys, strict=True)
    assert_array_equal(codes[present], inverse)
    assert (codes[~present] == -1).all()
