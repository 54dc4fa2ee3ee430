# Sizes, and scratch memory. Nothing large is kept on a stack, since a thread's may be small.
cimport cython

from ...base.kernel cimport *

# Memory that is handed out in pieces. With a NULL start it only adds up their sizes.
cdef struct Arena:
    char* start
    Py_ssize_t used

cdef void* allocate(Py_ssize_t size) except NULL


@cython.final
cdef class Scratch:
    cdef void* memory
    cdef char* data  # aligned to a cache line
    cdef Py_ssize_t size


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


cdef inline void* take(Arena* arena, Py_ssize_t size) noexcept nogil:
    """The next piece, which starts a cache line."""
    cdef char* piece = NULL if arena.start == NULL else arena.start + arena.used
    arena.used += round_up(size, LINE)
    return piece


cdef inline void* take_zeros(Arena* arena, Py_ssize_t size) noexcept nogil:
    cdef void* piece = take(arena, size)
    return NULL if piece == NULL else memset(piece, 0, size)


cdef inline char* align(void* memory) noexcept nogil:
    return <char*>((<uintptr_t>memory + LINE - 1) & ~<uintptr_t>(LINE - 1))
