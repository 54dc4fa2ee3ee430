"""Order statistics of Dask arrays: lazy, exact, and never of the whole array at once."""

import weakref
from collections import Counter

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, seeds
from support.containers.lazy import computed, never_computing, random_sizes
from support.oracles.ordering import DTYPES, awkward

import ndreduce as nr

CALLS = {
    "median": lambda a, axis: nr.nanmedian(a, axis, keepdims=True),
    "quantiles": lambda a, axis: nr.nanpercentile(a, [90, 0, 33], axis),
    "weighted": lambda a, axis: nr.nanquantile(
        a,
        [0.2, 0.7],
        axis,
        method="inverted_cdf",
        weights=np.arange(a.size).reshape(a.shape) % 3 + 1,
    ),
    "deviation": lambda a, axis: nr.median_abs_deviation(a, axis, skipna=True),
}


@pytest.fixture(params=["128 MiB", "64 B"], ids=["gathered", "in passes"])
def any_way(request):
    with dask.config.set({"array.chunk-size": request.param}):
        yield


def in_passes():
    return dask.config.set({"array.chunk-size": "1 B"})


@pytest.mark.usefixtures("any_way")
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("dtype", ["f4", "i8"])
@pytest.mark.parametrize("axis", [None, 0, (0, 2)])
def test_it_is_the_eager_result(call, dtype, axis):
    array = awkward(np.random.default_rng(3), (23, 3, 40), np.dtype(dtype))
    with never_computing():
        lazy = call(da.from_array(array, ((9, 0, 14), 2, 25)), axis)
    wanted = call(array, axis)
    assert (lazy.shape, lazy.dtype) == (wanted.shape, wanted.dtype)
    assert_allclose(
        lazy.compute(scheduler="sync"), wanted, 1e-15 if call is CALLS["deviation"] else 0
    )


@pytest.mark.usefixtures("any_way")
@pytest.mark.parametrize("axis", [None, 0])
def test_clipping(axis):
    array = np.random.default_rng(0).standard_cauchy((60, 20)).astype("f4")
    lazy = nr.sigma_clipped_stats(da.from_array(array, (30, 20)), maxiters=2, axis=axis)
    assert_allclose(dask.compute(*lazy), nr.sigma_clipped_stats(array, maxiters=2, axis=axis), 1e-6)


def test_unknown_sizes_and_no_values():
    lazy = da.arange(10.0, chunks=3)
    assert nr.median(lazy[lazy > 4]).compute() == 7
    with pytest.warns(RuntimeWarning):
        assert np.isnan(nr.nanmedian(lazy[lazy > 40]).compute(scheduler="sync"))


@given(seeds)
def test_clipping_and_deviations_in_passes_are_those_in_memory(seed):
    rng = np.random.default_rng(seed)
    shape = pick(rng, (40, 3000, 20_000)), pick(rng, (1, 2))
    array = awkward(rng, shape, pick(rng, DTYPES))
    array = pick(rng, (array, np.sort(array, 0), np.ma.array(array, mask=rng.random(shape) < 0.4)))
    lazy = da.from_array(array, (random_sizes(rng, shape[0], 9), -1), name=False, asarray=False)
    options = {
        "sigma": pick(rng, (0.5, 1.5, 3)),
        "maxiters": pick(rng, (1, 5)),
        "stdfunc": pick(rng, ("std", "mad_std")),
        "axis": pick(rng, (0, None)),
    }
    with in_passes(), never_computing():
        stats = nr.sigma_clipped_stats(lazy, **options)
        deviation = nr.median_abs_deviation(lazy, 0, skipna=True)
    assert_allclose(computed(deviation), nr.median_abs_deviation(array, 0, skipna=True), 1e-15)
    found, wanted = computed(stats), nr.sigma_clipped_stats(array, **options)
    close = 20 * np.finfo(wanted.std.dtype).eps
    assert_array_equal(found.median, wanted.median)
    assert_allclose(found.std, wanted.std, close)
    assert_allclose(found.mean, wanted.mean, close, close * np.nan_to_num(wanted.std).max())


class Source:
    """Counts the reads of each of its 64 chunks, and the most that were alive at once."""

    def __init__(self, dtype=float):
        self.made, self.most_alive, self.reads, self.dtype = [], 0, Counter(), dtype
        meta = np.empty((0, 0), dtype)
        self.array = da.map_blocks(self.read, chunks=((50,) * 64, 20), meta=meta, name="source")

    def read(self, block_id):
        chunk = (100 * np.random.default_rng(block_id).standard_t(2, (50, 20))).astype(self.dtype)
        self.reads[block_id] += 1
        self.made.append(weakref.ref(chunk))
        self.most_alive = max(self.most_alive, sum(each() is not None for each in self.made))
        return chunk


CHANGES = {
    "none": lambda x: x,
    "slice": lambda x: x[10:-10],
    "concatenate": lambda x: da.concatenate([x[:800], x[800:]]),
    "ravel": lambda x: x.ravel(),
    "finer chunks": lambda x: x.rechunk((10, 5)),
    "shifted chunks": lambda x: x.rechunk((70, 20)),
    "difference": lambda x: x[1:] - x[:-1],
    "masked": lambda x: da.ma.masked_greater(x, 50),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_passes_hold_only_a_few_chunks(change):
    source = Source()
    changed = change(source.array)
    with in_passes():
        found = computed(nr.median(changed))
    assert source.most_alive <= 8
    assert found == np.ma.median(changed.compute(scheduler="sync"))


@pytest.mark.parametrize("dtype", ["f8", "i8"])
def test_the_marks_of_clipping_hold_only_a_few_chunks(dtype):
    source = Source(dtype)
    with in_passes():
        found = computed(nr.mean(nr.sigma_clip(source.array)))
    assert source.most_alive <= 8
    assert_allclose(found, nr.sigma_clip(source.array.compute(scheduler="sync")).mean(), 1e-12)


@pytest.mark.parametrize(
    ("call", "most"),
    [
        (nr.median, 4),
        (lambda x: nr.median_abs_deviation(x, None), 3),
        (lambda x: nr.sigma_clipped_stats(x).std, 7),
        (lambda x: nr.sigma_clipped_stats(x, sigma=1e9, maxiters=50).std, 3),
    ],
    ids=["median", "deviation", "clipping", "clipping that ends early"],
)
def test_the_number_of_reads(call, most):
    source = Source()
    gathered = computed(call(source.array))
    assert set(source.reads.values()) == {1}
    source.reads.clear()
    with in_passes():
        assert_allclose(computed(call(source.array)), gathered, 1e-14)
    assert 1 < max(source.reads.values()) <= most


def test_only_a_large_array_needs_maxiters():
    lazy = Source().array
    wanted = nr.sigma_clipped_stats(lazy.compute(scheduler="sync"), maxiters=None)
    assert computed(nr.sigma_clipped_stats(lazy, maxiters=None)) == wanted
    with in_passes(), pytest.raises(ValueError, match="maxiters"):
        nr.sigma_clipped_stats(lazy, maxiters=None)


@pytest.mark.parametrize("call", [nr.median, lambda x: nr.sigma_clipped_stats(x).mean])
@pytest.mark.parametrize("change", [1e-15, 1e9])
def test_a_source_that_changes_between_reads_is_refused(call, change):
    reads = Counter()

    def read(block, block_id):
        reads[block_id] += 1
        return block + change * (block_id == (3,) and reads[block_id] > 1)

    lazy = da.linspace(0, 1, 4000, chunks=1000).map_blocks(read, meta=np.empty(0))
    with in_passes(), pytest.raises(RuntimeError, match="changed between two reads"):
        computed(call(lazy))


@pytest.mark.parametrize("change", [np.negative, np.fliplr])
def test_so_is_one_whose_changes_cancel_in_a_total(change):
    reads = Counter()

    def read(block, block_id):
        reads[block_id] += 1
        return change(block) if reads[block_id] > 1 else block

    values = np.random.default_rng(0).random((400, 2)) * np.resize([1, -1], (400, 1))
    lazy = da.from_array(values, (100, 2)).map_blocks(read, meta=values[:0])
    with in_passes(), pytest.raises(RuntimeError, match="changed between two reads"):
        computed(nr.median(lazy, 0))


def test_weights_are_not_left_to_dask():
    dates = da.from_array(np.arange(6).astype("M8[s]"), 3)
    with pytest.raises(TypeError, match="weights"):
        nr.nanquantile(dates, 0.5, 0, weights=np.arange(6), method="inverted_cdf")


def test_on_a_cluster(tmp_path):
    lazy = da.random.default_rng(0).normal(size=(400, 300), chunks=(10, 150))
    array, months = lazy.compute(), nr.groupby(np.arange(400) // 30 % 4)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # or it takes port 8787
    calls = (
        nr.median,
        lambda x: nr.median_abs_deviation(x, None),
        lambda x: nr.quantile(x, 0.3, 0),
        lambda x: nr.rankdata(x, axis=0),
        lambda x: months.median(x, 0),
    )
    with (
        LocalCluster(dashboard_address=None, local_directory=tmp_path, **options) as cluster,
        Client(cluster) as client,
    ):
        frames = (array * 100 + 500).astype("u2")
        clipped = nr.sigma_clip(da.from_array(frames, 200), axis=0)
        assert client.compute(clipped).result(60).tolist() == nr.sigma_clip(frames, axis=0).tolist()
        shuffled = lazy.rechunk((400, 20), method="p2p")
        scattered = lazy.map_blocks(np.multiply, client.scatter(1.0), meta=lazy._meta)
        for size, sources in (
            ("200 kB", [lazy, lazy.persist() * 1, shuffled, scattered]),
            ("1 B", [lazy[:, :10]]),
        ):
            with dask.config.set({"array.chunk-size": size}):
                for source in sources:
                    found = dask.compute(*(call(source) for call in calls))
                    for call, each in zip(calls, found, strict=True):
                        assert_array_equal(each, call(array[:, : source.shape[1]]))


def test_q_of_two_axes():
    array, q = np.arange(42.0).reshape(6, 7), [[0.75, 0.25], [0.5, 0.25]]
    lazy = nr.quantile(da.from_array(array, 3), q, 0)
    assert_array_equal(lazy.compute(scheduler="sync"), np.quantile(array, q, 0), strict=True)


@pytest.mark.parametrize("chunks", [3, 10])
def test_no_integers_have_no_quantile(chunks):
    lazy = da.arange(10, chunks=chunks)
    with pytest.raises(IndexError, match="no values"):
        nr.quantile(lazy[lazy > 40], 0.5, method="lower").compute(scheduler="sync")


@pytest.mark.usefixtures("any_way")
def test_clipped_wide_integers_keep_their_spread():
    lazy = da.from_array(2**62 + np.arange(30) % 3, 15)
    assert_allclose(nr.sigma_clipped_stats(lazy, maxiters=1).std.compute(), (2 / 3) ** 0.5, 1e-15)
