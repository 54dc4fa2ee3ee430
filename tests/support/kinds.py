"""The same few numbers in every container and as every kind of value, and the way back."""

import functools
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
PARTNER = np.roll(NUMBERS, 5, 0)[:, ::-1] / 4
WEIGHTS = np.array([2, 1, 3, 1, 0, 2, 1, 4, 1, 2, 3, 1])
HIDDEN = np.isin(NUMBERS, (-7, 17, 23, 10))
GAPS = np.isin(NUMBERS, (12, -11, 4))
FAR = 2**58 + 1  # float64 steps by 64 there
INDEX = pd.Index([*"abcdefghijkl"], name="time")


def masked(values):
    return np.ma.array(values, mask=HIDDEN)


def lazy(values):
    return da.from_array(values, ((2, 10), 2), name=False, asarray=False)


CONTAINERS = {
    "masked": masked,
    "Dask": lazy,
    "masked Dask": lambda values: lazy(masked(values)),
    "Series": lambda values: pd.Series(values[:, 0], INDEX),
    "DataFrame": lambda values: pd.DataFrame(values, INDEX, ["x", "y"]),
    "DataArray": lambda values: xr.DataArray(values, {"time": [*INDEX]}, ("time", "place")),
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
TRAITS = (*CONTAINERS, *VALUES, "gaps", "weights")


class Kind(tuple):
    """Some of the traits. With none, it is a plain array of floats."""

    def __str__(self):
        return " + ".join(self) or "plain"

    def has(self, *traits):
        return any(trait in self for trait in traits)

    def chosen(self, table, default):
        return next((table[trait] for trait in self if trait in table), default)


class Sample(NamedTuple):
    a: Any  # what the user holds
    partner: np.ndarray
    edges: Any
    numbers: np.ndarray  # the values less the offset, in double precision, in columns
    offset: int
    hidden: np.ndarray
    repeats: np.ndarray  # how often each value counts


@functools.cache
def sample(kind):
    encode = kind.chosen(VALUES, lambda numbers: numbers.astype(float))
    contain = kind.chosen(CONTAINERS, np.asarray)
    values, edges = encode(NUMBERS), encode(EDGES)
    numbers = values.copy() if kind.has("complex") else NUMBERS.astype(float)
    gaps, hidden = GAPS & kind.has("gaps"), HIDDEN & kind.has("masked", "masked Dask")
    if gaps.any():
        values[gaps] = "NaT" if values.dtype.kind in "mM" else np.nan
    values.flags.writeable = False
    edges = EDGES if kind.has("complex", "bfloat16") else edges
    return Sample(
        contain(values),
        PARTNER[:, 0] if kind.has("Series") else PARTNER,
        contain(edges) if kind.has("astropy", "pint") else edges,
        numbers[:, :1] if kind.has("Series") else numbers,
        FAR * kind.has("dates", "durations", "wide integers"),
        hidden,
        (~gaps & ~hidden) * (WEIGHTS[:, None] if kind.has("weights") else 1),
    )


class Bare(NamedTuple):
    values: np.ndarray
    missing: np.ndarray  # masked, NaN or NaT
    metres: float  # the power of its unit

    def at(self, index):
        return Bare(self.values.flat[index], self.missing.flat[index], self.metres)


def bare(result):
    metres = 0
    if hasattr(result, "unit") and hasattr(result, "value"):
        metres = dict(zip(map(str, result.unit.bases), result.unit.powers, strict=True)).get("m", 0)
        result = result.to_value(f"m^{metres}")
    elif hasattr(result, "magnitude"):
        metres = result.dimensionality["[length]"]
        result = result.m_as(f"m^{metres}")
    values = np.asarray(result)
    hidden = np.ma.getmaskarray(result) if np.ma.isMaskedArray(result) else False
    return Bare(values, hidden | (values != values), metres)
