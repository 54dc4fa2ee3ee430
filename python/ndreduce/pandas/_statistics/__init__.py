"""pandas' statistics, in terms of the table's.

precedents   the dtypes and attrs of pandas' own results
definitions  pandas' names, options and definitions
slices       the statistics of a block's slices or groups
plain        the short way for those that need only pandas' dtype
"""
