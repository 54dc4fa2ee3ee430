# The kernels of the CPU target in use, and short ways to call those that copy.
from ...base.order cimport *
from ...base.reducer cimport *
from .scratch cimport Scratch

cdef dict declarations  # by folder and name; see base/kernel.pxd
cdef Memory memory
cdef Ordering ordering
cdef bint uses_avx2

cdef Reducer find_reducer(str name, double parameter) except *
cdef Scratch find_line_kernel(LineKernel* kernel, given, Type keys, Type result, Py_ssize_t length)


cdef inline void gather(void* tile, Patch patch, int size, Lookahead* ahead) noexcept nogil:
    cdef Patch out = tile_patch(tile, patch.rows, patch.columns, size)
    memory.copy(&out, &patch, size, ahead)


cdef inline void scatter(Patch patch, const void* tile, int size) noexcept nogil:
    cdef Patch x = tile_patch(tile, patch.rows, patch.columns, size)
    memory.copy(&patch, &x, size, NULL)


cdef inline void fill_truth(Patch places) noexcept nogil:
    cdef char true = 1
    cdef Patch value = Patch(&true, places.rows, places.columns, 0, 0)
    memory.copy(&places, &value, 1, NULL)


cdef inline void to_native(char* tile, Type type, Py_ssize_t count) noexcept nogil:
    cdef int parts = 2 if among(type, COMPLEXES) else 1
    memory.swap(tile, count * parts, size_of(type) // parts)


cdef inline void copy_doubles(Patch out, Patch x) noexcept nogil:
    memory.copy(&out, &x, sizeof(double), NULL)
