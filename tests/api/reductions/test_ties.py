"""One value decides the result wherever it lies, and of several the first in C order does."""

import numpy as np
import pytest
from hypothesis import given, note
from support.arrays import LARGE, MEDIUM, REALS, pick, random_axis, random_shape, scramble, seeds
from support.calls import call_summary
from support.effort import examples

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")


@pytest.mark.parametrize("dtype", REALS, ids=str)
@examples(1 / 3)
@given(seeds)
def test_rare_winners(dtype, seed):
    rng = np.random.default_rng(seed)
    shape = random_shape(rng, LARGE if rng.random() < 0.15 else MEDIUM)
    background, winner = pick(rng, [(0, 1), (1, 0), *[(1, np.nan)] * (dtype.kind == "f")])
    values = np.full(shape, background, dtype)
    values.flat[rng.integers(values.size, size=pick(rng, (1, 2, 20, 500)))] = winner
    array, axis = scramble(rng, values), random_axis(rng, len(shape), several=False)
    note(call_summary("", array, {"axis": axis}))
    for name in ("argmin", "argmax", "min", "max", "any", "all"):
        nr.set_num_threads(3)
        result, expected = getattr(nr, name)(array, axis), getattr(np, name)(values, axis)
        np.testing.assert_array_equal(result, expected, name)


@pytest.mark.parametrize("name", ["argmin", "argmax", "nanargmin", "nanargmax"])
@pytest.mark.parametrize("step", [1, -1])
def test_zeros_of_either_sign_tie(name, step):
    array = np.resize([0.0, -0.0, -0.0], (700, 40))[::step]
    for axis in (None, 0, 1):
        assert not np.any(getattr(nr, name)(array, axis))


@pytest.mark.parametrize("dtype", ["i8", "u8"])
def test_integers_that_are_one_float_do_not_tie(dtype):
    array = np.full((300, 20), np.iinfo(dtype).max - 1, dtype)
    array[200, 7] += 1
    array[100, 9] -= 1
    for name in ("argmin", "argmax", "min", "max", "ptp"):
        for axis in (None, 0, 1):
            result, expected = getattr(nr, name)(array, axis), getattr(np, name)(array, axis)
            np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize(
    "name", ["sum", "prod", "mean", "var", "min", "max", "argmin", "argmax", "count_nonzero", "all"]
)
def test_every_nonzero_byte_is_the_same_truth(name):
    raw = np.random.default_rng(0).choice(np.uint8([0, 1, 2, 128, 255]), (300, 70))
    raw[:, ::2] |= 4
    for axis in (None, 0, 1):
        result, expected = (getattr(nr, name)(x, axis) for x in (raw.view(bool), raw != 0))
        assert result.tobytes() == expected.tobytes()
