"""A label's code is the number of its group, or -1 if it has none."""

from collections.abc import Callable, Sequence

import numpy as np

from ... import _native
from ..._core.dtypes import Array

NO_GROUP = -1
MOST_GROUPS = 2**31 - 1
CODE = np.dtype(np.int32)
STRETCH = 2**18  # items for one call of NumPy, which Ctrl-C cannot stop


def contiguous(array: Array) -> Array:
    """Flat and aligned too. For a short array numpy.require would be most of the time."""
    flat = array.ravel()
    return flat if flat.flags.aligned else flat.copy()


def are_all(flags: Array) -> bool:
    """As `flags.all()`, which takes several times as long for a few."""
    return bool(np.count_nonzero(flags) == flags.size)


def flat_integers(array: Array) -> Array:
    """As the engine reads them. Booleans and dates become the integers that they are stored as."""
    flat = contiguous(array if array.dtype.isnative else array.astype(array.dtype.newbyteorder()))
    return flat.view(f"i{flat.itemsize}") if flat.dtype.kind in "bmM" else flat


def narrowed(codes: Array, size: int) -> Array:
    """A checked copy in int32 of codes of any integer dtype. A negative one becomes -1."""
    return mixed([codes], [size])


def mixed(codes: Sequence[Array], sizes: Sequence[int]) -> Array:
    """The number of each combination of several keys' codes: in int32, or in int64 if need be."""
    return _native.mix_codes((*map(flat_integers, codes),), (*sizes,)).reshape(codes[0].shape)


def recoded(codes: Array, numbers: Array, gap: int = NO_GROUP) -> Array:
    """`numbers[codes]` in int32, for codes of any integer dtype. A negative one becomes `gap`."""
    table = np.empty(1 + len(numbers), CODE)
    table[0], table[1:] = gap, numbers
    return _native.look_up(flat_integers(codes), table).reshape(codes.shape)


def where_unmasked(coder: Callable[[Array], Array], labels: Array) -> Array:
    """Codes in the shape of the labels. The coder gets a flat array of those that aren't masked."""
    if not np.ma.is_masked(labels):
        return coder(np.asarray(labels).reshape(-1)).reshape(labels.shape)
    codes, present = np.full(labels.shape, NO_GROUP, CODE), ~np.ma.getmask(labels)
    codes[present] = coder(np.asarray(labels)[present])
    return codes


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
