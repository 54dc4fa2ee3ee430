"""One operation, in one domain, on one kind of input: what happens, and whether that is right."""

import functools
import itertools
import re
from fractions import Fraction
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest

from .domains import DOMAINS
from .kinds import PARTNER, Kind, bare, sample
from .lazy import computed, never_computing
from .operations import OPERATIONS

PLAIN = Kind()
# The words by which a refusal names each trait as its cause.
CAUSES = {
    **dict.fromkeys(("astropy", "pint"), "unit|quantit|plain numbers|dimensionless"),
    **dict.fromkeys(("dates", "durations"), "date|duration|timedelta"),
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


@functools.cache
def outcome(cell):
    """The computed results as a tuple, or the exception, or None if there is no such call."""
    a = sample(cell.kind).a
    call = DOMAINS[cell.domain].call(OPERATIONS[cell.operation], cell.kind)
    if call is None:
        return None
    try:
        with never_computing():
            results = call(a)
    except (Exception, pytest.fail.Exception) as error:
        return error
    results = tuple(results) if isinstance(results, tuple) else (results,)
    try:
        return computed(results) if cell.kind.has("Dask", "masked Dask") else results
    except Exception as error:
        return RuntimeError(f"the result is not lazy, or computing it fails: {error!r}")


def works(cell):
    return isinstance(outcome(cell), tuple)


@functools.cache
def offered(domain):
    """The operations that a domain has for plain floats."""
    return [name for name in OPERATIONS if works(Cell(name, domain))]


def check(cell):
    found = outcome(cell)
    if works(cell):
        assert_values(cell, [*map(bare, found)])
        assert_container(cell, found[0])
    elif found is not None:
        assert_clear_refusal(cell, found)


def assert_clear_refusal(cell, error):
    if not isinstance(error, TypeError | ValueError):
        raise error
    operation = OPERATIONS[cell.operation]
    causes = [CAUSES.get(trait, trait) for trait in cell.kind]
    causes = causes or [operation.stat or operation.name, "fused"]
    assert not re.match(FROM_INSIDE_NUMPY, str(error)), f"unclear: {error}"
    assert re.search("|".join(causes), str(error), re.IGNORECASE), f"unclear: {error}"


def assert_container(cell, result):
    a, domain = sample(cell.kind).a, cell.domain
    if np.ma.isMaskedArray(result) or cell.kind.has("masked", "masked Dask"):
        windowed = DOMAINS[domain].keeps_shape or domain == "reduce_window"
        assert np.ma.isMaskedArray(result) or not windowed, "the mask is lost"
    elif cell.kind.has("Series", "DataFrame", "DataArray") and domain in ("moving", "exponential"):
        assert type(result) is type(a), "the labels are lost"
        assert (result["time"] if cell.kind.has("DataArray") else result.index).equals(
            a["time"] if cell.kind.has("DataArray") else a.index
        )


def assert_values(cell, found):
    operation, domain = OPERATIONS[cell.operation], DOMAINS[cell.domain]
    given = sample(cell.kind)
    shape = domain.repeats.shape[:-1] + np.shape(given.a)[1:]
    assert {each.values.shape for each in found} == {shape}
    places = itertools.product(enumerate(np.atleast_2d(domain.repeats)), enumerate(given.numbers.T))
    for index, ((end, members), (column, numbers)) in enumerate(places):
        repeats = members * given.repeats[:, column]
        results = [each.at(index) for each in found]
        stays_masked = domain.name == "running" and given.hidden[end, column]
        if stays_masked or np.count_nonzero(repeats) < domain.min_count:
            assert all(each.missing for each in results), f"{results} at {end, column}"
            continue
        twin = functools.partial(by_twin, operation, domain, PARTNER[:, column], repeats, end)
        with np.errstate(all="ignore"):
            wanted = expected(twin, numbers, cell, wraps=results[0].values.dtype.kind == "i")
        for result, (value, offsets, power) in zip(results, wanted, strict=False):
            assert is_close(result, value), f"{result} at {end, column}, and not {value}"
            if not result.missing:
                assert_meaning(result, cell.kind, offsets, power)


def by_twin(operation, domain, partner, repeats, end, numbers):
    """The results for one slice, group or window, as an array."""
    places = np.flatnonzero(repeats)
    if operation.name == "rank" and not repeats[end]:
        return np.array([np.nan])
    if operation.locates:
        place = places[operation.twin(numbers[places])]
        return np.array([end - place if domain.keeps_shape else place])
    variables = (numbers, partner)[: 1 + operation.paired]
    found = np.atleast_1d(operation.twin(*(np.repeat(x, repeats) for x in variables)))
    if found.dtype.kind == "i":  # a count is of the values, and not of their weights
        return np.atleast_1d(operation.twin(numbers[places]))
    return found


def expected(twin, numbers, cell, wraps):
    """Each result, with the multiple of the values' offset and the power of their unit in it.

    The twin itself tells those, when the numbers are shifted and scaled: a mean has one offset and
    a variance none. So it can run on small numbers, and lose nothing, where the values are large.
    """
    near, offset = twin(numbers), sample(cell.kind).offset
    if cell.operation == "histogram" or not (offset or cell.kind.has("astropy", "pint")):
        return [(value, 0, 0) for value in near.tolist()]  # a histogram's edges move along
    near, far, farther, doubled = (
        twin(each).astype(float) for each in (numbers, numbers + 100, numbers + 300, 2 * numbers)
    )
    offsets = np.nan_to_num((far - near) / 100)
    offsets = np.where(np.isclose(offsets, offsets.round(), 0, 1e-9), offsets.round(), offsets)
    if np.allclose(farther, near + 300 * offsets, 1e-9, equal_nan=True):
        pairs = zip(near, offsets, strict=True)
        values = [x if np.isnan(x) else Fraction(x) + offset * Fraction(n) for x, n in pairs]
    else:
        values = twin((numbers.astype(int) + offset).astype(int if wraps else float)).tolist()
    return zip(values, offsets, np.log2(doubled / near), strict=True)


def is_close(result, wanted):
    found = result.values
    if result.missing or wanted != wanted:
        return result.missing and wanted != wanted
    if found.dtype.kind in "mM":
        return abs(int(found.view("i8")) - wanted) < 1
    if found.dtype.kind in "iub":
        return found.item() == wanted
    tolerance = max(float(ml_dtypes.finfo(found.dtype).eps), 1e-12)
    return abs(complex(found) - complex(wanted)) <= tolerance * abs(wanted) + 1e-12


def assert_meaning(result, kind, offsets, power):
    """Of its unit or its dtype. A result of zero does not tell the power."""
    dtype = result.values.dtype
    if kind.has("astropy", "pint") and np.isfinite(power):
        assert result.metres == pytest.approx(power), f"the unit is m**{result.metres}"
    elif kind.has("dates", "durations") and np.isfinite(power):
        time = "M8[ns]" if kind.has("dates") and offsets else "m8[ns]"
        assert dtype == time if power else dtype.kind not in "mM", f"the dtype is {dtype}"
    elif kind.has("bfloat16"):
        assert dtype in (ml_dtypes.bfloat16, "f4") or dtype.kind in "ib", f"the dtype is {dtype}"
