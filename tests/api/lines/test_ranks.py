"""rankdata, along axes and in groups, against sorting."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import scipy.stats
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import ndreduce as nr

METHODS = ["average", "min", "max", "dense", "ordinal"]
# On both sides of each change of method: insertion, pairs on each CPU, digits, and piles.
LENGTHS = [1, 4, 5, 33, 64, 65, 128, 129, 256, 257, 5000, 2**17, 2**17 + 1, 300_001]
KINDS = {
    "normal": lambda random, n: random.normal(size=n),
    "float32": lambda random, n: random.normal(size=n).astype(">f4"),
    "float16": lambda random, n: random.normal(size=n).astype("f2"),
    "any bits": lambda random, n: np.nan_to_num(random.integers(0, 2**64, n, "u8").view("f8")),
    "clusters": lambda random, n: (
        random.integers(-1, 2, n) * 2**62
        + random.integers(0, 3, n) * 2**36
        + random.integers(0, 999, n)
    ),
    "unsigned": lambda random, n: 2**64 - 1 - random.integers(0, 3, n, "u8") ** 40,
    "ends": lambda random, n: random.choice([-(2**63), 2**63 - 2, 2**63 - 1], n),
    "special": lambda random, n: random.choice([0.0, -0.0, np.inf, -np.inf, 5e-324, 1.0], n),
    "mostly zero": lambda random, n: random.normal(size=n) * (random.random(n) < 0.1),
    "descending": lambda _, n: 1e9 - np.arange(n) * 1e-6,
    "int16": lambda random, n: random.integers(-300, 300, n, "i2"),
    "bool": lambda random, n: random.random(n) < 0.5,
}


def by_sorting(values, method, present=True):
    """For one line."""
    present = np.broadcast_to(present, values.shape) & (values == values)
    x, ranks = values[present], np.full(len(values), np.nan)
    _, number, counts = np.unique(x, return_inverse=True, return_counts=True)
    last, size = np.cumsum(counts)[number], counts[number]
    if method == "ordinal":
        ranks[np.flatnonzero(present)[np.argsort(number, kind="stable")]] = 1 + np.arange(len(x))
    else:
        ranks[present] = {
            "average": last - (size - 1) / 2,
            "min": last - size + 1,
            "max": last,
            "dense": number + 1,
        }[method]
    return ranks


def in_groups(values, labels, method, present=True):
    ranks = np.full(len(values), np.nan)
    present = np.broadcast_to(present, values.shape)
    for label in np.unique(labels[labels >= 0]):
        own = labels == label
        ranks[own] = by_sorting(values[own], method, present[own])
    return ranks


@pytest.mark.parametrize("kind", KINDS)
def test_every_length(kind):
    random = np.random.default_rng(1)
    for i, length in enumerate(LENGTHS):
        values = KINDS[kind](random, length)
        for method in ("ordinal", METHODS[(i + len(kind)) % 4]):
            assert_array_equal(nr.rankdata(values, method), by_sorting(values, method), str(length))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("share", [0.001, 0.6, 1])
def test_a_long_line_with_gaps(method, share):
    random = np.random.default_rng(2)
    values = random.normal(size=200_000).round(4)
    gaps = random.random(len(values)) < share
    expected = by_sorting(values, method, ~gaps)
    assert_array_equal(nr.rankdata(np.ma.array(values, mask=gaps), method).filled(np.nan), expected)
    values[gaps] = np.nan
    assert_array_equal(nr.rankdata(values, method, nan_policy="omit"), expected)
    assert np.isnan(nr.rankdata(values, method)).all()


def by_scipy(values, method, **options):
    """With the dtypes of SciPy 1.17. Later ones give floats, and as narrow as the values."""
    values = values.astype(float) if values.dtype.kind == "f" else values
    ranks = scipy.stats.rankdata(values, method, **options)
    return ranks if method == "average" or np.isnan(ranks).any() else ranks.astype(np.int64)


@given(st.data())
def test_like_scipy(data):
    shape = data.draw(st.lists(st.sampled_from([0, 1, 2, 7, 41, 65]), max_size=3))
    random = np.random.default_rng(data.draw(st.integers(0, 999)))
    values = KINDS[data.draw(st.sampled_from([*KINDS]))](random, 2 * int(np.prod(shape)))
    values = values[::-2].reshape(shape, order=data.draw(st.sampled_from("CF")))
    if values.dtype.kind == "f":
        values[random.random(shape) < data.draw(st.sampled_from([0, 0.02, 0.7]))] = np.nan
    options = {
        "method": data.draw(st.sampled_from(METHODS)),
        "axis": data.draw(st.sampled_from([None, *range(-len(shape), len(shape))])),
        "nan_policy": data.draw(st.sampled_from(["propagate", "omit"])),
    }
    expected = by_scipy(values, **options)
    assert_array_equal(nr.rankdata(values, **options), expected, strict=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", METHODS)
def test_short_lines_side_by_side(kind, method):
    random = np.random.default_rng(6)
    values = KINDS[kind](random, 9 * 275).reshape(9, 275)
    for present in (np.ones(values.shape, bool), random.random(values.shape) < 0.7):
        expected = [by_sorting(x, method, y) for x, y in zip(values.T, present.T, strict=True)]
        found = nr.rankdata(np.ma.array(values, mask=~present), method, axis=0, nan_policy="omit")
        assert_array_equal(found.filled(np.nan).T, expected)


@pytest.mark.parametrize("shape", [(3, 140_000), (140_000, 2), (700, 300), (20_000, 9)])
@pytest.mark.parametrize("axis", [0, 1, None])
def test_many_lines(shape, axis):
    values = np.random.default_rng(3).integers(0, 10**5, shape).T
    expected = by_scipy(values, "max", axis=axis)
    assert_array_equal(nr.rankdata(values, "max", axis=axis), expected, strict=True)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shares", [[1] * 400, [0, 50, 1, 1, 50, 0, 50, 3], [1]])
def test_groups_of_any_size(method, shares):
    random = np.random.default_rng(4)
    length = 450_000 if len(shares) == 8 else 40_000
    labels = random.choice(len(shares), length, p=np.divide(shares, sum(shares)))
    labels[::97] = -1
    values, hidden = 2**60 + random.integers(0, 9999, length), random.random(length) < 0.1
    groups = nr.groupby(labels, size=len(shares))
    found = groups.rankdata(np.ma.array(values, mask=hidden), method)
    assert_array_equal(found.filled(np.nan), in_groups(values, labels, method, ~hidden))
    assert_array_equal(found.mask, hidden | (labels < 0))


@pytest.mark.parametrize("order", "CF")
def test_groups_of_many_series(order):
    random = np.random.default_rng(5)
    labels, values = random.integers(-1, 60, 900), random.integers(0, 9, (900, 37)).copy(order)
    expected = np.transpose([in_groups(series, labels, "min") for series in values.T])
    groups = nr.groupby(labels, size=60)
    assert_array_equal(groups.rankdata(values, "min", axis=0), expected)
    lazy = groups.rankdata(da.from_array(values, (200, 10)), "min", axis=0)
    assert_array_equal(lazy.compute(), expected)


@pytest.mark.parametrize("wrap", [np.asarray, lambda x: da.from_array(x, 2)])
@pytest.mark.parametrize("dtype", ["f4", "M8[ns]", "m8[s]"])
def test_a_gap_spoils_its_own_line(dtype, wrap):
    values = np.array([[5, 3, 5], [2, 0, 1]]).astype(dtype)
    values[1, 1] = "NaT" if values.dtype.kind in "mM" else np.nan
    values, nan = wrap(values), np.nan
    assert_array_equal(nr.rankdata(values, "min", axis=1), [[2, 1, 2], [nan] * 3])
    assert_array_equal(nr.rankdata(values, "min"), [nan] * 6)
    assert_array_equal(nr.rankdata(values, "min", nan_policy="omit"), [4, 3, 4, 2, nan, 1])
    assert_array_equal(nr.groupby([0, 0, 1]).rankdata(values), [[2, 1, 1], [nan, nan, 1]])
    assert_array_equal(nr.rankdata(values[0], "dense", nan_policy="raise"), [2, 1, 2])
    with pytest.raises(ValueError, match="contains nan"):
        np.asarray(nr.rankdata(values, nan_policy="raise"))


def test_dask_stays_lazy():
    def fail(block):
        raise AssertionError("computed")

    values = da.ones((6, 8), chunks=3).map_blocks(fail, meta=np.ones((0, 0)))
    for policy in ("propagate", "omit", "raise"):
        assert nr.rankdata(values, "min", axis=0, nan_policy=policy).shape == (6, 8)
        assert nr.rankdata(values, nan_policy=policy).shape == (48,)


def test_containers():
    series = pd.Series([3, 1, 2], [*"abc"], name="x")
    pd.testing.assert_series_equal(nr.rankdata(series, "min"), series)
    frame = pd.DataFrame({"id": 2**60 + np.array([2, 0, 1]), "price": [0.5, 0.25, 0.75]})
    for method in METHODS:
        assert_array_equal(nr.rankdata(frame, method, axis=0), [[3, 2], [1, 1], [2, 3]])
    with pytest.raises(ValueError, match="no default axis"):
        nr.groupby([0, 0, 1]).rankdata(frame)
    cube = xr.DataArray([[2.0, 1.0]], dims=("a", "b"), attrs={"units": "K", "note": "kept"})
    assert nr.rankdata(cube, axis=1).attrs == {"note": "kept"}
    hidden = np.ma.array([[4, np.nan], [9, 1]], mask=[[0, 1], [0, 0]])
    assert nr.rankdata(hidden, nan_policy="raise").tolist() == [2, None, 3, 1]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"method": "first"}, ValueError, 'unknown method "first"'),
        ({"nan_policy": "skip"}, ValueError, "nan_policy must be one of"),
        ({"axis": 1}, np.exceptions.AxisError, "out of bounds"),
        ({"a": [1j, 2j]}, TypeError, "real values"),
        ({"a": ["x", "y"]}, TypeError, "rankdata cannot take"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        nr.rankdata(**{"a": [1.0, 2.0]} | options)
