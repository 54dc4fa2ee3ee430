"""Where the taps of a window are."""

from typing import NamedTuple


class Window(NamedTuple):
    """Along one axis. Tap k of output o is at o * stride + k * dilation - low."""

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
