"""A fused function gives what the undecorated one does."""

import itertools
import numbers
import operator

import numpy as np
import pytest
from hypothesis import given, note
from numpy.testing import assert_allclose, assert_array_equal
from support import values
from support.arrays import DTYPES, INTEGERS, LARGE, MEDIUM, awkward, pick, scramble, seeds
from support.calls import REDUCTIONS, native_dtypes, random_options
from support.effort import examples
from support.expressions import Expression
from support.outcomes import form, outcome

import ndreduce as nr

UFUNCS = sorted(
    {each for each in vars(np).values() if isinstance(each, np.ufunc) and not each.signature}
    - {np.isnat},
    key=lambda ufunc: ufunc.__name__,
)
COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)


def assert_agrees(function, *arguments):
    """In errors, warnings, types and values."""
    ours, theirs = outcome(nr.fuse(function), *arguments), outcome(function, *arguments)
    assert (ours.error, ours.warnings) == (theirs.error, theirs.warnings)
    assert form(ours.result, ordered=False) == form(theirs.result, ordered=False)
    assert_array_equal(ours.result, theirs.result)


def check_expression(expression):
    note(str(expression))
    fused, bits = nr.fuse(expression.function), []
    wanted = outcome(expression.function, *expression.arguments).result
    for threads in (1, 2, 3):
        nr.set_num_threads(threads)
        found, error, _ = outcome(fused, *expression.arguments)
        assert error is None
        bits.append([np.asarray(each).tobytes() for each in found])
    assert bits[0] == bits[1] == bits[2]
    for ours, theirs, slack in zip(found, wanted, expression.slack, strict=True):
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        assert (ours.dtype.name, ours.shape) == (theirs.dtype.name, theirs.shape)
        if ours.dtype.kind == "c":  # NumPy's loops use fused multiply-add for some strides only
            eps, finite = np.finfo(ours.dtype).eps, np.isfinite(theirs)
            assert_array_equal(np.isfinite(ours), finite)
            assert_allclose(ours[finite], theirs[finite], 4 * eps, slack)
        elif slack:
            assert_allclose(ours, theirs, 0, slack)
        else:
            assert_array_equal(ours, theirs)


@examples(5)
@given(seeds)
def test_random_expressions(seed):
    check_expression(Expression(np.random.default_rng(seed)))


@examples(1 / 4)
@given(seeds)
def test_random_expressions_on_enough_values_for_threads(seed):
    check_expression(Expression(np.random.default_rng(seed), (LARGE[0], 2 * LARGE[0]), steps=6))


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_sums_that_round_have_the_same_bits_on_any_thread_count(axis, native_only):
    @nr.fuse
    def function(a, b):
        d = np.tanh(a) - b
        return d.sum(axis), d.std(axis), abs(d - d.mean(axis, keepdims=True)).mean(axis)

    a, b = np.random.default_rng(0).normal(size=(2, 3001, 301))
    found = set()
    for threads in (1, 2, 3, 7):
        nr.set_num_threads(threads)
        found.add(np.array(function(a, b)).tobytes())
    assert len(found) == 1


def samples(rng, dtype, count=150):
    if dtype.kind not in "fc":
        wide = values.whole_range(rng, count // 2, dtype)
        return rng.permutation([*wide, *values.few(rng, count // 2, dtype).astype(dtype)])
    specials = (0.0, -0.0, 1.0, np.inf, -np.inf, np.nan, 6e4)
    array = (3 * values.noise(rng, count, dtype)).astype(dtype)
    array.real[: 3 * len(specials)] = 3 * specials
    return rng.permutation(array)


@pytest.mark.parametrize("ufunc", UFUNCS, ids=lambda ufunc: ufunc.__name__)
def test_every_ufunc_on_every_dtype(ufunc, native_only):
    rng = np.random.default_rng(0)
    cases = [(dtype,) * ufunc.nin for dtype in DTYPES]
    if ufunc.nin == 2:
        cases += [(dtype, pick(rng, DTYPES)) for dtype in DTYPES]
        cases += [(np.dtype(x), np.dtype(y)) for x, y in ("lL", "Ll", "qQ", "ei", "fl", "dq")]
    for dtypes in cases:
        arrays = [samples(rng, dtype) for dtype in dtypes]
        assert_agrees(lambda *operands: ufunc(*operands), *arrays)
        if ufunc is np.power and dtypes[1].kind == "i":
            assert_agrees(lambda x, y: x**y, arrays[0], arrays[1] & 7)


@pytest.mark.parametrize("source", DTYPES, ids=str)
def test_every_cast(source, native_only):
    """C leaves the cast of a float that is out of an integer's range undefined."""
    rng = np.random.default_rng(0)
    for target in DTYPES:
        array = samples(rng, source, 3000)
        if source.kind in "fc":
            with np.errstate(all="ignore"):
                scaled = (array.real * 2.0 ** rng.integers(-160, 160, 3000) / 3).astype(source)
            array = np.concatenate([array, scaled])
        if source.kind in "fc" and target.kind in "iu":
            real, limits = array.real.astype(float), np.iinfo(target)
            array = array[(real > limits.min - 1.0) & (real < limits.max + 1.0)]
        assert_agrees(operator.methodcaller("astype", target), array)


def test_casts_to_float16_round_once(native_only):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
    assert_agrees(lambda x: x.astype("f8"), halves)
    for dtype in ("f4", "f8"):
        ties = (halves[1:].astype(dtype) + halves[:-1]) / 2
        near = np.array([np.nextafter(ties, 0), ties, -np.nextafter(ties, np.inf)])
        assert_agrees(lambda x: x.astype("f2"), near)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("number", [True, 3, -1, 300, 2.5, 1e300, 1j], ids=str)
def test_python_numbers_give_way_in_promotion(dtype, number):
    array = np.arange(1, 6).astype(dtype)
    for function in (operator.add, lambda x, n: n / x, lambda x, n: np.where(x > 2, x, n)):
        assert_agrees(function, array, number)
        assert_agrees(lambda x, function=function: function(x, number), array)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_comparisons_with_any_python_integer_stay_fused(dtype, native_only):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    array = np.array([low, 0, 1, high], dtype)
    for compare, n in itertools.product(COMPARISONS, (low - 1, low, 1, high, high + 1, -(10**30))):
        assert_agrees(lambda x, n, f=compare: (f(x, n), f(n, x)), array, n)
        assert_agrees(lambda x, n=n, f=compare: f(x, n), array)
    assert_agrees(lambda x, n: x.max() < n, array, high + 1)
    assert_agrees(lambda x, n: np.less(n, x), array, high + 1)


def test_clip(native_only):
    array = np.array([0, 5, 200, 255], np.uint8)
    for low, high in [(3, 100), (None, 7), (7, None), (9, 2), (1.5, 7), (array[::-1], 250)]:
        assert_agrees(lambda *arguments: np.clip(*arguments), array, low, high)
        assert_agrees(lambda x, low=low, high=high: x.clip(low, high), array)
    assert_agrees(lambda x: np.clip(x, np.nan, 1), np.array([0.0, np.nan]))
    assert nr.fuse(lambda x, n: np.clip(x, -1, n))(array, 1000).tolist() == array.tolist()


@pytest.mark.parametrize("name", REDUCTIONS)
@examples(1 / 3)
@given(seed=seeds)
def test_reductions_with_every_option(name, seed, native_only):
    rng = np.random.default_rng(seed)
    fill = values.sprinkled(values.few, *[np.nan] * name.startswith("nan"))
    array = awkward(rng, fill, pick(rng, native_dtypes(name)))
    options = random_options(rng, name, array)
    traced = {key: options.pop(key) for key in ("where", "weights", "ddof") if key in options}

    def function(x, **traced):
        return getattr(nr, name)(x, **options, **traced)

    ours, theirs = (outcome(each, array, **traced) for each in (nr.fuse(function), function))
    assert ours.error == theirs.error
    assert form(ours.result, ordered=False) == form(theirs.result, ordered=False)
    if not theirs.error and np.asarray(theirs.result).dtype.kind in "fc":
        assert_allclose(ours.result, theirs.result, 8 * np.finfo(np.array(ours.result).dtype).eps)
    else:
        assert_array_equal(ours.result, theirs.result)


@given(seeds)
def test_describe(seed):
    rng = np.random.default_rng(seed)
    array = awkward(rng, values.few, "f8", MEDIUM)

    def function(x):
        return nr.describe(x * 2, -1, stats=("max", "count", "sum", "argmin"))

    ours, theirs = nr.fuse(function)(array), function(array)
    assert form(ours, ordered=False) == form(theirs, ordered=False)
    assert ours._fields == theirs._fields
    assert_array_equal(ours, theirs)


def test_options_that_come_from_reductions(native_only):
    x = np.arange(12.0).reshape(4, 3)
    assert_agrees(lambda x: x.var(0, mean=x.mean(0, keepdims=True)), x)
    assert_agrees(lambda x, mean: x.var(mean=mean), x.astype("f4"), 4.0)
    assert_agrees(lambda x: (x.var(), x.var(ddof=x.min() + 1)), x)
    assert_agrees(lambda x: x.sum(where=x > x.mean()), x)


def test_parts_of_real_values():
    assert_agrees(lambda x: (x.real, x.imag), np.array([1.0, np.nan]))
    assert_agrees(lambda x: (x.sum().real, x.sum().imag), np.ones(2, "f4"))


def test_weights_that_are_ready_before_the_values(native_only):
    def function(x, y, w):
        shift = (y - np.average(x, 0, w).sum()).sum()
        return np.average(x - shift, 0, w, returned=True)

    x, y, w = np.arange(12.0).reshape(4, 3), np.ones(50), np.ones(4)
    assert_agrees(function, x, y, w)
    assert_agrees(lambda x, w: np.average(x - (x - x.max(1).sum()).max(1).sum(), 0, w), x, w)


def test_any_does_not_stop_its_neighbours(native_only):
    x = np.arange(1.0, 2**19)
    assert_agrees(lambda x: (x.any(), x.max() > 2**19 - 2), x)
    found, stored = nr.fuse(lambda x: (x.any(), x + 1))(x)
    assert found
    assert_array_equal(stored, x + 1)


def test_layouts_share_a_plan(native_only):
    rng = np.random.default_rng(0)
    fused, array = nr.fuse(lambda x: (x * 2).sum(1)), rng.integers(9, size=(40, 50, 3))
    for _ in range(30):
        assert_array_equal(fused(scramble(rng, array)), 2 * array.sum(1))


@pytest.mark.parametrize(
    "question",
    [
        *(lambda k: k is True, lambda k: k is False, lambda k: k is np.True_),
        *(np.isscalar, np.iterable, lambda k: type(k) is float, lambda k: hasattr(k, "shape")),
        *(
            lambda k, kind=kind: isinstance(k, kind)
            for kind in (np.ndarray, np.floating, float, int, bool, list, numbers.Real)
        ),
    ],
)
def test_a_question_about_a_type_has_its_unfused_answer(question):
    def in_its_own_code(k):
        return type(k).__name__, hasattr(k, "shape")

    for function in (question, in_its_own_code):
        fused = nr.fuse(function)
        for k in (True, False, np.True_, 1, 2.0, np.float64(2), np.array(2.0), np.ones(1), [1.0]):
            assert fused(k) == function(k), k


def test_computed_values_have_their_unfused_classes(native_only):
    def function(x, k):
        made = x + 1, x.sum(), x.argmax(), k * 2, k + x[:, None], np.where(k, 1, 2), np.sqrt(k)
        return [each.__class__.__name__ for each in made]

    assert nr.fuse(function)(np.ones(2, "f4"), 2) == function(np.ones(2, "f4"), 2)


@pytest.mark.parametrize("number", [2, 2.5, 1 + 2j])
def test_the_parts_of_a_python_number_give_way_in_promotion(number, native_only):
    def function(x, k):
        return x + k.real, x + k.imag, x + np.imag(k), x + k.conjugate()

    assert_agrees(function, np.ones(3, "f4"), number)


def test_complex_clip(native_only):
    some = np.array([complex(*parts) for parts in itertools.product((1, 5, np.nan), repeat=2)])
    x, low, high = (each.ravel() for each in np.meshgrid(some, some, some))
    for bounds in ((low, high), (low, None), (None, high), (2, high), (2j, 4)):
        assert_agrees(lambda *arguments: np.clip(*arguments), x, *bounds)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i2", "u8"])
def test_round_and_nan_to_num(dtype, native_only):
    x = (np.arange(400) * 0.3125 + 0.005).astype(dtype)
    if x.dtype.kind == "f":
        x[:4] = np.nan, np.inf, -np.inf, -0.0
    for decimals in (0, 1, 2, -1, -2, *[25] * (dtype == "f8")):
        assert_agrees(lambda x, d=decimals: (np.round(x, d), x.round(d)), x)
        assert_agrees(lambda x, d=decimals: np.around(x.min(), d), x)
    assert_agrees(lambda x: np.nan_to_num(x), x)
    assert_agrees(lambda x: np.nan_to_num(x.max()), x)
    assert_agrees(lambda x, k: np.nan_to_num(x, nan=np.inf, posinf=k, neginf=-1), x, 7.0)


@pytest.mark.parametrize(
    "index",
    [np.s_[:, None], np.s_[None], np.s_[..., None], np.s_[None, :, None, ..., None], np.s_[:], ()],
)
def test_new_axes(index, native_only):
    def function(x, y):
        return x[index], (x * y + 1)[index], x.max(1)[index], (y[index] - y).min(-1), x.max()[None]

    x = np.arange(12.0).reshape(4, 3)
    for i in range(5):
        assert_agrees(lambda x, y, i=i: function(x, y)[i], x, x[0])
    assert not np.shares_memory(nr.fuse(lambda x: x[index])(x), x)
    with pytest.raises(IndexError, match="too many"):
        nr.fuse(lambda x: x[:, :, :])(x)


def test_new_axes_make_nothing_full_size(count_allocations):
    setup = """
        x = np.ones(10**6)
        fused = nr.fuse(lambda x: (x[:, None] * 2).sum() + ((x + 1)[:, None] - [1, 2]).max())
    """
    assert count_allocations(setup, ["fused(x)"])["fused(x)"].peak < 2_000_000
