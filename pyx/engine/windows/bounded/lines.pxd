# Line kernels over windows with any bounds, of which a fixed count is one case.
from ....base.line cimport *
from ...core.arrays cimport Strided
from ...core.slices cimport Slices

# What a call asks for: the windows of every series, from some row to the last.
cdef struct Windows:
    Slices slices
    LineKernel kernel
    Bounds bounds  # any rows beyond the series are gaps
    Py_ssize_t row, rows  # the first, and their number
    Py_ssize_t min_count  # as in a Slide
    const Strided* outputs  # one for each of the kernel's, starting with that first row's result

cdef int check_kernel(const Windows* windows, Py_ssize_t outputs) except -1
cdef int slide_lines(const Windows* windows) except -1
