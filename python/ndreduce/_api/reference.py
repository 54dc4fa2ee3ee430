"""A standard deviation in long double, to judge others by. It uses NumPy alone, not our kernels."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._core.dtypes import Array
from .._ops.reduce.blocks import blocks

BLOCK = 2**18  # values widened at a time, so that the array need not fit in memory
SIGNIFICANT_BITS = np.finfo(np.longdouble).nmant + 1


def reference_std(a: Array, axes: tuple[int, ...], ddof: int) -> Array:
    """Two passes; the second corrects for the rounding of the mean. `axes` are not negative."""
    kept = [axis for axis in range(a.ndim) if axis not in axes]
    count = math.prod(a.shape[axis] for axis in axes)
    mean = np.zeros([a.shape[axis] for axis in kept], np.result_type(a, np.longdouble))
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


def slices(a: Array, kept: list[int], axes: tuple[int, ...]) -> Iterator[tuple[Any, Array]]:
    """For each block, the index of its outputs and a widened copy with one reduced axis.

    That axis is last and contiguous, since only there does NumPy sum pairwise.
    """
    fastest_first = sorted(range(a.ndim), key=lambda axis: abs(a.strides[axis]))
    for block in blocks(a.shape, fastest_first, BLOCK):
        values = np.asarray(a[block]).transpose((*kept, *axes))
        values = values.astype(np.result_type(a, np.longdouble), order="C")
        outputs = (*(block[axis] for axis in kept), ...)
        yield outputs, values.reshape(*values.shape[: len(kept)], -1)


def worst_error(result: Array, reference: Array) -> float:
    """The largest error, in units in the last place of the result's type."""
    rounded = reference.astype(result.dtype)
    error = abs(result - reference) / np.spacing(rounded)
    agree = ~np.isfinite(rounded) & ((result == rounded) | np.isnan(result) & np.isnan(rounded))
    return float(np.where(agree, 0, np.where(np.isnan(error), np.inf, error)).max())
