"""What to fill arrays with. Each function takes a generator, a shape and a dtype."""

import numpy as np

from .arrays import pick


def few(rng, shape, dtype):
    """Small whole numbers: many ties, and sums that are exact in any order."""
    low, high = (0, 2) if dtype.kind == "b" else (0, 4) if dtype.kind == "u" else (-3, 4)
    values = rng.integers(low, high, shape)
    if dtype.kind == "c":
        values = values + 1j * rng.integers(low, high, shape)
    return np.where(rng.random(shape) < pick(rng, (1, 1, 0.01)), values, rng.integers(2))


def whole_range(rng, shape, dtype):
    """Integers from all over their dtype, or from a narrow band anywhere in it."""
    if dtype.kind == "b":
        return rng.random(shape) < rng.random()
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    if rng.random() < 0.6:
        width = pick(rng, (1, 5, 100))
        low = pick(rng, (low, high - width, int(rng.integers(low, high - width, dtype=dtype))))
        high = low + width
    return rng.integers(low, high, shape, dtype, endpoint=True)


def normal(rng, shape):
    """NumPy's tails come from the system's logarithm, so their last bits are dropped."""
    values = rng.standard_normal(shape)
    return np.where(abs(values) > 3.6, values.astype(np.float32), values)


def noise(rng, shape, dtype):
    values = normal(rng, shape)
    return values + 1j * normal(rng, shape) if dtype.kind == "c" else values


def offset(rng, shape, dtype):
    """A spread that is small beside the mean, down to the last bit."""
    spread = 2.0 ** -rng.integers(np.finfo(dtype).nmant + 2)
    return rng.uniform(-100, 100) * (1 + spread * noise(rng, shape, dtype))


def drift(rng, shape, dtype):
    """A trend or a jump, so that early values say little of the mean."""
    ramp = np.linspace(0, 1, int(np.prod(shape))).reshape(shape)
    return 1000 * pick(rng, (ramp, ramp > rng.random())) + noise(rng, shape, dtype)


def outliers(rng, shape, dtype):
    values = np.array(1 + noise(rng, shape, dtype) / 1000)
    if values.size:
        spike = np.ldexp(rng.uniform(1, 2), rng.integers(5, min(np.finfo(dtype).maxexp - 1, 60)))
        values.flat[[pick(rng, (0, -1)), rng.integers(values.size)]] = spike
    return values


def huge(rng, shape, dtype):
    return rng.uniform(pick(rng, (-1, 0.5)), 1, shape) * float(np.finfo(dtype).max)


def tiny(rng, shape, dtype):
    """Subnormal numbers, or normal ones whose squares vanish."""
    info = np.finfo(dtype)
    exponent = info.minexp + pick(rng, (3 - info.nmant, -5, 4, -info.minexp // 2 - 3))
    return np.ldexp(rng.uniform(pick(rng, (-1, 0.5)), 1, shape), exponent)


def any_scale(rng, shape, dtype):
    """Values of one magnitude, from anywhere in the dtype's range."""
    info = np.finfo(dtype)
    return np.ldexp(rng.uniform(-0.99, 0.99, shape), rng.integers(info.minexp, info.maxexp))


def mixed(rng, shape, dtype):
    """Zeros, and magnitudes from a stretch of the dtype's range or all of it."""
    info = np.finfo(dtype)
    limits = (info.minexp - info.nmant, info.maxexp)
    low, high = pick(rng, (limits, sorted(rng.integers(*limits, 2))))
    values = np.ldexp(rng.uniform(-0.99, 0.99, shape), rng.integers(low, high + 1, shape))
    return np.where(rng.random(shape) < pick(rng, (0, 0.5, 0.99)), 0, values)


def equal(rng, shape, dtype):
    fill = pick(rng, FINITE_FLOATS) if dtype.kind in "fc" else whole_range
    return np.full(shape, fill(rng, [1], dtype)[0])


FINITE_FLOATS = (noise, offset, drift, outliers, huge, tiny, any_scale, mixed)


def sprinkled(fill, *specials):
    """A fill like another, in which some floats are replaced by these: a few, or nearly all."""

    def fill_and_replace(rng, shape, dtype):
        values = np.array(fill(rng, shape, dtype), dtype)
        if dtype.kind in "fc" and specials:
            chosen = rng.random(shape) < pick(rng, (2 / (values.size + 1), 0.1, 0.9))
            part = pick(rng, (values.real, values.imag)) if dtype.kind == "c" else values
            part[chosen] = rng.choice(specials, np.count_nonzero(chosen))
        return values

    return fill_and_replace
