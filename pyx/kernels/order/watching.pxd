# How a loop over a long line notices Ctrl-C. Once the answer has been yes, it stays so.
from libc.string cimport memset

from ...base.checks cimport unlikely
from ...base.order cimport Room

cdef enum:
    WATCHED_STEPS = 1 << 16  # between two checks

# The steps that a loop takes before its next check. It starts as Stretch(0, 0).
cdef struct Stretch:
    Py_ssize_t start, stop


cdef inline bint advance(Stretch* stretch, Py_ssize_t count, const Room* room) noexcept nogil:
    """To the next stretch, if there is one. An interruption leaves `stop` short of the count.

    This is for the tightest loops, which even the test in interrupted_at() would slow.
    """
    if stretch.stop == count or (stretch.stop and interrupted(room)):
        return False
    stretch[0] = Stretch(stretch.stop, min(stretch.stop + WATCHED_STEPS, count))
    return True


cdef inline bint interrupted_at(const Room* room, size_t step) noexcept nogil:
    """Whether to abandon a loop that takes one step at a time."""
    return unlikely((step + 1) % WATCHED_STEPS == 0) and interrupted(room)


cdef inline bint interrupted_between(const Room* room, size_t start, size_t stop) noexcept nogil:
    """Whether to abandon a loop that has just leapt from one step to a later one."""
    return unlikely(start // WATCHED_STEPS != stop // WATCHED_STEPS) and interrupted(room)


cdef inline bint fill(void* memory, int byte, Py_ssize_t size, const Room* room) noexcept nogil:
    """As memset, which is slow on memory that is new. Returns False if it is interrupted."""
    cdef Stretch filled = Stretch(0, 0)
    while advance(&filled, size, room):
        memset(<char*>memory + filled.start, byte, filled.stop - filled.start)
    return filled.stop == size


cdef inline bint interrupted(const Room* room) noexcept nogil:
    return room.watch != NULL and room.interrupted(room.watch)
