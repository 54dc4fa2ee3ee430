"""One read for each median, however many a kernel asks for, after one read that makes a sketch.

The sketch has every k-th value of each sorted chunk. So for any range it tells how many values lie
there, to within k for each chunk. That gives a narrow bracket which is sure to hold the median of
those values, or of their distances. One read keeps what is in the bracket, and adds up the rest.
"""

import dataclasses
import math
from fractions import Fraction
from functools import partial
from operator import add
from typing import Any

import numpy as np

from ... import _native
from ..._core.dtypes import Array, DType, nearest
from ..._core.line import LineKernel
from ..._core.operand import Operand
from ..._ops.lines.long_slices import Finding, Focus, Known, Search
from ..._ops.lines.sampling import Neighbours, ranked, values_in
from ..._ops.loading import loader
from ..graphs import Chunks, Index

MOST_BYTES = 2**28  # of the sketches of all the slices. Their brackets hold about as much
RESCALE = 2.0**600  # for squares that overflow, or are less than the next
TINY = 2.0**-900

Powers = tuple[Fraction, Fraction, Fraction]  # the sums of 1, of the values and of their squares
NO_POWERS = Fraction(), Fraction(), Fraction()


def with_sketch(search: Search, chunks: Chunks, axes: Index) -> Search:
    """Quantiles are found in one search, which a sketch would not shorten by much."""
    size, length = math.prod(map(sum, chunks)), math.prod(sum(chunks[i]) for i in axes)
    if search.kernel.q or math.isnan(size):
        return search
    pieces = math.prod(len(chunks[i]) for i in axes)
    stride = max(math.isqrt(length // pieces // 4), 1)
    if size // stride * search.keys.itemsize > MOST_BYTES:
        return search
    return Sketched(**vars(search), stride=stride, pieces=pieces)


@dataclasses.dataclass(frozen=True)
class Sketched(Search):
    stride: int
    pieces: int  # of a slice

    def most_passes(self) -> int:
        return 1 + int(self.kernel.passes.selections if self.kernel.passes else 0)

    def find(
        self, known: Known, goal: int, bounds: Any, middle: Any, pivot: float, scale: float
    ) -> Finding[list[Any]]:
        if "sketch" not in known:
            (parts,) = yield partial(sketch, keys=self.keys, stride=self.stride)
            known["sketch"] = np.array(np.concatenate(parts), self.keys)
        return (yield from super().find(known, goal, bounds, middle, pivot, scale))

    def sums(self, known: Known, focus: Focus, pivot: float, scale: float) -> Finding[list[Any]]:
        """A kernel asks for those about a median that it has just been given."""
        yield from ()
        _, first, second = shifted(known[repr(focus)], -Fraction(pivot))
        return [as_float(first * Fraction(scale)), as_float(second * Fraction(scale) ** 2)]

    def search(
        self, known: Known, focus: Focus, kernel: LineKernel, keys: DType
    ) -> Finding[tuple[int, int, list[Neighbours]]]:
        ends = bracket_of_median(known["sketch"], focus, keys, self.pieces)
        count, nans, counts, parts, *powers = yield partial(sift_and_add, focus=focus, ends=ends)
        if count == 0 or (nans and not kernel.skipna):
            return count, nans, []
        ((low, high, fraction),), inside = _native.positions(kernel, count), np.concatenate(parts)
        spare = inside.copy()  # which the selection spoils
        values = values_in((*ends, len(inside)), counts.tolist(), spare, (low, high))
        if takes_sums(focus):
            central = powers_about(values[low], len(inside), *as_slice(inside), Focus())
            known[repr(focus)] = tuple(map(add, powers, central))
        return count, nans, [(values[low], values[high], fraction)]


def takes_sums(focus: Focus) -> bool:
    return focus.bounds is not None and focus.middle is None


def as_slice(values: Array) -> tuple[_native.Program, tuple[Array, ...]]:
    return loader(Operand(values), values.dtype), (values[None],)


def sketch(
    program: _native.Program, arrays: tuple[Array, ...], keys: DType, stride: int
) -> tuple[list[Array]]:
    count, values_at = ranked(program, arrays, Focus(), keys)
    return ([np.array([*values_at(range(stride - 1, count, stride)).values()], keys)],)


def bracket_of_median(sketch: Array, focus: Focus, keys: DType, pieces: int) -> tuple[Any, Any]:
    """The count of all the values, and of those on one side, may each be out by `pieces` steps."""
    count, values_at = ranked(*as_slice(sketch), focus, keys)
    low, high = (count - 3 * pieces) // 2 - 2, (count + 3 * pieces) // 2 + 2
    values = values_at((low, high))
    return values.get(low, nearest(-math.inf, keys)), values.get(high, nearest(math.inf, keys))


def sift_and_add(
    program: _native.Program, arrays: tuple[Array, ...], focus: Focus, ends: tuple[Any, Any]
) -> tuple[Any, ...]:
    """Each side is added up about its own end of the bracket. Its distances from any point between
    the ends then have one sign, so no digits cancel when the sums are moved there."""
    count, nans, ((counts, inside),) = _native.sift(
        program, arrays, focus, [(*ends, arrays[0].size)]
    )
    powers = NO_POWERS
    if focus.bounds and takes_sums(focus):
        (least, most), (low, high), below = focus.bounds, ends, counts[0] + counts[1]
        lower = powers_about(low, below, program, arrays, Focus((least, low)))
        above = count - below - counts[2]
        upper = powers_about(high, above, program, arrays, Focus((high, most)))
        powers = tuple(map(add, lower, upper))
    return count, nans, np.array(counts), [np.array(inside)], *powers


def powers_about(
    pivot: float, count: int, program: _native.Program, arrays: tuple[Array, ...], focus: Focus
) -> Powers:
    """They are found about the pivot, and moved to zero exactly."""
    if not count:
        return NO_POWERS
    scale, (first, second) = 1.0, _native.add_powers(program, arrays, focus, pivot, 1)[2]
    if not TINY < second < math.inf:
        scale = RESCALE if second <= TINY else 1 / RESCALE
        first, second = _native.add_powers(program, arrays, focus, pivot, scale)[2]
    unit = Fraction(scale)
    powers = Fraction(count), Fraction(first) / unit, Fraction(second) / unit**2
    return shifted(powers, Fraction(pivot))


def shifted(powers: Powers, step: Fraction) -> Powers:
    """Those of the values plus the step."""
    count, first, second = powers
    return count, first + count * step, second + (2 * first + count * step) * step


def as_float(number: Fraction) -> float:
    """Too large a sum tells the kernel to ask again with a scale."""
    try:
        return float(number)
    except OverflowError:
        return math.inf
