"""Every row that takes weights, and every row of pairs, against its twin on repeated values."""

import pickle

import dask.array as da
import numpy as np
import pytest
from support.containers.lazy import computed, never_computing
from support.oracles.exact import slices
from support.oracles.twins import assert_close, every_row, sample, twin

import ndreduce as nr
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import PAIR_ROWS

pytestmark = pytest.mark.usefixtures("native_only")

SHAPE = (301, 37)
CHUNKS = ((100, 0, 201), (1, 36))


def repeats(shape, least=0):
    return np.random.default_rng(2).integers(least, 4, shape)


def assert_matches_repeats(found, row, array, weights, axis, where=True):
    assert found.dtype == row.result_for(array.dtype, weighted=True)
    times = weights * (where & ~np.isnan(array))
    for (index, values), (_, counts) in zip(
        slices(array, axis, most=3), slices(times, axis, most=3), strict=True
    ):
        if row.locates or found.dtype.kind in "iu":  # positions and counts are of the values
            wanted = twin(row, values, counts > 0)
        else:
            repeated = np.repeat(values, counts)
            wanted = twin(row, repeated, np.ones(repeated.shape, bool))
        assert_close(found[index], wanted, (array.shape, axis, index))


def weighted(row, array, weights, axis, **options):
    return nr.describe(array, axis, stats=row.name, weights=weights, skipna=True, **options)[0]


@every_row(Walk.DESCRIBE, weighted=True)
def test_weights_on_axes(row, dtype):
    array, where = sample(SHAPE, dtype, gaps=True), repeats(SHAPE[::-1]).T > 0
    for weights in (repeats(SHAPE), repeats((301, 1), 1).astype("f4"), repeats(37) > 0):
        for axis, mask in ((None, True), (0, where), (1, True)):
            found = weighted(row, array, weights, axis, where=mask)
            assert_matches_repeats(found, row, array, weights.astype(int), axis, mask)


@every_row(Walk.DESCRIBE, weighted=True)
def test_weights_on_threads(row, dtype):
    array, weights, found = sample((100_003, 3), dtype, gaps=True), repeats((100_003, 1)), set()
    for threads in (1, 3):
        nr.set_num_threads(threads)
        found.add(weighted(row, array, weights / 3, 0).tobytes())
    assert len(found) == 1


@every_row(Walk.DESCRIBE, weighted=True)
def test_weights_on_dask_and_in_fuse(row, dtype):
    array, weights = sample(SHAPE, dtype, gaps=True), repeats((301, 1))
    with never_computing():
        lazy = weighted(row, da.from_array(array, CHUNKS), da.from_array(weights, 200), 0)
    fused = nr.fuse(lambda x, w: weighted(row, x, w, 0))
    for found in (computed(lazy), fused(array, weights)):
        assert_matches_repeats(found, row, array, weights, 0)


@every_row(Walk.STREAMS)
def test_streams_with_and_without_weights(row, dtype):
    array, weights = sample(SHAPE, dtype, gaps=True), repeats((301, 1))
    where = repeats(SHAPE) > 0
    weights[:100] = weights[200:] = 1
    first, second = (nr.Accumulator(0, stats=row.name, skipna=True) for _ in range(2))
    first.update(array[:100], where=where[:100])
    first.update(array[100:200], weights=weights[100:200], where=where[100:200])
    second.update(array[200:], where=where[200:])
    first = pickle.loads(pickle.dumps(first))
    first.merge(second)
    assert_matches_repeats(first.result()[0], row, array, weights, 0, where)


@pytest.mark.parametrize("name", ["median", "mad", "p37", "prod"])
def test_statistics_that_refuse_weights(name):
    with pytest.raises(ValueError, match=f"{name} takes no weights"):
        nr.describe([1.0], stats=("mean", name), weights=[1])


def of_pairs(x, y, weights, axis):
    options = {"axis": axis, "weights": weights, "skipna": True}
    return nr.regression(x, y, **options)._asdict() | {
        "covariance": nr.covariance(x, y, **options),
        "correlation": nr.correlation(x, y, **options),
    }


def lazily(x, y, weights, axis):
    with never_computing():
        results = of_pairs(x, da.from_array(y, 100), weights, axis)
    return dict(zip(results, da.compute(*results.values(), scheduler="sync"), strict=True))


def fused(x, y, weights, axis):
    names = [row.projection or row.name for row in PAIR_ROWS]
    function = nr.fuse(lambda x, y: tuple(map(of_pairs(x, y, weights, axis).get, names)))
    return dict(zip(names, function(x, y), strict=True))


@pytest.mark.parametrize("walk", [of_pairs, lazily, fused])
@pytest.mark.parametrize("weights", [None, repeats((301, 1))], ids=["plain", "weighted"])
@pytest.mark.parametrize("dtypes", [("f8", "f8"), ("f4", "f4"), ("u8", "f4"), (">f8", "i2")])
def test_pairs(walk, weights, dtypes):
    for shapes, axis in (
        ((SHAPE, SHAPE), 1),
        (((301, 1), SHAPE), 0),
        ((SHAPE, (37,)), None),
        (((301, 1), (37,)), None),
    ):
        x, y = (sample(s, np.dtype(d), gaps=True) for s, d in zip(shapes, dtypes, strict=True))
        y = y[::-1]
        found = walk(x, y, weights, axis)
        x, y = (np.broadcast_to(each, SHAPE).astype(float) for each in (x, y))
        times = ~np.isnan(x + y) * (1 if weights is None else weights)
        for (index, a), (_, b), (_, n) in zip(
            *(slices(each, axis, most=3) for each in (x, y, times)), strict=True
        ):
            assert found["count"][index] == np.count_nonzero(n)
            for row in PAIR_ROWS[1:]:
                wanted = row.twin(np.repeat(a, n), np.repeat(b, n)) if n.any() else np.nan
                assert found[row.name].dtype == row.result(np.result_type(*dtypes))
                assert_close(found[row.name][index], wanted, (row.name, shapes, index))
