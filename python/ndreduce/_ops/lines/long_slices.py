"""A line kernel on one slice that is too long to copy, from a bounded number of passes.

The kernel says what it wants to know next (see Passes in pyx/base/line.pxd), and a generator finds
that out. It yields a pass, which is a function of a program and arrays, and is sent what the pass
found. But for the try with a sample, the findings of a slice's parts add up to those of the whole,
so Dask can make the passes chunk by chunk.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ... import _native
from ..._core.dtypes import Array, DType, nearest
from ..._core.faults import EMPTY, INVALID
from ..._core.line import MEDIAN, LineKernel
from .sampling import Neighbours, select_by_sample

Result = TypeVar("Result")
Pass = Callable[[_native.Program, tuple[Array, ...]], Any]
Finding = Generator[Pass, Any, Result]
Known = dict[str, Any]  # what whole searches have found. A new generator can go on from it

LEVELS, MIDDLE, SUMS = range(3)  # the goals of pyx/base/line.pxd


class Focus(NamedTuple):
    bounds: tuple[float, float] | None = None  # only the values within these
    middle: tuple[Any, Any] | None = None  # and then their distances from the nearer of these


class Unanswerable(Exception):
    """It has the faults."""


def conclude(faults: int, report: Callable[[int], None] | None) -> None:
    if faults & INVALID:
        raise ValueError("Weights included NaN, inf or were all zero.")
    if faults and report:
        report(faults)


@dataclass(frozen=True)
class Search:
    kernel: LineKernel
    keys: DType
    result: DType
    weighted: bool
    samples: bool  # the whole slice is at hand

    def run(self, program: _native.Program, arrays: tuple[Array, ...]) -> tuple[Array, int]:
        passes, found = self.answers({}), None
        try:
            while True:
                found = passes.send(found)(program, arrays)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]

    def most_passes(self) -> int:
        """Without samples, and of a kernel that has a limit."""
        selections, sums = self.kernel.passes or (0, 0)
        most = selections * len(self.digit_sizes(self.kernel if self.kernel.q else MEDIAN))
        return int(most + sums * (self.keys.itemsize // 4))  # only doubles may need a second try

    def answers(self, known: Known) -> Finding[tuple[Array, int]]:
        """And the faults. What the kernel asks for twice is found once."""
        out = np.empty(self.kernel.outputs, self.result)
        found: list[Any] = []
        try:
            while wanted := _native.resume_line(self.kernel, self.keys, found, out):
                if (question := repr(wanted)) not in known:  # a NaN would not equal itself
                    known[question] = yield from self.find(known, *wanted)
                found += known[question]
        except Unanswerable as reason:
            out[:] = nearest(math.nan, self.result)
            return out, reason.args[0]
        return out, 0

    def find(
        self, known: Known, goal: int, bounds: Any, middle: Any, pivot: float, scale: float
    ) -> Finding[list[Any]]:
        focus = Focus(bounds, middle)
        if goal == SUMS:
            return (yield from self.sums(known, focus, pivot, scale))
        kernel = self.kernel if goal == LEVELS else MEDIAN._replace(skipna=self.kernel.skipna)
        try:
            count, picked = yield from self.select(known, focus, kernel)
        except Unanswerable:
            if bounds is None:
                raise
            return [0, math.nan, math.nan, 0.0]  # the kernel's own bounds have left no values
        return [int(count), *chain(*picked)]

    def sums(self, known: Known, focus: Focus, pivot: float, scale: float) -> Finding[list[Any]]:
        _, _, sums = yield partial(_native.add_powers, focus=focus, pivot=pivot, scale=scale)
        return list(sums.tolist())

    def select(
        self, known: Known, focus: Focus, kernel: LineKernel
    ) -> Finding[tuple[int, list[Neighbours]]]:
        keys = np.dtype(np.uint64) if focus.middle and self.keys.kind != "f" else self.keys
        count, nans, picked = yield from self.search(known, focus, kernel, keys)
        if nans and not kernel.skipna:
            raise Unanswerable(0)
        if not picked:
            raise Unanswerable(INVALID if count else EMPTY)
        return count, picked

    def search(
        self, known: Known, focus: Focus, kernel: LineKernel, keys: DType
    ) -> Finding[tuple[int, int, list[Neighbours]]]:
        """The numbers of values and of NaNs, and the neighbours of each level if it has any."""
        found = None
        if self.samples and not self.weighted:
            found = yield partial(select_by_sample, focus=focus, kernel=kernel, keys=keys)
        return found or (yield from self.select_by_digits(focus, kernel, keys))

    def digit_sizes(self, kernel: LineKernel) -> list[int]:
        """In bits, from the top of a key down. The counts of a pass take at most 4 MB."""
        bits, rest = (
            min(max(18 - (len(kernel.q) - 1).bit_length(), 1), 16),
            self.keys.itemsize * 8 - 16,
        )
        return [16, *(min(bits, left) for left in range(rest, 0, -bits))]

    def select_by_digits(
        self, focus: Focus, kernel: LineKernel, keys: DType
    ) -> Finding[tuple[int, int, list[Neighbours]]]:
        """A goal is a rank, or a share of the weight. Each pass finds some more of its digits."""
        shift, total = 8 * keys.itemsize, 0.0
        found, below = np.zeros(1, np.uint64), np.zeros(1)  # each goal's digits, and what is less
        for bits in self.digit_sizes(kernel):
            shift -= bits
            prefixes, rows = np.unique(found, return_inverse=True)
            count, nans, counts = yield partial(
                _native.count_digits,
                focus=focus,
                prefixes=prefixes.tolist(),
                shift=shift,
                bits=bits,
            )
            if not total:
                total = counts.sum()
                if not 0 < total < math.inf or (nans and not kernel.skipna):
                    return count, nans, []
                positions = [(q, q, 0.0) for q in kernel.q]
                if not self.weighted:
                    positions = [*_native.positions(kernel, count)]
                goals = np.unique([pair for *pair, _ in positions])
            digits, below = next_digits(counts, rows, below, self.short_of(goals, total))
            found = found << np.uint64(bits) | digits.astype(np.uint64)
        chosen = map(partial(_native.from_digits, keys), found.tolist())
        values = dict(zip(goals.tolist(), chosen, strict=True))
        return count, nans, [(values[low], values[high], part) for low, high, part in positions]

    def short_of(self, goals: Array, total: float) -> Callable[[Array], Array]:
        """Whether a count or a weight of the least values has yet to reach each goal."""
        return lambda reached: reached / total < goals if self.weighted else reached <= goals


def next_digits(
    counts: Array, rows: Array, below: Array, is_short: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """For each goal, the digit in its row of the counts that reaches it, and all that lies below.

    This is a binary search for all of them at once. If rounding leaves a goal beyond its whole row,
    it takes the last digit that occurs.
    """
    before, occurs = np.zeros_like(counts), counts > 0
    np.cumsum(counts[:, :-1], axis=1, out=before[:, 1:])
    first, last = occurs.argmax(1)[rows], counts.shape[1] - 1 - occurs[:, ::-1].argmax(1)[rows]
    digits, step = first, counts.shape[1]
    while step := step // 2:
        further = np.minimum(digits + step, last)
        digits = np.where(is_short(below + before[rows, further]), further, digits)
    return digits, below + before[rows, digits]
