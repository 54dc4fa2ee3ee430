"""Results that take a step in NumPy after the kernels, and results that go into `out`."""

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, random_axis, seeds
from support.planning import planned_afresh

import ndreduce as nr
from ndreduce._ops.reduce import plans


@given(seeds)
def test_blocks_change_no_value_and_no_layout(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(1, 6, rng.integers(1, 5)))
    x = (rng.integers(9, size=shape) + 1j * rng.integers(9, size=shape)).transpose(
        rng.permutation(len(shape))
    )
    options = {"axis": random_axis(rng, x.ndim), "keepdims": rng.random() < 0.5}
    mask = rng.random(x.shape[-1]) < 0.7
    call = pick(
        rng,
        [
            lambda: [nr.ptp(x.real, **options)],
            lambda: [nr.sum(x, where=mask, initial=2j, **options)],
            lambda: nr.describe(x, stats=("count", "first", "last"), where=mask, **options),
        ],
    )
    whole = call()
    with monkeypatch.context() as patch, planned_afresh():
        patch.setattr(plans, "WHOLE_OUTPUTS", 3)
        for found, wanted in zip(call(), whole, strict=True):
            assert_array_equal(found, wanted, strict=True)
            assert found.squeeze().strides == wanted.squeeze().strides


def test_finishing_holds_no_whole_array(count_allocations):
    setup = "x, out = np.ones((10**6, 2), 'c8'), np.empty(10**6, 'f4')"
    results = {
        "nr.std(x, 1)": 4e6,
        "nr.mean(x.T, 0)": 8e6,
        "nr.ptp(x.real, 1)": 4e6,
        "nr.ptp(x.real, 1, out=out)": 0,
    }
    for call, usage in count_allocations(setup, results).items():
        assert usage.peak - results[call] < 3.5e6, call


def test_an_out_that_overlaps_the_input_of_many_blocks():
    x = np.arange(300_000.0).reshape(-1, 2) ** 2
    wanted = np.ptp(x, 1)
    assert_array_equal(nr.ptp(x, 1, out=x[::-1, 0]), wanted)


@pytest.mark.parametrize("function", [nr.mean, nr.std, nr.prod])
def test_the_strides_of_out_change_no_bit(function):
    for seed in range(10):
        x = np.random.default_rng(seed).random((16, 31, 9))
        for out in (np.empty((31, 20))[:, :9], np.empty((9, 31)).T, np.empty((31, 9))[::-1]):
            assert function(x, 0, out=out).tobytes() == function(x, 0).tobytes()


@pytest.mark.parametrize("unit", [1, -1, 1j])
@pytest.mark.parametrize("function", [nr.std, nr.nanstd])
def test_a_distance_from_a_given_mean_does_not_overflow(function, unit):
    x, center = np.array([1.5e308, -1.5e308, -1.5e308]) * unit, np.array([-0.5e308]) * unit
    found = [
        function(x, mean=center),
        function(x, mean=center.item()),
        function(da.from_array(x, 2), mean=da.from_array(center)).compute(),
        nr.fuse(lambda x, center: function(x, mean=center))(x, center),
    ]
    assert_allclose(found, 2**0.5 * 1e308, 1e-15)
    assert function(np.array([np.inf, 1], x.dtype), mean=center) == np.inf
