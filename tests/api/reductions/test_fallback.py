"""What has no kernel goes to NumPy, which is said once on the logger."""

import importlib
import logging
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from support.calls import REDUCTIONS
from support.outcomes import assert_same_outcome, outcome
from support.processes import run_python

import ndreduce as nr

GRID = np.array([[4, 1, 7], [2, 8, 5]])


class Subclass(np.ndarray):
    pass


class Overriding:
    """Answers any NumPy function with the call that it got."""

    def __array_function__(self, function, types, arguments, options):
        return function, options


FOREIGN = {
    "object": GRID * Fraction(1, 2),
    "long double": GRID.astype(np.longdouble),
    "text": GRID.astype(str),
    "records": GRID.astype([("x", int)]),
    "huge integers": [[2**70, 1], [2, 3]],
    "matrix": GRID.view(np.matrix),
    "subclass": GRID.view(Subclass),
}


@pytest.mark.parametrize("name", REDUCTIONS)
def test_other_types(name, fallbacks):
    for array in FOREIGN.values():
        for options in ({}, {"axis": 1}, {"axis": 0, "keepdims": True}):
            # Wrapped, so that the installed NumPy's answer is taken as it is.
            ours, theirs = (outcome(partial(getattr(m, name), array, **options)) for m in (nr, np))
            assert repr(ours) == repr(theirs)
    assert len(fallbacks()) == 3 * len(FOREIGN)
    assert all(reason.startswith(f"{name} goes to NumPy: ") for reason in fallbacks())


@pytest.mark.parametrize(
    "name", [name for name in REDUCTIONS if name.endswith(("prod", "min", "max", "ptp"))]
)
def test_complex_numbers_without_a_kernel(name, fallbacks):
    assert_same_outcome(*(outcome(getattr(m, name), GRID + 1j, 1) for m in (nr, np)))
    assert len(fallbacks()) == 1


@pytest.mark.parametrize("name", REDUCTIONS)
def test_only_given_options_are_forwarded(name):
    assert getattr(nr, name)(Overriding()) == (getattr(np, name), {})
    assert getattr(nr, name)(Overriding(), 1) == (getattr(np, name), {"axis": 1})


@pytest.mark.parametrize(
    ("name", "option"),
    [("sum", "out"), ("mean", "where"), ("any", "where"), ("std", "mean"), ("average", "weights")],
)
def test_other_arguments_may_override(name, option):
    value = Overriding()
    assert getattr(nr, name)(GRID, **{option: value}) == (getattr(np, name), {option: value})


@pytest.mark.parametrize(
    ("name", "value"), [("mean", 12), ("nanmean", 12), ("nansum", 24), ("nanstd", 2), ("min", 10)]
)
def test_masked_values_stay_out(name, value):
    rows = np.ma.masked_less([[10.0, -999.0, 14.0]] * 2, 0)
    for array, axis in ((rows[0], None), (rows, 1), (rows.T, 0)):
        assert np.all(getattr(nr, name)(array, axis) == value)


def test_another_kind_of_arithmetic(fallbacks):
    assert nr.sum([0.6, 0.6], dtype=int) == 0
    assert nr.sum([0.6, 0.6], out=np.zeros((), int)) == 1
    assert nr.mean([1, 2], dtype=object) == 1.5
    assert len(fallbacks()) == 3


@pytest.mark.parametrize("dtype", [np.longdouble, object, complex])
def test_fill_value(dtype):
    array = np.array([[np.nan, np.nan], [np.nan, 1.0]], dtype)
    assert nr.nanargmin(array, 1, fill_value=-1).tolist() == [-1, 1]
    assert nr.nanargmax(array, 1, keepdims=True, fill_value=7).tolist() == [[7], [1]]
    assert nr.nanargmax(array[0], fill_value=-1) == -1
    assert np.isnan(array[0].astype(complex)).all()


@pytest.mark.parametrize("dtype", [np.longdouble, object])
def test_skipna(dtype):
    array = np.array([[1, np.nan, 4], [np.nan] * 3], dtype)
    assert nr.average(array, skipna=True) == 2.5
    assert nr.average(array[:1], 1, keepdims=True, skipna=True).tolist() == [[2.5]]
    ours, native = (
        outcome(nr.average, x, 1, [2, 5, 1], returned=True, skipna=True)
        for x in (array, array.astype(float))
    )
    np.testing.assert_array_equal(np.array(ours.result, float), [[2, np.nan], [3, 0]])
    assert ours.warnings == native.warnings
    with pytest.raises(ZeroDivisionError):
        nr.average(array[0], weights=[0, 1, 0], skipna=True)


def test_skipna_honours_a_mask():
    array = np.ma.masked_equal([1, np.nan, 9, 3], 9)
    assert nr.average(array, skipna=True) == 2


def test_a_numpy_error_does_not_mention_the_kernels():
    for name in ("mean", "average"):
        with pytest.raises(TypeError) as raised:
            getattr(nr, name)(np.array([None, 1]))
        assert raised.value.__context__ is None


def test_standing_in_for_numpy_does_not_recurse():
    code = """
        import pandas as pd
        from support.calls import REDUCTIONS

        names = [*REDUCTIONS, "average", "amin", "amax"]
        originals = {name: getattr(np, name) for name in names}
        x = np.array([1.0, 3.0, 2.0])
        inputs = x, x.astype(np.longdouble), x.astype(object), np.ma.array(x), pd.Series(x)
        wanted = {name: originals[name](x) for name in names}
        for name in names:
            setattr(np, name, getattr(nr, name))
        for name in names:
            for a in inputs:
                if name != "nanstd" or a.dtype != object:
                    assert abs(float(getattr(np, name)(a)) - wanted[name]) < 1e-15, (name, a)
            for function in (originals[name], getattr(np, name)):
                assert nr.fuse(lambda a: function(a))(x) == getattr(nr, name)(x)
        gaps = np.longdouble([[np.nan, np.nan], [np.nan, 2]])
        assert np.nanargmax(gaps, 1, fill_value=-1).tolist() == [-1, 1]
        assert np.average(gaps, skipna=True) == 2
    """
    run_python(code)


def test_a_mask_counts_where_numpy_would_ignore_it():
    a = np.ma.masked_equal([[1.0, 9.0, 4.0]], 9)
    assert nr.ptp(a, 1, out=np.ma.zeros(1)).tolist() == [3]
    assert nr.count_nonzero(a.astype(object)) == 2


def test_numpy_gets_the_values_of_a_tensor():
    tensor = pytest.importorskip("torch").tensor([1.0, 3.0])
    assert nr.mean(tensor, dtype=np.longdouble) == 2


@pytest.mark.parametrize(
    ("library", "call"),
    [
        ("NumPy", lambda _: nr.sum(FOREIGN["object"])),
        ("NumPy", lambda _: nr.fuse(lambda x: x.sum())(FOREIGN["object"])),
        ("pandas", lambda pd: nr.cumsum(pd.Series([1.0, 2.0]))),
        ("pandas", lambda pd: pd.Series(["a", "b"]).nr.max()),
        ("pandas", lambda pd: pd.Series([1.0, 2.0]).nr.groupby([0, 1]).transform(lambda x: x)),
        ("pandas", lambda pd: pd.DataFrame({"a": ["x", None], "b": 1.0}).nr.ffill()),
        ("xarray", lambda xr: xr.DataArray(FOREIGN["object"]).nr.sum()),
        ("xarray", lambda xr: xr.DataArray(GRID).nr.copy()),
    ],
)
def test_the_log_names_the_line_of_the_caller(library, call, caplog):
    host = pytest.importorskip(library.lower())
    if host is not np:
        importlib.import_module(f"ndreduce.{library}")
    with caplog.at_level(logging.DEBUG, "ndreduce"):
        call(host)
    [record], line = caplog.records, call.__code__.co_firstlineno
    assert (record.pathname, record.lineno) == (__file__, line)
    assert record.getMessage().startswith(f"{__file__}:{line}: ")
    assert f" goes to {library}: " in record.getMessage()
