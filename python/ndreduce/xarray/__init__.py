"""Importing this adds the accessor `.nr` to xarray's DataArray and Dataset.

_accessor     the accessor, and the methods that open groups, windows and weights
_reductions   its reductions, quantiles and running totals
_positions    its argmin and argmax
_describing   its describe
_moving       its move_mean and the like
_pairs        its corr, cov and regression
_keys         the groups that groupby, groupby_bins and resample make of their arguments
_groups       the statistics of those groups
_rolling      rolling windows
_exponential  exponential windows
_coarsen      blocks
_weighted     weighted statistics
_jobs         runs a method on each variable, and leaves to xarray what has no kernel
_variables    the values, dimensions and coordinates of xarray's objects
"""

from . import _accessor  # noqa: F401

__all__: list[str] = []
