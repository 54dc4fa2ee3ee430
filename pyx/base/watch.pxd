# How a long task notices Ctrl-C. Once the answer has been yes, it stays so.
from libc.string cimport memset

from .checks cimport *

cdef enum:
    WATCHED_STEPS = 1 << 16  # of a quick loop, between two checks
    PAGE = 4096  # bytes

cdef struct Watch:
    bint (*poll)(Watch* watch) noexcept nogil
    unsigned long caller  # the thread that can run signal handlers
    long long next_check
    Py_ssize_t stopped

# The steps that a loop takes before its next check. It starts as Stretch(0, 0).
cdef struct Stretch:
    Py_ssize_t start, stop


cdef inline bint interrupted(Watch* watch) noexcept nogil:
    """Whether to abandon the task. Nothing interrupts one whose watch is NULL."""
    return watch != NULL and watch.poll(watch)


cdef inline bint next_stretch(Stretch* stretch, Py_ssize_t end, Watch* watch) noexcept nogil:
    """Whether there is another. An interruption leaves `stop` short of the end.

    This is for the tightest loops, which even the test in interrupted_at() would slow.
    """
    if stretch.stop == end or (stretch.stop and interrupted(watch)):
        return False
    stretch[0] = Stretch(stretch.stop, min(stretch.stop + WATCHED_STEPS, end))
    return True


cdef inline bint interrupted_at(Watch* watch, size_t step) noexcept nogil:
    """Whether to abandon a loop that takes one step at a time."""
    return unlikely((step + 1) % WATCHED_STEPS == 0) and interrupted(watch)


cdef inline bint interrupted_between(Watch* watch, size_t start, size_t stop) noexcept nogil:
    """Whether to abandon a loop that has just leapt from one step to a later one."""
    return unlikely(start // WATCHED_STEPS != stop // WATCHED_STEPS) and interrupted(watch)


cdef inline bint fill(void* memory, int byte, Py_ssize_t size, Watch* watch) noexcept nogil:
    """As memset, which is slow on memory that is new. Returns False if it is interrupted."""
    cdef Stretch filled = Stretch(0, 0)
    while next_stretch(&filled, size, watch):
        memset(<char*>memory + filled.start, byte, filled.stop - filled.start)
    return filled.stop == size


cdef inline bint touch(void* memory, Py_ssize_t size, Py_ssize_t step, Watch* watch) noexcept nogil:
    """Overwrites one byte in every `step`. Returns False if it is interrupted.

    The system supplies new memory only when it is first written, which is slow. A loop that writes
    all over a large array would wait for the whole of it within a few steps, and miss Ctrl-C.
    """
    cdef Py_ssize_t i
    for i in range(size // step):
        (<char*>memory)[i * step] = 0
        if i % 128 == 127 and interrupted(watch):
            return False
    return True
