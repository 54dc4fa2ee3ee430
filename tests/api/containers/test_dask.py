"""Reductions of Dask arrays. A test fails if anything is computed before it asks."""

import os
from unittest import mock

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
from distributed import Client, LocalCluster
from hypothesis import given, note
from numpy.testing import assert_allclose, assert_array_equal
from support import values
from support.arrays import REALS, TINY, awkward, pick, random_axis, random_mask, seeds
from support.calls import REDUCTIONS, call_summary, native_dtypes, random_options
from support.containers.lazy import chunked, computed, never_computing
from support.effort import examples
from support.oracles.descriptions import EVERY, assert_describes, bits, random_fill, random_stats
from support.outcomes import outcome
from support.processes import PATH

import ndreduce as nr

GRID = np.arange(24.0).reshape(4, 6) % 7


@pytest.fixture(autouse=True)
def no_silent_compute():
    with never_computing():
        yield


@pytest.mark.parametrize("name", REDUCTIONS)
@examples(1 / 5)
@given(seeds)
def test_every_reduction_is_lazy_and_does_as_on_an_array(native_only, name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    dtype = pick(rng, pick(rng, (native_dtypes(name), ("f4", "f8"))))
    fill = values.sprinkled(values.few, *pick(rng, ((), (np.nan,))))
    array = awkward(rng, fill, dtype, pick(rng, (TINY, TINY, TINY, (1, 5))))
    options = random_options(rng, name, array)
    note(call_summary(name, array, options))
    lazy = {
        key: chunked(rng, value) if np.ndim(value) and key != "axis" and seed % 2 else value
        for key, value in options.items()
    }
    function = getattr(nr, name)
    wanted = outcome(function, array, **options)
    found = outcome(lambda: computed(function(chunked(rng, array), **lazy)))
    assert (found.error, found.warnings) == (wanted.error, wanted.warnings)
    if not found.error:
        kind = np.asarray(wanted.result).dtype
        tolerance = 8 * np.finfo(kind).eps if kind.kind in "fc" else 0
        assert_allclose(found.result, wanted.result, tolerance, strict=True)


@given(seeds)
def test_describe_against_exact_arithmetic(seed):
    rng = np.random.default_rng(seed)
    skipna, dtype = rng.random() < 0.5, pick(rng, pick(rng, (REALS, ("f4", "f8"))))
    array = awkward(rng, random_fill(rng, dtype, skipna), dtype, pick(rng, (None, (1, 2000))))
    options = {"axis": random_axis(rng, array.ndim), "skipna": skipna, "ddof": seed % 3 / 2}
    if rng.random() < 0.3:
        options["where"] = random_mask(rng, array.shape)
    note(call_summary("describe", array, options))
    with np.errstate(over="ignore"):
        result = computed(nr.describe(chunked(rng, array), stats=random_stats(rng), **options))
    assert_describes(result, array, **options)


@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (3, 0)])
def test_arrays_without_values_or_dimensions(shape):
    array = np.ones(shape, "i2")
    for axis in (None, (), *range(array.ndim)):
        options = {"axis": axis, "stats": EVERY, "min_count": 1, "keepdims": axis == 0}
        found = computed(nr.describe(da.from_array(array), **options))
        for pair in zip(found, nr.describe(array, **options), strict=True):
            assert_array_equal(*pair, strict=True)
    assert computed(nr.count_nonzero(da.from_array(array))) == array.size


def test_an_empty_chunk_among_several_reduced_axes():
    array, axis = np.ones((3, 2, 5, 15, 7)), (0, 1, 3)
    assert not nr.sum(array[:, :0], axis, out=np.full((5, 7), 9.0)).any()
    lazy = da.from_array(array, {1: (1, 0, 1)})
    assert_describes(computed(nr.describe(lazy, axis, stats=EVERY)), array, axis, most=35)


@pytest.mark.parametrize("chunks", [1, (3, 2), (4, 1), ((0, 2, 0, 2), (5, 0, 1))])
@pytest.mark.parametrize("tie", [9.0, np.inf, np.nan])
def test_ties_go_to_the_first_in_c_order(tie, chunks):
    array = GRID.copy()
    array[[1, 0, 2, 2], [0, 5, 0, 5]] = tie  # the first is not in the first chunk that has one
    for axis in (None, 0, 1):
        lazy = da.from_array(np.asfortranarray(array), chunks)
        found = computed((nr.argmax(lazy, axis), nr.argmin(-lazy, axis)))
        assert_array_equal(found, [np.argmax(array, axis)] * 2)


def test_a_slice_of_only_nan():
    lazy = da.from_array(np.array([[np.nan, np.nan], [np.nan, 2.0]]), 1)
    assert_array_equal(computed(nr.nanargmax(lazy, 1, fill_value=-7)), [-7, 1])
    refused, warned = nr.nanargmax(lazy, 1), nr.nanmean(lazy, 1)
    with pytest.raises(ValueError, match="All-NaN"):
        computed(refused)
    with pytest.warns(RuntimeWarning, match="Mean of empty slice"):
        assert_array_equal(computed(warned), [np.nan, 2])


@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("name", REDUCTIONS)
def test_unknown_chunk_sizes(name, axis):
    lazy, rows = da.from_array(GRID, (1, 4)), np.array([False, True, False, True])
    lazy = lazy[da.from_array(rows, 1)]
    if "arg" in name and axis != 1:
        with pytest.raises(ValueError, match="compute_chunk_sizes"):
            getattr(nr, name)(lazy, axis)
    else:
        assert_allclose(
            computed(getattr(nr, name)(lazy, axis)), getattr(np, name)(GRID[rows], axis)
        )


def test_other_arrays_beside_unknown_chunk_sizes():
    lazy = da.from_array(GRID.ravel(), 5)
    some, kept = lazy[lazy > 2], GRID[GRID > 2]
    assert computed(nr.sum(some, where=some > 4, initial=1)) == kept[kept > 4].sum() + 1
    assert computed(nr.average(some, weights=some)) == np.average(kept, weights=kept)
    assert_describes(computed(nr.describe(some)), kept)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        nr.sum(some, where=kept > 4)
    with pytest.raises(ValueError, match="zero-size"):
        computed(nr.max(lazy[lazy > 100]))


def test_any_lazy_argument_makes_the_result_lazy():
    lazy = da.from_array(GRID, 2)
    assert computed(nr.sum(GRID, where=lazy > 2)) == GRID[GRID > 2].sum()
    assert computed(nr.average(GRID, weights=lazy)) == np.average(GRID, weights=GRID)
    assert_allclose(computed(nr.var(GRID, 0, mean=nr.mean(lazy, 0, keepdims=True))), GRID.var(0))


@pytest.mark.parametrize(
    "call",
    [
        "nr.sum(lazy, out=np.zeros(()))",
        "nr.sum(lazy, initial=one)",
        "nr.sum(lazy, axis=one)",
        "nr.sum(lazy, keepdims=one > 0)",
        "nr.var(lazy, ddof=one)",
        "nr.var(lazy, correction=one)",
        "nr.nanargmax(lazy, fill_value=one)",
        "nr.nanargmax(lazy.astype(complex), fill_value=1)",
        "nr.mean([lazy, lazy], 0)",
        "nr.average(lazy.astype(object), weights=lazy, skipna=True)",
        "nr.describe([lazy, lazy])",
        "nr.describe(lazy, ddof=one)",
        "nr.describe(lazy, min_count=one)",
        "nr.describe(lazy, skipna=one > 0)",
        "nr.Accumulator().update(lazy)",
        "nr.Accumulator().update(labelled)",
        "nr.Accumulator().update([[1, one]])",
        "nr.Accumulator().result(ddof=one)",
    ],
)
def test_what_cannot_be_lazy_is_refused(call):
    lazy = da.from_array(GRID, 2)
    names = {"lazy": lazy, "one": da.ones((), dtype=int), "labelled": xr.DataArray(lazy)}
    with pytest.raises(TypeError, match="lazily"):
        eval(call, {"np": np, "nr": nr, **names})


def test_what_has_no_kernel_is_left_to_dask(fallbacks):
    long = da.from_array(GRID.astype(np.longdouble), 2)
    assert computed(nr.sum(long)) == GRID.sum()
    assert computed(nr.max(da.from_array(GRID * 1j, 2))) == 6j
    assert len(fallbacks()) == 2
    with pytest.raises(TypeError, match="cannot take"):
        nr.describe(long)


@pytest.mark.parametrize(
    "call",
    [
        "nr.sum(x)",
        "nr.median(x, 0)",
        "nr.cumsum(x, 0)",
        "nr.move_mean(x, 1)",
        "nr.move_mean(x, 2)",
        "nr.move_median(x, 99)",
        "nr.move_cov(GRID, x, 2)",
    ],
)
def test_a_mask_that_the_meta_hides_is_not_ignored(call):
    lazy = da.from_array(GRID, 2).map_blocks(np.ma.masked_greater, 4, meta=GRID[:0, :0])
    with pytest.raises(TypeError, match="masked"):
        computed(eval(call, globals(), {"x": lazy}))


def test_each_chunk_is_reduced_once_for_all_statistics():
    result = nr.describe(da.from_array(GRID, 2), 0, stats=EVERY)
    run, shapes = nr._ops.reduce.states.StatePlan.summarise, []

    def counted(self, arrays, *arguments, **options):
        shapes.append(arrays[0].shape)
        return run(self, arrays, *arguments, **options)

    with mock.patch.object(nr._ops.reduce.states.StatePlan, "summarise", counted):
        assert_describes(computed(result), GRID, 0)
    assert shapes == [(2, 2)] * 6


@pytest.mark.skipif(dask.__version__.startswith("2024."), reason="it fuses no chunk's creation")
def test_one_statistic_takes_a_task_for_each_chunk_and_the_tree():
    with dask.config.set(split_every=4):
        (optimised,) = dask.optimize(nr.nanstd(da.ones(160, chunks=10)))
    assert len(optimised.dask) == 16 + 4 + 1


def test_only_equal_calls_share_tasks():
    lazy = da.from_array(np.where(GRID == 3, np.nan, GRID), 2)

    def names():
        calls = [
            *(function(lazy) for function in (nr.var, nr.std, nr.nanstd, nr.sum, nr.mean)),
            *(nr.var(lazy, **o) for o in ({"ddof": 1}, {"axis": 0}, {"keepdims": True})),
            *(nr.sum(lazy, **o) for o in ({"initial": 1}, {"initial": 2}, {"dtype": "f4"})),
            *(nr.sum(lazy, where=n < GRID) for n in (1, 2)),
            *(nr.nanargmax(lazy, fill_value=n) for n in (1, 2)),
            *(result for n in (1, 2) for result in nr.describe(lazy, min_count=n)),
        ]
        return [call.name for call in calls]

    assert names() == names()
    assert len(set(names())) == len(names())


def test_results_are_ordinary_dask_arrays():
    result = nr.describe(da.from_array(GRID, (3, 2)), 0)
    assert result.std.chunks == ((2, 2, 2),)
    assert_allclose(
        computed((GRID - result.mean)[1:, 3:] / result.max[3:]),
        ((GRID - GRID.mean(0)) / GRID.max(0))[1:, 3:],
    )
    assert_array_equal(computed(result.min.persist(scheduler="synchronous")), GRID.min(0))


def test_the_same_bits_on_any_number_of_threads():
    array, found = np.random.default_rng(0).normal(1e6, 1, (1200, 1000)), []
    result = nr.describe(da.from_array(array, (400, -1), name=False), 0, stats=EVERY)
    for threads, scheduler in ((1, "synchronous"), (3, "synchronous"), (7, "threads")):
        nr.set_num_threads(threads)
        found.append(bits(computed(result, scheduler)))
    assert all(each == found[0] for each in found)


class TestCluster:
    @pytest.fixture(scope="class")
    @staticmethod
    def client(tmp_path_factory):
        with (
            mock.patch.dict(os.environ, PYTHONPATH=PATH),  # LocalCluster sets variables of its own
            LocalCluster(
                n_workers=2,
                threads_per_worker=1,
                processes=True,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # or it takes port 8787
                local_directory=str(tmp_path_factory.mktemp("workers")),
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            yield client

    def test_the_workers_are_other_processes(self, client):
        assert len({os.getpid(), *client.run(os.getpid).values()}) == 3

    @pytest.mark.parametrize("axis", [None, 0, (1, 2)])
    def test_float32_results_agree_within_an_ulp_across_chunkings(self, client, axis):
        rng = np.random.default_rng(0)
        array = (1e4 + rng.gamma(2, size=(200, 6, 5))).astype("f4")
        array[rng.random(array.shape) < 0.1] = np.nan
        results = [
            computed(
                nr.describe(da.from_array(array, chunks), axis, stats=EVERY, skipna=True), client
            )
            for chunks in (-1, (23, -1, -1), (100, 4, 3), ((1, 0, 199), -1, 4))
        ]
        for result in results:
            assert_describes(result, array, axis, skipna=True)
        for found in map(np.array, zip(*results, strict=True)):
            step = np.spacing(np.abs(found).min(0)) if found.dtype == "f4" else 0
            assert np.all(np.ptp(found, 0) <= step)

    def test_every_reduction_gives_the_bits_that_it_gives_here(self, client):
        lazy = da.from_array(GRID / 7 + 1, (3, 4))
        results = (
            *(getattr(nr, name)(lazy, 0) for name in REDUCTIONS),
            nr.std(lazy * (1 + 2j), where=GRID > 1),
            nr.max(lazy, 1, initial=1.8),
            nr.average(lazy, weights=GRID),
        )
        for pair in zip(computed(results, client), computed(results), strict=True):
            assert_array_equal(*pair, strict=True)

    def test_groups_and_histograms(self, client):
        array, days = np.random.default_rng(0).normal(size=(120, 4)), np.arange(120)
        lazy, stats = da.from_array(array, (30, 3)), ("std", "argmax", "median")
        for codes, wrap in (
            (days % 30, np.asarray),
            (days // 7, np.asarray),
            (days % 7, da.asarray),
        ):
            found = nr.groupby(wrap(codes), size=30).describe(lazy, 0, stats=stats)
            wanted = nr.groupby(codes, size=30).describe(array, 0, stats=stats)
            assert_allclose(computed(found, client), wanted, 1e-14)
        counts, edges = nr.histogram(lazy, 5, (-2, 2))
        assert_array_equal(computed(counts, client), np.histogram(array, edges)[0])

    def test_accumulators_travel(self, client):
        def summarise(batch):
            total = nr.Accumulator(0)
            total.update(batch)
            return total

        total = nr.Accumulator(0)
        for part in client.gather(client.map(summarise, np.split(GRID, 4))):
            total.merge(part)
        assert_describes(total.result(), GRID, 0)


@pytest.mark.parametrize("chunks", [2, -1])
@pytest.mark.parametrize(
    ("actual", "declared"), [("f8", "f4"), ("i2", "f8"), ("f8", "i4"), ("f4", "c8")]
)
def test_chunks_of_another_dtype(chunks, actual, declared):
    lazy = da.from_array(GRID.astype(actual), chunks).map_blocks(np.copy, dtype=declared)
    for function in (nr.sum, nr.var, nr.count_nonzero, lambda x, _: nr.average(x, 0, x + 1)):
        assert_allclose(computed(function(lazy, 0)), function(GRID.astype(declared), 0), 1e-6)
    if declared != "c8":
        assert_allclose(computed(nr.move_sum(lazy, 2)), nr.move_sum(GRID, 2))


def test_chunks_are_never_truncated_to_the_declared_dtype():
    lazy = da.from_array(GRID / 2, 2).map_blocks(np.copy, dtype=int)
    with pytest.raises(TypeError, match="int64 cannot hold"):
        computed(nr.sum(lazy))
