"""Slow, obvious and exact results to compare with.

exact          statistics in exact arithmetic, and distances in ulp
descriptions   the results of describe, checked against exact arithmetic
twins          any row of the table, checked against its twin
groups         likewise in groups
ordering       order statistics by sorting
pairs          weights and pairs in exact arithmetic
windows        a plain loop over the tap formula, and random geometries
rolling        the rows of each window with any bounds
window_values  the statistic of one window, checked against exact arithmetic
"""
