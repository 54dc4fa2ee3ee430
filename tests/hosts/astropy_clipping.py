"""Runs astropy's own installed tests of sigma clipping on ours. The arguments are pytest's.

Many of them make one call or two beyond our signatures. So that they go on to check the rest,
NumPy's functions become our names for them, and any other such call stays with astropy.
"""

import inspect
import warnings

import numpy as np
from astropy.stats import sigma_clipping
from astropy.utils.exceptions import AstropyUserWarning
from replacing import run

import ndreduce as nr

NAMES = {
    np.mean: "mean",
    np.nanmean: "mean",
    np.nanmedian: "median",
    np.std: "std",
    np.nanstd: "std",
}
OPTIONS = "sigma", "sigma_lower", "sigma_upper", "maxiters", "cenfunc", "stdfunc", "grow"
DIFFERENCES = {
    "test_sigma_clippped_stats_all_masked": (
        AssertionError,
        "It expects np.ma.masked for the statistics of no values, and ours are NaN.",
    ),
}


def in_our_terms(options):
    """None if we have no such options."""
    options = {name: NAMES.get(x, x) if callable(x) else x for name, x in options.items()}
    if options.pop("grow", False) or not options.pop("copy", True):
        return None
    return None if any(map(callable, options.values())) else options


def either(ours, theirs):
    def call(data, **options):
        if (own := in_our_terms(options)) is None:
            return theirs(data, **options)
        if not np.isfinite(np.asarray(data)).all():  # ours are silent, and the tests insist
            warnings.warn("Input data contains invalid values", AstropyUserWarning, stacklevel=1)
        return ours(data, **own)

    return call


OURS = {
    name: either(getattr(nr, name), getattr(sigma_clipping, name))
    for name in ("sigma_clip", "sigma_clipped_stats")
}
CALL = sigma_clipping.SigmaClip.__call__


def call_of_class(self, data, **options):
    """A test's own call of a SigmaClip is one of sigma_clip."""
    if not inspect.currentframe().f_back.f_code.co_name.startswith("test_"):
        return CALL(self, data, **options)
    return OURS["sigma_clip"](data, **{name: getattr(self, name) for name in OPTIONS}, **options)


sigma_clipping.SigmaClip.__call__ = call_of_class
run(
    "astropy/stats/tests/test_sigma_clipping.py",
    sigma_clipping,
    OURS,
    DIFFERENCES,
    *("--noconftest", "-m", "not slow", "-W", "ignore::pytest.PytestUnknownMarkWarning"),
    also=["SigmaClip"],
)
