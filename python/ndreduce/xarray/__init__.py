"""Importing this adds the accessor `.nr` to xarray's DataArray and Dataset.

_accessor     the accessor
_reductions   reductions, positions, quantiles and running totals, and xarray's quirks in them
_describe     describe
_pairs        corr, cov, regression and polyfit
_groups/      groupby, groupby_bins and resample
_lines/       ranks, fills, idxmin and idxmax
_rolling      move_mean and the like, rolling and cumulative
_coarsen      coarsen
_exponential  rolling_exp
_weighted     weighted
_jobs         the stand-in, which runs a job on each variable and puts the labels back
_manual       what the docstrings of the methods are made of
_domains      which values meet in one result
_coordinates  the coordinates of results, and the objects that are made of them
_variables    the values and dimensions of xarray's objects
"""

from . import _accessor  # noqa: F401

__all__: list[str] = []
