"""What the adapter took off some values, and how it goes back on their results."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._core.dtypes import FLOAT32, Array
from ..._core.lazy import is_lazy
from ..._core.operand import Operand, Wrapping
from ..broadcasting import expanded, raveled
from .units import Powers, is_pint, with_units


def restored(result: Any, operand: Operand, powers: Powers = (1,)) -> Array:
    """With the dtype and the unit that go with the operand's variables."""
    if operand.is_bare:
        return result  # type: ignore[no-any-return]
    wrappings = operand.wrappings
    if all(each.narrow is not None for each in wrappings) and result.dtype == FLOAT32:
        result = result.astype(wrappings[0].narrow)
    return with_units(result, [each.unit for each in wrappings], powers)  # type: ignore[no-any-return]


def in_own_dtype(operand: Operand) -> Operand:
    """For results that are not to be rounded to bfloat16."""
    return operand._replace(wrappings=tuple(x._replace(narrow=None) for x in operand.wrappings))


def masked(result: Any, hidden: Any, wrapping: Wrapping) -> Any:
    if is_pint(result):  # which holds a masked array, and cannot be in one
        return type(result)(masked(result.magnitude, hidden, wrapping), result.units)
    masker = wrapping.masker or masked_array
    if not is_lazy(result):
        return masker(result, hidden)
    meta = masker(np.zeros((0,) * result.ndim, result.dtype), np.ma.nomask)
    task = partial(masked_chunk, masker)
    return result.map_blocks(task, expanded(hidden, result.shape, [result]), meta=meta)


def masked_chunk(masker: Callable[[Any, Any], Any], values: Any, hidden: Any) -> Any:
    """A cluster cannot receive narrow integers with numpy.ma's default fill value, 999999."""
    chunk = masker(values, hidden)
    if np.ma.isMaskedArray(chunk) and chunk.dtype.kind in "iu":
        chunk.fill_value = chunk.fill_value.astype(chunk.dtype)  # as `filled` would wrap it
    return chunk


def still_masked(result: Array, wrapping: Wrapping) -> Array:
    """As in numpy.ma.cumsum, the masked values stay so."""
    if wrapping.masker is None:
        return result
    hidden = wrapping.hidden
    if hidden is not None:
        hidden = hidden if hidden.ndim == result.ndim else raveled(hidden)
        hidden = hidden if is_lazy(hidden) else hidden.copy()
    return masked(result, np.ma.nomask if hidden is None else hidden, wrapping)  # type: ignore[no-any-return]


def masked_array(values: Any, hidden: Any) -> Any:
    """As in numpy.ma's reductions, one number is itself, or else `masked`."""
    if np.ndim(values):
        unknown = values.dtype.kind == "V"  # numpy.ma would fill bfloat16 with text, and fail
        return np.ma.array(values, mask=hidden, fill_value=1e20 if unknown else None)
    return np.ma.masked if hidden else values[()]
