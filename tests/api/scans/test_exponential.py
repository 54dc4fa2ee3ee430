"""Exponential windows against explicit weights in high precision, and against pandas."""

import decimal
from decimal import Decimal

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, note
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from support.arrays import pick, seeds
from support.containers.lazy import never_computing

import ndreduce as nr


def weights_of(places, alpha, adjust, ignore_na):
    """Of the values at these places, as they stand at the last."""
    alpha, weights, total = Decimal(alpha), [Decimal(1)], Decimal(1)
    factors = [Decimal(1)]  # by which each value multiplied the older weights
    for gap in np.diff(places).tolist():
        kept = (1 - alpha) ** (1 if ignore_na else gap)
        total = 1 if adjust else kept + alpha
        factors.append(kept / total)
        weights.append(Decimal(1) if adjust else alpha / total)
    later = Decimal(1)
    for i in reversed(range(len(places))):
        weights[i], later = weights[i] * later, later * factors[i]
    return weights


def exactly(x, y, alpha, adjust, ignore_na, bias):
    """The mean and std of x, and the covariance over both stds, at the end."""
    places = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    with decimal.localcontext(prec=150):
        weights = weights_of(places, alpha, adjust, ignore_na)
        total = sum(weights)
        x, y = (np.array([*map(Decimal, each[places].tolist())]) for each in (x, y))
        mean = x @ weights / total
        x, y = x - mean, y - y @ weights / total
        xx, yy, xy = (a * b @ weights for a, b in ((x, x), (y, y), (x, y)))
        freedom = total if bias else total - sum(w * w for w in weights) / total
        return float(mean), float((xx / freedom).sqrt()), float(xy / (xx * yy).sqrt())


@given(seeds)
def test_against_explicit_weights(seed):
    rng = np.random.default_rng(seed)
    shape = pick(rng, ((30, 1), (700, 1), (700, 9)))
    offset, scale = pick(rng, (0, 1e9)), pick(rng, (1, 1, 1e-200, 1e200))
    x, y = (rng.normal(offset, 1, shape) * scale for _ in range(2))
    x[2:][rng.random(x[2:].shape) < pick(rng, (0, 0.1, 0.8))] = nan
    y[pick(rng, (slice(0), slice(100, 290)))] = nan
    x[5], y[-3:] = pick(rng, (x[5], 1e6 * scale)), y[:3]
    options = {
        "alpha": pick(rng, (0.001, 0.1, 0.5)),
        "adjust": rng.random() < 0.5,
        "ignore_na": rng.random() < 0.5,
    }
    bias = rng.random() < 0.5
    note(f"{shape}, {offset}, {scale}, {options}, {bias}")
    both = np.where(np.isnan(y), nan, x)
    mean, std = nr.ewm_mean(both, axis=0, **options), nr.ewm_std(both, axis=0, bias=bias, **options)
    correlation = nr.ewm_corr(x, y, axis=0, **options)
    for end in (len(x) - 1, rng.integers(1, len(x))):
        wanted = exactly(x[: end + 1, -1], y[: end + 1, -1], *options.values(), bias)
        assert abs(mean[end, -1] - wanted[0]) <= 1e-13 * (abs(wanted[0]) + wanted[1] + scale)
        assert_allclose(std[end, -1], wanted[1], 1e-10)
        assert abs(correlation[end, -1] - wanted[2]) <= 1e-10


@pytest.mark.parametrize("shape", [(70_001, 1), (400, 13)])
@pytest.mark.parametrize("adjust", [True, False])
@pytest.mark.parametrize("decay", [{"span": 20}, {"com": 0.3}, {"halflife": 4.5}])
def test_against_pandas(shape, adjust, decay):
    rng = np.random.default_rng(0)
    x, y = (pd.DataFrame(rng.normal(size=shape)).mask(rng.random(shape) < 0.1) for _ in range(2))
    x.iloc[50] = np.inf
    window = x.ewm(adjust=adjust, min_periods=4, **decay)
    for name, others in (("mean", ()), ("var", ()), ("std", ()), ("cov", (y,)), ("corr", (y,))):
        found = getattr(nr, f"ewm_{name}")(x, *others, adjust=adjust, min_count=4, axis=0, **decay)
        pd.testing.assert_frame_equal(found, getattr(window, name)(*others), rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("adjust", [True, False])
def test_constants_and_what_follows_a_spike(adjust):
    flat = np.full(5000, 0.1)
    assert_array_equal(nr.ewm_mean(flat, alpha=0.01, adjust=adjust), flat)
    assert_array_equal(nr.ewm_var(flat, alpha=0.01, adjust=adjust)[1:], 0)
    assert np.isnan(nr.ewm_corr(flat, np.arange(5000), alpha=0.01, adjust=adjust)).all()
    calm = np.random.default_rng(0).normal(size=9000)
    found = nr.ewm_std(np.r_[1e300, calm], alpha=0.5, adjust=adjust)[-100:]
    assert_allclose(found, nr.ewm_std(calm, alpha=0.5, adjust=adjust)[-100:], 1e-10)


def test_an_alpha_of_one_forgets_at_once():
    values = np.tile([1e300, nan, 2.0], 200)
    assert_array_equal(nr.ewm_mean(values, alpha=1), np.tile([1e300, 1e300, 2.0], 200))


def test_wide_integers_keep_their_spread():
    steps = np.arange(300) % 7
    assert_allclose(nr.ewm_std(2**62 + steps, span=9), nr.ewm_std(steps, span=9), 1e-12)
    assert_allclose(nr.ewm_corr(steps, 2**62 + steps, span=9)[1:], 1, 1e-12)


def test_threads_change_no_bit_and_chunks_no_digit():
    x, y = np.random.default_rng(0).normal(1e6, 1, (2, 200_001))
    x[70_000:70_400] = nan
    nr.set_num_threads(1)
    wanted = nr.ewm_cov(x, y, span=50, adjust=False)
    nr.set_num_threads(3)
    assert_array_equal(nr.ewm_cov(x, y, span=50, adjust=False), wanted)
    with never_computing():
        lazy = nr.ewm_cov(da.from_array(x, 70_100), y, span=50, adjust=False)
    assert_allclose(lazy.compute(), wanted, 0, 1e-12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "not none"),
        ({"span": 3, "com": 1}, "span and com"),
        ({"alpha": 0}, "alpha must"),
        ({"alpha": nan}, "alpha must"),
        ({"span": 0.5}, "span must"),
        ({"halflife": 0}, "halflife must"),
        ({"com": -1}, "com must"),
        ({"com": 1, "min_count": -1}, "min_count must"),
    ],
)
def test_bad_decays(options, message):
    with pytest.raises(ValueError, match=message):
        nr.ewm_mean([1.0, 2.0], **options)


def test_a_wide_integer_in_a_gap_costs_the_others_no_spread():
    small, other = np.array([nan, 0, 2, 1]), np.array([nan, 3, 1, 7])
    wide = np.array([0, 2**62, 2**62 + 2, 2**62 + 1])
    masked = nr.ewm_var(np.ma.masked_equal(wide, 0), span=3)
    assert_allclose(masked.filled(nan), nr.ewm_var(small, span=3))
    for values in (wide, da.from_array(wide, 3)):
        assert_allclose(nr.ewm_cov(values, other, span=3), nr.ewm_cov(small, other, span=3))


def test_tiny_means_and_spreads():
    assert_allclose(nr.ewm_mean([3e-308, nan, 3e-308], span=2), 3e-308, 1e-15)
    decayed = nr.ewm_std(np.r_[0.0, np.ones(900)], alpha=0.5, adjust=False, bias=True)[-1]
    assert_allclose(decayed, 2.0**-450, 1e-10)


def test_exponential_windows_of_swapped_bytes_are_native():
    swapped = np.arange(5.0).astype(np.dtype(float).newbyteorder())
    assert nr.ewm_mean(swapped, alpha=0.5).dtype.isnative
