# The variance of floats with both their extremes, which is how `describe` is mostly asked. Each
# block is read for the extremes while it is in the nearest cache, and the moments tell of any NaN.
from ..driver.pivoted cimport *

cdef struct Range:
    vec smallest, largest

cdef struct Ranged:
    vec[VARIANCE_FIELDS] moments
    Range range

cdef enum:
    RANGED_FIELDS = 10

cdef enum:
    MIN = KURTOSIS + 1
    MAX


cdef inline Range no_range() noexcept nogil:
    return Range(splat(INFINITY), splat(-INFINITY))


cdef inline Range union_of(Range a, Range b) noexcept nogil:
    """It passes over a NaN in b."""
    return Range(smaller(b.smallest, a.smallest), larger(b.largest, a.largest))


cdef inline Moments unpacked(const Ranged* s) noexcept nogil:
    cdef Moments moments
    moments_init(&moments)
    copy_state(<vec*>&moments, &s.moments[0], VARIANCE_FIELDS)
    return moments


cdef inline void pack(Ranged* s, const Moments* moments) noexcept nogil:
    copy_state(&s.moments[0], <const vec*>moments, VARIANCE_FIELDS)


cdef inline void ranged_init(Ranged* s) noexcept nogil:
    cdef Moments moments
    moments_init(&moments)
    pack(s, &moments)
    s.range = no_range()


cdef inline Range range_of_1(const Source* source, Row* row) noexcept nogil:
    cdef Value value = fetch(source, row)
    if not source.gaps:
        return Range(value.high, value.high)
    if source.form == STAGED:
        value.high = select(value.present, value.high, splat(NAN))
    return union_of(no_range(), Range(value.high, value.high))


cdef inline Range range_of_4(const Source* source, Row* row) noexcept nogil:
    cdef Range a = range_of_1(source, row), b = range_of_1(source, row)
    cdef Range c = range_of_1(source, row), d = range_of_1(source, row)
    return union_of(union_of(a, b), union_of(c, d))


cdef inline Range range_of(const Source* source) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Range total = no_range(), half
    for _ in range(source.rows & 7):
        total = union_of(total, range_of_1(source, &row))
    for _ in range(source.rows >> 3):
        half = range_of_4(source, &row)
        total = union_of(total, union_of(half, range_of_4(source, &row)))
    return total


cdef void redo(Moments* s, Source* source, mask lanes) noexcept nogil:
    moments_redo(s, source, lanes)


cdef inline void ranged_reduce(Ranged* s, const Source* source) noexcept nogil:
    cdef Moments moments = unpacked(s)
    cdef Source plain = source[0]
    plain.fields = VARIANCE_FIELDS
    moments_reduce(&moments, &plain, <Redo>redo)
    pack(s, &moments)
    s.range = union_of(s.range, range_of(source))


cdef inline void ranged_combine(Ranged* s, const Ranged* other) noexcept nogil:
    cdef Moments moments = unpacked(s), added = unpacked(other)
    moments_combine(&moments, &added)
    pack(s, &moments)
    s.range = union_of(s.range, other.range)


cdef inline Pair ranged_project(const Ranged* s, const Projection* how,
                                mask* faults) noexcept nogil:
    cdef Moments moments = unpacked(s)
    if how.statistic != MIN and how.statistic != MAX:
        return moments_project(&moments, how, faults)
    report(faults, EMPTY, is_zero(moments.count))
    return single(select(is_zero(moments.count) | is_nan(moments.second.high), splat(NAN),
                         s.range.smallest if how.statistic == MIN else s.range.largest))


cdef int ranged_kernel(const Request* request) noexcept nogil:
    static_assert(sizeof(Ranged) == RANGED_FIELDS * sizeof(vec))
    return drive_simply(Steps(RANGED_FIELDS, 2 * BLOCK_ROWS, <Init>ranged_init,
                              <Reduce>ranged_reduce, <Combine>ranged_combine,
                              <Project>ranged_project), request)


KERNELS = {
    "ranged_variance": {
        "kernel": entry(<void*>ranged_kernel),
        "fields": variance_fields() | {"smallest": "value", "largest": "value"},
        "projections": {"var": VAR, "std": STD, "count": MOMENTS_COUNT, "min": MIN, "max": MAX},
    },
}
