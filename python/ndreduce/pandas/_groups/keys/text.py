"""The codes of strings, whether Arrow or Python holds them."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from ...._core.dtypes import Array
from ...._ops.groups.codes import CODE, NO_GROUP, recoded
from ...._ops.groups.keys import compacted, factorize, factorize_text
from ..._columns.storage import labels_of


def of_text(values: Any, sort: bool) -> tuple[Array, Any] | None:
    """The codes and an array of the keys, or None if a Series or an Index holds something else."""
    if values.dtype.type is not str and values.dtype != object:
        return None
    if isinstance(values.array, pd.arrays.ArrowExtensionArray):
        codes, keys = of_arrow(values.array)
        codes, keys = in_order(codes, keys) if sort else (codes, keys)
        return codes, values.dtype.__from_arrow__(keys)
    return of_objects(values, sort)


def in_order(codes: Array, keys: Any) -> tuple[Array, Any]:
    """For keys in an array of Arrow's."""
    compute = sys.modules["pyarrow.compute"]
    if compute.greater(keys[1:], keys[:-1]).false_count == 0:
        return codes, keys
    order, ranks = compute.array_sort_indices(keys), np.empty(len(keys), CODE)
    ranks[order.to_numpy()] = np.arange(len(keys))
    return recoded(codes, ranks), keys.take(order)


def of_arrow(values: Any) -> tuple[Array, Any]:
    pyarrow = sys.modules["pyarrow"]
    chunks = values.__arrow_array__().cast(pyarrow.large_string())
    array = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64, array.offset + len(array) + 1)[array.offset :]
    codes, firsts = factorize_text(bounds, np.frombuffer(data or b"", np.uint8))
    if array.null_count:  # a null hides some string, which other rows may really have
        codes[values.isna()] = NO_GROUP
        codes, kept = compacted(codes, len(firsts), sort=False)
        firsts = firsts[kept]
    bare = pyarrow.Array.from_buffers(
        array.type, len(array), [None, offsets, data], 0, array.offset
    )
    return codes, bare.take(firsts)


def of_objects(values: Any, sort: bool) -> tuple[Array, Any] | None:
    """Of other objects than strings, pandas has its own idea which are equal or missing."""
    objects = np.asarray(labels_of(values))
    if pd.api.types.infer_dtype(objects[:64]) != "string":
        return None
    try:
        codes, keys = factorize(objects, sort)
    except TypeError:
        return None
    if pd.api.types.infer_dtype(keys, skipna=False) != "string":
        return None
    return codes, keys if values.dtype == object else pd.array(keys, values.dtype, copy=False)
