# A reducer's four steps, and the loops that apply them to states. A step sees the states of one
# vector of columns, as a struct of vectors.
#
# A branch on any_lane() may skip work, but must never change what a lane computes: the lanes
# that share a vector differ between targets.
from .powers cimport *

ctypedef void (*Init)(vec* state) noexcept nogil
ctypedef void (*Reduce)(vec* state, const Source* source) noexcept nogil
ctypedef void (*Combine)(vec* state, const vec* other) noexcept nogil
# `faults` has the bits of Fault in each lane. A NaN must be the canonical one.
ctypedef Pair (*Project)(const vec* state, const Projection* how, mask* faults) noexcept nogil

cdef struct Steps:
    int fields  # those of the struct past these are neither stored nor computed
    int float_rows  # of float32 in one step: BLOCK_ROWS, more if accuracy allows, or 0 to stage
    Init init
    Reduce reduce
    Combine combine
    Project project


# The progress of a projection.
cdef struct Ending:
    const Request* request
    Py_ssize_t done  # columns that were projected straight from their tile
    mask faults


cdef inline void report(mask* faults, Fault fault, mask lanes) noexcept nogil:
    faults[0] |= lanes & in_every_lane(fault)


cdef inline bint gives_integers(const Projection* how) noexcept nogil:
    return among(how.type, INTEGERS)


cdef inline void blend(void* state, mask lanes, const void* other, int fields) noexcept nogil:
    """Replace the given lanes of a state."""
    cdef int f
    for f in range(MAX_FIELDS):  # a constant, so it is unrolled in time to keep states in registers
        if f < fields:
            (<vec*>state)[f] = select(lanes, (<const vec*>other)[f], (<vec*>state)[f])


cdef inline bint refuses(const Source* source) noexcept nogil:
    """Whether the driver wants no slow path taken here. It will then ask for these rows again."""
    if source.refused != NULL:
        source.refused[0] = True
    return source.refused != NULL


ctypedef void (*Redo)(vec* state, Source* source, mask lanes) noexcept nogil


cdef inline void rarely(Redo redo, Init init, void* state, const void* before, const Source* source,
                        mask lanes) noexcept nogil:
    """Undo a step in some lanes, and take a slow path instead.

    That works on copies, so that the fast one can keep the originals in registers.
    """
    if refuses(source):
        return
    cdef vec[MAX_FIELDS] state_copy
    cdef Source source_copy = source[0]
    init(state_copy)
    copy_state(state_copy, <vec*>state, source.fields)
    blend(state_copy, lanes, before, source.fields)
    redo(state_copy, &source_copy, lanes)
    copy_state(<vec*>state, state_copy, source.fields)


cdef inline void copy_state(vec* state, const vec* other, int fields) noexcept nogil:
    cdef int f
    for f in range(MAX_FIELDS):
        if f < fields:
            state[f] = other[f]


cdef inline void get_state(Steps steps, vec* state, States states, Py_ssize_t at) noexcept nogil:
    cdef int f
    cdef const char* field = <char*>(states.data + at)
    steps.init(state)
    for f in range(MAX_FIELDS):
        if f < steps.fields:
            state[f] = load(field)
            field = opaque(field + states.stride * sizeof(double))


cdef inline void put_state(Steps steps, States states, Py_ssize_t at, vec* state) noexcept nogil:
    cdef int f
    cdef char* field = <char*>(states.data + at)
    for f in range(MAX_FIELDS):
        if f < steps.fields:
            store(field, state[f])
            field = <char*>opaque(field + states.stride * sizeof(double))


cdef inline mask first_lanes(Py_ssize_t count) noexcept nogil:
    cdef double[WIDTH] numbers
    cdef int lane
    for lane in range(WIDTH):
        numbers[lane] = lane
    return less(load(numbers), splat(count))


cdef inline void clear_beyond(Steps steps, vec* state, Py_ssize_t columns) noexcept nogil:
    """Whatever lies past the last column may be denormal, and so slow the other lanes down."""
    cdef vec[MAX_FIELDS] nothing
    if columns < WIDTH:
        steps.init(nothing)
        blend(state, ~first_lanes(columns), nothing, steps.fields)


cdef inline void init_columns(Steps steps, States states, Py_ssize_t columns) noexcept nogil:
    cdef vec[MAX_FIELDS] state
    cdef Py_ssize_t column = 0
    steps.init(state)
    while column < columns:
        put_state(steps, states, column, state)
        column += WIDTH


cdef inline void combine_columns(Steps steps, States states, States others,
                                 Py_ssize_t columns) noexcept nogil:
    cdef vec[MAX_FIELDS] state, other
    cdef Py_ssize_t column = 0
    while column < columns:
        get_state(steps, state, states, column)
        get_state(steps, other, others, column)
        clear_beyond(steps, state, columns - column)
        clear_beyond(steps, other, columns - column)
        steps.combine(state, other)
        if columns - column < WIDTH:
            get_state(steps, other, states, column)
            blend(state, ~first_lanes(columns - column), other, steps.fields)
        put_state(steps, states, column, state)
        column += WIDTH


cdef inline vec result_of(Steps steps, const vec* state, const Projection* how,
                          mask* faults) noexcept nogil:
    cdef Pair result = steps.project(state, how, faults)
    return from_bits(to_integer(result)) if gives_integers(how) else result.high


cdef inline int project_columns(Steps steps, const Ending* ending) noexcept nogil:
    cdef States states = ending.request.states
    cdef Projection how = ending.request.projection
    cdef Py_ssize_t columns = ending.request.columns, column = ending.done, lane
    cdef double* results = ending.request.results
    cdef vec[MAX_FIELDS] state
    cdef mask faults, all_faults = ending.faults
    cdef uint64_t[WIDTH] lanes
    cdef vec x
    while column < columns:
        get_state(steps, state, states, column)
        clear_beyond(steps, state, columns - column)
        faults = ~every_lane()
        x = result_of(steps, state, &how, &faults)
        if columns - column >= WIDTH:
            store(results + column, x)
        else:
            faults &= first_lanes(columns - column)
            store(lanes, x)
            for lane in range(WIDTH - 1):
                if lane < columns - column:
                    results[column + lane] = bits_double(lanes[lane])
        all_faults |= faults
        column += WIDTH
    return faults_in(all_faults)
