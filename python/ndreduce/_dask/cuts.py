"""How to cut an array anew: along each axis, which parts of its chunks make each new block."""

import itertools
import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import dask
from dask.utils import parse_bytes

from .._core.dtypes import Array
from .._core.lazy import UNKNOWN_CHUNKS
from .graphs import Chunks

WHOLE = slice(None)


class Excerpt(NamedTuple):
    """Some places in one chunk, along one axis."""

    chunk: int
    places: slice | Array
    length: int


Cut = list[list[Excerpt]]  # the parts of each new block
Cuts = Mapping[int, Cut]  # by axis. The other axes keep their chunks


def lengths_in(cut: Cut) -> tuple[int, ...]:
    return tuple(sum(part.length for part in block) for block in cut)


def chunks_after(cuts: Cuts, chunks: Chunks) -> Chunks:
    return tuple(lengths_in(cuts[i]) if i in cuts else own for i, own in enumerate(chunks))


def uncut(lengths: Sequence[int]) -> Cut:
    return [[Excerpt(i, WHOLE, length)] for i, length in enumerate(lengths)]


def changes_nothing(cut: Cut, lengths: Sequence[int]) -> bool:
    kept = [[(part.chunk, part.length) for part in block] for block in cut]
    return kept == [[each] for each in enumerate(lengths)]


def cut_into(old: Sequence[int], new: Sequence[int]) -> Cut:
    """A block with no values has an empty part, which gives it its shape."""
    edges, cut = [0, *itertools.accumulate(old)], []
    for start, stop in itertools.pairwise([0, *itertools.accumulate(new)]):
        parts = []
        while start < stop:
            chunk = bisect_right(edges, start) - 1
            first, length = start - edges[chunk], min(stop, edges[chunk + 1]) - start
            parts.append(Excerpt(chunk, slice(first, first + length), length))
            start += length
        cut.append(parts or [Excerpt(0, slice(0), 0)])
    return cut


def cuts_into(old: Chunks, new: Chunks) -> Cuts:
    """An axis of unknown sizes must stay as it is."""
    changed = (i for i, own in enumerate(old) if not math.isnan(sum(own)) and own != new[i])
    return {i: cut_into(old[i], new[i]) for i in changed}


def in_one_block(array: Any, axes: Sequence[int]) -> Cuts:
    """It has each of the axes, even one that is whole already, so that none is `subdivided`."""
    divided = [i for i in axes if array.numblocks[i] > 1]
    if divided and math.isnan(array.size):
        raise ValueError(UNKNOWN_CHUNKS)
    cuts = {i: uncut(array.chunks[i]) for i in axes}
    return cuts | {i: cut_into(array.chunks[i], [array.shape[i]]) for i in divided}


def largest(chunks: Chunks) -> Any:
    """The number of values in the largest chunk."""
    return math.prod(map(max, chunks))


def ordinary_size(array: Any) -> Any:
    """The number of values in a chunk of Dask's `array.chunk-size`, or in its own if larger."""
    usual = parse_bytes(dask.config.get("array.chunk-size")) // array.dtype.itemsize
    return max(usual, largest(array.chunks), 1)


def batched(cuts: Cuts, chunks: Chunks, size: int) -> Cuts:
    """The same parts in the same order, in blocks of at most so many values, or of one part."""
    lengths, batches = [*map(max, chunks)], {}
    for axis in sorted(cuts, reverse=True):
        longest = size // max(math.prod(lengths[:axis] + lengths[axis + 1 :]), 1)
        batches[axis] = [batch for block in cuts[axis] for batch in batches_of(block, longest)]
        lengths[axis] = max(lengths_in(batches[axis]))
    return batches


def batches_of(parts: list[Excerpt], longest: int) -> Cut:
    """Runs of the parts, each of which is no longer or has just one."""
    batches: Cut = []
    length = math.inf
    for part in parts:
        if (length := length + part.length) > longest:
            batches.append([])
            length = part.length
        batches[-1].append(part)
    return batches


def subdivided(cuts: Cuts, chunks: Chunks, size: int) -> Cuts:
    """With cuts along the other axes too, the outer ones first, so that no block has more values.

    Those divide the chunks, and never join them.
    """
    after, cuts = [*chunks_after(cuts, chunks)], dict(cuts)
    for axis, lengths in enumerate(chunks):
        if axis not in cuts and (values := largest(tuple(after))) > size:
            after[axis] = divided(lengths, max(size * max(lengths) // values, 1))
            cuts[axis] = cut_into(lengths, after[axis])
    return cuts


def divided(lengths: Sequence[int], longest: int) -> tuple[int, ...]:
    """Each in as few nearly equal pieces as are short enough."""
    counts = (-(-length // longest) or 1 for length in lengths)
    return tuple((x + i) // n for x, n in zip(lengths, counts, strict=True) for i in range(n))
