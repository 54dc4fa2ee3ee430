"""The statistic of one window's values, against exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
from numpy.testing import assert_array_equal

from .. import values
from ..arrays import pick
from .descriptions import assert_shape_statistic, of_nothing
from .exact import Exact, ulp, ulps

TOLERANCE = Fraction(1, 10**10)  # of a std
SPECIALS = ((), (), (np.nan,), (np.nan, np.inf, -np.inf))


def random_fill(rng, dtype):
    if np.dtype(dtype).kind != "f":
        return pick(rng, (values.few, values.whole_range, values.equal))
    fill = pick(rng, (values.few, values.equal, *values.FINITE_FLOATS))
    return values.sprinkled(fill, *pick(rng, SPECIALS))


def assert_statistic(name, found, chosen, ddof=0):
    """`chosen` is without the values that are skipped."""
    if name in ("min", "max"):
        identity = of_nothing(name, found.dtype)
        if found.dtype.kind == "f":
            identity = np.inf if name == "min" else -np.inf
        wanted = getattr(np, name)(chosen) if chosen.size else identity
        assert_array_equal(found, np.asarray(wanted).astype(found.dtype))
    elif found.dtype.kind != "f":
        assert int(found) % 2**64 == (sum if name == "sum" else math.prod)(chosen.tolist()) % 2**64
    elif name == "prod":
        with np.errstate(all="ignore"):
            wanted = np.prod(chosen, dtype="f8").astype(found.dtype)
        np.testing.assert_allclose(found, wanted, (chosen.size + 1) * np.finfo(found.dtype).eps)
    elif name != "sum" and chosen.size <= (0 if name == "mean" else max(ddof, 0)):
        assert np.isnan(found)
    elif not np.isfinite(chosen).all():
        total = sum(chosen[~np.isfinite(chosen)].tolist())
        assert_array_equal(found, total if name in ("sum", "mean") else np.nan)
    elif name in ("skew", "kurtosis"):
        assert_shape_statistic(name, found, Exact(chosen))
    else:
        assert_close(name, found, Exact(chosen), ddof)


def assert_close(name, found, exact, ddof):
    """A float64 total may round once for each value. Equal values allow no error."""
    equal = len(set(exact.integers)) == 1
    if name in ("var", "std"):
        wanted = getattr(exact, name)(ddof)
        allowed = wanted * TOLERANCE * (2 if name == "var" else 1) / ulp(wanted, found.dtype)
        assert ulps(found, wanted) <= (0 if equal else 1 + allowed)
    elif name == "mean" and equal:
        assert found == float(exact.mean())
    else:
        count = exact.count if name == "mean" else 1
        error = ulps(found, exact.sum() / count, exact.sum_of_magnitudes() / count)
        assert error <= (2 + exact.count if found.dtype == "f8" else 1)
