cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_RawMalloc

from ...base.checks cimport unlikely

cnp.import_array()


cdef void* allocate(Py_ssize_t size) except NULL:
    """Scratch memory with room to align it. Free it with PyMem_RawFree."""
    cdef void* memory = PyMem_RawMalloc(size + LINE)
    if unlikely(memory == NULL):
        raise MemoryError(f"cannot allocate {size} bytes of scratch memory")
    return memory


@cython.final
cdef class Scratch:
    """Memory that lasts as long as this object. NumPy asks for huge pages where they pay."""

    def __cinit__(self, Py_ssize_t size):
        cdef cnp.npy_intp length = size + LINE
        self.memory = cnp.PyArray_EMPTY(1, &length, cnp.NPY_UINT8, False)
        self.data = align(cnp.PyArray_DATA(self.memory))
