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
operations   every operation with its twin; the named statistics come from the table
domains      how to call one along an axis, in groups or in windows, and which values meet there
kinds        the same numbers in every container and dtype
cells        one operation in one domain on one kind of input, checked against its twin
page         docs/reference/statistics.md, from what each cell does
pickled      the calls whose results earlier releases pickled
outcomes     all that a call does: result, exception and warnings
workloads    one call for each way through the package
host         marks for tests that need OpenMP, Linux or glibc's allocator
processes    code run in a fresh interpreter
allocations  the calls to malloc, and the peak memory, of an expression
leaks        what calls leave behind, and allocations that fail
"""
