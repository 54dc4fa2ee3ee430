"""pandas' own groupby, without the passes over the rows that it may take to make one.

A *shell* is a groupby of pandas' that has the data and the choice of columns, but not the keys.
Kernels take their columns from it, and it is given the keys when a call first goes to pandas. So
both see the same data, and see later changes to it exactly when pandas would.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from .._columns.storage import Data, snapshot
from .._version import VERSION
from .keys import Key
from .keys.bins import Bins
from .keys.levels import is_categorical

# A later version might read its private cache of codes in another way, and give no error.
TAKES_OUR_CODES = VERSION <= (3, 1)
NO_KEYS = "no keys"  # in place of pandas' grouper


def shell_of(data: Data, columns: Sequence[Any] = (), observed: Any = False, **options: Any) -> Any:
    """`columns` are the keys that may have to be left out of results. `options` are pandas'."""
    left_out = columns if data.ndim == 2 else ()
    if type(observed) is bool:
        left_out = [key for key in left_out if may_be_column(data, key)]
    if left_out and (type(observed) is not bool or any(isinstance(x, pd.Series) for x in left_out)):
        left_out = exclusions(data, left_out, observed)
    kind = pd.api.typing.DataFrameGroupBy if data.ndim == 2 else pd.api.typing.SeriesGroupBy
    return kind(data, grouper=NO_KEYS, exclusions=left_out, observed=observed in (True,), **options)


def may_be_column(frame: Data, key: Any) -> bool:
    """A Series is one only if the frame has a column of its name."""
    if not (isinstance(key, pd.Series) and isinstance(key.name, str | int | None)):
        return True
    return key.name in frame.columns


def exclusions(data: Data, columns: Sequence[Any], observed: Any) -> Any:
    """pandas knows whether a Series is a column, and pandas 2 may warn about `observed`."""
    names = data.index.names  # a Grouper may name a column that has the name of a level
    by = [x if isinstance(x, pd.Series) or x not in names else data[x] for x in columns]
    # With these options, pandas does not look at the codes of a categorical.
    return data.groupby(by, observed=observed not in (True,) and observed).exclusions


class Keying:
    """Gives a shell its keys. The shells of all choices of columns share one."""

    def __init__(self, data: Data, opener: Callable[[Data], Any], key: Key) -> None:
        """`opener` makes pandas' own groupby or resampler from the data as they are now."""
        self.data, self.opener, self.key = snapshot(data), opener, key
        self._host: Any = None

    @property
    def host(self) -> Any:
        if self._host is None:
            host = self.opener(self.data)
            self._host = self.with_codes(host) if TAKES_OUR_CODES else host
        return self._host

    def __call__(self, shell: Any) -> Any:
        shell._grouper = self.host._grouper
        return shell

    def with_codes(self, host: Any) -> Any:
        """Ours go where pandas keeps its own, so they are found once, and by the quicker way."""
        for place, values in enumerate(self.key.values):
            if not (isinstance(values, Bins) or is_categorical(values)):
                with suppress(TypeError, NotImplementedError):  # pandas will refuse these labels
                    codes, labels = self.key.level(place)
                    kept = vars(host._grouper.groupings[place]).setdefault("_cache", {})
                    kept["_codes_and_uniques"] = codes.astype(np.intp), labels.view()
        return host
