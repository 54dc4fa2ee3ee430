"""Arrays in which values repeat."""

import numpy as np

DTYPES = ["?", "i1", "u2", "i4", "i8", "u8", "f2", "f4", "f8", ">f4", ">i8", "M8[ns]", "m8[s]"]


def sortable(a):
    """On some CPUs, NumPy's sort of float16 with NaN is wrong."""
    return a.astype("f4") if a.dtype == "f2" else a


def drawn(rng, shape, dtype, distinct, gaps=0.0):
    """With the extremes of the dtype, and neighbours that float64 cannot tell apart."""
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        pool = np.append([0.0, -0.0, np.inf, -np.inf], rng.normal(0, 100, distinct))
    else:
        limits = np.iinfo(dtype if dtype.kind in "iu" else "u1" if dtype.kind == "b" else "i8")
        pool = rng.integers(limits.min, limits.max, distinct + 4, limits.dtype.newbyteorder("="))
        pool[:4] = limits.min, limits.min + 1, limits.max - 1, limits.max
    a = rng.choice(pool, shape).astype(dtype)
    if dtype.kind in "fmM":
        a[rng.random(shape) < gaps] = np.nan if dtype.kind == "f" else "NaT"
    return a
