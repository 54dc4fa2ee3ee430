# Cuts the rows into pieces, whose windows' values are sorted together.
#
# A piece has a few times as many values as its windows, so that few are sorted twice, and the set
# of a window's ranks is small and dense.
from ....base.bounds cimport *
from ....base.line cimport set_length

cdef enum:
    CACHED_VALUES = 2048  # a piece of up to this many is no slower for being long


cdef inline Py_ssize_t capacity_for(Py_ssize_t window) noexcept nogil:
    """The most values, and rows, of a piece that has no longer window."""
    return set_length(max(3 * window, min(6 * window + 64, CACHED_VALUES))) - 1


cdef inline Py_ssize_t earliest_of(const Bounds* bounds, Py_ssize_t row) noexcept nogil:
    """The first row whose window stops where this one's does."""
    if row == 0 or stop_of(bounds, row - 1) < stop_of(bounds, row):
        return row
    return first_beyond(bounds, 0, row, stop_of(bounds, row) - 1)


cdef inline Py_ssize_t end_of_piece(const Bounds* bounds, Py_ssize_t earliest, Py_ssize_t row,
                                    Py_ssize_t end) noexcept nogil:
    """Of that which starts with a row. It grows as long as its windows do."""
    cdef Py_ssize_t origin = start_of(bounds, earliest), stop = row + 1, capacity = 0
    cdef Py_ssize_t wanted = capacity_for(length_of(bounds, earliest))
    while stop < end and capacity < wanted:
        capacity = wanted
        stop = first_beyond(bounds, stop, min(row + capacity, end), origin + capacity)
        wanted = capacity_for(length_of(bounds, stop - 1))
    return stop if stop == end or cut_near(bounds, stop) <= row else cut_near(bounds, stop)


cdef inline Py_ssize_t cut_near(const Bounds* bounds, Py_ssize_t row) noexcept nogil:
    """The row, or better the start of its window if no other reaches across that, as none does
    across the start of a group."""
    cdef Py_ssize_t start = start_of(bounds, row)
    if (0 < start and row - start <= bounds.longest and start_of(bounds, start) == start
            and stop_of(bounds, start - 1) <= start):
        return start
    return row


cdef inline Py_ssize_t length_of(const Bounds* bounds, Py_ssize_t row) noexcept nogil:
    return stop_of(bounds, row) - start_of(bounds, row)


cdef inline Py_ssize_t first_beyond(const Bounds* bounds, Py_ssize_t row, Py_ssize_t end,
                                    Py_ssize_t limit) noexcept nogil:
    """The first row from `row` on whose window stops beyond a limit, or else `end`."""
    cdef Py_ssize_t middle
    while row < end:
        middle = row + (end - row) // 2
        if stop_of(bounds, middle) > limit:
            end = middle
        else:
            row = middle + 1
    return row
