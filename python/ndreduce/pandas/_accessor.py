"""The accessor `.nr`: put it before one of pandas' methods, and change nothing else."""

import pandas as pd

from . import _cumulative, _pairs, _reductions
from ._columns import Data
from ._exponential import ewm
from ._groups import groupby
from ._rolling import rolling
from ._standins import Method, StandIn, mirrors

METHODS: dict[str, Method] = {
    **_reductions.METHODS,
    **_cumulative.METHODS,
    "groupby": groupby,
    "rolling": rolling,
    "ewm": ewm,
}


class Accessor(StandIn):
    def __init__(self, data: Data) -> None:
        self._subject = self._host = data


@mirrors(pd.Series, {**METHODS, **_pairs.SERIES_METHODS})
class SeriesAccessor(Accessor):
    """The statistics of a Series, by ndreduce's kernels. All else goes to pandas."""


@mirrors(pd.DataFrame, {**METHODS, **_pairs.FRAME_METHODS})
class DataFrameAccessor(Accessor):
    """The statistics of a DataFrame, by ndreduce's kernels. All else goes to pandas."""


pd.api.extensions.register_series_accessor("nr")(SeriesAccessor)
pd.api.extensions.register_dataframe_accessor("nr")(DataFrameAccessor)
