# Prefetching, as the engine has aimed it.
from ...base.simd.vectors cimport *
from ...base.tile cimport *


cdef inline void look_ahead(Lookahead* ahead, Py_ssize_t values) noexcept nogil:
    """Prefetch the share of what is to come that goes with handling `values` values."""
    cdef Py_ssize_t position = ahead.position, offset, stop
    cdef const char* address
    cdef int i, stream
    ahead.due += ahead.pace * values
    stop = min(ahead.due >> 8, ahead.end)
    while position < stop:
        offset = (position & ~ahead.within) + <size_t>(position & ahead.within) // STREAMS
        for stream in range(STREAMS):  # the first input has no shift, and is most often alone
            prefetch(<char*>(ahead.origins[0] + offset) + stream * ahead.gap)
        for i in range(1, ahead.inputs):
            if offset & ((LINE << ahead.shifts[i]) - LINE) == 0:
                address = <char*>(ahead.origins[i] + (offset >> ahead.shifts[i]))
                for stream in range(STREAMS):
                    prefetch(address + stream * (ahead.gap >> ahead.shifts[i]))
        position += STREAMS * LINE
    ahead.position = position


cdef inline void look_along(const Lookahead* ahead, Py_ssize_t row, Py_ssize_t rows,
                            Py_ssize_t column) noexcept nogil:
    cdef const char* data
    if column * ahead.along_size & (LINE - 1) == 0:
        data = ahead.along + row * ahead.along_stride + column * ahead.along_size
        for _ in range(rows):
            prefetch(data)
            data = opaque(data + ahead.along_stride)
