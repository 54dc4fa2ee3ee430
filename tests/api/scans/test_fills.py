"""ffill, bfill and interpolate, against the places of each gap's neighbours."""

from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick
from support.containers.lazy import chunked, computed, never_computing
from support.effort import examples

import ndreduce as nr

seeded = given(rng=st.integers(0, 2**32).map(np.random.default_rng))
fewer = examples(1 / 2)
DTYPES = ["f8", "f8", "f4", "f2", ">f8", "i8", "u8", "i2", "?", "M8[ns]", ">m8[s]"]
# With the series down the first axis. They cross tiles, batches of gaps, panels and chunks.
SMALL = [(0, 3), (1,), (7,), (31, 2), (33, 9), (5, 3, 4), (300,), (140, 40), (9, 600)]
LARGE = [(4097,), (9000, 3), (4200, 35), (70_001,), (300_000,), (140_000, 2)]


def random_gaps(rng, shape):
    """Scattered ones, and perhaps a run of any length."""
    gaps = rng.random(shape) < pick(rng, [0, 0.1, 0.5, 0.97, 0.9999, 1])
    if rng.integers(2):
        gaps[slice(*np.sort(rng.integers(shape[0] + 1, size=2)))] = True
    return gaps


def sample(rng, shapes, dtypes=DTYPES):
    """Values in any layout, whose gaps may be masked, and the axis of their series."""
    shape, dtype = pick(rng, shapes), np.dtype(pick(rng, dtypes))
    if dtype.kind == "f":
        values = rng.normal(size=shape).astype(dtype)
    elif dtype.kind in "mM":
        values = rng.integers(-(2**62), 2**62, shape).astype(dtype)
    else:  # with the least integer, and what is as far from zero unsigned
        values = (rng.integers(3, size=shape) + np.int64(-(2**63))).astype(dtype)
    if dtype.kind in "fmM":
        values[random_gaps(rng, shape)] = nan if dtype.kind == "f" else "NaT"
    values = np.array(values, order=pick(rng, "CF"))
    if rng.integers(3) == 0 or dtype.kind in "biu":
        values = np.ma.array(values, mask=random_gaps(rng, shape))
    axis = int(rng.integers(len(shape)))
    return np.moveaxis(values[:: pick(rng, [1, 1, -1, 2])], 0, axis), axis


def gaps_in(a):
    return np.ma.getmaskarray(a) | (np.asarray(a) != np.asarray(a))


def places_before(gaps):
    """For series along the last axis: each place, and that of the last value so far, or -1."""
    places = np.arange(gaps.shape[-1])
    return places, np.maximum.accumulate(np.where(gaps, -1, places), -1)


def slow_fill(name, a, axis, limit=None):
    way = 1 if name == "ffill" else -1
    a = np.moveaxis(a, axis, -1)[..., ::way]
    places, before = places_before(gaps_in(a))
    sources = np.where((before >= 0) & (places - before <= (limit or inf)), before, places)
    return np.moveaxis(np.take_along_axis(a, sources, -1)[..., ::way], -1, axis)


def assert_identical(found, wanted):
    assert (type(found), found.dtype) == (type(wanted), wanted.dtype.newbyteorder("="))
    hidden = np.ma.getmaskarray(wanted)
    assert_array_equal(np.ma.getmaskarray(found), hidden)
    assert_array_equal(np.asarray(found)[~hidden], np.asarray(wanted)[~hidden])


@pytest.mark.parametrize("name", ["ffill", "bfill"])
@seeded
def test_a_gap_takes_its_neighbour(name, rng):
    a, axis = sample(rng, SMALL * 3 + LARGE)
    nr.set_num_threads(pick(rng, [1, 3]))  # one thread does not cut a series into chunks
    limit, before = pick(rng, [None, None, 1, 3, 5000, 2**63 - 1]), a.copy()
    assert_identical(getattr(nr, name)(a, axis, limit=limit), slow_fill(name, a, axis, limit))
    assert np.asarray(a).tobytes() == np.asarray(before).tobytes()


@pytest.mark.parametrize("name", ["ffill", "bfill"])
@fewer
@seeded
def test_a_fill_stays_in_its_group(name, rng):
    a, axis = sample(rng, SMALL[1:] * 3 + LARGE[:4])
    limit, masks = pick(rng, [None, 1, 3]), np.ma.isMaskedArray(a)
    codes = rng.integers(-1, pick(rng, [1, 4]), size=a.shape[axis])
    wanted = a.copy()
    for code in range(4):
        members = (*[slice(None)] * axis, codes == code)
        wanted[members] = slow_fill(name, a[members], axis, limit)
    gap = np.ma.masked if masks else nan if a.dtype.kind == "f" else "NaT"
    wanted[(*[slice(None)] * axis, codes < 0)] = gap
    assert_identical(getattr(nr.groupby(codes, size=4), name)(a, axis, limit=limit), wanted)


def slow_interpolation(a, axis, x, limit, max_gap):
    gaps, a = (np.moveaxis(each, axis, -1) for each in (gaps_in(a), np.asarray(a, float)))
    x = np.arange(a.shape[-1]) if x is None else x
    places, before = places_before(gaps)
    after = places[-1:] - places_before(gaps[..., ::-1])[1][..., ::-1]
    inside, after = gaps & (before >= 0) & (after < len(x)), after % max(len(x), 1)
    first, last = (np.take_along_axis(a, each, -1) for each in (before, after))
    span = np.where(inside, x[after] - x[before], 1)
    inside &= (places - before <= (limit or inf)) & (span <= (max_gap or inf))
    line = first + (last - first) * ((x - x[before]) / span)
    return np.moveaxis(np.where(inside, line, np.where(gaps, nan, a)), -1, axis)


@seeded
def test_a_gap_takes_the_line_between_its_neighbours(rng):
    a, axis = sample(rng, SMALL * 2 + LARGE, ["f8", "f4", ">f8", "i2"])
    steps = rng.integers(1, 5, a.shape[axis]).cumsum()
    x = pick(rng, [None, steps / 4, steps + 2**62, steps.astype("u4")])
    options = {"limit": pick(rng, [None, None, 2, 5000]), "max_gap": pick(rng, [None, None, 4])}
    found = nr.interpolate(a, axis, x=x, **options)
    assert found.dtype == (np.float32 if a.dtype == np.float32 else np.float64)
    wanted = slow_interpolation(a, axis, x, **options)
    assert_allclose(np.ma.filled(found, nan), wanted, 0, 8 * np.finfo(found.dtype).eps)
    assert_array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(a) & np.isnan(wanted))


@pytest.mark.parametrize("name", ["ffill", "bfill", "interpolate", "groups"])
@examples(1 / 5)
@seeded
def test_chunks_change_nothing(name, rng):
    a, axis = sample(rng, SMALL[1:], ["f8", "f4", "i8", "M8[ns]"])
    groups = nr.groupby(rng.integers(3, size=a.shape[axis]))
    call = groups.bfill if name == "groups" else getattr(nr, name)
    lazy = chunked(rng, np.asarray(a))
    if np.ma.isMaskedArray(a):
        lazy = da.ma.masked_array(lazy, da.from_array(a.mask, lazy.chunks))
    limit = pick(rng, [None, 2, 20])
    with never_computing():
        found = call(lazy, axis, limit=limit)
    assert max(found.chunks[axis]) == max(lazy.chunks[axis])
    assert_identical(computed(found), call(a, axis, limit=limit))


@pytest.mark.parametrize(
    ("first", "last", "x"),
    [
        (-1.5e308, 1.7e308, [0, 1, 3]),
        (1e-300, 3e-300, [0, 1e17, 4e17]),
        (1e300, 3e300, [0, 1e-20, 4e-20]),
        (1.0, 3.0, [-1.6e308, 1e308, 1.7e308]),
        (0.1, 0.1, [-1.6e308, 1e308, 1.7e308]),
        (0.0, 8.0, [-(2**63), 2**62, 2**63 - 1]),
    ],
)
def test_no_slope_is_out_of_range(first, last, x):
    start, place, stop = map(Fraction, x)
    exact = Fraction(first) + (Fraction(last) - Fraction(first)) * (place - start) / (stop - start)
    assert_allclose(nr.interpolate([first, nan, last], x=x)[1], float(exact), 1e-15)


@pytest.mark.parametrize("step", [1, 2**31 + 1, 2**57 + 3])
def test_a_gap_gets_the_same_bits_at_the_end_of_its_line(step):
    """There it is filled one place at a time."""
    values = np.array([0.1, nan, nan, 0.7] + [0] * 9)
    x = np.arange(len(values)) * step - 2**62
    assert_array_equal(nr.interpolate(values, x=x)[:4], nr.interpolate(values[:4], x=x[:4]))
    assert_allclose(nr.interpolate(values, x=x)[:4], [0.1, 0.3, 0.5, 0.7], 1e-15)


def test_infinities_are_values():
    values = [-inf, nan, 3, nan, inf, nan, inf, nan, -inf]
    assert_array_equal(nr.interpolate(values), [-inf, -inf, 3, inf, inf, inf, inf, nan, -inf])
    assert_array_equal(nr.ffill(values), np.repeat(values[::2], 2)[:-1])


def test_dates_are_interpolated_to_the_nearest_tick():
    start, nat = np.datetime64("2031-05-06", "ns"), np.timedelta64("NaT", "ns")
    dates = start + np.array([nat, 1, nat, nat, 5, nat, -3], "m8[ns]")
    assert_array_equal(nr.interpolate(dates) - start, np.array([nat, 1, 2, 4, 5, 1, -3], "m8[ns]"))
    ends = np.array([1 - 2**63, nat, 2**63 - 1], "m8[ns]")
    assert abs(nr.interpolate(ends)[1].astype(int)) <= 1


def test_x_may_be_dates():
    days = np.array(["2020-01-01", "2020-01-02", "2020-01-05"], "M8[D]")
    for hours, wanted in (96, 2), (95, nan):
        found = nr.interpolate([0, nan, 8], x=days, max_gap=np.timedelta64(hours, "h"))
        assert_array_equal(found, [0, wanted, 8])


def test_each_column_of_a_frame_keeps_its_dtype():
    frame = pd.DataFrame(
        {
            "wide": pd.array([2**60 + 1, None, None], "Int64"),
            "short": np.array([1, nan, 3], "f4"),
            "day": pd.to_datetime(["2020-01-01", None, None]),
        }
    )
    pd.testing.assert_frame_equal(nr.ffill(frame, 0, limit=1), frame.ffill(limit=1))
    assert nr.interpolate(frame, 0).dtypes.tolist() == ["f8", "f4", frame["day"].dtype]
    with pytest.raises(ValueError, match="no default axis"):
        nr.ffill(frame)


def test_the_scratch_does_not_grow_with_the_series(count_allocations):
    setup = "nr.set_num_threads(1); a = np.where(np.arange(10**6) % 9, np.float32(1), np.nan)"
    usage = count_allocations(setup, ["nr.ffill(a)", "nr.bfill(a)", "nr.interpolate(a)"])
    assert max(each.peak for each in usage.values()) < 4 * 10**6 + 1.5 * 2**20


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"limit": 0}, ValueError, "limit must be at least 1"),
        ({"limit": 1.5}, TypeError, "limit must be an integer"),
        ({"axis": None}, TypeError, "axis"),
        ({"axis": 1}, ValueError, "out of bounds"),
        ({"x": [0, 1]}, ValueError, "x has the length 2"),
        ({"x": [[0, 1, 2]]}, ValueError, "one axis"),
        ({"x": [0, 1, 1]}, ValueError, "strictly ascending"),
        ({"x": [0, nan, 2]}, ValueError, "strictly ascending"),
        ({"x": [0, 1, inf]}, ValueError, "finite"),
        ({"x": pd.Series([0, 1, 2], [2, 1, 0])}, ValueError, "to_numpy"),
        ({"max_gap": -1}, ValueError, "negative"),
        ({"max_gap": nan}, ValueError, "NaN"),
        ({"x": np.arange(3).astype("M8[D]"), "max_gap": 2}, TypeError, "duration"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        nr.interpolate(pd.Series([1, nan, 3]), **options)
