# The part of line.pxd by which a kernel asks for passes over a line that is too long to copy.
from .kernel cimport *

# Which of a line's values a pass looks at.
cdef struct Focus:
    bint bounds  # only those from `low` to `high`
    bint deviations  # and then their distances from the nearer of the two middle values
    Number low, high, lower_middle, upper_middle

# What a pass finds. The numbers are those of ndreduce._ops.lines.long_slices.
cdef enum Goal:
    LEVELS  # the count, and for each level its two neighbouring values and the fraction between
    MIDDLE  # likewise, for the median alone
    SUMS  # of the scaled distances from the pivot, and of their squares

# The kernel is run again after each pass, with all that has been found, until it wants no more.
cdef struct Passes:
    const Number* found
    Py_ssize_t left  # of those numbers; -1 once a pass is wanted
    Focus focus  # for the kernel to narrow
    # The pass that is wanted.
    Goal goal
    Focus wanted
    double pivot, scale


cdef inline const Number* ask(Passes* passes, Goal goal, const Focus* focus, Py_ssize_t size,
                              double pivot, double scale) noexcept nogil:
    """What a pass found. If it is yet to be made this is NULL, and the kernel may end anyhow."""
    if passes.left >= size:
        passes.found, passes.left = passes.found + size, passes.left - size
        return passes.found - size
    if passes.left >= 0:
        passes.goal, passes.wanted, passes.pivot, passes.scale = goal, focus[0], pivot, scale
        passes.left = -1
    return NULL
