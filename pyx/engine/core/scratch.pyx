cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc

from ...base.checks cimport unlikely


cdef void* allocate(Py_ssize_t size) except NULL:
    """Scratch memory with room to align it. Free it with PyMem_RawFree."""
    cdef void* memory = PyMem_RawMalloc(size + LINE)
    if unlikely(memory == NULL):
        raise MemoryError(f"cannot allocate {size} bytes of scratch memory")
    return memory


@cython.final
cdef class Scratch:
    """Memory that lasts as long as this object."""

    def __cinit__(self, Py_ssize_t size):
        self.memory = allocate(size)
        self.data = align(self.memory)

    def __dealloc__(self):
        PyMem_RawFree(self.memory)
