"""The results of describe, wherever they come from, against exact arithmetic."""

import numpy as np
from numpy.testing import assert_array_equal

from .. import values
from ..arrays import pick
from .exact import Exact, slices, square_root, ulps

MOMENTS = ("count", "sum", "mean", "var", "std")
STREAMED = (*MOMENTS, "min", "max", "skew", "kurtosis")
EVERY = (*STREAMED, "argmin", "argmax")
FLOAT64_ULPS = {"sum": 4, "mean": 4, "std": 4, "var": 8}


def random_stats(rng, names=EVERY):
    return tuple(rng.permutation(names)[: pick(rng, (1, 2, 4, len(names)))].tolist())


def random_fill(rng, dtype, gaps):
    if np.dtype(dtype).kind != "f":
        return values.whole_range
    fill = pick(rng, (values.few, values.equal, *values.FINITE_FLOATS))
    return values.sprinkled(fill, np.nan) if gaps else fill


def assert_describes(result, array, axis=None, where=True, skipna=False, ddof=0, most=4):
    """Checks some slices. Their values must be real and finite, once NaN is skipped."""
    if isinstance(axis, tuple):  # positions are in the array's order
        axis = tuple(sorted(i % array.ndim for i in axis))
    mask = np.broadcast_to(where & ~(skipna & np.isnan(array)), array.shape)
    everywhere, present = (slices(each, axis, most=most) for each in (array, mask))
    for (index, chosen), (_, kept) in zip(everywhere, present, strict=True):
        exact = Exact(chosen[kept])
        for name, found in result._asdict().items():
            assert_statistic(name, found[index], exact, chosen[kept], np.flatnonzero(kept), ddof)


def assert_statistic(name, found, exact, chosen, positions, ddof):
    limit = FLOAT64_ULPS.get(name) if found.dtype == "f8" else 1
    if name == "count":
        assert found == exact.count
    elif name == "sum" and found.dtype.kind != "f":
        assert int(found) % 2**64 == exact.sum() % 2**64
    elif name == "sum":
        assert ulps(found, exact.sum(), exact.sum_of_magnitudes()) <= limit, name
    elif exact.count <= (ddof if name in ("var", "std") else 0):
        assert_array_equal(found, of_nothing(name, found.dtype), name)
    elif name in ("min", "max"):
        assert found == getattr(np, name)(chosen), name
    elif name in ("argmin", "argmax"):
        assert found == positions[getattr(np, name)(chosen)], name
    elif name == "mean":
        limit *= exact.var() != 0  # equal values have exactly that mean
        if chosen.dtype.kind != "f" and not limit:
            assert found == float(exact.mean())
        else:
            assert ulps(found, exact.mean(), exact.sum_of_magnitudes() / exact.count) <= limit, name
    elif name in ("var", "std"):
        wanted = getattr(exact, name)(ddof)
        assert ulps(found, wanted) <= (limit if wanted else 0), name
    else:
        assert_shape_statistic(name, found, exact)


def assert_shape_statistic(name, found, exact):
    variance = exact.var()
    if variance == 0:
        assert np.isnan(found), name
        return
    if name == "skew":
        wanted = float(exact.moment(3) / (variance * square_root(variance)))
    else:
        wanted = float(exact.moment(4) / variance**2 - 3)
    tolerance = max(float(np.finfo(found.dtype).eps), 1e-11)
    assert abs(float(found) - wanted) <= tolerance * (1 + abs(wanted)), name


def of_nothing(name, dtype):
    if name.startswith("arg"):
        return -1
    if dtype.kind == "f":
        return np.nan
    if dtype.kind == "b":
        return name == "min"
    return np.iinfo(dtype).max if name == "min" else np.iinfo(dtype).min


def bits(result):
    return {name: (x.dtype, x.shape, x.tobytes()) for name, x in result._asdict().items()}
