"""sigma_clip against a plain loop, and against astropy."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, scramble, seeds
from support.oracles import ordering
from support.oracles.ordering import WAYS, as_rows, forced, noisy

import ndreduce as nr

SPIKED = np.array([1, 2, 3] * 9 + [1000])


def assert_same(found, wanted):
    assert (type(found), found.dtype, found.shape) == (type(wanted), wanted.dtype, wanted.shape)
    assert_array_equal(np.ma.getmask(found), np.ma.getmask(wanted), strict=True)
    assert_array_equal(np.asarray(found), np.asarray(wanted))


@pytest.mark.parametrize("way", WAYS)
@given(seeds)
def test_it_agrees_with_a_plain_loop(way, seed):
    rng = np.random.default_rng(seed)
    lanes = pick(rng, (1, 3, 19, 90)) if way == "in scratch" else 1
    shape = pick(rng, (1, 2)), pick(rng, (1, 5, 15, 40, 700 if lanes > 3 else 2500)), lanes
    array = scramble(rng, noisy(rng, shape, pick(rng, ("f8", "f4"))))
    hidden = rng.random(shape) < pick(rng, (0, 0.1, 0.9))
    axis, sigmas = pick(rng, (1, (0, 1), None)), 0.3 + 3 * rng.random(2)
    how = pick(rng, (1, 2, 5, None)), pick(rng, ("median", "mean")), pick(rng, ("std", "mad_std"))
    with forced(way):
        found, *bounds = nr.sigma_clip(
            np.ma.array(array, mask=hidden), 3, *sigmas, *how, axis, True, True
        )
    rows = as_rows(np.where(hidden, np.nan, array.astype(float)), axis)
    low, high = np.transpose([ordering.rounds_of(row, *sigmas, *how)[1:] for row in rows])
    assert_allclose(np.reshape(bounds, (2, -1)), (low, high), 1e-6 if axis is None else 1e-10)
    assert_array_equal(as_rows(found.mask, axis).T, ~((low <= rows.T) & (high >= rows.T)))
    assert_array_equal(found.data, array, strict=True)
    assert not np.shares_memory(found.data, array)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("masked", [True, False])
@pytest.mark.parametrize("axis", [None, 0, -1, [2, 0]])
@pytest.mark.parametrize("dtype", ["f8", ">f4", "i2", ">u8"])
def test_it_agrees_with_astropy(dtype, axis, masked):
    stats = pytest.importorskip("astropy.stats")
    rng = np.random.default_rng(0)
    array = abs(noisy(rng, (20, 15, 31))).astype(dtype)
    for data in array, np.ma.array(array, mask=rng.random(array.shape) < 0.1):
        for options in {}, {"sigma": 2.13, "stdfunc": "mad_std", "maxiters": None}:
            options |= {"axis": axis, "masked": masked, "return_bounds": True}
            (found, *bounds), (wanted, *theirs) = (
                x.sigma_clip(data, **options) for x in (nr, stats)
            )
            assert_same(found, wanted)
            assert_allclose(bounds, theirs, 1e-6, 1e-4, strict=True)


def test_many_panels_on_threads():
    array = noisy(np.random.default_rng(0), (11, 3, 20_001), "f4")
    found, low, high = nr.sigma_clip(array, axis=0, return_bounds=True)
    assert_same(found, np.ma.array(array, mask=~((low <= array) & (array <= high))))
    assert_same(nr.sigma_clip(array.T.copy(), axis=2).T, found)


@pytest.mark.parametrize("way", WAYS)
def test_a_round_that_leaves_nothing_is_the_last(way):
    with forced(way):
        found, *bounds = nr.sigma_clip([0.0, 100.0], 0.1, return_bounds=True)
        assert (found.mask.all(), bounds) == (True, [45, 55])
        found, *bounds = nr.sigma_clip([np.nan, np.inf], return_bounds=True)
        assert found.mask.all() and np.isnan(bounds).all()
        assert not nr.sigma_clip(np.ones(5), np.inf).mask.any()


def test_only_a_flat_result_has_no_values_back():
    rng, options, returned = np.random.default_rng(0), (1, 0.1, 2, 2, "mean"), 0
    for values in rng.lognormal(size=(50, 12)):
        kept, *_ = ordering.rounds_of(values, *options[1:], "std")
        assert_array_equal(nr.sigma_clip(values, *options, masked=False), kept)
        returned += nr.sigma_clip(values, *options).count() - len(kept)
    assert returned > 0


@pytest.mark.parametrize("way", WAYS[:2])
@pytest.mark.parametrize(
    "values",
    [SPIKED * 2.0**-1000, SPIKED * 2.0**1000, SPIKED + 2**62, 2**64 - 1 - SPIKED.astype("u8")],
)
def test_any_scale_and_offset(way, values):
    stack = np.tile(values, (9, 1))
    with forced(way):
        found, low, high = nr.sigma_clip(stack, axis=1, return_bounds=True)
        mean = nr.sigma_clipped_stats(stack, axis=1).mean
    assert_same(found, np.ma.array(stack, mask=np.tile(SPIKED == 1000, (9, 1))))
    assert_allclose([low / 2 + high / 2, mean], float(values[1]), 1e-15)


def test_bfloat16_stays():
    values = SPIKED.astype(pytest.importorskip("ml_dtypes").bfloat16)
    found = nr.sigma_clip(values)
    assert (found.dtype, found.count(), found.data[-1]) == (values.dtype, 27, 1000)


def test_a_column_of_wide_integers_beside_floats():
    frame = pytest.importorskip("pandas").DataFrame({"a": SPIKED % 100 * 5 + 2**62, "b": 1.0})
    frame.iloc[-1, 0] = 2**62 + 100
    assert_array_equal(nr.sigma_clip(frame, axis=0).mask.nonzero(), [[27], [0]])


@pytest.mark.parametrize("masked", [True, False])
def test_few_values(masked):
    assert nr.sigma_clip(2.0, masked=masked).shape == (() if masked else (1,))
    for axis in None, 0, 1:
        found, low, _ = nr.sigma_clip(np.ones((0, 3)), axis=axis, masked=masked, return_bounds=True)
        assert (found.shape, np.ma.isMaskedArray(found)) == ((0, 3), masked)
        assert np.isnan(low).all() and low.shape == np.ones((0, 3)).sum(axis).shape


@pytest.mark.parametrize("axis", [None, 0])
def test_units_and_fill_values_stay(axis):
    units = pytest.importorskip("astropy.units")
    found, low, _ = nr.sigma_clip(SPIKED * units.m, axis=axis, return_bounds=True)
    assert (found.data.unit, low.unit, found.count()) == (units.m, units.m, 27)
    assert nr.sigma_clip(SPIKED * units.m, axis=axis, masked=False).unit == units.m
    assert nr.sigma_clip(np.ma.array(SPIKED, fill_value=-9), axis=axis).filled()[-1] == -9
    own = pytest.importorskip("astropy.utils.masked").Masked(SPIKED * units.m, SPIKED == 1)
    found = nr.sigma_clip(own, axis=axis)
    assert (type(found), found.mask.sum()) == (type(own), 10)


@pytest.mark.parametrize("masked", [True, False])
@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("wide", [False, True])
def test_it_is_lazy_on_dask(wide, axis, masked):
    dask, da = pytest.importorskip("dask"), pytest.importorskip("dask.array")
    rng = np.random.default_rng(0)
    array = noisy(rng, (30, 20), "f4")
    array = (
        np.nan_to_num(array, posinf=0).astype(int) + 2**62 if wide else np.ma.masked_less(array, 95)
    )
    options = {"sigma": 2.1, "maxiters": 1, "axis": axis, "masked": masked, "return_bounds": True}
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("it was computed")):
        lazy = nr.sigma_clip(da.from_array(array, (30, 12), asarray=False), **options)
    (found, *bounds), (wanted, *own) = dask.compute(*lazy), nr.sigma_clip(array, **options)
    assert (type(lazy[0]._meta), lazy[0].dtype) == (type(wanted), wanted.dtype)
    assert_same(found, wanted)
    assert_allclose(bounds, own, 1e-6, strict=True)


@pytest.mark.parametrize(
    ("data", "options", "error"),
    [
        (SPIKED, {"sigma": -1}, ValueError),
        (SPIKED, {"cenfunc": "mode"}, ValueError),
        (SPIKED, {"stdfunc": np.std}, TypeError),
        (SPIKED, {"axis": 1}, np.exceptions.AxisError),
        (SPIKED * 1j, {}, TypeError),
        (SPIKED.astype("M8[s]"), {}, TypeError),
    ],
)
def test_bad_arguments(data, options, error):
    with pytest.raises(error):
        nr.sigma_clip(data, **options)


def test_the_input_keeps_its_default_fill_value():
    a = np.ma.array([1.0, 2.0, 3.0], mask=[False, True, False])
    assert nr.sigma_clip(a).fill_value == 1e20
    assert a.astype(object).fill_value == "?"  # a stored one would be cast instead
    assert nr.sigma_clip(np.ma.masked).mask
