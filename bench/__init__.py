"""Benchmarks. In the checkout, run `python -m` on bench, or on a module of the second list.

suites.py      the table that drives everything: cases, and each contender's expression
cases.py       the arrays
fused.py       the function of the fuse suite, for each contender
windows.py     the oracles of the moving and pooling suites, and the peers' pooling
pairs.py       the suites of weights, pairs and matrices
order.py       the suites of medians, quantiles, clipping and filters
ranks.py       the suites of ranks, best values, modes and distinct values
groups.py      the suites of groups and histograms
keys.py        the suites of a frame's groups: finding keys, and agg, transform and resample
scans.py       the suite of running totals and exponential windows
spans.py       the suites of windows with any bounds: spans of time, groups, and expanding
small.py       the suites of small calls; small_series.py has that of pandas' accessor
libraries.py   the contenders: how each is imported, limited to some threads, and given an array
measure.py     checks our result, then times the contenders in turn
read.py        the plain read that is the limit of any reduction
report.py      Markdown tables and JSON records
compiler.py    the C compiler, for read.c and build_time.py

containers.py  what a masked array, DataFrame, DataArray or tensor costs
jobs           whole jobs, the usual way and ours
cluster.py     a record that is larger than a local Dask cluster's memory
scaling.py     what more threads gain on one long series
overheads.py   what fuse costs: its first call, a cached call, and planning long functions
build_time.py  what static assertions cost the compiler
sweep          random calls against NumPy, pandas and xarray, to find cliffs
slowness.py    each kind of data in kinds.py against ordinary data
growth.py      time and scratch memory from 80 MB to 800 MB, or from short spans to long ones
load.py        threads beside a busy process, and how soon Ctrl-C stops a call
accuracy.py    the README's table of errors
chart.py       the README's charts
"""
