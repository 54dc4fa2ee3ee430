"""Random keys of every kind for pandas' groups, and a comparison that includes their levels."""

from functools import partial

import numpy as np
import pandas as pd

from ..arrays import pick
from .frames import BOTH, assert_same, seeded

try:
    import pyarrow as pa
except ImportError:
    pa = None

DAYS = {"freq": "D"}
NO_FREQ = {"check_freq": False} if "check_freq" in pd.testing.assert_index_equal.__doc__ else {}


often = partial(seeded, fraction=2)


def check(data, call):
    """With the levels of a MultiIndex, whose labels need not all be in use."""
    found, expected = call(data.nr), call(data)
    assert_same(found, expected)
    levels = (getattr(each.index, "levels", []) for each in (found, expected))
    for mine, theirs in zip(*levels, strict=True):
        pd.testing.assert_index_equal(mine, theirs, exact="equiv", **NO_FREQ)


def key_values(random, rows, for_index=False):
    numbers = pd.Series(random.integers(4, size=rows))
    numbers = numbers.sort_values(ignore_index=True) if random.random() < 0.3 else numbers
    present = (random.random(rows) < pick(random, [0.8, 1])) | (np.arange(rows) == rows // 2)
    words = numbers.map(dict(enumerate(["d", "", "çà", "a longer word"]))).where(present)
    dates = pd.to_datetime(numbers.where(present), unit="D")
    categories = ["çà", "x", "a longer word", "", "d"]
    choices = [
        lambda: numbers * pick(random, [1, -7, 2**60]),
        lambda: numbers.astype("uint8"),
        lambda: numbers > 1,
        lambda: (numbers.where(present) / 2).astype(pick(random, ["f8", "f4", "Float64"])),
        lambda: numbers.astype("Int16").where(present),
        lambda: (numbers > 1).astype("boolean").where(present),
        lambda: numbers.astype(object),
        lambda: dates,
        lambda: dates.dt.tz_localize("Asia/Tokyo"),
        lambda: dates.dt.to_period("D"),
        lambda: dates - pd.Timestamp(0),
        lambda: words,
        lambda: words.astype(pick(random, [object, "string", "string[python]"])),
        lambda: words.astype(pd.StringDtype("python", np.nan)),
        *[lambda: words.astype(pd.CategoricalDtype(categories, pick(random, BOTH)))] * 5,
    ]
    if pa:
        coded = pa.array(words).dictionary_encode()
        choices += [
            lambda: words.astype(pd.ArrowDtype(pa.string())),
            lambda: pd.concat([words[:1], words[1:]]),  # in two chunks
            lambda: numbers.astype("int32[pyarrow]").where(present),
            lambda: dates.astype("timestamp[s][pyarrow]"),
        ]
        choices += [] if for_index else [lambda: pd.Series(pd.arrays.ArrowExtensionArray(coded))]
    return pick(random, choices)()


def table(random, rows):
    values = {"x": random.integers(-8, 8, rows) / 4, "n": random.integers(100, size=rows)}
    data = pd.DataFrame(values)
    data["x"] = data["x"].mask(random.random(rows) < 0.1)
    data.attrs = {"unit": "m"}
    return data
