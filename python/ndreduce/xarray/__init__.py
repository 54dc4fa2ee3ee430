"""Importing this adds the accessor `.nr` to xarray's DataArray and Dataset.

_accessor     the accessor, and its describe
_reductions   reductions, positions, quantiles and running totals, and xarray's quirks in them
_pairs        corr, cov and regression
_keys         from the labels of groupby, groupby_bins and resample to groups
_groups       those methods, and the statistics of their groups
_rolling      move_mean and the like, and rolling
_coarsen      coarsen
_exponential  rolling_exp
_weighted     weighted
_jobs         the stand-in, which runs a job on each variable and puts the labels back
_variables    the values, dimensions and coordinates of xarray's objects
"""

from . import _accessor  # noqa: F401

__all__: list[str] = []
