"""Codes in several patterns, and a statistic of groups checked against its twin."""

import numpy as np

from .twins import assert_close, twin

PATTERNS = ("sorted", "skewed", "scattered")


def codes_for(shape, size, pattern="scattered"):
    """Some values have no group, and of more than two groups, the second has no values."""
    rng, count = np.random.default_rng(2), np.prod(shape)
    shares = rng.random(count) ** (8 if pattern == "skewed" else 1)
    codes = (size * (np.sort(shares) if pattern == "sorted" else shares)).astype(np.int64)
    codes[(rng.random(count) < 0.05) | ((codes == 1) & (size > 2))] = -1
    return codes.reshape(shape)


def assert_groups_match(found, row, array, codes, size, axes, skipna=False):
    """For a few groups of a few series. The axes ascend, and the array may be masked."""
    kept = [n for i, n in enumerate(array.shape) if i not in axes]
    assert found.shape == (*kept[: axes[0]], size, *kept[axes[0] :])
    assert found.dtype == row.result(array.dtype.newbyteorder("="))
    found = np.moveaxis(found, axes[0], -1)
    array = np.moveaxis(array, axes, range(-len(axes), 0))
    for series in {(0,) * len(kept), tuple(n - 1 for n in kept)}:
        values = np.ma.getdata(array[series]).ravel()
        present = ~np.ma.getmaskarray(array[series]).ravel() & ~(skipna & np.isnan(values))
        for group in {0, 1, size // 2, size - 1}:
            wanted = twin(row, values, present & (codes.ravel() == group))
            assert_close(found[*series, group], wanted, (array.shape, size, series, group))
