"""Reductions over NumPy arrays at the speed of memory: accurate, and the same on any thread count.

>>> import numpy as np
>>> import ndreduce as nr
>>> nr.std(np.array([[1.0, 2.0], [3.0, 6.0]]), axis=0)
array([1., 2.])
"""

import sys as _sys

from ._api import pickling as _pickling
from ._api.accumulator import Accumulator
from ._api.axes.average import average
from ._api.axes.clipping import sigma_clip, sigma_clipped_stats
from ._api.axes.describe import describe
from ._api.axes.matrices import correlation_matrix, covariance_matrix
from ._api.axes.norms import logsumexp, vector_norm
from ._api.axes.pairs import correlation, covariance, regression
from ._api.axes.quantiles import median, nanmedian, nanpercentile, nanquantile, percentile, quantile
from ._api.axes.ranks import rankdata
from ._api.axes.reductions import (
    all,
    amax,
    amin,
    any,
    argmax,
    argmin,
    count_nonzero,
    max,
    mean,
    min,
    nanargmax,
    nanargmin,
    nanmax,
    nanmean,
    nanmin,
    nanprod,
    nanstd,
    nansum,
    nanvar,
    prod,
    ptp,
    std,
    sum,
    var,
)
from ._api.axes.robust import median_abs_deviation
from ._api.axes.top_k import top_k
from ._api.fuse import fuse
from ._api.groupby import groupby
from ._api.histogram import histogram, histogram2d
from ._api.runtime import build_info, get_num_threads, set_num_threads
from ._api.windows.cumulative import cummax, cummin, cumprod, cumsum, nancumprod, nancumsum
from ._api.windows.exponential import ewm_corr, ewm_cov, ewm_mean, ewm_std, ewm_var
from ._api.windows.fills import bfill, ffill, interpolate
from ._api.windows.filters import (
    maximum_filter,
    median_filter,
    minimum_filter,
    percentile_filter,
    uniform_filter,
)
from ._api.windows.moving import (
    move_argmax,
    move_argmin,
    move_corr,
    move_cov,
    move_kurtosis,
    move_max,
    move_mean,
    move_median,
    move_min,
    move_quantile,
    move_rank,
    move_skew,
    move_std,
    move_sum,
    move_var,
)
from ._api.windows.reduce_window import reduce_window
from ._api.windows.rolling import rolling
from ._api.windows.select_and_scatter import select_and_scatter
from ._core.version import VERSION as _VERSION

__version__ = _VERSION

__all__ = [
    "Accumulator", "all", "amax", "amin", "any", "argmax", "argmin", "average", "bfill",
    "build_info", "correlation", "correlation_matrix", "count_nonzero", "covariance",
    "covariance_matrix", "cummax", "cummin", "cumprod", "cumsum", "describe", "ewm_corr", "ewm_cov",
    "ewm_mean", "ewm_std", "ewm_var", "ffill", "fuse", "get_num_threads", "groupby", "histogram",
    "histogram2d", "interpolate", "logsumexp", "max", "maximum_filter", "mean", "median",
    "median_abs_deviation", "median_filter", "min", "minimum_filter", "move_argmax", "move_argmin",
    "move_corr", "move_cov", "move_kurtosis", "move_max", "move_mean", "move_median", "move_min",
    "move_quantile", "move_rank", "move_skew", "move_std", "move_sum", "move_var", "nanargmax",
    "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmedian", "nanmin",
    "nanpercentile", "nanprod", "nanquantile", "nanstd", "nansum", "nanvar", "percentile",
    "percentile_filter", "prod", "ptp", "quantile", "rankdata", "reduce_window", "regression",
    "rolling", "select_and_scatter", "set_num_threads", "sigma_clip", "sigma_clipped_stats", "std",
    "sum", "top_k", "uniform_filter", "var", "vector_norm",
]  # fmt: skip

_pickling.publish(_sys.modules[__name__])
