"""Finds the keys, which are the distinct labels, and the code of each label."""

import heapq
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._core.dtypes import Array
from ..float_mode import in_default_mode
from .codes import CODE, NO_GROUP, STRETCH, recoded, stretches, where_unmasked


@in_default_mode
def factorize(labels: Array, sort: bool = True) -> tuple[Array, Array]:
    """The codes, and the keys: sorted, or else in order of first appearance.

    NaN, NaT, None, pandas' NA and masked labels are in no group.
    """
    keys = np.empty(0)

    def coder(flat: Array) -> Array:
        nonlocal keys
        if not sort and flat.dtype.kind == "O":
            seen = [*filter(is_key, dict.fromkeys(flat.tolist()))]
            numbers = {key: number for number, key in enumerate(seen)}
            keys = np.fromiter(seen, object, len(seen))
            return np.fromiter((numbers.get(x, NO_GROUP) for x in flat.tolist()), CODE, len(flat))
        keys, codes = distinct(flat)
        if not sort:
            firsts = np.empty(len(keys) + 1, np.intp)
            firsts[codes[::-1]] = np.arange(len(codes))[::-1]
            order = firsts[:-1].argsort()
            keys, codes = keys[order], recoded(codes, order.argsort())
        return codes.astype(CODE, copy=False)

    return where_unmasked(coder, labels), keys


def compacted(codes: Array, size: int, sort: bool = True) -> tuple[Array, Array]:
    """Codes that count only the groups that occur, and the former code of each of those.

    The former codes have any integer dtype, and those outside `range(size)` are in no group.
    """
    found, former = factorize(np.ma.array(codes, mask=(codes < 0) | (codes >= size)), sort)
    return found, former.astype(np.int64)


def renumbered(codes: Array, low: int, high: int) -> tuple[Array, Array]:
    """The groups from `low` to below `high` that occur, and codes that count only those."""
    local, groups = compacted(codes - low, high - low)
    return groups + low, local


def distinct(labels: Array) -> tuple[Array, Array]:
    """The sorted keys, and the codes."""
    if labels.dtype.kind in "iu":
        return distinct_integers(labels)
    if labels.dtype.kind in "OT":
        return distinct_objects(labels)
    present = labels == labels
    if len(labels) < 1000:  # this way has the least overhead
        keys = np.unique(labels[present])
        return keys, np.where(present, keys.searchsorted(labels), NO_GROUP)
    if present.all():
        return distinct_by_sorting(labels)
    codes = np.full(len(labels), NO_GROUP, CODE)
    keys, codes[present] = distinct_by_sorting(labels[present])
    return keys, codes


def distinct_objects(labels: Array) -> tuple[Array, Array]:
    """Hashing them all is much quicker than sorting them all."""
    items: list[Any] = []
    seen: set[Any] = set()
    runs = []
    try:
        for part in stretches(len(labels)):
            items += labels[part].tolist()
            new = set(items[part]) - seen
            seen |= new
            runs.append(sorted(filter(is_key, new)))
        keys = runs[0] if len(runs) == 1 else [*heapq.merge(*runs)]
    except TypeError as error:
        raise TypeError(f"labels must be hashable and have an order: {error}") from None
    numbers = {key: number for number, key in enumerate(keys)}
    codes = np.fromiter((numbers.get(item, NO_GROUP) for item in items), CODE, len(items))
    return np.fromiter(keys, object, len(keys)).astype(labels.dtype), codes


def is_key(label: Any) -> bool:
    """None is not, nor is what is not plainly equal to itself: NaN, NaT and pandas' NA."""
    same = label == label
    return label is not None and (same is True or same is np.True_)


def are_keys(labels: Array) -> Array:
    return np.fromiter(map(is_key, labels.flat), bool, labels.size).reshape(labels.shape)


def distinct_integers(labels: Array) -> tuple[Array, Array]:
    """As numpy.unique with its inverse, for a flat array. Dense ones need no sort."""
    if labels.size:
        low = labels.min()
        span = int(labels.max()) - int(low) + 1
        if span <= 4 * labels.size:
            return distinct_in_span(labels, low, span)
    return distinct_by_sorting(labels)


def distinct_in_span(labels: Array, low: np.integer[Any], span: int) -> tuple[Array, Array]:
    codes, seen = np.empty(len(labels), CODE if span < 2**31 else np.intp), np.zeros(span, bool)
    for part in stretches(len(labels)):
        codes[part] = offsets = np.subtract(labels[part], low, dtype=np.intp, casting="unsafe")
        seen[offsets] = True
    keys = np.flatnonzero(seen)
    if len(keys) < span:
        numbers = np.empty(span, CODE)
        for part in stretches(len(keys)):
            numbers[keys[part]] = np.arange(*part.indices(len(keys)))
        for part in stretches(len(labels)):
            codes[part] = numbers.take(codes[part])
    return keys.astype(low.dtype, copy=False) + low, codes


def distinct_by_sorting(labels: Array) -> tuple[Array, Array]:
    """As numpy.unique with its inverse, for a flat array of labels that each equal themselves."""
    if len(labels) <= STRETCH:
        return np.unique(labels, return_inverse=True)
    codes, runs = np.empty(len(labels), np.intp), []
    for part in stretches(len(labels)):
        run, codes[part] = np.unique(labels[part], return_inverse=True)
        runs.append(run)
    keys, numbers, count = [], [], 0
    for pieces in in_ranges(runs):
        found, inverse = np.unique(np.concatenate(pieces), return_inverse=True)
        keys.append(found)
        numbers.append(np.split(inverse + count, np.cumsum([*map(len, pieces[:-1])])))
        count += len(found)
    for part, of_run in zip(stretches(len(labels)), zip(*numbers, strict=True), strict=True):
        codes[part] = np.concatenate(of_run)[codes[part]]
    return np.concatenate(keys, dtype=labels.dtype), codes


def in_ranges(runs: list[Array]) -> Iterator[tuple[Array, ...]]:
    """A piece of each sorted run, for ascending ranges of values that hold about a stretch each."""
    sample = np.sort(np.concatenate([run[:: len(runs)] for run in runs]))
    step = max(STRETCH // len(runs), 1)
    return zip(*(np.split(run, run.searchsorted(sample[step::step])) for run in runs), strict=True)
