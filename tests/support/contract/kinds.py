"""The same numbers in every container and as every kind of value, and the way back."""

import functools
import itertools
from typing import Any, NamedTuple

import dask.array as da
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from .operations import EDGES

# All is reduced along the first axis. The numbers of a column differ, and bfloat16 holds them.
NUMBERS = np.array(
    [
        [3, -7, 12, 5, 21, -2, 9, 17, 0, 14, 6, -11],
        [8, 2, -5, 19, 4, 13, -9, 1, 23, 7, -3, 10],
    ]
).T
# A long sample repeats these patterns.
WEIGHTS = np.array([2, 1, 3, 1, 0, 2, 1, 4, 1, 2, 3, 1])
HIDDEN = np.isin(NUMBERS, (-7, 17, 23, 7, -3, 10))  # the last box has nothing of one column
GAPS = np.isin(NUMBERS, (12, -11, 4))

LONG = 70_001  # rows, which make many tiles and chunks, and are shared among threads
FAR = 2**58 + 1  # float64 steps by 64 there


def cycled(pattern, length):
    return pattern[np.arange(length) % len(pattern)]


def masked(values):
    return np.ma.array(values, mask=cycled(HIDDEN, len(values)))


def lazy(values):
    """A short sample's first chunk is shorter than a window."""
    first = len(values) // 6
    return da.from_array(values, ((first, len(values) - first), 2), name=False, asarray=False)


def times(values):
    return pd.RangeIndex(100, 100 + len(values), name="time")


CONTAINERS = {
    "masked": masked,
    "Dask": lazy,
    "masked Dask": lambda values: lazy(masked(values)),
    "Series": lambda values: pd.Series(values[:, 0], times(values)),
    "DataFrame": lambda values: pd.DataFrame(values, times(values), ["x", "y"]),
    "DataArray": lambda values: xr.DataArray(values, [times(values), ("place", ["x", "y"])]),
    "astropy": lambda values: pytest.importorskip("astropy.units").Quantity(values, "m"),
    "pint": lambda values: pytest.importorskip("pint").Quantity(values, "m"),
}
VALUES = {
    "dates": lambda numbers: (FAR + numbers).astype("M8[ns]"),
    "durations": lambda numbers: (FAR + numbers).astype("m8[ns]"),
    "wide integers": lambda numbers: FAR + numbers,
    "complex": lambda numbers: numbers + 1j * np.roll(numbers, 1, 0),
    "bfloat16": lambda numbers: numbers.astype(ml_dtypes.bfloat16),
}
MASKED, LAZY = ("masked", "masked Dask"), ("Dask", "masked Dask")
LABELLED, UNITS = ("Series", "DataFrame", "DataArray"), ("astropy", "pint")
DATED = ("dates", "durations")
WIDE = (*DATED, "wide integers")


class Kind(tuple):
    """Some traits: a container, a kind of values, "gaps", "weights" or "long".

    With none, it is a plain array of floats.
    """

    def __str__(self):
        return " + ".join(self) or "plain"

    def has(self, *traits):
        return any(trait in self for trait in traits)

    def chosen(self, table, default):
        return next((table[trait] for trait in self if trait in table), default)

    def simpler(self):
        """Those that lack one of its traits, or half of one."""
        halves = [Kind([half, *self[1:]]) for half in ("masked", "Dask") if self.has("masked Dask")]
        return halves + [Kind(each for each in self if each != trait) for trait in self]

    def exists(self):
        return not (
            (self.has(*UNITS) and self.has(*WIDE, "bfloat16"))
            or (self.has("Series", "DataFrame") and self.has("bfloat16"))
            or (self.has("wide integers") and self.has("gaps"))
        )


PLAIN = Kind()
FAMILIES = (CONTAINERS, VALUES, ["gaps"], ["weights"])
SINGLES = [Kind([trait]) for family in FAMILIES for trait in family]
PAIRS = [
    kind
    for families in itertools.combinations(FAMILIES, 2)
    for kind in map(Kind, itertools.product(*families))
    if kind.exists()
    # Dask is slow, and these have the same way through the package as dates.
    if kind not in [("masked Dask", "durations"), ("masked Dask", "wide integers")]
]
# All the triples would take too long. These are left to NumPy for some operations.
TRIPLES = [
    Kind(traits)
    for traits in (
        ("Dask", "durations", "gaps"),
        ("masked Dask", "complex", "gaps"),
        ("DataFrame", "durations", "gaps"),
        ("pint", "gaps", "weights"),
        ("dates", "gaps", "weights"),
    )
]
KINDS = [PLAIN, *SINGLES, *PAIRS, *TRIPLES]
LONG_KINDS = [
    Kind((*traits, "long"))
    for traits in (
        ("masked", "gaps", "weights"),
        ("masked", "wide integers"),
        ("masked Dask", "gaps"),
        ("DataFrame", "wide integers"),
        ("dates", "gaps"),
        ("Dask", "durations", "gaps"),
    )
]


class Sample(NamedTuple):
    a: Any  # what the user holds
    partner: np.ndarray
    weights: np.ndarray  # one for each row
    edges: Any
    dtype: np.dtype
    numbers: np.ndarray  # the values less the offset, in double precision, in columns
    offset: int
    hidden: np.ndarray
    repeats: np.ndarray  # how often each value counts


def numbers_for(kind):
    """Long floats are near 1, so that their product is finite."""
    if not kind.has("long"):
        return NUMBERS
    ranks = 1 + np.random.default_rng(0).permutation(2 * LONG).reshape(LONG, 2)
    return ranks if kind.has(*WIDE) else np.exp((ranks / LONG - 1) / 10)


@functools.cache
def sample(kind):
    encode = kind.chosen(VALUES, lambda numbers: numbers.astype(float))
    contain = kind.chosen(CONTAINERS, np.asarray)
    numbers = numbers_for(kind)
    values, partner = encode(numbers), (numbers + np.roll(numbers, 5, 0)[:, ::-1]) / 4
    numbers = values.copy() if kind.has("complex") else numbers.astype(float)
    weights, gaps, hidden = (cycled(each, len(values)) for each in (WEIGHTS, GAPS, HIDDEN))
    gaps, hidden = gaps & kind.has("gaps"), hidden & kind.has(*MASKED)
    if gaps.any():
        values[gaps] = "NaT" if kind.has(*DATED) else np.nan
    values.flags.writeable = False
    edges = encode(EDGES) if kind.has(*WIDE) else EDGES
    return Sample(
        contain(values),
        partner[:, 0] if kind.has("Series") else partner,
        weights,
        contain(edges) if kind.has(*UNITS) else edges,
        values.dtype,
        numbers[:, :1] if kind.has("Series") else numbers,
        FAR * kind.has(*WIDE),
        hidden,
        (~gaps & ~hidden) * (weights[:, None] if kind.has("weights") else 1),
    )


class Bare(NamedTuple):
    """A result without its container."""

    values: np.ndarray
    hidden: np.ndarray
    metres: float  # the power of its unit

    @property
    def missing(self):
        """Masked, NaN or NaT."""
        return self.hidden | (self.values != self.values)

    def at(self, index):
        return Bare(self.values.flat[index], self.hidden.flat[index], self.metres)


def bare(result):
    metres = 0
    if hasattr(result, "unit") and hasattr(result, "to_value"):
        metres = dict(zip(map(str, result.unit.bases), result.unit.powers, strict=True)).get("m", 0)
        result = result.to_value(f"m^{metres}")
    elif hasattr(result, "magnitude"):
        metres = result.dimensionality["[length]"]
        result = result.m_as(f"m^{metres}")
    elif isinstance(result, pd.Timestamp | pd.Timedelta):
        result = result.to_numpy()
    values = np.asarray(result)
    hidden = np.ma.getmask(result) if np.ma.isMaskedArray(result) else False
    return Bare(values, np.broadcast_to(hidden, values.shape), metres)
