"""The accessor `.nr`: put it before one of pandas' methods, and change nothing else."""

import pandas as pd

from .._accessor.attribute import NAME, install
from .._accessor.methods import stands_in_for
from .._accessor.stand_in import Method
from ._columns.storage import Data
from ._groups.opening import groupby, resample
from ._groups.pivots import pivot_table
from ._lines.fills import FILLS
from ._lines.largest import FRAME_LARGEST, SERIES_LARGEST
from ._lines.ranks import rank
from ._lines.sorting import sort_values
from ._manual import FRAME, SERIES
from ._pairs import FRAME_PAIRS, SERIES_PAIRS
from ._reductions import REDUCTIONS
from ._scans import RUNNING
from ._stand_in import Tabular
from ._windows.opening import WINDOWS

OPENERS = {kernel.__name__: Method(kernel) for kernel in (groupby, resample)} | WINDOWS
METHODS = REDUCTIONS | RUNNING | FILLS | OPENERS | {"rank": Method(rank)}
METHODS |= {"sort_values": Method(sort_values)}
FRAME_ONLY = {"pivot_table": Method(pivot_table)}
LONGEST_ROW = 2**16


@stands_in_for(pd.Series, METHODS | SERIES_PAIRS | SERIES_LARGEST, SERIES)
class SeriesAccessor(Tabular):
    """The methods of a Series, run by ndreduce's kernels. Any other goes to pandas.

    Examples
    --------
    >>> pd.Series([1.0, 3.0, 8.0]).nr.cumsum().tolist()
    [1.0, 4.0, 12.0]
    """


@stands_in_for(pd.DataFrame, METHODS | FRAME_PAIRS | FRAME_LARGEST | FRAME_ONLY, FRAME)
class DataFrameAccessor(Tabular):
    """The methods of a DataFrame, run by ndreduce's kernels. Any other goes to pandas.

    Examples
    --------
    >>> pd.DataFrame({"a": [1, 3], "b": [2, 8]}).nr.mean().to_dict()
    {'a': 2.0, 'b': 5.0}
    """


def clash(data: Data) -> str | None:
    """A Series may be a row of a frame. A longer one is not, and to search it would be slow."""
    labels = data.columns if data.ndim == 2 else data.index
    if (
        labels.dtype.kind in "OU"
        and (data.ndim == 2 or len(labels) <= LONGEST_ROW)
        and NAME in labels
    ):
        return f"a {'column' if data.ndim == 2 else 'label'} of that name, which [{NAME!r}] gives"
    return None


install(pd.Series, SeriesAccessor, clash)
install(pd.DataFrame, DataFrameAccessor, clash)
