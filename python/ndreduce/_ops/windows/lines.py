"""A line kernel over moving windows."""

from collections.abc import Sequence

from numpy.lib.stride_tricks import as_strided

from ... import _native
from ..._core.domains import Window
from ..._core.dtypes import FLOAT64, Array, native
from ..._core.line import LineKernel
from ..._core.operand import Operand
from ..layout import SHORT, long_last, outermost_first
from ..loading import loader
from ..reduce.extremes import may_be_wide

SEGMENT = 1032  # outputs; not a power of two, or the segments would compete for the cache


def slide_order(
    kernel: LineKernel, operand: Operand, out: Array, axis: int, window: Window, min_count: int
) -> None:
    """The window has a stride of 1, and no dilation."""
    if not out.size:
        return
    keys = kernel.key_dtype(native(operand.values.dtype), out.dtype)
    stay = keys.kind == "f" or out.dtype.kind != "f" or may_be_wide(operand.values)
    program = loader(operand, keys if stay else FLOAT64)
    others = outermost_first(operand.values, [i for i in range(out.ndim) if i != axis])
    if others:
        others = [others[i] for i in long_last([out.shape[i] for i in others])]
    *arrays, out = (a.transpose(*others, axis) for a in (*operand.whole_arrays(), out))
    if not others:
        arrays, out = [array[None] for array in arrays], out[None]

    def slide(arrays: Sequence[Array], out: Array, low: int) -> None:
        if out.size:
            _native.slide_order(program, tuple(arrays), kernel, out, window.size, low, min_count)

    # The kernels work on many series at once, so a few long ones are cut into overlapping segments.
    whole = window.length - window.size + 1  # windows
    step = max(8 * window.size, min(SEGMENT, whole // SHORT))
    count = whole // step
    if out.shape[-2] >= SHORT or count <= out.shape[-2]:
        return slide(arrays, out, window.low)
    start, stop = window.low, window.low + count * step
    slide(arrays, out[..., :start], window.low)
    overlapping = [segments(array, count, step, step + window.size - 1) for array in arrays]
    slide(overlapping, segments(out[..., start:], count, step, step), 0)
    slide(arrays, out[..., stop:], window.low - stop)


def segments(array: Array, count: int, step: int, length: int) -> Array:
    *outer, stride = array.strides
    return as_strided(array, (*array.shape[:-1], count, length), (*outer, step * stride, stride))
