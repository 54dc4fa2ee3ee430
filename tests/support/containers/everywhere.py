"""Compares every function on a Dask array with itself in memory. A new process can run it."""

import itertools
import warnings
from unittest import mock

import dask
import dask.array as da
import numpy as np

import ndreduce as nr

from ..catalogue import HALVES, SINGLES, WEIGHTED, assert_close

GRID = np.random.default_rng(0).normal(size=(6, 6)).round(1)
VALUES = {
    "floats": GRID,
    "wide": (GRID * 10).astype("i8") + 2**60,
    "dates": np.where(GRID > 1, np.timedelta64("NaT", "s"), (GRID * 10).astype("m8[s]")),
    "masked": np.ma.masked_greater(GRID, 1),
}
EDGES = np.array([-1.0, 0, 1])
NEVER_LAZY = ("histogram", "Accumulator", "select_and_scatter")


def by_lazy_labels(a, axis):
    labels = HALVES if isinstance(a, np.ndarray) else da.from_array(HALVES, 4)
    groups = nr.groupby(labels, size=3)
    found = groups.describe(a, axis, stats=("max", "median"), skipna=True)
    narrow = a % 64 if a.dtype.kind == "i" else a  # since a lazy label may need NaN
    return *found, groups.cummax(narrow, axis), groups.broadcast(found.max, axis)


CALLS = {name: x for name, x in SINGLES.items() if name not in NEVER_LAZY and "matrix" not in name}
CALLS |= {
    **{
        f"weighted {name}": lambda a, axis, call=call: call(a, weights=abs(GRID) + 1, axis=axis)
        for name, call in WEIGHTED.items()
        if name not in NEVER_LAZY
    },
    "histogram": lambda a, axis: nr.histogram(a, EDGES, axis=axis, density=True)[0],
    "histogram2d": lambda a, axis: nr.histogram2d(a[:, 0], a[:, 4], EDGES)[0],
    "interpolate along x": lambda a, axis: nr.interpolate(a, axis, x=np.arange(6.0) ** 2),
    "footprint": lambda a, axis: nr.median_filter(a, footprint=np.eye(3), mode="wrap"),
    "min_count": lambda a, axis: nr.describe(a, axis, stats=("std", "p10"), min_count=6),
    "keepdims": lambda a, axis: nr.quantile(a, [0.9, 0.1], axis, keepdims=True),
    "blanked": lambda a, axis: nr.sigma_clip(a, 1.27, axis=axis or 0, masked=False),
    "where": lambda a, axis: nr.nanmean(a, axis, where=GRID < 0.7),
    "mask_value": lambda a, axis: nr.sigma_clipped_stats(a, mask_value=GRID[0, 0], axis=axis),
    "masked partner": lambda a, axis: nr.move_cov(a, VALUES["masked"][::-1], 3, 2, axis),
    "lazy labels": by_lazy_labels,
}


def parts_of(result):
    return [*result] if isinstance(result, tuple) else [result]


def check(name, kind, change=lambda x: x, scheduler="synchronous", may_refuse=None):
    """Along the first axis and along all, wherever the kernels take that in memory."""
    call, values = CALLS[name], VALUES[kind]
    for axis in (0, None):
        with warnings.catch_warnings(action="ignore"):
            try:
                with only_kernels():
                    wanted = call(values, axis=axis)
            except (TypeError, ValueError, RuntimeError):
                continue
            lazy = change(da.from_array(values, (2, 3), asarray=False))
            try:
                found, again = (parts_of(call(lazy, axis=axis)) for _ in range(2))
            except ValueError as error:
                if may_refuse and may_refuse in str(error):
                    continue
                raise
            assert [x.name for x in found] == [x.name for x in again]
            for own, right in zip(found, parts_of(wanted), strict=True):
                assert_same(
                    own.compute(scheduler=scheduler), right, "rank" in name or "lazy" in name
                )


def assert_same(found, wanted, may_be_float):
    """Lazy ranks, and results for lazy labels, are floats in case they need NaN."""
    assert_close(found, wanted, 1e-9)
    assert np.ma.isMaskedArray(found) == np.ma.isMaskedArray(wanted)
    assert may_be_float or found.dtype == wanted.dtype


def only_kernels():
    return mock.patch("ndreduce._compat.fallback.fall_back", side_effect=TypeError)


def check_all():
    for size, name, kind in itertools.product(("64 B", "128 MiB"), CALLS, VALUES):
        if size == "128 MiB" or kind == "floats":
            with dask.config.set({"array.chunk-size": size}):
                try:
                    check(name, kind)
                except Exception as error:
                    error.add_note(f"in {name} of {kind}, with chunks of {size}")
                    raise
