"""The groups of several keys. The codes of a key have any integer dtype, and -1 for no group."""

import math
from collections.abc import Sequence

import numpy as np

from ..._core.domains import Partition
from ..._core.dtypes import Array
from ..arrays import stretches, taken
from .codes import MOST_GROUPS, mixed
from .keys import compacted

MOST_COMBINATIONS = 2**63 - 1  # that have a number in int64
CACHED = 2**14  # numbers


def product_size(sizes: Sequence[int]) -> int:
    if (size := math.prod(sizes)) > MOST_GROUPS:
        raise ValueError(
            f"there can be at most {MOST_GROUPS} groups, but keys with "
            f"{' by '.join(map(str, sizes))} values have {size} combinations"
        )
    return size


def product_codes(sizes: Sequence[int], *codes: Array) -> Array:
    return mixed(codes, sizes)


def all_combinations(codes: Sequence[Array], sizes: Sequence[int]) -> Partition:
    """A group for each combination, in row-major order."""
    size = product_size(sizes)
    return Partition(product_codes(sizes, *codes), size)


def combinations(
    codes: Sequence[Array], sizes: Sequence[int], sort: bool = True
) -> tuple[Partition, list[Array]]:
    """The combinations that occur, sorted or else in order of first appearance.

    Also gives an array for each key, with its code in each group.
    """
    fitting = max(n for n in range(len(sizes) + 1) if math.prod(sizes[:n]) <= MOST_COMBINATIONS)
    head = sizes[:fitting]
    found, numbers = compacted(mixed(codes[:fitting], head), math.prod(head), sort)
    digits = digits_of(numbers, head)
    if fitting == len(sizes):
        return Partition(found, len(numbers)), digits
    # There are no more of those that occur than there are labels, so they go on as one key.
    partition, (first, *rest) = combinations(
        [found, *codes[fitting:]], [len(numbers), *sizes[fitting:]], sort
    )
    return partition, [*(taken(each, first) for each in digits), *rest]


def digits_of(numbers: Array, sizes: Sequence[int]) -> list[Array]:
    """As numpy.unravel_index, which is slower and takes at most 64 sizes. They are narrow."""
    digits = [np.empty(len(numbers), np.min_scalar_type(-1 - size)) for size in sizes]
    for part in stretches(len(numbers), CACHED):
        rest = numbers[part]
        for digit, size in zip(digits[::-1], sizes[::-1], strict=True):
            higher = rest // size
            digit[part], rest = rest - higher * size, higher
    return digits
