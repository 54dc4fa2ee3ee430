"""Every row of the table, in groups, against its twin."""

import dask.array as da
import numpy as np
import pytest
from support.containers.lazy import computed, never_computing
from support.oracles.groups import assert_groups_match, codes_for
from support.oracles.twins import assert_close, every_row, sample

import ndreduce as nr
from ndreduce._core.table.row import Walk

pytestmark = pytest.mark.usefixtures("native_only")

# The shape, the grouped axes, the number of groups, and their pattern.
SMALL = [
    ((9,), (0,), 4, "scattered"),
    ((300, 67), (0,), 12, "sorted"),
    ((300, 3), (0,), 7, "skewed"),
    ((37, 301), (1,), 11, "scattered"),
    ((13, 5, 21), (0, 2), 5, "scattered"),
    ((3, 0), (1,), 2, "sorted"),
]
LARGE = [
    ((140_001,), (0,), 2, "scattered"),
    ((70_001,), (0,), 200_000, "skewed"),
    ((2, 70_001), (1,), 300, "sorted"),
    ((601, 257), (0,), 12, "skewed"),
]


def prepared(shape, axes, size, pattern):
    codes = codes_for([shape[i] for i in axes], size, pattern)
    return codes, nr.groupby(codes, size=size)


@every_row(Walk.DESCRIBE)
def test_layouts_masks_and_gaps(row, dtype):
    for shape, axes, size, pattern in SMALL:
        codes, groups = prepared(shape, axes, size, pattern)
        whole, gappy = sample(shape, dtype), sample(shape, dtype, gaps=True)
        swapped = np.asfortranarray(gappy, dtype.newbyteorder())[::-1]
        masked = np.ma.array(gappy, mask=np.random.default_rng(1).random(shape) < 0.3)
        for array, skipna in ((whole, False), (gappy, False), (swapped, True), (masked, True)):
            found = getattr(groups, row.name)(array, axes, skipna=skipna)
            assert_groups_match(found, row, array, codes, size, axes, skipna)


@every_row(Walk.DESCRIBE, dtypes=("f8", "i2"))
def test_many_values_on_any_threads(row, dtype):
    for shape, axes, size, pattern in LARGE:
        codes, groups = prepared(shape, axes, size, pattern)
        array, bits = sample(shape, dtype, gaps=True), set()
        for threads in (1, 3):
            nr.set_num_threads(threads)
            found = getattr(groups, row.name)(array, axes, skipna=True)
            bits.add(found.tobytes())
        assert len(bits) == 1, (shape, size)
        assert_groups_match(found, row, array, codes, size, axes, skipna=True)


@every_row(Walk.DESCRIBE, weighted=True)
def test_weights_are_as_along_an_axis(row, dtype):
    codes, groups = prepared((300, 9), (0,), 4, "scattered")
    array, weights = sample((300, 9), dtype, gaps=True), np.arange(300.0)[:, None] % 4
    found = getattr(groups, row.name)(array, 0, skipna=True, weights=weights)
    for group in range(4):
        options = {"skipna": True, "weights": weights, "where": codes[:, None] == group}
        assert_close(found[group], nr.describe(array, 0, stats=row.name, **options)[0])


@every_row(Walk.DESCRIBE, dtypes=("f4", "u8", "c16"))
def test_dask(row, dtype):
    array = sample((23, 5, 31), dtype, gaps=True)
    lazy = da.from_array(array, ((9, 0, 14), 5, (1, 30)), name=False)
    for axes, pattern in (((0,), "sorted"), ((0, 2), "scattered")):
        codes, groups = prepared(array.shape, axes, 5, pattern)
        with never_computing():
            result = getattr(groups, row.name)(lazy, axes, skipna=True)
        assert_groups_match(computed(result), row, array, codes, 5, axes, skipna=True)
