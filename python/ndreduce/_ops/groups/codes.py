"""The distinct labels and their codes, in steps between which Ctrl-C is noticed."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._core.dtypes import Array

NO_GROUP = -1
CODE = np.dtype(np.int32)
STRETCH = 2**18  # items for one call of NumPy, which Ctrl-C cannot stop


def renumbered(codes: Array, low: int, high: int) -> tuple[Array, Array]:
    """The groups from `low` to below `high` that occur, and codes that count only those."""
    inside = (codes >= low) & (codes < high)
    local = np.full(codes.shape, NO_GROUP, CODE)
    groups, local[inside] = distinct_integers(codes[inside])
    return groups, local


def stretches(count: int) -> list[slice]:
    """Cuts a long step in NumPy into short ones, between which Python notices Ctrl-C."""
    return [slice(start, start + STRETCH) for start in range(0, count, STRETCH)]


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
