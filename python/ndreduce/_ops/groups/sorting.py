"""Sorts keys, in steps between which Ctrl-C is noticed."""

import numpy as np

from ... import _native
from ..._core.dtypes import Array
from .codes import CODE, stretches, taken

# How many keys NumPy sorts in about a tenth of a second.
NUMBERS_AT_ONCE, OTHERS_AT_ONCE = 2**21, 2**16
SAMPLED = 64  # keys for each range, to choose the bounds of the ranges


def are_ascending(keys: Array) -> bool:
    """It says no where there is no quick way to tell."""
    return keys.dtype.kind not in "OV" and bool((keys[:-1] < keys[1:]).all())


def sorting_order(keys: Array, stable: bool = False) -> Array:
    """As `keys.argsort`. Many keys are first dealt into ranges of values."""
    if are_ascending(keys):
        return np.arange(len(keys))
    if keys.dtype.kind in "mMT":  # which NumPy sorts more slowly than these
        keys = keys.astype(object if keys.dtype.kind == "T" else np.int64)
    at_once = NUMBERS_AT_ONCE if keys.dtype.char in "iIlLqQfd" and not stable else OTHERS_AT_ONCE
    if len(keys) <= at_once:
        return keys.argsort(stable=stable)
    count = 2 * len(keys) // at_once
    sample = keys[np.random.default_rng(0).integers(len(keys), size=SAMPLED * count)]
    bounds, ranges = np.sort(sample)[SAMPLED::SAMPLED], np.empty(len(keys), CODE)
    for part in stretches(len(keys)):
        ranges[part] = bounds.searchsorted(keys[part])
    order, starts = _native.find_members(ranges, count)
    for places in np.split(order, starts[1:-1]):
        places[...] = places[taken(keys, places).argsort(stable=stable)]
    return order
