"""A moving window along one axis of an array that is here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._core.dtypes import Array, DType, native
from .._core.order import RANK, LineKernel
from .._core.statistics import PAIRS, STATISTICS
from .._core.window import Window
from .ordered_windows import slide_order
from .slices import Sliced
from .windows import slide, slide_pairs


class Span(NamedTuple):
    axis: int
    before: int  # values of a window on either side of its output
    after: int
    min_count: int

    def window(self, length: int) -> Window:
        """Without the taps that are beyond the series in every window."""
        low, high = (min(side, max(length - 1, 0)) for side in (self.before, self.after))
        return Window(length, low + 1 + high, 1, low, 1, 1, length)

    def windows(self, shape: tuple[int, ...]) -> list[Window]:
        return [self.window(n) if i == self.axis else Window.none(n) for i, n in enumerate(shape)]

    def cut_off(self, length: int) -> int:
        """The number of those at a window's end."""
        return max(self.after - max(length - 1, 0), 0)


# It takes a Span, the values of one variable or two, their mask or None, and out. It must pickle.
Mover = Callable[..., None]


def move_array(mover: Mover, span: Span, dtype: DType, masked: bool, *arrays: Array) -> Array:
    """They have one shape. If `masked`, the last is the mask."""
    out = np.empty(arrays[0].shape, native(dtype))
    mover(span, *(arrays if masked else (*arrays, None)), out)
    return out if dtype.isnative else out.byteswap(inplace=True).view(dtype)


def move_row(
    name: str, ddof: int, span: Span, array: Array, mask: Array | None, out: Array
) -> None:
    row, length = STATISTICS[name], array.shape[span.axis]
    slide(row, array, mask, out, span.windows(array.shape), True, ddof, span.min_count)
    if row.locates and span.cut_off(length):
        out += span.cut_off(length)


def move_pairs(
    name: str, ddof: int, span: Span, x: Array, y: Array, mask: Array | None, out: Array
) -> None:
    slide_pairs(PAIRS[name], (x, y), mask, out, span.windows(x.shape), ddof, span.min_count)


def move_order(
    question: LineKernel, span: Span, array: Array, mask: Array | None, out: Array
) -> None:
    length = array.shape[span.axis]
    slide_order(question, Sliced(array, mask), out, span.axis, span.window(length), span.min_count)
    if question == RANK and span.cut_off(length):  # then every window ends in a gap
        out[...] = np.nan
