"""Which of an array's values pandas takes to be missing."""

import math

import numpy as np

from ..._accessor.refusals import has_infinity
from ..._api.axes.describe import describe
from ..._core.dtypes import Array


def gaps(values: Array) -> Array:
    """Where they are masked, NaN or NaT."""
    plain = np.asarray(values)
    found: Array = np.isnan(plain) if plain.dtype.kind in "fmM" else np.zeros_like(plain, bool)
    return found if plain is values else found | np.ma.getmask(values)


def has_gaps(values: Array) -> bool:
    """Whether a plain array has NaN or NaT."""
    if values.dtype.kind != "f":
        return values.dtype.kind in "mM" and bool(np.isnat(values).any())
    return math.isnan(describe(values, stats="min").min)  # which needs no temporary


def finite(values: Array) -> Array:
    """With NaN for each infinity, for the methods in which pandas takes one for a gap."""
    return np.where(np.isinf(values), np.nan, values) if has_infinity(values) else values
