"""The decorator: arguments, results, the cache, errors, limits and memory."""

import collections
import functools
import operator
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ndreduce as nr
from ndreduce._api.fuse import CACHED_SIGNATURES
from ndreduce._fuse import nodes, schedule

X = np.arange(12.0).reshape(4, 3)


@nr.fuse
def total(x, scale=1):
    """The sum, scaled."""
    return (x * scale).sum()


def counting(function):
    """The function fused, and a list that grows whenever it is traced."""
    traces = []
    return nr.fuse(lambda *args: traces.append(1) or function(*args)), traces


def test_it_keeps_the_name_and_pickles():
    assert (total.__name__, total.__doc__) == ("total", "The sum, scaled.")
    assert pickle.loads(pickle.dumps(total)) is total
    assert pickle.loads(pickle.dumps(nr.fuse(operator.neg)))(X).sum() == -66


def test_it_takes_only_functions():
    with pytest.raises(TypeError, match="not int"):
        nr.fuse(3)


def test_numbers_are_read_at_each_call(native_only):
    fused, traces = counting(lambda x, k, ddof: (x * (k + 1)).var(ddof=ddof))
    for k, ddof in [(1, 0), (2, 1), (-7, 3)]:
        assert_allclose(fused(X, k, ddof), (X * (k + 1)).var(ddof=ddof), 1e-15)
    assert len(traces) == 1


def test_captured_values_are_frozen():
    weights, scale = np.ones(3), 2
    fused = nr.fuse(lambda x: (x * weights * scale).sum())
    assert fused(X) == 132
    weights[:], scale = 0, 5
    assert fused(X) == 132


def test_keywords_lists_and_numpy_scalars(native_only):
    assert total(X, scale=2) == total(scale=2, x=X) == total(X.tolist(), np.int8(2)) == 132
    subtract = nr.fuse(lambda a, b: a - b)
    assert (subtract(a=5, b=3), subtract(b=5, a=3)) == (2, -2)


def test_ways_to_fix_an_axis(native_only):
    def function(x, axis):
        return x.sum(axis)

    fused = nr.fuse(function)
    for axis in (None, (0,), (1,), (0, 1)):
        assert_array_equal(fused(X, axis), X.sum(axis), strict=True)
    assert_array_equal(nr.fuse(functools.partial(function, axis=1))(X), X.sum(1))
    with pytest.raises(TypeError, match="as an axis"):
        fused(X, 1)


def test_results_keep_their_containers():
    Pair = collections.namedtuple("Pair", "low high")
    found = nr.fuse(lambda x: {"ends": Pair(x.min(), x.max()), "more": [(x.sum(),), None, x.ndim]})
    assert found(X) == {"ends": (0, 11), "more": [(66,), None, 2]}
    assert type(found(X)["ends"]) is Pair


def test_results_share_no_memory():
    captured = np.ones(3)

    @nr.fuse
    def function(x, z):
        y = x + 1
        return x, x * 1, y, y, x + 1, x.sum(0), x.sum(0), x.sum(0, keepdims=True), z.real, captured

    z = np.ones(2, complex)
    arrays = [X, z, captured, *function(X, z), *function(X, z)]
    for place, array in enumerate(arrays):
        assert not any(np.shares_memory(array, other) for other in arrays[:place]), place


def test_operators_in_place(native_only):
    def function(x):
        y = alias = x.astype("f4")
        y -= x.mean()
        y *= 2
        return alias

    assert_array_equal(nr.fuse(function)(X), function(X), strict=True)


def test_a_fused_function_becomes_part_of_its_caller():
    fused = nr.fuse(lambda x: total(x, 2) + x.max())
    assert fused(X) == 143
    assert len(fused.explain(X).sweeps) == 1


@pytest.mark.parametrize("array", [np.ma.masked_less(X, 6), X.astype(object)], ids=type)
def test_what_has_no_kernel_runs_unfused(array, fallbacks):
    assert total(array) == array.sum()
    assert len(fallbacks()) == 1
    with pytest.raises(TypeError, match="runs unfused"):
        total.explain(array)


def test_a_number_whose_value_changes_a_type_runs_unfused(fallbacks):
    fused = nr.fuse(lambda x, n: (x * 2**n).sum())
    assert (fused(np.arange(4), 1), fallbacks()) == (12, [])
    assert (fused(np.arange(4), -1), len(fallbacks())) == (3.0, 1)


def test_a_plan_serves_one_signature():
    fused, traces = counting(lambda x, k: (x * k).sum())
    for _ in range(2):
        for x, k in [(X, 1), (X, 1.0), (X, True), (X[:1], 1), (X.astype("f4"), 1)]:
            assert_array_equal(fused(x, k), (x * k).sum(), strict=True)
    assert len(traces) == 5


def test_the_cache_is_bounded():
    fused, traces = counting(lambda x: x.sum() * 0 + x.size)
    lengths = range(CACHED_SIGNATURES + 10)
    assert [fused(np.ones(n)) for n in lengths] == [*lengths]
    assert len(fused._plans) == CACHED_SIGNATURES
    fused(np.ones(lengths[-1]))
    assert len(traces) == len(lengths)


def test_threads_share_a_fused_function():
    x = np.ones(2**16)
    with ThreadPoolExecutor(4) as pool:
        found = [*pool.map(lambda k: total(x[k % 3 :], k), range(60))]
    assert found == [k * (x.size - k % 3) for k in range(60)]


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda x: x if x.sum() > 0 else -x, "`if`"),
        (lambda x: x[0], "indexing"),
        (lambda x: [*x], "iterating"),
        (lambda x: float(x.sum()), "float()"),
        (lambda x: x @ x, "matmul"),
        (lambda x: np.matmul(x, x), "matmul"),
        (lambda x: x.T, "ndarray.T"),
        (lambda x: x.reshape(-1), "ndarray.reshape"),
        (lambda x: np.cumsum(x), "numpy.cumsum"),
        (lambda x: np.linalg.norm(x), "numpy.linalg.norm"),
        (lambda x: np.add.reduce(x), "numpy.add.reduce"),
        (lambda x: np.add(x, 1, out=np.empty_like(X)), "out="),
        (lambda x: np.sqrt(x, where=x > 0), "where="),
        (lambda x: x.sum(0, out=np.empty(3)), "out="),
        (lambda x: x.max(initial=x.mean()), "traced data"),
        (lambda x: x.std(ddof=x.var() / 100), "ddof cannot depend"),
        (lambda x: np.where(x), "numpy.where with one argument"),
        (lambda x: np.asarray(x), "numpy.asarray"),
        (lambda x: x.astype(object), "dtype object"),
        (lambda x: x + np.ma.ones(3), "MaskedArray"),
        (lambda x: (x * 1j).max(), "max of complex128"),
        (lambda x: operator.iadd(x, 1), "changing an argument"),
        (lambda x: {x.ndim}, "cannot return a set"),
    ],
)
def test_what_is_unsupported_is_named(function, name):
    with pytest.raises(TypeError, match=re.escape(name)) as error:
        nr.fuse(function)(X)
    assert not str(error.value).endswith("in a fused function")  # an alternative follows


def test_traced_data_cannot_outlive_its_function():
    kept = []
    nr.fuse(kept.append)(X)
    with pytest.raises(TypeError, match="kept after"):
        kept[0] + 1


@pytest.mark.parametrize("function", [operator.add, lambda a, b: np.where(a, a, b)])
def test_mismatched_shapes_raise_as_in_numpy(function):
    with pytest.raises(ValueError, match="broadcast") as theirs:
        function(X, np.ones(4))
    with pytest.raises(ValueError, match=re.escape(str(theirs.value))):
        nr.fuse(function)(X, np.ones(4))


def test_errors_of_reductions():
    with pytest.raises(np.exceptions.AxisError):
        nr.fuse(lambda x: x.sum(2))(X)
    with pytest.raises(ValueError, match="zero-size array"):
        nr.fuse(lambda x: (x + 1).max())(X[:0])


@pytest.mark.parametrize("threads", [1, 2])
def test_floating_point_errors_follow_errstate(threads):
    x, fused = np.ones(2**19), nr.fuse(lambda x: (1 / x).max())
    x[-5] = 0
    nr.set_num_threads(threads)
    with pytest.warns(RuntimeWarning, match="divide by zero"):
        fused(x)
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        fused(x)
    with np.errstate(divide="ignore"):
        assert fused(x) == np.inf


def test_a_long_expression():
    def function(x):
        for step in range(3000):
            x = x + step
        return x.sum()

    fused = nr.fuse(function)
    assert fused(X) == function(X)
    assert fused.explain(X).to_dot().count('"add') == 3000


def test_an_endless_expression_is_refused_while_it_is_traced(monkeypatch):
    def function(x):
        while True:
            x = -x

    monkeypatch.setattr(nodes, "MAX_NODES", 2000)
    with pytest.raises(ValueError, match="at most 2,000 nodes"):
        nr.fuse(function)(X)


def test_too_much_recomputation_is_refused(monkeypatch):
    def function(x):
        for _ in range(100):
            x = x - x.mean()
        return x.max()

    monkeypatch.setattr(schedule, "MAX_INSTRUCTIONS", 2000)
    with pytest.raises(ValueError, match="2,000 steps"):
        nr.fuse(function)(X)


def test_the_most_arrays_in_one_expression():
    fused = nr.fuse(lambda *arrays: sum(arrays).sum())
    assert fused(*[X] * 62) == 62 * 66
    with pytest.raises(ValueError, match="at most 63 arrays"):
        fused(*[X] * 63)


def test_many_results_take_more_sweeps():
    fused = nr.fuse(lambda x: [(x + k).sum() for k in range(100)])
    assert fused(X) == [66 + 12 * k for k in range(100)]
    assert "cannot take more arrays" in fused.explain(X).sweeps[1]


@pytest.mark.parametrize("threads", [1, 2])
def test_nothing_full_size_is_stored(threads, count_allocations):
    setup = f"""
        def errors(predicted, truth, axis):
            d = predicted - truth
            return d.mean(axis), d.std(axis), np.abs(d).max(axis)

        errors, a, b = nr.fuse(errors), np.ones((4000, 2500)), np.full((4000, 2500), 3.0)
        deviation = nr.fuse(lambda x: abs(x - x.mean(0)).mean(0))
        part = nr.fuse(lambda x: (x * 1j).imag)
        nr.set_num_threads({threads})
    """
    results = {
        "errors(a, b, None)": 0,
        "errors(a, b, (0,))": 3 * 8 * 2500,
        "errors(a, b, (1,))": 3 * 8 * 4000,
        "deviation(a)": 8 * 2500,
        "part(a[:400])": 8 * 400 * 2500,
    }
    for expression, usage in count_allocations(setup, results).items():
        assert usage.peak - results[expression] < 2_000_000, expression


def test_other_lengths_share_a_plan_and_its_bits():
    def scores(a, b):
        return ((a - a.mean(1, keepdims=True)) * b).std(0), (a / b.max()).sum(keepdims=True)

    fused, traces = counting(scores)
    for shape in (5, 3), (900, 70), (2, 20_000), (4, 4), (1, 6):
        a, b = np.random.default_rng(0).random((2, *shape))
        for ours, alone, plain in zip(
            fused(a, b), nr.fuse(scores)(a, b), scores(a, b), strict=True
        ):
            np.testing.assert_array_equal(ours, alone, strict=True)
            np.testing.assert_allclose(ours, plain, 1e-12, strict=True)
    assert len(traces) == 3  # equal lengths, and a length of 1, broadcast in other ways


@pytest.mark.parametrize(
    "length", [len, np.size, lambda x: x.size, lambda x: (x + 1).shape[0], lambda x: np.shape(x)[0]]
)
def test_a_function_that_asks_for_a_length_gets_each(length):
    fused = nr.fuse(lambda x: x.sum() * length(x))
    assert [fused(np.ones(n)) for n in (2, 3, 4)] == [4, 9, 16]


def test_a_builtin_that_asks_for_a_length_gets_each():
    assert [*map(nr.fuse(len), (np.ones(5), np.ones(3)))] == [5, 3]


def test_a_list_is_traced_as_an_array():
    assert nr.fuse(lambda x: nr.sum(x) + nr.describe(x).max)([1.0, 3.0]) == 7
    assert nr.fuse(lambda x: nr.sum(x, axis=0) + nr.average(x, weights=x))((1.0, 3.0)) == 6.5


def test_a_captured_array_still_has_to_broadcast():
    weights = np.arange(3.0)
    fused = nr.fuse(lambda x: x.astype((x * weights).dtype).sum())
    assert fused(np.ones(3)) == 3
    with pytest.raises(ValueError, match="broadcast"):
        fused(np.ones(4))
