"""What the tests share.

arrays       the one generator of awkward arrays, axes and masks
values       what to fill them with
calls        every public reduction, with random arguments
exact        statistics in exact arithmetic, and distances in ulp
descriptions the results of describe, checked against exact arithmetic
expressions  random NumPy functions, for fuse
lazy         Dask arrays in awkward chunks, and a guard against computing them
outcomes     all that a call does: result, exception and warnings
processes    code run in a fresh interpreter
allocations  the calls to malloc, and the peak memory, of an expression
"""
