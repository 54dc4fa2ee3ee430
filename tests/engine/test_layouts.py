"""Each kind of tile, at the lengths where one way of reading it gives over to another."""

import numpy as np
import pytest
from support.arrays import REALS

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

EXACT = ("min", "max", "ptp", "argmin", "argmax", "any", "all", "count_nonzero")
SKIPPING = ("nanmin", "nanmax", "nanargmin", "nanargmax")
RUNS = (1, 3, 7, 31, 32, 33, 63, 65, 127, 129, 200, 383, 384, 385, 1023, 1537, 4099, 6145, 17001)


def values(shape, dtype):
    """Mostly ties; each slice tends to have a few zeros and a few larger values."""
    rng = np.random.default_rng(shape)
    rare = rng.random(shape) < 3 / max(shape)
    return np.where(rare, rng.choice([0, 0, 2, 3], shape), 1).astype(dtype)


def check(array, axis, **options):
    wide = array.astype(float)
    for name in ("sum", "mean", "var"):
        result = getattr(nr, name)(array, axis, dtype=float, **options)
        np.testing.assert_allclose(result, getattr(np, name)(wide, axis, **options), 1e-11, 0, name)
    names = ("any", "all") if options else EXACT
    for name in (*names, *("sum", "prod") * (array.dtype.kind != "f")):
        if (name == "ptp" and array.dtype == bool) or ("arg" in name and type(axis) is tuple):
            continue
        result, expected = (getattr(m, name)(array, axis, **options) for m in (nr, np))
        np.testing.assert_array_equal(result, expected, name, strict=True)


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_runs(dtype):
    for length in RUNS:
        array = values((min(70, 100_000 // length), length), dtype)
        for view in (array, array[:, ::-1], array[::3]):
            check(view, 1)
        check(array[0], None)
        check(array, 1, where=values(array.shape, int) != 2)


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_few_rows_of_many_columns(dtype):
    for rows in (1, 2, 3, 4, 5, 6, 17, 33, 127, 128):
        for columns in (7, 9, 3077 if rows < 20 else 259):
            array = values((rows, columns), dtype)
            for view, axis in ((array, 0), (array[::-1], 0), (array.T.copy(), 1)):
                check(view, axis)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("columns", [5, 100, 1021, 1024])
def test_rows_that_are_whole_pages_apart(dtype, columns):
    """Some CPU targets copy their tiles, as all do if the values are not aligned."""
    array = np.random.default_rng(0).normal(1, 0.01, (301, 1024)).astype(dtype)
    shifted = np.zeros(array.nbytes + 1, "u1")[1:].view(dtype).reshape(array.shape)
    shifted[:] = array
    for rows in (slice(None), slice(255), slice(None, None, -1)):
        view = array[rows, :columns]
        check(view, 0)
        for function in (nr.sum, nr.prod, nr.std, nr.nanmean):
            assert function(view, 0).tobytes() == function(shifted[rows, :columns], 0).tobytes()


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_two_reduced_axes_that_do_not_abut(dtype):
    nr.set_num_threads(3)
    for shape in ((2, 63, 6), (2, 64, 5), (3, 300, 40), (1, 65, 1025), (1, 1100, 302)):
        cropped = values(shape, dtype)[..., 1:]
        check(cropped, (1, 2))
        check(cropped, (1, 2), where=cropped != 2)
        for view in (cropped, cropped.T, cropped[:, ::-1], cropped[..., ::-1]):
            check(view, None)
            found = nr.describe(view, stats=("argmin", "argmax", "std"))
            assert found[:2] == (view.argmin(), view.argmax())


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_channels(dtype):
    nr.set_num_threads(3)
    for shape in ((3, 70, 33), (9, 37, 1100), (2, 1600, 130)):
        check(values(shape, dtype), (0, 2))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("background", [np.nan, np.inf, -np.inf])
def test_one_other_value_anywhere_in_a_run(dtype, background):
    for length in (3, 32, 45, 200, 700):
        for other in (np.nan, 0.0, np.inf, -np.inf):
            array = np.where(np.eye(length, dtype=bool), other, background).astype(dtype)
            if np.isnan(array).all():
                continue
            for name in (*SKIPPING[:2], "min", "max", "argmin", "argmax"):
                for axis in (0, 1):
                    expected = getattr(np, name)(array, axis)
                    np.testing.assert_array_equal(getattr(nr, name)(array, axis), expected, name)
            for name in SKIPPING[2:]:
                found = getattr(nr, name)(array, 1)
                extreme = getattr(np, name.replace("arg", ""))(array, 1)
                np.testing.assert_array_equal(found, (array == extreme[:, None]).argmax(1), name)


@pytest.mark.parametrize("threads", [1, 3])
def test_the_first_true_is_found_though_later_chunks_finish_first(threads):
    nr.set_num_threads(threads)
    for first in (0, 63, 64, 131_071, 131_072, 1_500_001):
        truth = np.arange(3_000_000) >= first
        for view in (truth, truth[::-1], truth.reshape(-1, 3), truth.reshape(1000, -1).T):
            for axis in (None, 0):
                np.testing.assert_array_equal(nr.argmax(view, axis), np.argmax(view, axis))
                np.testing.assert_array_equal(nr.argmin(~view, axis), np.argmax(view, axis))
