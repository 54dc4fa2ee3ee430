# A value's code is the number of its group, or -1.
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

import numpy

cnp.import_array()


def narrow_codes(cnp.ndarray labels not None, int32_t size):
    """A checked copy."""
    if labels.dtype != numpy.int64 or labels.ndim != 1 or not cnp.PyArray_ISCARRAY_RO(labels):
        raise TypeError("the labels must be a contiguous array of int64")
    cdef cnp.ndarray codes = numpy.empty(len(labels), numpy.int32)
    cdef const int64_t* given = <int64_t*>labels.data
    cdef int32_t* out = <int32_t*>codes.data
    cdef Py_ssize_t count = len(labels), i
    cdef int64_t beyond = 0
    with nogil:
        for i in range(count):  # by bits, which any CPU can do in vectors
            out[i] = <int32_t>(given[i] | given[i] >> 63)
            beyond |= (<int64_t>size - 1 - given[i]) & ~given[i]
    if beyond < 0:
        raise ValueError(f"a code is {labels.max()}, but size is {size}")
    return codes
