"""The groups are cut into spans, each a chunk of the result.

A span waits only for the chunks that touch it, so the months of a long record are finished one
after another.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.array.core import slices_from_chunks

from ..._core.domains import Groups
from ..._core.dtypes import Array
from ..._core.lazy import is_lazy
from ..._core.operand import Operand
from ..._ops.groups.keys import renumbered
from ..chunks import chunked, chunked_like
from ..cuts import Cut, Excerpt
from ..graphs import Index

MOST_READS = 2  # of a chunk, on average: one for each span that it touches


class Span(NamedTuple):
    groups: range
    blocks: list[Index]  # along the grouped axes: those that touch it, or else one for its shape


class Spanned(NamedTuple):
    arrays: list[Any]  # of the operand, in matching chunks
    codes: Any  # with an axis for each of the values', of length 1 where they do not vary
    axes: Index  # the grouped ones, ascending
    spans: list[Span]

    @classmethod
    def of(cls, arrays: list[Any], codes: Any, axes: Index, size: int) -> "Spanned":
        return cls(arrays, codes, axes, spans_of(codes, size, arrays[0].chunks, axes))

    @property
    def with_codes(self) -> list[Any]:
        return [*self.arrays, chunked_like(self.codes, self.arrays[0].chunks)]

    @property
    def lengths(self) -> Index:
        """The chunks of the axis of groups in a result."""
        return tuple(len(span.groups) for span in self.spans)

    @property
    def along(self) -> int | None:
        """The axis along which the codes vary, if they are known and there is just one."""
        varying = [i for i in self.axes if self.codes.shape[i] != 1]
        return None if is_lazy(self.codes) or len(varying) != 1 else varying[0]

    def members(self, axis: int) -> Cut:
        """For each span, the places of its members along that axis."""
        own, cut = self.codes_by_chunk(axis), []
        for groups, blocks in self.spans:
            numbers = dict.fromkeys(block[self.axes.index(axis)] for block in blocks)
            cut.append([part_of(groups, i, own[i]) for i in numbers])
        return cut

    def codes_in(self, axis: int, cut: Cut) -> list[Array]:
        """For each new block along that axis, laid as `codes` are."""
        own, shape = self.codes_by_chunk(axis), [*self.codes.shape]
        shape[axis] = -1
        parts = ([own[part.chunk][part.places] for part in block] for block in cut)
        return [np.concatenate(each).reshape(shape) for each in parts]

    def codes_by_chunk(self, axis: int) -> list[Array]:
        return np.split(self.codes.reshape(-1), np.cumsum(self.arrays[0].chunks[axis])[:-1])


def spanned(operand: Operand, groups: Groups) -> Spanned:
    codes, axes = groups.ascending()
    arrays = chunked(operand, led_by_codes(operand.values, codes, axes))
    if not is_lazy(codes):  # they may be a broadcast view as large as the values
        codes = codes[tuple(slice(None if step else 1) for step in codes.strides)]
    laid = codes[tuple(slice(None) if i in axes else None for i in range(arrays[0].ndim))]
    return Spanned.of(arrays, laid, axes, groups.partition.size)


def led_by_codes(values: Any, codes: Any, axes: Index) -> Any:
    """The values as a Dask array. If they are not one yet, they take any chunks of the codes."""
    if not is_lazy(values) and is_lazy(codes):
        along = dict(zip(axes, codes.chunks, strict=True))
        return da.from_array(values, tuple(along.get(i, "auto") for i in range(values.ndim)))
    return da.asarray(values)


def spans_of(codes: Any, size: int, chunks: Sequence[Index], axes: Index) -> list[Span]:
    """They are as short as they can be without reading the chunks too often."""
    blocks = [*np.ndindex(*(len(chunks[i]) for i in axes))]
    if is_lazy(codes) or not size:
        return [Span(range(size), blocks)]
    own = tuple(chunks[i] if codes.shape[i] != 1 else (1,) for i in range(codes.ndim))
    touched = [renumbered(codes[part], 0, size)[0] for part in slices_from_chunks(own)]
    for starts in choices_of_starts([each for each in touched if each.size]):
        reads = [np.unique(starts.searchsorted(each, "right") - 1) for each in touched]
        if sum(map(len, reads)) <= MOST_READS * len(touched):
            break
    numbers = np.arange(len(touched)).reshape([len(own[i]) for i in axes])
    readers: list[list[Index]] = [[] for _ in starts]
    every = np.broadcast_to(numbers, [len(chunks[i]) for i in axes])
    for block, number in zip(blocks, every.flat, strict=True):
        for span in reads[number]:
            readers[span].append(block)
    ranges = itertools.starmap(range, itertools.pairwise([*starts.tolist(), size]))
    return [Span(span, each or blocks[:1]) for span, each in zip(ranges, readers, strict=True)]


def choices_of_starts(touched: list[Array]) -> Iterator[Array]:
    """Fewer and fewer. With the first group of each chunk, contiguous groups read it twice."""
    firsts = np.unique([0, *(each[0] for each in touched)])
    yield np.unique([*firsts, *(each[-1] for each in touched)])
    for halvings in itertools.count():
        yield firsts[:: 2**halvings]


def part_of(groups: range, chunk: int, codes: Array) -> Excerpt:
    places = np.flatnonzero((groups.start <= codes) & (codes < groups.stop))
    first, count = int(places[0]) if len(places) else 0, len(places)
    is_stretch = not count or places[-1] - first < count
    return Excerpt(chunk, slice(first, first + count) if is_stretch else places, count)


def codes_along(axes: Index, block: Array, shape: Index) -> Array:
    """From a block of `Spanned.codes`, one code for each place along the grouped axes."""
    own = block.reshape([block.shape[i] for i in axes])
    return np.broadcast_to(own, [shape[i] for i in axes])
