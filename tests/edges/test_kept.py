"""Using `.nr` leaves an object as it was, and what it gives can be kept as the host's can."""

import copy
import gc
import pickle
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support.containers.frames import assert_same
from support.containers.xarrays import assert_alike, plain_xarray

import ndreduce as nr
import ndreduce.pandas
import ndreduce.xarray


@pytest.fixture(autouse=True)
def without_optional_packages():
    with plain_xarray():
        yield


def table():
    kinds = pd.Categorical([*"abab"], [*"abc"])
    columns = {"k": [0, 0, 1, 1], "v": [4.0, 3.0, 2.0, 1.0], "w": [1.0, 2.0, 4.0, 8.0]}
    return pd.DataFrame(columns, pd.CategoricalIndex(kinds, name="kind"))


def dataset():
    coords = {"t": pd.date_range("2001", periods=4, freq="20D"), "k": ("t", [0, 0, 1, 1])}
    return xr.Dataset({"v": ("t", [4.0, 3.0, 2.0, 1.0]), "w": ("t", [1.0, 2.0, 4.0, 8.0])}, coords)


OF_TABLES = [
    *(
        f"x.{opening}{choice}"
        for opening in ("groupby('k')", "groupby(data['k'])", "rolling(2)", "ewm(1)")
        for choice in ("", "['v']", "[['v', 'w']]")
    ),
    "x.groupby('kind', observed=True)",
    "x.groupby(np.array([0, 1, 0, 1]))",
]
OF_DATASETS = [
    "x.groupby('k')",
    "x.groupby(k=xr.groupers.UniqueGrouper())",
    "x.groupby(['k', 't.month'])",
    "x.groupby_bins('k', 2)",
    "x.resample(t='MS')",
    "x.rolling(t=2)",
    "x.coarsen(t=2)",
    "x.weighted(data['k'] + 1.0)",
]
CASES = [
    *((table, opening) for opening in ("x", *OF_TABLES)),
    *((lambda: table()["v"], opening) for opening in ("x", "x.groupby(level=0)", "x.ewm(1)")),
    *((dataset, opening) for opening in ("x", *OF_DATASETS, "x.rolling_exp(t=2)")),
    *((lambda: dataset()["v"], opening) for opening in ("x", *OF_DATASETS)),
]


def opened(opening, x, data):
    return eval(opening, {"x": x, "data": data, "np": np, "xr": xr})


def assert_equal(found, wanted):
    (assert_alike if isinstance(wanted, xr.Dataset | xr.DataArray) else assert_same)(found, wanted)


@pytest.mark.parametrize(("make", "opening"), CASES)
def test_the_object_is_as_picklable_and_as_soon_freed(make, opening):
    data = make()
    opened(opening, data.nr, data).mean()  # the first call may import and cache
    gc.disable()
    try:
        data = make()
        opened(opening, data.nr, data).mean()
        assert b"ndreduce" not in pickle.dumps(data)
        alive = weakref.ref(data)
        del data
        assert alive() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(("make", "opening"), CASES)
def test_what_it_gives_can_be_pickled_and_copied(make, opening):
    data = make()
    kept = opened(opening, data.nr, data)
    unused = pickle.loads(pickle.dumps(kept))
    wanted = kept.mean()
    if "rolling_exp" not in opening:  # xarray's own needs numbagg
        dir(kept)  # which makes the host's object
    for other in (unused, pickle.loads(pickle.dumps(kept)), copy.copy(kept), copy.deepcopy(kept)):
        assert type(other) is type(kept)
        assert_equal(other.mean(), wanted)


@pytest.mark.parametrize(("make", "opening"), CASES)
def test_setting_an_attribute_is_refused(make, opening):
    data = make()
    with pytest.raises(AttributeError, match="cannot set min_periods"):
        opened(opening, data.nr, data).min_periods = 1


def replace_values(data):
    data["v"] = data["v"] * 10


def edit_values(data):
    if isinstance(data, xr.Dataset):
        data["v"][0] = 9.0
    else:
        data.iloc[0, 1] = 9.0


def replace_array(data):
    data["v"].values = data["v"].values * 10


def replace_key(data):
    data["k"] = 1 - data["k"] if isinstance(data, pd.DataFrame) else ("t", [0, 1, 1, 1])


def add_values(data):
    data["new"] = data["w"] + 1


@pytest.mark.parametrize("earlier", [None, "mean", "fallback"])
@pytest.mark.parametrize("change", [replace_values, edit_values, replace_key, add_values])
@pytest.mark.parametrize("opening", OF_TABLES)
def test_kept_tables_see_changes_as_in_pandas(opening, change, earlier):
    uses = {"mean": lambda kept: kept.mean(), "fallback": lambda kept: kept.agg("mean")}
    if "['v'" not in opening:
        uses["chosen"] = lambda kept: kept["v"].mean()
    mine, theirs = table(), table()
    both = opened(opening, mine.nr, mine), opened(opening, theirs, theirs)
    for kept, data in zip(both, (mine, theirs), strict=True):
        if earlier:
            uses[earlier](kept)
        change(data)
    for use in uses.values():
        assert_same(*map(use, both))


@pytest.mark.parametrize("method", ["pct_change", "ffill", "bfill", "idxmax", "cumsum", "shift"])
@pytest.mark.parametrize("is_used", [False, True])
@pytest.mark.parametrize("opening", ["x.groupby('k')", "x.groupby('k')[['v']]", "x.groupby('k').v"])
@pytest.mark.parametrize("index", ["x[::-1]", "x.rename('row')", "x.astype(object)"])
def test_kept_groups_see_a_new_index_as_in_pandas(opening, index, is_used, method):
    mine, theirs = table(), table()
    both = opened(opening, mine.nr, mine), opened(opening, theirs, theirs)
    for kept, data in zip(both, (mine, theirs), strict=True):
        if is_used:
            kept.mean()
        data.index = eval(index, {"x": data.index})
    assert_same(*(getattr(kept, method)() for kept in both))


def test_an_array_of_keys_is_fixed_when_it_is_given():
    data, keys = table(), np.array([0, 0, 1, 1])
    kept, wanted = data.nr.groupby(keys), data.groupby(keys.copy()).mean()
    assert_same(kept.mean(), wanted)
    keys[1] = 1
    assert_same(kept.agg("mean"), wanted)


@pytest.mark.parametrize("change", [replace_values, edit_values, replace_array, replace_key])
@pytest.mark.parametrize("opening", OF_DATASETS)
def test_kept_datasets_see_changes_as_in_xarray(opening, change):
    mine, theirs = dataset(), dataset()
    both = opened(opening, mine.nr, mine), opened(opening, theirs, theirs)
    for kept, data in zip(both, (mine, theirs), strict=True):
        kept.mean()
        change(data)
    assert_alike(*(kept.mean() for kept in both))
    if "weighted" not in opening:
        found, wanted = (kept.reduce(np.mean) for kept in both)  # which has no kernel
        assert_alike(found["v"].reset_coords(drop=True), wanted["v"].reset_coords(drop=True))


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame({"nr": [1], "x": [2]}),
        pd.DataFrame({("nr", "a"): [1]}),
        pd.Series({"nr": 1, "x": 2}),
        xr.Dataset({"nr": ("t", [1])}),
        xr.DataArray([1], {"nr": ("t", [1])}, "t"),
        xr.DataArray([1], dims="nr"),
        xr.DataArray([1], attrs={"nr": 1}),
    ],
    ids=type,
)
def test_what_is_named_nr_is_not_hidden(data):
    with pytest.raises(ValueError, match=r"also has .* of that name, which .*\['nr'\] gives"):
        data.nr  # noqa: B018
    assert "nr" in dir(data)


def test_nothing_has_a_lock_that_a_forked_child_could_inherit():
    """In Python 3.11, a cached_property has one for all its instances."""
    sources = Path(nr.__file__).parent.rglob("*.py")
    assert not [file for file in sources if "@cached_property" in file.read_text("utf-8")]
