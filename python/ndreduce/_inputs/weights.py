"""The checks of weights."""

import math
from typing import Any

import numpy as np

from .._core.dtypes import Array
from .._core.masks import presence
from .._graph.tracing import Tracer
from .._run.describing import BAD_WEIGHTS, describe_array
from .._run.lazy import is_lazy


def check_weights(weights: Any, message: str) -> Array:
    """Refuses negative ones. Lazy weights come back with that check among their tasks."""
    if weights.dtype.kind == "c":
        raise TypeError("weights must be real")
    if is_lazy(weights):
        return weights.map_blocks(check_weights, message, meta=weights._meta)  # type: ignore[no-any-return]
    if type(weights) is not Tracer and weights.dtype.kind in "if":
        (least,) = describe_array(("min",), weights, None, None, False, True)
        if least < 0:
            raise ValueError(message)
    return weights  # type: ignore[no-any-return]


def check_repeats(weights: Any, mask: Array | None) -> tuple[Array, bool]:
    """Weights that count as repeats, and whether all are known to be positive.

    Lazy ones come back with the check among their tasks. Traced ones are left to the plan.
    """
    if weights.dtype.kind == "c":
        raise TypeError("weights must be real")
    if is_lazy(weights):
        return weights.map_blocks(checked_block, meta=weights._meta), False
    if type(weights) is Tracer or weights.size == 0:
        return weights, False
    if mask is None:  # a broadcast view is read once
        distinct = weights[(*(slice(None if step else 1) for step in weights.strides), ...)]
    elif presence(mask).any():
        distinct = weights
    else:
        return weights, False
    least, most = describe_array(("min", "max"), distinct, mask, None, False, False)
    if not 0 <= least <= most < math.inf:
        raise ValueError(BAD_WEIGHTS)
    return weights, bool(least > 0)


def checked_block(weights: Any) -> Array:
    return check_repeats(np.asanyarray(weights), None)[0]
