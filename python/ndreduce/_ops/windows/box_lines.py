"""A line kernel over boxes."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..._core.domains import Window
from ..._core.dtypes import Array
from ..._core.line import LineKernel
from ..._core.masks import all_of
from ..._core.operand import Operand
from ..lines.axes import select_into

MOST_GATHERED = 2**18  # taps


def pool_order(kernel: LineKernel, operand: Operand, out: Array, windows: Sequence[Window]) -> None:
    """Each box is a slice of a view. Only small ones that reach into the padding are copied."""
    moving = [i for i, window in enumerate(windows) if window.moves]
    taps, arrays = tuple(range(out.ndim, out.ndim + len(moving))), operand.whole_arrays()
    for zones in itertools.product(*map(zones_of, windows)):
        outputs = [span for span, _ in zones]
        inside = all(is_inside for _, is_inside in zones)
        for block in [outputs] if inside else small_blocks(outputs, windows):
            if inside or all(len(span) == 1 for span in block):
                view = strided_boxes if inside else cropped_box
                boxes = operand.with_arrays(view(each, windows, moving, block) for each in arrays)
            else:
                boxes = copied_boxes(operand, windows, moving, block)
            select_into(kernel, boxes, taps, out[None, *(slice(s.start, s.stop) for s in block)])


def zones_of(window: Window) -> list[tuple[range, bool]]:
    """Runs of outputs, and whether all their taps are real."""
    start = min(max(-(-window.low // window.stride), 0), window.outputs)
    stop = min((window.length - window.span + window.low) // window.stride + 1, window.outputs)
    stop = max(stop, start) if window.base_dilation == 1 else start
    zones = (range(start), False), (range(start, stop), True), (range(stop, window.outputs), False)
    return [zone for zone in zones if zone[0]]


def small_blocks(outputs: list[range], windows: Sequence[Window]) -> Iterator[list[range]]:
    lengths = [*map(len, outputs)]
    if max(lengths) == 1 or math.prod(lengths + [w.size for w in windows]) <= MOST_GATHERED:
        yield outputs
        return
    axis = lengths.index(max(lengths))
    for half in (outputs[axis][: lengths[axis] // 2], outputs[axis][lengths[axis] // 2 :]):
        yield from small_blocks([*outputs[:axis], half, *outputs[axis + 1 :]], windows)


def strided_boxes(
    values: Array, windows: Sequence[Window], moving: list[int], block: list[range]
) -> Array:
    """With an axis for the outputs along each, and then one for the taps along each moving one."""
    corner = values[
        *(slice(s.start * w.stride - w.low, None) for s, w in zip(block, windows, strict=True))
    ]
    shape = *map(len, block), *(windows[i].size for i in moving)
    strides = [step * w.stride for step, w in zip(values.strides, windows, strict=True)]
    strides += [values.strides[i] * windows[i].dilation for i in moving]
    return as_strided(corner, shape, strides, writeable=False)


def cropped_box(
    values: Array, windows: Sequence[Window], moving: list[int], block: list[range]
) -> Array:
    """Likewise for one box, of any size, with only its real taps."""
    box = values[*(real_taps(w, span.start) for span, w in zip(block, windows, strict=True))]
    return box.reshape(*[1] * box.ndim, *(box.shape[i] for i in moving))


def real_taps(window: Window, output: int) -> slice:
    """The values along one axis that the window of an output has."""
    first, spacing = output * window.stride - window.low, window.base_dilation
    taps = range(first, first + window.span, window.dilation)
    taps = taps[max(-(first // window.dilation), 0) :]  # those before the values are left out
    # A real tap is at a multiple of the spacing. If any is, then one in every period is.
    common = math.gcd(spacing, window.dilation)
    period, step = spacing // common, window.dilation // common
    taps = taps[-taps.start // common * pow(step, -1, period) % period :: period]
    if not taps or taps[0] % spacing:
        return slice(0)
    return slice(taps[0] // spacing, taps[-1] // spacing + 1, step)


def copied_boxes(
    operand: Operand, windows: Sequence[Window], moving: list[int], block: list[range]
) -> Operand:
    """Likewise, with a mask."""
    spans = [*block, *(range(windows[i].size) for i in moving)]
    grid = np.ix_(*(np.arange(span.start, span.stop) for span in spans))
    taps = dict(zip(moving, grid[len(windows) :], strict=True))
    index, present = [], np.ones((), bool)
    for axis, window in enumerate(windows):
        place = grid[axis] * window.stride + taps.get(axis, 0) * window.dilation - window.low
        place, hole = np.divmod(place, window.base_dilation)
        real = (hole == 0) & (place >= 0) & (place < window.length)
        index.append(place * real)
        present = present & real
    if not operand.values.size:
        return Operand(np.zeros(present.shape, operand.values.dtype), present)
    values, *masks = (each[*index] for each in operand.whole_arrays())
    return Operand(values, all_of([present, *masks]))
