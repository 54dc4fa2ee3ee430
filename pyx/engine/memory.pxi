# Sizes, and scratch memory.

cdef inline Py_ssize_t ceil_divide(Py_ssize_t count, Py_ssize_t part) noexcept nogil:
    return 1 if 0 < count <= part else (count + part - 1) // part


cdef inline Py_ssize_t round_up(Py_ssize_t count, Py_ssize_t power_of_two) noexcept nogil:
    return (count + power_of_two - 1) & -power_of_two


cdef inline char* align(void* memory) noexcept nogil:
    return <char*>((<uintptr_t>memory + LINE - 1) & ~<uintptr_t>(LINE - 1))


cdef void* allocate(Py_ssize_t size) except NULL:
    """Scratch memory with room to align it. Free it with PyMem_RawFree."""
    cdef void* memory = PyMem_RawMalloc(size + LINE)
    if unlikely(memory == NULL):
        raise MemoryError(f"cannot allocate {size} bytes of scratch memory")
    return memory
