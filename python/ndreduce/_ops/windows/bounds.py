"""The bounds of windows, from a count of rows or from a span of times."""

import math
import sys
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from ... import _native
from ..._core.domains import Bounds, Partition
from ..._core.dtypes import NAT, Array
from ..arrays import contiguous
from ..groups.members import members_of

ALL = 2**65  # more rows or ticks than there can be
MOST_ROWS = 2**62  # which is as good, and fits the key of a prepared call


class Placement(NamedTuple):
    """Where a window lies about its own row, and which of its ends it includes."""

    center: bool = False
    left: bool = False
    right: bool = True


def counted_sides(count: int, placement: Placement) -> tuple[int, int]:
    """The rows before and after a window's own. An even count has one more before, as in pandas."""
    after = (count - 1) // 2 if placement.center else 0
    return count - 1 - after + placement.left, after - (not placement.right)


def counted(count: int, placement: Placement, partition: Partition | None) -> Bounds:
    before, after = counted_sides(count, placement)
    if partition is None:
        return Bounds(min(before, MOST_ROWS), after, reach=after)
    bounds, starts = grouped_rows(partition)
    side = partial(_native.find_sides, None, starts, inclusive=False)
    return bounds._replace(
        before=side(-before, is_after=False),
        after=after if after <= 0 else side(after + 1, is_after=True),
        reach=after,
    )


def spanned(
    span: Fraction | int, placement: Placement, times: Array, partition: Partition | None
) -> Bounds:
    """The times are contiguous numbers of 64 bits or dates, and the span is in their own ticks.

    As in pandas, a window that includes its right end and is not centred stops at its own row,
    even if later ones have the same time.
    """
    whole = Bounds(0, 0, len(times)), np.array([0, len(times)], np.intp)
    bounds, starts = whole if partition is None else grouped_rows(partition)
    numbers, gap = (times.view(np.int64), NAT) if times.dtype.kind in "mM" else (times, None)
    if partition is not None:
        numbers = _native.deal_times(numbers, contiguous(partition.codes), starts)
    if wrong := _native.find_disorder(numbers, starts, gap):
        raise ValueError(disorder(numbers.view(times.dtype), bounds.places, starts, *wrong))

    def side(offset: Fraction | int, inclusive: bool, is_after: bool) -> Array:
        """A time that is just at the bound counts as before it if that is `inclusive`."""
        find = partial(_native.find_sides, numbers, starts, is_after=is_after)
        if times.dtype.kind == "f":
            return find(as_float(offset), inclusive=inclusive)
        return find(math.floor(offset) + 1 if inclusive else math.ceil(offset), inclusive=False)

    ahead = Fraction(span, 2) if placement.center else 0
    if span or placement.left or not placement.right:  # otherwise it starts at its own row
        before = side(ahead - span, inclusive=bool(span) and not placement.left, is_after=False)
        bounds = bounds._replace(before=before)
    if placement.center or not placement.right:
        bounds = bounds._replace(after=side(ahead, inclusive=placement.right, is_after=True))
    return bounds


def as_float(number: Fraction | int) -> float:
    if not -sys.float_info.max <= number <= sys.float_info.max:
        return math.inf if number > 0 else -math.inf
    return float(number)


def grouped_rows(partition: Partition) -> tuple[Bounds, Array]:
    """Bounds that have only the places so far, and the row at which each group starts."""
    members = members_of(partition)
    places, starts = members.places, members.starts
    return Bounds(0, 0, len(places), places[: starts[-1]], places[starts[-1] :]), starts


def disorder(times: Array, places: Array | None, starts: Array, row: int, missing: bool) -> str:
    """The kernel takes a group's direction from its ends, but the row to name is where it turns."""
    if not missing:
        start, stop = starts[starts.searchsorted(row, "right") - 1 :][:2]
        earlier, later = times[start : stop - 1], times[start + 1 : stop]
        row = start + 1 + max((earlier <= later).argmin(), (earlier >= later).argmin())
    place, within = (row, "") if places is None else (places[row], " within each group")
    if missing:
        return f"times must not be missing or infinite{within}, and times[{place}] is {times[row]}"
    return (
        f"times must be in order{within}, either rising or falling, but times[{place}] is "
        f"{times[row]}, which follows {times[row - 1]}"
    )
