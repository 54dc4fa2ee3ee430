# The contract of the kernel that finds values' bins.
from libc.stdint cimport int32_t

from .tile cimport *

# (x - edges[0]) * scale is a guess of the bin of x. No edge's is further off than `slack`.
cdef struct Bins:
    const double* edges
    Py_ssize_t count
    double scale, slack
    bint right  # a bin has its right edge; else it has its left one, and the last has both

# A value in no bin gets `bins.count`.
ctypedef void (*Locate)(int32_t* out, const double* x, Py_ssize_t count,
                        const Bins* bins) noexcept nogil
