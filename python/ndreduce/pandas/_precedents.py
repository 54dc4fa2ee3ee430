"""What pandas makes of a few equal values.

The dtype of its result, and whether that keeps `attrs`, depend on the method, the dtypes, any
gaps and pandas' version. Asking it once is shorter than a table, and cannot go out of date.
"""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.dtypes import FLOAT64
from .._inputs.frames import numpy_dtype
from ._columns import Block, Data, dtypes_of, has_gaps

ROWS = 4  # the fewest that have a kurtosis


class Precedent(NamedTuple):
    dtype: Any
    keeps_attrs: bool
    value: Any

    def finished(self, result: Data, source: Data) -> Data:
        return result.__finalize__(source) if self.keeps_attrs else result


def itself(frame: Data) -> Any:
    return frame


def frame_groups(frame: Data) -> Any:
    return frame.groupby(np.zeros(len(frame), int))


def series_groups(frame: Data) -> Any:
    return frame_groups(frame[0])


def rolled(frame: Data) -> Any:
    return frame.rolling(ROWS)


def precedent(name: str, block: Block, via: Any = itself, **options: Any) -> Precedent:
    """For the method of what `via` makes of a frame. It looks for gaps only if they matter."""
    full, gappy = (ask(name, block.dtypes, via, gap, **options) for gap in (False, True))
    return gappy if gappy.dtype != full.dtype and has_gaps(block.values) else full


def of_equal_values(name: str, via: Any) -> Any:
    return ask(name, (FLOAT64,), via, False).value


@cache
def takes_both_axes(name: str) -> bool:
    """Whether axis=None means that."""
    return np.ndim(getattr(pd.DataFrame(np.ones((ROWS, 1))), name)(axis=None)) == 0


@lru_cache(1024)
def ask(name: str, dtypes: tuple[Any, ...], via: Any, gap: bool, **options: Any) -> Precedent:
    frame = pd.DataFrame({place: sample(dtype, gap) for place, dtype in enumerate(dtypes)})
    frame.attrs = {"kept": True}
    result = getattr(via(frame), name)(**options)
    return Precedent(dtypes_of(result)[0], bool(result.attrs), result.to_numpy().flat[-1])


def sample(dtype: Any, gap: bool) -> Any:
    column = pd.Series(np.ones(ROWS + 1, numpy_dtype(dtype, None)), dtype=dtype)
    if gap and (dtype.kind in "fmM" or not isinstance(dtype, np.dtype)):
        column.iloc[0] = None
    return column
