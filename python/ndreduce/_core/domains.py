"""Which values meet in one result. Each domain's `axis` is as the caller gave it, until
_operands/ has fitted it to an operand."""

from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

from .dtypes import Array


class Axes(NamedTuple):
    """All the values along some axes, or along all if that is None."""

    axis: Any = None
    keepdims: bool = False


class Partition:
    """The number of each label's group: int32, from -1 for none to below the size. May be lazy."""

    def __init__(self, codes: Array, size: int) -> None:
        self.codes, self.size = codes, size
        self.members: Any = None  # kept by the walk that first needs them

    def __reduce__(self) -> tuple[Any, ...]:
        return Partition, (self.codes, self.size)

    def _as_key(self) -> tuple[Array, int]:
        """What stands for it in the key of a prepared call."""
        return self.codes, self.size


class Groups(NamedTuple):
    """The values that have the same code."""

    axis: Any  # of the values, one for each axis of the codes
    partition: Partition
    labels: Any = ()  # what the container of the labels said of its own axes

    @property
    def place(self) -> int:
        """Of the axis of the groups in a result."""
        return int(min(self.axis, default=0))

    def ascending(self) -> tuple[Array, tuple[int, ...]]:
        """The codes and the axes in the order of the values' axes, in which positions count."""
        order = sorted(range(len(self.axis)), key=self.axis.__getitem__)
        return self.partition.codes.transpose(order), tuple(sorted(self.axis))


class Placed(NamedTuple):
    """A result in each value's place, along an axis, or in row-major order if that is None."""

    axis: Any
    partition: Partition | None = None  # along the axis; only those of its own group then count
    labels: Any = ()  # as for Groups

    @property
    def groups(self) -> Groups | None:
        return Groups((self.axis,), self.partition, self.labels) if self.partition else None

    def laid(self, series: Array, ndim: int) -> Array:
        """One series along the axis, so that it broadcasts against the values."""
        return series[(slice(None), *[None] * (ndim - 1 - self.axis))]


class Prefixes(Placed):
    """Each value and all before it."""


class Lines(Placed):
    """Each value and all the others, both before and after it."""


class Gaps(NamedTuple):
    """Each gap along one axis, and the values on either side of it."""

    axis: Any
    x: Array | None = None  # the ascending coordinate of each place, if they are not one apart
    labels: Any = ()  # what its container said of its axis


class Window(NamedTuple):
    """The taps along one axis. Tap k of output o is at o * stride + k * dilation - low."""

    length: int
    size: int
    stride: int
    low: int
    dilation: int
    base_dilation: int
    outputs: int

    @classmethod
    def none(cls, length: int) -> "Window":
        return cls(length, 1, 1, 0, 1, 1, length)

    @property
    def span(self) -> int:
        return (self.size - 1) * self.dilation + 1

    @property
    def moves(self) -> bool:
        return self != Window.none(self.length)

    @property
    def is_padded(self) -> bool:
        """Whether any tap lies beyond an end."""
        last = (self.outputs - 1) * self.stride + self.span - 1 - self.low
        return self.low > 0 or last > (self.length - 1) * self.base_dilation

    @property
    def reach(self) -> int:
        """How many values a window can have after the last one at or before its first tap."""
        return (self.span - 2) // self.base_dilation + 1

    def part(self, start: int, stop: int) -> tuple[slice, "Window"]:
        """The outputs that begin among some values, and their taps in those and `reach` more.

        The first and the last part also have the outputs that begin in the padding.
        """

        def first_output(place: int) -> int:
            found = -(-(place * self.base_dilation + self.low) // self.stride)
            return min(max(found, 0), self.outputs)

        first = first_output(start) if start else 0
        last = first_output(stop) if stop < self.length else self.outputs
        return slice(first, last), self._replace(
            length=min(stop + self.reach, self.length) - start,
            low=self.low + start * self.base_dilation - first * self.stride,
            outputs=last - first,
        )


class Windows(NamedTuple):
    """Each value and some on either side of it along one axis."""

    axis: Any
    before: int
    after: int

    def taps(self, length: int) -> Window:
        """Without those that are beyond the series in every window."""
        low, high = (min(side, max(length - 1, 0)) for side in (self.before, self.after))
        return Window(length, low + 1 + high, 1, low, 1, 1, length)

    def cut_off(self, length: int) -> int:
        """The number of those at a window's end."""
        return max(self.after - max(length - 1, 0), 0)


class Bounds(NamedTuple):
    """How many rows each window has before and after its own: int32, or one number for all.

    The rows are the places along an axis or, with groups, the members of each group in turn.
    Neither end of the windows ever moves back. One that leaves out its own row has a negative
    `after`, but `before` is never negative.
    """

    before: int | Array
    after: int | Array
    length: int | None = None  # of the axis, unless the bounds suit any
    places: Array | None = None  # of the rows along the axis, if there are groups
    strays: Array | None = None  # and then the places that are in no group, and so have no window
    reach: int = -1  # for a count, what `after` is where no end of a group cuts the window off


class Bounded(NamedTuple):
    """A window with any bounds for each value along one axis."""

    axis: Any
    bounds: Bounds
    labels: Any = ()  # what the containers of the times and the groups said of their axis


class Mode(IntEnum):
    """What lies beyond the ends of an axis, by scipy.ndimage's names."""

    CONSTANT, NEAREST, WRAP, REFLECT, MIRROR = range(5)


class Boxes(NamedTuple):
    """Windows over any number of axes, with strides, padding and dilations.

    The padding is absent, except in a filter. That has modes, and an output for each value.
    """

    windows: tuple[Window, ...]  # one for each axis of the values
    initial: Array | None = None  # counts as one more value of each box
    modes: tuple[Mode, ...] = ()  # one for each axis
    constant: Array | None = None  # if a mode has one. Its dtype holds the values too
    footprint: Array | None = None  # booleans, one for each tap of a filter, unless all are true

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(window.outputs for window in self.windows)


Domain: TypeAlias = Axes | Groups | Placed | Gaps | Windows | Bounded | Boxes
