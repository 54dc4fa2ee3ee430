"""From labels to codes: the number of each one's group."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._core.domains import Partition
from ..._core.dtypes import EXACT, Array
from ..._core.faults import NoKernel
from ..._core.lazy import is_lazy, refuse_lazy
from ..._ops.groups.codes import CODE, MOST_GROUPS, narrowed, where_unmasked
from ..._ops.groups.keys import are_keys
from ..arguments import as_integer
from ..containers.adapter import as_masked, quantity_in, stacked
from ..containers.arrays import stripped
from ..containers.units import is_pint, unit_of
from ..encodings.resolutions import in_finer_unit


def as_labels(labels: Any) -> tuple[Any, Any]:
    """A NumPy array, which may be masked, or a Dask array; and their unit, if they have one."""
    labels = stacked(quantity_in(labels))
    if (unit := unit_of(labels)) is not None and is_pint(labels):
        labels = labels.magnitude
    labels = as_masked(labels)
    if not np.ma.isMaskedArray(labels):
        try:
            given, labels = labels, stripped(labels)
        except NoKernel as reason:
            raise TypeError(f"groupby cannot take these labels: {reason}") from None
        if not is_lazy(labels):
            refuse_lazy(labels=labels)
            labels = as_given(given, np.asarray(labels))
    if labels.ndim == 0:
        raise ValueError("labels must have at least one axis")
    return labels, unit


def as_given(given: Any, labels: Array) -> Array:
    """Undoes what a conversion does to mixed labels: integers become floats, and all else text."""
    declared = getattr(given, "dtype", None)
    dtype: Any = getattr(declared, "numpy_dtype", labels.dtype)  # pandas' nullable types have one
    if dtype.kind in "iu" and labels.dtype.kind == "f":
        return np.ma.array(given.to_numpy(dtype, na_value=0), mask=np.isnan(labels))
    if isinstance(declared, np.dtype):
        return labels
    if labels.dtype.kind == "f" and (np.isfinite(labels) & (abs(labels) >= EXACT)).any():
        objects = np.array(given if declared is None else given.astype(object), object)
        return objects if any(isinstance(x, int | np.integer) for x in objects.flat) else labels
    if labels.dtype.kind in "SU" and declared is None:
        objects, text = np.array(given, object), str if labels.dtype.kind == "U" else bytes
        if not all(issubclass(kind, text) for kind in set(map(type, objects.flat))):
            keys = are_keys(objects)
            mixed = not all(isinstance(key, text) for key in objects[keys])
            return objects if mixed else np.ma.array(labels, mask=~keys)
    if labels.dtype.kind in "mM" and isinstance(given, list | tuple):
        for each in np.array(given, object).flat:
            if isinstance(each, np.generic) and each.dtype != labels.dtype:
                in_finer_unit(each, labels.dtype)  # which raises if the conversion wrapped it
    return labels


def as_size(size: Any) -> int:
    count = as_integer("size", size, least=0)
    if count > MOST_GROUPS:
        raise ValueError(f"there can be at most {MOST_GROUPS} groups, not {count}")
    return count


def encode(coder: Callable[[Array], Array], labels: Any) -> Array:
    """The coder gets a flat array of the labels that are not masked."""
    if is_lazy(labels):
        meta = np.zeros((0,) * labels.ndim, CODE)
        return labels.map_blocks(partial(encode, coder), meta=meta)  # type: ignore[no-any-return]
    return where_unmasked(coder, labels)


def from_codes(labels: Any, size: int) -> Partition:
    if labels.dtype.kind not in "biu" and labels.size != 0:
        raise TypeError(f"with size, labels must be integer codes, not {labels.dtype}")
    return Partition(encode(partial(checked_codes, size), labels), size)


def checked_codes(size: int, labels: Array) -> Array:
    return narrowed(labels if labels.dtype.kind in "iu" else labels.astype(np.int64), size)
