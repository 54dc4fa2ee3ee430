"""A label's code is the number of its group, or -1 if it has none."""

from collections.abc import Callable

import numpy as np

from ... import _native
from ..._core.dtypes import Array

NO_GROUP = -1
MOST_GROUPS = 2**31 - 1
CODE = np.dtype(np.int32)
STRETCH = 2**18  # items for one call of NumPy, which Ctrl-C cannot stop


def narrowed(codes: Array, size: int) -> Array:
    """A checked copy in int32 of codes of any integer dtype. A negative one becomes -1."""
    flat = codes.reshape(-1)
    if flat.dtype.kind == "u" and flat.itemsize == 8:  # or a huge one would turn negative
        flat = np.minimum(flat, np.uint64(2**63 - 1))
    return _native.narrow_codes(np.require(flat, np.int64, ["C", "A"]), size).reshape(codes.shape)


def recoded(codes: Array, numbers: Array, gap: int = NO_GROUP) -> Array:
    """`numbers[codes]` in int32, for codes of any integer dtype. -1 becomes `gap`."""
    return np.append(numbers, gap).astype(CODE).take(codes)


def where_unmasked(coder: Callable[[Array], Array], labels: Array) -> Array:
    """Codes in the shape of the labels. The coder gets a flat array of those that aren't masked."""
    if not np.ma.is_masked(labels):
        return coder(np.asarray(labels).reshape(-1)).reshape(labels.shape)
    codes, present = np.full(labels.shape, NO_GROUP, CODE), ~np.ma.getmask(labels)
    codes[present] = coder(np.asarray(labels)[present])
    return codes


def stretches(count: int) -> list[slice]:
    """Cuts a long step in NumPy into short ones, between which Python notices Ctrl-C."""
    return [slice(start, start + STRETCH) for start in range(0, count, STRETCH)]
