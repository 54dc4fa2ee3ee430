"""scipy.ndimage's geometry of filters, with its errors."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._core.domains import Boxes, Mode, Window
from ..._core.dtypes import Array
from ..._ops.prepared import warn_of_options
from ..axes import refuse_dimension

MODES = {mode.name.lower(): mode for mode in Mode} | {
    "grid-constant": Mode.CONSTANT,
    "grid-wrap": Mode.WRAP,
    "grid-mirror": Mode.REFLECT,
}
MAX_SPAN = 2**26  # taps along an axis, or in a box that cannot take a pass for each axis
MAX_TAPS = 2**31


class Neighbourhood(NamedTuple):
    """As the caller gave it."""

    size: Any
    footprint: Any
    mode: Any
    origin: Any
    axes: Any

    def checked(self, ndim: int) -> "Neighbourhood":
        """With the numbers of its axes, and any footprint as booleans."""
        if self.size is not None and self.footprint is not None:
            warn_of_options("ignoring size because footprint is set")
        footprint = None if self.footprint is None else np.asarray(self.footprint, bool)
        return self._replace(footprint=footprint, axes=filtered_axes(self.axes, ndim))


def filtered_axes(axes: Any, ndim: int) -> tuple[int, ...]:
    if axes is None:
        return tuple(range(ndim))
    refuse_dimension(axes)
    given: Any = [axes] if np.isscalar(axes) else axes
    if not isinstance(given, Iterable):
        raise ValueError("axes must be an integer, iterable of integers, or None")
    numbers = [*map(operator.index, given)]
    for number in numbers:
        if not -ndim <= number < ndim:
            raise ValueError(f"specified axis: {number} is out of range")
    if len({number % ndim for number in numbers}) < len(numbers):
        raise ValueError("axes must be unique")
    return tuple(number % ndim for number in numbers)


def separable_boxes(shape: tuple[int, ...], given: Neighbourhood) -> Boxes:
    """For a size along each of the axes. Where that is 1 or less, the other settings are unused."""
    windows, modes = [*map(Window.none, shape)], [Mode.NEAREST] * len(shape)
    settings = (each_axis(each, len(given.axes)) for each in (given.size, given.origin, given.mode))
    for axis, size, origin, mode in zip(given.axes, *settings, strict=True):
        if size > 1:
            windows[axis], modes[axis] = centred(shape[axis], int(size), origin), as_mode(mode)
    check_taps([each.size for each in windows], MAX_TAPS)
    return Boxes(tuple(windows), modes=tuple(modes))


def extreme_boxes(shape: tuple[int, ...], given: Neighbourhood) -> Boxes:
    if given.footprint is not None and not given.footprint.any():
        raise ValueError("All-zero footprint is not supported.")
    if given.footprint is not None and not given.footprint.all():
        return footprint_boxes(shape, given)
    size = required(given.size) if given.footprint is None else given.footprint.shape
    boxes = separable_boxes(shape, given._replace(size=size))
    return boxes._replace(windows=tuple(map(without_repeats, boxes.windows)))


def without_repeats(window: Window) -> Window:
    """In every mode, twice the length of the axis reaches all that there is on that side."""
    sides = window.low, window.size - 1 - window.low
    low, high = (min(side, 2 * window.length) for side in sides)
    return window._replace(size=low + 1 + high, low=low)


def footprint_boxes(shape: tuple[int, ...], given: Neighbourhood) -> Boxes:
    """The footprint's axes are those of the array in ascending order, whatever that of `axes`."""
    size, footprint, mode, origin, axes = given
    if footprint is None:
        sizes = [*map(operator.index, each_axis(required(size), len(axes)))]
        check_taps(sizes, MAX_SPAN)
        footprint = np.broadcast_to(True, sizes)
    if footprint.ndim != len(axes) or not footprint.size:
        raise RuntimeError(f"footprint.ndim ({footprint.ndim}) must match len(axes) ({len(axes)})")
    footprint = np.expand_dims(footprint, [i for i in range(len(shape)) if i not in axes])
    axes = axes if len(axes) < len(shape) else sorted(axes)
    origins = dict(zip(axes, each_axis(origin, len(axes)), strict=True))
    windows = [centred(n, footprint.shape[i], origins.get(i, 0)) for i, n in enumerate(shape)]
    check_taps(footprint.shape, MAX_SPAN)
    if not footprint.any():
        raise RuntimeError("rank not within filter footprint size")
    if not isinstance(mode, str) and isinstance(mode, Iterable):
        raise RuntimeError("A sequence of modes is not supported by non-separable filters")
    holes: Array | None = None if footprint.all() else footprint.copy()
    return Boxes(tuple(windows), modes=(as_mode(mode),) * len(shape), footprint=holes)


def required(size: Any) -> Any:
    if size is None:
        raise RuntimeError("no footprint or filter size provided")
    return size


def each_axis(value: Any, count: int) -> list[Any]:
    """One value serves for all the axes."""
    if isinstance(value, str) or not np.iterable(value):
        return [value] * count
    if len(values := [*value]) != count:
        raise RuntimeError("sequence argument must have length equal to input rank")
    return values


def centred(length: int, size: int, origin: Any) -> Window:
    """An even window has its odd tap before the centre, and a positive origin moves it back."""
    low = size // 2 + operator.index(origin)
    if not 0 <= low < size:
        raise ValueError("invalid origin")
    return Window(length, size, 1, low, 1, 1, length)


def as_mode(name: Any) -> Mode:
    if not (isinstance(name, str) and name in MODES):
        raise RuntimeError(f"boundary mode not supported: {name!r}; use one of {', '.join(MODES)}")
    return MODES[name]


def check_taps(sizes: Sequence[int], most: int) -> None:
    if math.prod(sizes) > most or max(sizes, default=0) > MAX_SPAN:
        raise ValueError(f"size is too large: {tuple(sizes)}")
