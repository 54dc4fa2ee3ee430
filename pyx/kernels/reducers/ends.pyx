# The first and the last value.
from ..driver.tiles cimport *

cdef struct End:
    vec count
    Pair value
    vec index

cdef enum:
    END_FIELDS = 4


cdef inline void end_init(End* s) noexcept nogil:
    s.count, s.value, s.index = splat(0), single(splat(0)), splat(INFINITY)


cdef inline void end_combine(End* s, const End* other, bint last) noexcept nogil:
    cdef mask beyond = less(s.index, other.index) if last else less(other.index, s.index)
    cdef vec count = s.count + other.count
    blend(s, (beyond | is_zero(s.count)) & ~is_zero(other.count), other, END_FIELDS)
    s.count = count


cdef inline void end_reduce(End* s, const Source* source, bint last) noexcept nogil:
    """Walks towards the wanted end, so that each value replaces those before it."""
    cdef bint forwards = last == (source.index_stride >= 0)
    cdef Py_ssize_t turn, number
    cdef Row row
    cdef Value value
    cdef End block, one
    end_init(&block)
    for turn in range(0 if source.gaps else source.rows - 1, source.rows):
        number = turn if forwards else source.rows - 1 - turn
        row = nth_row(source, number)
        value = fetch(source, &row)
        one.count = block.count + 1 if source.gaps else splat(source.rows)
        one.value, one.index = Pair(value.high, value.low), source.index
        one.index += number * source.index_stride
        blend(&block, value.present, &one, END_FIELDS)
    end_combine(s, &block, last)


cdef inline Pair end_project(const End* s, const Projection* how, mask* faults) noexcept nogil:
    """With no values: NaN, or 0 for an integer."""
    cdef mask empty = is_zero(s.count)
    report(faults, EMPTY, empty)
    return Pair(select(empty, splat(0 if gives_integers(how) else NAN), canonical(s.value.high)),
                s.value.low)


cdef inline void first_reduce(End* s, const Source* source) noexcept nogil:
    end_reduce(s, source, False)


cdef inline void last_reduce(End* s, const Source* source) noexcept nogil:
    end_reduce(s, source, True)


cdef inline void first_combine(End* s, const End* other) noexcept nogil:
    end_combine(s, other, False)


cdef inline void last_combine(End* s, const End* other) noexcept nogil:
    end_combine(s, other, True)


cdef int first_kernel(const Request* request) noexcept nogil:
    static_assert(sizeof(End) == END_FIELDS * sizeof(vec))
    return drive_simply(
        Steps(END_FIELDS, BLOCK_ROWS, <Init>end_init, <Reduce>first_reduce,
              <Combine>first_combine, <Project>end_project), request)


cdef int last_kernel(const Request* request) noexcept nogil:
    return drive_simply(
        Steps(END_FIELDS, BLOCK_ROWS, <Init>end_init, <Reduce>last_reduce,
              <Combine>last_combine, <Project>end_project), request)


END = {"fields": {"count": "count", "high": "value", "low": "value", "index": "position"}}
KERNELS = {
    "first": END | {"kernel": entry(<void*>first_kernel), "projections": {"first": 0}},
    "last": END | {"kernel": entry(<void*>last_kernel), "projections": {"last": 0}},
}
