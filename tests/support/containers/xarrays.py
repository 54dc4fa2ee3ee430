"""Random DataArrays and Datasets, and a comparison of the accessor with xarray's own methods."""

import warnings
from contextlib import contextmanager, nullcontext
from unittest import mock

import numpy as np
import pytest
import xarray as xr
from hypothesis import strategies as st

import ndreduce.xarray  # noqa: F401

from .lazy import never_computing

DIMS = ("time", "lat", "lon")
DTYPES = ("f8", "f8", "f4", "i8", "i4")
PLAIN = {"use_flox": False, "use_numbagg": False, "use_bottleneck": False}

generators = st.integers(0, 2**32).map(np.random.default_rng)


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def some_of(rng, names):
    """At least one, in any order."""
    return [names[i] for i in rng.permutation(len(names))[: rng.integers(len(names)) + 1]]


def some_dims(rng):
    return pick(rng, None, ..., pick(rng, *DIMS), some_of(rng, DIMS), some_of(rng, DIMS))


def some_options(rng, **choices):
    """Each keyword is absent half of the time."""
    return {name: pick(rng, *each) for name, each in choices.items() if rng.integers(2)}


def random_variable(rng, sizes, dims=DIMS, dtypes=DTYPES):
    dims = [dims[i] for i in rng.permutation(len(dims))]
    values = rng.normal(3, 2, [sizes[dim] for dim in dims]).astype(pick(rng, *dtypes))
    if values.dtype.kind == "f":
        values[rng.random(values.shape) < pick(rng, 0, 0.1, 0.6)] = np.nan
    return xr.Variable(dims, values, {"units": "K"})


def random_array(rng, dtypes=DTYPES):
    """Its dimensions are in any order, and "lon" has no index."""
    sizes = {"time": rng.integers(5, 11), "lat": rng.integers(2, 5), "lon": rng.integers(2, 5)}
    days = np.cumsum(rng.integers(1, 30, sizes["time"]))
    regions = rng.permutation(np.resize([1.0, 4.0, np.nan, 2.0], sizes["lat"] * sizes["lon"]))
    coords = {
        "time": ("time", np.datetime64("2001-01-01", "ns") + days.astype("m8[D]"), {"axis": "T"}),
        "lat": ("lat", 60.0 - 20 * np.arange(sizes["lat"]), {"units": "degrees"}),
        "shift": ("time", rng.integers(3, size=sizes["time"]), {"note": "crew"}),
        "region": (("lon", "lat"), regions.reshape(sizes["lon"], sizes["lat"])),
        "height": 2.0,
    }
    return xr.DataArray(
        random_variable(rng, sizes, DIMS, dtypes), coords, name=pick(rng, "t", None)
    )


def random_data(rng, dtypes=DTYPES, partial=True):
    """With `partial`, a Dataset also has a variable with only some of the dimensions."""
    array = random_array(rng, dtypes)
    if rng.integers(2):
        return array
    other = random_variable(rng, array.sizes, some_of(rng, DIMS) if partial else DIMS, dtypes)
    return xr.Dataset({"heat": array, "other": other}, attrs={"title": "trial"})


def perhaps_lazy(rng, data):
    """The coordinates stay in memory."""
    if rng.integers(4):
        return data
    chunks = {dim: rng.integers(size // 2, size) + 1 for dim, size in data.sizes.items()}
    return data.chunk(chunks).assign_coords(data.coords)


def keeping_coordinates(method):
    return lambda data, *args, **options: method(data, *args, **options).assign_coords(data.coords)


def mended_totals():
    """Before 2026.4, the running totals of a Dataset lost the coordinates that they ran along."""
    if tuple(map(int, xr.__version__.split(".")[:2])) >= (2026, 4):
        return nullcontext()
    mended = {x: keeping_coordinates(getattr(xr.Dataset, x)) for x in ("cumsum", "cumprod")}
    return mock.patch.multiple(xr.Dataset, **mended)


@contextmanager
def plain_xarray():
    """Without the optional packages, which change its dtypes and more."""
    with xr.set_options(**PLAIN), mended_totals(), warnings.catch_warnings(action="ignore"):
        yield


@pytest.fixture(autouse=True)
def without_optional_packages():
    """For all the tests of a module that imports it."""
    with xr.set_options(**PLAIN):
        yield


def variables_of(data):
    return dict(data.data_vars) if isinstance(data, xr.Dataset) else {data.name: data}


def assert_same_attrs(found, wanted):
    """But for a unit that is no longer true, which tests/edges/test_carried.py checks."""
    assert found.attrs in (wanted.attrs, {k: v for k, v in wanted.attrs.items() if k != "units"})


def assert_alike(found, wanted, tolerance=None):
    """In values, dtypes, labels, attributes, and the order of variables and dimensions."""
    assert type(found) is type(wanted)
    assert_same_attrs(found, wanted)
    order = sorted(wanted.coords.to_dataset().dims)  # some of xarray's methods transpose them
    labels = (each.coords.to_dataset().transpose(*order) for each in (found, wanted))
    xr.testing.assert_identical(*labels)
    assert {*found.xindexes} == {*wanted.xindexes}
    assert all(found[name].dtype == wanted[name].dtype for name in wanted.coords)
    assert [*variables_of(found)] == [*variables_of(wanted)]
    for name, theirs in variables_of(wanted).items():
        ours = variables_of(found)[name]
        assert (ours.dims, ours.dtype) == (theirs.dims, theirs.dtype)
        assert_same_attrs(ours, theirs)
        if ours.dtype.kind in "fc":
            close = tolerance or (1e-11 if ours.dtype.itemsize > 4 else 2e-5)
            np.testing.assert_allclose(ours, theirs, close, close)
        elif ours.dtype == object:  # in which NumPy finds NaN unequal
            xr.testing.assert_equal(ours.variable, theirs.variable)
        else:
            np.testing.assert_array_equal(ours, theirs)


def assert_as_xarray(rng, data, call, host=None, tolerance=None, lazily=False):
    """`call` gives the same of `data.nr` as of `data`, and lazy data stays lazy.

    xarray is given the values in memory, or with `lazily` one chunk if ours are lazy.
    """
    given = perhaps_lazy(rng, data)
    with never_computing(), xr.set_options(**PLAIN):
        found = call(given.nr)
    for array in variables_of(found).values():
        assert (array.chunks is not None) == bool(given.chunks)
    computed = found.compute(scheduler="synchronous")
    for name, array in variables_of(found).items():
        assert array.dtype == variables_of(computed)[name].dtype
    theirs = given.compute(scheduler="synchronous")
    with plain_xarray():
        wanted = (host or call)(theirs.chunk() if lazily and given.chunks else theirs)
        assert_alike(computed, wanted.compute(scheduler="synchronous"), tolerance)


def weighted_quantile(values, weights, q):
    """Along the first axis, by the accessor."""
    values, weights = map(xr.DataArray, (values, weights))
    return values.nr.weighted(weights).quantile(q, dim="dim_0").values
