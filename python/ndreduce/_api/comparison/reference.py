"""A standard deviation with twice float64's digits, to judge others by. It uses NumPy alone.

Long double would not do, since on Windows and on Apple's CPUs it is no wider than float64.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._core.dtypes import Array
from ..._ops.reduce.blocks import blocks
from .wide import Wide

BLOCK = 2**14  # values widened at a time, so that the array need not fit in memory


def reference_std(a: Array, axes: tuple[int, ...], ddof: int) -> Wide:
    """`axes` are not negative. Each slice is scaled to about 1, so that no square overflows."""
    count = math.prod(a.shape[axis] for axis in axes)
    kept = [axis for axis in range(a.ndim) if axis not in axes]
    parts = (a.real, a.imag) if a.dtype.kind == "c" else (a,)
    largest = np.zeros([a.shape[axis] for axis in kept], np.result_type(parts[0], np.float64))
    for part in parts:
        for outputs, values in slices(part, kept, axes):
            largest[outputs] = np.maximum(largest[outputs], abs(values.high).max(0))
    exponent = np.asarray(np.frexp(largest)[1])

    spread = Wide.of(np.zeros_like(largest))
    for part in parts:
        first = part[(*(0 if axis in axes else slice(None) for axis in range(a.ndim)), ...)]
        pivot = Wide.of(first).scaled(-exponent)
        total, squares = (Wide.of(np.zeros_like(largest)) for _ in range(2))
        for outputs, values in slices(part, kept, axes):
            distances = values.scaled(-exponent[outputs]) - pivot[outputs]
            total[outputs] += distances.sum()
            squares[outputs] += (distances * distances).sum()
        spread += squares - total * total / count
    return (spread / max(count - ddof, 0)).sqrt().scaled(exponent)


def slices(a: Array, kept: list[int], axes: tuple[int, ...]) -> Iterator[tuple[Any, Wide]]:
    """For each block, the index of its outputs and a copy with one reduced axis, which is first."""
    fastest_first = sorted(range(a.ndim), key=lambda axis: abs(a.strides[axis]))
    for block in blocks(a.shape, fastest_first, BLOCK):
        values = np.asarray(a[block]).transpose((*axes, *kept))
        outputs = (*(block[axis] for axis in kept), ...)
        yield outputs, Wide.of(values.reshape(-1, *values.shape[len(axes) :]))


def worst_error(result: Array, reference: Wide) -> float:
    """The largest error, in units in the last place of the result's type."""
    rounded = np.asarray(reference.high, result.dtype)
    error = abs(result - reference.high - reference.low) / np.spacing(rounded)
    agree = ~np.isfinite(rounded) & ((result == rounded) | np.isnan(result) & np.isnan(rounded))
    return float(np.where(agree, 0, np.where(np.isnan(error), np.inf, error)).max())
