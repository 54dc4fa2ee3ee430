"""Order statistics of Dask arrays: lazy, exact, and never of the whole array at once."""

import dask
import dask.array as da
import numpy as np
import pytest
from dask.callbacks import Callback
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from support.lazy import never_computing
from support.ordering import awkward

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


def test_chunks_are_not_kept_from_pass_to_pass():
    most = 0

    def measure(key, result, graph, state, worker):
        nonlocal most
        most = max(most, sum(getattr(each, "nbytes", 0) for each in state["cache"].values()))

    lazy = da.arange(640_000.0, chunks=10_000) * 2
    with Callback(posttask=measure), dask.config.set({"array.chunk-size": "1 MB"}):
        assert nr.median(lazy).compute(scheduler="sync") == 639_999
    assert most < lazy.nbytes / 4


def test_on_a_cluster():
    lazy = da.random.default_rng(0).normal(size=(400, 300), chunks=(100, 150))
    array = lazy.compute()
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(dashboard_address=None, **options) as cluster, Client(cluster):
        found = dask.compute(nr.median(lazy), nr.median(lazy.persist()), nr.quantile(lazy, 0.3, 0))
    assert found[0] == found[1] == np.median(array)
    assert_array_equal(found[2], nr.quantile(array, 0.3, 0))


def test_q_of_two_axes():
    array, q = np.arange(42.0).reshape(6, 7), [[0.75, 0.25], [0.5, 0.25]]
    lazy = nr.quantile(da.from_array(array, 3), q, 0)
    assert_array_equal(lazy.compute(scheduler="sync"), np.quantile(array, q, 0), strict=True)


@pytest.mark.parametrize("chunks", [3, 10])
def test_no_integers_have_no_quantile(chunks):
    lazy = da.arange(10, chunks=chunks)
    with pytest.raises(IndexError, match="no values"):
        nr.quantile(lazy[lazy > 40], 0.5, method="lower").compute(scheduler="sync")


def test_clipped_wide_integers_keep_their_spread():
    lazy = da.from_array(2**62 + np.arange(30) % 3, 15)
    assert_allclose(nr.sigma_clipped_stats(lazy, maxiters=1).std.compute(), (2 / 3) ** 0.5, 1e-15)
