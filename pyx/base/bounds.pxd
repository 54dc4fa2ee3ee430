# Windows with any bounds, as ndreduce._core.domains.Bounds has them.
#
# The rows are the places along the axis or, with groups, the members of each group in turn. Row i
# has the window from start_of(i) to before stop_of(i), and neither of those ever moves back. A
# window may have no rows, but it never starts beyond its own.
from libc.stdint cimport int32_t

# How many rows a window has on one side of its own.
cdef struct Side:
    const int32_t* each  # NULL if all have the same
    Py_ssize_t all

cdef struct Bounds:
    Py_ssize_t rows
    Side before, after
    Py_ssize_t reach  # `after`, for a count that nothing cuts off; or else -1
    const Py_ssize_t* places  # of the rows along the axis, or NULL
    Py_ssize_t longest  # of the windows


cdef inline Py_ssize_t side_of(Side side, Py_ssize_t row) noexcept nogil:
    return side.all if side.each == NULL else side.each[row]


cdef inline Py_ssize_t start_of(const Bounds* bounds, Py_ssize_t row) noexcept nogil:
    return max(row - side_of(bounds.before, row), 0)


cdef inline Py_ssize_t stop_of(const Bounds* bounds, Py_ssize_t row) noexcept nogil:
    return min(row + 1 + side_of(bounds.after, row), bounds.rows)


cdef inline Py_ssize_t newest_of(const Bounds* bounds, Py_ssize_t row) noexcept nogil:
    """The window's last row. That of a centred count may be beyond the rows of its group."""
    return stop_of(bounds, row) - 1 if bounds.reach < 0 else row + bounds.reach
