"""The suites of `python -m bench`.

table.py   the table that drives everything: cases, and each contender's expression
fused.py   the function of the fuse suite, for each contender
pairs.py   weights, pairs and matrices
order.py   medians, quantiles and clipping
ranks.py   ranks, best values, modes and distinct values
groups.py  groups and histograms
keys.py    a frame's groups: finding keys, and agg, transform and resample
scans.py   running totals and exponential windows
fills.py   fills and interpolation
small.py   small calls; small_series.py has those of pandas' accessor
windows/   filters, and windows with any bounds
"""
