"""The range of an array's values, by which a call chooses its way."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import _native
from ..._core.dtypes import EXACT, Array, is_long
from ..._core.operand import Operand
from ..._core.table.operation import Operation
from ..._core.table.statistics import MAX, MIN
from ..prepared import prepared
from .rows import reduce_here


@prepared
def extremes(values: Array, mask: Array | None = None) -> Sequence[Any]:
    """The least and the greatest. A broadcast view is read once."""
    if mask is None:
        values = values[(*(slice(None if step else 1) for step in values.strides), ...)]
    return reduce_here(Operation((MIN, MAX)), Operand(values, mask))


def may_be_wide(values: Any) -> bool:
    """Whether it has integers that float64 cannot hold. Lazy and traced ones are not known yet."""
    if not is_long(values.dtype) or values.size == 0:
        return False
    return type(values) is not np.ndarray or _native.decide(is_wide, values)


def is_wide(values: Array) -> bool:
    least, most = extremes(values)
    return int(least) <= -EXACT or int(most) >= EXACT
