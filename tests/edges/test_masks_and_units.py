"""No mask or unit is lost, whether or not a kernel runs."""

import pickle
from collections import deque

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support.calls import REDUCTIONS, taking
from support.catalogue import HALVES, REPEATS, SINGLES, WEIGHTED, assert_close

import ndreduce as nr

VALUES = np.random.default_rng(0).uniform(1, 2, (6, 3))
HIDDEN = np.arange(18).reshape(6, 3) % 7 == 1
MASKED = np.ma.array(np.where(HIDDEN, 1e30, VALUES), mask=HIDDEN)
TAKE_MASKS = sorted(SINGLES.keys() - {"reduce_window", "select_and_scatter"})


class Variable:
    """As netCDF4's: it reads as a masked array, and its `mask` is only a switch."""

    mask = True

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


@pytest.mark.parametrize("name", TAKE_MASKS)
def test_lists_keep_their_masks(name):
    wanted = SINGLES[name](MASKED, axis=0)
    for listed in (
        [*map(Variable, MASKED)],
        deque(MASKED),
        [np.asarray(row) if i == 1 else [*row] for i, row in enumerate(MASKED)],
    ):
        assert_close(SINGLES[name](listed, axis=0), wanted)


@pytest.mark.filterwarnings("ignore:numpy.ndarray size changed", "ignore::DeprecationWarning")
def test_a_list_of_netcdf_variables(tmp_path):
    with pytest.importorskip("netCDF4").Dataset(tmp_path / "a.nc", "w") as file:
        file.createDimension("x", 3)
        variables = [file.createVariable(name, "f8", ("x",)) for name in "abcdef"]
        for variable, row in zip(variables, MASKED, strict=True):
            variable[:] = row
        assert_close(nr.mean(variables, 0), MASKED.mean(0))


@pytest.mark.parametrize("dtype", [np.longdouble, object])
@pytest.mark.parametrize("name", TAKE_MASKS)
def test_a_dtype_without_kernels_heeds_the_mask_or_is_refused(name, dtype):
    try:
        found = SINGLES[name](MASKED.astype(dtype), axis=0)
    except (TypeError, ValueError):
        assert dtype is object or name not in REDUCTIONS
    else:
        assert_close(found, SINGLES[name](MASKED, axis=0))


@pytest.mark.parametrize("dtype", [np.longdouble, object])
def test_an_average_without_a_kernel_leaves_out_masked_values_and_weights(dtype):
    for a, weights in (MASKED, VALUES), (VALUES, MASKED), (MASKED, VALUES[:, 0]):
        wanted = nr.average(a, 0, weights, returned=True)
        assert_close(nr.average(a.astype(dtype), 0, weights.astype(dtype), returned=True), wanted)
    assert nr.average(np.ma.masked_all(2, dtype), weights=[1, 2]) is np.ma.masked


@pytest.mark.parametrize("name", [name for name in WEIGHTED if "tile" in name])
@pytest.mark.parametrize("dtype", [float, np.longdouble])
def test_quantiles_refuse_masked_weights(name, dtype):
    with pytest.raises(TypeError, match="no mask"):
        WEIGHTED[name](VALUES.astype(dtype), weights=MASKED.astype(dtype), axis=0)


@pytest.mark.parametrize("dtype", [float, np.longdouble])
@pytest.mark.parametrize("name", taking("where"))
def test_a_masked_condition_is_false(name, dtype):
    a = (MASKED.data - 1.5).astype(dtype)
    condition = np.ma.array(np.ones(a.shape, bool), mask=HIDDEN)
    options = {"initial": 0} if name.endswith(("min", "max")) else {}
    wanted = getattr(np, name)(a, 0, where=~HIDDEN, **options)
    assert_close(getattr(nr, name)(a, 0, where=condition, **options), wanted)


def test_so_is_a_lazy_or_a_nullable_one():
    values, condition = MASKED.data[:, 1], np.ma.array([True] * 6, mask=HIDDEN[:, 1])
    nullable = pd.array(condition.tolist(), "boolean")
    for where in (da.from_array(condition, 2, asarray=False), nullable, pd.Series(nullable)):
        for found in (nr.mean(values, where=where), nr.describe(values, where=where).mean):
            assert_close(np.asarray(found), MASKED[:, 1].mean())


def test_a_masked_mask_hides_its_value():
    mask = np.ma.array(np.zeros(HIDDEN.shape, bool), mask=HIDDEN)
    found = nr.sigma_clipped_stats(MASKED.data, mask, sigma=1e99, axis=0)
    assert_close(found.mean, MASKED.mean(0))


@pytest.fixture(params=["astropy", "pint"])
def quantity(request):
    """quantity(values, "km") makes one."""
    if request.param == "astropy":
        return pytest.importorskip("astropy.units").Quantity
    return pytest.importorskip("pint").get_application_registry().Quantity


def test_bins_are_converted_to_the_unit_of_the_labels(quantity):
    labels, bins = quantity([0.5, 1.5], "km"), quantity([0, 1000, 2000], "m")
    groups = nr.groupby(labels, bins=bins)
    for kept in (groups, pickle.loads(pickle.dumps(groups))):
        assert kept.codes.tolist() == [0, 1]
        assert (kept.keys == bins[:2]).all()
    assert (nr.groupby(labels).keys == labels).all()
    with pytest.raises(TypeError, match="labels are plain numbers"):
        nr.groupby([0.5, 1.5], bins=bins)
    with pytest.raises((TypeError, ValueError), match="convert"):
        nr.groupby(labels, bins=quantity([0, 1, 2], "s"))
    with pytest.raises(ValueError, match="masked"):
        nr.groupby([0.5], bins=np.ma.masked_equal([0, 1, 2], 1))
    with pytest.raises(ValueError, match="masked"):
        nr.histogram([0.5], np.ma.masked_equal([0, 1, 2], 1))


def test_the_unit_of_weights_cancels_or_carries_over(quantity):
    rain, area = quantity(VALUES[:, 0], "mm"), quantity(VALUES[:, 1], "km**2")
    plain = nr.describe(VALUES[:, 0], stats=("sum", "mean", "std"), weights=VALUES[:, 1])
    found = nr.describe(rain, stats=plain._fields, weights=area)
    unit = quantity(1, "mm * km**2")
    assert found == (plain.sum * unit, quantity(plain.mean, "mm"), quantity(plain.std, "mm"))
    assert nr.groupby(HALVES).sum(VALUES[:, 0], weights=area)[0] > 0 * area[0]


def test_weights_that_must_be_repeats_take_no_unit(quantity):
    a, area = VALUES[:, 0], quantity(VALUES[:, 1], "m")
    for call in (
        lambda w: nr.describe(a, stats="norm", weights=w),
        lambda w: nr.describe(a, stats="logsumexp", weights=w),
        lambda w: nr.describe(a, stats="std", ddof=1, weights=w),
        lambda w: nr.covariance(a, a, ddof=1, weights=w),
        lambda w: nr.regression(a, a**2, weights=w),
        lambda w: REPEATS["Accumulator"](a, 0, weights=w),
    ):
        with pytest.raises((TypeError, ValueError), match="plain numbers"):
            call(area)
        assert_close(call(quantity(VALUES[:, 1], "")), call(VALUES[:, 1]))


def test_a_nested_list_keeps_its_unit(quantity):
    listed = [[quantity([1000.0], "m")], [quantity([3.0], "km")]]
    assert nr.describe(listed).mean == quantity(2, "km")


def test_a_quantity_in_a_data_array_keeps_its_unit(quantity):
    near, far = (xr.DataArray(quantity([1000.0], unit), dims="x") for unit in ("m", "km"))
    assert nr.mean([near, far]) == quantity(500.5, "km")
    assert nr.median(far) == quantity(1000, "km")
    assert nr.describe([2.0], stats="sum", weights=far).sum == quantity(2000, "km")


def test_a_function_of_a_window_must_keep_the_unit(quantity):
    a = quantity([2.0, 3.0], "m")
    assert nr.reduce_window(a, np.add, 2, initial=0) == quantity(5, "m")
    assert nr.reduce_window(a, lambda x, y: np.fmin(x + y, 4), 2, initial=0) == quantity(4, "m")
    with pytest.raises(TypeError, match="does not keep the unit"):
        nr.reduce_window(a, np.multiply, 2, initial=1)
    with pytest.raises(TypeError, match="does not keep the unit"):
        nr.select_and_scatter([1, 2], a, 1, scatter="prod", initial=1)


def test_results_that_have_no_unit_are_refused():
    quantity = pytest.importorskip("pint").get_application_registry().Quantity
    power, heat = quantity([10.0, 30.0], "dBm"), quantity([10.0, 30.0], "degC")
    assert nr.describe(power, stats="mean").mean == quantity(20, "dBm")
    for call in (lambda: nr.describe(power, stats="std"), lambda: nr.move_var(power, 2)):
        with pytest.raises(TypeError, match="differences of"):
            call()
    assert nr.describe(heat).std == quantity(10, "delta_degC")
    assert nr.groupby(heat).keys[1] == quantity(30, "degC")
    for call in (lambda: nr.describe(heat, stats="sum"), lambda: nr.move_sum(heat, 2)):
        with pytest.raises(TypeError, match="a total of"):
            call()
