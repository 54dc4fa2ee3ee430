# Reads and checks the edges of bins.
cimport numpy as cnp

from ....base.reducer cimport *


cdef inline int read_bins(Bins* bins, cnp.ndarray edges, bint right) except -1:
    if (cnp.PyArray_TYPE(edges) != cnp.NPY_FLOAT64 or edges.ndim != 1
            or not cnp.PyArray_ISCARRAY_RO(edges) or not 2 <= len(edges) < 2 ** 31):
        raise ValueError("the edges must be a contiguous array of two or more float64")
    bins.edges, bins.count, bins.right = <double*>edges.data, len(edges) - 1, right
    return 0


cdef inline int measure_bins(Bins* bins) except -1:
    cdef const double* at = bins.edges
    cdef Py_ssize_t count = bins.count, i
    cdef double scale = count / (at[count] - at[0]), slack = 0
    for i in range(count):
        if not at[i] <= at[i + 1]:
            raise ValueError("the edges must not decrease")
        slack = max(slack, fabs((at[i + 1] - at[0]) * scale - (i + 1)))
    bins.scale, bins.slack = scale, slack + 1e-6 if isfinite(scale) and scale > 0 else 1
    return 0
