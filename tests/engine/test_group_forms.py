"""Every group's result, for groups of each form that the engine tells apart."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ndreduce as nr
from ndreduce._ops.groups import lines

pytestmark = pytest.mark.usefixtures("native_only")


def scattered(random, count, size):
    return random.integers(-1, size, count)


def ascending(random, count, size):
    return np.sort(scattered(random, count, size))


def skewed(random, count, size):
    return (random.zipf(1.3, count) * 7) % size


def skewed_runs(random, count, size):
    return np.sort(skewed(random, count, size))


def shuffled_runs(random, count, size):
    return random.permutation(size)[ascending(random, count, size)]


def in_turn(_, count, size):
    return np.arange(count) % size


FORMS = [scattered, ascending, skewed, skewed_runs, shuffled_runs, in_turn]
# Long runs, several blocks and tasks, many groups, and those in two rounds.
SIZES = [(70_001, 3), (300_007, 1001), (150_001, 70_003), (1_200_007, 33_001)]


def exact(values, codes, size):
    """From one stable sort. The values are whole, so that every sum is exact."""
    keep = (codes >= 0) & ~np.ma.getmaskarray(values) & ~np.isnan(np.ma.getdata(values))
    places = np.flatnonzero(keep)
    x, codes = np.ma.getdata(values)[keep].astype(np.int64), codes[keep]
    count = np.bincount(codes, minlength=size)
    start, n = (count.cumsum() - count)[count > 0], count[count > 0]
    by_place, by_value = (np.argsort(key, stable=True) for key in (codes, codes * 256 + x))
    total, squares = (np.add.reduceat(each[by_place], start) for each in (x, x * x))
    return count > 0, {
        "count": n,
        "sum": total,
        "var": (n * squares - total**2) / n**2,
        "last": x[by_place[start + n - 1]],
        "max": x[by_value[start + n - 1]],
        "argmin": places[by_value[start]],
        "median": (x[by_value[start + (n - 1) // 2]] + x[by_value[start + n // 2]]) / 2,
    }


def assert_exact(groups, values, **options):
    occurs, wanted = exact(values.ravel(), groups.codes.ravel(), len(groups.keys))
    found = groups.describe(values, stats=[*wanted], dtype=float, **options)
    assert not found.count[~occurs].any() and np.isnan(found.median[~occurs]).all()
    for name, result in zip(wanted, found, strict=True):
        assert_allclose(result[occurs], wanted[name], 1e-14 * (name == "var"), err_msg=name)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("count", "size"), SIZES)
def test_one_series(form, count, size):
    random = np.random.default_rng(0)
    groups = nr.groupby(form(random, count, size), size=size)
    whole, hidden = random.integers(-99, 99, count), random.random(count) < 0.1
    assert_exact(groups, np.where(hidden, np.nan, whole), skipna=True)
    if count < 10**6:
        assert_exact(groups, whole.astype(">f4")[::-1])
        assert_exact(groups, np.ma.array(whole, "i1", mask=hidden))
        assert_exact(groups, whole)


@pytest.mark.parametrize("size", [5, 40_000])
@pytest.mark.parametrize("form", [scattered, ascending])
def test_grouped_axes_that_do_not_merge(form, size):
    random = np.random.default_rng(1)
    groups = nr.groupby(form(random, 301 * 203, size).reshape(301, 203), size=size)
    assert_exact(groups, random.integers(99, size=(203, 302)).astype(float).T[1:])


@pytest.mark.parametrize(
    ("shape", "size"),
    [((70, 90), 9), ((19, 3001), 11), ((19, 3001), 2), ((5, 50_001), 40_000), ((600, 7), 3)],
)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("form", [skewed, ascending])
def test_many_series_are_each_as_one(form, order, shape, size):
    random = np.random.default_rng(2)
    groups = nr.groupby(form(random, shape[1], size), size=size)
    values = random.integers(99, size=shape).astype("f4", order=order)
    values = np.ma.array(values, mask=random.random(shape) < 0.1)
    stats = ("sum", "argmax", "first", "median", "p10", "mad")
    found = groups.describe(values, stats=stats)
    for series in (0, shape[0] // 2, -1):
        wanted = groups.describe(values[series], stats=stats)
        for result, one in zip(found, wanted, strict=True):
            assert_array_equal(result[series], one)


@pytest.mark.parametrize(("count", "size"), SIZES)
@pytest.mark.parametrize("form", [skewed, skewed_runs])
def test_bits_do_not_depend_on_the_threads(form, count, size):
    random = np.random.default_rng(3)
    groups, values = nr.groupby(form(random, count, size), size=size), random.normal(size=count)
    bits = set()
    for threads in (1, 3):
        nr.set_num_threads(threads)
        bits.add(np.array(groups.describe(values, stats=("mean", "skew", "p30"))).tobytes())
    assert len(bits) == 1


@pytest.mark.parametrize("size", [7, 40_000])
def test_nan_and_wide_integers_stay_in_their_group(size):
    codes = np.random.default_rng(4).permutation(np.arange(5 * 40_000) % size)
    groups, values, wide = nr.groupby(codes), np.ones(len(codes)), np.ones(len(codes), "u8")
    values[9], wide[9] = np.nan, 2**63 + 1
    counts, chosen = np.bincount(codes), np.arange(size) == codes[9]
    assert_array_equal(groups.mean(values), np.where(chosen, np.nan, 1))
    assert_array_equal(groups.median(values), np.where(chosen, np.nan, 1))
    assert_array_equal(groups.sum(wide), counts.astype("u8") + chosen * np.uint64(2**63))
    assert_array_equal(groups.quantile(wide, 1, method="lower"), np.where(chosen, wide[9], 1))


@pytest.mark.parametrize("gathered", [50, 2**20])
@pytest.mark.parametrize("shape", [(2000,), (2000, 9)])
def test_weighted_quantiles(monkeypatch, shape, gathered):
    monkeypatch.setattr(lines, "GATHERED", gathered)
    random, q = np.random.default_rng(5), [0.9, 0, 0.5]
    codes, values = skewed(random, 2000, 12), random.normal(size=shape)
    weights = random.integers(4, size=2000) * (codes != 7)
    groups, options = nr.groupby(codes, size=13), {"method": "inverted_cdf"}
    found = groups.quantile(values, q, 0, weights=weights, **options)
    for group in range(13):
        repeated = values[codes == group].repeat(weights[codes == group], 0)
        wanted = np.quantile(repeated, q, 0, **options) if len(repeated) else np.nan
        assert_array_equal(found[:, group], wanted)
    lazy = groups.quantile(da.from_array(values, 700), q, 0, weights=weights, **options)
    assert_array_equal(lazy.compute(), found)


def test_bad_weights_for_quantiles():
    groups = nr.groupby([0, 1])
    with pytest.raises(ValueError, match="inverted_cdf"):
        groups.quantile([1, 2], 0.5, weights=[1, 1])
    with pytest.raises(ValueError, match="weights"):
        groups.quantile([1, 2], 0.5, method="inverted_cdf", weights=[1, -1])


def test_a_few_short_groups_that_cancel():
    values = np.array([1e16, 1e16, 97, 98, -5e15, -5e15, -5e15, -5e15])
    assert_array_equal(nr.groupby([1, 2] * 4).sum(values, skipna=True), [97, 98])
