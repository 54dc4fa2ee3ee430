"""The values of some ranks in a long slice, most often in one read (Floyd and Rivest's method).

A random sample says between which values each rank should lie. One pass counts what is below each
such bracket, and keeps the little that is inside. The brackets of many ranks would keep too much,
so they take turns, in several passes. The answers don't depend on the sample.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ... import _native
from ..._core.dtypes import Array, DType, nearest
from ..._core.line import LineKernel

MARGIN = 3.5  # in standard errors: one bracket in 2,000 misses
SLACK = 5  # likewise, of the number of values that a bracket keeps
MOST_BRACKETS = 8  # in one pass
MOST_SHARE, MOST_BYTES = 0.03, 2**24  # of the slice, that a pass may keep: the larger counts
MOST_PASSES = 50  # which take about as long as counting digits does

Bracket = tuple[Any, Any, int]  # its ends, and how many values it can keep
Neighbours = tuple[Any, Any, float]  # two values, and the fraction of the way between them


def select_by_sample(
    program: _native.Program, arrays: tuple[Array, ...], focus: Any, kernel: LineKernel, keys: DType
) -> tuple[int, int, list[Neighbours]] | None:
    """The numbers of values and of NaNs, and each quantile's neighbours; None if this failed."""
    room = int(max(MOST_SHARE * arrays[0].nbytes, MOST_BYTES)) // keys.itemsize
    turns = in_turns(brackets_for(program, arrays, focus, kernel.q, keys, room // 4), room)
    if len(turns) > MOST_PASSES:
        return None
    values: dict[int, Any] = {}
    for brackets in turns:
        count, nans, sifted = _native.sift(program, arrays, focus, brackets)
        if count == 0 or (nans and not kernel.skipna):
            return count, nans, []
        if brackets is turns[0]:
            positions = _native.positions(kernel, count)
            ranks = sorted({rank for low, high, _ in positions for rank in (low, high)})
        for bracket in brackets:
            counts, inside = sifted.pop(0)  # so that its memory is free before the next pass
            near = ranks[bisect_left(ranks, counts[0]) : bisect_left(ranks, sum(counts))]
            values |= values_in(bracket, counts, inside, near)
    if len(values) < len(ranks):
        return None
    return count, nans, [(values[low], values[high], part) for low, high, part in positions]


def brackets_for(
    program: _native.Program,
    arrays: tuple[Array, ...],
    focus: Any,
    q: Iterable[float],
    keys: DType,
    widest: int,
) -> list[Bracket]:
    """Each is expected to hold at most `widest` values."""
    length = arrays[0].size
    size = math.ceil(length ** (2 / 3) / 2)
    index = np.unravel_index(np.random.default_rng().integers(length, size=size), arrays[0].shape)
    sample = tuple(array[index][None] for array in arrays)
    count, values_at = ranked(program, sample, focus, keys)
    step = math.ceil(widest * size / length)
    spans = [
        piece
        for low, high in spans_around(q, count)
        for piece in pairwise([*range(low, high, step), high])
    ]
    values = values_at(rank for span in spans for rank in span)
    least, most = nearest(-math.inf, keys), nearest(math.inf, keys)
    return [
        (
            values.get(low, least),
            values.get(high, most),
            int((high - low + SLACK * (math.sqrt(high - low) + 1)) * length / size),
        )
        for low, high in spans
    ]


def spans_around(q: Iterable[float], count: int) -> list[list[int]]:
    """Of ranks in a sample, apart from each other. -1 and `count` are beyond its ends."""
    spans: list[list[int]] = []
    for share in q:
        margin = MARGIN * math.sqrt(count * share * (1 - share)) + 8
        low = max(math.floor(share * count - margin), -1)
        high = min(math.ceil(share * count + margin), count)
        if spans and low <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], high)
        else:
            spans.append([low, high])
    return spans


def in_turns(brackets: list[Bracket], room: int) -> list[list[Bracket]]:
    """Those of each pass, which keep at most `room` values."""
    turns: list[list[Bracket]] = []
    for bracket in brackets:
        together = [*turns[-1], bracket] if turns else []
        if 0 < len(together) <= MOST_BRACKETS and sum(size for *_, size in together) <= room:
            turns[-1] = together
        else:
            turns.append([bracket])
    return turns


def ranked(
    program: _native.Program, arrays: tuple[Array, ...], focus: Any, keys: DType
) -> tuple[int, Callable[[Iterable[int]], dict[int, Any]]]:
    """The number of values, which are copied, and what gives those of any ranks that there are."""
    everything = nearest(-math.inf, keys), nearest(math.inf, keys), arrays[0].size
    count, _, ((counts, inside),) = _native.sift(program, arrays, focus, [everything])
    return count, partial(values_in, everything, counts, inside)


def values_in(
    bracket: Bracket, counts: list[int], inside: Array | None, ranks: Iterable[int]
) -> dict[int, Any]:
    """Of those ranks that a sifted bracket knows."""
    below, start, stop, end = accumulate(counts)
    covered = sorted({rank for rank in ranks if below <= rank < end})
    values = {rank: bracket[rank >= stop] for rank in covered if not start <= rank < stop}
    inner = [rank for rank in covered if start <= rank < stop]
    if inner and inside is not None:
        found = _native.select(inside, [rank - start for rank in inner])
        values.update(zip(inner, found, strict=True))
    return values
