"""mode and nunique, against sorting. tests/contract takes them through every walk."""

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support.repeats import DTYPES, drawn, sortable

import ndreduce as nr
from ndreduce._ops.lines.axes import LONGEST_COPY
from ndreduce._ops.lines.censuses import LONGEST_UNTALLIED

pytestmark = pytest.mark.usefixtures("native_only")

BOTH = ("mode", "nunique")


def by_sorting(line, skipna):
    """NumPy takes all NaNs for one value, which it sorts last."""
    line = sortable(np.ma.compressed(line))
    values, counts = np.unique(line[line == line] if skipna else line, return_counts=True)
    nothing = {"f": np.nan, "m": "NaT", "M": "NaT"}.get(line.dtype.kind, 0)
    return values[counts.argmax()] if len(values) else nothing, len(values)


def check(found, lines, skipna):
    modes, counts = zip(*(by_sorting(line, skipna) for line in lines), strict=True)
    assert_array_equal(found.mode, np.array(modes, lines[0].dtype.newbyteorder("=")), strict=True)
    assert_array_equal(found.nunique, np.array(counts, np.intp), strict=True)


@given(
    st.sampled_from(DTYPES),
    st.sampled_from([(37, 1), (37, 6), (19, 45), (5, 256), (5, 513), (1, 9), (2, 20_000), (4, 0)]),
    st.sampled_from([1, 30, 100_000]),
    st.sampled_from([0, 0.15, 0.9]),
    st.booleans(),
    st.integers(0, 2**32),
)
def test_any_values(dtype, shape, distinct, gaps, skipna, seed):
    rng = np.random.default_rng(seed)
    a = drawn(rng, shape, dtype, distinct, gaps)
    a = np.asfortranarray(a) if rng.random() < 0.5 else a
    a = np.ma.array(a, mask=rng.random(shape) < gaps) if rng.random() < 0.3 else a
    check(nr.describe(a, 1, stats=BOTH, skipna=skipna), a, skipna)


@pytest.mark.parametrize("dtype", ["f4", "f8", "u8", "M8[s]"])
@pytest.mark.parametrize(("distinct", "gaps"), [(1, 0), (3000, 0.01), (10**6, 0), (9, 1)])
def test_long_lines_and_groups_of_every_size(dtype, distinct, gaps):
    nr.set_num_threads(3)
    rng = np.random.default_rng(0)
    sizes = [0, 1, 7, 7, 300, 90_000, LONGEST_COPY + 1]
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    a, groups = drawn(rng, len(labels), dtype, distinct, gaps), nr.groupby(labels, size=len(sizes))
    for skipna in (False, True):
        check(nr.describe(a[None], 1, stats=BOTH, skipna=skipna), [a], skipna)
        lines = [a[labels == i] for i in range(len(sizes))]
        check(groups.describe(a, stats=BOTH, skipna=skipna), lines, skipna)


@pytest.mark.parametrize(
    ("dtype", "low", "size"),
    [("?", 0, 2), ("u1", 0, 256), (">i2", -9, 99), ("i8", 2**52 - 99, 99), ("u8", 2**52 - 9, 99)],
)
@pytest.mark.parametrize("length", [LONGEST_UNTALLIED + 1, LONGEST_COPY + 1])
def test_long_lines_of_integers_in_a_small_range(dtype, low, size, length):
    rng = np.random.default_rng(0)
    a = (low + rng.integers(size, size=(3, length))).astype(dtype)
    hidden = rng.random(a.shape) < [[0], [0.9999], [1]]
    for values in (a, np.ma.array(a, mask=hidden), np.ma.array(a, mask=True)):
        check(nr.describe(values.T, 0, stats=BOTH), values, skipna=False)


@pytest.mark.parametrize("window", [1, 4, 70, None])
@pytest.mark.parametrize("dtype", ["f4", "M8[ns]"])
@pytest.mark.parametrize("distinct", [2, 200])
def test_each_window(window, dtype, distinct):
    a = drawn(np.random.default_rng(0), 700, dtype, distinct, 0.2)
    lines = [a[max(stop - (window or stop), 0) : stop] for stop in range(1, len(a) + 1)]
    found = nr.rolling(window).describe(a, stats=BOTH, min_count=0)
    check(found._replace(nunique=found.nunique.astype(np.intp)), lines, skipna=True)


def test_windows_with_too_few_values():
    found = nr.rolling(3).describe([2, 2, 1, 1], stats=BOTH)
    assert_array_equal(found, [[np.nan, np.nan, 2, 1], [np.nan, np.nan, 2, 2]])


@pytest.mark.parametrize("length", [4, 1000, LONGEST_COPY + 4])
def test_the_two_zeros_are_the_positive_one(length):
    a = np.tile([-0.0, 3, -0.0, 0.0], (5, length // 4))
    mode, nunique = nr.describe(a, 1, stats=BOTH)
    assert (mode.tobytes(), nunique.tolist()) == (bytes(40), [2] * 5)


@pytest.mark.parametrize("policy", ["propagate", "omit"])
def test_scipy_agrees(policy):
    a = drawn(np.random.default_rng(0), (30, 50), "f8", 3, 0.15)
    found = nr.describe(a, 0, stats="mode", skipna=policy == "omit").mode
    assert_array_equal(found, scipy.stats.mode(a, nan_policy=policy).mode)
