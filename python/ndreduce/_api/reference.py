"""A standard deviation in long double, to judge others by. It uses NumPy alone, not our kernels."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._core.dtypes import Array, DType

BLOCK = 2**18  # values widened at a time, so that the array need not fit in memory
SIGNIFICANT_BITS = np.finfo(np.longdouble).nmant + 1


def reference_std(a: Array, axes: tuple[int, ...], ddof: int) -> Array:
    """Two passes; the second corrects for the rounding of the mean. `axes` are not negative."""
    kept = [axis for axis in range(a.ndim) if axis not in axes]
    count = math.prod(a.shape[axis] for axis in axes)
    mean = np.zeros([a.shape[axis] for axis in kept], widened(a))
    drift, squares = np.zeros_like(mean), np.zeros_like(mean.real)

    for outputs, values in slices(a, kept, axes):
        mean[outputs] += values.sum(-1)
    mean /= count
    for outputs, values in slices(a, kept, axes):
        values -= mean[outputs][..., None]
        drift[outputs] += values.sum(-1)
        squares[outputs] += (values * values.conj()).real.sum(-1)
    variance = np.maximum(squares - abs(drift) ** 2 / count, 0) / max(count - ddof, 0)
    return np.asarray(np.sqrt(variance))


def widened(a: Array) -> DType:
    return np.result_type(a.dtype, np.longdouble)


def slices(a: Array, kept: list[int], axes: tuple[int, ...]) -> Iterator[tuple[Any, Array]]:
    """For each block, the index of its outputs and a widened copy with one reduced axis.

    That axis is last and contiguous, since only there does NumPy sum pairwise.
    """
    for block in blocks(a):
        values = np.asarray(a[block]).transpose((*kept, *axes)).astype(widened(a), order="C")
        outputs = (*(block[axis] for axis in kept), ...)
        yield outputs, values.reshape(*values.shape[: len(kept)], -1)


def blocks(a: Array) -> Iterator[tuple[slice, ...]]:
    """Indices that cut `a` into pieces of at most BLOCK values, in the order of memory."""
    fastest_first = sorted(range(a.ndim), key=lambda axis: abs(a.strides[axis]))
    cuts, room = [], BLOCK
    for axis in fastest_first:
        step = min(a.shape[axis], room)
        cuts.append([slice(start, start + step) for start in range(0, a.shape[axis], step)])
        room //= step
    for slowest_first in itertools.product(*reversed(cuts)):
        yield tuple(slowest_first[~fastest_first.index(axis)] for axis in range(a.ndim))


def worst_error(result: Array, reference: Array) -> float:
    """The largest error, in units in the last place of the result's type."""
    rounded = reference.astype(result.dtype)
    error = abs(result - reference) / np.spacing(rounded)
    agree = ~np.isfinite(rounded) & ((result == rounded) | np.isnan(result) & np.isnan(rounded))
    return float(np.where(agree, 0, np.where(np.isnan(error), np.inf, error)).max())
