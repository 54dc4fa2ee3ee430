"""select_and_scatter, against a plain loop over the tap formula."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal
from support import values
from support.arrays import DTYPES, REALS, pick, seeds
from support.fingerprints import near_one
from support.oracles.windows import (
    Along,
    filled,
    output_shape,
    random_geometry,
    scatter_by_loop,
    small_shape,
)

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

NAMED_SELECTS = {
    "max": lambda kept, new: np.argmax([kept, new]) == 0,
    "min": lambda kept, new: np.argmin([kept, new]) == 0,
}
NAMED_SCATTERS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}
SELECTS = (
    *NAMED_SELECTS,
    np.greater,  # the last tie
    lambda kept, new: kept != new,  # no order at all
    lambda kept, new: True,
    lambda kept, new: False,
)
SCATTERS = (*NAMED_SCATTERS, lambda so_far, value: value, lambda so_far, value: so_far * 3 + value)


def assert_scatters(a, source, axes, options, select, scatter, initial):
    wanted = np.full(a.shape, initial, np.result_type(source.dtype.newbyteorder("="), initial))
    functions = NAMED_SELECTS.get(select, select), NAMED_SCATTERS.get(scatter, scatter)
    with np.errstate(all="ignore"):
        scatter_by_loop(a, source, axes, *functions, wanted)
        found = nr.select_and_scatter(
            a, source, select=select, scatter=scatter, initial=initial, **options
        )
    assert_array_equal(found, wanted, strict=True)


@pytest.mark.parametrize("scatter", SCATTERS)
@given(seed=seeds)
def test_small_arrays(scatter, seed):
    rng = np.random.default_rng([seed, SCATTERS.index(scatter)])
    fill = values.sprinkled(values.few, *pick(rng, ((), (np.nan, np.inf, -np.inf))))
    a = filled(rng, fill, small_shape(rng), pick(rng, REALS))
    axes, options = random_geometry(rng, a.shape, dilated=False, volume=12)
    dtype = pick(rng, DTYPES)
    source = filled(rng, near_one if dtype.kind == "f" else values.few, output_shape(axes), dtype)
    assert_scatters(a, source, axes, options, pick(rng, SELECTS), scatter, pick(rng, (0, 1, 1.5)))


@pytest.mark.parametrize(
    "axes",
    [
        [Along(30_000, 4, 1, (2, 1))],
        [Along(900, 300, 1, "same")],
        [Along(40, 3, 1, "same"), Along(600, 2, 1, "same")],
        [Along(3), Along(9000, 3, 2, (1, 1)), Along(2, 2, 1, (0, 1))],
    ],
)
def test_overlaps_accumulate_in_row_major_order_across_boxes_and_tasks(axes):
    rng = np.random.default_rng(0)
    shape, window, strides, padding = ([along[i] for along in axes] for i in range(4))
    options = {"window": window, "strides": strides}
    options["padding"] = "same" if "same" in padding else padding
    a = filled(rng, values.noise, shape, "f4")
    source = filled(rng, values.noise, output_shape(axes), "f4")
    nr.set_num_threads(3)
    assert_scatters(a, source, axes, options, lambda kept, new: kept >= new, "sum", 0)


@pytest.mark.parametrize("select", NAMED_SELECTS)
@pytest.mark.parametrize(
    ("a", "wanted"), [([2, 2, 2], [7, 0, 0]), ([2, np.nan, np.nan], [0, 7, 0])]
)
def test_the_first_tie_and_the_first_nan_win(select, a, wanted):
    assert_array_equal(nr.select_and_scatter(a, [7], 3, select=select), wanted)


def test_padding_is_never_selected():
    assert_array_equal(nr.select_and_scatter([-np.inf], [1, 2, 4, 8], 2, padding=(2, 2)), [6])


@pytest.mark.parametrize("scatter", NAMED_SCATTERS)
@pytest.mark.parametrize(
    ("source", "initial", "dtype"),
    [("f4", 0, "f4"), ("i1", 0, "i1"), ("i1", -np.inf, "f8"), ("?", 0, int), ("?", False, "?")],
)
def test_the_dtype_is_that_of_source_with_initial(scatter, source, initial, dtype):
    found = nr.select_and_scatter([1, 2], np.ones(1, source), 2, scatter=scatter, initial=initial)
    assert found.dtype == dtype


def test_functions_are_traced_once():
    calls = []

    def add(x, y):
        calls.append(x)
        return x + y

    found = nr.select_and_scatter(np.ones(9000), np.ones(8999), 2, select=add, scatter=add)
    assert (found.sum(), len(calls)) == (8999, 2)
