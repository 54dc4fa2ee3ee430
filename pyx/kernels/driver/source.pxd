# A block of rows of one vector of columns: what a reducer's `reduce` step is given.
#
# Floats are read where they lie. All else (integers, masked values, the last few columns) is
# first staged as exact pairs (memory/stage.pyx).
# The driver sets the first four fields to constants, so that the compiler makes a version of the
# step for each case.
from ...base.reducer cimport *
from .exact cimport *

cdef enum Form:
    DOUBLES, FLOATS, STAGED

cdef struct Source:
    Form form
    bint gaps  # some values may be absent
    bint first  # the state is as `init` left it
    int fields  # of the state that are in use
    bint wide  # 64-bit integers, which alone have low parts
    const char* data
    Py_ssize_t stride
    Py_ssize_t rows
    vec scale  # a factor on every value
    double repeats  # the number of values that each one stands for
    vec index  # the position of the first row
    double index_stride
    Py_ssize_t to_second, to_third  # as in Tile
    double parameter  # the reducer's
    bint* refused  # unless NULL, this is set in place of taking a slow path

cdef struct Value:
    vec high, low
    mask present


cdef inline Value fetch(const Source* source, const char** row) noexcept nogil:
    """Read a row, and move on to the next. The first is at `source.data`."""
    cdef const char* at = row[0]
    cdef vec x = load_floats(at) if source.form == FLOATS else load(at)
    row[0] = opaque(at + source.stride)
    if source.form == STAGED:
        return Value(x * source.scale, load(<const double*>at + LOW_PARTS) * source.scale,
                     bits(load(<const double*>at + PRESENCE)))
    return Value(x * source.scale, splat(0), equal(x, x) if source.gaps else every_lane())


cdef inline Value partner(const Source* source, const char* row, int plane) noexcept nogil:
    """The value in plane 1 or 2 that goes with the one that `fetch` is about to read."""
    row += source.to_second if plane == 1 else source.to_third
    return fetch(source, &row)


cdef inline vec if_present(const Source* source, Value value, vec x) noexcept nogil:
    return keep(value.present, x) if source.gaps else x


cdef inline vec magnitude(const Source* source) noexcept nogil:
    """The sum of the absolute values: zero only if all are, and NaN only if one is."""
    cdef vec total = splat(0)
    cdef Value value
    cdef const char* row = source.data
    for _ in range(source.rows):
        value = fetch(source, &row)
        total += if_present(source, value, absolute(value.high))
    return total


# The number of values, and the sums of the powers of their distances from a pivot.
# The compiler drops those that a reducer does not use.
cdef struct Powers:
    vec count, first, second, third, fourth


cdef inline Powers add_powers(Powers a, Powers b) noexcept nogil:
    return Powers(a.count + b.count, a.first + b.first, a.second + b.second,
                  a.third + b.third, a.fourth + b.fourth)


cdef inline Powers powers_of_1(const Source* source, const char** row,
                               const Pair* pivot) noexcept nogil:
    """About zero, if the pivot is NULL."""
    cdef Value value = fetch(source, row)
    cdef vec d = value.high if pivot == NULL else minus(value.high, pivot.high)
    if source.form == STAGED:
        d += value.low if pivot == NULL else value.low - pivot.low
    d = if_present(source, value, d)
    return Powers(if_present(source, value, splat(1)), d, d * d, d * d * d, (d * d) * (d * d))


cdef inline Powers powers_of_2(const Source* source, const char** row,
                               const Pair* pivot) noexcept nogil:
    cdef Powers half = powers_of_1(source, row, pivot)
    return add_powers(half, powers_of_1(source, row, pivot))


cdef inline Powers powers_of_4(const Source* source, const char** row,
                               const Pair* pivot) noexcept nogil:
    cdef Powers half = powers_of_2(source, row, pivot)
    return add_powers(half, powers_of_2(source, row, pivot))


cdef inline Powers powers_of_8(const Source* source, const char** row,
                               const Pair* pivot) noexcept nogil:
    cdef Powers half = powers_of_4(source, row, pivot)
    return add_powers(half, powers_of_4(source, row, pivot))


cdef inline Powers powers(const Source* source, const Pair* pivot) noexcept nogil:
    """Of all the rows, summed in trees of eight."""
    cdef vec zero = splat(-0.0)
    cdef Powers total = Powers(zero, zero, zero, zero, zero)
    cdef const char* row = source.data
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
