"""Every row of the table, through every walk that offers it, against its twin."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from support.containers.lazy import computed, never_computing
from support.oracles.twins import (
    assert_close,
    assert_matches_twin,
    compute,
    every_row,
    sample,
    twin,
)
from support.oracles.windows import ENGINES, forced, move

import ndreduce as nr
import ndreduce.pandas
import ndreduce.xarray
from ndreduce._core.table.row import Walk
from ndreduce._core.table.statistics import ROWS, STATISTICS, offered
from ndreduce.pandas._statistics.definitions import SHAPES

pytestmark = pytest.mark.usefixtures("native_only")

# Shapes and axes. The large ones have many tiles and chunks, and are shared among threads.
LARGE = [
    ((300_001,), None),
    ((3, 100_003), 1),
    ((100_003, 3), 0),
    ((100_003, 3), 1),
    ((1201, 257), 0),
    ((37, 51, 161), (0, 2)),
]
SMALL = [((1,), None), ((7,), 0), ((5, 3), 0), ((5, 3), None), ((4, 0), 1), ((0, 4), 1)]
CUBE = (23, 5, 131)


def mask_for(shape):
    """It empties the last slice along every axis of a matrix."""
    mask = np.random.default_rng(1).random(shape) < 0.7
    if len(shape) == 2 and mask.size:
        mask[-1] = mask[:, -1] = False
    return mask


@every_row()
def test_axes(row, dtype):
    for shape, axis in SMALL + LARGE:
        array = sample(shape, dtype)
        assert_matches_twin(compute(row, array, axis), row, array, axis)


@every_row()
def test_layouts(row, dtype):
    cube = sample(CUBE, dtype)
    for array in (cube.T, cube[::-1, :, ::-2], cube.astype(dtype.newbyteorder())):
        for axis in (None, 0, 2, (0, 1)):
            assert_matches_twin(compute(row, array, axis), row, array.astype(dtype), axis)


@every_row()
@pytest.mark.parametrize(("masked", "skipna"), [(False, False), (False, True), (True, True)])
def test_masks_and_gaps(row, dtype, masked, skipna):
    for shape, axis in SMALL + LARGE[1::3]:
        array, where = sample(shape, dtype, gaps=True), mask_for(shape) if masked else None
        found = compute(row, array, axis, where, skipna)
        assert_matches_twin(found, row, array, axis, where, skipna)


@pytest.mark.parametrize("name", [row.name for row in ROWS if row.parameter])
def test_parameters(name):
    row, array = STATISTICS[name], sample(CUBE, np.dtype("f8"))
    parameter = row.parameter.default + 1
    for axis in (None, 0, 2):
        found = compute(row, array, axis, parameter=parameter)
        assert_matches_twin(found, row, array, axis, parameter=parameter)
        lazy = compute(row, da.from_array(array, (9, 5, 70)), axis, parameter=parameter)
        assert_matches_twin(computed(lazy), row, array, axis, parameter=parameter)


@every_row()
def test_threads_change_no_bit(row, dtype):
    for shape, axis in LARGE:
        array, found = sample(shape, dtype, gaps=True), set()
        for threads in (1, 3):
            nr.set_num_threads(threads)
            found.add(compute(row, array, axis, skipna=True).tobytes())
        assert len(found) == 1, (shape, axis)


@pytest.mark.parametrize("function", [row.name for row in ROWS if row.reducer or row.selects])
@pytest.mark.parametrize("prefix", ["", "nan"])
def test_numpys_names(function, prefix):
    if hasattr(np, prefix + function) and hasattr(nr, prefix + function):
        array = sample(CUBE, np.dtype("f8"), gaps=bool(prefix))
        for axis in (None, 0, 2):
            found = getattr(nr, prefix + function)(array, axis)
            assert_matches_twin(found, STATISTICS[function], array, axis, skipna=bool(prefix))


@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_all_that_describe_offers_at_once(dtype):
    array = sample(CUBE, np.dtype(dtype), gaps=True)
    result = nr.describe(array, (0, 2), stats=offered(Walk.DESCRIBE), skipna=True)
    for name, found in result._asdict().items():
        assert_matches_twin(found, STATISTICS[name], array, (0, 2), skipna=True)


@every_row(Walk.STREAMS)
@pytest.mark.parametrize("axis", [None, 0])
def test_streams_pickled_and_merged(row, dtype, axis):
    array, where = sample((1201, 17), dtype, gaps=True), mask_for((1201, 17))
    first, second = (nr.Accumulator(axis, stats=row.name, skipna=True) for _ in range(2))
    batches = np.split(np.ma.array(array, mask=~where), [1, 1, 600, 700, 1200])
    for batch in batches[:3]:
        first.update(batch)
        first = pickle.loads(pickle.dumps(first))
    for batch in batches[3:]:
        second.update(batch)
    first.merge(pickle.loads(pickle.dumps(second)))
    assert_matches_twin(first.result()[0], row, array, axis, where, skipna=True)


@every_row()
def test_dask(row, dtype):
    array = sample(CUBE, dtype, gaps=True)
    lazy = da.from_array(array, ((9, 0, 14), 5, (1, 70, 60)), name=False)
    for axis in (None, 0, 1):
        with never_computing():
            result = compute(row, lazy, axis, skipna=True)
        assert_matches_twin(computed(result), row, array, axis, skipna=True)


@every_row(has_state=True)
def test_fuse(row, dtype):
    for shape, axis in (SMALL[2], LARGE[4], LARGE[5]):
        array = sample(shape, dtype, gaps=True)
        fused = nr.fuse(lambda x, axis=axis: compute(row, np.square(x), axis, skipna=True))
        assert_matches_twin(fused(array), row, np.square(array), axis, skipna=True)


@every_row(Walk.DESCRIBE)
def test_xarray(row, dtype):
    array = sample(CUBE, dtype, gaps=True)
    labelled = xr.DataArray(array, dims=("x", "y", "z"), attrs={"units": "m"})
    if row in ROWS:
        result = getattr(labelled.nr, row.name)("x")
    else:  # a percentile has no method of its own
        result = labelled.nr.describe("x", stats=row.name)[row.name]
    assert (result.dims, bool(result.attrs)) == (("y", "z"), row.same_units)
    assert_matches_twin(result.data, row, array, 0, skipna=True)


@every_row(Walk.DESCRIBE, dtypes=("f8",))
def test_pandas(row, dtype):
    """Of the rows that pandas lacks or defines alike. The others are compared with pandas."""
    array, name = sample((131, 5), dtype, gaps=True), row.name
    frame = pd.DataFrame(array)
    if row not in ROWS or name in ("first", "last", "all", "mode", *SHAPES) or row.locates:
        pytest.skip("pandas has its own definition")
    options = {"ddof": 0} if row.takes_ddof else {}
    for data in (frame.nr, frame.nr.groupby(np.zeros(len(frame)))):
        found = getattr(data, name)(**options).to_numpy().reshape(-1)
        assert_matches_twin(found, row, array, 0, skipna=True)


@every_row(Walk.MOVING, takes_complex=False)
@pytest.mark.parametrize("window", [3, 300])
def test_moving_windows(row, dtype, window):
    for shape in ((100_003, 1), (1201, 257)):
        array = sample(shape, dtype, gaps=True)
        found = move(row.name, array, window, 1, 0)
        for end in np.linspace(0, len(array) - 1, 9).astype(int):
            values = array[max(end + 1 - window, 0) : end + 1, -1][::-1]  # positions count back
            present = ~np.isnan(values)
            wanted = twin(row, values, present) if present.any() else np.nan
            assert_close(found[end, -1], wanted, (shape, end))


@every_row(Walk.BOXES, takes_complex=False)
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("prefix", ["", "nan"])
def test_boxes(row, dtype, engine, prefix):
    array = sample((301, 257), dtype, gaps=bool(prefix))
    with forced(engine):
        found = nr.reduce_window(array, prefix + row.name, (5, 4), (2, 1), ((2, 2), (1, 2)))
    assert (found.dtype, found.shape) == (row.result(dtype), (151, 257))
    for i, j in ((0, 0), (1, 256), (75, 128), (149, 3), (150, 256)):
        values = array[max(2 * i - 2, 0) : 2 * i + 3, max(j - 1, 0) : j + 3].ravel()
        assert_close(found[i, j], twin(row, values, ~np.isnan(values)), (i, j))


@every_row(Walk.BOXES, takes_complex=False)
@pytest.mark.parametrize("engine", ENGINES)
def test_a_box_of_only_padding(row, dtype, engine):
    with forced(engine):
        found = nr.reduce_window(sample((7,), dtype), row.name, 2, padding=(2, 0))
    identity = row.identity if found.dtype.kind == "f" else None
    assert_array_equal(found[0], row.of_nothing(found.dtype) if identity is None else identity)
