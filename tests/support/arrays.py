"""Awkward arrays. All choices come from a NumPy generator, so a seed names a case anywhere."""

import math

import numpy as np
from hypothesis import strategies

INTEGERS = tuple(map(np.dtype, ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8")))
FLOATS = tuple(map(np.dtype, ("f2", "f4", "f8")))
COMPLEXES = tuple(map(np.dtype, ("c8", "c16")))
REALS = (np.dtype(bool), *INTEGERS, *FLOATS)
DTYPES = (*REALS, *COMPLEXES)

# Bounds on the number of values: within a tile, over a few tiles, and enough for threads.
TINY, MEDIUM, LARGE = (1, 200), (200, 40_000), (2**18, 2**20)

# Lengths at which the engine changes its way: vectors, blocks, tiles and panels.
EDGES = (4, 8, 16, 32, 64, 128, 256, 384, 512, 1024, 1536, 2048, 4096)

seeds = strategies.integers(0, 2**32 - 1)


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_shape(rng, sizes=None):
    """With no bounds on the size: mostly small, and sometimes empty or without dimensions."""
    if sizes is None:
        if rng.random() < 0.25:
            return tuple(rng.integers(0, 4, rng.integers(0, 4)).tolist())
        sizes = pick(rng, (TINY, MEDIUM))
    room = math.exp(rng.uniform(*np.log(sizes)))
    shape = []
    for _ in range(pick(rng, (0, 1, 1, 1, 2, 2, 3, 4))):
        near_edge = pick(rng, EDGES) + rng.integers(-1, 2)
        length = pick(rng, (rng.integers(1, 6), rng.integers(1, 70), near_edge))
        if length <= room:
            shape.append(int(length))
            room /= length
    return tuple(rng.permutation([*shape, math.ceil(room)]).tolist())


def random_axis(rng, ndim, several=True):
    if ndim == 0 or rng.random() < 0.2:
        return None
    axes = [int(axis) - ndim * int(rng.integers(2)) for axis in rng.permutation(ndim)]
    return tuple(axes[: rng.integers(ndim + 1)]) if several and rng.random() < 0.4 else axes[0]


def random_mask(rng, shape):
    """One for `where`: dense or sparse, and perhaps broadcast."""
    if rng.random() < 0.4:
        shape = [pick(rng, (1, length)) for length in shape[rng.integers(len(shape) + 1) :]]
    return scramble(rng, np.asarray(rng.random(shape) < pick(rng, (0.05, 0.5, 0.95))))


def empty_at(shape, dtype, offset):
    """An array that starts `offset` bytes into a cache line."""
    memory = np.full(math.prod(shape) * np.dtype(dtype).itemsize + 128, 0x7F, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % 64 + offset)


def scramble(rng, values, offset=None):
    """The same values in any byte order, axis order, steps and alignment."""
    dtype = values.dtype.newbyteorder() if rng.random() < 0.15 else values.dtype
    order = rng.permutation(values.ndim) if rng.random() < 0.5 else np.arange(values.ndim)
    choices = (1, 1, 1, -1, 2, -2) if rng.random() < 0.5 else (1,)
    steps = [pick(rng, choices) for _ in order]
    margins = [int(rng.random() < 0.15) for _ in order]
    drawn_offset = pick(rng, (0, 0, 0, 1, dtype.itemsize))

    spans = [values.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
    padded = [span + margin for span, margin in zip(spans, margins, strict=True)]
    array = empty_at(padded, dtype, drawn_offset if offset is None else offset)
    array = array[(*map(slice, spans), ...)][(*(slice(None, None, s) for s in steps), ...)]
    array = array.transpose(np.argsort(order))
    array[...] = values
    return array


def awkward(rng, fill, dtype, sizes=None, offset=None):
    """A read-only array of `fill(rng, shape, dtype)`, scrambled, and perhaps with a zero stride."""
    shape = random_shape(rng, sizes)
    stored = [min(length, 1) if rng.random() < 0.05 else length for length in shape]
    values = np.asarray(fill(rng, stored, np.dtype(dtype)), dtype)
    return np.broadcast_to(scramble(rng, values, offset), shape)


def summary(array):
    if not isinstance(array, np.ndarray) or array.ndim == 0:
        return repr(array)
    aligned = "" if array.flags.aligned else ", unaligned"
    return f"<{array.dtype.str} {array.shape}, strides {array.strides}{aligned}>"
