"""A label's code is the number of its group, or -1 if it has none."""

from collections.abc import Callable, Sequence

import numpy as np

from ... import _native
from ..._core.dtypes import Array
from ..arrays import contiguous

NO_GROUP = -1
MOST_GROUPS = 2**31 - 1
CODE = np.dtype(np.int32)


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
