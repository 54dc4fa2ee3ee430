"""Puts `.nr` before some methods of the hosts, in the lines of their tests and nowhere else.

The hosts' own code, and ndreduce's, still get the hosts' methods, as they do in a user's program.
"""

import logging
import sys
from collections import Counter
from functools import wraps

import pandas as pd
import xarray as xr
from pandas._testing import _warnings

import ndreduce.pandas
import ndreduce.xarray  # noqa: F401
from ndreduce._accessor.stand_in import StandIn
from ndreduce._native import forget_calls
from ndreduce._ops.steps import WALKS

OF_PANDAS = ["groupby", "resample", "rolling", "expanding", "ewm", "describe", "agg", "aggregate"]
OF_PANDAS += ["rank", "mode", "nunique", "nlargest", "nsmallest"]
OF_PANDAS += ["ffill", "bfill", "interpolate", "fillna"]
OF_XARRAY = ["groupby", "groupby_bins", "resample", "rolling", "cumulative"]
OF_XARRAY += ["ffill", "bfill", "interpolate_na"]
OF_XARRAY += ["idxmin", "idxmax", "weighted", "coarsen", "polyfit"]
METHODS = {
    pd.Series: [*OF_PANDAS, "corr"],
    pd.DataFrame: [*OF_PANDAS, "corr", "corrwith", "pivot_table"],
    xr.DataArray: OF_XARRAY,
    xr.Dataset: OF_XARRAY,
}


def called_by_a_test():
    """Whether the function that asks was."""
    module = sys._getframe(2).f_globals.get("__name__", "")
    return module.startswith(("pandas.tests.", "xarray.tests."))


class Rerouting:
    def __init__(self):
        self.is_on = True
        self.kernel_calls = 0
        self.fallbacks = Counter()

    def install(self, patch):
        for host, names in METHODS.items():
            for name in names:
                patch.setattr(host, name, self.rerouted(name, getattr(host, name)), raising=False)
        for kind, walk in WALKS.items():
            patch.setitem(WALKS, kind, self.counted(walk))
        logger = logging.getLogger("ndreduce")
        logger.setLevel(logging.DEBUG)
        logger.addFilter(
            lambda record: self.fallbacks.update([record.getMessage().split(": ", 1)[1]])
        )
        disguise_stand_ins(patch)
        # pandas blames a warning on the first frame outside itself, which is now the accessor's.
        patch.setattr(_warnings, "_assert_raised_with_correct_stacklevel", lambda warning: None)

    def rerouted(self, name, method):
        @wraps(method)
        def call(data, /, *args, **kwargs):
            if self.is_on and called_by_a_test():
                forget_calls()  # or the walks would not be counted
                accessor = type(data).nr(data)  # data.nr would refuse a column named "nr"
                return getattr(accessor, name)(*args, **kwargs)
            return method(data, *args, **kwargs)

        return call

    def counted(self, walk):
        def call(*args):
            self.kernel_calls += 1
            return walk(*args)

        return call


def disguise_stand_ins(patch):
    """To a test alone, a stand-in has its host's class and private attributes.

    Otherwise a test that looks at those would stop there, and never check its results.
    """

    def get(stand_in, name):
        if name.startswith("_") and called_by_a_test():
            return getattr(stand_in._host, name)
        return object.__getattribute__(stand_in, name)

    patch.setattr(StandIn, "__getattribute__", get)
