"""For every row that has a state, any split and merge agrees with a single pass."""

import numpy as np
import pytest
from hypothesis import given, note
from numpy.testing import assert_allclose, assert_array_equal
from support import values
from support.arrays import FLOATS, REALS, pick, scramble, seeds
from support.containers.lazy import random_sizes
from support.fingerprints import near_one
from support.oracles.descriptions import random_fill

from ndreduce._compat.reductions.plans import plan_statistic
from ndreduce._core.dtypes import same
from ndreduce._core.table.statistics import ROWS, STATISTICS
from ndreduce._ops.reduce.states import merge, positions, squeezed, state_plan


def random_values(rng, name, dtype):
    shape = pick(rng, (0, 1, 2, 7, 100, 1500)), pick(rng, (1, 3, 20, 300))
    if name == "prod":
        fill = near_one if dtype.kind == "f" else lambda *how: values.whole_range(*how) | 1
    else:
        fill = pick(rng, (values.few, random_fill(rng, dtype, gaps=False)))
    specials = pick(rng, ((), (), (np.nan,), (np.inf,), (np.inf, -np.inf, np.nan, 0.0)))
    return scramble(rng, values.sprinkled(fill, *specials)(rng, shape, dtype))


def split_and_merge(rng, steps, arrays):
    """Rows are cut anywhere, and the parts are merged in any order and any tree."""
    parts, start = [], 0
    for size in random_sizes(rng, len(arrays[0]), 12):
        parts.append(steps.summarise(tuple(a[start : start + size] for a in arrays), (0,)))
        for column in positions(parts[-1]):
            column += start
        start += size
    while len(parts) > 1:
        count = rng.integers(2, len(parts) + 1)
        parts.append(merge(*(parts.pop(rng.integers(len(parts))) for _ in range(count))))
    return squeezed(parts[0], (0,))


def assert_agree(row, merged, single, array):
    """Each may be off by the promised ulp, so they may differ by twice that."""
    name = row.name
    assert (merged.dtype, merged.shape) == (single.dtype, single.shape)
    if single.dtype.kind != "f" or row.result is same:
        return assert_array_equal(merged, single)
    finite, info = np.isfinite(single), np.finfo(single.dtype)
    assert_array_equal(merged[~finite], single[~finite])
    merged, single = merged[finite].astype(float), single[finite].astype(float)
    if name in ("skew", "kurtosis"):
        return assert_allclose(merged, single, *[max(float(info.eps), 1e-11)] * 2)
    scale = np.abs(single)
    if name in ("sum", "mean"):
        largest = np.abs(np.where(np.isfinite(array), array, 0), dtype=float).max(0, initial=0)
        scale = largest[finite] * (len(array) if name == "sum" else 1)
    elif name == "logsumexp":  # the largest value is at most log(count) below the result
        scale += np.log(max(len(array), 1))
    limit = {"prod": len(array), "var": 16}.get(name, 8)
    step = np.maximum(scale * float(info.eps), float(info.smallest_subnormal))
    assert np.all(np.abs(merged - single) <= (limit if info.bits == 64 else 1) * step)


@pytest.mark.parametrize(
    "row", [row for row in ROWS if row.reducer or row.selects], ids=lambda row: row.name
)
@given(seeds)
def test_any_split_and_merge_agrees_with_a_single_pass(row, seed):
    rng = np.random.default_rng(seed)
    name, dtype = row.name, pick(rng, pick(rng, (FLOATS, REALS)))
    if not row.reducer and dtype.kind == "b":  # NumPy does not subtract booleans
        return
    with np.errstate(all="ignore"):
        array = random_values(rng, name, dtype)
        arrays = (array,) if rng.random() < 0.7 else (array, rng.random(array.shape) < 0.5)
        skipna = rng.random() < 0.5
        note(f"{name} of {dtype} {array.shape}, skipna={skipna}, masked={len(arrays) > 1}")
        projection = pick(rng, (None, row.with_center))
        mask = arrays[1].dtype if len(arrays) > 1 else None
        plan = plan_statistic(row, dtype, row.result(dtype), skipna, mask, projection=projection)
        states = split_and_merge(rng, state_plan(plan), arrays)
        assert [*states.tables] == [each.reducer_for(row.result(dtype)) for each in row.parts]
        (merged,), _ = state_plan(plan).project(states, 0)
        (single,) = plan.run(lambda results, _: results, arrays, 0)
        assert_agree(row, merged, single, array)


def test_merging_leaves_its_arguments_alone():
    steps = state_plan(plan_statistic(STATISTICS["var"], np.dtype("f8"), np.dtype("f8")))
    parts = [steps.summarise((np.arange(6.0).reshape(2, 3) * i,), (0,)) for i in range(3)]
    before = [part.tables["variance"].copy() for part in parts]
    merge(*parts)
    assert_array_equal([part.tables["variance"] for part in parts], before)
