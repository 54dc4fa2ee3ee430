"""Kinds of data that could be slow: each makes such values of ordinary floats near 1."""

from collections.abc import Callable

import numpy as np

from .cases import Array


def sprinkled(special: float, share: float) -> Callable[[Array], Array]:
    return lambda a: np.where(np.random.default_rng(3).random(a.shape) < share, special, a)


def scaled(share: float) -> Callable[[Array], Array]:
    """By a share of the exponents that the dtype has above 1."""
    return lambda a: np.ldexp(a, int(share * np.finfo(a.dtype).maxexp))


def mixed(a: Array) -> Array:
    """Each value at a scale of its own, from tiny to huge."""
    most = int(0.7 * np.finfo(a.dtype).maxexp)
    return np.ldexp(a, np.random.default_rng(3).integers(-most, most, a.shape))


ORDINARY = "ordinary"
KINDS: dict[str, Callable[[Array], Array]] = {
    ORDINARY: lambda a: a,
    "sorted": lambda a: np.sort(a, None).reshape(a.shape),
    "constant": lambda a: np.full_like(a, 0.1),
    "tied": np.round,
    "zeros": sprinkled(0, 0.5),
    "1% NaN": sprinkled(np.nan, 0.01),
    "90% NaN": sprinkled(np.nan, 0.9),
    "1% inf": sprinkled(np.inf, 0.01),
    "small": scaled(-0.2),
    "tiny": scaled(-0.7),
    "huge": scaled(0.7),
    "mixed": mixed,
    "subnormal": lambda a: a * (np.finfo(a.dtype).tiny / 8),
}
