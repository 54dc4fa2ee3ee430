"""Any row of the table, on values that suit every row, checked against its twin."""

import functools
import warnings

import numpy as np
import pytest
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.testing import assert_allclose, assert_array_equal

import ndreduce as nr
from ndreduce._core.domains import Axes
from ndreduce._core.table.operation import Operation
from ndreduce._core.table.row import Walk, variant
from ndreduce._core.table.statistics import ROWS, STATISTICS
from ndreduce._operands.pipeline import apply

from .exact import slices

DTYPES = [*map(np.dtype, ("f8", "f4", "i2", "u8", "c16"))]


def every_row(walk=Walk.NONE, takes_complex=True, has_state=False, weighted=False, dtypes=DTYPES):
    """Gives a test each row that a walk offers, with each dtype that the row takes."""
    cases = [
        pytest.param(row, dtype, id=f"{row.name}-{dtype}")
        for row in (*ROWS, STATISTICS["p37.5"])  # the percentiles differ only in a number
        if all(part.reducer for part in row.parts) or not has_state
        if row.takes_weights or not weighted
        for dtype in map(np.dtype, dtypes)
        if walk in row.walks and row.takes(dtype) and (takes_complex or dtype.kind != "c")
    ]
    return pytest.mark.parametrize(("row", "dtype"), cases)


@functools.cache
def sample(shape, dtype, gaps=False):
    """Magnitudes near 1 keep a long product finite. Zeros are too few to be in every slice."""
    rng = np.random.default_rng(0)
    if dtype.kind in "iu":
        array = (2 * rng.integers(-50 * (dtype.kind == "i"), 500, shape) + 1).astype(dtype)
    else:
        signs = rng.choice([1, 1, 1, 1j, -1] if dtype.kind == "c" else [1, 1, 1, -1], shape)
        array = (signs * np.exp(rng.normal(0, 0.02, shape))).astype(dtype)
    if array.ndim > 1 and array.size:
        array.flat[0] = 0
    if gaps and dtype.kind in "fc":
        array[rng.random(shape) < 0.2] = np.nan
    array.flags.writeable = False
    return array


def compute(row, array, axis=None, where=None, skipna=False, parameter=None):
    """Through describe, or for a row that it does not offer, through what lies below it."""
    where = True if where is None else where
    if Walk.DESCRIBE in row.walks and parameter is None:
        return nr.describe(array, axis, stats=row.name, where=where, skipna=skipna)[0]
    if parameter is not None and not row.takes_ddof:
        row, parameter = variant(row, parameter=row.parameter._replace(default=parameter)), None
    operation = Operation((row,), skipna, ddof=parameter or 0)
    return apply(row.name, operation, Axes(axis), array, where=where)[0]


def twin(row, values, present, parameter=None):
    """Of one slice, in double precision."""
    result, chosen = row.result(values.dtype), values[present]
    if not chosen.size:
        return row.of_nothing(result)
    if result.kind in "fc":
        chosen = chosen.astype(np.result_type(chosen, float))
    parameters = (
        [row.parameter.default if parameter is None else parameter] if row.parameter else []
    )
    with warnings.catch_warnings(action="ignore"):
        found = row.twin(chosen, *parameters)
    return np.flatnonzero(present)[found] if row.locates else found


def assert_close(found, wanted, note=""):
    """The twins are less accurate than the kernels, whose own bounds are tested in api/."""
    if found.dtype.kind not in "fc":
        return assert_array_equal(found, wanted, str(note))
    tolerance = max(2 * float(np.finfo(found.dtype).eps), 1e-9)
    assert_allclose(found, wanted, tolerance, 1e-9, err_msg=str(note))


def assert_matches_twin(found, row, array, axis=None, where=None, skipna=False, parameter=None):
    axes = tuple(range(array.ndim)) if axis is None else normalize_axis_tuple(axis, array.ndim)
    assert found.shape == tuple(n for i, n in enumerate(array.shape) if i not in axes)
    assert found.dtype == row.result(array.dtype)
    mask = np.broadcast_to(True if where is None else where, array.shape)
    mask = mask & ~np.isnan(array) if skipna else mask
    pairs = zip(slices(array, axes, most=5), slices(mask, axes, most=5), strict=True)
    for (index, values), (_, present) in pairs:
        wanted = twin(row, values, present, parameter)
        assert_close(found[index], wanted, (array.shape, axis, index))
