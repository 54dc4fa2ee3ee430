# The system supplies new memory only when it is first written, which is slow. A loop that writes
# all over a large array would wait for the whole of it within a few steps, and miss Ctrl-C.
from ..core.threads cimport Watch, interrupted

cdef enum:
    PAGE = 4096  # bytes


cdef inline bint touch(void* memory, Py_ssize_t size, Py_ssize_t step, Watch* watch) noexcept nogil:
    """Overwrites one byte in every `step`. Returns False if it is interrupted."""
    cdef Py_ssize_t i
    for i in range(size // step):
        (<char*>memory)[i * step] = 0
        if i % 128 == 127 and interrupted(watch):
            return False
    return True
