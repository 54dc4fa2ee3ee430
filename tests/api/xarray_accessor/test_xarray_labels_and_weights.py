"""idxmin, idxmax and weighted quantiles, against xarray and exact arithmetic."""

from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from support.containers.xarrays import (
    assert_alike,
    assert_as_xarray,
    generators,
    pick,
    random_data,
    some_of,
    some_options,
    weighted_quantile,
    without_optional_packages,  # noqa: F401
)

import ndreduce.xarray  # noqa: F401


def with_labels(rng, data):
    count = data.sizes["time"]
    text = np.array(["x" * i + "y" for i in range(count)])
    labels = pick(rng, data.time.values, np.arange(count, dtype="i2"), text, text.astype(object))
    return data.assign_coords(time=("time", labels[::-1], {"axis": "T"}))


@given(generators)
def test_the_label_of_an_extreme(native_only, rng):
    data = with_labels(rng, random_data(rng, ("f8", "f4", "i8", "?"), partial=False))
    data = pick(rng, data, data, data.isel(lat=0, lon=0))
    name, dim = pick(rng, "idxmin", "idxmax"), pick(rng, "time", "time", "lat")
    dim = dim if len(data.dims) > 1 else pick(rng, "time", None)
    fills = (data[dim or "time"].values[0], *[-1.5][: dim == "lat"])
    options = some_options(
        rng, skipna=(None, True, False), keep_attrs=(True, False), fill_value=fills
    )
    with xr.set_options(keep_attrs=pick(rng, "default", "default", True, False)):
        assert_as_xarray(rng, data, lambda x: getattr(x, name)(dim, **options), lazily=True)


@pytest.mark.parametrize("fill_value", [-1, xr.DataArray([-1], dims="y")], ids=["kernel", "xarray"])
def test_labels_have_their_own_unit_or_none(fill_value):
    coords = {"x": ("x", [5, 6], {"units": "m"})}
    data = xr.DataArray([[1.0], [2.0]], coords, ("x", "y"), attrs={"units": "K"})
    wanted = {"units": "m"} if data.idxmax("x").units == "m" else {}  # from xarray 2026.12 on
    assert data.nr.idxmax("x", fill_value=fill_value).attrs == wanted
    plain = data.drop_attrs(deep=False)
    dataset = xr.Dataset({"kelvin": data, "plain": plain, "objects": plain.astype(object)})
    found = dataset.nr.idxmax("x", fill_value=fill_value)
    assert [each.attrs for each in found.values()] == [{}, wanted, wanted]


def test_labels_of_dates_and_wide_integers(native_only):
    labels = {"x": ["a", "b", "c"]}
    assert xr.DataArray([2**62, 2**62 + 1, 0], labels).nr.idxmax(skipna=True) == "b"
    assert xr.DataArray([np.nan, np.inf, np.inf], labels).nr.idxmin() == "b"
    dates = xr.DataArray(np.array([5, "NaT", 3], "M8[s]"), labels, attrs={"units": "s"})
    assert_alike(dates.nr.idxmin(), dates.idxmin())
    assert dates.nr.idxmin(skipna=True) == "c"
    assert dates.nr.idxmin().attrs == {}


@pytest.mark.parametrize(
    "call",
    [
        "a.idxmin()",
        "a.idxmin('y')",
        "a.idxmin('z')",
        "d.idxmin(['x'])",
        "d.idxmax('x')",
        "e.idxmax('x')",
        "a.weighted(w).quantile(2)",
        "a.weighted(w).quantile([[0.5]])",
        "a.weighted(w).quantile(0.5, dim='z')",
        "d.weighted(w).quantile(0.5, dim='y')",
    ],
)
def test_errors_are_xarrays(call):
    array = xr.DataArray(np.ones((2, 3)), {"x": [1, 2]}, ("x", "y"))
    named = {"a": array, "d": xr.Dataset({"a": array, "b": 1.0}), "e": array[:0]}
    with pytest.raises((ValueError, KeyError, TypeError)) as wanted:
        eval(call, {**named, "w": array.x})
    with pytest.raises(wanted.type) as found:
        eval(call, {**{name: each.nr for name, each in named.items()}, "w": array.x})
    assert str(found.value) == str(wanted.value)


@given(generators)
def test_weighted_quantiles_are_xarrays(native_only, rng):
    data = random_data(rng, partial=False)
    data = pick(rng, data, data, data.isel(lat=[0]), data.isel(lon=[1]))
    sizes = {**data.sizes, "member": pick(rng, 1, 2)}
    dims = some_of(rng, [*sizes])
    shape = [sizes[dim] for dim in dims]
    weights = (3 * rng.random(shape) * (rng.random(shape) < 0.8)).astype(pick(rng, "f8", "i2"))
    weights = xr.DataArray(weights, {x: data[x].variable for x in dims if x in data.coords}, dims)
    weights = weights.isel(time=slice(pick(rng, 0, 2), None), missing_dims="ignore")
    q = pick(rng, rng.random(), 1, [0.5], [0, 0.3, 1], [0.9, 0.1, 0.9])
    dim = None, "time", some_of(rng, [*{**data.sizes, **weights.sizes}])
    options = some_options(rng, dim=dim, skipna=(None, True, False), keep_attrs=(True, False))
    assert_as_xarray(rng, data, lambda x: x.weighted(weights).quantile(q, **options))


def exact_quantile(values, weights, q):
    pairs = sorted(zip(map(Fraction, values), map(Fraction, weights), strict=True))
    ends = [0, *accumulate(weight for _, weight in pairs)]
    span = sum(weight**2 for _, weight in pairs) / ends[-1]
    start = Fraction(q) * (ends[-1] - span)
    shares = np.diff([min(max(end, start), start + span) for end in ends]) / span
    return float(sum(value * share for (value, _), share in zip(pairs, shares, strict=True)))


@given(generators)
def test_weighted_quantiles_at_any_scale(rng):
    count, q = pick(rng, 1, 2, 9, 150), [0, rng.random(), 1]
    values = (rng.normal(size=count) + pick(rng, 0, 1e9)) * pick(rng, 1, 1e-290, 1e299)
    weights = rng.random(count) ** pick(rng, 1, 30) * pick(rng, 1, 1e-200, 1e308)
    wanted = [exact_quantile(values, weights, each) for each in q]
    assert_allclose(weighted_quantile(values, weights, q), wanted, 1e-15, 1e-13 * np.ptp(values))


@pytest.mark.parametrize("along", ["lat", "lon", "time"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_weights_that_many_slices_share(native_only, order, along):
    rng = np.random.default_rng(0)
    values = np.asarray(rng.normal(size=(40, 5, 3)), order=order)
    data = xr.DataArray(values, dims=("time", "lat", "lon")).where(values < 1)
    weights = xr.DataArray(rng.random(data.sizes[along]), dims=along)
    found, wanted = (each.weighted(weights).mean(("lat", "lon")) for each in (data.nr, data))
    xr.testing.assert_allclose(found, wanted, 1e-12, 1e-14)


def test_equal_weights_interpolate_linearly():
    values, q = np.random.default_rng(0).normal(size=300_001), [0, 0.1, 0.123456, 1]
    found = weighted_quantile(values, np.full(len(values), 0.1), q)
    assert_allclose(found, np.quantile(values, q), 1e-12)


def test_weighted_quantiles_of_extreme_values():
    q, largest = [0, 0.1, 0.5, 1], np.finfo(float).max
    found = weighted_quantile([-np.inf, 1, 2, 3, np.inf], [0.1] * 4 + [0], q)
    assert_array_equal(found, [-np.inf, -np.inf, 1.5, 3])
    assert np.isnan(weighted_quantile([-np.inf, np.inf], [1, 1], 0.5))
    assert np.isnan(weighted_quantile([1.0, 2.0], [0, 0], 0.5))
    weights = np.random.default_rng(0).random(50) ** 9
    for value in 0.1, largest, -largest:
        assert_array_equal(weighted_quantile([value] * 50, weights, np.linspace(0, 1, 99)), value)


def test_weighted_quantiles_of_a_variable_that_has_no_kernel():
    """Along a dimension that only the weights have."""
    data = xr.Dataset({"a": ("t", [1.0, 3.0]), "b": ("t", np.longdouble([2, 6]))})
    weights = xr.DataArray(np.ones((2, 2)), dims=("t", "member"))
    found = data.nr.weighted(weights).quantile(0.5, dim=["t", "member"])
    assert (found.a, found.b) == (2, 4)
    assert [*found.variables] == ["quantile", "a", "b"]
