cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc

from ...base.machine cimport prefer_huge_pages

cdef enum:
    HUGE_PAGE = 1 << 21


cdef void* allocate(Py_ssize_t size) except NULL:
    """Scratch memory with room to align it. Free it with PyMem_RawFree."""
    cdef void* memory = PyMem_RawMalloc(size + LINE)
    if unlikely(memory == NULL):
        raise MemoryError(f"cannot allocate {size} bytes of scratch memory")
    if size >= 2 * HUGE_PAGE:  # as NumPy does. Scattered groups take half the time
        prefer_huge_pages(round_up(<uintptr_t>memory, HUGE_PAGE), size - HUGE_PAGE)
    return memory


@cython.final
cdef class Scratch:
    """Memory that lasts as long as this object."""

    def __cinit__(self, Py_ssize_t size):
        self.memory = allocate(size)
        self.data, self.size = align(self.memory), size

    def __dealloc__(self):
        PyMem_RawFree(self.memory)
