"""Which group each value is in. Groups take the place of an axis in a description."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._core.dtypes import Array

NO_GROUP = -1
CODE = np.dtype(np.int32)


class Members(NamedTuple):
    places: Array  # flat, among the codes: one group's after another's
    starts: Array  # of each group, in `places`
    counts: Array


class Partition:
    """The codes are int32, from NO_GROUP to below the size, and may be lazy."""

    def __init__(self, codes: Array, size: int) -> None:
        self.codes, self.size = codes, size

    @cached_property
    def members(self) -> Members:
        codes = self.codes.reshape(-1)
        counts = np.bincount(codes + 1, minlength=self.size + 1)
        narrow = codes.astype(np.int16) if self.size <= 2**15 else codes  # for a radix sort
        return Members(narrow.argsort(kind="stable"), counts.cumsum()[:-1], counts[1:])


class Groups(NamedTuple):
    partition: Partition
    axes: tuple[int, ...]  # of the values, one for each axis of the codes

    @property
    def place(self) -> int:
        """Of the axis of the groups in a result."""
        return min(self.axes, default=0)

    def ascending(self) -> tuple[Array, tuple[int, ...]]:
        """The codes and the axes in the order of the values' axes, in which positions count."""
        order = sorted(range(len(self.axes)), key=self.axes.__getitem__)
        return self.partition.codes.transpose(order), tuple(sorted(self.axes))


def renumbered(codes: Array, low: int, high: int) -> tuple[Array, Array]:
    """The groups from `low` to below `high` that occur, and codes that count only those."""
    inside = (codes >= low) & (codes < high)
    local = np.full(codes.shape, NO_GROUP, CODE)
    groups, local[inside] = distinct_integers(codes[inside])
    return groups, local


def distinct_integers(labels: Array) -> tuple[Array, Array]:
    """As numpy.unique with its inverse, for a flat array. Dense ones need no sort."""
    if labels.size:
        low = labels.min()
        span = int(labels.max()) - int(low) + 1
        if span <= 4 * labels.size:
            offsets = np.subtract(labels, low, dtype=np.intp, casting="unsafe")
            seen = np.zeros(span, bool)
            seen[offsets] = True
            keys = np.flatnonzero(seen).astype(low.dtype) + low
            return keys, offsets if len(keys) == span else (seen.cumsum(dtype=CODE) - 1)[offsets]
    return np.unique(labels, return_inverse=True)
