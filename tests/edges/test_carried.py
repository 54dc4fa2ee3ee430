"""A result carries only what is still true of it."""

import io

import numpy as np
import pytest
import xarray as xr
from support.catalogue import NO_VALUES, OF_VECTORS, PAIRS, SINGLES, WINDOWS, assert_close
from xarray.computation.rolling_exp import RollingExp

import ndreduce as nr
import ndreduce.xarray

pytestmark = pytest.mark.filterwarnings("ignore:Behaviour of argmin")

IN_THE_SAME_UNIT = {"sum", "mean", "std", "min", "max", "median", "quantile", "first", "last"}
IN_THE_SAME_UNIT |= {"norm", "mad", "sem", "mode"}
IN_THE_SAME_UNIT |= {"ffill", "bfill", "interpolate", "interpolate_na"}


def keeps_unit(name):
    for prefix in ("groupby.", "rolling.", "move_", "ewm_", "cum"):
        name = name.removeprefix(prefix)
    return name.endswith("_filter") or name in IN_THE_SAME_UNIT | {
        "amin",
        "amax",
        "rolling",
    }  # which stands for its mean


@pytest.fixture
def packed():
    values = 300 + 2.0 * np.arange(12).reshape(6, 2) ** 2 % 23
    attrs = {"units": "K", "source": "buoy", "valid_range": [0, 400]}
    array = xr.DataArray(values, {"k": ("t", [0, 0, 1, 1, 2, 2])}, ("t", "x"), "heat", attrs)
    array.encoding = {"dtype": "int16", "scale_factor": 0.01, "add_offset": 300.0, "_FillValue": -1}
    return array


def saved(array):
    return xr.load_dataarray(io.BytesIO(bytes(array.to_netcdf(engine="scipy"))))


def test_the_catalogue_has_every_function():
    assert {*nr.__all__} - {*SINGLES, *PAIRS, *OF_VECTORS} == NO_VALUES


@pytest.mark.parametrize("name", sorted(SINGLES.keys() - {"ptp", "argmin", "argmax"}))
def test_functions(packed, name):
    """Those left out raise for a DataArray, as NumPy's do."""
    result = SINGLES[name](packed, axis=0)
    if name in WINDOWS:
        assert isinstance(result, xr.DataArray)
    if isinstance(result, xr.DataArray):
        assert "valid_range" not in result.attrs
        assert result.encoding == {}
        assert result.attrs.get("units") == ("K" if keeps_unit(name) else None)
        assert result.attrs["source"] == "buoy"
        assert_close(saved(result.astype(float, keep_attrs=True)), result)
    assert (packed.attrs["units"], packed.encoding["dtype"]) == ("K", "int16")


def test_a_moving_sum_is_saved_whole(packed):
    total = nr.move_sum(packed, 3, axis=0)
    assert total.max() > 900
    assert_close(saved(total), total)


OPENINGS = {
    "x": lambda x, name: getattr(x, name)("t", 2) if "move" in name else getattr(x, name)("t"),
    "x.groupby('k')": None,
    "x.rolling(t=2)": None,
    "x.cumulative('t')": None,
    "x.rolling_exp(t=2)": None,
    "x.coarsen(t=2)": None,
    "x.weighted(a.k + 1)": None,
}
NOT_STATISTICS = (
    "groupby",
    "cumulative",
    "resample",
    "rolling",
    "coarsen",
    "weighted",
    "describe",
    "regression",
    "polyfit",
)


@pytest.mark.parametrize("opening", OPENINGS)
def test_every_method_of_the_accessor(packed, opening):
    # idxmin and idxmax give these labels, and in later versions of xarray their attributes.
    attrs = {name: value for name, value in packed.attrs.items() if name != "units"}
    packed = packed.assign_coords(t=("t", np.arange(6), attrs))
    opened = eval(opening, {"x": packed.nr, "a": packed})
    host = RollingExp if "exp" in opening else eval(opening, {"x": packed, "a": packed})
    for name in dir(type(opened)):
        if name.startswith(("_", *NOT_STATISTICS)):
            continue
        if name in ("quantile", "cov", "corr"):
            result = getattr(opened, name)(0.5 if name == "quantile" else packed)
        else:
            result = (OPENINGS[opening] or (lambda x, name: getattr(x, name)()))(opened, name)
        assert result.encoding == {}, name
        assert result.attrs.get("units") == ("K" if keeps_unit(name) else None), name
        assert result.attrs["source"] == "buoy", name
        is_hosts = hasattr(host, name) or name in ("cov", "corr")
        assert ("valid_range" in result.attrs) == is_hosts, name


@pytest.mark.parametrize(
    "call",
    [
        "x.nr.var(keepdims=True)",
        "x.nr.prod(min_count=1, skipna=False)",
        "x.astype(np.longdouble).to_dataset().nr.var()['heat']",
        "x.nr.weighted(x.k - 1.0).var()",
        "x.nr.corr(x, weights=x.k - 0.5)",
        "nr.var(x, keepdims=True)",
    ],
)
def test_a_call_that_goes_to_xarray_drops_a_false_unit_too(packed, call):
    attrs = eval(call, {"x": packed, "nr": nr, "np": np}).attrs
    assert "source" in attrs
    assert "units" not in attrs


def test_a_unit_stays_if_all_attributes_are_asked_for(packed):
    assert packed.nr.var(keep_attrs=True).attrs == packed.attrs
    with xr.set_options(keep_attrs=True):
        assert packed.nr.rolling(t=2).var().attrs == nr.var(packed).attrs == packed.attrs


def test_a_weighted_total_is_not_in_the_unit_of_the_values(packed):
    weighted = packed.nr.weighted(xr.DataArray([1.0, 2.0], dims="x", attrs={"units": "m2"}))
    assert "units" not in weighted.sum().attrs
    assert weighted.mean().attrs["units"] == "K"
