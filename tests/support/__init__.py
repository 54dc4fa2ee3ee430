"""What the tests share.

arrays        the one generator of awkward arrays, axes and masks
values        what to fill them with
repeats       arrays in which values repeat
calls         the NumPy-style reductions, with random arguments
catalogue     every public function that takes values
public        every public function, class and method, for the tests of docstrings
workloads     one call for each way through the package
expressions   random NumPy functions, for fuse
outcomes      all that a call does: result, exception and warnings
fingerprints  digests of the bits of seeded calls
planning      calls that are planned afresh, not prepared
pickled       the calls whose results earlier releases pickled
page          docs/reference/statistics.md, from what each cell does
effort        how far a property test searches
host          marks for tests that need OpenMP, Linux or glibc's allocator
processes     code run in a fresh interpreter
oracles/      slow, obvious and exact results to compare with
contract/     every operation, in every domain, on every kind of input
containers/   the objects of Dask, pandas, xarray and files
memory/       allocations and leaks
"""
