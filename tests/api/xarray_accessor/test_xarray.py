"""The accessor `.nr`, against xarray's own reductions."""

import numpy as np
import pytest
import scipy.stats
import xarray as xr
from support.containers.lazy import never_computing
from support.oracles.descriptions import EVERY
from xarray.testing import assert_allclose, assert_identical

import ndreduce as nr
import ndreduce.xarray

pytestmark = pytest.mark.usefixtures("native_only")

SHARED = ("count", "sum", "mean", "var", "std", "min", "max", "prod", "any", "all")
DIMS = [None, ..., "time", "lon", ["lon", "time"], ("lat",)]


@pytest.fixture(autouse=True)
def no_silent_compute():
    with never_computing():
        yield


@pytest.fixture
def cube():
    values = np.random.default_rng(0).normal(2, 1, (6, 3, 4))
    values[[0, 3, 4], [0, 1, 1], [2, 0, 3]] = np.nan
    coords = {
        "time": np.arange(6).astype("M8[D]"),
        "lat": ("lat", [10, 20, 30], {"units": "degrees"}),
        "area": (("lat", "lon"), np.arange(12).reshape(3, 4)),
        "height": 2.0,
    }
    return xr.DataArray(values, coords, ("time", "lat", "lon"), "heat", {"units": "K"})


@pytest.fixture
def dataset(cube):
    others = {"visits": ("time", np.arange(6)), "depth": ("lat", [1.0, 2.0, 4.0])}
    return xr.Dataset({"heat": cube, **others}, attrs={"title": "trial"})


def assert_same(found, wanted):
    assert_allclose(found, wanted, 1e-12, 1e-12)
    assert set(found.xindexes) == set(wanted.xindexes)
    if isinstance(wanted, xr.DataArray):
        assert (found.name, found.dtype) == (wanted.name, wanted.dtype)


@pytest.mark.parametrize("dim", DIMS, ids=str)
@pytest.mark.parametrize("name", SHARED)
def test_single_statistics_are_xarrays(cube, dataset, name, dim):
    for data in (cube, cube.fillna(0).astype(int), dataset):
        assert_same(getattr(data.nr, name)(dim), getattr(data, name)(dim))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {"skipna": False}) for name in ("sum", "mean", "std", "min", "prod")),
        ("std", {"ddof": 1}),
        ("sum", {"min_count": 6}),
        ("sum", {"min_count": None}),
        ("argmin", {}),
        ("argmax", {}),
        ("argmax", {"skipna": False}),
    ],
)
def test_options_are_xarrays(cube, name, options):
    assert_same(getattr(cube.nr, name)("time", **options), getattr(cube, name)("time", **options))


def test_statistics_that_xarray_lacks(cube):
    for name in ("skew", "kurtosis"):
        wanted = cube.reduce(getattr(scipy.stats, name), "time", nan_policy="omit")
        assert_same(getattr(cube.nr, name)("time"), wanted)
    assert_same(
        cube.round().nr.count_nonzero("time"), cube.round().reduce(np.count_nonzero, "time")
    )


def test_a_described_position_is_flat_in_the_arrays_order(cube):
    wanted = [np.nanargmax(cube.values[:, i]) for i in range(3)]
    assert cube.nr.describe(["lon", "time"], stats="argmax")["argmax"].values.tolist() == wanted


@pytest.mark.parametrize("dim", DIMS, ids=str)
def test_describe_gives_a_variable_for_each_statistic(cube, dim):
    assert list(cube.nr.describe(dim)) == ["count", "mean", "std", "min", "max"]
    result = cube.nr.describe(dim, stats=EVERY, ddof=1, min_count=3)
    assert (type(result), tuple(result)) == (xr.Dataset, EVERY)
    for name in EVERY:
        if not name.startswith("arg"):
            assert_same(result[name], getattr(cube.nr, name)(dim, ddof=1, min_count=3).rename(name))
        elif isinstance(dim, str):
            assert_same(result[name], getattr(cube.nr, name)(dim).rename(name))


def test_describe_of_a_dataset(dataset):
    result = dataset.assign(label=("lat", [*"abc"])).nr.describe("time", stats=("max", "std"))
    described = [f"{variable}_{name}" for variable in dataset for name in ("max", "std")]
    assert list(result) == [*described, "label"]
    assert result.attrs == dataset.attrs
    for variable in dataset:
        assert_same(result[f"{variable}_std"].rename(variable), dataset.std("time")[variable])


def test_other_variables_stay_unless_they_have_a_reduced_dimension(dataset):
    labelled = dataset.assign(place=("lat", [*"abc"]))
    assert "day" not in labelled.assign(day=("time", [*"mtwtfs"])).nr.skew("time")
    assert_same(labelled.nr.mean("time"), labelled.mean("time"))
    assert "place" in labelled.nr.mean("time")


def test_attributes_stay_where_the_units_do(cube):
    result = cube.nr.describe("time", stats=EVERY)
    assert [name for name in EVERY if result[name].attrs] == ["sum", "mean", "std", "min", "max"]
    assert (result["std"].attrs, result.lat.attrs) == ({"units": "K"}, {"units": "degrees"})
    result["std"].attrs["units"] = "mK"
    assert cube.attrs == result["mean"].attrs == {"units": "K"}


@pytest.mark.parametrize("dim", ["time", "cell"])
def test_indexes_stay_as_they_are(dataset, dim):
    for data in (
        dataset.stack(cell=("lat", "lon")),
        dataset.drop_indexes("lat").rename(lon="cell"),
    ):
        wanted = data.heat.max(dim)
        assert_same(data.heat.nr.max(dim), wanted)
        assert_same(data.nr.max(dim).heat, wanted)
        assert_same(data.heat.nr.describe(dim)["max"].rename("heat"), wanted)


def test_a_slice_of_only_nan(cube):
    result = cube.where(cube.lat > 10).nr.describe("time", stats=("count", "std", "argmax"))
    np.testing.assert_array_equal(result.isel(lat=0, lon=0).to_dataarray(), [0, np.nan, -1])


@pytest.mark.parametrize("name", [*EVERY, "prod", "any", "all", "count_nonzero", "describe"])
def test_dask_stays_lazy(cube, dataset, name):
    for data in (cube, dataset):
        result = getattr(data.chunk(time=4, lat=2).nr, name)("time")
        arrays = result.values() if isinstance(result, xr.Dataset) else [result]
        assert all(array.chunks is not None for array in arrays)
        assert_same(result.compute(scheduler="synchronous"), getattr(data.nr, name)("time"))


@pytest.mark.parametrize("dim", [None, "time", ["lon", "time"]], ids=str)
@pytest.mark.parametrize("name", ["std", "nanstd", "ptp"])
def test_reduce_takes_our_functions(cube, name, dim):
    wanted = cube.reduce(getattr(np, name), dim)
    assert_same(cube.reduce(getattr(nr, name), dim), wanted)
    lazy = cube.chunk(time=4).reduce(getattr(nr, name), dim)
    assert lazy.chunks is not None
    assert_same(lazy.compute(scheduler="synchronous"), wanted)


@pytest.mark.parametrize("dim", ["depth", ["time", "time"], 0])
def test_a_bad_dimension(cube, dim):
    with pytest.raises(ValueError, match="dim must name some of"):
        cube.nr.skew(dim)


def test_a_statistic_may_not_replace_a_coordinate(cube):
    with pytest.raises(ValueError, match="count"):
        cube.rename(height="count").nr.describe("time")


def test_the_input_is_left_alone(dataset):
    before = dataset.copy(deep=True)
    dataset.nr.describe("time").lat.attrs.clear()
    dataset.nr.mean("time").attrs.clear()
    assert_identical(dataset, before)


def test_the_module_has_no_public_names():
    assert [name for name in vars(ndreduce.xarray) if not name.startswith("_")] == []


@pytest.mark.parametrize("call", ["mean('y')", "cumsum('y')", "describe('y')", "rank('y')"])
def test_a_result_has_coordinates_of_its_own(call):
    array = xr.DataArray(np.ones((2, 3)), {"x": [1, 2], "h": 2.0}, ("x", "y"))
    for data in (array, array.to_dataset(name="t")):
        result = eval(f"data.nr.{call}", {"data": data})
        result.x.attrs["note"] = result.h.attrs["note"] = result.attrs["note"] = "changed"
        del result.coords["x"]
        assert not (data.x.attrs or data.h.attrs or data.attrs)
        assert [*data.xindexes] == ["x"]


def test_a_statistic_does_not_replace_a_coordinate():
    with pytest.raises(ValueError, match="'count'"):
        xr.DataArray([1.0, 2.0], {"count": 3}, "x").nr.describe("x")


@pytest.mark.parametrize("dim", ["z", "time"])
def test_a_multiindex_stays_or_goes_whole(dim):
    array = xr.DataArray(np.ones((2, 2, 3)), {"x": [1, 2], "y": [*"ab"]}, ("x", "y", "time"))
    for data in (array.stack(z=("x", "y")), array.to_dataset(name="t").stack(z=("x", "y"))):
        found, wanted = data.nr.max(dim), data.max(dim)
        xr.testing.assert_identical(found, wanted)
        assert [*found.xindexes] == [*wanted.xindexes]


def test_a_variable_that_is_not_rolled_is_copied_as_in_xarray():
    data = xr.Dataset({"p": ("t", [1.0, 2, 3]), "r": ("y", [1.0, 2])})
    for windows in (data.nr.rolling(t=2), data.nr.cumulative("t")):
        assert not np.shares_memory(windows.max().r.values, data.r.values)
