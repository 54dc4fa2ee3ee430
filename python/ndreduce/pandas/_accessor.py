"""The accessor `.nr`: put it before one of pandas' methods, and change nothing else."""

import pandas as pd

from .._accessor.attribute import NAME, install
from .._accessor.stand_in import StandIn
from . import _cumulative, _pairs, _reductions
from ._columns import Data
from ._exponential import ewm
from ._groups import groupby
from ._rolling import rolling
from ._standins import Method, mirrors

METHODS: dict[str, Method] = {
    **_reductions.METHODS,
    **_cumulative.METHODS,
    "groupby": groupby,
    "rolling": rolling,
    "ewm": ewm,
}
LONGEST_ROW = 2**16


class Accessor(StandIn):
    def __init__(self, data: Data) -> None:
        self._subject = self._host = data


@mirrors(pd.Series, {**METHODS, **_pairs.SERIES_METHODS})
class SeriesAccessor(Accessor):
    """The statistics of a Series, by ndreduce's kernels. All else goes to pandas."""


@mirrors(pd.DataFrame, {**METHODS, **_pairs.FRAME_METHODS})
class DataFrameAccessor(Accessor):
    """The statistics of a DataFrame, by ndreduce's kernels. All else goes to pandas."""


def clash(data: Data) -> str | None:
    """A Series may be a row of a frame. A longer one is not, and to search it would be slow."""
    labels = data.axes[-1]
    if (
        (data.ndim == 2 or len(labels) <= LONGEST_ROW)
        and labels.dtype.kind in "OU"
        and NAME in labels
    ):
        return f"a {'column' if data.ndim == 2 else 'label'} of that name, which [{NAME!r}] gives"
    return None


install(pd.Series, SeriesAccessor, clash)
install(pd.DataFrame, DataFrameAccessor, clash)
