"""All that a call does, in a form that can be compared."""

import warnings
from typing import Any, NamedTuple

import numpy as np

OLDER_NUMPY = np.lib.NumpyVersion(np.__version__) < "2.4.0"


class Outcome(NamedTuple):
    result: Any
    error: type | None  # the nearest public class
    warnings: frozenset[str]  # floating-point errors lose the name of the ufunc that met them


def outcome(function, *arguments, **options):
    result = error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments, **options)
        except Exception as raised:
            error = next(kind for kind in type(raised).__mro__ if "._" not in kind.__module__)
    messages = frozenset(str(each.message).partition(" encountered in ")[0] for each in caught)
    found = Outcome(result, error, messages)
    return as_of_today(found, function, *arguments) if OLDER_NUMPY else found


def as_of_today(found, function, a=None, *_):
    """ndreduce behaves as NumPy 2.4 does, whichever is installed."""
    reworded = {"Mean of empty slice.": "Mean of empty slice"}
    if isinstance(a, np.memmap):
        reworded["All-NaN axis encountered"] = "All-NaN slice encountered"
    if function is np.count_nonzero and type(found.result) is int:
        found = found._replace(result=np.intp(found.result))
    return found._replace(warnings=frozenset(reworded.get(each, each) for each in found.warnings))


def stride_order(array):
    """The axes that have a say in the layout, from the innermost."""
    axes = [axis for axis, length in enumerate(array.shape) if length > 1 and array.size]
    return sorted(axes, key=array.strides.__getitem__)


def form(result, ordered=True):
    """All of a result but its values."""
    if isinstance(result, tuple):
        return tuple(form(each, ordered) for each in result)
    array = np.asarray(result)
    return type(result), array.dtype, array.shape, ordered and stride_order(array)


def assert_same_outcome(ours, theirs):
    assert (ours.error, ours.warnings) == (theirs.error, theirs.warnings)
    assert form(ours.result) == form(theirs.result)
    np.testing.assert_array_equal(ours.result, theirs.result)
