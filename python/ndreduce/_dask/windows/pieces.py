"""What the windows of each chunk need along their axis: some values, and the bounds among those."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core.domains import Bounds
from ..._core.dtypes import Array
from ..cuts import WHOLE
from ..graphs import Index

# On average. Beyond either, chunks are joined, so that the cost stays proportional to the length.
MOST_SOURCES = 16  # for each chunk
MOST_BORROWED = 4  # for each value

Loan = tuple[int, slice | Array]  # the number of a chunk, and some places in it


class Piece(NamedTuple):
    """The values of some sources in turn. Only the windows of the chunk's own are complete."""

    sources: list[Loan]
    own: slice
    borrowed: int  # how many other values there are
    bounds: Bounds


def pieces_of(bounds: Bounds, sizes: Index) -> list[Piece]:
    """One for each chunk. If the windows reach far, one for each run of chunks, or one for all."""
    edges, length = np.cumsum([0, *sizes]), sum(sizes)
    cut: Callable[[Array, int], Piece] = partial(stretch, bounds)
    if bounds.places is not None and len(sizes) > 1:
        rows = np.full(length, -1)
        rows[bounds.places] = np.arange(len(bounds.places))
        cut = partial(selection, bounds, bounds.places, rows)
    while (count := len(edges) - 1) > 1:
        pieces, sources, borrowed = [], 0, 0
        for number in reversed(range(count)):  # expanding windows reach furthest at the end
            pieces.append(piece := cut(edges, number))
            sources, borrowed = sources + len(piece.sources), borrowed + piece.borrowed
            if 2 * piece.borrowed >= length:
                edges = edges[[0, -1]]
                break
            if sources > MOST_SOURCES * count or borrowed > MOST_BORROWED * length:
                edges = np.append(edges[:-1:2], length)
                break
        else:
            return pieces[::-1]
    return [Piece([(0, WHOLE)], slice(0, length), 0, bounds)]


def stretch(bounds: Bounds, edges: Array, number: int) -> Piece:
    """Without groups, a chunk borrows the values next to it."""
    first, last = low, high = edges[number : number + 2].tolist()
    if first < last:
        low = max(first - int(at(bounds.before, first)), 0)
        high = min(last + max(int(at(bounds.after, last - 1)), 0), int(edges[-1]))
    touched = range(edges.searchsorted(low, "right") - 1, edges.searchsorted(high))
    sources: list[Loan] = [
        (i, WHOLE if i == number else slice(max(low - edges[i], 0), high - edges[i]))
        for i in (touched if first < last else [number])
    ]
    before, after = at(bounds.before, slice(low, high)), at(bounds.after, slice(low, high))
    if not isinstance(after, int):  # a borrowed row's window may end before the piece begins
        after = np.maximum(after, ~np.arange(high - low, dtype=np.int32))
    within = Bounds(before, after, high - low, reach=bounds.reach)
    return Piece(sources, slice(first - low, last - low), first - low + high - last, within)


def selection(bounds: Bounds, places: Array, rows_at: Array, edges: Array, number: int) -> Piece:
    """With groups, it borrows members from anywhere. `rows_at` is -1 at a place in no group."""
    first, last = edges[number : number + 2].tolist()
    strays = np.flatnonzero(rows_at[first:last] < 0)
    own = np.sort(rows_at[first:last])[len(strays) :]
    rows = covered(own - at(bounds.before, own), own + 1 + np.maximum(at(bounds.after, own), 0))

    local = places[rows] - first
    away = np.flatnonzero((local < 0) | (local >= last - first))
    away = away[local[away].argsort()]
    borrowed = local[away] + first
    local[away] = np.arange(len(away)) + (last - first)
    numbers, starts = np.unique(edges.searchsorted(borrowed, "right") - 1, return_index=True)
    sources: list[Loan] = [(number, WHOLE)]
    for i, part in zip(numbers.tolist(), np.split(borrowed, starts)[1:], strict=True):
        sources.append((i, part - edges[i]))

    before, after, index = bounds.before, bounds.after, np.arange(len(rows))
    if not isinstance(before, int):
        before = (index - rows.searchsorted(rows - before[rows])).astype(np.int32)
    if not isinstance(after, int):
        after = (rows.searchsorted(rows + 1 + after[rows]) - 1 - index).astype(np.int32)
    within = Bounds(before, after, last - first + len(borrowed), local, strays, bounds.reach)
    return Piece(sources, slice(0, last - first), len(borrowed), within)


def at(side: int | Array, rows: Any) -> Any:
    return side if isinstance(side, int) else side[rows]


def covered(starts: Array, stops: Array) -> Array:
    """The numbers that are in any of some ranges, neither of whose ends ever moves back."""
    counts = stops - np.maximum(starts, np.append(0, stops)[:-1])
    shifts: Array = np.repeat(stops - counts.cumsum(), counts)
    return shifts + np.arange(len(shifts))
