"""A statistic of each window, at a cost that does not grow with the window."""

from collections.abc import Sequence

from .. import _engine
from .._describe import describe
from .._statistics import reducer_for
from .._types import Array, DType
from .geometry import Window


def options(
    name: str, result: DType, skipna: bool, ddof: float = 0, min_count: int = 0
) -> "_engine.Options":
    return reducer_for(name, result), name, skipna, ddof, min_count


def pass_order(windows: Sequence[Window]) -> list[int]:
    """The axes that have windows: first those that shrink most, and then the inner ones."""
    axes = [i for i, window in enumerate(windows) if window != Window.none(window.length)]
    return sorted(axes, key=lambda i: (windows[i].outputs / max(windows[i].length, 1), -i))


def slide(array: Array, out: Array, windows: Sequence[Window], how: "_engine.Options") -> None:
    axes = pass_order(windows) or [array.ndim - 1]
    _engine.slide_windows(array, out, windows, axes, how, is_wide(array))


def is_wide(array: Array) -> bool:
    """Whether it has integers that float64 cannot hold, which take a slower way."""
    if array.dtype.kind not in "iu" or array.itemsize < 8:
        return False
    least, most = describe(array, stats=("min", "max"))
    return max(-int(least), int(most)) >= 2**53
