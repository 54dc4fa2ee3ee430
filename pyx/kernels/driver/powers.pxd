# Sums of the powers of a block's values, and what follows from them.
from .source cimport *

# The number of values, and the sums of the powers of their distances from a pivot.
# The compiler drops those that a reducer does not use.
cdef struct Powers:
    vec count, first, second, third, fourth


cdef inline Powers add_powers(Powers a, Powers b) noexcept nogil:
    return Powers(a.count + b.count, a.first + b.first, a.second + b.second,
                  a.third + b.third, a.fourth + b.fourth)


cdef inline Powers powers_of_1(const Source* source, Row* row,
                               const Pair* pivot) noexcept nogil:
    """About zero, if the pivot is NULL."""
    cdef Value value = fetch(source, row)
    cdef vec d = value.high if pivot == NULL else minus(value.high, pivot.high)
    if source.form == STAGED:
        d += value.low if pivot == NULL else value.low - pivot.low
    d = if_present(source, value, d)
    return Powers(if_present(source, value, splat(1)), d, d * d, d * d * d, (d * d) * (d * d))


cdef inline Powers powers_of_2(const Source* source, Row* row,
                               const Pair* pivot) noexcept nogil:
    cdef Powers half = powers_of_1(source, row, pivot)
    return add_powers(half, powers_of_1(source, row, pivot))


cdef inline Powers powers_of_4(const Source* source, Row* row,
                               const Pair* pivot) noexcept nogil:
    cdef Powers half = powers_of_2(source, row, pivot)
    return add_powers(half, powers_of_2(source, row, pivot))


cdef inline Powers powers_of_8(const Source* source, Row* row,
                               const Pair* pivot) noexcept nogil:
    cdef Powers half = powers_of_4(source, row, pivot)
    return add_powers(half, powers_of_4(source, row, pivot))


cdef inline Powers powers(const Source* source, const Pair* pivot) noexcept nogil:
    """Of all the rows, summed in trees of eight."""
    cdef vec zero = splat(-0.0)
    cdef Powers total = Powers(zero, zero, zero, zero, zero)
    cdef Row row = first_row(source)
    if source.rows & 7:
        if source.rows & 1:
            total = powers_of_1(source, &row, pivot)
        if source.rows & 2:
            total = add_powers(total, powers_of_2(source, &row, pivot))
        if source.rows & 4:
            total = add_powers(total, powers_of_4(source, &row, pivot))
    cdef Py_ssize_t trees = source.rows >> 3
    while trees:
        total = add_powers(total, powers_of_8(source, &row, pivot))
        trees -= 1
    if not source.gaps:
        total.count = splat(source.rows)
    return total


cdef inline Powers gain_of(Powers p, vec shift) noexcept nogil:
    """What the sums of d**k gain when each d becomes d + shift."""
    cdef vec moved = p.count * shift
    return Powers(splat(0), moved, shift * (2 * p.first + moved),
                  shift * (3 * p.second + shift * (3 * p.first + moved)),
                  shift * (4 * p.third + shift * (6 * p.second + shift * (4 * p.first + moved))))


cdef inline mask is_off_centre(vec count, vec first, vec second) noexcept nogil:
    """Whether the pivot is so far from the mean that their variance would lose digits."""
    return less(count * second, 4 * (first * first))


cdef inline mask is_coarse(vec x) noexcept nogil:
    """Whether this is where 64-bit integers lie closer together than doubles do."""
    return at_most(power_of_two(53), absolute(x)) & less(absolute(x), power_of_two(65))


cdef inline Pair recentred(Pair pivot, vec offset, bint wide) noexcept nogil:
    """The value nearest to their sum, so that close values stay an exact distance from it."""
    cdef Pair moved = plus(single(pivot.high), pivot.low + offset)
    if not wide:
        return single(moved.high)
    return Pair(moved.high, keep(is_coarse(moved.high), nearest_whole(moved.low)))


cdef inline vec shape_of(vec count, vec variance, vec third, vec fourth, bint skew) noexcept nogil:
    """Biased skewness, or biased excess kurtosis, from sums about the mean."""
    variance = select(is_zero(variance), splat(NAN), variance)
    if skew:
        return canonical(third / (count * variance * sqrt(variance)))
    return canonical(fourth / (count * variance * variance) - 3)
