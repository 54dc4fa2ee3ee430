"""The plain functions, given the objects of pandas and xarray, and quantities."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support.calls import REDUCTIONS
from support.containers.xarrays import assert_same_attrs

import ndreduce as nr
from ndreduce._operands.containers import frames

NAMES = [*REDUCTIONS, "median", "nanmedian", "nancumsum"]
RANDOM = np.random.default_rng(0)
VALUES = RANDOM.uniform(0.5, 1.5, (40, 3))
VALUES[[2, 5], 1] = np.nan
FLOATS = pd.DataFrame(VALUES, np.arange(40) * 2, [*"abc"])
MIXED = FLOATS.assign(n=np.arange(40) % 3 + 1, m=np.float32(2))
NULLABLE = pd.DataFrame(
    {"i": [1, None, 3, 5], "b": [True, False, None, True], "f": [0.5, 1, 2, None]}
)
NULLABLE = NULLABLE.convert_dtypes()
CUBE = xr.DataArray(VALUES, {"y": [1, 2, 3]}, ("t", "y"), "v", {"units": "K"})
HOSTS = {
    "floats": FLOATS,
    "mixed": MIXED,
    "series": FLOATS["b"],
    "counts": MIXED["n"],
    "cube": CUBE,
}


def assert_same(ours, theirs):
    if isinstance(theirs, pd.Series):
        pd.testing.assert_series_equal(ours, theirs)
    elif isinstance(theirs, xr.DataArray):
        xr.testing.assert_allclose(ours, theirs)
        assert (ours.name, ours.dtype) == (theirs.name, theirs.dtype)
        assert_same_attrs(ours, theirs)
    else:
        assert isinstance(ours, np.ndarray if np.ndim(theirs) else np.generic)
        np.testing.assert_allclose(ours, theirs, 1e-12, strict=True)


@pytest.fixture(params=[False, True], ids=["short", "long"])
def long_columns(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(frames, "LONG", 2)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("name", NAMES)
def test_as_numpy(name, host, native_only, long_columns):
    a = HOSTS[host]
    if host == "cube" and name in ("ptp", "argmin", "argmax"):
        pytest.skip("NumPy raises an error")
    old = isinstance(a, pd.DataFrame) and pd.__version__.startswith("2.")
    for axis in (*[None] * (not old), *range(a.ndim)):
        assert_same(getattr(nr, name)(a, axis), getattr(np, name)(a, axis))


@pytest.mark.parametrize("name", ["sum", "mean", "std", "min", "max", "any"])
def test_nullable_columns_keep_their_dtypes(name, native_only):
    for a in (NULLABLE[["i", "f"]], NULLABLE[["i"]], NULLABLE[["b"]]):
        assert_same(getattr(nr, name)(a, 0), getattr(np, name)(a, 0))


def test_na_is_nan(native_only, long_columns):
    floats = NULLABLE.astype(float).to_numpy()
    for function in (nr.nanstd, nr.nanmedian, nr.median, nr.nanargmax):
        assert_same(function(NULLABLE, 0), function(floats, 0))
    np.testing.assert_array_equal(nr.describe(NULLABLE, 0, skipna=True).count, [3, 3, 3])
    np.testing.assert_array_equal(nr.move_sum(NULLABLE, 2, 1, 0), nr.move_sum(floats, 2, 1, 0))
    assert nr.nanmax(pd.Series([2**60 + 1, None], dtype="Int64")) == 2**60 + 1


@pytest.mark.parametrize("function", [nr.std, nr.nanstd, nr.median, nr.describe, nr.cummax])
def test_the_error_names_the_column(function):
    with pytest.raises(TypeError, match="column 'city'"):
        function(FLOATS.assign(city="Oslo"), 0)


def test_what_only_numpy_can_convert():
    assert nr.describe(pd.Series([1, 3], dtype="category")).mean == 2
    assert nr.nanmean(FLOATS.astype(object)["a"]) == pytest.approx(VALUES[:, 0].mean())


def test_a_lazy_data_array_stays_lazy(native_only):
    found = nr.std(CUBE.chunk(t=7), 0)
    assert found.chunks is not None
    assert_same(found.compute(), np.std(CUBE, 0))


@pytest.fixture
def units():
    return pytest.importorskip("astropy.units")


def test_results_have_units(units):
    m, s = units.m, units.s
    x, t = VALUES[:, 0] * m, VALUES[:, 2] * s
    found = nr.describe(x, stats=("count", "mean", "var", "skew", "p10"))
    assert [getattr(each, "unit", None) for each in found] == [None, m, m**2, None, m]
    fit = nr.regression(t, x)
    assert [getattr(each, "unit", None) for each in fit] == [m / s, m, None, m / s, None]
    for result, unit in (
        (nr.std(x), m),
        (nr.median(np.ma.array(x, mask=x > 1 * m)), m),
        (nr.move_var(x, 3), m**2),
        (nr.move_quantile(x, 3, 0.2), m),
        (nr.ewm_cov(x, t, span=3), m * s),
        (nr.cummax(x), m),
        (nr.reduce_window(x, "max", 2), m),
        (nr.covariance_matrix(VALUES * m), m**2),
        (nr.groupby(np.arange(40) % 2).quantile(x, 0.5), m),
    ):
        assert result.unit == unit
    with pytest.raises(TypeError, match="plain numbers"):
        nr.logsumexp(x)


def test_a_list_of_quantities_keeps_their_units(units):
    listed = [[1000.0] * units.m, [3.0] * units.km]
    assert nr.mean(listed) == nr.describe(listed).mean == 2 * units.km


def assert_refused(first, second, message, axis=0):
    total, other = nr.Accumulator(axis), nr.Accumulator(axis)
    total.update(first)
    other.update(second)
    before = pickle.dumps(total)
    for each in (total, pickle.loads(before)):
        for step in (lambda each=each: each.update(second), lambda each=each: each.merge(other)):
            with pytest.raises(ValueError, match=message):
                step()
        assert pickle.dumps(each.result()) == pickle.dumps(total.result())
        each.update(first)
        total = pickle.loads(before)


def test_batches_with_other_labels_are_refused():
    assert_refused(FLOATS, FLOATS[[*"bac"]], "labels along axis 1")
    assert_refused(CUBE, CUBE.assign_coords(y=[3, 2, 1]), "labels along axis 1")
    assert_refused(CUBE[:3], CUBE[:3].T, "dimensions")
    assert_refused(CUBE, CUBE.assign_attrs(units="degC"), "unit 'degC'", axis=None)
    total = nr.Accumulator(0)
    for batch in (FLOATS[:9], FLOATS[9:], VALUES):
        total.update(batch)
    assert total.result().count.tolist() == [80] * 3


def test_labels_are_compared_by_value():
    total = nr.Accumulator(0)
    for labels in ([1, 2, 3], [1.0, 2.0, 3.0]):
        total.update(pd.DataFrame(np.ones((2, 3)), columns=labels))
    assert total.result().count.tolist() == [4] * 3


def test_batches_in_other_units_are_refused(units):
    assert_refused([1.0] * units.km, [1000.0] * units.m, "unit")
    assert_refused([1.0] * units.km, [1.0], "unit")
    assert_refused([1.0], [1.0] * units.km, "unit")
    total = nr.Accumulator(stats="var")
    total.update([1.0, 3.0] * units.km)
    assert pickle.loads(pickle.dumps(total)).result().var == 1 * units.km**2


def test_a_stored_stream_that_knows_no_unit_takes_one(units):
    total = nr.Accumulator()
    total.update([1.0])
    stored = total.__getstate__()
    del stored["summary"]["tags"]  # which the first release did not write
    total.__setstate__(stored)
    total.update([3.0] * units.km)
    assert total.result().mean == 2 * units.km


@pytest.mark.parametrize("tags", [[], {"unit": "km"}, {"unit": 2}, {"labels": [1]}, {0: ""}])
def test_damaged_tags(tags):
    total = nr.Accumulator(0)
    total.update(FLOATS)
    stored = total.__getstate__()
    stored["summary"]["tags"] = tags
    with pytest.raises(ValueError, match="malformed"):
        nr.Accumulator().__setstate__(stored)


def test_na_among_wide_integers_stays_in_a_scan():
    assert nr.cummax(pd.Series([None, 2**60 + 1, 5], dtype="Int64")).tolist() == [
        pd.NA,
        *[2**60 + 1] * 2,
    ]


def test_a_spread_has_the_unit_of_a_difference(units):
    stars = [11.0, 13.0] * units.ABmag
    found = nr.describe(stars, stats=("mean", "std", "var"))
    assert found == (12 * units.ABmag, 1 * units.mag, 1 * units.mag**2)
    assert nr.sigma_clipped_stats(stars).std == 1 * units.mag
    assert nr.covariance(stars, stars) == nr.move_cov(stars, stars, 2)[1] == found.var


def test_positions_with_keepdims_are_labelled():
    data = xr.DataArray([[1.0, 5.0], [4.0, 2.0]], dims=("x", "y"))
    wanted = xr.DataArray([[1, 0]], dims=("x", "y"))
    xr.testing.assert_identical(nr.argmax(data, axis=0, keepdims=True), wanted)
