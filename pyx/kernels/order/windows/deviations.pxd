# The median distance from the median in a window, by a search that starts where the last
# one ended. It takes a few steps as a rule, and at worst the logarithm of the count.
from ..keys cimport *
from ..medians cimport Middle, deviation, from_median
from .cursors cimport Cursor
from .ranked_set cimport RankedSet, seek
from .window cimport Window

# The cursors of a search.
cdef enum:
    AT_MIDDLE, AT_START, AT_END, CURSORS

cdef enum:
    NEAR_TRIES = 3


cdef inline key key_at(const Window* window, RankedSet members, Cursor* cursor, Py_ssize_t rank,
                       const key* like) noexcept nogil:
    return from_ordinal(window.items[seek(members, cursor, rank)].ordinal, like)


cdef inline double window_deviation(const key* like, Type type, const Window* window,
                                    RankedSet members, Cursor* cursors) noexcept nogil:
    """The window has some values."""
    cdef Py_ssize_t lower = (window.count - 1) >> 1, upper = window.count >> 1
    cdef key low = key_at(window, members, &cursors[AT_MIDDLE], lower, like)
    cdef key high = key_at(window, members, &cursors[AT_MIDDLE], upper, like)
    cdef Middle middle, found
    if key is not int64_t:
        if not (isfinite(low) and isfinite(high)):
            return NAN
    middle.low, middle.high = number_of(low, type), number_of(high, type)
    found.low = number_of(ranked_deviation(window, members, cursors, lower, low, high), UINT64)
    found.high = found.low if lower == upper else number_of(
        ranked_deviation(window, members, cursors, upper, low, high), UINT64)
    return from_median(like, found, middle)


cdef inline key ranked_deviation(const Window* window, RankedSet members, Cursor* cursors,
                                 Py_ssize_t rank, key low, key high) noexcept nogil:
    """As sorted_deviation. The further right a run lies, the less its start deviates and the more
    its end does, so the best is one of the two between which those cross.

    The search gallops. It soon tries beside the far end too, since the best run goes to that end
    when the median leaps from one cluster of values to another.
    """
    cdef Py_ssize_t first = 0, last = window.count - 1 - rank, leap = 0, tries = 0
    cdef Py_ssize_t at = min(cursors[AT_START].below, last)
    cdef key least = top_of(&low), start, end
    cdef bint rightwards = False
    while first <= last:
        start = deviation(key_at(window, members, &cursors[AT_START], at, &low), low, high)
        end = deviation(key_at(window, members, &cursors[AT_END], at + rank, &low), low, high)
        least, tries = min(least, max(start, end)), tries + 1
        if start == end:
            break
        if start > end:
            first = at + 1
        else:
            last = at - 1
        rightwards = start > end if tries == 1 else rightwards
        leap = min(leap, (last - first) >> 1)
        if tries == NEAR_TRIES:
            at = max(last - 1, first) if rightwards else min(first + 1, last)
        else:
            at, leap = first + leap if rightwards else last - leap, 2 * leap + (tries > 1)
    return least
