"""The accessors give what their hosts give, also for odd variables, options and dtypes."""

import inspect

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support.containers.frames import assert_same
from support.containers.lazy import never_computing
from support.containers.xarrays import assert_alike, plain_xarray

import ndreduce.pandas
import ndreduce.xarray  # noqa: F401

DAYS = pd.date_range("2001", periods=6, freq="20D")
COORDS = {"area": (("x", "y"), np.ones((2, 3))), "t": DAYS, "k": ("t", [1, 0, 1, 0, 2, 2])}
NUMBERS = np.random.default_rng(0).integers(0, 6, (3, 6, 2))
CUBE = xr.DataArray(NUMBERS, COORDS, ("y", "t", "x"), "v", {"units": "K", "source": "buoy"})
GAPPY = CUBE.where(CUBE != 1)
DATASET = xr.Dataset({"depth": ("x", [1, 2]), "v": GAPPY, "crs": 7}, attrs={"title": "trial"})
ODD = {
    "dates": ("t", DAYS),
    "durations": ("t", DAYS - DAYS[0]),
    "text": ("t", [*"abcdef"]),
    "text elsewhere": ("x", [*"ab"]),
    "categories": ("t", pd.Categorical([*"aabbcc"])),
}
REDUCTIONS = ["count", "sum", "prod", "mean", "var", "std", "min", "max", "median", "any", "all"]
REDUCTIONS += ["argmin", "argmax", "cumsum", "cumprod"]


def assert_as_host(data, call, **names):
    """Where the host fails, the accessor may work. If it fails too, it does so alike."""
    names |= {"np": np}
    with plain_xarray():
        try:
            wanted = eval(call, names | {"x": data})
        except (TypeError, ValueError, KeyError) as error:
            wanted = error
        try:
            found = eval(call, names | {"x": data.nr})
        except Exception as error:
            assert type(error) is type(wanted), call
            return
    if isinstance(wanted, Exception):
        assert not isinstance(wanted, ValueError), call
    elif isinstance(wanted, dict):
        assert [*found] == [*wanted]
        for name in wanted:
            assert_alike(found[name], wanted[name])
    elif isinstance(wanted, xr.Dataset | xr.DataArray):
        assert_alike(found, wanted)
        assert [*found.dims] == [*wanted.dims], call
        assert all(found[name].dims == wanted[name].dims for name in wanted.coords), call
    else:
        assert_same(found, wanted, 1e-3)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_a_dataset_keeps_the_variables_that_xarray_keeps(name):
    for odd in ODD.values():
        assert_as_host(DATASET.assign(odd=odd), f"x.{name}('t')")


@pytest.mark.parametrize("name", REDUCTIONS)
def test_any_dimensions_and_dtypes(name):
    for data in (CUBE, GAPPY.astype("f4"), GAPPY.where(GAPPY.x > 0), CUBE[:, :0]):
        for dim in ("'t'", "['x', 't']", "[]", "..."):
            assert_as_host(data, f"x.{name}({dim})")


@pytest.mark.parametrize(
    "call",
    [
        *(f"x.sum('t', min_count={n}, skipna={s})" for n in (0, 7) for s in (None, True, False)),
        "x.prod('t', min_count=0, skipna=True)",
        "x.quantile([0.1, 0.9], [])",
        "x.groupby_bins('k', [-5, -1, 1, 9]).mean()",
        "x.resample(t='MS').first()",
        "x.resample(t='20D').first()",
        "x.coarsen(t=2, x=2).mean(skipna=False)",
        "x.coarsen(t=4, boundary='pad').mean(skipna=False)",
        "x.weighted(w).mean(['t', 'y'])",
        "x.weighted(w - 2).mean('y')",
    ],
)
def test_options(call):
    for data in (CUBE, GAPPY, GAPPY.to_dataset()):
        assert_as_host(data, call, w=xr.DataArray([1.0, 4.0, 2.0], dims="y"))


@pytest.mark.parametrize("name", ["count", "sum", "prod", "mean", "var", "min", "median"])
def test_the_dtypes_of_windows(name):
    for dtype in ("i2", "u1", "i4", "?", "f4"):
        assert_as_host(CUBE.astype(dtype), f"x.rolling(t=3, min_periods=2).{name}()")
    assert_as_host(CUBE.to_dataset(), f"x.rolling(t=2).{name}()")


@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_a_lazy_position_of_only_nan_raises_when_it_is_computed(name):
    with never_computing():
        lazy = getattr(GAPPY.where(GAPPY.x > 0).chunk(t=2).nr, name)(["t"])["t"]
    with pytest.raises(ValueError, match="All-NaN"):
        lazy.compute()


def test_lazy_weights_may_be_negative():
    weights = xr.DataArray([1.0, -2.0, 4.0], dims="y")
    with never_computing():
        lazy = GAPPY.nr.weighted(weights.chunk()).mean("y")
    assert_alike(lazy.compute(), GAPPY.weighted(weights).mean("y"))


@pytest.mark.parametrize("dim", ["t", "y", ("t", "y")])
def test_a_weighted_mean_beside_a_scalar(dim, native_only):
    weights = xr.DataArray([1.0, 4.0, 2.0], dims="y")
    found = DATASET[["v", "crs"]].nr.weighted(weights).mean(dim)
    assert_alike(found["v"], GAPPY.weighted(weights).mean(dim))
    assert found["crs"].item() == 7


@pytest.mark.parametrize("lazy", [False, True])
def test_an_infinity_is_a_value_in_an_exponential_window(lazy):
    array = xr.DataArray([1, 3, np.inf, np.nan, 3, -np.inf, 3], dims="t")
    windows = (array.chunk(2) if lazy else array).nr.rolling_exp(t=3)
    np.testing.assert_allclose(windows.mean(), [1, 7 / 3, *[np.inf] * 3, np.nan, np.nan])
    for spread in (windows.var(), windows.std() ** 2, windows.cov(array), 2 * windows.corr(array)):
        np.testing.assert_allclose(spread, [np.nan, 2, *[np.nan] * 5])


def test_our_own_statistics_keep_dates_and_name_what_they_cannot_take():
    data = DATASET[["v"]].assign(when=ODD["dates"], note=ODD["text"], place=ODD["text elsewhere"])
    found = data.nr.describe("t", stats=("max", "mean"))
    assert [*found] == ["v_max", "v_mean", "when_max", "when_mean", "note_max", "place"]
    assert (found["when_max"], found["note_max"]) == (DAYS[-1], "f")
    assert data[["when"]].nr.last("t")["when"] == DAYS[-1]
    for call in (
        "describe('t', stats='skew')",
        "skew('t')",
        "move_skew('t', 2)",
        "move_max('t', 2)",
    ):
        with pytest.raises(TypeError, match="'when'"):
            eval(f"data.nr.{call}")
    with pytest.raises(TypeError, match="'note'"):
        data.nr.first("t")


@pytest.mark.parametrize("data", [CUBE, DATASET, pd.Series([1]), pd.DataFrame([1])], ids=type)
def test_every_public_method_is_reachable(data, fallbacks):
    methods = {
        name for name, _ in inspect.getmembers(type(data), inspect.isfunction) if name[0] != "_"
    }
    assert len(methods) > 100
    assert methods & {*dir(data)} <= {*dir(data.nr)}
    assert all(callable(getattr(data.nr, name)) for name in methods)
    assert data.nr.copy().equals(data)
    assert fallbacks()[-1].startswith(f"copy goes to {type(data).__module__.partition('.')[0]}:")


@pytest.mark.parametrize("keys", ["np.arange(8) % 2", "np.arange(8) // 4"])
@pytest.mark.parametrize("name", ["sum", "mean", "var", "std", "sem", "median", "max", "skew"])
def test_the_dtypes_of_groups(name, keys):
    values = pd.Series([1, 2, 1000, 4, 1, 1, 3, 3])
    for column in (
        values.astype("f2"),
        values.astype("f4"),
        (values * 100_003).astype("f4"),
        values.clip(upper=3).astype("i8"),
        values.clip(upper=3).astype("Int8"),
        values > 1,
    ):
        assert_as_host(column, f"x.groupby({keys}).{name}()")


@pytest.mark.parametrize(
    "call",
    [
        "x.groupby('k', as_index=False).max()",
        "x.groupby('n', as_index=False)[['n', 'x']].sum()",
        "x.groupby('k').idxmax()",
        "x.var(ddof=9)",
        "x.std(ddof=1.5)",
        "x.sum(axis=None)",
        "x.groupby(level='k').n.mean()",
        "x.sum(min_count=-1)",
        "x.quantile(2)",
        "x.quantile(0.5, interpolation='none')",
        "x.rolling(2).quantile(3)",
        "x.ewm(np.inf).mean()",
        "x.ewm(1, min_periods=2.5).mean()",
    ],
)
def test_options_of_pandas(call):
    index = pd.Index([*"abab"], object, name="k")
    assert_as_host(pd.DataFrame({"n": [1, 2, 1, 4], "x": [5, 6, 7, 9]}, index, dtype="Int8"), call)


@pytest.mark.parametrize("python_scalars", [False, True])
@pytest.mark.parametrize(
    "name", ["count", "sum", "mean", "std", "max", "any", "idxmax", "quantile"]
)
def test_the_type_of_a_single_result(name, python_scalars):
    if not hasattr(pd.options.future, "python_scalars"):
        pytest.skip("this pandas has no such option")
    with pd.option_context("future.python_scalars", python_scalars):
        for values in ([1, 2], [1.0, np.nan, 2.0], np.float32([1, 2]), DAYS - DAYS[0]):
            series = pd.Series(values)
            assert type(getattr(series.nr, name)()) is type(getattr(series, name)())
        series = pd.Series([1.0, 2.0, 4.0])
        assert type(series.nr.corr(series)) is type(series.corr(series))


@pytest.mark.parametrize("index", [[*"abc"], pd.date_range("2020", periods=3, tz="UTC")])
def test_the_labels_of_extremes_can_be_written(index):
    found = pd.Series([1.0, 2.0, 3.0], index).nr.groupby(np.array([0, 0, 1])).idxmax()
    found.iloc[0] = found.iloc[1]
    assert found.tolist() == [index[2]] * 2
