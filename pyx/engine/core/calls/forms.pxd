cimport cython
cimport numpy as cnp

from ....base.kernel cimport *


@cython.final
cdef class Form:
    cdef cnp.dtype dtype
    cdef int ndim
    cdef cnp.npy_intp[MAX_AXES] shape, strides

    cdef object array(self, char* data)
