"""A prepared call gives just what the first call would have given, whatever the values are now."""

import gc
import sys
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.arrays import DTYPES, FLOATS, pick, random_axis, scramble
from support.catalogue import PAIRS, SINGLES, WEIGHTED, along
from support.outcomes import form, outcome
from support.planning import planned_afresh
from support.values import any_scale, equal, few, sprinkled, whole_range

import ndreduce as nr
from ndreduce._native import forget_calls

# These have Python warn, or change or look at what the kernels wrote, if only for some options.
EDITED = {
    "long move_argmax": along("move_argmax", 40, 1, center=True),
    "long move_rank": along("move_rank", 40, 1, center=True),
    "initial": along("reduce_window", "max", 2, initial=3),
    "empty boxes": along("reduce_window", "max", 2, padding=(3, 3)),
    "footprint": lambda a, axis: nr.median_filter(a, 3, [1, 0, 1], axes=axis),
    "scale": along("median_abs_deviation", scale=2.0),
    "ordinal": along("rankdata", "ordinal"),
    "refusing": along("rankdata", nan_policy="raise"),
    "min_count": along("describe", stats=("any", "all", "p10", "sem"), skipna=True, min_count=5),
    "truths": along("describe", stats=("any", "all")),
    "disorder": along("quantile", [0.9, 0.1]),
    "levels": along("nanpercentile", [10, 90], keepdims=True),
    "returned": along("average", returned=True),
}
CALLS = {
    **{name: (call, 1) for name, call in (SINGLES | EDITED).items()},
    **{name: (call, 2) for name, call in PAIRS.items()},
    "mean=": (lambda a, b, axis: nr.nanstd(a, axis, mean=b), 2),
    "where=": (lambda a, b, axis: nr.describe(a, axis, where=b > 0), 2),
    **{
        f"weighted {name}": (partial(lambda f, a, w, **o: f(a, weights=w, **o), call), 2)
        for name, call in WEIGHTED.items()
    },
}


def zeros(rng, shape, dtype):
    return np.zeros(shape, dtype)


def positive(rng, shape, dtype):
    return rng.integers(1, 100, shape).astype(dtype)


def only_gaps(rng, shape, dtype):
    return np.full(shape, np.nan if dtype.kind in "fc" else 1, dtype)


def hard(rng, shape, dtype):
    fill = sprinkled(any_scale, np.nan, np.inf) if dtype.kind in "fc" else whole_range
    return fill(rng, shape, dtype)


FILLS = (zeros, positive, only_gaps, few, equal, hard, sprinkled(positive, np.nan))


def bits(result):
    if isinstance(result, tuple):
        return [*map(bits, result)]
    return np.asarray(result).tobytes(), np.ma.getmaskarray(result).tobytes()


def seen(call, *arrays, **options):
    result, error, warnings = outcome(call, *arrays, **options)
    return form(result), error or bits(result), warnings


@pytest.mark.parametrize("name", CALLS)
def test_it_does_not_matter_which_values_prepared_a_call(name):
    (call, count), rng = CALLS[name], np.random.default_rng([*name.encode()])
    for dtype in (*DTYPES, *FLOATS * 3):
        shape = pick(rng, [(6,), (6,), (6, 6), (6, 70), (2000,)])
        axis = pick(rng, (0, 0, random_axis(rng, len(shape))))
        layouts = rng.integers(2**32, size=count)

        def arrays(dtype=dtype, shape=shape, layouts=layouts):
            fill = pick(rng, FILLS)
            with np.errstate(all="ignore"):
                made = [np.asarray(fill(rng, shape, dtype), dtype) for _ in layouts]
            return [*map(scramble, map(np.random.default_rng, layouts), made)]

        trials = [arrays() for _ in range(4)]
        with planned_afresh():
            found = [seen(call, *each, axis=axis) for each in trials]
        for each, result in zip(trials[1:], found[1:], strict=True):
            with planned_afresh():
                assert result == seen(call, *each, axis=axis), (dtype, shape, axis)


def labelled_calls(rng, rows):
    """On new labels, times and edges of one shape. Some labels may have no group."""
    groups = nr.groupby(rng.integers(-rng.integers(2), rng.integers(1, 6), rows), size=5)
    times = rng.integers(0, pick(rng, (2, 9, 1000)), rows).cumsum()
    edges = pick(rng, (np.sort(rng.normal(0, 50, 4)), np.linspace(0, rng.integers(1, 99), 4)))
    spans, within = nr.rolling(8, times=times, center=True), nr.rolling(3, groups=groups)
    return [
        *(
            partial(getattr(groups, x), axis=0)
            for x in ("mean", "min", "median", "cumsum", "bfill")
        ),
        partial(groups.describe, axis=0, stats=("var", "argmax", "count", "last"), skipna=True),
        *(partial(getattr(groups, x), axis=0) for x in ("rankdata", "cummax")),
        partial(groups.ewm_var, span=3, axis=0),
        *(partial(getattr(w, x), axis=0) for w in (spans, within) for x in ("std", "first", "p10")),
        partial(spans.describe, axis=0, stats=("sum", "max", "p10", "p90")),
        partial(nr.histogram, bins=edges, axis=0),
    ]


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u8", "i2", "?"])
@pytest.mark.parametrize("shape", [(9,), (40, 12), (5000,)])
def test_it_does_not_matter_which_labels_prepared_a_call(dtype, shape):
    rng = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        values = [
            np.asarray(pick(rng, FILLS)(rng, shape, np.dtype(dtype)), dtype) for _ in range(8)
        ]
    trials = [(call, a) for a in values for call in labelled_calls(rng, shape[0])]
    with planned_afresh():
        found = [seen(*trial) for trial in trials]
    for trial, result in zip(trials, found, strict=True):
        with planned_afresh():
            assert result == seen(*trial), trial[0]


def test_a_call_on_small_integers_is_no_guide_for_wide_ones():
    small, wide = np.arange(6), 2**62 + np.arange(6)
    for a in small, small, wide, wide, small, wide:
        assert_array_equal(nr.move_var(a, 2)[1:], 0.25)
        assert_array_equal(nr.rolling().var(a)[1], 0.25)
        assert nr.covariance_matrix(a[:2, None]) == 0.25


@pytest.mark.parametrize(
    "line",
    [
        *("g.mean(m, 0)", "g.describe(m, 0)", "g.max(i)", "g.cumsum(i)", "g.ffill(m, 0)"),
        *("w.mean(i)", "w.describe(m, 0, stats=('last', 'std', 'median'))", "nr.rolling().sum(i)"),
        *("nr.histogram(m, 5)", "nr.histogram2d(i, m[:, 0])", "nr.sigma_clip(m, axis=0)"),
    ],
)
def test_the_walks_with_labels_and_bounds_are_prepared(line):
    rng = np.random.default_rng(0)
    names = {"nr": nr, "m": rng.random((30, 40)), "i": rng.integers(9, size=30)}
    forget_calls()
    for is_first in True, False:
        g, w = nr.groupby(rng.permutation(30) % 4), nr.rolling(5, times=rng.random(30).cumsum())
        call = eval(f"lambda: {line}", names | {"g": g, "w": w})
        assert is_planned(call, "ndreduce._ops.layout") == is_first


def is_planned(call, by="ndreduce._api"):
    """Whether the call goes through its Python wrapper, or another module."""
    modules = []
    sys.setprofile(lambda frame, *_: modules.append(frame.f_globals.get("__name__", "")))
    try:
        call()
    finally:
        sys.setprofile(None)
    return any(module.startswith(by) for module in modules)


@pytest.mark.parametrize(
    "line",
    [
        *("std(a, ddof=1)", "nanmean(m, axis=(0, 1), keepdims=True)", "argmax(m, 1)", "average(a)"),
        *("average(a, weights=b)", "vector_norm(m, 0, ord=1)", "describe(m)", "regression(a, b)"),
        *("median(a)", "nanmedian(m, 1)", "quantile(a, 0.3)", "percentile(m, [10, 90], 0)"),
        *("cumsum(m)", "cummax(m, 0)", "ewm_corr(a, b, span=3)", "bfill(a)", "interpolate(m)"),
        *("move_mean(a, np.int64(5))", "move_median(a, 21)", "move_cov(m[:, 0], m[:, 1], 4)"),
        *("rankdata(a)", "median_filter(m, 3)", "uniform_filter(m, (3, 5), mode='wrap')"),
        *("reduce_window(m, 'max', 2, 2)", "average(m, 0, a[:30])", "cumprod(a * 1e-300)"),
        *("ptp(m, 1)", "sum(a * 1j)", "describe(m, min_count=40)"),
    ],
)
def test_every_family_is_prepared(line):
    rng = np.random.default_rng(0)
    names = {"np": np, "nr": nr, "a": rng.random(2500), "b": rng.random(2500)}
    call = eval(f"lambda: nr.{line}", names | {"m": rng.random((30, 40))})
    assert is_planned(call)
    assert not is_planned(call)


def test_a_reduction_is_prepared_for_any_length():
    nr.std(np.ones(3))
    assert not is_planned(lambda: nr.std(np.arange(50.0)[::2]))
    assert nr.std(np.arange(0.0, 10, 2)) == 8**0.5


def test_options_that_are_equal_but_differ_in_type_are_told_apart():
    a = np.arange(6, dtype="i2").reshape(2, 3)
    assert [nr.quantile(a, q).dtype for q in (1, 1.0, 1, np.float32(1))] == ["i2", "f8", "i2", "f4"]
    nr.sum(a, 1)
    with pytest.raises(TypeError):
        nr.sum(a, True)
    nr.median(a, axis=0)
    with pytest.raises(TypeError):
        nr.median(("axis",), a, 0)


def test_a_list_that_changes_is_read_again():
    a, q = np.arange(11.0), [0.1, 0.5]
    nr.quantile(a, q)
    q[1] = 0.9
    assert_array_equal(nr.quantile(a, q), [1, 9])


def test_one_array_given_twice_prepares_nothing_for_two():
    a, b = np.arange(5.0), np.arange(5.0)[::-1].copy()
    for call, last in ((nr.covariance, -2), (partial(nr.move_cov, window=5), -2)):
        call(a, a)
        assert np.ravel(call(a, b))[-1] == last


def test_results_are_new_and_no_array_is_kept():
    a = np.arange(9.0)
    results = [nr.move_mean(a, 3) for _ in range(3)]
    assert not any(np.shares_memory(results[i], results[i - 1]) for i in range(3))
    assert all(each.flags.writeable for each in results)
    references = [*map(weakref.ref, (a, *results))]
    del a, results
    assert [each() for each in references] == [None] * 4


def test_an_out_is_filled_each_time():
    for call in (nr.cumsum, partial(nr.sum, axis=()), partial(nr.median, axis=())):
        for start in range(3):
            a, out = np.arange(start, start + 1.0), np.empty(1)
            assert call(a, out=out) is out
            assert out == start


def test_the_memory_of_prepared_calls_is_bounded():
    a = np.ones(4000)
    tracemalloc.start()
    try:
        for length in range(10, 4000):
            nr.move_mean(a[:length], 3)
        gc.collect()
        assert tracemalloc.get_traced_memory()[1] < 12e6
    finally:
        tracemalloc.stop()


def test_threads_share_prepared_calls():
    arrays = np.random.default_rng(0).random((64, 20_000))

    def results(a):
        return bits((nr.move_median(a, 9), nr.cumsum(a), nr.median(a), nr.std(a)))

    with ThreadPoolExecutor(4) as pool:
        found = [*pool.map(results, arrays)]
    for a, result in zip(arrays, found, strict=True):
        with planned_afresh():
            assert result == results(a)


def test_a_plan_that_depends_on_the_values_of_a_center_is_not_kept():
    nr.std(np.ones(4), mean=np.ones(1))
    found = nr.std(np.array([1e308, 0, 0, 0]), mean=np.array([-1e308]))
    assert found == pytest.approx(7**0.5 / 2 * 1e308)
