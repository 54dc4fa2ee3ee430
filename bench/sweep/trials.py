"""One call to time, and the random arrays that calls are made on."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..harness.cases import Array

T = TypeVar("T")
Random: TypeAlias = np.random.Generator
Shape: TypeAlias = tuple[int, ...]

FLOATS = ("float64", "float32") * 4
REALS = (
    *FLOATS,
    *("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float16"),
)
LAYOUTS = ("C", "C", "C", "Fortran", "permuted", "stepped", "reversed", "cropped", "swapped")
PERIOD = 100_003  # values repeat after this many, since drawing more would take most of the time


class Trial(NamedTuple):
    """Two expressions that do the same work, on `names` and on `np` and `nr`."""

    ours: str
    theirs: str
    names: Mapping[str, Any]
    inputs: str  # for the report


def pick(random: Random, choices: Sequence[T]) -> T:
    return choices[int(random.integers(len(choices)))]


def between(random: Random, least: float, most: float) -> int:
    """Spread evenly on a log scale."""
    return round(math.exp(random.uniform(math.log(least), math.log(max(least, most)))))


def shape_of(random: Random, size: int, ndim: int) -> Shape:
    """The axes take random shares of the logarithm of the size."""
    return tuple(round(size**share) for share in random.dirichlet(np.ones(ndim)))


def ordinary(random: Random, count: int, dtype: str, gaps: float = 0) -> Array:
    """Floats near 1, with a share of NaN, or small integers."""
    if np.dtype(dtype).kind not in "fc":
        return random.integers(0, 2 if dtype == "bool" else 100, count).astype(dtype)
    values = random.normal(1, 1, count)
    values[random.random(count) < gaps] = np.nan
    return values.astype(dtype)


def laid_out(random: Random, shape: Shape, layout: str, values: Callable[[int], Array]) -> Array:
    """`values` gives as many as it is asked for."""

    def filled(shape: Sequence[int]) -> Array:
        size = math.prod(shape)
        array = np.resize(values(min(size, PERIOD)), shape)
        return array.astype(array.dtype.newbyteorder()) if layout == "swapped" else array

    if layout == "Fortran":
        return filled(shape[::-1]).T
    if layout == "permuted":
        order = random.permutation(len(shape))
        return filled([shape[axis] for axis in order]).transpose(np.argsort(order))
    axis = int(random.integers(len(shape)))
    length, part = {
        "stepped": (2 * shape[axis], slice(None, None, 2)),
        "reversed": (shape[axis], slice(None, None, -1)),
        "cropped": (shape[axis] + 1, slice(1, None)),
    }.get(layout, (shape[axis], slice(None)))
    return filled((*shape[:axis], length, *shape[axis + 1 :]))[(slice(None),) * axis + (part,)]
