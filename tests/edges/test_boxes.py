"""reduce_window of Dask arrays gives arrays that Dask can go on with."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ndreduce as nr


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize(
    ("shape", "chunks", "window", "strides"),
    [
        ((101, 101), 50, 2, 2),
        ((102, 102), 50, 3, 1),
        ((4, 4), (2, 4), 2, (4, 1)),
        ((5, 4), (1, 4), 2, 1),
        ((40, 9), 3, 2, 7),
    ],
)
def test_no_chunk_is_empty(shape, chunks, window, strides, masked):
    values = np.random.default_rng(0).integers(0, 9, shape)
    values = np.ma.masked_equal(values, 0) if masked else values
    wanted = nr.reduce_window(values, "sum", window, strides)
    found = nr.reduce_window(da.from_array(values, chunks), "sum", window, strides)
    assert all(map(all, found.chunks))
    assert_array_equal(np.ma.filled(found.compute(), -1), np.ma.filled(wanted, -1))
    assert_array_equal(found.max(0).compute(), wanted.max(0))


def test_no_box_fits():
    assert nr.reduce_window(da.ones((4, 6), chunks=2), "sum", (5, 2)).compute().shape == (0, 5)
