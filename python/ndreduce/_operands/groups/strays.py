"""A *stray* is a value whose label has no group. Its result is a gap."""

from typing import Any

import numpy as np

from ... import _native
from ..._core.blockwise import checked, choose
from ..._core.domains import Placed
from ..._core.dtypes import Array
from ..._core.lazy import is_lazy
from ..._ops.reduce.extremes import extremes, may_be_wide
from ..broadcasting import expanded


def may_stray(codes: Any) -> bool:
    """Whether a label has no group. Lazy ones are not known yet."""
    return is_lazy(codes) or _native.decide(has_negatives, codes)


def has_negatives(codes: Array) -> bool:
    return codes.size > 0 and bool(extremes(codes)[0] < 0)


def strays_of(domain: Placed, ndim: int) -> Any:
    """Where the values have no group, or None if all have one."""
    if domain.partition is None or not may_stray(domain.partition.codes):
        return None
    return domain.laid(domain.partition.codes < 0, ndim)


def hiding_strays(hidden: Any, values: Array, domain: Placed) -> Any:
    """A mask, or None, that also hides the values that have no group."""
    if (strays := strays_of(domain, values.ndim)) is None:
        return hidden
    strays = expanded(strays, values.shape, [values, strays])
    return strays if hidden is None else strays | hidden


def with_gaps(result: Any, domain: Placed) -> Any:
    """For the values that have no group. The walks give floats their NaN themselves."""
    if result.dtype.kind == "f" or (strays := strays_of(domain, result.ndim)) is None:
        return result
    gap = np.array("NaT", result.dtype) if result.dtype.kind in "mM" else np.float64("nan")
    strays = expanded(strays, result.shape, [result])
    return choose(strays, gap, checked(refuse_rounding, result))


def refuse_rounding(result: Array) -> None:
    if result.dtype.kind in "iu" and may_be_wide(result):
        raise ValueError(
            "a label with no group needs NaN, but float64 would round integers of 2**53 or more; "
            "give the values as a masked array to keep them exact, or as floats"
        )
