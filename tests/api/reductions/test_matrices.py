"""Matrices of covariance and correlation, by each of their two ways."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.oracles.pairs import VALUES, ExactPairs, assert_bounds, shared, with_gaps

import ndreduce as nr
from ndreduce._ops.reduce import matrices


@pytest.fixture(params=[True, False], ids=["pair by pair", "by product"])
def either_way(request, monkeypatch):
    """Whatever the shape of a table is, unless it is empty."""
    monkeypatch.setattr(matrices, "suits_reducer", lambda x: request.param and x.values.size > 0)


@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("share", [0, 0.2, 0.8])
@np.errstate(over="ignore")
def test_matrix_bounds(values, share, either_way):
    rng = np.random.default_rng(0)
    table = with_gaps(rng, VALUES[values](rng, (400, 5)), share)
    if share:  # the rows of the last column are far from the first's mean, and flat in the second
        table[:300, 4] = np.ma.masked
        table.data[:300, 0], table.data[300:, 1] = 0, table.data[0, 1]
    cov, corr = nr.covariance_matrix(table), nr.correlation_matrix(table.T, 1)
    for matrix in (cov, corr):
        assert_array_equal(matrix, matrix.T)
    for i, j in zip(*np.triu_indices(5), strict=True):
        if len((pair := shared(table[:, i], table[:, j]))[0]):
            assert_bounds(cov[i, j], corr[i, j], ExactPairs(*pair), 1e-13 * 2**52, 1e-13)


@pytest.mark.parametrize("min_count", [0, 30])
def test_matrices_are_pandas(min_count, either_way):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(with_gaps(rng, rng.normal(size=(50, 6))).filled(np.nan))
    frame[5] = np.nan
    options = {"skipna": True, "min_count": min_count}
    found = nr.covariance_matrix(frame, ddof=1, **options)
    assert_allclose(found, frame.cov(min_count or None), 1e-11)  # pandas' 0 gives -0 for no rows
    found = nr.correlation_matrix(frame, **options)
    assert_allclose(found, frame.corr(min_periods=min_count), 1e-11)


def test_a_wide_correlation_matrix_is_numpys():
    """It is finished in several blocks, each in the place of its products."""
    table = np.random.default_rng(0).normal(size=(20, 1100))
    assert_allclose(nr.correlation_matrix(table), np.corrcoef(table.T), 0, 1e-14)


@pytest.mark.parametrize("dtype, size", [("f8", 1e200), ("f4", 1e30)])
def test_a_covariance_that_overflows_warns(dtype, size, either_way):
    with pytest.warns(RuntimeWarning, match="overflow"):
        found = nr.covariance_matrix(np.array([[size, 1], [-size, 2], [0, 3]], dtype))
    assert np.isinf(found).tolist() == [[True, False], [False, False]]


def test_nan_and_infinity_spoil_only_their_own_pairs(either_way):
    table = np.float32([[1, 1, np.inf], [2, 3, 1], [3, 2, 3], [4, 4, 2]])
    spoiled = np.isnan(nr.covariance_matrix(table))
    assert_array_equal(spoiled, [[0, 0, 1], [0, 0, 1], [1, 1, 1]])
    table[0, 0] = np.nan
    found = nr.correlation_matrix(table, skipna=True)
    assert (found.dtype, found[0, 2], np.isnan(found[1, 2])) == (np.float32, 0.5, True)


@pytest.mark.parametrize("function", [nr.covariance_matrix, nr.correlation_matrix])
def test_matrices_of_nothing_and_of_bad_input(function):
    assert function(np.ones((3, 0))).shape == (0, 0)
    assert_array_equal(function(np.ones((0, 2), int)), np.full((2, 2), np.nan))
    for error, table, options in (
        (ValueError, np.ones(3), {}),
        (ValueError, np.ones((3, 3)), {"axis": 2}),
        (ValueError, np.ones((3, 3)), {"min_count": -1}),
        (TypeError, np.ones((3, 3), complex), {}),
        (TypeError, da.ones((3, 3)), {}),
    ):
        with pytest.raises(error):
            function(table, **options)
