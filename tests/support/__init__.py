"""What the tests share.

arrays       the one generator of awkward arrays, axes and masks
values       what to fill them with
calls        every public reduction, with random arguments
exact        statistics in exact arithmetic, and distances in ulp
descriptions the results of describe, checked against exact arithmetic
twins        any row of the table, checked against its twin
expressions  random NumPy functions, for fuse
windows      a plain loop over the tap formula, and random geometries
window_values  the statistic of one window, checked against exact arithmetic
lazy         Dask arrays in awkward chunks, and a guard against computing them
frames       pandas' objects, and the accessor checked against pandas
xarrays      likewise for xarray
overview     the page that shows each statistic against each way to use it
pickled      the calls whose results earlier releases pickled
outcomes     all that a call does: result, exception and warnings
workloads    one call for each way through the package
host         marks for tests that need OpenMP, Linux or glibc's allocator
processes    code run in a fresh interpreter
allocations  the calls to malloc, and the peak memory, of an expression
leaks        what calls leave behind, and allocations that fail
"""
