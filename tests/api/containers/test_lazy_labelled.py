"""A plain function of a DataArray of Dask's stays lazy, and gives what it gives in memory."""

import logging

import numpy as np
import pytest
from support.catalogue import SINGLES, WEIGHTED, assert_close
from support.containers.lazy import never_computing

import ndreduce as nr

xr = pytest.importorskip("xarray")

VALUES = np.random.default_rng(0).random((4, 6))
FIELD = xr.DataArray(VALUES, {"x": np.arange(6) * 10}, ("t", "x"), "heat", {"units": "K"})
GAPPY = FIELD.where(FIELD > 0.1)
# These need the values at once, and refuse a bare Dask array too.
EAGER = {"Accumulator", "select_and_scatter", "histogram"}
EAGER |= {name for name in SINGLES if name.endswith("_matrix")}


def assert_stays_lazy(call, a, caplog):
    with never_computing(), caplog.at_level(logging.DEBUG, "ndreduce"):
        found = call(a.chunk(2))
    assert not caplog.messages
    wanted = call(a)
    pairs = zip(found, wanted, strict=True) if isinstance(found, tuple) else [(found, wanted)]
    for lazy, here in pairs:
        assert lazy.__dask_graph__() is not None
        assert isinstance(lazy, xr.DataArray) == isinstance(here, xr.DataArray)
        if isinstance(here, xr.DataArray):
            xr.testing.assert_identical(lazy.copy(data=here.data), here)
        assert_close(lazy.compute(), here)


@pytest.mark.parametrize("name", sorted(SINGLES.keys() - EAGER))
def test_every_function(name, caplog):
    assert_stays_lazy(lambda a: SINGLES[name](a, axis=1), GAPPY, caplog)


@pytest.mark.parametrize("name", sorted(WEIGHTED.keys() - EAGER))
def test_lazy_weights(name, caplog):
    assert_stays_lazy(lambda w: WEIGHTED[name](FIELD, weights=w, axis=1), FIELD, caplog)


def test_histograms_and_positions_that_keep_their_axis(caplog):
    assert_stays_lazy(lambda a: nr.histogram(a, 3, (0, 1))[0], FIELD, caplog)
    assert_stays_lazy(lambda a: nr.histogram2d(a[0], a[1], [[0, 0.5, 1]] * 2)[0], FIELD, caplog)
    assert_stays_lazy(lambda a: nr.argmax(a, 0, keepdims=True), FIELD, caplog)


def test_options_that_numpy_lacks(caplog):
    assert_stays_lazy(lambda a: nr.nanargmax(a, 0, fill_value=1), GAPPY, caplog)
    assert_stays_lazy(lambda a: nr.average(a, 0, skipna=True), GAPPY, caplog)


@pytest.mark.parametrize("name", sorted(EAGER))
def test_the_others_refuse(name):
    with never_computing(), pytest.raises(TypeError, match=r"lazily|lazy"):
        SINGLES[name](FIELD.chunk(2), axis=1)


@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_running_totals_are_xarrays(name, axis):
    for a in GAPPY, FIELD > 0.3, (FIELD * 5).astype("i1"), FIELD.astype("f4"):
        for given in a, a.chunk(2):
            found, wanted = getattr(nr, name)(given, axis), getattr(np, name)(a, axis)
            assert found.dtype == wanted.dtype
            xr.testing.assert_allclose(found, wanted)


@pytest.mark.parametrize("dtype", ["M8[ns]", "m8[ns]", "M8[s]"])
@pytest.mark.parametrize("name", ["min", "max", "mean", "median", "count_nonzero"])
def test_dates(name, dtype):
    dates = FIELD.copy(data=((VALUES * 99).astype(int) * 12).astype(dtype)).where(FIELD > 0.1)
    with never_computing():
        found = getattr(nr, name)(dates.chunk(2), 0)
    np.testing.assert_array_equal(found.compute(), getattr(nr, name)(dates, 0))
