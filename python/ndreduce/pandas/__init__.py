"""Importing this adds the accessor `.nr` to pandas' Series and DataFrame.

_accessor     the methods of `.nr`
_stand_in     the stand-ins for pandas' objects, and the options that they take
_manual       what the docstrings of their methods are made of
_version      which pandas this is
_columns/     from columns to arrays, and from results to columns
_statistics/  pandas' definitions, in terms of the table of statistics
_summaries/   several of those at once, for agg and describe
_reductions   those along an axis
_pairs        cov, corr and corrwith
_scans        running totals and extremes
_lines/       the methods that take whole columns or rows, such as ranks and fills
_windows/     rolling, expanding and ewm
_groups/      groupby and resample
"""

from . import _accessor  # noqa: F401

__all__: list[str] = []
