"""sigma_clipped_stats against a plain loop, and against astropy."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from support.arrays import pick, scramble, seeds
from support.oracles import ordering
from support.oracles.ordering import WAYS, forced, noisy

import ndreduce as nr


@pytest.mark.parametrize("way", WAYS)
@given(seeds)
def test_it_agrees_with_a_plain_loop(way, seed):
    rng = np.random.default_rng(seed)
    shape = pick(rng, (1, 5, 15, 100, 700)), pick(rng, (1, 19) if way == "in scratch" else (1,))
    array = scramble(rng, noisy(rng, shape, pick(rng, ("f8", "f4"))))
    lower, upper = 0.3 + 3 * rng.random(2)
    rounds, ddof, axis = pick(rng, (1, 2, 5, None)), pick(rng, (0, 1)), pick(rng, (0, None))
    center, spread = pick(rng, ("median", "mean")), pick(rng, ("std", "mad_std"))
    with forced(way):
        found = nr.sigma_clipped_stats(
            array, None, None, 3, lower, upper, rounds, center, spread, ddof, axis
        )
    wanted = [
        ordering.clipped(values, lower, upper, rounds, center, spread, ddof, axis == 0)
        for values in (array.T if axis == 0 else [array.ravel()])
    ]
    assert_allclose(np.reshape(found, (3, -1)).T, wanted, 100 * np.finfo(array.dtype).eps)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("axis", [None, 0, (1, 2)])
@pytest.mark.parametrize(
    "options", [{}, {"sigma": 2, "stdfunc": "mad_std", "maxiters": None}, {"mask_value": 100}]
)
def test_it_agrees_with_astropy(axis, options):
    stats = pytest.importorskip("astropy.stats")
    rng = np.random.default_rng(0)
    array, mask = noisy(rng, (25, 30, 40)), rng.random((25, 30, 40)) < 0.1
    wanted = stats.sigma_clipped_stats(array, mask, axis=axis, **options)
    assert_allclose(nr.sigma_clipped_stats(array, mask, axis=axis, **options), wanted, 1e-12)


@pytest.mark.parametrize("way", WAYS[:2])
def test_any_scale_and_offset(way):
    values = np.array([1, 2, 3] * 9 + [1000])
    with forced(way):
        for scale in (2.0**-1000, 2.0**1000):
            found = nr.sigma_clipped_stats(values * scale)
            assert_allclose(found, np.array([2, 2, (2 / 3) ** 0.5]) * scale, 1e-15)
        assert_allclose(nr.sigma_clipped_stats(values + 2**62).std, (2 / 3) ** 0.5, 1e-15)
        assert nr.sigma_clipped_stats(np.full(77, 0.1)) == (0.1, 0.1, 0)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"sigma": -1}, ValueError),
        ({"sigma": "3"}, TypeError),
        ({"maxiters": -1}, ValueError),
        ({"cenfunc": "mode"}, ValueError),
        ({"stdfunc": np.std}, TypeError),
        ({"mask": [True, False]}, ValueError),
    ],
)
def test_bad_arguments(options, error):
    with pytest.raises(error):
        nr.sigma_clipped_stats([1.0, 2.0, 3.0], **options)


def test_errors_name_the_argument_that_was_given():
    with pytest.raises(ValueError, match=r"^sigma must"):
        nr.sigma_clipped_stats([1.0, 2.0, 3.0], sigma=-1)
    with pytest.raises(ValueError, match=r"^mask of shape"):
        nr.sigma_clipped_stats([1.0, 2.0, 3.0], [True, False])


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize(
    ("dtype", "center", "outlier"),
    [("i8", 10, -(2**63)), (">i8", -10, 2**63 - 1), ("u8", 2**63, 0), ("u8", 10, 2**64 - 1)],
)
def test_a_huge_integer_outlier_leaves_the_rest_exact(way, masked, dtype, center, outlier):
    values = np.array([center - 1, center, center + 1] * 10 + [outlier], dtype)
    mask, wanted = (values == outlier if masked else None), (center, center, (2 / 3) ** 0.5)
    with forced(way):
        assert_allclose(nr.sigma_clipped_stats(values, mask), np.array(wanted, float), 1e-15)
        rows = nr.sigma_clipped_stats(np.tile(values, (5, 1)), mask, axis=1)
    assert_allclose(np.transpose(rows), np.array([wanted] * 5, float), 1e-15)


def test_a_quantity_keeps_its_unit():
    units = pytest.importorskip("astropy.units")
    lengths = [1.0, 3.0] * units.m
    assert nr.sigma_clipped_stats(lengths) == (2 * units.m, 2 * units.m, 1 * units.m)
    assert nr.median_abs_deviation(lengths) == 1 * units.m


@pytest.mark.parametrize("shape", [(5,), (5, 4)])
def test_an_infinite_sigma_clips_nothing(shape):
    assert np.all(nr.sigma_clipped_stats(np.ones(shape), sigma=np.inf, axis=0).mean == 1)
