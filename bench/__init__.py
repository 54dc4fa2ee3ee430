"""Benchmarks. In the checkout, run `python -m` on bench, or on a module of the second list.

suites/        the benchmarks that bench itself runs
harness/       the arrays, the contenders, and how they are timed and reported

containers.py  what a masked array, DataFrame, DataArray or tensor costs
jobs           whole jobs, the usual way and ours
cluster.py     a record that is larger than a local Dask cluster's memory
scaling.py     what more threads gain on one long series
overheads.py   what fuse costs: its first call, a cached call, and planning long functions
build_time.py  what static assertions cost the compiler
sweep          random calls against NumPy, pandas and xarray, to find cliffs
slowness.py    each kind of data in harness/kinds.py against ordinary data
growth.py      time and scratch memory from 80 MB to 800 MB, or from short spans to long ones
load.py        threads beside a busy process, and how soon Ctrl-C stops a call
accuracy.py    the README's table of errors
chart.py       the README's charts
"""
