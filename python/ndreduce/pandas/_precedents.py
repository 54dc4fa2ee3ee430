"""What pandas makes of a few equal values.

The dtype of its result, and whether that keeps `attrs`, depend on the method, the dtypes and
pandas' version. Asking it once is shorter than a table, and cannot go out of date.
"""

from functools import lru_cache
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._inputs.frames import numpy_dtype
from ._columns import Data, dtypes_of

ROWS = 4  # the fewest that have a kurtosis
GROUPED = methodcaller("groupby", np.zeros(ROWS, int))
GROUPED_SERIES = lambda frame: GROUPED(frame[0])  # noqa: E731
ROLLED = methodcaller("rolling", ROWS)


class Precedent(NamedTuple):
    dtype: Any
    keeps_attrs: bool
    value: Any

    def finished(self, result: Data, source: Data) -> Data:
        return result.__finalize__(source) if self.keeps_attrs else result


@lru_cache(1024)
def precedent(name: str, dtypes: tuple[Any, ...], via: Any = None, **options: Any) -> Precedent:
    """Of a frame with a column of each dtype, or of what `via` makes of that frame."""
    columns = (pd.Series(np.ones(ROWS, numpy_dtype(each, None)), dtype=each) for each in dtypes)
    frame = pd.DataFrame(dict(enumerate(columns)))
    frame.attrs = {"kept": True}
    result = getattr(via(frame) if via else frame, name)(**options)
    return Precedent(dtypes_of(result)[0], bool(result.attrs), result.to_numpy().flat[-1])
