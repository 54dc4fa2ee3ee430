# A line's median, the median distance from that, and the sums for its mean and std. The line may be
# sorted, or in passes.
from ..driver.exact cimport Pair, plus_smaller, rounded, single
from .keys cimport *

cdef struct Middle:
    Number low, high


cdef inline Middle middle_of(const key* x, const Line* line, const Room* room) noexcept nogil:
    cdef Py_ssize_t count = line.count
    cdef Middle middle
    if line.passes != NULL:
        ask_middle(line.passes, line.passes.focus, &middle)
    elif line.is_sorted:
        middle.low = number_of(x[(count - 1) >> 1], line.type)
        middle.high = number_of(x[count >> 1], line.type)
    else:
        room.ranks[0], room.ranks[1] = (count - 1) >> 1, count >> 1
        room.select(line, room, 2 - (count & 1))
        middle.low, middle.high = room.picked[0], room.picked[1 - (count & 1)]
    return middle


cdef inline Py_ssize_t ask_middle(Passes* passes, Focus focus, Middle* middle) noexcept nogil:
    """Returns the count, which is 0 until the pass has been made."""
    cdef const Number* found = ask(passes, MIDDLE, &focus, 4, 0, 0)
    middle.low.real = middle.high.real = NAN
    if found == NULL:
        return 0
    middle.low, middle.high = found[1], found[2]
    return found[0].whole


cdef inline double midpoint(double a, double b) noexcept nogil:
    return (a + b) * 0.5 if isfinite(a + b) else a * 0.5 + b * 0.5


cdef inline key deviation(key x, key low, key high) noexcept nogil:
    """From the nearer middle value. Unlike that from their midpoint, it is rounded only once."""
    if key is int64_t:
        return (low - x if x <= low else x - high) ^ flip_of(UINT64)
    else:
        return max(low - x, x - high)


cdef inline key sorted_deviation(const key* x, Py_ssize_t count, Py_ssize_t rank, key low,
                                 key high) noexcept nogil:
    """The values that deviate least are neighbours, so it is at an end of some run of them."""
    cdef key least = top_of(x)
    cdef Py_ssize_t i
    for i in range(count - rank):
        if key is int64_t:
            least = min(least, max(deviation(x[i], low, high), deviation(x[i + rank], low, high)))
        else:  # the run has a middle value, so at most one of these is negative
            least = min(least, max(low - x[i], x[i + rank] - high))
    return least


cdef inline double median_deviation(const key* x, const Line* line, Middle middle,
                                    const Room* room) noexcept nogil:
    cdef key low = key_of(middle.low, line.type, False, x)
    cdef key high = key_of(middle.high, line.type, False, x)
    cdef key* deviations = <key*>room.spare[1]
    cdef Py_ssize_t count = line.count, i
    cdef Line distances = Line(UINT64 if key is int64_t else line.type, <char*>deviations, NULL,
                               count, 0, False, NULL)
    cdef Middle found
    cdef Focus focus
    if key is not int64_t:
        if not (isfinite(low) and isfinite(high)):
            return NAN
    if line.passes != NULL:
        focus = line.passes.focus
        focus.deviations, focus.lower_middle, focus.upper_middle = True, middle.low, middle.high
        ask_middle(line.passes, focus, &found)
    elif line.is_sorted:
        found.low = number_of(sorted_deviation(x, count, (count - 1) >> 1, low, high), UINT64)
        found.high = found.low if count & 1 else number_of(
            sorted_deviation(x, count, count >> 1, low, high), UINT64)
    else:
        for i in range(count):
            deviations[i] = deviation(x[i], low, high)
        found = middle_of(deviations, &distances, room)
    if key is int64_t:
        if line.passes != NULL:  # these round only once. The result is at most half of the range
            return 0.5 * (found.low.whole + found.high.whole
                          + (middle.high.whole - middle.low.whole))
    return from_median(x, found, middle)


cdef inline double from_median(const key* _, Middle deviations, Middle middle) noexcept nogil:
    """The median distance from the median, given the two middle deviations."""
    if key is int64_t:
        return (midpoint(deviations.low.whole, deviations.high.whole)
                + 0.5 * (middle.high.whole - middle.low.whole))
    else:
        return (midpoint(deviations.low.real, deviations.high.real)
                + midpoint(middle.high.real, -middle.low.real))


cdef inline Sums sums_of(const real* x, Py_ssize_t count, double pivot,
                         double scale) noexcept nogil:
    """Of the scaled distances from a pivot, and of their squares. Blocks are added exactly."""
    cdef double down = 1 if real is float else min(scale, 1)
    cdef double up = 1 if real is float else max(scale, 1), one
    cdef double[2 * LANES] lanes
    cdef Py_ssize_t whole = count & -LANES, start, stop, i
    cdef Sums sums = Sums(0, 0)
    cdef Pair first, second
    cdef vec d, block, squares
    cdef int part
    for part in range(LANES // WIDTH):
        first = second = single(splat(0))
        start = part * WIDTH
        while start < whole:
            block, squares, stop = splat(0), splat(0), min(start + 16 * LANES, whole)
            while start < stop:
                d = (as_doubles(x + start) * down - pivot * down) * up
                block, squares, start = block + d, squares + d * d, start + LANES
            first, second = plus_smaller(first, block), plus_smaller(second, squares)
        store(lanes + part * WIDTH, rounded(first))
        store(lanes + LANES + part * WIDTH, rounded(second))
    for i in range(whole, count):
        one = (x[i] * down - pivot * down) * up
        sums = Sums(sums.first + one, sums.second + one * one)
    return Sums(sums.first + lane_total(lanes), sums.second + lane_total(lanes + LANES))


cdef inline double lane_total(const double* x) noexcept nogil:
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
