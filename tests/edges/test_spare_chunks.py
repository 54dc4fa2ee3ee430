"""Empty chunks on which Dask's own operations fail: along an axis of one value, or of none."""

import dask
import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.containers.lazy import computed, never_computing

import ndreduce as nr

CALLS = {
    "rankdata": lambda a: nr.rankdata(a, axis=0),
    "spearman": lambda a: nr.correlation(a, a, 0, method="spearman", skipna=True),
    "top_k": lambda a: nr.top_k(a, 2, 0).values,
    "mode": lambda a: nr.describe(a, 0, stats=("mode",), skipna=True).mode,
    "rolling": lambda a: nr.rolling(2).nunique(a, 0),
    "ffill": lambda a: nr.ffill(a, 0),
    "interpolate": lambda a: nr.interpolate(a, 0),
    "cummax": lambda a: nr.cummax(a, 0, skipna=True),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("columns", [(0, 1, 0), (1, 0), (0, 0)])
@pytest.mark.parametrize("masked", [False, True])
def test_they_change_nothing(call, columns, masked):
    if not any(columns) and dask.__version__ < "2025":
        pytest.skip("its own `where` cannot compute such an array")
    a = np.array([[5], ["NaT"], [1], [5]], "M8[s]")[:, : sum(columns)]
    a = np.ma.array(a, mask=a == a[2]) if masked else a
    with never_computing():
        lazy = call(da.from_array(a, ((3, 0, 1), columns), name=False))
    found, wanted = computed(lazy), call(a)
    assert_array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(wanted), strict=True)
    assert_array_equal(np.ma.compressed(found), np.ma.compressed(wanted), strict=True)


@pytest.mark.parametrize("call", [nr.rankdata, nr.cumsum])
def test_chunks_of_unknown_size_cannot_be_flattened(call):
    a = da.ones((4, 3), chunks=2)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        call(a[a[:, 0] > 0])


def test_a_condition_of_one_value_meets_a_mask():
    a = da.from_array(np.ma.masked_equal([1.0, 2, 6], 2), 2, asarray=False)
    assert computed(nr.mean(a, where=da.ones(1, dtype=bool, chunks=((0, 1, 0),)))) == 3.5
