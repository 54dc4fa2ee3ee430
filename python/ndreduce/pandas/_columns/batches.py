"""Which columns are read together, and what puts their results back in order."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ..._core.dtypes import Array
from ..._operands.containers.frames import LONG, zone_of
from .blocks import Block, ascends, block_of, whole
from .selection import require_values
from .storage import Data, Held, Placed, held

MOST_JOINED = 2**21  # values, that are copied into one block


class Batch(NamedTuple):
    """Columns of one dtype, of which the same is wanted."""

    places: Array  # among all the columns
    arrays: list[Held]
    wanted: Any

    @property
    def dtype(self) -> Any:
        return self.arrays[0].dtype

    def block(self, data: Data) -> Block:
        return block_of(data, self.places, self.arrays)


def blocks_along(data: Data, axis: int | None = 0) -> tuple[Iterator[Block], Array | None]:
    """Down the rows, the block of each batch. Else all the columns together.

    With them comes what puts their columns in order, as from `order_of`.
    """
    if data.ndim == 1 or axis != 0:
        return iter([whole(data)]), None
    require_values(data)
    if len(arrays := held(data)) == 1:
        ((places, array),) = arrays
        return iter([block_of(data, places, [array])]), order_of([places])
    found = batches(data)
    return (batch.block(data) for batch in found), order_of([batch.places for batch in found])


def batches(data: Data, wanted: Sequence[Hashable] | None = None) -> list[Batch]:
    """Of the columns of which anything is wanted, which by default is all.

    A large array of pandas' is read where it lies. Small ones are joined, since a call for each
    would cost more than the copy, unless they have time zones, which differ even in equal dtypes.
    """
    return batched([*alike(held(data), wanted)], len(data.index))


def batched(pieces: Sequence[tuple[Placed, Any]], rows: int) -> list[Batch]:
    """Likewise for some of pandas' arrays, each with what is wanted of it."""
    if len(pieces) == 1:
        return [Batch(places, [array], own) for (places, array), own in pieces]
    found, small = [], defaultdict(list)
    for (places, array), own in pieces:
        if len(places) * rows >= LONG or zone_of(array.dtype) is not None:
            found.append(Batch(places, [array], own))
        else:
            small[array.dtype, own].append((places, array))
    for (_, own), every in small.items():
        if len(every) == 1:
            found.append(Batch(every[0][0], [every[0][1]], own))
            continue
        step = MOST_JOINED // (max(rows, 1) * max(len(places) for places, _ in every))
        for start in range(0, len(every), step):
            all_places, arrays = zip(*every[start : start + step], strict=True)
            found.append(Batch(np.concatenate(all_places), [*arrays], own))
    return sorted(found, key=lambda batch: batch.places[0])


def alike(arrays: list[Placed], wanted: Sequence[Hashable] | None) -> Iterator[tuple[Placed, Any]]:
    """The arrays, cut where what is wanted changes, and each with what is wanted of it."""
    if wanted is None or wanted.count(wanted[0]) == len(wanted):  # however wide they are
        own = wanted is None or wanted[0]
        yield from ((placed, own) for placed in arrays if own)
        return
    for places, array in arrays:
        stop = 0
        for own, run in groupby(wanted[place] for place in places.tolist()):
            start, stop = stop, stop + len([*run])
            if own:
                yield (places[start:stop], array[start:stop] if array.ndim == 2 else array), own


def frame_at(data: Data, places: Array) -> Data:
    if data.ndim == 1:
        return data.to_frame()
    if not (places[-1] - places[0] == len(places) - 1 and ascends(places)):
        return data.iloc[:, places]
    return data if len(places) == data.shape[1] else data.iloc[:, places[0] : places[-1] + 1]


def order_of(places: Sequence[Array]) -> Array | None:
    """What sorts them all, or None if they are sorted."""
    together = places[0] if len(places) == 1 else np.concatenate(places)
    return None if ascends(together) else together.argsort(kind="stable")
