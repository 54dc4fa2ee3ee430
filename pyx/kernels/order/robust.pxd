# The median absolute deviation and sigma clipping of one line, which may be sorted already.
from libc.float cimport DBL_MAX
from libc.math cimport isfinite
from libc.math cimport sqrt as square_root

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
    """Of the scaled distances from a pivot, and of their squares. Blocks are added in a tree."""
    cdef double down = min(scale, 1), up = max(scale, 1), d
    cdef double[LANES] first, second
    cdef Sums[64] tree
    cdef Sums block = Sums(0, 0)
    cdef Py_ssize_t blocks = 0, start = 0, stop, i
    cdef int depth = 0, lane
    while start < count:
        stop = min(start + 16 * LANES, count)
        for lane in range(LANES):
            first[lane] = second[lane] = 0
        while start + LANES <= stop:
            for lane in range(LANES):
                d = (x[start + lane] * down - pivot * down) * up
                first[lane] += d
                second[lane] += d * d
            start += LANES
        block = Sums((first[0] + first[2]) + (first[1] + first[3]),
                     (second[0] + second[2]) + (second[1] + second[3]))
        for i in range(start, stop):
            d = (x[i] * down - pivot * down) * up
            block = Sums(block.first + d, block.second + d * d)
        start, blocks = stop, blocks + 1
        i = blocks
        while depth and (start == count or not i & 1):
            depth, i = depth - 1, i >> 1
            block = Sums(block.first + tree[depth].first, block.second + tree[depth].second)
        tree[depth], depth = block, depth + 1
    return block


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
    if scale < 1:
        return Moments((median * scale + shift) / scale, std / scale if count > ddof else NAN)
    return Moments(median + shift / scale, std / scale if count > ddof else NAN)


cdef inline Py_ssize_t keep_within(real* out, const real* x, Py_ssize_t count, double low,
                                   double high) noexcept nogil:
    cdef Number lower, upper
    lower.real, upper.real = max(low, -DBL_MAX), min(high, DBL_MAX)
    return keep_between(out, x, count, key_of(lower, FLOAT64, True, x),
                        key_of(upper, FLOAT64, False, x), NULL, <char*>x)


cdef inline void clip(const real* x, Py_ssize_t count, bint in_order, const Clipping* how,
                      const Room* room, double* results, Py_ssize_t pitch) noexcept nogil:
    """The mean, median and std. _run/long_slices.py does the same in passes."""
    cdef real* kept = <real*>room.spare[2]
    cdef Py_ssize_t left = keep_within(kept, x, count, -INFINITY, INFINITY), before, rounds = 0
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
        before, left, rounds = left, keep_within(kept, kept, left, low, high), rounds + 1
        last = left == before or rounds == how.rounds
        if last and how.readmits and rounds > 1:
            left, before = keep_within(kept, x, count, low, high), before if left == before else -1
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
