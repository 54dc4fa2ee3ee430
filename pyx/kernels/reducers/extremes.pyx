# The largest value and its position; the smallest is the largest of the negated values.
# NaN is larger than all, and ties go to the lowest position. On truth values these are also
# `any` and `all`.
from ..driver.windows.queueing cimport *
from ..memory.condense.condensing cimport (ALL_NONZERO, ANY_NONZERO, CONDENSED_POSITION,
                                           CONDENSED_VALUE, FIRST_LARGEST, FIRST_SMALLEST, LARGEST,
                                           SMALLEST)

cdef struct Extreme:
    vec count  # of rows as given, which may be condensed ones: it tells only whether it is zero
    Pair best
    vec index

cdef enum:
    VALUE_FIELDS = 3
    POSITION_FIELDS = 4

cdef enum:
    EXTREME = CONDENSED_VALUE
    POSITION = CONDENSED_POSITION
    TRUTH


cdef inline void extreme_init(Extreme* s) noexcept nogil:
    s.count, s.best, s.index = splat(0), single(splat(-INFINITY)), splat(INFINITY)


cdef inline void extreme_combine(Extreme* s, const Extreme* other) noexcept nogil:
    cdef Pair a = s.best, b = other.best
    cdef mask tie = equal(a.high, b.high) | (is_nan(a.high) & is_nan(b.high))
    cdef mask wins = ~at_most(b.high, a.high) & equal(a.high, a.high)
    wins |= tie & (less(a.low, b.low) | (equal(a.low, b.low) & less(other.index, s.index)))
    s.count += other.count
    s.best = Pair(select(wins, b.high, a.high), select(wins, b.low, a.low))
    s.index = select(wins, other.index, s.index)


cdef inline void extreme_of_floats(Extreme* s, const Source* source, bint negate) noexcept nogil:
    """With no position or low part to break a tie, the comparison is one instruction."""
    cdef Row row = first_row(source)
    cdef mask spoiled = ~every_lane()
    cdef Value value
    for _ in range(source.rows):
        value = fetch(source, &row)
        s.best.high = larger(-value.high if negate else value.high, s.best.high)
        if source.gaps:
            s.count += keep(value.present, splat(1))
        else:
            spoiled |= is_nan(value.high)
    if not source.gaps:
        s.count += splat(source.rows)
        s.best.high = select(spoiled, splat(NAN), s.best.high)


cdef inline void extreme_in_order(Extreme* s, const Source* source, bint negate) noexcept nogil:
    """A first block of floats, in which a later row never wins a tie."""
    cdef Row row = first_row(source)
    cdef vec index = source.index, x = fetch(source, &row).high
    cdef mask wins
    s.count, s.best.high, s.index = splat(source.rows), -x if negate else x, index
    for _ in range(source.rows - 1):
        x = -fetch(source, &row).high if negate else fetch(source, &row).high
        index += source.index_stride
        wins = ~at_most(x, s.best.high) & equal(s.best.high, s.best.high)
        s.best.high, s.index = select(wins, x, s.best.high), select(wins, index, s.index)


cdef inline void extreme_reduce(Extreme* s, const Source* source, bint negate) noexcept nogil:
    cdef Extreme one, nothing
    cdef Value value
    cdef Row row = first_row(source)
    cdef vec index = source.index
    if source.form != STAGED and source.fields == VALUE_FIELDS:
        extreme_of_floats(s, source, negate)
        return
    if source.first and not source.gaps and source.index_stride >= 0:
        extreme_in_order(s, source, negate)
        return
    extreme_init(&nothing)
    for _ in range(source.rows):
        value = fetch(source, &row)
        one.count, one.best = splat(1), Pair(value.high, value.low)
        one.index, index = index, index + source.index_stride
        if negate:
            one.best = negated(one.best)
        if source.gaps:
            blend(&one, ~value.present, &nothing, POSITION_FIELDS)
        extreme_combine(s, &one)


cdef inline Pair extreme_project(const Extreme* s, const Projection* how, mask* faults,
                                 bint negate) noexcept nogil:
    """With no values: NaN, or an integer's limit; position -1; `any` false and `all` true."""
    cdef mask empty = is_zero(s.count)
    cdef Pair best = negated(s.best) if negate else s.best, nothing
    if how.statistic == TRUTH:
        return single(keep(less(splat(0), best.high), splat(1)))
    report(faults, EMPTY, empty)
    if how.statistic == POSITION:
        return single(select(empty, splat(-1), s.index))
    best.high = canonical(best.high)
    if unlikely(any_lane(empty)):
        nothing = limit_of(how.type, negate) if gives_integers(how) else single(splat(NAN))
        best = Pair(select(empty, nothing.high, best.high), select(empty, nothing.low, best.low))
    return best


cdef inline Pair limit_of(Type type, bint largest) noexcept nogil:
    cdef bint signed = type & SIGNED != 0
    cdef int digits = 1 if type == BOOL else 8 * size_of(type) - signed
    cdef vec beyond = splat(2.0 * (<uint64_t>1 << (digits - 1)))
    if largest:
        return plus_smaller(single(beyond), splat(-1))
    return single(-beyond if signed else splat(0))


cdef inline void max_reduce(Extreme* s, const Source* source) noexcept nogil:
    extreme_reduce(s, source, False)


cdef inline void min_reduce(Extreme* s, const Source* source) noexcept nogil:
    extreme_reduce(s, source, True)


cdef inline Pair max_project(const Extreme* s, const Projection* how, mask* faults) noexcept nogil:
    return extreme_project(s, how, faults, False)


cdef inline Pair min_project(const Extreme* s, const Projection* how, mask* faults) noexcept nogil:
    return extreme_project(s, how, faults, True)


cdef inline Steps max_steps(int fields) noexcept nogil:
    static_assert(sizeof(Extreme) == POSITION_FIELDS * sizeof(vec))
    return Steps(fields, BLOCK_ROWS, <Init>extreme_init, <Reduce>max_reduce,
                 <Combine>extreme_combine, <Project>max_project)


cdef inline Steps min_steps(int fields) noexcept nogil:
    return Steps(fields, BLOCK_ROWS, <Init>extreme_init, <Reduce>min_reduce,
                 <Combine>extreme_combine, <Project>min_project)


# The light state of moving windows, which holds no NaN and no low part.
cdef struct LightExtreme:
    vec count, best, index


cdef inline void light_start(LightExtreme* s) noexcept nogil:
    s[0] = LightExtreme(splat(0), splat(-INFINITY), splat(INFINITY))


cdef inline void light_push(LightExtreme* s, const Source* source, bint negate) noexcept nogil:
    cdef Row row = first_row(source)
    cdef Value value = fetch(source, &row)
    cdef vec x = -value.high if negate else value.high
    cdef mask wins = less(s.best, x) | (equal(s.best, x) & less(source.index, s.index))
    s.count, s.best = s.count + if_present(source, value, splat(1)), larger(x, s.best)
    if source.fields == POSITION_FIELDS:
        s.index = select(wins, source.index, s.index)


cdef inline mask light_join(LightExtreme* s, const LightExtreme* other,
                            const Scaling* scalings) noexcept nogil:
    """The other's positions are the lower."""
    cdef mask wins = at_most(s.best, other.best) & less(splat(0), other.count)
    s[0] = LightExtreme(s.count + other.count, larger(other.best, s.best),
                        select(wins, other.index, s.index))
    return ~every_lane()


cdef inline void light_expand(Extreme* s, const LightExtreme* light,
                              const Scaling* scalings) noexcept nogil:
    s.count, s.best.high, s.index = light.count, light.best, light.index


cdef inline void light_contract(LightExtreme* light, const Extreme* s,
                                const Scaling* scalings) noexcept nogil:
    light[0] = LightExtreme(s.count, s.best.high, s.index)


cdef inline void max_push(LightExtreme* s, const Source* source,
                          const Scaling* scalings) noexcept nogil:
    light_push(s, source, False)


cdef inline void min_push(LightExtreme* s, const Source* source,
                          const Scaling* scalings) noexcept nogil:
    light_push(s, source, True)


cdef inline int extreme_windows(Steps steps, Push push, const Request* request) noexcept nogil:
    cdef int fields = steps.fields - 1  # the light state has no low part
    return take_windows(
        steps, Sliding(planes=1, fields=fields, varying=fields, start=<Init>light_start, push=push,
                       join=<Join>light_join, expand=<Expand>light_expand,
                       contract=<Contract>light_contract), request)


cdef int max_windows(const Request* request) noexcept nogil:
    if request.reducer.fields == VALUE_FIELDS:
        return extreme_windows(max_steps(VALUE_FIELDS), <Push>max_push, request)
    return extreme_windows(max_steps(POSITION_FIELDS), <Push>max_push, request)


cdef int min_windows(const Request* request) noexcept nogil:
    if request.reducer.fields == VALUE_FIELDS:
        return extreme_windows(min_steps(VALUE_FIELDS), <Push>min_push, request)
    return extreme_windows(min_steps(POSITION_FIELDS), <Push>min_push, request)


cdef int max_kernel(const Request* request) noexcept nogil:
    return drive(max_steps(VALUE_FIELDS), request)


cdef int min_kernel(const Request* request) noexcept nogil:
    return drive(min_steps(VALUE_FIELDS), request)


cdef int argmax_kernel(const Request* request) noexcept nogil:
    return drive(max_steps(POSITION_FIELDS), request)


cdef int argmin_kernel(const Request* request) noexcept nogil:
    return drive(min_steps(POSITION_FIELDS), request)


cdef bint has_true(States states, Py_ssize_t column, Type _type) noexcept nogil:
    return states.data[states.stride + column] == 1


cdef bint has_false(States states, Py_ssize_t column, Type _type) noexcept nogil:
    return states.data[states.stride + column] == 0


cdef bint max_is_final(States states, Py_ssize_t column, Type type) noexcept nogil:
    return has_true(states, column, type) if type == BOOL else has_nan(states, column)


cdef bint min_is_final(States states, Py_ssize_t column, Type type) noexcept nogil:
    return has_false(states, column, type) if type == BOOL else has_nan(states, column)


cdef inline bint has_nan(States states, Py_ssize_t column) noexcept nogil:
    return isnan(states.data[states.stride + column])


VALUE = {"fields": {"count": "count", "high": "value", "low": "value"}}
LOCATED = {"fields": VALUE["fields"] | {"index": "position"}}
MAXIMUM = {
    "slides": (entry(<void*>max_windows), FLOAT64),
    "settled": (entry(<void*>max_is_final), BOOL | ALL_FLOATS),
}
MINIMUM = {
    "slides": (entry(<void*>min_windows), FLOAT64),
    "settled": (entry(<void*>min_is_final), BOOL | ALL_FLOATS),
}
KERNELS = {
    "max": VALUE | MAXIMUM | {
        "kernel": entry(<void*>max_kernel),
        "projections": {"max": EXTREME},
        "condensing": (LARGEST, REALS),
    },
    "min": VALUE | MINIMUM | {
        "kernel": entry(<void*>min_kernel),
        "projections": {"min": EXTREME},
        "condensing": (SMALLEST, REALS),
    },
    "argmax": LOCATED | MAXIMUM | {
        "kernel": entry(<void*>argmax_kernel),
        "projections": {"max": EXTREME, "argmax": POSITION},
        "condensing": (FIRST_LARGEST, REALS),
    },
    "argmin": LOCATED | MINIMUM | {
        "kernel": entry(<void*>argmin_kernel),
        "projections": {"min": EXTREME, "argmin": POSITION},
        "condensing": (FIRST_SMALLEST, REALS),
    },
    "any": VALUE | {
        "kernel": entry(<void*>max_kernel),
        "projections": {"any": TRUTH},
        "condensing": (ANY_NONZERO, REALS),
        "settled": (entry(<void*>has_true), REALS),
    },
    "all": VALUE | {
        "kernel": entry(<void*>min_kernel),
        "projections": {"all": TRUTH},
        "condensing": (ALL_NONZERO, REALS),
        "settled": (entry(<void*>has_false), REALS),
    },
}
