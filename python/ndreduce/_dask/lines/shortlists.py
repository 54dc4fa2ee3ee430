"""Each chunk gives its k best values, and those lists merge in a tree."""

import math
from functools import partial
from operator import itemgetter
from typing import Any

import dask.array as da
import numpy as np

from ..._core.domains import Axes
from ..._core.dtypes import BOOL, INDEX, Array, DType, native
from ..._core.lazy import UNKNOWN_CHUNKS
from ..._core.operand import Operand
from ..._ops.float_mode import in_default_mode
from ..._ops.layout import kept_axes
from ..._ops.lines.shortlists import Shortlist, Shortlisting, best_of, shortlist
from ..chunks import in_full, operand_in, outline_of
from ..graphs import nothing

FAN_IN = 16


def merge_shortlists(step: Shortlisting, operand: Operand, domain: Axes) -> list[Array]:
    order = [*kept_axes(operand.values, [domain.axis]), domain.axis]
    arrays = [each.transpose(order) for each in in_full(operand)]
    lengths, axes = arrays[0].chunks[-1], tuple(range(arrays[0].ndim))
    if math.isnan(sum(lengths)):
        raise ValueError(UNKNOWN_CHUNKS)
    dtypes = native(operand.signature.values), INDEX, BOOL
    if step.k == 0 or arrays[0].size == 0:  # Dask cannot join chunks that are all empty
        chunks = (*arrays[0].chunks[:-1], (step.k,))
        return [da.zeros([*map(sum, chunks)], dtype=each, chunks=chunks) for each in dtypes]
    record = np.dtype([*zip(Shortlist._fields, dtypes, strict=True)])
    starts = da.from_array(np.cumsum([0, *lengths[:-1]]), 1)
    lists = da.blockwise(
        partial(shortlist_block, step, outline_of(operand), record),
        axes,
        *(item for each in arrays for item in (each, axes)),
        *(starts, axes[-1:]),
        adjust_chunks={axes[-1]: tuple(min(step.k, each) for each in lengths)},
        align_arrays=False,
        meta=nothing(len(axes), record),
        token="ndreduce-shortlists",
    )
    while lists.numblocks[-1] > 1:
        *kept, lengths = lists.chunks
        joined = tuple(sum(lengths[i : i + FAN_IN]) for i in range(0, len(lengths), FAN_IN))
        chunks = (*kept, tuple(min(step.k, each) for each in joined))
        lists = lists.rechunk({axes[-1]: joined}).map_blocks(
            partial(merge_block, step), chunks=chunks, meta=lists._meta
        )
    return [
        lists.map_blocks(itemgetter(field), meta=nothing(len(axes), record[field]))
        for field in Shortlist._fields
    ]


@in_default_mode
def shortlist_block(step: Shortlisting, outline: Operand, record: DType, *blocks: Any) -> Array:
    """The last block has the place where the others start."""
    found = shortlist(step, operand_in(outline, blocks[:-1]), Axes(-1))
    return as_records(found._replace(places=found.places + blocks[-1]), record)


@in_default_mode
def merge_block(step: Shortlisting, records: Array) -> Array:
    lists = Shortlist(*(records[field] for field in Shortlist._fields))
    return as_records(best_of(step, [lists]), records.dtype)


def as_records(found: Shortlist, record: DType) -> Array:
    return np.asarray(np.rec.fromarrays(found, record)).view(record)
