"""Finds the keys, which are the distinct labels, and the code of each label.

The engine reads all the labels, and tells them apart by their bits. What depends on their meaning,
such as order or NaN, is then settled here for the keys alone.
"""

import math
from typing import Any, cast

import numpy as np

from ... import _native
from ..._core.dtypes import Array
from ..arrays import are_all, contiguous, stretches, taken
from ..float_mode import in_default_mode
from ..reduce.extremes import extremes
from .codes import CODE, MOST_GROUPS, NO_GROUP, flat_integers, recoded, where_unmasked
from .sorting import are_ascending, sorting_order

STRINGS = np.dtypes.StringDType()  # with no value for a missing one
SAMPLE = 1024  # labels that show whether all may be in a small range. No more are simply hashed
MANY = 2**17  # labels, from which a hash table of them all would not stay in the cache


@in_default_mode
def factorize(labels: Array, sort: bool = True) -> tuple[Array, Array]:
    """The codes, and the keys: sorted, or else in order of first appearance.

    NaN, NaT, None, pandas' NA and masked labels are in no group.
    """
    keys = np.empty(0)

    def coder(flat: Array) -> Array:
        nonlocal keys
        codes, keys = without_equals(*distinct(flat, sort))
        codes, keys = chosen_keys(codes, keys, are_keys(keys), sort)
        return codes

    try:
        return where_unmasked(coder, labels), keys
    except TypeError as error:
        raise TypeError(f"labels must be hashable and have an order: {error}") from None


def factorize_text(offsets: Array, data: Array) -> tuple[Array, Array]:
    """For strings in Arrow's layout: codes in order of appearance, and the first place of each."""
    return _native.number_text(np.require(offsets, np.int64, ["C", "A"]), data)


def compacted(codes: Array, size: int, sort: bool = True) -> tuple[Array, Array]:
    """Codes that count only the groups that occur, and the former code of each of those.

    The former codes have any integer dtype, and those outside `range(size)` are in no group.
    """
    flat = flat_integers(codes)
    if is_small_range(size, len(flat)):
        found, former = _native.number_range(flat, 0, size, sort)
    else:
        found, former = distinct(flat, sort)
        found, former = chosen_keys(found, former, (former >= 0) & (former < size), sort)
    return found.reshape(codes.shape), former.astype(np.int64, copy=False)


def renumbered(codes: Array, low: int, high: int) -> tuple[Array, Array]:
    """The groups from `low` to below `high` that occur, and codes that count only those."""
    local, groups = compacted(codes - low if low else codes, high - low)
    return groups + low, local


def is_small_range(span: int, count: int) -> bool:
    """Whether a table with an entry for each of so many values is quicker than hashing."""
    return span <= min(2 * count + 256, MOST_GROUPS)


def distinct(labels: Array, sort: bool) -> tuple[Array, Array]:
    """The keys are in order of appearance, or with `sort` in any order."""
    are_whole = labels.dtype.kind in "biumM" and len(labels) > SAMPLE
    if are_whole and (found := distinct_integers(flat_integers(labels), sort)):
        return found[0], found[1].astype(labels.dtype, copy=False)
    labels = contiguous(labels)
    codes, firsts = _native.number_labels(labels)
    return codes, taken(labels, firsts)


def distinct_integers(labels: Array, sort: bool) -> tuple[Array, Array] | None:
    """If they are in order, in a small range, or as good as all to be sorted: with no hashing."""
    if labels.dtype.kind == "i" and labels.itemsize >= 4 and (runs := _native.number_runs(labels)):
        return runs
    head = labels if len(labels) < 16 * SAMPLE else labels[:SAMPLE]
    low, high = head[head.argmin()], head[head.argmax()]
    if head is not labels and is_small_range(int(high) - int(low), len(labels)):
        low, high = extremes(labels)
    if not is_small_range(span := int(high) - int(low) + 1, len(labels)):
        return sorted_keys(labels) if sort and seldom_repeat(labels) else None
    codes, offsets = _native.number_range(labels, int(low), span, sort)
    return codes, offsets.astype(labels.dtype) + low


def seldom_repeat(labels: Array) -> bool:
    """Whether a label has about two equals or fewer, to judge by the pairs in a sample."""
    if not MANY <= len(labels) <= MOST_GROUPS or labels.dtype not in (np.int32, np.int64):
        return False
    random, size = np.random.default_rng(0), 8 * math.isqrt(len(labels))
    sample = np.sort(labels[random.choice(len(labels), size, replace=False, shuffle=False)])
    return bool(np.count_nonzero(sample[1:] == sample[:-1]) * len(labels) < size**2)


def sorted_keys(labels: Array) -> tuple[Array, Array]:
    order, codes = sorting_order(labels), np.empty(len(labels), CODE)
    numbers, keys = cast(tuple[Array, Array], _native.number_runs(taken(labels, order)))
    for part in stretches(len(labels)):
        codes[order[part]] = numbers[part]
    return codes, keys


def without_equals(codes: Array, keys: Array) -> tuple[Array, Array]:
    """With one key, the first, for any that are equal but have other bits."""
    if keys.dtype.kind in "iumMSUO" or keys.dtype == STRINGS:
        return codes, keys
    with np.errstate(invalid="ignore"):  # a NaN may be a signalling one
        if keys.dtype.char not in "efd":
            parts = [keys[part].astype(object) for part in stretches(len(keys))]
            alike = np.concatenate(parts) if parts else keys
        elif np.count_nonzero(keys == 0) > 1:
            alike = keys + 0
        else:
            return codes, keys
    numbers, firsts = _native.number_labels(alike)
    return (codes, keys) if len(firsts) == len(keys) else (recoded(codes, numbers), keys[firsts])


def chosen_keys(codes: Array, keys: Array, wanted: Array, sort: bool) -> tuple[Array, Array]:
    """With only some of the keys, which are sorted if that is asked."""
    if not are_all(wanted):
        kept = np.flatnonzero(wanted)
        kept = taken(kept, sorting_order(taken(keys, kept))) if sort else kept
    elif sort and not are_ascending(keys):
        kept = sorting_order(keys)
    else:
        return codes, keys
    numbers = np.full(len(keys), NO_GROUP, CODE)
    for part in stretches(len(kept)):
        numbers[kept[part]] = np.arange(*part.indices(len(kept)), dtype=CODE)
    return recoded(codes, numbers), taken(keys, kept)


def are_keys(labels: Array) -> Array:
    if labels.dtype.kind == "O" or hasattr(labels.dtype, "na_object"):
        return np.fromiter(map(is_key, labels.flat), bool, labels.size).reshape(labels.shape)
    return ~np.isnan(labels) if labels.dtype.kind in "fc" else labels == labels


def is_key(label: Any) -> bool:
    """None is not, nor is what is not plainly equal to itself: NaN, NaT and pandas' NA."""
    same = label == label
    return label is not None and (same is True or same is np.True_)
