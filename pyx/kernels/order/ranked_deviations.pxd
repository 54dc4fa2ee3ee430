# The median distance from the median in a ranked window, by a search that starts where the last
# one ended. It takes a few steps as a rule, and at worst the logarithm of the count.
from .keys cimport *
from .medians cimport Middle, deviation, from_median
from .ranked_set cimport Cursor, RankedWindow, count_of, seek

# The cursors of a search.
cdef enum:
    AT_MIDDLE, AT_START, AT_END, CURSORS


cdef inline key key_at(const RankedWindow* window, Cursor* cursor, Py_ssize_t rank,
                       const key* like) noexcept nogil:
    return from_ordinal(window.items[seek(window.members, cursor, rank)].ordinal, like)


cdef inline double window_deviation(const key* like, Type type, const RankedWindow* window,
                                    Cursor* cursors) noexcept nogil:
    """The window has some values."""
    cdef Py_ssize_t count = count_of(window)
    cdef key low = key_at(window, &cursors[AT_MIDDLE], (count - 1) >> 1, like)
    cdef key high = key_at(window, &cursors[AT_MIDDLE], count >> 1, like)
    cdef Middle middle, found
    if key is not int64_t:
        if not (isfinite(low) and isfinite(high)):
            return NAN
    middle.low, middle.high = number_of(low, type), number_of(high, type)
    found.low = number_of(ranked_deviation(window, cursors, (count - 1) >> 1, low, high), UINT64)
    found.high = found.low if count & 1 else number_of(
        ranked_deviation(window, cursors, count >> 1, low, high), UINT64)
    return from_median(like, found, middle)


cdef inline key ranked_deviation(const RankedWindow* window, Cursor* cursors, Py_ssize_t rank,
                                 key low, key high) noexcept nogil:
    """As sorted_deviation. The further right a run lies, the less its start deviates and the more
    its end does, so the best is one of the two between which those cross."""
    cdef Py_ssize_t first = 0, last = count_of(window) - 1 - rank, leap = 1
    cdef Py_ssize_t at = min(cursors[AT_START].below, last)
    cdef key least = top_of(&low), start, end
    while first <= last:
        start = deviation(key_at(window, &cursors[AT_START], at, &low), low, high)
        end = deviation(key_at(window, &cursors[AT_END], at + rank, &low), low, high)
        least = min(least, max(start, end))
        if start == end:
            break
        if start > end:
            first, at = at + 1, min(at + leap, (at + 1 + last) >> 1)
        else:
            last, at = at - 1, max(at - leap, (first + at - 1) >> 1)
        leap = min(2 * leap, last + 1)
    return least
