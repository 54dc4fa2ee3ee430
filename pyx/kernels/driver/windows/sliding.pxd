# Moving windows over doubles, with NaN as a gap (van Herk's method; see engine/windows).
#
# The window that starts at row r of a block is the block's suffix from r, and the next block's
# first r rows. A reducer that slides keeps those in a light state, with steps that may be cheaper
# than its own because each state has few values and is used once. Results that they cannot vouch
# for are marked, and the engine computes those with another scaling, or with the general steps.
# A result that is vouched for under two scalings must have the same bits under both.
from ....base.queue cimport LIGHT_FIELDS
from ..tiles cimport *

# Keeps the squares of huge or tiny distances in range. Reducers that square nothing ignore it.
cdef struct Scaling:
    vec exponent
    vec scale  # 2**-exponent
    mask unfit  # the lanes where any join has found a square out of range

# Each step gets the scaling of each plane.
ctypedef void (*Push)(vec* light, const Source* row, const Scaling* scalings) noexcept nogil
# Adds the prefix to the suffix, and returns the lanes that are in doubt.
ctypedef mask (*Join)(vec* suffix, const vec* prefix, Scaling* scalings) noexcept nogil
# Fills in the reducer's own state, which is as `init` left it.
ctypedef void (*Expand)(vec* state, const vec* light, const Scaling* scalings) noexcept nogil
# The other way, for queueing.pxd.
ctypedef void (*Contract)(vec* light, const vec* state, const Scaling* scalings) noexcept nogil

cdef struct Sliding:
    int fields  # of the light state, whose first is the count
    Init start
    Push push
    Join join
    Expand expand
    Contract contract


cdef inline void get_light(Sliding sliding, vec* light, const double* data,
                           Py_ssize_t stride) noexcept nogil:
    cdef int f
    sliding.start(light)
    for f in range(LIGHT_FIELDS):
        if f < sliding.fields:
            light[f] = load(data + f * stride)


cdef inline void put_light(Sliding sliding, double* data, Py_ssize_t stride,
                           const vec* light) noexcept nogil:
    cdef int f
    for f in range(LIGHT_FIELDS):
        if f < sliding.fields:
            store(data + f * stride, light[f])


cdef inline void start_scalings(Scaling* scalings, const Request* request) noexcept nogil:
    cdef int plane
    for plane in range(2):
        scalings[plane].exponent = splat(request.exponents[plane])
        scalings[plane].scale = two_to_the(-scalings[plane].exponent)
        scalings[plane].unfit = ~every_lane()


cdef inline Source row_source(Steps steps, const Request* request) noexcept nogil:
    """For one row, whose data and index the caller sets."""
    return Source(DOUBLES, True, False, steps.fields, False, NULL, 0, 1, splat(1), 1, splat(0), 0,
                  request.tile.to_second, 0, request.reducer.parameter, NULL)


cdef inline vec light_result(Steps steps, Sliding sliding, const vec* window,
                             const Scaling* scalings, mask doubt, const Projection* how,
                             vec min_count) noexcept nogil:
    cdef vec[MAX_FIELDS] whole
    cdef mask faults = doubt
    steps.init(whole)
    sliding.expand(whole, window, scalings)
    return select(doubt | less(window[0], min_count), select(doubt, splat(-NAN), splat(NAN)),
                  steps.project(whole, how, &faults).high)


cdef inline int doubts_of(mask doubts, const Scaling* scalings) noexcept nogil:
    if any_lane(scalings[0].unfit | scalings[1].unfit):
        return DOUBT | UNFIT
    return DOUBT if any_lane(doubts) else 0


cdef inline int slide(Steps steps, Sliding sliding, const Request* request) noexcept nogil:
    """The tile is some rows of a block, and `others` (unless NULL) the suffix after them.

    With `following`, the same rows of the next block, this writes their results, and `states`
    carries the prefix. Without, it only leaves the suffix from their start in `states`.
    """
    cdef Py_ssize_t rows = request.tile.rows, columns = request.columns, column = 0, row
    cdef Py_ssize_t pitch = request.tile.stride // 8
    cdef Source source = row_source(steps, request)
    cdef Projection how = request.projection
    cdef States states = request.states, others = request.others
    cdef double* suffixes = request.suffixes
    cdef double* doubted = suffixes + sliding.fields * WIDTH
    cdef Py_ssize_t room = (sliding.fields + 1) * WIDTH  # of a row in those
    cdef vec[LIGHT_FIELDS] state, window
    cdef mask doubt, doubts = ~every_lane()
    cdef vec min_count = splat(request.min_count)
    cdef const char* upcoming = request.upcoming
    cdef const double* values = <const double*>request.tile.data
    cdef const double* following = request.following
    cdef double* results = request.results
    cdef double index = request.tile.index, next_index = index + request.tile.index_stride
    cdef Scaling[2] scalings
    start_scalings(scalings, request)
    check(rows <= SLIDE_ROWS and columns % LANES == 0)
    while column < columns:
        if others.data == NULL:
            sliding.start(state)
        else:
            get_light(sliding, state, others.data + column, others.stride)
        for row in range(rows - 1, -1, -1):
            source.data, source.index = <char*>(values + row * pitch + column), splat(index - row)
            sliding.push(state, &source, scalings)
            put_light(sliding, suffixes + row * room, WIDTH, state)
        if following != NULL:
            if request.first:
                sliding.start(state)
            else:
                get_light(sliding, state, states.data + column, states.stride)
            for row in range(rows):
                get_light(sliding, window, suffixes + row * room, WIDTH)
                doubt = sliding.join(window, state, scalings)
                put_light(sliding, suffixes + row * room, WIDTH, window)
                store(doubted + row * room, from_bits(doubt))
                doubts |= doubt
                source.data = <char*>(following + row * pitch + column)
                source.index = splat(next_index - row)
                sliding.push(state, &source, scalings)
            for row in range(rows):  # apart, since short chains of operations overlap better
                get_light(sliding, window, suffixes + row * room, WIDTH)
                doubt = bits(load(doubted + row * room))
                store(results + row * columns + column,
                      light_result(steps, sliding, window, scalings, doubt, &how, min_count))
                prefetch(upcoming)
                upcoming += sizeof(vec)
        put_light(sliding, states.data + column, states.stride, state)
        column += WIDTH
    return doubts_of(doubts, scalings)
