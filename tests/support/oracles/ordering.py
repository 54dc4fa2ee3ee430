"""Order statistics by sorting and exact arithmetic, and data that is hard for selection."""

import math
from fractions import Fraction
from unittest import mock

import numpy as np

from ndreduce._ops.lines import axes as walk
from ndreduce._ops.lines import long_slices

from ..arrays import pick
from ..planning import planned_afresh

DTYPES = [*map(np.dtype, ("f8", "f4", "f2", ">f4", ">f8", "u1", "i2", "i4", "i8", "u8"))]
WAYS = ("in scratch", "by a sample", "by digits")


def forced(way):
    """Takes even short slices the ways of long ones."""
    longest = walk.LONGEST_COPY if way == "in scratch" else 0
    sampler = long_slices.select_by_sample if way != "by digits" else lambda *_, **__: None
    return planned_afresh(
        mock.patch.object(walk, "LONGEST_COPY", longest),
        mock.patch.object(long_slices, "select_by_sample", sampler),
    )


def awkward(rng, shape, dtype, gaps=True):
    size = math.prod(shape)
    if dtype.kind == "f":
        info = np.finfo(dtype)
        scale = pick(rng, (1, 1, 1, float(info.max) / 8, float(info.smallest_subnormal) * 50))
        values = (rng.normal(size=size).clip(-7, 7) * scale).astype(dtype)
        ends = [np.inf, -np.inf, 0.0, -0.0, info.max, info.min]
    else:
        ends = [np.iinfo(dtype).min, np.iinfo(dtype).max]
        values = rng.integers(*ends, size, dtype.newbyteorder("="), endpoint=True)
        if rng.random() < 0.3:  # close together, and far from zero
            values = ends[1] - values % 100
    pattern = pick(rng, ("any", "any", "sorted", "reversed", "periodic", "two", "equal", "ends"))
    if pattern in ("sorted", "reversed"):
        values = np.sort(values)[:: 1 if pattern == "sorted" else -1].copy()
    elif pattern == "ends":
        chosen = rng.random(size) < 0.5
        values[chosen] = rng.choice(np.array(ends, values.dtype), chosen.sum())
    elif pattern != "any":
        values = np.resize(values[: {"periodic": 7, "two": 2, "equal": 1}[pattern]], size)
    if gaps and dtype.kind == "f":
        values[rng.random(size) < pick(rng, (0, 0, 0.001, 0.1, 0.97))] = np.nan
    return values.astype(dtype).reshape(shape)


def noisy(rng, shape, dtype="f8"):
    values = rng.normal(100, 5, shape) + (rng.random(shape) < 0.1) * rng.normal(0, 200, shape)
    values[rng.random(shape) < 0.05] = pick(rng, (np.nan, np.inf, 100))
    return values.astype(dtype)


def as_rows(array, axis):
    """One for each slice."""
    axes = np.arange(array.ndim) if axis is None else np.atleast_1d(axis)
    moved = np.moveaxis(array, axes, range(-len(axes), 0))
    return moved.reshape(-1, math.prod(array.shape[i] for i in axes))


def between(low, high, fraction):
    """Correctly rounded."""
    if fraction == 0 or low == high:
        return low
    if not (math.isfinite(low) and math.isfinite(high)):
        return low + high
    return float(Fraction(low) + Fraction(fraction) * (Fraction(high) - Fraction(low)))


def quantile(values, q, method="linear"):
    """Of values with no NaN. NumPy says where among the ranks it lies."""
    ordered = np.sort(values)
    if not len(ordered):
        return math.nan
    place = np.quantile(np.arange(len(ordered)), q, method=method)
    neighbours = ordered[[math.floor(place), math.ceil(place)]].tolist()
    return between(*neighbours, float(place % 1))


def deviation(values):
    ordered = np.sort(values).tolist()
    middle = ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]
    if not middle or not all(map(math.isfinite, middle)):
        return math.nan
    median = sum(map(Fraction, middle)) / len(middle)
    distances = sorted(abs(Fraction(x) - median) if math.isfinite(x) else math.inf for x in ordered)
    middle = distances[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]
    return float(sum(middle) / len(middle))


def rounds_of(values, lower, upper, rounds, center, spread):
    """What sigma clipping keeps, and its last bounds."""
    kept, low, high = values[np.isfinite(values)].astype(float), math.nan, math.nan
    for _ in range(rounds or len(values)):
        if not len(kept):
            break
        middle = np.median(kept) if center == "median" else np.mean(kept)
        unit = np.std(kept) if spread == "std" else 1.482602218505602 * deviation(kept)
        low, high = middle - lower * unit, middle + upper * unit
        before, kept = len(kept), kept[(low <= kept) & (kept <= high)]
        if len(kept) == before:
            break
    return kept, low, high


def clipped(values, lower, upper, rounds, center, spread, ddof, readmits):
    values = values[np.isfinite(values)].astype(float)
    kept, low, high = rounds_of(values, lower, upper, rounds, center, spread)
    if readmits:
        kept = values[(low <= values) & (values <= high)]
    if not len(kept):
        return math.nan, math.nan, math.nan
    return np.mean(kept), np.median(kept), np.std(kept, ddof=ddof) if len(kept) > ddof else math.nan
