"""NumPy has dtypes that are equal but have different letters, and which those are depends on the
system: long is an int or a long long, and long double may be a double. Plans are kept by dtype.
"""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import ndreduce as nr
import ndreduce.pandas

LETTERS = "iIlLqQdg"
PAIRS = [(a, b) for a, b in itertools.permutations(LETTERS, 2) if np.dtype(a) == np.dtype(b)]
KEYS = np.arange(12) % 3


def accumulated(x):
    total = nr.Accumulator()
    total.update(x)
    return total.result()


CALLS = [
    nr.sum,
    nr.median,
    nr.cumsum,
    nr.rankdata,
    nr.describe,
    nr.fuse(lambda x: (x * x).mean()),
    lambda x: nr.std(x, dtype=np.result_type(x, np.longdouble if x.dtype.kind == "f" else float)),
    lambda x: nr.max(x, out=np.empty((), x.dtype)),
    lambda x: nr.move_max(x, 3),
    lambda x: nr.uniform_filter(x, 3, output=x.dtype),
    lambda x: nr.histogram(x)[0],
    lambda x: nr.groupby(KEYS).std(x),
    lambda x: nr.groupby(x).sum(KEYS),
    lambda x: nr.rolling(2, times=np.sort(x)).sum(x),
    accumulated,
    lambda x: pd.Series(x).nr.mean(),
    lambda x: pd.Series(x).nr.groupby(KEYS).mean(),
]


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_equal_dtypes_get_equal_results_from_the_kernels(first, second, native_only):
    values = np.arange(12) * 5 % 7
    for call in CALLS:
        assert_array_equal(call(values.astype(first)), call(values.astype(second)), strict=True)
