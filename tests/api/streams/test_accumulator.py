"""Statistics of data that comes in batches."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from support import values
from support.arrays import REALS, awkward, pick, random_axis, seeds
from support.effort import examples
from support.oracles.descriptions import (
    MOMENTS,
    STREAMED,
    assert_describes,
    bits,
    random_fill,
    random_stats,
)
from support.outcomes import form

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")


def accumulated(*batches, axis=None, **options):
    total = nr.Accumulator(axis, **options)
    for batch in batches:
        total.update(batch)
    return total


@pytest.mark.parametrize("dtype", REALS, ids=str)
@examples(1 / 3)
@given(seeds)
def test_updates_and_merges_against_exact_arithmetic(dtype, seed):
    rng = np.random.default_rng(seed)
    skipna, stats, ddof = rng.random() < 0.5, random_stats(rng, STREAMED), seed % 3 / 2
    array = awkward(rng, random_fill(rng, dtype, skipna), dtype, (1, 2000))
    axis = random_axis(rng, array.ndim)
    axis = 0 if axis == () else axis
    along = 0 if axis is None else pick(rng, np.ravel(axis))
    totals = [nr.Accumulator(axis, stats=rng.permutation(stats), skipna=skipna) for _ in range(3)]
    for batch in np.split(array, np.sort(rng.integers(0, array.shape[along] + 1, 8)), along):
        pick(rng, totals).update(batch)
    total = nr.Accumulator(axis, stats=stats, skipna=skipna)
    for part in totals:
        total.merge(pickle.loads(pickle.dumps(part)))
    with np.errstate(over="ignore"):
        result, whole = total.result(ddof), nr.describe(array, axis, stats=stats, skipna=skipna)
    assert (result._fields, form(result, ordered=False)) == (stats, form(whole, ordered=False))
    assert_describes(result, array, axis, skipna=skipna, ddof=ddof)


def hard_floats(rng, n):
    noise, ramp = rng.standard_normal(n), np.arange(n, dtype=float)
    spike = 1e15 * (ramp == 0)
    return [
        *(ramp * 0.1, 1e9 - ramp / 7, 1.001**ramp),
        *(noise + spike, noise + spike[::-1], noise + 1e8 * (ramp > n / 2)),
        *(1e15 + noise, 1 + noise * 2.0**-52, np.full(n, 0.1)),
        *(rng.uniform(0.5, 1, n) * 1.7e308, noise * 1e-200, noise * 1e-320),
        np.ldexp(noise, np.linspace(-1050, 1000, n).astype(int)),
    ]


def hard_singles(rng, n):
    noise = rng.standard_normal(n)
    return np.float32([np.arange(n) / 10, 1e7 + noise, noise * 5e37, noise * 1e-42])


def hard_integers(rng, n):
    few = rng.integers(0, 3, n)
    return [2**53 + few, 2**63 - 1 - few, -(2**62) + np.arange(n), rng.integers(-(2**63), 2**63, n)]


@pytest.mark.parametrize("series", [hard_floats, hard_singles, hard_integers])
def test_twenty_thousand_tiny_batches(series):
    rng = np.random.default_rng(0)
    ends = np.cumsum(rng.choice([1, 1, 1, 2, 3], 20_000))
    array = np.transpose(series(rng, ends[-1]))
    total = accumulated(*np.split(array, ends[:-1]), axis=0, stats=MOMENTS)
    with np.errstate(over="ignore"):
        assert_describes(total.result(), array, 0, most=array.shape[1])


def test_a_result_can_be_read_at_any_time():
    total = nr.Accumulator()
    assert_array_equal(total.result(), [0, *[np.nan] * 4])
    total.update([1.0, 3.0])
    first = total.result()
    total.update([8.0, 8.0])
    assert (first, total.result()) == ((2, 2, 1, 1, 3), (4, 5, 9.5**0.5, 1, 8))


def test_neither_batches_nor_results_are_kept():
    batch = np.ones((1, 3))
    total = accumulated(batch, axis=0, stats=STREAMED)
    before = bits(total.result())
    for array in (batch, *total.result()):
        array[...] = 7
    assert bits(total.result()) == before


def test_ddof_and_min_count():
    total = accumulated([[1, np.nan]], [[3, 5]], axis=0, stats=("var", "max"), skipna=True)
    assert_array_equal(total.result(ddof=1), [[2, np.nan], [3, 5]])
    assert_array_equal(total.result(min_count=2), [[1, np.nan], [3, np.nan]])


def test_empty_batches_change_nothing_and_have_no_say_in_the_dtype():
    batch = np.uint8([1, 2, 6])
    found = accumulated([], batch, np.empty((0, 4)), [], stats=STREAMED).result()
    assert bits(found) == bits(nr.describe(batch, stats=STREAMED))
    empty = np.empty((0, 2), np.int16)
    assert bits(accumulated(empty, axis=0).result()) == bits(nr.describe(empty, 0))


@pytest.mark.parametrize("first", ["?", "u1", "i8", "u8", "f2", "f4", ">f8"])
@pytest.mark.parametrize("second", ["?", "i1", "u8", "f4", "f8"])
def test_dtypes_promote(first, second):
    batches = np.array([0, 3, 100], first), np.array([1, 7], second)
    result, joined = accumulated(*batches, stats=STREAMED).result(), np.concatenate(batches)
    assert form(result) == form(nr.describe(joined, stats=STREAMED))
    assert_describes(result, joined)


def test_an_integer_sum_that_wraps_is_whole_again_among_floats():
    total = accumulated(np.full(8, 2**62), stats=["sum"])
    assert total.result() == (0,)
    total.update([0.5])
    assert total.result() == (2.0**65,)


def test_complex_batches():
    array = values.noise(np.random.default_rng(0), (50, 3), np.dtype(complex))
    result = accumulated(array[:7], array[7:], axis=0, stats=MOMENTS).result()
    assert_allclose(
        result, [[50] * 3, *(getattr(np, name)(array, 0) for name in MOMENTS[1:])], 1e-14
    )


def test_masked_values_are_left_out():
    assert accumulated(np.ma.array([1, 50], mask=[0, 1]), [3]).result() == (2, 2, 1, 1, 3)


@pytest.mark.parametrize(
    "batch",
    [
        *(np.ones(shape) for shape in [(2, 4), (2, 1), (0, 4), (3,), (2, 3, 1), ()]),
        np.ones((2, 3), complex),
        np.ones((2, 3), object),
        np.ones((2, 3), "M8[s]"),
        [["a", "b", "c"]],
        [[1, 2, 3], [4]],
        None,
    ],
)
@pytest.mark.parametrize("stats", [MOMENTS, STREAMED])
def test_a_batch_that_does_not_fit_changes_nothing(stats, batch):
    total = accumulated(np.eye(3), axis=0, stats=stats)
    before = pickle.dumps(total)
    with pytest.raises(ValueError, match=r"not fit|out of bounds|inhomogeneous"):
        total.update(batch)
    assert pickle.dumps(total) == before


@pytest.mark.parametrize(
    ("batches", "options"),
    [
        ([np.ones((3, 4))], {}),
        ([np.ones((3, 3), complex)], {}),
        *(
            (batches, options)
            for batches in ([], [np.eye(3)])
            for options in ({"axis": 1}, {"axis": None}, {"stats": ["sum"]}, {"skipna": True})
        ),
    ],
)
def test_a_merge_that_does_not_fit_changes_nothing(batches, options):
    usual = {"axis": 0, "stats": MOMENTS}
    totals = [accumulated(np.eye(3), **usual), accumulated(*batches, **usual | options)]
    before = pickle.dumps(totals)
    for first, second in (totals, totals[::-1]):
        with pytest.raises(ValueError, match=r"not fit|cannot merge"):
            first.merge(second)
    assert pickle.dumps(totals) == before


def test_axes_may_be_spelled_differently():
    total = accumulated(np.ones((2, 3, 4)), axis=(0, 2))
    total.merge(accumulated(np.ones((1, 3, 2)), axis=(-1, 0)))
    assert_array_equal(total.result().count, [10] * 3)


def test_merged_accumulators_stay_independent():
    first, second = nr.Accumulator(), accumulated([1, 3])
    first.merge(second)
    first.update([5])
    first.merge(first)
    assert (first.result().count, second.result().count) == (6, 2)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: nr.Accumulator(stats=["argmax"]), ValueError, "valid names"),
        (lambda: nr.Accumulator(stats=["argmin"]), ValueError, "valid names"),
        (lambda: nr.Accumulator(0.5), TypeError, "axis"),
        (lambda: nr.Accumulator().merge([1]), TypeError, "only an Accumulator"),
        (lambda: nr.Accumulator().result(min_count=-1), ValueError, "min_count"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_concurrent_updates_lose_nothing():
    array = np.random.default_rng(0).integers(
        1000, size=(600, 2, 500)
    )  # wide enough to drop the GIL
    total = nr.Accumulator(0, stats=STREAMED)

    def add(number):
        if number % 3:
            total.update(array[number])
        else:
            total.merge(accumulated(array[number], axis=0, stats=STREAMED))
        return total.result().count

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(6) as pool:
            counts = np.array([*pool.map(add, range(len(array)))])
    finally:
        sys.setswitchinterval(interval)
    assert np.all(counts == counts[:, :1])  # nobody saw half an update
    assert_describes(total.result(), array.reshape(-1, 500), 0)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_the_same_bits_on_any_number_of_threads(axis):
    batches, found = np.random.default_rng(0).normal(1e6, 1, (3, 8, 50_000)), set()
    for threads in (1, 2, 3, 7):
        nr.set_num_threads(threads)
        total = accumulated(*batches, axis=axis, stats=STREAMED)
        found.add((pickle.dumps(total), np.array(total.result()).tobytes()))
    assert len(found) == 1


def test_single_frames_wait_for_one_another():
    frames = np.random.default_rng(0).normal(50, 2, (150, 30, 40)).astype(np.float32)
    stats = ("count", "mean", "std", "first", "last")
    watched, unwatched = (nr.Accumulator(0, stats=stats) for _ in range(2))
    reused = np.empty_like(frames[:1])
    for number, frame in enumerate(frames):
        reused[0] = frame
        for total in (watched, unwatched):
            total.update(reused.astype(">f8") if number == 70 else reused)
        assert watched.result().count[0, 0] == number + 1
        with pytest.raises(ValueError, match="do not fit"):
            watched.update(reused[:, 1:] if number % 2 else reused + 0j)
    assert pickle.dumps(watched) == pickle.dumps(unwatched)
    wanted = nr.describe(frames.astype(float), 0, stats=stats)
    np.testing.assert_allclose(watched.result(), wanted, 1e-14)
    watched.update(frames[:1])
    restored = pickle.loads(pickle.dumps(watched))
    for total in (watched, restored):
        total.update(frames[1:2])
    assert pickle.dumps(watched) == pickle.dumps(restored)
