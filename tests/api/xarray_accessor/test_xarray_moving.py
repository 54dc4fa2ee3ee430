"""The accessor's moving statistics."""

import numpy as np
import pytest
import xarray as xr
from support.containers.lazy import never_computing
from support.oracles.windows import MOVING, move
from xarray.testing import assert_allclose, assert_identical

import ndreduce.xarray  # noqa: F401


@pytest.fixture
def heat():
    values = np.random.default_rng(0).normal(2, 1, (9, 3))
    values[4, 1] = np.nan
    coords = {"time": np.arange(9).astype("M8[D]"), "hour": ("time", range(9)), "height": 2.0}
    return xr.DataArray(values, coords, ("time", "place"), "heat", {"units": "K"})


@pytest.mark.parametrize("name", MOVING)
@pytest.mark.parametrize(("axis", "dim"), [(0, "time"), (1, "place")])
def test_labels_are_kept(heat, name, axis, dim):
    options = {"center": True} | ({"ddof": 1} if name in ("var", "std") else {})
    wanted = heat.copy(data=move(name, heat.values, 3, 2, axis, **options))
    if name in ("var", "argmin", "argmax"):
        wanted.attrs = {}
    assert_identical(getattr(heat.nr, f"move_{name}")(dim, 3, 2, **options), wanted)


def test_a_dataset(heat):
    others = {"depth": ("place", [1, 2, 3]), "title": "x"}
    dataset = xr.Dataset({"heat": heat, **others}, attrs={"source": "model"})
    wanted = dataset.assign(heat=heat.nr.move_max("time", 2))
    assert_identical(dataset.nr.move_max("time", 2), wanted)


@pytest.mark.parametrize("wrap", [xr.DataArray.copy, xr.DataArray.to_dataset])
def test_dask_stays_lazy(heat, wrap):
    with never_computing():
        lazy = wrap(heat).chunk(time=2).nr.move_mean("time", 4, 1, center=True)
    assert lazy.chunks
    wanted = wrap(heat).rolling(time=4, min_periods=1, center=True).construct("tap").mean("tap")
    assert_allclose(lazy.compute(scheduler="synchronous"), wanted)


@pytest.mark.parametrize("dim", ["hour", None, 0, ["time"], ("time", "place")])
def test_dim_is_one_dimension(heat, dim):
    with pytest.raises(ValueError, match="dim must be one of"):
        heat.nr.move_sum(dim, 2)


def test_the_function_keeps_labels_too(heat):
    assert_identical(move("sum", heat, 2, axis=0), heat.nr.move_sum("time", 2))
