"""Sorts keys, in steps between which Ctrl-C is noticed."""

import numpy as np

from ..._core.domains import Partition
from ..._core.dtypes import Array
from ..arrays import are_all, stretches, taken
from .codes import CODE
from .members import each_group

# How many keys NumPy sorts in about a tenth of a second.
NUMBERS_AT_ONCE, OTHERS_AT_ONCE = 2**21, 2**16
FLOAT_COST = 4  # the order of floats takes about so many times as long as that of integers
FEW = 2**11  # keys, below which packing them does not pay
SAMPLED = 64  # keys for each range, to choose the bounds of the ranges


def are_ascending(keys: Array) -> bool:
    """It says no where there is no quick way to tell."""
    return keys.dtype.kind not in "OV" and are_all(keys[:-1] < keys[1:])


def sorting_order(keys: Array, stable: bool = False) -> Array:
    """As `keys.argsort`. Many keys are first dealt into ranges of values."""
    if are_ascending(keys):
        return np.arange(len(keys))
    if keys.dtype.kind in "mMT":  # which NumPy sorts more slowly than these
        keys = keys.astype(object if keys.dtype.kind == "T" else np.int64)
    is_quick = keys.dtype.kind in "iu" or (keys.dtype.char in "fd" and not stable)
    at_once = NUMBERS_AT_ONCE if is_quick else OTHERS_AT_ONCE
    if is_quick and keys.dtype.kind == "f":
        at_once = max(at_once // FLOAT_COST, 1)
    if len(keys) <= at_once:
        return order_of(keys, stable)
    count = 2 * len(keys) // at_once
    sample = keys[np.random.default_rng(0).integers(len(keys), size=SAMPLED * count)]
    bounds, ranges = np.sort(sample)[SAMPLED::SAMPLED], np.empty(len(keys), CODE)
    for part in stretches(len(keys)):
        ranges[part] = bounds.searchsorted(keys[part])
    members = each_group(Partition(ranges, count))
    return np.concatenate([each.take(order_of(taken(keys, each), stable)) for each in members])


def order_of(keys: Array, stable: bool) -> Array:
    """NumPy sorts integers several times as fast as it finds their order.

    So the leading bits of each are sorted with its place behind them. Any ties are settled by
    the stable sort, which is quick on what is nearly in order.
    """
    if keys.dtype.kind not in "iu" or len(keys) < FEW:
        return keys.argsort(stable=stable)
    distances = np.subtract(keys, keys.min(), dtype=np.uint64, casting="unsafe")
    place_bits = len(keys).bit_length()
    dropped = max(int(distances.max()).bit_length() + place_bits - 64, 0)
    packed = distances >> dropped << place_bits | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    order: Array = (packed & 2**place_bits - 1).astype(np.intp)
    return order.take(keys.take(order).argsort(stable=True)) if dropped else order
