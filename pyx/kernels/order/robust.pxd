# The median absolute deviation and sigma clipping of one line, which may be sorted already.
from libc.float cimport DBL_MAX
from libc.math cimport isfinite
from libc.math cimport sqrt as square_root

from ..driver.exact cimport Pair, plus_smaller, rounded, single
from .selecting cimport *

cdef struct Middle:
    Number low, high

cdef struct Moments:
    double mean, std


cdef inline Middle middle_of(const key* x, Py_ssize_t count, Type type, bint in_order,
                             const Room* room) noexcept nogil:
    cdef Middle middle
    if in_order:
        middle.low = number_of(x[(count - 1) >> 1], type)
        middle.high = number_of(x[count >> 1], type)
    else:
        room.ranks[0], room.ranks[1] = (count - 1) >> 1, count >> 1
        select_in(x, count, type, room, 2 - (count & 1))
        middle.low, middle.high = room.picked[0], room.picked[1 - (count & 1)]
    return middle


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
        least = min(least, max(deviation(x[i], low, high), deviation(x[i + rank], low, high)))
    return least


cdef inline double median_deviation(const key* x, Py_ssize_t count, Type type, bint in_order,
                                    Middle middle, const Room* room) noexcept nogil:
    cdef key low = key_of(middle.low, type, False, x), high = key_of(middle.high, type, False, x)
    cdef key* deviations = <key*>room.spare[1]
    cdef Middle found
    cdef Py_ssize_t i
    if key is not int64_t:
        if not (isfinite(low) and isfinite(high)):
            return NAN
    if in_order:
        found.low = number_of(sorted_deviation(x, count, (count - 1) >> 1, low, high), UINT64)
        found.high = found.low if count & 1 else number_of(
            sorted_deviation(x, count, count >> 1, low, high), UINT64)
    else:
        for i in range(count):
            deviations[i] = deviation(x[i], low, high)
        found = middle_of(deviations, count, UINT64, False, room)
    if key is int64_t:
        return (midpoint(found.low.whole, found.high.whole)
                + 0.5 * (middle.high.whole - middle.low.whole))
    else:
        return (midpoint(found.low.real, found.high.real)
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
                d = (widened(x + start) * down - pivot * down) * up
                block, squares, start = block + d, squares + d * d, start + LANES
            first, second = plus_smaller(first, block), plus_smaller(second, squares)
        store(lanes + part * WIDTH, rounded(first))
        store(lanes + LANES + part * WIDTH, rounded(second))
    for i in range(whole, count):
        one = (x[i] * down - pivot * down) * up
        sums = Sums(sums.first + one, sums.second + one * one)
    return Sums(sums.first + total_of(lanes), sums.second + total_of(lanes + LANES))


cdef inline double total_of(const double* x) noexcept nogil:
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))


cdef inline Moments moments_of(const real* x, Py_ssize_t count, double median,
                               double ddof) noexcept nogil:
    """The mean is within a std of the median, so sums about that lose at most one bit."""
    cdef double scale = 1
    cdef Sums sums = sums_of(x, count, median, 1)
    if real is double and not 2.0 ** -900 < sums.second <= DBL_MAX:
        scale = 2.0 ** 600 if sums.second < 1 else 2.0 ** -600
        sums = sums_of(x, count, median, scale)
    cdef double shift = sums.first / count
    cdef double std = square_root((sums.second - sums.first * shift) / (count - ddof))
    cdef double down = min(scale, 1)
    return Moments((median * down + shift * (down / scale)) / down,
                   std / scale if count > ddof else NAN)


cdef inline Py_ssize_t keep_within(const real** kept, const real* x, Py_ssize_t count,
                                   bint in_order, double low, double high,
                                   const Room* room) noexcept nogil:
    """The finite values from `low` to `high`. Returns their number."""
    cdef Number lower, upper
    lower.real = low if low > -DBL_MAX else -DBL_MAX  # NaN too, of an infinite sigma and no spread
    upper.real = high if high < DBL_MAX else DBL_MAX
    if not in_order:
        kept[0] = <real*>room.spare[2]
        return keep_between(<real*>room.spare[2], x, count, key_of(lower, FLOAT64, True, x),
                            key_of(upper, FLOAT64, False, x), NULL, <char*>x)
    while count and x[count - 1] > upper.real:
        count -= 1
    while count and x[0] < lower.real:
        x, count = x + 1, count - 1
    kept[0] = x
    return count


cdef inline void clip(const real* x, Py_ssize_t count, bint in_order, const Clipping* how,
                      const Room* room, double* results, Py_ssize_t pitch) noexcept nogil:
    """The mean, median and std. _run/long_slices.py does the same in passes."""
    cdef const real* kept
    cdef Py_ssize_t left = keep_within(&kept, x, count, in_order, -INFINITY, INFINITY, room)
    cdef Py_ssize_t before, rounds = 0
    cdef double median = NAN, center, spread, low = 0, high = 0
    cdef bint last = False
    cdef Moments moments = Moments(NAN, NAN)
    cdef Middle middle
    while left:
        middle = middle_of(kept, left, FLOAT64, in_order, room)
        median = midpoint(middle.low.real, middle.high.real) + 0.0
        moments = moments_of(kept, left, median, how.ddof if last else 0)
        if last:
            break
        center, spread = moments.mean if how.about_mean else median, moments.std
        if how.by_deviation:  # times the std of a normal distribution whose deviation is 1
            spread = median_deviation(kept, left, FLOAT64, in_order, middle, room)
            spread *= 1.482602218505602
        low, high = center - spread * how.lower, center + spread * how.upper
        before, rounds = left, rounds + 1
        left = keep_within(&kept, kept, left, in_order, low, high, room)
        last = left == before or rounds == how.rounds
        if last and how.readmits and rounds > 1:
            before = before if left == before else -1
            left = keep_within(&kept, x, count, in_order, low, high, room)
        if left == before and how.ddof == 0:
            break
    results[0], results[pitch] = moments.mean if left else NAN, median if left else NAN
    results[2 * pitch] = moments.std if left else NAN


cdef inline void answer_robustly(const Question* question, const key* x, Py_ssize_t count,
                                 Type type, bint in_order, const Room* room, double* results,
                                 Py_ssize_t pitch) noexcept nogil:
    if question.subject == DEVIATION:
        results[0] = NAN if count == 0 else median_deviation(
            x, count, type, in_order, middle_of(x, count, type, in_order, room), room) + 0.0
    elif key is not int64_t:
        clip(x, count, in_order, &question.clipping, room, results, pitch)
