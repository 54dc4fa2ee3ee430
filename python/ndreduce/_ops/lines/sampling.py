"""The values of some ranks in a long slice, most often in one read (Floyd and Rivest's method).

A random sample says between which values each rank should lie. One pass counts what is below each
such bracket, and keeps the little that is inside. The answers don't depend on the sample.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from ... import _native
from ..._core.dtypes import Array, DType, nearest
from ..._core.line import LineKernel

MARGIN = 3.5  # in standard errors: one bracket in 2,000 misses
MOST_BRACKETS = 8
MOST_SHARE, MOST_BYTES = 0.03, 2**24  # of the slice, that brackets may keep: the larger counts

Bracket = tuple[Any, Any, int]  # its ends, and how many values it can keep
Neighbours = tuple[Any, Any, float]  # two values, and the fraction of the way between them


def select_by_sample(
    program: _native.Program, arrays: tuple[Array, ...], focus: Any, kernel: LineKernel, keys: DType
) -> tuple[int, int, list[Neighbours]] | None:
    """The numbers of values and of NaNs, and each quantile's neighbours; None if this failed."""
    brackets = brackets_for(program, arrays, focus, kernel.q, keys)
    room = sum(capacity for *_, capacity in brackets) * keys.itemsize
    if len(brackets) > MOST_BRACKETS or room > max(MOST_SHARE * arrays[0].nbytes, MOST_BYTES):
        return None
    count, nans, sifted = _native.sift(program, arrays, focus, brackets)
    if count == 0 or (nans and not kernel.skipna):
        return count, nans, []
    positions = _native.positions(kernel, count)
    ranks = {rank for low, high, _ in positions for rank in (low, high)}
    values: dict[int, Any] = {}
    for bracket, (counts, inside) in zip(brackets, sifted, strict=True):
        values |= values_in(bracket, counts, inside, ranks)
    if values.keys() != ranks:
        return None
    return count, nans, [(values[low], values[high], part) for low, high, part in positions]


def brackets_for(
    program: _native.Program, arrays: tuple[Array, ...], focus: Any, q: Iterable[float], keys: DType
) -> list[Bracket]:
    length = arrays[0].size
    size = math.ceil(length ** (2 / 3) / 2)
    index = np.unravel_index(np.random.default_rng().integers(length, size=size), arrays[0].shape)
    sample = tuple(array[index][None] for array in arrays)
    count, values_at = ranked(program, sample, focus, keys)

    spans: list[list[int]] = []
    for share in q:
        margin = MARGIN * math.sqrt(count * share * (1 - share)) + 8
        low, high = math.floor(share * count - margin), math.ceil(share * count + margin)
        if spans and low <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], high)
        else:
            spans.append([low, high])
    values = values_at(rank for span in spans for rank in span)
    return [
        (
            values.get(low, nearest(-math.inf, keys)),
            values.get(high, nearest(math.inf, keys)),
            int((high - low + MARGIN * math.sqrt(high - low)) * length / size),
        )
        for low, high in spans
    ]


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
