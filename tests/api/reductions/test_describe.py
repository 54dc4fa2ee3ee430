"""Several statistics in one read."""

import pickle

import numpy as np
import pytest
import scipy.stats
from hypothesis import given, note
from numpy.testing import assert_allclose, assert_array_equal
from support import values
from support.arrays import (
    COMPLEXES,
    LARGE,
    REALS,
    awkward,
    pick,
    random_axis,
    random_mask,
    seeds,
)
from support.calls import call_summary
from support.effort import examples
from support.fingerprints import rough
from support.oracles.descriptions import (
    EVERY,
    MOMENTS,
    assert_describes,
    bits,
    random_fill,
    random_stats,
)
from support.outcomes import form
from support.processes import run_python

import ndreduce as nr
from ndreduce._core.operand import Signature
from ndreduce._core.table.operation import Operation
from ndreduce._core.table.statistics import rows_of
from ndreduce._ops.reduce.rows import reducing_all

pytestmark = pytest.mark.usefixtures("native_only")

GAPS = np.array([[np.nan, np.nan, np.nan], [np.nan, 4.0, np.nan], [5.0, 1.0, 3.0]])


def tape_of(stats, dtype):
    operation = Operation(rows_of(stats), skipna=True)
    return reducing_all(operation, Signature(np.dtype(dtype))).plan.tape


@pytest.mark.parametrize("dtype", REALS, ids=str)
@examples(1 / 2)
@given(seeds)
def test_against_exact_arithmetic(dtype, seed):
    rng = np.random.default_rng(seed)
    skipna = rng.random() < 0.5
    array = awkward(rng, random_fill(rng, dtype, skipna), dtype, pick(rng, (None, (1, 3000))))
    options = {"axis": random_axis(rng, array.ndim), "skipna": skipna, "ddof": seed % 3 / 2}
    if rng.random() < 0.3:
        options["where"] = random_mask(rng, array.shape)
    note(call_summary("describe", array, options))
    with np.errstate(over="ignore"):
        result = nr.describe(array, stats=random_stats(rng), **options)
    assert_describes(result, array, **options)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@examples(1 / 2)
@given(seeds)
def test_extremes_that_share_the_state_of_the_variance(dtype, seed):
    rng = np.random.default_rng(seed)
    array = awkward(rng, rough, dtype, pick(rng, (None, (1, 3000), LARGE)))
    options = {"axis": random_axis(rng, array.ndim), "skipna": rng.random() < 0.5}
    if rng.random() < 0.3:
        options["where"] = random_mask(rng, array.shape)
    note(call_summary("describe", array, options))
    with np.errstate(all="ignore"):
        together = nr.describe(array, stats=("min", "max", "count", "std"), **options)
        ends = nr.describe(array, stats=("min", "max", "count"), **options)
        spread = nr.describe(array, stats=("count", "std"), **options).std
    for found, wanted in zip(together, ends, strict=False):
        assert_array_equal(found, wanted, strict=True)
    info = np.finfo(dtype)
    assert_allclose(together.std, spread, 8 * info.eps, 8 * info.smallest_subnormal)


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("dtype", [*REALS, *COMPLEXES], ids=str)
def test_results_have_the_form_of_numpys(dtype, axis, keepdims):
    array = values.few(np.random.default_rng(0), (4, 5, 6), dtype).astype(dtype)
    names = [name for name in EVERY[1:] if hasattr(np, name)] if dtype.kind != "c" else MOMENTS[1:]
    result = nr.describe(array, axis, stats=names, keepdims=keepdims)
    for name, found in result._asdict().items():
        wanted = getattr(np, name)(array, axis, keepdims=keepdims)
        assert form(found) == form(wanted)
        assert_allclose(
            found, wanted, 8 * np.finfo(found.dtype).eps if found.dtype.kind in "fc" else 0
        )


@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("policy", ["propagate", "omit"])
def test_skew_and_kurtosis_are_scipys(policy, axis):
    array = np.random.default_rng(0).gamma(2, size=(30, 40))
    array[3, 5] = np.nan
    result = nr.describe(array, axis, stats=("skew", "kurtosis"), skipna=policy == "omit", ddof=1)
    for name, found in result._asdict().items():
        assert_allclose(found, getattr(scipy.stats, name)(array, axis, nan_policy=policy), 0, 1e-12)


@pytest.mark.parametrize("offset", [2**53, 2**62 + 500, -(2**63), 2**64 - 1030])
def test_close_integers_keep_their_skew_and_kurtosis(offset):
    array = np.array([offset + step for step in (0, 0, 1, 0, 3, 1, 0)] * 100)
    assert_describes(nr.describe(array, stats=("std", "skew", "kurtosis")), array)


def test_the_result_is_a_named_tuple_in_the_order_asked_for():
    assert nr.describe([1, 3])._fields == ("count", "mean", "std", "min", "max")
    result = nr.describe([1, 3], stats=iter(["max", "count", "var"]))
    assert (result, result.max, result.count, result.var) == ((3, 2, 1), 3, 2, 1)
    assert bits(pickle.loads(pickle.dumps(result))) == bits(result)
    assert nr.describe([1, 3], stats="mean")._asdict() == {"mean": 2}


@pytest.mark.parametrize("name", EVERY)
def test_a_slice_of_only_nan(name):
    (found,) = nr.describe(GAPS, 1, stats=[name], skipna=True)
    assert_array_equal(
        found[0], {"count": 0, "sum": 0, "argmin": -1, "argmax": -1}.get(name, np.nan)
    )


def test_nan_spreads_unless_it_is_skipped():
    result = nr.describe([1.0, np.nan, 2.0, np.nan], stats=EVERY)
    assert_array_equal(result, [4, *[np.nan] * 8, 1, 1])


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("min_count", [1, 2, 3, 4])
def test_min_count_makes_floating_results_nan(name, min_count):
    (plain,) = nr.describe(GAPS, 1, stats=[name], skipna=True)
    (found,) = nr.describe(GAPS, 1, stats=[name], skipna=True, min_count=min_count)
    few = np.array([0, 1, 3]) < min_count
    wanted = np.where(few, np.nan, plain) if plain.dtype.kind == "f" else plain
    assert_array_equal(found, wanted, strict=True)


def test_min_count_keeps_dtypes_and_integers():
    result = nr.describe(np.float32([1, 2]), stats=("mean",), min_count=3)
    assert (type(result.mean), np.isnan(result.mean)) == (np.float32, True)
    result = nr.describe([1, 2], stats=("sum", "min", "mean"), min_count=3)
    assert_array_equal(result, [3, 1, np.nan])


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("values", ["u1", "f2", "f4", "f8"])
def test_dtype_is_that_of_the_floating_results(values, dtype):
    array = np.array([1, 2, 4], values)
    usual, found = nr.describe(array, stats=EVERY), nr.describe(array, stats=EVERY, dtype=dtype)
    assert [x.dtype for x in found] == [dtype if x.dtype.kind == "f" else x.dtype for x in usual]
    assert found.mean == np.dtype(dtype).type(7 / 3)  # not rounded to the values' dtype first


def test_dtype_gives_complex_results_its_precision():
    result = nr.describe(np.complex64([1j, 2]), stats=("mean", "std"), dtype=float)
    assert [x.dtype for x in result] == ["c16", "f8"]


@pytest.mark.parametrize("dtype", [*REALS, *COMPLEXES], ids=str)
def test_first_and_last_are_exact(dtype):
    fill = values.whole_range if dtype.kind in "biu" else values.few
    array = fill(np.random.default_rng(0), (70, 90), dtype).astype(dtype)
    for view in (array, array.T, array[::-1, ::-1]):
        found = nr.describe(view, 0, stats=("first", "last"))
        assert_array_equal(np.array(found), view[[0, -1]], strict=True)
        assert nr.describe(view, stats=("first", "last")) == (view[0, 0], view[-1, -1])


def test_first_and_last_keep_special_values_unless_they_are_skipped():
    array = [np.nan, -0.0, 1.0, -np.inf, np.nan]
    assert np.isnan(nr.describe(array, stats=("first", "last"))).all()
    first, last = nr.describe(array, stats=("first", "last"), skipna=True)
    assert (first, np.signbit(first), last) == (0, True, -np.inf)


def test_masked_values_are_left_out():
    array = np.ma.array([1, 50, 3, 70], mask=[0, 1, 0, 0])
    assert nr.describe(array, where=[True, True, True, False]) == (2, 2, 1, 1, 3)


@pytest.mark.parametrize(
    ("stats", "reducers"),
    [
        (("count", "sum", "mean"), ["sum"]),
        (("count", "var", "std"), ["variance"]),
        (("std", "var", "skew", "kurtosis", "count"), ["shape"]),
        (("min", "argmin"), ["argmin"]),
        (("argmax", "max"), ["argmax"]),
        (EVERY, ["argmax", "argmin", "shape", "sum"]),
    ],
)
@pytest.mark.parametrize("dtype", ["f4", "f8", "u1", "i8"])
def test_statistics_that_share_a_state_have_one_reduce_instruction(dtype, stats, reducers):
    tape = tape_of(stats, dtype).instructions
    assert sorted(each.detail.reducer for each in tape if each.operation == "reduce") == reducers
    assert [each.operation for each in tape].count("load") == 1


@pytest.mark.parametrize(
    ("dtype", "reducers"),
    [("f4", ["ranged_variance", "sum"]), ("i8", ["max", "min", "sum", "variance"])],
)
def test_the_extremes_of_floats_go_with_their_variance(dtype, reducers):
    tape = tape_of(("mean", "std", "min", "max"), dtype)
    found = (each.detail.reducer for each in tape.instructions if each.operation == "reduce")
    assert sorted(found) == reducers


@examples(1 / 12)
@given(seeds)
def test_the_same_bits_on_any_number_of_threads(seed):
    rng = np.random.default_rng(seed)
    array = awkward(rng, rough, pick(rng, ("f4", "f8", "f8", "i8")), LARGE)
    axis, found = random_axis(rng, array.ndim), []
    for threads in (1, 2, 3, 7):
        nr.set_num_threads(threads)
        with np.errstate(all="ignore"):
            found.append(bits(nr.describe(array, axis, stats=EVERY, skipna=seed % 2)))
    assert all(each == found[0] for each in found)


@pytest.mark.parametrize(
    ("array", "options", "error", "message"),
    [
        ([1], {"stats": ["modal"]}, ValueError, "valid names are count, sum"),
        ([1], {"stats": []}, ValueError, "at least one"),
        ([1], {"stats": ["min", "min"]}, ValueError, "each once"),
        ([1], {"stats": 3}, TypeError, "sequence of names"),
        ([1], {"min_count": -1}, ValueError, "min_count"),
        ([1], {"min_count": 1.5}, TypeError, "min_count"),
        ([1], {"dtype": int}, TypeError, "dtype must be float16"),
        ([1], {"dtype": complex}, TypeError, "dtype must be float16"),
        ([1], {"ddof": "1"}, TypeError, "ddof"),
        ([1], {"axis": 1}, np.exceptions.AxisError, "out of bounds"),
        ([1], {"where": [True, False]}, ValueError, "broadcast"),
        ([1j], {}, TypeError, "complex values have no min"),
        (["a"], {}, TypeError, "cannot take"),
    ],
)
def test_bad_arguments(array, options, error, message):
    with pytest.raises(error, match=message):
        nr.describe(array, **options)


def test_neither_dask_nor_xarray_is_imported():
    code = """
        import pickle, sys

        total = nr.Accumulator()
        total.update([1.0])
        pickle.loads(pickle.dumps(total)).result(), nr.describe([1.0]), nr.std([1.0])
        print([name for name in ("dask", "distributed", "xarray") if name in sys.modules])
    """
    assert run_python(code) == "[]"
