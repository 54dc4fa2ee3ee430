"""What has a page on the site, under which name, and in what order."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

import ndreduce as nr
import ndreduce.pandas
import ndreduce.xarray
from ndreduce._api.results import Description

FAMILIES = {
    "NumPy's reductions": "sum prod mean var std min max amin amax ptp argmin argmax any all "
    "count_nonzero average",
    "The same, leaving out NaN": "nansum nanprod nanmean nanvar nanstd nanmin nanmax nanargmin "
    "nanargmax",
    "Norms": "logsumexp vector_norm",
    "Several statistics at once": "describe",
    "Medians and quantiles": "median quantile percentile nanmedian nanquantile nanpercentile "
    "median_abs_deviation sigma_clip sigma_clipped_stats",
    "Ranks, best values and fills": "rankdata top_k ffill bfill interpolate",
    "Pairs of variables": "covariance correlation regression covariance_matrix correlation_matrix",
    "Groups and histograms": "groupby histogram histogram2d",
    "Running totals": "cumsum cumprod nancumsum nancumprod cummin cummax",
    "Exponential windows": "ewm_mean ewm_var ewm_std ewm_cov ewm_corr",
    "Moving windows": "rolling move_sum move_mean move_var move_std move_min move_max move_argmin "
    "move_argmax move_skew move_kurtosis move_median move_quantile move_rank move_cov move_corr",
    "Filters and pooling": "median_filter percentile_filter minimum_filter maximum_filter "
    "uniform_filter reduce_window select_and_scatter",
    "Fused expressions": "fuse",
    "Threads and the build": "set_num_threads get_num_threads build_info",
}


def classes() -> dict[str, dict[str, type]]:
    """For each section, its classes by their names. They are those of what a user is given."""
    fused = nr.fuse(np.sum)
    plain: dict[str, Any] = {
        "Accumulator": nr.Accumulator(),
        "GroupBy": nr.groupby([0]),
        "Rolling": nr.rolling(),
        "Fused": fused,
        "Plan": fused.explain(np.ones(2)),
        "Description": Description(),
        "Regression": nr.regression([1], [1]),
        "ClippedStats": nr.sigma_clipped_stats([1]),
        "TopK": nr.top_k([1], 1),
    }
    series = pd.Series([1.0, 2.0], pd.date_range("2030", periods=2))
    frame = series.to_frame("a")
    for_pandas = {
        "Series.nr": series.nr,
        "DataFrame.nr": frame.nr,
        "Series.nr.groupby": series.nr.groupby([0, 0]),
        "DataFrame.nr.groupby": frame.nr.groupby([0, 0]),
        "DataFrame.nr.resample": frame.nr.resample("D"),
        "DataFrame.nr.groupby.resample": frame.nr.groupby([0, 0]).resample("D"),
        "DataFrame.nr.rolling": frame.nr.rolling(1),
        "DataFrame.nr.expanding": frame.nr.expanding(),
        "DataFrame.nr.ewm": frame.nr.ewm(1),
    }
    array = xr.DataArray([1.0, 2.0], {"key": ("time", [0, 0])}, "time")
    for_xarray = {
        "DataArray.nr": array.nr,
        "DataArray.nr.groupby": array.nr.groupby("key"),
        "DataArray.nr.groupby.weighted": array.nr.groupby("key").weighted(array),
        "DataArray.nr.rolling": array.nr.rolling(time=1),
        "DataArray.nr.rolling_exp": array.nr.rolling_exp(time=1),
        "DataArray.nr.coarsen": array.nr.coarsen(time=1),
        "DataArray.nr.weighted": array.nr.weighted(array),
    }
    sections = {"classes": plain, "pandas": for_pandas, "xarray": for_xarray}
    return {key: {name: type(x) for name, x in each.items()} for key, each in sections.items()}


INTRODUCTIONS = {
    "functions": (
        "Functions",
        "The examples assume ``import numpy as np`` and ``import ndreduce as nr``.",
    ),
    "classes": (
        "Classes and results",
        "You make an `Accumulator` yourself. Functions give you the others.",
    ),
    "pandas": (
        "Methods for pandas",
        "``import ndreduce.pandas`` adds ``.nr`` to Series and DataFrame. Resamplers and windows "
        "are the same for both. The examples assume ``import pandas as pd``. "
        ":doc:`/reference/pandas` says what runs on the kernels.",
    ),
    "xarray": (
        "Methods for xarray",
        "``import ndreduce.xarray`` adds ``.nr`` to DataArray and Dataset, which have the same "
        "methods. The examples assume ``import xarray as xr``. "
        ":doc:`/reference/xarray` says what runs on the kernels.",
    ),
}
