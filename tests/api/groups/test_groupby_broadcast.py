"""The way back from groups to their labels."""

import dask
import dask.array as da
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support.containers.lazy import never_computing

import ndreduce as nr

GAPPED, WHOLE = nr.groupby([1, -1, 0, 1], size=2), nr.groupby([1, 0, 0, 1], size=2)
SHAPES = st.lists(st.integers(0, 4), max_size=2).map(tuple)


@given(
    SHAPES,
    st.sampled_from([(0,), (5,), (3, 4), (1500,)]),
    SHAPES,
    st.sampled_from(["f2", "f4", ">f8", "c16", "g", "M8[s]", "m8[D]", object]),
    st.sampled_from("CF"),
)
def test_each_label_gets_its_groups_result(before, shape, after, dtype, order):
    rng = np.random.default_rng(0)
    codes = rng.integers(-1, 7, shape)
    result = rng.integers(99, size=(*before, 7, *after)).astype(dtype, order=order)
    wanted = result.take(codes, len(before))
    wanted[(*[slice(None)] * len(before), codes < 0)] = "NaT" if "8[" in str(dtype) else np.nan
    found = nr.groupby(codes, size=7).broadcast(result, len(before))
    assert (found.dtype, found.shape) == (result.dtype, wanted.shape)
    assert_array_equal(*(x.astype(float) if dtype is object else x for x in (found, wanted)))


@pytest.mark.parametrize("threads", [1, 3])
def test_many_labels(threads):
    nr.set_num_threads(threads)
    codes = np.random.default_rng(0).integers(1000, size=400_003)
    result = np.arange(2000.0).reshape(2, 1000)
    groups = nr.groupby(codes, size=1000)
    assert_array_equal(groups.broadcast(result), result[:, codes])
    assert_array_equal(groups.broadcast(result.T, 0), result.T[codes])


@pytest.mark.parametrize(
    ("dtype", "gapped"), [("?", "f8"), ("u1", "f8"), ("i8", "f8"), ("U3", "O"), ("T", "O")]
)
def test_a_dtype_with_no_nan_changes_only_where_it_must(dtype, gapped):
    result = np.array([0, 1]).astype(dtype)
    assert_array_equal(WHOLE.broadcast(result), result[[1, 0, 0, 1]], strict=True)
    found = GAPPED.broadcast(result)
    assert_array_equal(found[[0, 2, 3]], result[[1, 0, 1]].astype(gapped), strict=True)
    assert np.isnan(found[1])


def test_bfloat16_stays():
    found = GAPPED.broadcast(np.array([2, 3], ml_dtypes.bfloat16))
    assert found.dtype == ml_dtypes.bfloat16
    assert_array_equal(found.astype(float), [3, np.nan, 2, 3])


def test_no_groups():
    assert_array_equal(nr.groupby([np.nan]).broadcast([]), [np.nan])


@pytest.mark.parametrize("convert", [np.asanyarray, da.from_array])
def test_a_masked_result_stays_exact(convert):
    result = np.ma.array([5, 2**62 + 1], mask=[True, False])
    (found,) = dask.compute(GAPPED.broadcast(convert(result)))
    assert found.tolist() == [2**62 + 1, None, None, 2**62 + 1]
    assert GAPPED.broadcast(np.ma.array([5, 6])).tolist() == [6, None, 5, 6]


@pytest.mark.parametrize(
    ("library", "name"), [("astropy.units", "m"), ("astropy.units", "deg_C"), ("pint", "m")]
)
def test_a_unit_stays(library, name):
    unit = pytest.importorskip(library).Unit(name)
    found = GAPPED.broadcast(np.array([2.0, 3.0]) * unit)
    assert type(found) is type(1 * unit)
    assert_array_equal([*map(float, found / (1 * unit))], [3, np.nan, 2, 3])


def test_a_series_is_read_by_position():
    assert_array_equal(WHOLE.broadcast(pd.Series([2, 3])), np.array([3, 2, 2, 3]), strict=True)


@pytest.mark.parametrize("lazy", ["result", "labels", "result and labels"])
def test_dask_stays_lazy(lazy):
    codes, result = np.arange(60).reshape(6, 10) % 5 - 1, np.arange(24).reshape(2, 4, 3)
    with never_computing(), dask.config.set({"array.chunk-size": 500}):
        groups = nr.groupby(da.from_array(codes, 3) if "labels" in lazy else codes, size=4)
        found = groups.broadcast(da.from_array(result, 2) if "result" in lazy else result, 1)
    assert np.prod(found.chunksize) * 8 <= 500
    wanted = nr.groupby(codes, size=4).broadcast(result, 1)
    assert_array_equal(found.compute(), wanted, strict=True)
    assert found.dtype == wanted.dtype


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "2 groups", lambda: WHOLE.broadcast([1, 2, 3])),
        (np.exceptions.AxisError, None, lambda: WHOLE.broadcast([1, 2], 1)),
        (np.exceptions.AxisError, None, lambda: WHOLE.broadcast(1.0)),
        (TypeError, "fused", lambda: nr.fuse(WHOLE.broadcast)(np.ones(2))),
        (MemoryError, "GiB", lambda: WHOLE.broadcast(np.broadcast_to(1.0, (2**45, 2)))),
    ],
)
def test_errors(error, message, call):
    with pytest.raises(error, match=message):
        call()
