"""The fills and the interpolation of pandas' accessor, against pandas."""

from operator import methodcaller

import numpy as np
import pytest
from support.arrays import pick

pd = pytest.importorskip("pandas", "3")  # pandas 2 gives a row with no key NaN, and not NA

from support.containers.frames import (  # noqa: E402
    NULLABLE,
    PLAIN,
    TIMES,
    assert_same_error,
    compare,
    frame,
    grouping,
    seeded,
    series_or_frame,
    some,
)

import ndreduce.pandas  # noqa: E402, F401

AREAS, LIMITS = [None, "inside", "outside"], [None, 1, 2]
KINDS = {
    "plain": PLAIN,
    "nullable": NULLABLE,
    "arrow": ["double[pyarrow]", "int64[pyarrow]", "bool[pyarrow]", "timestamp[us][pyarrow]"],
    "times": TIMES,
}


@pytest.fixture(params=KINDS)
def dtypes(request):
    if request.param == "arrow":
        pytest.importorskip("pyarrow")
    return KINDS[request.param]


@seeded
def test_fills(native_only, random):
    options = some(random, limit=LIMITS, limit_area=AREAS)
    call = methodcaller(pick(random, ["ffill", "bfill"]), **options)
    compare(series_or_frame(random, [*PLAIN, *TIMES]), call)


@seeded
def test_fills_in_groups(dtypes, native_only, random):
    dtypes = [each for each in dtypes if each != "bool"]  # which a missing key makes objects
    data, group = grouping(random, series_or_frame(random, dtypes))
    names = pick(random, [["ffill"], ["bfill"], ["transform", "ffill"]])
    call = methodcaller(*names, **some(random, limit=LIMITS))
    compare(data, lambda each: call(group(each)))


@pytest.mark.parametrize("method", ["linear", "time", "index", "values"])
@seeded
def test_interpolation(method, native_only, random):
    data = series_or_frame(random, ["float64", "float64", "float32", "int8", "Int64", "Float32"])
    steps = random.integers(1, 9, len(data)).cumsum()
    days = pd.to_datetime(steps, unit="D")
    indexes = [days, days.tz_localize("UTC"), days - days[0]]
    data.index = pick(random, indexes + [steps, steps / 4] * (method != "time"))
    directions = ["forward", "backward", "both"]
    options = some(random, limit=LIMITS, limit_area=AREAS, limit_direction=directions)
    compare(data, methodcaller("interpolate", method, **options))


@pytest.mark.parametrize("name", ["ffill", "bfill", "interpolate"])
@seeded
def test_across_the_columns(name, native_only, random):
    data = frame(random, ["float64", "float32"], mixed=False)
    compare(data, methodcaller(name, axis=1, **some(random, limit=LIMITS, limit_area=AREAS)))


def test_both_directions_reach_across_long_outer_gaps(native_only):
    values = np.full(300_000, np.nan)
    values[[140_000, 150_000]] = 1, 2
    found = pd.Series(values).nr.interpolate(limit=135_000, limit_direction="both")
    values[5000:285_001] = np.interp(np.arange(5000, 285_001), [140_000, 150_000], [1, 2])
    np.testing.assert_array_equal(found, values)


def test_a_column_without_a_kernel_goes_to_pandas_alone(caplog):
    data = pd.DataFrame({"a": [1, None, 3], "word": ["x", None, "z"], "b": [None, 2, None]})
    data = data.assign(count=pd.array([None, None, 7], "Int64")).set_axis([5, 5, 1])
    with caplog.at_level("DEBUG", "ndreduce"):
        compare(data, methodcaller("bfill", limit=1))
    assert [record.getMessage().split()[-1] for record in caplog.records] == ["str", "Int64"]


def test_the_rest_is_left_to_pandas():
    series = pd.Series([1, None, 3, None], [0, 3, 2, 1])
    compare(series, methodcaller("interpolate", "index"))
    compare(series.set_axis(pd.date_range("2020", periods=4)), lambda x: x.resample("12h").ffill())
    for call in (
        methodcaller("ffill", limit=0),
        methodcaller("interpolate", "time"),
        methodcaller("interpolate", limit_direction="up"),
    ):
        assert_same_error(call, series)


@pytest.mark.parametrize("name", ["ffill", "bfill", "cummax"])
def test_dates_with_a_time_zone_can_be_written_to(name):
    dates = pd.Series(pd.to_datetime(["2020", None, "2022"]).tz_localize("Europe/Paris"))
    for data in dates.nr, dates.nr.groupby([0, 0, 0]):
        found = getattr(data, name)()
        found.iloc[0] = dates[2]
        assert (found[0].year, dates[0].year) == (2022, 2020)


def test_integers_are_copied_only_on_writing():
    data = pd.Series([1, 2, 3])
    found = data.nr.ffill()
    assert np.shares_memory(found, data)
    found.iloc[0] = 9
    assert data.tolist() == [1, 2, 3]


@pytest.mark.parametrize("name", ["ffill", "interpolate", "rank", "nunique", "mode"])
def test_many_short_nullable_columns_are_taken_together(name, caplog):
    data = pd.DataFrame(np.tile([[1], [np.nan], [3]], 40)).astype("Int64").assign(x=0.5)
    for opened in lambda x: x, lambda x: x.groupby([0, 0, 1]):
        if hasattr(opened(data), name):
            caplog.clear()
            with caplog.at_level("DEBUG", "ndreduce"):
                compare(data, lambda x, opened=opened: getattr(opened(x), name)())
            assert len(caplog.messages) <= (name in ("ffill", "mode"))
