# Sizes, and scratch memory. Nothing large is kept on a stack, since a thread's may be small.
cimport cython
from libc.stdint cimport uintptr_t

from ...base.tile cimport LINE

cdef void* allocate(Py_ssize_t size) except NULL


@cython.final
cdef class Scratch:
    cdef void* memory
    cdef char* data  # aligned to a cache line


cdef inline Py_ssize_t ceil_divide(Py_ssize_t count, Py_ssize_t part) noexcept nogil:
    return 1 if 0 < count <= part else (count + part - 1) // part


cdef inline Py_ssize_t round_up(Py_ssize_t count, Py_ssize_t power_of_two) noexcept nogil:
    return (count + power_of_two - 1) & -power_of_two


cdef inline Py_ssize_t even_part(Py_ssize_t length, Py_ssize_t most,
                                 Py_ssize_t unit) noexcept nogil:
    """The size of the fewest parts, of at most `most`, that cover a length about evenly."""
    if length <= most:
        return length
    return round_up(ceil_divide(length, ceil_divide(length, most)), unit)


cdef inline void* take(char** memory, Py_ssize_t size) noexcept nogil:
    """The next piece of some scratch. Pieces that are taken from NULL add up to the size needed."""
    cdef char* piece = memory[0]
    memory[0] = <char*>(<uintptr_t>piece + round_up(size, LINE))
    return piece


cdef inline char* align(void* memory) noexcept nogil:
    return <char*>((<uintptr_t>memory + LINE - 1) & ~<uintptr_t>(LINE - 1))
