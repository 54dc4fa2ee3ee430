"""The bounds that `rolling` makes of its arguments, and what its results carry."""

import datetime as dt
import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from support.oracles.rolling import CLOSED, Definition, irregular_times, random_codes

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

POWERS = 2.0 ** np.arange(40)  # their sum shows which rows a window has
SECONDS = np.array([0, 1, 2, 4], "M8[s]")
TWO_SECONDS = np.timedelta64(2, "s")


def sums(windows, length=4):
    return windows.sum(POWERS[:length], min_count=0).tolist()


@pytest.mark.parametrize("closed", CLOSED)
@pytest.mark.parametrize("center", [False, True])
def test_bounds_are_those_of_pandas(closed, center):
    rng, options = np.random.default_rng(0), {"center": center, "closed": closed}
    for size in rng.integers(0, 7, 60).tolist():
        length = int(rng.integers(1, 30))
        times = (irregular_times(rng, length) * rng.choice([1, -1])).view("M8[ns]")
        series = pd.Series(POWERS[:length], times)
        wanted = series.rolling(f"{size}ns", min_periods=0, **options).sum().tolist()
        assert (
            sums(nr.rolling(np.timedelta64(size, "ns"), times=times, **options), length) == wanted
        )
        wanted = series.rolling(size + 1, min_periods=0, **options).sum().tolist()
        assert sums(nr.rolling(size + 1, **options), length) == wanted


@pytest.mark.parametrize("closed", CLOSED)
@pytest.mark.parametrize("dtype", ["i8", "u8", "i2", "f8", "f4", ">f8"])
def test_bounds_are_those_of_the_definition(closed, dtype):
    """Tenths are not exact as floats, and the comparison is of what is stored."""
    rng = np.random.default_rng(0)
    for window in (0, 1, 2, 2.5, 0.2, 0.3, 7, 2**70, np.inf, None) * 3:
        codes = random_codes(rng, 30) if rng.random() < 0.5 else None
        times = irregular_times(rng, 30)[:: rng.choice([1, -1])] / (10 if "f" in dtype else 1)
        center = window is not None and rng.random() < 0.5
        definition = Definition(window, times.astype(dtype), codes, center, closed)
        wanted = np.array([POWERS[definition.places(i, 30)[0]].sum() for i in range(30)])
        wanted = wanted if codes is None else np.where(codes < 0, np.nan, wanted)
        assert_array_equal(sums(definition.prepared(), 30), wanted, str(definition))


@pytest.mark.parametrize("threads", [1, 3])
def test_bounds_across_tasks(threads):
    nr.set_num_threads(threads)
    rng = np.random.default_rng(0)
    times, codes = irregular_times(rng, 400_000), np.sort(rng.zipf(1.2, 400_000) % 5000)
    keyed = times + codes * 2**32
    wanted = np.arange(1, 400_001) - keyed.searchsorted(keyed - 50, "right")
    windows = nr.rolling(50, times=times, groups=nr.groupby(codes, size=6000))
    assert_array_equal(windows.count(times), wanted)


def test_each_group_has_its_own_order_of_times():
    windows = nr.rolling(2, times=[5, 9, 6, 8, 9, 4], groups=nr.groupby([*"ababab"]))
    assert sums(windows, 6) == [1, 2, 5, 10, 16, 32]


@pytest.mark.parametrize(
    "times",
    [
        *(SECONDS.astype(dtype) for dtype in ("M8[ms]", "M8[ns]", ">M8[s]", "M8[250ms]")),
        SECONDS - SECONDS[0],
        SECONDS.repeat(2)[::2],
        SECONDS.tolist(),
        [each.replace(tzinfo=dt.timezone(dt.timedelta(hours=0))) for each in SECONDS.tolist()],
        [*pd.DatetimeIndex(SECONDS)],
        pd.DatetimeIndex(SECONDS),
        pd.DatetimeIndex(SECONDS, tz="Asia/Tokyo"),
        pd.Series(SECONDS).dt.tz_localize("UTC"),
        pd.TimedeltaIndex(SECONDS - SECONDS[0]),
        xr.DataArray(SECONDS, dims="time"),
        np.ma.array(SECONDS, mask=False),
    ],
    ids=lambda times: f"{type(times).__name__}-{getattr(times, 'dtype', '')}",
)
def test_times_and_spans_of_any_kind(times):
    spans = TWO_SECONDS, np.timedelta64(1500, "ms"), dt.timedelta(seconds=2), pd.Timedelta("1.1s")
    for span in spans:
        assert sums(nr.rolling(span, times=times)) == [1, 3, 6, 8]


def test_a_span_is_of_elapsed_time_where_the_clocks_change():
    times = pd.date_range("2024-10-27 01:30", periods=4, freq="h", tz="Europe/Paris")
    for each in (times, [*times.to_pydatetime()]):
        assert sums(nr.rolling(np.timedelta64(90, "m"), times=each)) == [1, 3, 6, 12]


def test_months():
    months = np.array(["2023-01", "2023-02", "2023-03", "2024-02"], "M8[M]")
    assert sums(nr.rolling(np.timedelta64(1, "Y"), times=months)) == [1, 3, 7, 12]
    assert sums(nr.rolling(np.timedelta64(30, "D"), times=months)) == [1, 2, 6, 8]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    ("ends", "dtype"), [((-(2**63), 2**63 - 1), "i8"), ((0, 2**64 - 1), "u8")], ids=str
)
def test_the_ends_of_the_range(ends, dtype, direction):
    times = np.array([ends[0], ends[0] + 1, ends[1] - 1, ends[1]], dtype)[::direction]
    assert sums(nr.rolling(5, times=times)) == [1, 3, 4, 12]
    assert sums(nr.rolling(5, times=times, center=True)) == [3, 3, 12, 12]
    assert sums(nr.rolling(2**64 - 1, times=times)) == [1, 3, 7, 14]
    assert sums(nr.rolling(2**64 - 1, times=times, closed="both")) == [1, 3, 7, 15]
    assert sums(nr.rolling(2**65 - 2, times=times, center=True, closed="both")) == [15] * 4


def test_a_span_that_the_unit_of_the_times_cannot_hold():
    times = np.array([-(2**63) + 1, 0, 1, 2**63 - 1], "M8[ns]")
    assert sums(nr.rolling(np.timedelta64(400 * 365, "D"), times=times)) == [1, 3, 7, 14]
    assert sums(nr.rolling(1e308, times=[-1.7e308, -1e308, 0.5, 1.7e308])) == [1, 3, 4, 8]


def test_spans_that_numpy_would_wrap_or_round():
    for span in (dt.timedelta.max, dt.timedelta(microseconds=2**64 + 1)):
        assert sums(nr.rolling(span, times=SECONDS)) == [1, 3, 7, 15]
    assert sums(nr.rolling(np.array(TWO_SECONDS), times=SECONDS)) == [1, 3, 6, 8]
    assert sums(nr.rolling(np.array(2**60 + 1), times=[0, 2**60]), 2) == [1, 3]


def test_the_first_and_last_of_pythons_dates_in_a_time_zone():
    east, west = (dt.timezone(dt.timedelta(hours=hours)) for hours in (9, -9))
    ends = dt.datetime.min, dt.datetime.max
    times = [each.replace(tzinfo=zone) for each in ends for zone in (east, west)]
    assert sums(nr.rolling(np.timedelta64(1, "D"), times=times)) == [1, 3, 4, 12]
    assert sums(nr.rolling(np.timedelta64(18, "h"), times=times)) == [1, 2, 4, 8]


HALVES = nr.groupby([0, 1, 0, 1])
DAY, FINE = dt.datetime(2020, 1, 1), pd.Timestamp(1, unit="ns")
NAT = np.datetime64("NaT", "s")


@pytest.mark.parametrize(
    ("error", "words", "window", "options"),
    [
        (ValueError, r"in order.*times\[2\] is 1", 2, {"times": [0, 2, 1, 3]}),
        (ValueError, r"times\[3\] is 0, which follows 7", 2, {"times": [5, 6, 7, 0, 1]}),
        (
            ValueError,
            r"times\[5\] is 9, which follows 4",
            2,
            {"times": [0, 5, 1, 4, 2, 9], "groups": nr.groupby([0, 1] * 3)},
        ),
        (ValueError, "in order", 2, {"times": [3.0, 1.0, 2.0, 0.0]}),
        (ValueError, "in order", 2, {"times": [1, 0, 2, 1]}),
        (ValueError, "each group", 2, {"times": [0, 5, 1, 2], "groups": nr.groupby([0] * 4)}),
        (ValueError, r"missing.*times\[1\]", 2, {"times": [0, np.nan, 1, 3]}),
        (ValueError, r"missing.*times\[1\]", 2, {"times": [0, None, 1, 3]}),
        (ValueError, "missing", 2, {"times": [0, 1, 2, np.inf]}),
        (ValueError, "missing", 2, {"times": np.ma.array([0, 1, 2], mask=[0, 1, 0])}),
        (ValueError, "missing", 2, {"times": pd.array([0, None, 2], "Int64")}),
        *(
            (
                ValueError,
                rf"missing.*times\[{i}\]",
                TWO_SECONDS,
                {"times": np.insert(times, i, NAT)},
            )
            for i in (0, 2, 4)
            for times in (SECONDS, SECONDS[::-1])
        ),
        (ValueError, "missing", TWO_SECONDS, {"times": [pd.NaT]}),
        (ValueError, "cannot hold", TWO_SECONDS, {"times": [FINE, dt.datetime.max]}),
        (ValueError, "cannot hold", TWO_SECONDS, {"times": np.array([0, 2**62], "M8[Y]")}),
        *(
            (TypeError, "one kind", TWO_SECONDS, {"times": [DAY, other]})
            for other in (dt.timedelta(1), DAY.replace(tzinfo=dt.UTC), "2021", 5)
        ),
        (ValueError, "negative", -1, {"times": [0, 1]}),
        (ValueError, "negative", -TWO_SECONDS, {"times": SECONDS}),
        (ValueError, "NaN", np.nan, {"times": [0, 1]}),
        (ValueError, "NaT", np.timedelta64("NaT", "s"), {"times": SECONDS}),
        (ValueError, "no fixed length", np.timedelta64(1, "M"), {"times": SECONDS}),
        (ValueError, "length", 2, {"times": [0, 1, 2], "groups": HALVES}),
        (ValueError, "one axis", 2, {"times": [[0, 1]]}),
        (ValueError, "one axis", 2, {"groups": nr.groupby([[0, 1]])}),
        (ValueError, "at least 1", 0, {}),
        (ValueError, "closed", 2, {"closed": "open"}),
        (ValueError, "centred", None, {"center": True}),
        (TypeError, "needs times", TWO_SECONDS, {}),
        (TypeError, "needs times", 2.5, {}),
        (TypeError, "duration", 2, {"times": SECONDS}),
        (TypeError, "duration", "2s", {"times": SECONDS}),
        (TypeError, "plain numbers", TWO_SECONDS, {"times": [0, 1]}),
        (TypeError, "real number", dt.timedelta(1), {"times": [0, 1]}),
        (TypeError, "times must be", 2, {"times": [1j, 2j]}),
        (TypeError, "times must be", 2, {"times": ["a", "b"]}),
        (TypeError, "not period", 2, {"times": pd.period_range("2020", periods=2)}),
        (TypeError, "groupby", 2, {"groups": [0, 1]}),
        (TypeError, "compute", 2, {"times": da.arange(4)}),
        (TypeError, "compute", 2, {"groups": nr.groupby(da.arange(4), size=4)}),
    ],
)
def test_bad_arguments(error, words, window, options):
    with pytest.raises(error, match=words):
        nr.rolling(window, **options)


@pytest.mark.parametrize(
    ("span", "times"),
    [
        (2, [0, np.nan, 1, 3]),
        (2, [2**60, None, 2**60 + 1, 2**60 + 3]),
        (2, np.ma.array(2**60 + np.arange(4) ** 2 // 3, mask=[0, 1, 0, 0])),
        (2, pd.array([2**60, None, 2**60 + 1, 2**60 + 3], "Int64")),
        (dt.timedelta(2), [dt.timedelta(0), None, dt.timedelta(1), dt.timedelta(3)]),
        (dt.timedelta(2), [dt.date(2020, 1, 1), pd.NaT, dt.date(2020, 1, 2), dt.date.max]),
    ],
)
def test_a_value_in_no_group_needs_no_time(span, times):
    windows = nr.rolling(span, times=times, groups=nr.groupby([0, -1, 0, 0], size=1))
    assert_array_equal(sums(windows), [1, np.nan, 5, 8])


@pytest.mark.parametrize("options", [{"times": [0, 1, 2, 3]}, {"groups": HALVES}])
def test_values_of_the_wrong_length(options):
    with pytest.raises(ValueError, match="length 4, but axis 1 of the values has the length 5"):
        nr.rolling(2, **options).mean(np.ones((4, 5)))


def test_labels_must_agree():
    series = pd.Series([1.0, 2.0, 3.0], [7, 8, 9])
    other = series.set_axis([9, 8, 7])
    for options in ({"times": other}, {"groups": nr.groupby(other)}):
        with pytest.raises(ValueError, match="different labels"):
            nr.rolling(2, **options).mean(series)
    with pytest.raises(ValueError, match="different labels"):
        nr.rolling(2, times=series, groups=nr.groupby(other))
    cube = xr.DataArray(np.ones((3, 3)), {"time": [1, 2, 3]}, ("time", "x"))
    with pytest.raises(ValueError, match="'x' meets the axis 'time'"):
        nr.rolling(2, times=cube.time).mean(cube)
    assert nr.rolling(2, times=cube.time).mean(cube, 0).identical(cube)


def test_min_count():
    a = [1.0, np.nan, np.nan, 4.0, 5.0]
    for options in ({}, {"groups": nr.groupby([0] * 5)}):
        windows = nr.rolling(2, **options)
        assert_array_equal(windows.sum(a), [np.nan] * 4 + [9])
        assert_array_equal(windows.sum(a, min_count=1), [1, 1, np.nan, 4, 9])
        found = windows.describe(a, stats=("sum", "prod", "max", "argmax", "median"), min_count=0)
        assert_array_equal([each[2] for each in found], [0, 1, np.nan, np.nan, np.nan])
        assert windows.count(a).tolist() == [1, 1, 0, 1, 2]
        with pytest.raises(ValueError, match="at most the window"):
            windows.sum(a, min_count=3)
    assert_array_equal(nr.rolling().mean(a), [1, 1, 1, 2.5, 10 / 3])
    assert_array_equal(nr.rolling().var(a, ddof=1, min_count=3), [np.nan] * 4 + [13 / 3])


@pytest.mark.parametrize("name", ["sum", "std", "max", "argmin", "skew", "median", "rank"])
@pytest.mark.parametrize("center", [False, True])
def test_a_count_gives_what_the_moving_function_does_in_each_group(name, center):
    a = np.random.default_rng(0).integers(9, size=(2, 50)).astype("f4")
    wanted = getattr(nr, f"move_{name}")(a, 7, 2, center=center)
    assert_array_equal(
        getattr(nr.rolling(7, center=center), name)(a, min_count=2), wanted, strict=True
    )
    windows = nr.rolling(7, groups=nr.groupby(np.arange(100) % 2), center=center)
    found = getattr(windows, name)(a.T.ravel(), min_count=2).reshape(50, 2).T
    np.testing.assert_allclose(found, wanted, 1e-6, 1e-6, strict=True)


@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0)])
def test_no_values(shape):
    length = shape[-1]
    for options in ({}, {"times": np.arange(length)}, {"groups": nr.groupby(np.arange(length))}):
        found = nr.rolling(2, closed="left", **options).describe(
            np.ones(shape), stats=("sum", "mad")
        )
        assert {each.shape for each in found} == {shape}


def test_later_changes_to_the_times_are_not_seen():
    times = np.array([0, 1, 2, 4])
    windows = nr.rolling(2, times=times)
    times[:] = 0
    assert sums(windows) == [1, 3, 6, 8]


@pytest.mark.parametrize(
    "options", [{}, {"times": pd.Series([0, 1, 2, 4])}, {"groups": HALVES, "center": True}]
)
def test_pickled_windows_name_only_the_package(options):
    windows = nr.rolling(2, **options)
    for protocol in (2, 5):
        stored = pickle.dumps(windows, protocol)
        assert b"ndreduce." not in stored
        assert sums(pickle.loads(stored)) == sums(windows)
    assert_array_equal(
        pickle.loads(pickle.dumps(windows.mean))(POWERS[:4]), windows.mean(POWERS[:4])
    )


def test_a_fused_function_refuses_them():
    with pytest.raises(TypeError, match="rolling window"):
        nr.fuse(nr.rolling().mean)(np.ones(3))


@pytest.mark.parametrize("kind", [np.datetime64, np.timedelta64])
@pytest.mark.parametrize("container", [list, lambda times: np.array(times, object)])
def test_numpys_scalars_in_several_units(kind, container):
    day = np.timedelta64(1, "D")
    times = container([kind(1, "ns"), kind(1, "D"), kind(49, "h")])
    assert nr.rolling(day, times=times).sum([1.0, 2.0, 4.0]).tolist() == [1, 3, 4]
    with pytest.raises(ValueError, match="cannot hold"):
        nr.rolling(day, times=container([kind(1, "ns"), kind(225_000, "D")]))
