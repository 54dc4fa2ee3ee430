"""One operation, in one domain, on one kind of input: what happens, and whether that is right."""

import contextlib
import functools
import itertools
import math
import re
import warnings
from fractions import Fraction
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from ..containers.lazy import computed, never_computing
from .domains import DOMAINS, MIN_COUNT, histogram_options, skipping
from .kinds import DATED, LABELLED, LAZY, LONG, MASKED, PLAIN, UNITS, Kind, bare, sample
from .operations import OPERATIONS

# The words by which a refusal names each trait as its cause.
CAUSES = {
    **dict.fromkeys(UNITS, "unit|quantit|plain numbers|dimensionless"),
    **dict.fromkeys(DATED, "date|duration|timedelta"),
    **{"masked": "mask", "Dask": "dask|laz", "masked Dask": "mask|dask|laz"},
    **{"complex": "complex|real", "gaps": r"\bna[nt]\b", "weights": "weight"},
}
FROM_INSIDE_NUMPY = "ufunc |no implementation found|operands could not|Cannot cast"


class Cell(NamedTuple):
    operation: str
    domain: str
    kind: Kind = PLAIN

    def __str__(self):
        return ", ".join(map(str, self))


def run(cell):
    """The computed results as a tuple, or the exception, or None if there is no such call."""
    a = sample(cell.kind).a
    call = DOMAINS[cell.domain].call(OPERATIONS[cell.operation], cell.kind)
    if call is None:
        return None
    try:
        with never_computing():
            results = call(a)
    except Exception as error:
        return error
    results = tuple(results) if isinstance(results, tuple) else (results,)
    return computed(results) if cell.kind.has(*LAZY) else results


outcome = functools.cache(run)  # for short samples


def works(cell):
    return isinstance(outcome(cell), tuple)


@functools.cache
def offered(domain):
    """The operations that a domain has for plain floats."""
    return [name for name in OPERATIONS if works(Cell(name, domain))]


def check(cell):
    found = run(cell) if cell.kind.has("long") else outcome(cell)
    if isinstance(found, tuple):
        assert_values(cell, [*map(bare, found)])
        for result in found:
            assert_container(cell, result)
    elif found is not None:
        assert_clear_refusal(cell, found)


def numpys_function(cell):
    """The same call of NumPy's own function, if the cell is of one."""
    operation = OPERATIONS[cell.operation]
    name = operation.function_after(DOMAINS[cell.domain].prefix or "")
    if cell.domain not in ("function", "fuse", "running") or not hasattr(np, name):
        return None
    if name == "histogram":  # which has no axis in NumPy
        return functools.partial(np.histogram, **histogram_options(cell.kind))
    return skipping(name, operation, cell.kind, np)


def is_as_in_numpy(cell, error):
    """NumPy's functions keep its errors, and astropy's, for what dates and quantities lack."""
    call = numpys_function(cell)
    if call is None or not cell.kind.has(*DATED, *UNITS):
        return False
    try:
        call(sample(cell.kind).a)
    except Exception as its_own:
        return type(error) is type(its_own) and str(error).startswith(str(its_own))
    return False


def assert_clear_refusal(cell, error):
    if not (isinstance(error, TypeError | ValueError) or type(error).__name__ == "UnitsError"):
        raise error
    if is_as_in_numpy(cell, error):
        return
    operation = OPERATIONS[cell.operation]
    causes = [CAUSES.get(trait, trait) for trait in cell.kind]
    causes = causes or [operation.stat or operation.name, "fused"]
    assert not re.match(FROM_INSIDE_NUMPY, str(error)), f"unclear: {error}"
    assert re.search("|".join(causes), str(error), re.IGNORECASE), f"unclear: {error}"


def assert_container(cell, result):
    """By the first table of docs/reference/containers.md."""
    a, domain = sample(cell.kind).a, DOMAINS[cell.domain]
    if cell.kind.has(*MASKED):
        masks = domain.keeps_shape or domain.name == "reduce_window"
        assert np.ma.isMaskedArray(result) or not masks, "the mask is lost"
        return
    assert not np.ma.isMaskedArray(result)
    if cell.kind.has(*LABELLED) and numpys_function(cell):
        wanted = labels_in_numpy(cell)
    else:
        wanted = labels_of(a) if domain.keeps_shape else None
    assert labels_of(result) == wanted, "the labels are wrong"


def labels_in_numpy(cell):
    """Or those for floats. Where NumPy fails on these too, ours sees the bare values."""
    for kind in (cell.kind, Kind(trait for trait in cell.kind if trait in LABELLED)):
        refusals = contextlib.suppress(NotImplementedError, TypeError, ValueError)
        with refusals, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The 'generic' unit")  # in NumPy 2.6's own nanmedian
            return labels_of(numpys_function(cell)(sample(kind).a))
    return None


def labels_of(result):
    if isinstance(result, xr.DataArray):
        return result.dims, {name: index.tolist() for name, index in result.indexes.items()}
    if isinstance(result, pd.Series | pd.DataFrame):
        return [(index.name, index.tolist()) for index in result.axes]
    return None


def places_to_check(count, columns):
    """All of a short sample. Of a long one, the last and one whose window is in two chunks."""
    if count < 100:
        return itertools.product(range(count), range(columns))
    return [((LONG // 6 + 1) * count // LONG, 0), (count - 1, 0), (count - 7, columns - 1)]


def assert_values(cell, found):
    operation, domain = OPERATIONS[cell.operation], DOMAINS[cell.domain]
    given = sample(cell.kind)
    length, columns = given.numbers.shape
    assert {each.values.shape for each in found} == {domain.shape(length) + given.a.shape[1:]}
    for i, column in places_to_check(math.prod(domain.shape(length)), columns):
        repeats = domain.repeats(i, np.arange(length)) * given.repeats[:, column]
        results, count = [each.at(i * columns + column) for each in found], np.sum(repeats > 0)
        if domain.name == "rolling" and operation.name in ("count", "any", "all"):
            count = MIN_COUNT  # they have a result for any number of values
        if domain.name == "rolling":  # and so has the count of a regression
            results = results[:4]
        if not count or (domain.name == "running" and given.hidden[i, column]):
            assert all(each.hidden for each in results), f"{results} at {i, column} is not masked"
            continue
        if count < domain.min_count or (operation.name == "rank" and not repeats[i]):
            assert all(each.missing for each in results), f"{results} at {i, column} is not NaN"
            continue
        places = np.flatnonzero(repeats)
        positions = i - places if domain.keeps_shape else places  # in a window they count back
        partner = given.partner.reshape(length, columns)[places, column]
        twin = functools.partial(by_twin, operation, partner, repeats[places], positions)
        with np.errstate(all="ignore"):
            wanted = expected(twin, given.numbers[places, column], cell, results[0].values.dtype)
        for result, each in zip(results, wanted, strict=False):  # a regression also has a count
            assert is_close(result, each.value), f"{result} at {i, column}, and not {each.value}"
            if not result.missing:
                assert_meaning(result, each, cell)


def by_twin(operation, partner, repeats, positions, numbers):
    """The results for the values of one slice, group or window, as an array."""
    if operation.locates:
        return positions[[operation.twin(numbers)]]
    variables = (numbers, partner)[: 1 + operation.paired]
    found = np.atleast_1d(operation.twin(*(np.repeat(x, repeats) for x in variables)))
    if found.dtype.kind == "i":  # a count is of the values, and not of their weights
        return np.atleast_1d(operation.twin(numbers))
    return found


class Wanted(NamedTuple):
    value: object
    dtype: np.dtype  # that the twin gives for numbers in double precision
    offsets: float = 0  # the multiple of the values' offset that is in it
    power: float = 0  # of their unit; a result of zero does not tell it


def expected(twin, numbers, cell, dtype):
    """The twin tells what becomes of an offset and a unit, when the numbers are shifted and scaled.

    A mean has one offset and a variance none. So where the values are large, it can run on the
    small numbers and lose nothing. It does not ask the table, whose word on that is under test.
    """
    near, offset = twin(numbers), sample(cell.kind).offset
    plain = near.dtype
    if cell.operation == "histogram" or not (offset or cell.kind.has(*UNITS)):
        return [Wanted(value, plain) for value in near.tolist()]  # a histogram's edges move along
    if not offset:
        powers = np.log2(abs(twin(2 * numbers)) / abs(near))
        return [Wanted(x, plain, 0, n) for x, n in zip(near.tolist(), powers, strict=True)]
    far, farther, doubled = (twin(x) * 1.0 for x in (numbers + 1024, numbers + 3072, 2 * numbers))
    offsets = (far - near) / 1024
    offsets = np.where(abs(offsets - offsets.round()) < 1e-7, offsets.round(), offsets)
    if np.all(abs(farther - near - 3072 * offsets) < 1e-7 * (1 + abs(near))):
        pairs = zip((near * 1.0).tolist(), offsets, strict=True)
        values = [Fraction(x) + offset * Fraction(n) for x, n in pairs]
    else:  # it is not linear in the offset, as a product is not
        wide = numbers.astype(int) + offset
        values = twin(wide if dtype.kind == "i" else wide.astype(float)).tolist()
    powers = np.log2(doubled / near)
    return [Wanted(x, plain, *rest) for x, *rest in zip(values, offsets, powers, strict=True)]


def is_close(result, wanted):
    """The twins are less accurate than the kernels, whose own bounds are tested in api/."""
    found = result.values
    if result.missing or wanted != wanted:
        return result.missing and wanted != wanted
    if found.dtype.kind in "mMiub":  # a total wraps, and a date is rounded to a tick
        error = (int(found.astype("i8")) - Fraction(wanted) + 2**63) % 2**64 - 2**63
        return abs(error) < 1 if found.dtype.kind in "mM" else error == 0
    tolerance = max(float(ml_dtypes.finfo(found.dtype).eps), 1e-10)
    found, wanted = complex(found), complex(wanted)
    return found == wanted or abs(found - wanted) <= tolerance * abs(wanted) + 1e-12


def assert_meaning(result, wanted, cell):
    """Its unit and its dtype."""
    kind, dtype = cell.kind, result.values.dtype
    if np.isfinite(wanted.power) and kind.has(*UNITS):
        assert result.metres == pytest.approx(wanted.power), f"the unit is m**{result.metres}"
    if np.isfinite(wanted.power) or not kind.has(*DATED):
        assert dtype == dtype_for(wanted, cell), f"the dtype is {dtype}"


def dtype_for(wanted, cell):
    kind, operation = cell.kind, OPERATIONS[cell.operation]
    floating = cell.domain in ("moving", "rolling", "exponential")  # for NaN, if values are few
    floating &= cell.operation not in ("count", "any", "all")
    if cell.operation == "histogram":  # astropy makes floats of the weights
        return "f8" if kind.has("astropy") and kind.has("weights") else "i8"
    if kind.has(*DATED) and wanted.power:
        return "M8[ns]" if kind.has("dates") and wanted.offsets else "m8[ns]"
    if wanted.dtype.kind in "ib" and not floating:
        return wanted.dtype
    if kind.has("bfloat16") and not operation.paired:
        return dtype_for_bfloat16(cell)
    if kind.has("wide integers") and not (floating or operation.paired):
        weighs = kind.has("weights") and cell.operation == "sum"  # weights need not be whole
        return "f8" if weighs else np.asarray(operation.twin(np.arange(1, 4))).dtype
    return wanted.dtype if wanted.dtype.kind == "c" else "f8"


def dtype_for_bfloat16(cell):
    """NumPy's functions give float64 where they would for float32, as numpy.ma's mean does."""
    divides = cell.operation in ("mean", "var", "std", "average") and not cell.kind.has("gaps")
    promotes = cell.operation == "average" and cell.kind.has("weights")
    if promotes or (divides and cell.kind.has(*MASKED) and numpys_function(cell)):
        return "f8"
    counts_rows = OPERATIONS[cell.operation].locates or cell.operation == "nunique"
    if cell.domain == "rolling" and counts_rows:  # of which a span has any number
        return "f8"
    narrow = cell.domain != "Accumulator" and not OPERATIONS[cell.operation].locates
    return ml_dtypes.bfloat16 if narrow else "f4"
