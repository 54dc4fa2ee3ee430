# The first and the last value.
from ..driver.windows.queueing cimport *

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


cdef inline Steps end_steps(Reduce reduce, Combine combine) noexcept nogil:
    static_assert(sizeof(End) == END_FIELDS * sizeof(vec))
    return Steps(END_FIELDS, BLOCK_ROWS, <Init>end_init, reduce, combine, <Project>end_project)


cdef int first_kernel(const Request* request) noexcept nogil:
    return drive_simply(end_steps(<Reduce>first_reduce, <Combine>first_combine), request)


cdef int last_kernel(const Request* request) noexcept nogil:
    return drive_simply(end_steps(<Reduce>last_reduce, <Combine>last_combine), request)


# The light state of windows. The value of the lowest rank wins: its position, or for the last
# value the negative of that.
cdef struct LightEnd:
    vec count, value, rank


cdef inline void light_start(LightEnd* s) noexcept nogil:
    s[0] = LightEnd(splat(0), splat(0), splat(INFINITY))


cdef inline mask light_join(LightEnd* s, const LightEnd* other, const Scaling* _) noexcept nogil:
    cdef mask wins = less(other.rank, s.rank)
    s[0] = LightEnd(s.count + other.count, select(wins, other.value, s.value),
                    smaller(other.rank, s.rank))
    return ~every_lane()


cdef inline void light_push(LightEnd* s, const Source* source, double sign) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Value value = fetch(source, &row)
    cdef LightEnd one = LightEnd(keep(value.present, splat(1)), value.high,
                                 select(value.present, sign * source.index, splat(INFINITY)))
    light_join(s, &one, NULL)


cdef inline void light_contract(LightEnd* light, const End* s, double sign) noexcept nogil:
    light[0] = LightEnd(s.count, s.value.high,
                        select(is_zero(s.count), splat(INFINITY), sign * s.index))


cdef inline void light_expand(End* s, const LightEnd* light, const Scaling* _) noexcept nogil:
    s.count, s.value.high = light.count, light.value


cdef inline void first_push(LightEnd* s, const Source* source, const Scaling* _) noexcept nogil:
    light_push(s, source, 1)


cdef inline void last_push(LightEnd* s, const Source* source, const Scaling* _) noexcept nogil:
    light_push(s, source, -1)


cdef inline void first_contract(LightEnd* light, const End* s, const Scaling* _) noexcept nogil:
    light_contract(light, s, 1)


cdef inline void last_contract(LightEnd* light, const End* s, const Scaling* _) noexcept nogil:
    light_contract(light, s, -1)


cdef inline Sliding end_sliding(Push push, Contract contract) noexcept nogil:
    return Sliding(planes=1, fields=sizeof(LightEnd) // sizeof(vec), varying=0,
                   start=<Init>light_start, push=push, join=<Join>light_join,
                   expand=<Expand>light_expand, contract=contract)


cdef int first_windows(const Request* request) noexcept nogil:
    return take_windows(end_steps(<Reduce>first_reduce, <Combine>first_combine),
                        end_sliding(<Push>first_push, <Contract>first_contract), request)


cdef int last_windows(const Request* request) noexcept nogil:
    return take_windows(end_steps(<Reduce>last_reduce, <Combine>last_combine),
                        end_sliding(<Push>last_push, <Contract>last_contract), request)


END = {"fields": {"count": "count", "high": "value", "low": "value", "index": "position"}}
KERNELS = {
    "first": END | {
        "kernel": entry(<void*>first_kernel),
        "projections": {"first": 0},
        "slides": (entry(<void*>first_windows), FLOAT64),
    },
    "last": END | {
        "kernel": entry(<void*>last_kernel),
        "projections": {"last": 0},
        "slides": (entry(<void*>last_windows), FLOAT64),
    },
}
