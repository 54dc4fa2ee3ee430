"""Which columns are read together, and what puts their results back in order."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np

from .._core.dtypes import Array
from .._core.faults import NoKernel
from .._operands.containers.frames import LONG, blocks_of_dtype, shares_a_block
from ._columns import Block, Data, checked_block, dtypes_of, require_kernel, require_values, whole

FEW_RUNS = 8  # of adjacent columns. With more, a call for each costs more than a copy
MANY = 32  # columns


class Batch(NamedTuple):
    """Columns of one dtype, of which the same is wanted."""

    places: Array  # among all the columns, ascending
    dtype: Any
    wanted: Any

    def blocks(self, data: Data) -> Iterator[Block]:
        if data.ndim == 1 or len(self.places) == 1:  # a Series is quicker
            yield whole(data if data.ndim == 1 else data.iloc[:, self.places[0]])
            return
        require_kernel(self.dtype)
        for values in blocks_of_dtype(frame_at(data, self.places), self.dtype):
            yield checked_block(values, [self.dtype])


def blocks_along(data: Data, axis: int | None = 0) -> tuple[Iterator[Block], Array | None]:
    """Down the rows, the blocks of each batch. Else all the columns together.

    With them comes what puts their columns in order, as from `order_of`.
    """
    if data.ndim == 1 or axis != 0:
        return iter([whole(data)]), None
    require_values(data)
    found = [*batches(data, [True] * data.shape[1])]
    blocks = (block for batch in found for block in batch.blocks(data))
    return blocks, order_of([batch.places for batch in found])


def require_bulk(data: Data, rows: int = 2**14) -> None:
    """Columns of pandas' own dtypes are read one by one, which only so many rows repay."""
    if data.ndim == 2 and data.shape[1] >= MANY and len(data) < rows:
        sample = data.dtypes.iloc[:: data.shape[1] // MANY | 1]
        if np.mean([not isinstance(dtype, np.dtype) for dtype in sample]) > 1 / 4:
            raise NoKernel("pandas is quicker for many short columns of its own dtypes")


def batches(data: Data, wanted: Sequence[Hashable]) -> Iterator[Batch]:
    """Of the columns of which anything is wanted."""
    for (dtype, own), places in alike(dtypes_of(data), wanted, len(data) < LONG):
        if own and shares_a_block(dtype):
            yield Batch(places, dtype, own)
        elif own:
            yield from (Batch(place, dtype, own) for place in places[:, None])


def alike(
    dtypes: list[Any], wanted: Sequence[Hashable], are_short: bool
) -> list[tuple[Any, Array]]:
    """The places of each dtype and want: adjacent ones, unless they are many and short."""
    if dtypes.count(dtypes[0]) == wanted.count(wanted[0]) == len(dtypes):  # however wide it is
        return [((dtypes[0], wanted[0]), np.arange(len(dtypes)))]
    keys = [*zip(dtypes, wanted, strict=True)]
    runs = ((key, [*run]) for key, run in groupby(range(len(keys)), keys.__getitem__))
    found = [*islice(runs, FEW_RUNS + 1 if are_short else None)]
    if are_short and len(found) > FEW_RUNS:
        gathered = defaultdict(list)
        for place, key in enumerate(keys):
            gathered[key].append(place)
        found = [*gathered.items()]
    return [(key, np.array(places)) for key, places in found]


def frame_at(data: Data, places: Array) -> Data:
    if data.ndim == 1:
        return data.to_frame()
    if len(places) == data.shape[1]:
        return data
    adjacent = places[-1] - places[0] < len(places)
    return data.iloc[:, slice(places[0], places[-1] + 1) if adjacent else places]


def order_of(places: Sequence[Array]) -> Array | None:
    """What sorts them all, or None if they are sorted."""
    if len(places) == 1:
        return None
    together = np.concatenate(places)
    return None if (together[:-1] <= together[1:]).all() else together.argsort(kind="stable")
