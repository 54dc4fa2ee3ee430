"""Unusual and wrong arguments get NumPy's results, exceptions and warnings."""

import array as array_module
import inspect
import itertools
import warnings

import numpy as np
import pytest
from support.arrays import DTYPES
from support.calls import REDUCTIONS, SKIPPING, native_dtypes, taking
from support.outcomes import assert_same_outcome, form, outcome

import ndreduce as nr

# Every statistic of this is exact, so that results can be compared to the bit.
GRID = np.array([[1.0, 3.0, 3.0, 1.0], [3.0, 1.0, 1.0, 3.0]])


def compare(name, *arguments, like=None, **options):
    functions = getattr(nr, name), getattr(np, like or name)
    ours, theirs = (outcome(function, *arguments, **options) for function in functions)
    try:
        assert_same_outcome(ours, theirs)
    except AssertionError as error:
        error.add_note(f"{name} of {arguments} with {options}")
        raise


def rule_for_axes(name):
    """NumPy's nanargmin looks for NaN before it rejects a tuple, and may fail there first."""
    return name.replace("nanarg", "arg")


@pytest.mark.parametrize("name", REDUCTIONS)
def test_signatures(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(f).parameters.values()]
        for f in (getattr(nr, name), getattr(np, name))
    )
    assert [p for p in ours if p[0] not in ("fill_value", "skipna")] == theirs


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("name", REDUCTIONS)
class TestEveryFunction:
    def test_axes(self, name):
        axes = (0, -1, 2, -3, (), (0,), (0, 0), (1, -1), (0, 2), [0], True, 1.0, "0", (0, None))
        for axis in (*axes, np.int8(1), np.array(1), (np.int64(0), 1), 2**70):
            for array in (GRID, GRID.astype(int)):
                compare(name, array, axis, like=rule_for_axes(name))

    def test_no_dimensions(self, name):
        for value in (np.array(2.0), np.float32(2), 2, 2.5, np.array(2, ">i2")):
            for axis, keepdims in itertools.product((None, 0, -1, 1, (), (0,)), (False, True)):
                compare(name, value, axis, keepdims=keepdims, like=rule_for_axes(name))

    def test_empty_arrays(self, name):
        for shape, dtype in itertools.product(
            [(0,), (0, 0), (0, 3), (2, 0, 3)], native_dtypes(name)
        ):
            for axis in (None, *range(len(shape))):
                if name != "average" or np.sum(np.ones(shape), axis).size:
                    compare(name, np.ones(shape, dtype), axis)

    def test_an_empty_axis_among_others(self, name):
        """Axes that cannot be merged, so that a tile would have rows if there were any tiles."""
        axis = 2 if "arg" in name else (0, 1, 2)
        for rows, columns, dtype in itertools.product((3, 9, 300), (1, 3), ("f8", "i2")):
            array = np.ones((6, rows + 1, 1, columns), dtype)[:5, :rows, :0]
            outcome(getattr(nr, name), np.full((rows, 40), 7.0), 0)  # leaves scratch behind
            compare(name, array, axis)

    def test_lists_and_buffers(self, name):
        buffers = (array_module.array("f", [1, 3]), memoryview(GRID), bytearray([1, 3]))
        for value in (GRID.tolist(), (1, 3), range(2), [[1], [2, 3]], [], *buffers):
            compare(name, value)

    def test_keepdims(self, name):
        for keepdims in (1, 0):
            compare(name, GRID, 0, keepdims=keepdims)
        assert getattr(nr, name)(GRID, 0, keepdims=np.True_).shape == (1, 4)

    def test_dtypes_with_other_names(self, name):
        for dtype in ("q", "Q", np.dtype(float, metadata={"unit": "m"})):
            compare(name, GRID.astype(dtype), 0)


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("name", taking("where"))
def test_where(name):
    extra = {"initial": 2} if name in taking("initial") else {}
    right = (True, False, np.True_, [True, False, True, False], GRID > 2)
    wrong = (np.ones(4, int), np.ones(4), np.ones(3, bool), np.ones((1, 2, 4), bool))
    for where in (*right, *wrong):
        compare(name, GRID, 1, where=where)
        compare(name, GRID, 1, where=where, **extra)


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("name", taking("initial"))
@pytest.mark.parametrize("initial", [None, 1.9, -1, 300, 2**63, True, np.nan, np.inf, 1j, "2", [1]])
def test_initial(name, initial):
    for dtype in ("?", "u1", "i8", "f4", "f8"):
        for array in (GRID, GRID[:0]):
            compare(name, array.astype(dtype), 0, initial=initial)


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("name", ["sum", "nansum"])
def test_the_sign_of_a_zero_sum(name):
    for length, dtype in itertools.product((0, 1, 500), ("f2", "f4", "f8")):
        zeros = np.full(length, -0.0, dtype)
        assert not np.signbit(getattr(nr, name)(zeros))
        assert np.signbit(getattr(nr, name)(zeros, initial=-0.0))
        assert np.signbit(nr.sum(zeros, initial=-0.0, where=np.arange(length) % 2 == 0))


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("name", taking("ddof"))
def test_degrees_of_freedom(name):
    for array in (GRID, GRID.astype(int), GRID * 0, GRID * 1j, GRID * (1 + 0j)):
        for ddof in (3, 3.75, -12, 4, 5, np.int8(3), np.array(3), "1", None):
            compare(name, array, 1, ddof=ddof)
        compare(name, array[:0], 1, ddof=4)
    for ddof, correction in ((0, 3), (1, 1), (1, 0)):
        compare(name, GRID, 1, ddof=ddof, correction=correction)


@pytest.mark.parametrize("name", taking("mean"))
def test_a_given_mean_is_trusted(name):
    means = (2, 2.0, np.float64(2), np.float32(2), [[2.0], [2.0]], np.full(4, 2, "i1"))
    for mean in (*means, np.full((4, 1, 1), 2.0), np.ones(3)):
        for dtype in ("f4", "f8", "i2", "c8"):
            compare(name, GRID.astype(dtype), 1, mean=mean)
    compare(name, GRID[:1], 1, mean=np.full((4, 1), 2.0))
    compare(name, GRID[:, :1], 1, mean=np.full(4, 2.0))


@pytest.mark.parametrize("name", taking("dtype"))
def test_every_dtype_argument(name):
    for values, dtype in itertools.product(DTYPES, DTYPES):
        compare(name, GRID.astype(values), 1, dtype)
    compare(name, GRID, dtype="no such dtype")
    compare(name, GRID, dtype=">f8")


@pytest.mark.parametrize("name", taking("out"))
class TestOut:
    def test_every_dtype(self, name):
        for values, dtype in itertools.product(DTYPES, DTYPES):
            if name == "ptp" and values.kind == "b":
                continue  # rejected here, and by NumPy only for a boolean `out`
            ours, theirs = (
                outcome(getattr(m, name), GRID.astype(values), 1, out=np.zeros(2, dtype))
                for m in (nr, np)
            )
            assert (ours.error, form(ours.result)) == (theirs.error, form(theirs.result)), (
                f"{values} into {dtype}"
            )
            np.testing.assert_array_equal(ours.result, theirs.result, f"{values} into {dtype}")

    def test_wrong_ones(self, name):
        dtype = getattr(np, name)(GRID).dtype
        read_only = np.broadcast_to(np.zeros(2, dtype), 2)
        for out in (*(np.zeros(shape, dtype) for shape in (3, (), (2, 1))), read_only, [0, 0]):
            compare(name, GRID, 1, out=out)

    @pytest.mark.usefixtures("native_only")
    def test_overlapping_the_input(self, name):
        function = getattr(nr, name)
        values = np.random.default_rng(0).integers(0, 3, (600, 600))
        values = values.astype(function(values).dtype)
        for axis, row in itertools.product((0, 1), (0, -1)):
            array = values.copy()
            out = array[row, ::-1]
            assert function(array, axis, out=out) is out
            np.testing.assert_array_equal(out, function(values, axis))


@pytest.mark.usefixtures("native_only")
def test_a_wider_out_widens_the_arithmetic():
    assert nr.sum(np.float32([2**24, 1]), out=np.zeros(())) == 2**24 + 1
    assert nr.sum(np.full(4, 2**62), out=np.zeros(())) == 2**64
    assert nr.sum(np.int64([1, 2]), out=np.zeros((), "i1"), initial=-130) == -127


@pytest.mark.usefixtures("native_only")
def test_weights():
    cube = np.arange(24.0).reshape(2, 3, 4)
    for axis, shape in itertools.product(
        (None, 0, 2, (2, 0), (0, 2), [1]), ((), (2,), (3,), (4, 2), (2, 4), (1, 3, 4), (2, 3, 4))
    ):
        weights = np.arange(1, 1 + np.prod(shape)).reshape(shape)
        compare("average", cube, axis, weights, returned=True)
    for weights in ([0, 0], [1, -1], [0, 1], [np.nan, 1]):
        compare("average", [np.nan, 1.0], weights=weights)
    for values, weights in itertools.product(DTYPES, DTYPES):
        compare("average", GRID.astype(values), 1, np.ones(4, weights), returned=True)


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize("name", SKIPPING)
def test_slices_of_only_nan(name):
    rows = np.array([[np.nan, np.nan], [np.nan, np.nan], [1, 3]])
    for dtype in native_dtypes(name)[9:]:
        compare(name, rows.astype(dtype), 1)
        compare(name, rows[0].astype(dtype))
    compare(name, rows.tolist(), 1)
    if name in taking("initial"):
        compare(name, rows, 1, initial=2)


@pytest.mark.parametrize("name", ["nanmin", "nanmax"])
def test_a_memmap_warns_as_an_array_does(tmp_path, name):
    mapped = np.memmap(tmp_path / "file", float, "w+", shape=3)
    mapped[:] = np.nan
    compare(name, mapped)


@pytest.mark.parametrize("fill_value", [1.0, True, "1", 2**63])
@pytest.mark.parametrize("dtype", [float, object])
def test_a_fill_value_is_an_index(fill_value, dtype):
    with pytest.raises((TypeError, ValueError), match="fill_value"):
        nr.nanargmax(np.array([np.nan], dtype), fill_value=fill_value)


FLOATING_POINT_ERRORS = [
    ("sum", [1e308, 1e308], {}),
    ("nansum", np.float32([3e38, np.nan, 3e38]), {}),
    ("sum", np.float16([6e4, 6e4]), {}),
    ("sum", np.complex64([3e38j, 3e38j]), {}),
    ("sum", [np.inf, -np.inf], {}),
    ("sum", [np.inf, 1], {}),
    ("sum", [np.nan, 1], {}),
    ("prod", [1e200, 1e200], {}),
    ("prod", [1e-200, 1e-200], {}),
    ("prod", np.float32([1e-30, 1e-30]), {}),
    ("prod", [0, np.inf], {}),
    ("prod", [5e-324, 1], {}),
    ("mean", [], {}),
    ("mean", [np.inf, -np.inf], {}),
    ("nanmean", [np.nan], {}),
    ("var", [1e200, -1e200], {}),
    ("var", np.float32([1e30, -1e30]), {}),
    ("var", [np.inf, 1], {}),
    ("var", [1, 2], {"ddof": 2}),
    ("std", [1, 1], {"ddof": 2}),
    ("nanstd", [1.0, 2.0], {"ddof": 2}),
    ("ptp", [1e308, -1e308], {}),
    ("ptp", [np.inf, np.inf], {}),
    ("max", [np.nan, 1], {}),
    ("any", [np.nan, 5e-324], {}),
    ("average", [np.inf, 1], {"weights": [0, 1]}),
]


@pytest.mark.usefixtures("native_only")
@pytest.mark.parametrize(("name", "values", "options"), FLOATING_POINT_ERRORS)
def test_errstate(name, values, options):
    for mode in ("ignore", "warn", "raise"):
        with np.errstate(all=mode):
            compare(name, np.asarray(values), **options)


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_on_any_thread_is_reported_once(threads):
    array = np.ones((2**17, 8))
    array[-5:] = 1e308
    seen = []
    nr.set_num_threads(threads)
    with np.errstate(all="call", call=lambda kind, _: seen.append(kind)):
        nr.sum(array, 1)
        nr.sum(array[:-5], 1)
    assert seen == ["overflow"]


def test_a_warning_points_at_the_caller():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        nr.nanmean(np.full((3, 2), np.nan), axis=1)
    assert [(each.category, each.filename) for each in caught] == [(RuntimeWarning, __file__)]


def test_an_out_of_the_wrong_shape_names_the_operation_as_numpy_does():
    with pytest.raises(ValueError, match="reduction operation fmax"):
        nr.nanmax(np.arange(10.0), out=np.zeros(2))
