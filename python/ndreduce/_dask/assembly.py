"""Tasks that assemble their own blocks from parts of chunks, so a new cut costs no more tasks."""

import itertools
import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from .._core.dtypes import Array, DType, for_loading, native
from .chunks import as_declared
from .cuts import (
    WHOLE,
    Cuts,
    batched,
    changes_nothing,
    chunks_after,
    in_one_block,
    ordinary_size,
    uncut,
)
from .graphs import Graph, Index, from_graph, name_for, name_in_keys

Places = Sequence[Sequence[slice | Array]]  # along each axis, those of each part


def assembling(
    task_at: Callable[[Index], Callable[..., Any]], arrays: Sequence[Any], cuts: Cuts
) -> Graph:
    """For each new block, a task that is given that block of each array.

    The others are chunked like the first, or broadcast against it.
    """
    cut = [cuts.get(i) or uncut(lengths) for i, lengths in enumerate(arrays[0].chunks)]
    sources = [[tuple(part.chunk for part in block) for block in each] for each in cut]
    places = [[[part.places for part in block] for block in each] for each in cut]
    layouts = [
        (name_in_keys(each), [each.chunks[i] == (1,) != x for i, x in enumerate(arrays[0].chunks)])
        for each in arrays
    ]
    dtypes, tasks = [for_loading(each.dtype) for each in arrays], Graph()

    @cache  # all the blocks that divide the same chunks share one list
    def keys_of(name: str, *numbers: Index) -> list[Any]:
        return [*itertools.product([name], *numbers)]

    for index in np.ndindex(*map(len, cut)):
        keys, parts = [], []
        for name, spread in layouts:
            axes = [*enumerate(zip(index, spread, strict=True))]
            keys.append(keys_of(name, *((0,) if one else sources[i][n] for i, (n, one) in axes)))
            parts.append([[WHOLE] if one else places[i][n] for i, (n, one) in axes])
        tasks[index] = partial(run_on_parts, task_at(index), dtypes, parts), *keys
    return tasks


def run_on_parts(
    task: Callable[..., Any], dtypes: list[DType], places: Sequence[Places], *chunks: list[Any]
) -> Any:
    return task(*map(assemble, dtypes, places, chunks))


def assemble(dtype: DType, places: Places, chunks: list[Any]) -> Array:
    """One part stays where it is, unless it would keep a much larger chunk alive."""
    pairs = zip(chunks, itertools.product(*places), strict=True)
    parts = [as_declared(np.asanyarray(chunk)[(*index, ...)], dtype) for chunk, index in pairs]
    if len(parts) > 1:
        return np.block(nested(iter(parts), [*map(len, places)]))
    return parts[0].copy() if 2 * parts[0].size < np.size(chunks[0]) else parts[0]


def nested(items: Iterator[Any], counts: list[int]) -> Any:
    return [nested(items, counts[1:]) for _ in range(counts[0])] if counts else next(items)


def assembled(arrays: Sequence[Any], cuts: Cuts) -> list[Any]:
    """Arrays of the new blocks. They are as for `assembling`."""
    chunks, results = arrays[0].chunks, []
    cuts = {i: cut for i, cut in cuts.items() if not changes_nothing(cut, chunks[i])}
    for array in arrays:
        if own := {i: cut for i, cut in cuts.items() if array.chunks[i] == chunks[i]}:
            name = name_for("assemble", array, pickle.dumps(own))  # which is hashed far sooner
            tasks = assembling(lambda _: np.asarray, [array], own)
            after = chunks_after(own, array.chunks)
            array = from_graph(name, after, native(array.dtype), tasks, {}, [array])
        results.append(array)
    return results


def joined(arrays: Sequence[Any], axes: Sequence[int], size: int) -> list[Any]:
    """With neighbouring chunks along some axes joined, up to so many values or an ordinary size."""
    values = arrays[0]
    if math.isnan(values.size):
        return [*arrays]
    cuts = batched(in_one_block(values, axes), values.chunks, min(size, ordinary_size(values)))
    return assembled(arrays, cuts)
