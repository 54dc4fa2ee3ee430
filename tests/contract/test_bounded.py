"""Every row of the table, over windows with any bounds, against its twin on each window."""

import numpy as np
import pytest
from support.oracles.rolling import Definition, irregular_times, random_definition
from support.oracles.twins import assert_close, every_row, sample, twin

import ndreduce as nr
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import PAIR_ROWS, STATISTICS, offered

pytestmark = pytest.mark.usefixtures("native_only")

# Shapes and axes: one long series, a few, many that are neighbours, and many that are not.
LAYOUTS = [((90_001,), 0), ((7001, 3), 0), ((601, 67), 0), ((67, 41), 1), ((5, 401, 9), 1)]


def checked_places(rng, length):
    return {0, length - 1, *rng.integers(length, size=6).tolist()}


def assert_windows(found, row, array, axis, definition, places, present=True):
    """Of the last series."""
    present = np.broadcast_to(present, array.shape) & ~np.isnan(array)
    results, values, present = (
        np.moveaxis(each, axis, -1)[*[-1] * (array.ndim - 1)] for each in (found, array, present)
    )
    values = values.astype(float) if results.dtype.kind == "f" else values
    for place in places:
        window, beyond = definition.places(place, len(values))
        window = window[::-1] if row.locates else window  # positions count back
        if present[window].any():
            wanted = twin(row, values[window], present[window]) + beyond * row.locates
        elif results.dtype.kind == "f":
            wanted = np.nan
        else:  # a value that is in no group has no window, not even an empty one
            is_stray = definition.codes is not None and definition.codes[place] < 0
            wanted = 0 if is_stray else row.of_nothing(results.dtype)
        assert_close(results[place], wanted, (array.shape, place, definition))


@every_row(Walk.DESCRIBE, takes_complex=False)
def test_any_bounds(row, dtype):
    rng = np.random.default_rng([*row.name.encode(), dtype.num])
    for shape, axis in LAYOUTS * 2:
        array, definition = sample(shape, dtype, gaps=True), random_definition(rng, shape[axis])
        array = np.sign(array) if row.name == "prod" and dtype.kind != "f" else array
        (found,) = definition.prepared().describe(array, axis, stats=row.name, min_count=1)
        assert_windows(found, row, array, axis, definition, checked_places(rng, shape[axis]))


@every_row(Walk.DESCRIBE, takes_complex=False, dtypes=["f8"])
def test_each_window_of_a_masked_series(row, dtype):
    rng = np.random.default_rng([*row.name.encode()])
    array, present = sample((150,), dtype, gaps=True), rng.random(150) < 0.8
    for _ in range(3):
        definition = random_definition(rng, 150, (1, 4, 20, None))
        masked = np.ma.array(array, mask=~present)
        (found,) = definition.prepared().describe(masked, stats=row.name, min_count=1)
        assert_windows(found.data, row, array, 0, definition, range(150), present)


@pytest.mark.parametrize("window", [3, 100, 3000, 30_000, None])
@pytest.mark.parametrize("offset", [0, 2**62])
def test_all_that_describe_offers_at_once(window, offset):
    """Wide integers take the general steps of every reducer."""
    rng, small = np.random.default_rng(0), sample((90_001,), np.dtype("i2"))
    definition = Definition(window, irregular_times(rng, len(small)))
    shifted = ("count", "var", "std", "sem", "argmin", "argmax", "skew", "kurtosis")
    names = shifted if offset else {*offered(Walk.DESCRIBE)} - {"prod"}
    result = definition.prepared().describe(small + np.int64(offset), stats=sorted(names))
    for name, found in result._asdict().items():
        places = checked_places(rng, len(small))
        assert_windows(found, STATISTICS[name], small, 0, definition, places)


@pytest.mark.parametrize("row", PAIR_ROWS, ids=lambda row: row.name)
def test_pairs(row):
    rng = np.random.default_rng([*row.name.encode()])
    for shape, axis in LAYOUTS * 2:
        x = sample(shape, np.dtype("f8"), gaps=True)
        y = np.ma.array(rng.normal(x, 1), mask=rng.random(shape) < 0.1)
        definition = random_definition(rng, shape[axis], (9, 100, 3000, 30_000, None))
        windows = definition.prepared()
        if row.name in ("covariance", "correlation"):
            found = getattr(windows, row.name)(x, y, axis, min_count=3)
        else:
            fit = windows.regression(x, y, axis, min_count=3)
            found = getattr(fit, "count" if row.name == "pairs" else row.name)
        results, xs, ys = (
            np.moveaxis(each, axis, -1)[*[-1] * (x.ndim - 1)]
            for each in (found.data, x, y.filled(np.nan))
        )
        for place in checked_places(rng, shape[axis]):
            window, _ = definition.places(place, shape[axis])
            window = window[~np.isnan(xs + ys)[window]]
            enough = len(window) >= 3 or row.name == "pairs"
            wanted = row.twin(xs[window], ys[window]) if enough else np.nan
            assert_close(results[place], wanted, (shape, place, definition))


@every_row(Walk.DESCRIBE, takes_complex=False, dtypes=["f8"])
def test_threads_change_no_bit(row, dtype):
    rng = np.random.default_rng([*row.name.encode()])
    for shape, window in (
        ((150_001,), 40),
        ((150_001,), 9000),
        ((150_001,), None),
        ((2001, 99), 9),
    ):
        array, found = sample(shape, dtype, gaps=True), set()
        windows = nr.rolling(window, times=irregular_times(rng, shape[0]))
        for threads in (1, 3):
            nr.set_num_threads(threads)
            found.add(windows.describe(array, 0, stats=row.name)[0].tobytes())
        assert len(found) == 1, (shape, window)
