"""A mask says which values take part. Its dtype says how, so that none has to be inverted.

A boolean one is true for those that do, as `where` is. One of HIDING is nonzero for those that
don't, and is a view of a masked array's own.
"""

from collections.abc import Iterable
from functools import partial, reduce
from operator import and_
from typing import Any

import numpy as np

from .blockwise import elementwise
from .dtypes import BOOL, Array, DType
from .tape import Tape

HIDING: DType = np.dtype(np.uint8)


def load_mask(tape: Tape, dtype: DType) -> int:
    loaded = tape.load(dtype)
    return loaded if dtype == BOOL else tape.call(np.logical_not, loaded)


def presence(mask: Any) -> Any:
    """As a boolean one, for NumPy to work with. None stays None."""
    return mask if mask is None or mask.dtype == BOOL else mask == 0


def all_of(masks: Iterable[Array | None]) -> Array | None:
    """The mask of the values that each of them lets take part."""
    given = [mask for mask in masks if mask is not None]
    if len(given) < 2:
        return given[0] if given else None
    joined: Array = reduce(partial(elementwise, and_), map(presence, given))
    return np.asarray(joined) if isinstance(joined, np.generic) else joined
