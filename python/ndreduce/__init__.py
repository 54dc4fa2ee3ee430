"""Reductions over NumPy arrays at the speed of memory: accurate, and the same on any thread count.

>>> import numpy as np
>>> import ndreduce as nr
>>> nr.std(np.array([[1.0, 2.0], [3.0, 6.0]]), axis=0)
array([1., 2.])
"""

from ._accumulator import Accumulator
from ._average import average
from ._describe import describe
from ._fuse import fuse
from ._nanreductions import (
    nanargmax,
    nanargmin,
    nanmax,
    nanmean,
    nanmin,
    nanprod,
    nanstd,
    nansum,
    nanvar,
)
from ._reductions import (
    all,
    any,
    argmax,
    argmin,
    count_nonzero,
    max,
    mean,
    min,
    prod,
    ptp,
    std,
    sum,
    var,
)
from ._runtime import build_info, get_num_threads, set_num_threads
from ._windows.moving import (
    move_argmax,
    move_argmin,
    move_max,
    move_mean,
    move_min,
    move_std,
    move_sum,
    move_var,
)
from ._windows.reducing import reduce_window
from ._windows.scattering import select_and_scatter

__all__ = [
    "Accumulator",
    "all",
    "any",
    "argmax",
    "argmin",
    "average",
    "build_info",
    "count_nonzero",
    "describe",
    "fuse",
    "get_num_threads",
    "max",
    "mean",
    "min",
    "move_argmax",
    "move_argmin",
    "move_max",
    "move_mean",
    "move_min",
    "move_std",
    "move_sum",
    "move_var",
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
    "prod",
    "ptp",
    "reduce_window",
    "select_and_scatter",
    "set_num_threads",
    "std",
    "sum",
    "var",
]
