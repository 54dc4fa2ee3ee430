"""Some of NumPy's operations, made quicker on short arrays, or open to Ctrl-C on long ones."""

import numpy as np

from .._core.dtypes import Array

STRETCH = 2**18  # items for one call of NumPy, which Ctrl-C cannot stop


def contiguous(array: Array) -> Array:
    """Flat and aligned too. For a short array numpy.require would be most of the time."""
    flat = array.ravel()
    return flat if flat.flags.aligned else flat.copy()


def are_all(flags: Array) -> bool:
    """As `flags.all()`, which takes several times as long for a few."""
    return bool(np.count_nonzero(flags) == flags.size)


def stretches(count: int, length: int | None = None) -> list[slice]:
    """Cuts a long step in NumPy into short ones, between which Python notices Ctrl-C."""
    length = length or STRETCH
    return [slice(start, start + length) for start in range(0, count, length)]


def taken(array: Array, places: Array) -> Array:
    """`array.take(places)` of a contiguous array, a stretch at a time."""
    if len(places) <= STRETCH:
        return array.take(places)
    out = np.empty(len(places), array.dtype)
    for part in stretches(len(places)):
        out[part] = array.take(places[part])
    return out


def moved(array: Array, axis: int, to: int) -> Array:
    """numpy.moveaxis of one axis that is known to exist, in a tenth of the time."""
    order = [*range(array.ndim)]
    order.insert(to % array.ndim, order.pop(axis))
    return array.transpose(order)
