"""Order statistics of one slice that is too long to copy, from a bounded number of passes.

Each statistic is a generator. It yields a pass, which is a function of a program and arrays, and is
sent what the pass found. But for the try with a sample, the findings of a slice's parts add up to
those of the whole, so Dask can make the passes chunk by chunk.
"""

import math
import sys
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ... import _native
from ..._core.dtypes import Array, DType
from ..._core.faults import EMPTY, INVALID
from ..._core.line import MEDIAN, LineKernel
from .sampling import Neighbours, select_by_sample

Result = TypeVar("Result")
Pass = Callable[[_native.Program, tuple[Array, ...]], Any]
Passes = Generator[Pass, Any, Result]

NORMAL_STD = 1.482602218505602  # of a normal distribution whose median deviation is 1
FINITE = -sys.float_info.max, sys.float_info.max


class Focus(NamedTuple):
    bounds: tuple[float, float] | None = None  # only the values within these
    middle: tuple[Any, Any] | None = None  # and then their distances from the nearer of these


class Clipping(NamedTuple):
    lower: float
    upper: float
    rounds: float
    about_mean: float
    by_deviation: float
    readmits: float
    ddof: float


def has_passes(kernel: LineKernel) -> bool:
    """A kernel that has none is run on a copy of each line, however long."""
    return kernel.name in ("quantiles", "deviation", "clipping")


class Unanswerable(Exception):
    """It has the faults."""


def conclude(faults: int, report: Callable[[int], None] | None) -> None:
    if faults & INVALID:
        raise ValueError("Weights included NaN, inf or were all zero.")
    if faults and report:
        report(faults)


class Search(NamedTuple):
    kernel: LineKernel
    keys: DType
    result: DType
    weighted: bool
    samples: bool  # the whole slice is at hand

    def run(self, program: _native.Program, arrays: tuple[Array, ...]) -> tuple[Array, int]:
        passes, found = self.answers(), None
        try:
            while True:
                found = passes.send(found)(program, arrays)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]

    def most_passes(self) -> int | None:
        """Without samples. It is None if they have no limit."""
        selection = len(self.digit_sizes(self.kernel if self.kernel.q else MEDIAN))
        if self.kernel.name == "clipping":
            sums = self.keys.itemsize // 4  # only doubles may need a second try
            clipping = Clipping(*self.kernel.options)
            rounds = int(clipping.rounds)
            if rounds < 0:
                return None
            return (rounds + 1) * (selection + sums) + rounds * bool(
                clipping.by_deviation
            ) * selection
        return selection * (1 + (self.kernel.name == "deviation"))

    def answers(self) -> Passes[tuple[Array, int]]:
        """And the faults."""
        faults, exact = 0, self.result.kind != "f"
        try:
            if self.kernel.name == "clipping":
                found = yield from self.clipped()
            elif self.kernel.name == "deviation":
                median = MEDIAN._replace(skipna=self.kernel.skipna)
                (middle,) = yield from self.select(Focus(), median)
                found = [(yield from self.deviation(None, middle))]
            else:
                picked = yield from self.select(Focus(), self.kernel)
                found = [self.between(neighbours) for neighbours in picked]
        except Unanswerable as reason:
            found, faults = [0 if exact else math.nan] * self.kernel.outputs, reason.args[0]
        with np.errstate(over="ignore"):
            return np.array(found, self.result), faults

    def between(self, neighbours: Neighbours) -> Any:
        low, _, fraction = neighbours
        if self.result.kind == "f":
            return _native.interpolate(self.keys, *neighbours)
        return _native.interpolate_dates(self.kernel, *neighbours) if fraction else low

    def select(self, focus: Focus, kernel: LineKernel) -> Passes[list[Neighbours]]:
        keys = np.dtype(np.uint64) if focus.middle and self.keys.kind != "f" else self.keys
        found = None
        if self.samples and not self.weighted:
            found = yield partial(select_by_sample, focus=focus, kernel=kernel, keys=keys)
        count, nans, picked = found or (yield from self.select_by_digits(focus, kernel, keys))
        if nans and not kernel.skipna:
            raise Unanswerable(0)
        if not picked:
            raise Unanswerable(INVALID if count else EMPTY)
        return list(picked)

    def digit_sizes(self, kernel: LineKernel) -> list[int]:
        """In bits, from the top of a key down. The counts of a pass take at most 4 MB."""
        bits, rest = (
            min(max(18 - (len(kernel.q) - 1).bit_length(), 1), 16),
            self.keys.itemsize * 8 - 16,
        )
        return [16, *(min(bits, left) for left in range(rest, 0, -bits))]

    def select_by_digits(
        self, focus: Focus, kernel: LineKernel, keys: DType
    ) -> Passes[tuple[int, int, list[Neighbours]]]:
        """A goal is a rank, or a share of the weight. Each pass finds some more of its digits."""
        shift, total, fractions = 8 * keys.itemsize, 0.0, []
        goals: dict[float, tuple[int, float]] = {}  # its digits so far, and what lies below those
        for bits in self.digit_sizes(kernel):
            shift -= bits
            prefixes = sorted({prefix for prefix, _ in goals.values()} or {0})
            count, nans, counts = yield partial(
                _native.count_digits, focus=focus, prefixes=prefixes, shift=shift, bits=bits
            )
            if not goals:
                total = counts.sum()
                if not 0 < total < math.inf or (nans and not kernel.skipna):
                    return count, nans, []
                fractions = [(q, q, 0.0) for q in kernel.q]
                if not self.weighted:
                    fractions = [*_native.positions(kernel, count)]
                goals = {goal: (0, 0.0) for *pair, _ in fractions for goal in pair}
            rows = dict(zip(prefixes, counts, strict=True))
            for goal, (prefix, below) in goals.items():
                (digits,) = rows[prefix].nonzero()
                reached = below + rows[prefix][digits].cumsum()
                short = reached / total < goal if self.weighted else reached <= goal
                at = short[:-1].sum()
                goals[goal] = prefix << bits | int(digits[at]), reached[at - 1] if at else below
        values = {goal: _native.from_digits(keys, digits) for goal, (digits, _) in goals.items()}
        return count, nans, [(values[low], values[high], part) for low, high, part in fractions]

    def deviation(self, bounds: tuple[float, float] | None, middle: Neighbours) -> Passes[float]:
        """As median_deviation in pyx/kernels/order/robust.pxd."""
        low, high, _ = middle
        if not (math.isfinite(low) and math.isfinite(high)):
            return math.nan
        (found,) = yield from self.select(Focus(bounds, (low, high)), MEDIAN._replace(skipna=True))
        if self.keys.kind != "f":
            return float((found[0] + found[1] + high - low) / 2)
        half = _native.interpolate(self.keys, -low, high, 0.5)
        return _native.interpolate(self.keys, *found) + half

    def clipped(self) -> Passes[list[float]]:
        """As clip in pyx/kernels/order/robust.pxd."""
        how, rounds, before = Clipping(*self.kernel.options), 0, 0
        bounds = newest = FINITE
        last = False
        while True:
            (middle,) = yield from self.select(Focus(bounds), MEDIAN._replace(skipna=True))
            median = _native.interpolate(self.keys, *middle)
            count, mean, spread = yield from self.moments(bounds, median)
            last |= count == before
            if last and how.readmits and bounds != newest:
                bounds = newest
            elif last:
                ratio = count / (count - how.ddof) if count > how.ddof else math.nan
                return [mean, median, spread * math.sqrt(ratio)]
            else:
                if how.by_deviation:
                    spread = NORMAL_STD * (yield from self.deviation(bounds, middle))
                center = mean if how.about_mean else median
                newest = within(FINITE, center - spread * how.lower, center + spread * how.upper)
                before, rounds = count, rounds + 1
                last = rounds == how.rounds
                bounds = newest if last and how.readmits else within(bounds, *newest)

    def moments(
        self, bounds: tuple[float, float], median: float
    ) -> Passes[tuple[int, float, float]]:
        """The count, the mean and the std."""
        add, scale = partial(_native.add_powers, focus=Focus(bounds), pivot=median), 1.0
        count, _, sums = yield partial(add, scale=scale)
        if self.keys.itemsize == 8 and not 2.0**-900 < sums[1] < math.inf:
            scale = 2.0**600 if sums[1] < 1 else 2.0**-600
            count, _, sums = yield partial(add, scale=scale)
        first, second = sums.tolist()
        shift, down = first / count, min(scale, 1)
        mean = (median * down + shift * (down / scale)) / down
        return count, mean, math.sqrt((second - first * shift) / count) / scale


def within(bounds: tuple[float, float], low: float, high: float) -> tuple[float, float]:
    return max(bounds[0], low), min(bounds[1], high)
