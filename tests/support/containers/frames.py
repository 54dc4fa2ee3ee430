"""Random Series and DataFrames, and a call through `.nr` checked against pandas' own."""

import logging
import warnings
from itertools import pairwise
from operator import methodcaller

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ndreduce.pandas  # noqa: F401

from ..arrays import pick
from ..effort import examples

BOTH = [False, True]
FLOATS = ["float64", "float64", "float32"]
PLAIN = [*FLOATS, "int64", "int8", "uint16", "bool"]
NULLABLE = ["Float64", "Float32", "Int64", "Int8", "UInt8", "boolean"]
TIMES = ["M8[ns]", "M8[s]", "m8[us]"]


def seeded(test, fraction=5):
    """With a fraction of the usual examples, since each takes pandas some milliseconds."""
    fewer = examples(1 / fraction)
    return fewer(given(random=st.integers(0, 2**32).map(np.random.default_rng))(test))


def some(random, **choices):
    """Keywords: each is left out, or is one of its choices."""
    return {key: pick(random, each) for key, each in choices.items() if random.random() < 0.5}


def column(random, rows, dtype, gaps, ties=True):
    """Multiples of a quarter, of which pandas' own sums are exact."""
    declared = pd.api.types.pandas_dtype(dtype)
    plain = getattr(declared, "numpy_dtype", getattr(declared, "base", None))
    values = random.integers(0, 12, rows) if ties else random.permutation(rows)
    if plain.kind in "fi":
        values = (values - 4) / (4 if plain.kind == "f" else 1)
    values = {"b": values % 2, "m": values * 10**6, "M": values * 10**6}.get(plain.kind, values)
    series = pd.Series(values.astype(plain))
    series = series.dt.tz_localize("UTC") if "," in dtype else series  # which names a time zone
    series = series.astype(declared)
    if plain is not declared or plain.kind in "fmM":
        series = series.mask(random.random(rows) < gaps)
    return in_chunks(random, series) if isinstance(declared, pd.ArrowDtype) else series


def in_chunks(random, series):
    """The same Arrow column, as one or several slices of longer arrays."""
    import pyarrow as pa

    whole, chunks = pa.array(series), []
    cuts = np.sort(random.integers(len(series) + 1, size=pick(random, [0, 0, 1, 4])))
    for start, stop in pairwise([0, *cuts, len(series)]):
        before = whole.take(random.integers(len(whole), size=random.integers(12)))
        padded = pa.concat_arrays([before, whole[start:stop], before])
        chunks.append(padded.slice(len(before), stop - start))
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array(chunks)))


def labels(random, size):
    return pick(
        random,
        [
            lambda: pd.RangeIndex(size),
            lambda: pd.Index(random.permutation(size) * 3, name="number"),
            lambda: pd.Index([f"c{i}" for i in random.permutation(size)], name="word"),
            lambda: pd.date_range("2020", periods=size, tz="UTC", name="day"),
        ],
    )()


def frame(random, dtypes, rows=None, gaps=None, mixed=True, ties=True):
    """Of one dtype in either layout, or of several."""
    rows = rows or pick(random, [1, 2, 5, 12, 40])
    gaps = pick(random, [0, 0.2, 0.2, 0.9]) if gaps is None else gaps
    chosen = [pick(random, dtypes) for _ in range(random.integers(1, 6))]
    chosen = chosen if mixed and random.random() < 0.4 else chosen[:1] * len(chosen)
    data = pd.DataFrame({i: column(random, rows, d, gaps, ties) for i, d in enumerate(chosen)})
    if len(set(chosen)) == 1 and chosen[0] in PLAIN and random.random() < 0.5:
        data = pd.DataFrame(np.array(data, order="C"), copy=False)
    data.index, data.columns = labels(random, rows), labels(random, len(chosen))
    data.attrs = {"unit": ["m"]}
    return data


def series_or_frame(random, dtypes, **options):
    data = frame(random, dtypes, **options)
    return data.iloc[:, 0] if random.random() < 0.35 else data


def key_values(random, rows):
    numbers = pd.Series(random.integers(0, 4, rows))
    present = (random.random(rows) < 0.8) | (np.arange(rows) == 0)
    words = numbers.map(dict(enumerate("dbca"))).where(present)
    return pick(
        random,
        [
            numbers * 7,
            numbers.astype("uint8"),
            numbers > 1,
            numbers.where(present) / 2,
            numbers.astype("Int64").where(present),
            pd.to_datetime(numbers, unit="D").where(present),
            words,
            words.astype(object),
            *[words.astype(pd.CategoricalDtype([*"cxabd"], ordered)) for ordered in BOTH] * 2,
        ],
    )


def grouping(random, data):
    """The data, perhaps with the key in it, and a function that groups it."""
    key = key_values(random, len(data)).set_axis(data.index).rename("key")
    options = some(random, sort=BOTH, dropna=BOTH) | {"observed": pick(random, BOTH)}
    ways = ["series", "shuffled", "array", "level", "level name"]
    way = pick(random, ways + ["label", "list", "column"] * 2 * (data.ndim == 2))
    by = {"series": key, "shuffled": key.iloc[::-1], "array": key.values, "list": ["key"]}
    by = by.get(way, "key")
    if way.startswith("level"):
        data = data.set_axis(pd.MultiIndex.from_arrays([data.index, key.infer_objects()]))
    if way == "level":
        by, options["level"] = None, pick(random, [1, "key"])
    if data.ndim == 1:
        return data, methodcaller("groupby", by, **options)
    data = data.set_axis([f"c{i}" for i in range(data.shape[1])], axis=1)
    chosen = pick(random, [None, None, "c0", [*data.columns[::-1]]])
    if way in ("label", "list", "column"):
        data.insert(random.integers(data.shape[1]), "key", key)
        by = data["key"] if way == "column" else by
    group = methodcaller("groupby", by, **options, **some(random, as_index=BOTH))
    return data, group if chosen is None else lambda each: group(each)[chosen]


def assert_same(found, expected, tolerance=1e-9):
    if not isinstance(expected, pd.Series | pd.DataFrame):
        if expected is pd.NA or expected is pd.NaT:
            assert found is expected
        elif isinstance(expected, float | np.floating):
            assert isinstance(found, float | np.floating)
            assert found == pytest.approx(expected, tolerance, tolerance, nan_ok=True)
        else:
            assert (type(found), found) == (type(expected), expected)
        return
    check = pd.testing.assert_series_equal if expected.ndim == 1 else pd.testing.assert_frame_equal
    check(found, expected, check_exact=False, rtol=tolerance, atol=tolerance)
    assert found.attrs == expected.attrs


def assert_same_error(call, data):
    with pytest.raises(Exception) as expected:
        call(data)
    with pytest.raises(expected.type) as found:
        call(data.nr)
    assert str(found.value) == str(expected.value)
    assert type(found.value.__context__) is type(expected.value.__context__)


def compare(data, call, tolerance=1e-9):
    """`call` takes the data or its accessor. If pandas refuses, the accessor must do likewise."""
    if {"float32", "Float32", "float[pyarrow]"} & {*map(str, pd.DataFrame(data).dtypes)}:
        tolerance = max(tolerance, 1e-4)
    before = data.copy()
    try:
        with warnings.catch_warnings(action="ignore"):
            expected = call(data)
    except (TypeError, ValueError, NotImplementedError) as error:
        logging.disable(logging.DEBUG)  # since it is right to leave this call to pandas
        try:
            with warnings.catch_warnings(action="ignore"), pytest.raises(type(error)):
                call(data.nr)
        finally:
            logging.disable(logging.NOTSET)
        return
    assert_same(call(data.nr), expected, tolerance)
    assert data.equals(before)
