# Short ways to call the kernels' loaders.

cdef inline void gather(void* tile, Patch patch, int size, Lookahead* ahead=NULL) noexcept nogil:
    cdef Patch out = tile_patch(tile, patch.rows, patch.columns, size)
    target.copy(&out, &patch, size, ahead)


cdef inline void scatter(Patch patch, const void* tile, int size) noexcept nogil:
    cdef Patch x = tile_patch(tile, patch.rows, patch.columns, size)
    target.copy(&patch, &x, size, NULL)


cdef inline void fill_truth(Patch places) noexcept nogil:
    cdef char true = 1
    cdef Patch value = Patch(&true, places.rows, places.columns, 0, 0)
    target.copy(&places, &value, 1, NULL)


cdef inline void to_native(char* tile, Type type, Py_ssize_t count) noexcept nogil:
    cdef int parts = 2 if type >= COMPLEX64 else 1
    target.swap(tile, count * parts, size_of(type) // parts)
