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
    int planes
    int fields  # of the light state, whose first is the count
    # Finite values change only so many of the fields. If this is 0, they get no quicker loops.
    int varying
    Init start
    Push push
    Join join
    Expand expand
    Contract contract


cdef inline void get_fields(vec* light, const double* data, Py_ssize_t stride, int first,
                            int stop) noexcept nogil:
    cdef int f
    for f in range(LIGHT_FIELDS):
        if first <= f < stop:
            light[f] = load(data + f * stride)


cdef inline void put_fields(double* data, Py_ssize_t stride, const vec* light, int first,
                            int stop) noexcept nogil:
    cdef int f
    for f in range(LIGHT_FIELDS):
        if first <= f < stop:
            store(data + f * stride, light[f])


cdef inline void get_light(Sliding sliding, vec* light, const double* data,
                           Py_ssize_t stride) noexcept nogil:
    sliding.start(light)
    get_fields(light, data, stride, 0, sliding.fields)


cdef inline void put_light(Sliding sliding, double* data, Py_ssize_t stride,
                           const vec* light) noexcept nogil:
    put_fields(data, stride, light, 0, sliding.fields)


cdef inline void resume_light(Sliding sliding, vec* light, States states, Py_ssize_t column,
                              bint stored) noexcept nogil:
    """From the states if one was stored, or else with no values."""
    if stored:
        get_light(sliding, light, states.data + column, states.stride)
    else:
        sliding.start(light)


cdef inline void start_scalings(Scaling* scalings, const Request* request) noexcept nogil:
    cdef int plane
    for plane in range(2):
        scalings[plane].exponent = splat(request.exponents[plane])
        scalings[plane].scale = two_to_the(-scalings[plane].exponent)
        scalings[plane].unfit = ~every_lane()


cdef inline Source row_source(Steps steps, const Request* request) noexcept nogil:
    """For one row, whose data and index the caller sets."""
    return Source(DOUBLES, True, False, False, steps.fields, False, NULL, NULL, 0, 0, 1, splat(1),
                  1, splat(0), 0, request.tile.to_second, 0, request.reducer.parameter, NULL)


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


cdef inline int slide(Steps steps, Sliding sliding, const Request* given) noexcept nogil:
    """The tile is some rows of a block, and `others` (unless NULL) the suffix after them.

    With `following`, the same rows of the next block, this writes their results, and `states`
    carries the prefix. Without, it only leaves the suffix from their start in `states`.
    """
    cdef Request request = given[0]  # which no store can then change
    cdef Py_ssize_t column = 0
    cdef mask doubts = ~every_lane()
    cdef Scaling[2] scalings
    check(request.tile.rows <= SLIDE_ROWS and request.columns % LANES == 0)
    start_scalings(scalings, &request)
    while sliding.varying and column < request.columns:  # for as long as the values are ordinary
        if any_lane(slide_lanes(steps, sliding, &request, scalings, column, False)):
            break
        column += WIDTH
    start_scalings(scalings, &request)
    while column < request.columns:
        doubts |= slide_lanes(steps, sliding, &request, scalings, column, True)
        column += WIDTH
    return doubts_of(doubts, scalings)


cdef inline mask slide_lanes(Steps steps, Sliding sliding, const Request* request,
                             Scaling* scalings, Py_ssize_t column, bint gaps) noexcept nogil:
    """One vector of columns. Returns the lanes that had any doubt.

    Without `gaps` the results have the same bits, but fewer fields are stored, and the counts are
    known, so that the compiler takes what follows from them out of the loops. A value that is not
    finite is then a doubt too, and any doubt leaves the states as they were, for another try.
    """
    cdef Py_ssize_t rows = request.tile.rows, stride = request.tile.stride, row
    cdef Py_ssize_t room = sliding.fields * WIDTH  # of a row of the suffixes
    cdef int first = 0 if gaps else 1, stop = sliding.fields if gaps else sliding.varying
    cdef Source source = row_source(steps, request)
    cdef vec[LIGHT_FIELDS] suffix, prefix, window
    cdef mask doubt, none = ~every_lane(), doubts = none
    cdef vec probe = splat(0)  # the sum of all the values
    source.gaps = gaps
    resume_light(sliding, suffix, request.others, column, request.others.data != NULL)
    cdef vec count = suffix[0] + splat(rows)
    for row in range(rows - 1, -1, -1):
        source.data = request.tile.data + row * stride + column * sizeof(double)
        source.index = splat(request.tile.index - row)
        sliding.push(suffix, &source, scalings)
        probe += sum_of_planes(sliding, &source)
        put_fields(request.suffixes + row * room, WIDTH, suffix, first, stop)
        prefetch(place_in(&request.upcoming[0], row, column))
    if not gaps and any_lane(~is_finite(probe)):
        return every_lane()
    suffix[0] = suffix[0] if gaps else count
    if request.following == NULL:
        put_light(sliding, request.states.data + column, request.states.stride, suffix)
        return none

    resume_light(sliding, prefix, request.states, column, not request.first)
    cdef vec before = prefix[0]
    count += before
    for row in range(rows):
        sliding.start(window)
        copy_state(window, suffix, sliding.fields)
        get_fields(window, request.suffixes + row * room, WIDTH, first, stop)
        window[0] = window[0] if gaps else count - prefix[0]
        doubt = sliding.join(window, prefix, scalings)
        window[0] = window[0] if gaps else count
        doubts |= doubt
        store(request.results + row * request.columns + column,
              light_result(steps, sliding, window, scalings, doubt if gaps else none,
                           &request.projection, splat(request.min_count)))
        source.data = <char*>(request.following + column) + row * stride
        source.index = splat(request.tile.index + request.tile.index_stride - row)
        sliding.push(prefix, &source, scalings)
        probe += sum_of_planes(sliding, &source)
        prefetch(place_in(&request.upcoming[1], row, column))
        if sliding.planes == 2:
            prefetch(place_in(&request.upcoming[2], row, column))
    if not gaps and any_lane(doubts | ~is_finite(probe)):
        return every_lane()
    prefix[0] = prefix[0] if gaps else before + splat(rows)
    put_light(sliding, request.states.data + column, request.states.stride, prefix)
    return doubts


cdef inline vec sum_of_planes(Sliding sliding, const Source* source) noexcept nogil:
    cdef vec x = load(source.data)
    return x + load(source.data + source.to_second) if sliding.planes == 2 else x
