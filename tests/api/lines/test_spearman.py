"""Spearman's correlation against exact arithmetic on ranks from sorting, and against SciPy."""

import math
from bisect import bisect_left, bisect_right

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.containers.lazy import chunked, computed, never_computing

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

DTYPES = ["f8", "f8", ">f8", "f4", "f2", "i8", ">i8", "u8", ">u8", "i4", "u1", "?"]
LENGTHS = [0, 1, 2, 3, 9, 16, 17, 32, 33, 64, 65, 257, 300]  # around each change of method
seeded = given(random=st.integers(0, 2**32).map(np.random.default_rng))


def spearman(*arguments, **options):
    return nr.correlation(*arguments, method="spearman", **options)


def exact(x, y, skipna=True):
    """Python compares its integers and floats exactly. A masked value becomes None."""
    pairs = [pair for pair in zip(x.tolist(), y.tolist(), strict=True) if None not in pair]
    kept = [(a, b) for a, b in pairs if a == a and b == b]
    if not kept or not (skipna or len(kept) == len(pairs)):
        return math.nan
    first, second = map(centred_ranks, zip(*kept, strict=True))
    xx, xy, yy = (
        sum(map(int.__mul__, *each)) for each in ((first, first), (first, second), (second, second))
    )
    return xy / math.sqrt(xx * yy) if xx and yy else math.nan


def centred_ranks(values):
    """Twice those, which are whole."""
    ordered = sorted(values)
    return [bisect_left(ordered, x) + bisect_right(ordered, x) - len(values) for x in values]


def variable(random, shape, dtype=None):
    """With ties, extreme values, and perhaps NaN and a mask, in either layout."""
    dtype = np.dtype(dtype or random.choice(DTYPES))
    values = random.integers(random.choice([2, 9, 200]), size=shape).astype(dtype.newbyteorder("="))
    if dtype.kind == "f":
        special = [np.inf, -np.inf, -0.0, -1, np.finfo(dtype).smallest_subnormal]
        special += [np.nan] * random.integers(2)
        values = np.where(random.random(shape) < 0.1, random.choice(special, shape), values)
    elif dtype.itemsize == 8:  # as doubles, the bits of these would be NaN or negative
        values += np.where(
            random.random(shape) < 0.5, *np.array([2**63 - 99, 2**64 - 99], "u8")
        ).view(values.dtype)
    values = values.astype(dtype, random.choice(["C", "F"]))
    return np.ma.array(values, mask=random.random(shape) < 0.2) if random.random() < 0.3 else values


def assert_exact(found, wanted, *variables):
    dtype = np.result_type(*variables)
    assert found.dtype == (dtype.newbyteorder("=") if dtype.kind == "f" else np.float64)
    np.testing.assert_allclose(found, wanted, 2 * np.finfo(found.dtype).eps, 0)


@pytest.mark.parametrize("length", LENGTHS)
@seeded
def test_along_axes(length, random):
    x, y = variable(random, (3, length)), variable(random, (random.choice([1, 3]), length))
    skipna = random.random() < 0.7
    wanted = [exact(x[i], y[i % len(y)], skipna) for i in range(3)]
    assert_exact(spearman(x, y, 1, skipna=skipna), wanted, x, y)
    assert_exact(spearman(y.T, x.T, 0, skipna=skipna, keepdims=True)[0], wanted, x, y)


@seeded
def test_over_several_axes(random):
    x, y = variable(random, (7, 2, 30)), variable(random, (7, 2, 30))
    wanted = [exact(x[:, i].ravel(), y[:, i].ravel()) for i in range(2)]
    assert_exact(spearman(x, y, (0, 2), skipna=True), wanted, x, y)


@seeded
def test_in_groups(random):
    labels, width = np.minimum(random.integers(-1, 12, 600), 6), random.choice([1, 5])
    x, y, skipna = variable(random, (600, width)), variable(random, 600), random.random() < 0.7
    found = nr.groupby(labels, size=8).correlation(x, y, 0, method="spearman", skipna=skipna)
    wanted = [[exact(a, y[labels == i], skipna) for a in x[labels == i].T] for i in range(8)]
    assert_exact(found, wanted, x, y)


@pytest.mark.parametrize("seed", range(8))
def test_on_dask(seed):
    random = np.random.default_rng(seed)
    x, y = (np.ma.getdata(variable(random, (40, 3))) for _ in range(2))
    groups = nr.groupby(np.arange(40) % 3)
    for function, axis in ((nr.correlation, None), (nr.correlation, 0), (groups.correlation, 0)):
        with never_computing():
            lazy = function(
                chunked(random, x), da.from_array(y, 7), axis, method="spearman", skipna=True
            )
        np.testing.assert_array_equal(
            computed(lazy), function(x, y, axis, method="spearman", skipna=True), strict=True
        )


@seeded
def test_a_matrix(random):
    """Some columns have their gaps in the same rows."""
    table = variable(random, (random.choice(LENGTHS), 5))
    table[:, 3], table[:, 4] = (
        table[:, 0] // 3 if table.dtype.kind in "iu" else table[:, 0],
        table[:, 4] == 0,
    )
    skipna, min_count = random.random() < 0.7, random.choice([0, 25])
    present = ~np.ma.getmaskarray(table) & np.ma.getdata(table == table)
    wanted = np.array([[exact(x, y, skipna) for y in table.T] for x in table.T])
    wanted[present.T @ present.astype(int) < min_count] = np.nan
    for given_table, axis in ((table, 0), (table.T, 1)):
        found = nr.correlation_matrix(
            given_table, axis, method="spearman", skipna=skipna, min_count=min_count
        )
        assert_exact(found, wanted, table)


@pytest.mark.parametrize("dtypes", [("f8", "u8"), ("i8", "f4")])
def test_long_lines_and_large_groups(dtypes):
    """Too long for one thread, or to be gathered."""
    stats, random = pytest.importorskip("scipy.stats"), np.random.default_rng(0)
    x = random.integers(0, 10**6, 1_100_000).astype(dtypes[0])
    y = (x + random.integers(0, 10**5, len(x))).astype(dtypes[1])
    (x if x.dtype.kind == "f" else y)[::1000] = np.nan
    wanted = stats.spearmanr(x[~np.isnan(x + y)], y[~np.isnan(x + y)]).statistic
    assert spearman(x, y, skipna=True) == pytest.approx(wanted, 1e-12)
    assert np.isnan(spearman(x, y))
    groups = nr.groupby(np.arange(len(x)) % 1000 == 0)
    np.testing.assert_allclose(groups.correlation(x, y, method="spearman"), [wanted, np.nan], 1e-12)


def test_long_lines_beside_each_other():
    random = np.random.default_rng(1)
    x, y = variable(random, (2**18 + 1, 2), ">i8"), variable(random, 2**18 + 1, "f8")
    y = np.ma.array(y, mask=np.arange(len(y)) % 50 > 0)
    wanted = [exact(column, y) for column in x.T]
    np.testing.assert_allclose(spearman(x, y, 0, skipna=True), wanted, 0, 2e-15)


def test_a_matrix_whose_sums_exceed_64_bits():
    table = np.repeat(np.arange(3_200_000, dtype="f4")[:, None], 2, 1)
    table[0, 0] = table[-1, 1] = np.nan
    assert (nr.correlation_matrix(table, method="spearman", skipna=True) == 1).all()


@pytest.mark.parametrize("length", [5, 1000, 300_000])
def test_a_monotonic_relation_gives_exactly_one(length):
    x = np.random.default_rng(0).integers(length, size=length) / length
    assert (spearman(x, np.exp(x)), spearman(x, -(x**3))) == (1, -1)


@pytest.mark.parametrize("dtype", ["M8[ns]", ">m8[s]"])
def test_dates(dtype):
    dates = (2**60 + np.array([[0, 2, 1, 3, 4]] * 2)).astype(dtype)
    dates[1, 4], values = "NaT", np.arange(5.0)
    for pair in ((dates, values), (values, dates), (dates, values.astype("m8[D]"))):
        np.testing.assert_array_equal(spearman(*pair, 1), [0.9, np.nan])
        np.testing.assert_array_equal(spearman(*pair, 1, skipna=True), [0.9, 0.8])
    for skipna, shared in ((False, np.nan), (True, 1)):
        found = nr.correlation_matrix(dates, 1, method="spearman", skipna=skipna)
        np.testing.assert_array_equal(found, [[1, shared], [shared, shared]])


def test_refusals():
    x, groups = np.arange(4.0), nr.groupby([0, 0, 1, 1])
    for function in (nr.correlation, groups.correlation):
        with pytest.raises(ValueError, match=r"^spearman takes no weights$"):
            function(x, x, method="spearman", weights=x)
        with pytest.raises(TypeError, match="complex"):
            function(x, x * 1j, method="spearman")
    for method in ("kendall", None, ["spearman"]):
        for function, other in (
            (nr.correlation, x),
            (groups.correlation, x),
            (nr.correlation_matrix, 0),
        ):
            with pytest.raises(ValueError, match="method must be 'pearson' or 'spearman'"):
                function(x, other, method=method)
