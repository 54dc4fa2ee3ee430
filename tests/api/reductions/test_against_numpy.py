"""Every reduction against NumPy's, on random arrays and arguments."""

import numpy as np
import pytest
from hypothesis import given, note
from support import values
from support.arrays import LARGE, awkward, pick, random_axis, scramble, seeds
from support.calls import REDUCTIONS, call_summary, native_dtypes, random_options, takes
from support.effort import examples
from support.outcomes import form, outcome, stride_order

import ndreduce as nr

pytestmark = pytest.mark.usefixtures("native_only")

FLOATING_POINT_ERRORS = {"divide by zero", "overflow", "underflow", "invalid value"}


def factors(rng, shape, dtype):
    """Values whose product stays in range, whatever their order."""
    signs = rng.choice([1, -1] if dtype.kind in "if" else [1], shape)
    rare = rng.random(shape) < 3 / (np.prod(shape) + 20)
    return np.where(rare, rng.choice([0, 2, 2, 3], shape), signs)


def random_array(rng, name, sizes):
    dtypes = native_dtypes(name)
    dtype = pick(rng, dtypes if rng.random() < 0.6 else ("f4", "f8"))
    fill = factors if name.endswith("prod") else values.few
    specials = [(), (np.nan,), (-0.0,)]
    if np.dtype(dtype).kind != "c":  # where NumPy lets an infinity in one part spoil the other
        specials += [(np.inf,), (np.inf, -np.inf)]
    if "nanarg" not in name and np.dtype(dtype).kind == "f":  # which may choose a NaN in NumPy
        specials += [(np.inf, -np.inf, np.nan)]
    if name.endswith(("min", "max", "ptp")) and rng.random() < 0.5:
        fill = values.mixed if np.dtype(dtype).kind == "f" else values.whole_range
    return awkward(rng, values.sprinkled(fill, *pick(rng, specials)), dtype, sizes)


def wider_dtype(rng, dtype):
    """One that asks for the same kind of arithmetic."""
    choices = {"b": "?", "i": "l", "u": "L", "f": "d" if dtype == "f8" else "fd", "c": "D"}
    return np.dtype(pick(rng, choices[dtype.kind]))


def add_dtype_mean_and_out(rng, name, array, options):
    plain = outcome(getattr(np, name), array, **options).result
    if plain is None or name == "average":
        return
    if takes(name, "mean") and rng.random() < 0.25:
        shape = np.shape(np.any(array, options["axis"], keepdims=True))
        mean = np.asarray(rng.integers(-3, 4, shape), pick(rng, ("f4", "f8")))
        options["mean"] = pick(rng, (scramble(rng, mean), 1.5))
    elif takes(name, "dtype") and rng.random() < 0.25:
        double = np.result_type(array, np.float64)
        options["dtype"] = pick(rng, (wider_dtype(rng, np.result_type(array, plain)), double))
    elif takes(name, "out") and rng.random() < 0.3:
        dtype = pick(rng, (plain.dtype, wider_dtype(rng, plain.dtype)))
        options["out"] = scramble(rng, np.zeros(plain.shape, dtype))


def in_double_precision(name, array, options, like):
    """NumPy's values without the errors that it makes in narrow floats."""
    wide = dict(options)
    if "out" in wide:
        out = wide["out"]
        wide["out"] = out.astype(
            np.result_type(out, np.float64) if out.dtype.kind in "fc" else out.dtype
        )
    # Always a copy: with `out`, NumPy 2.0's min and max misread some views with negative strides.
    array = array.astype(
        np.result_type(array, np.float64) if array.dtype.kind in "fc" else array.dtype
    )
    if "dtype" in wide and wide["dtype"].kind in "fc":
        wide["dtype"] = np.result_type(wide["dtype"], np.float64)
    result = getattr(np, name)(array, **wide)
    if isinstance(result, tuple):
        return tuple(x.astype(like[0].dtype) for x in result)
    return np.asarray(result).astype(like.dtype)[()]


def check_against_numpy(name, seed, sizes=None):
    rng = np.random.default_rng(seed)
    array = random_array(rng, name, sizes)
    options = random_options(rng, name, array)
    add_dtype_mean_and_out(rng, name, array, options)
    note(call_summary(name, array, options))

    theirs = outcome(getattr(np, name), array, **options)
    if theirs.error is ZeroDivisionError and np.sum(array != 0, options["axis"]).size == 0:
        assert np.size(nr.average(array, **options)) == 0  # there is nothing to divide
        return
    if "out" in options:
        options["out"][...] = 1
    ours = outcome(getattr(nr, name), array, **options)
    assert ours.error == theirs.error
    if ours.error:
        return
    assert form(ours.result, ordered=False) == form(theirs.result, ordered=False)
    # Where NumPy works on a copy of the input, its result has the order of that copy alone.
    copy_differs = array.size == 0 or not all(array.strides) or "mean" in options
    if not (copy_differs and name.startswith(("nan", "count"))):
        first = 0 if options.get("returned") else ...
        assert stride_order(ours.result[first]) == stride_order(theirs.result[first])
    assert ours.result is options.get("out", ours.result)

    expected = outcome(in_double_precision, name, array, options, theirs.result)
    dtype = np.asarray(ours.result).dtype
    if dtype.kind in "fc" and name.endswith(("mean", "var", "std", "average")):
        tolerance = max(2 * np.finfo(dtype).eps, 1e-10)
        np.testing.assert_allclose(ours.result, expected.result, tolerance, 1e-12)
    else:
        np.testing.assert_array_equal(ours.result, expected.result)

    # Whether inf - inf is met before a NaN depends on the order of the values.
    in_doubt = FLOATING_POINT_ERRORS if np.isinf(array).any() and np.isnan(array).any() else set()
    assert ours.warnings - in_doubt == expected.warnings - in_doubt


@pytest.mark.parametrize("name", REDUCTIONS)
@examples(2)
@given(seeds)
def test_small_arrays(name, seed):
    check_against_numpy(name, seed)


@pytest.mark.parametrize("name", REDUCTIONS)
@examples(1 / 15)
@given(seeds)
def test_large_arrays(name, seed):
    check_against_numpy(name, seed, LARGE)


@given(seeds)
def test_average_leaves_out_nan_with_its_weight(seed):
    rng = np.random.default_rng(seed)
    array = awkward(rng, values.sprinkled(values.few, np.nan), pick(rng, ("f4", "f8", "c16", "i2")))
    axis, weights = random_axis(rng, array.ndim), rng.integers(1, 4, array.shape) / 2
    weights = pick(rng, (None, weights))
    note(call_summary("average", array, {"axis": axis, "weights": weights}))
    ours = outcome(nr.average, array, axis, weights, returned=True, skipna=True)

    kept = np.where(np.isnan(array), 0.0, 1 if weights is None else weights)
    total = kept.sum(axis)
    if weights is not None and array.dtype.kind == "i" and np.any(total == 0):
        assert ours.error is ZeroDivisionError
        return
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(ours.result[0], np.nansum(array * kept, axis) / total, 1e-6)
    np.testing.assert_array_equal(ours.result[1], total)
    empty = {"Mean of empty slice"} if np.any(total == 0) else set()
    assert ours.warnings - {"invalid value"} == empty
