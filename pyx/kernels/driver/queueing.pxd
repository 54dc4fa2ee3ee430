# Windows with any bounds, in the light states of sliding.pxd; base/queue.pxd has the contract.
#
# Many series go side by side. For one alone, the two scans take the first two lanes of a vector,
# and neighbouring windows then go side by side to be joined.
from ...base.queue cimport *
from .sliding cimport *


cdef inline int take_windows(Steps steps, Sliding sliding, const Request* request) noexcept nogil:
    """The actions SLIDE and QUEUE."""
    if request.action == SLIDE:
        return slide(steps, sliding, request)
    cdef Queue queue = (<const Queue*>request)[0]
    cdef Scaling[2] scalings
    start_scalings(scalings, request)
    if request.columns == 1:
        scan_lanes(steps, sliding, &queue, scalings, True, 0, 0)
        return join_all(steps, sliding, &queue, scalings, True)
    cdef Py_ssize_t vector
    for vector in range(2 * ((request.columns + WIDTH - 1) // WIDTH)):
        scan_lanes(steps, sliding, &queue, scalings, False, vector & 1, (vector >> 1) * WIDTH)
    return join_all(steps, sliding, &queue, scalings, False)


cdef inline void scan_lanes(Steps steps, Sliding sliding, const Queue* queue,
                            const Scaling* scalings, bint alone, int side,
                            Py_ssize_t column) noexcept nogil:
    """One scan of a vector of series; or both scans of a series that is `alone`."""
    cdef const Request* request = &queue.request
    cdef Py_ssize_t series = 1 if alone else request.columns, pitch = 2 * room_for(series), step
    cdef Source source = row_source(steps, request)
    cdef double* out = queue.scanned + side * room_for(series) + column
    cdef mask second = ~first_lanes(1) if alone else ~first_lanes(0 if side else WIDTH)
    cdef vec stride = select(second, splat(queue.index_strides[1]), splat(queue.index_strides[0]))
    cdef vec[LIGHT_FIELDS] state, nothing
    cdef vec[MAX_FIELDS] middle
    cdef int f
    source.data = request.tile.data + 8 * (side * series + column)
    source.index = select(second, splat(queue.indices[1]), splat(queue.indices[0]))
    get_state(steps, middle, request.states, column)
    for f in range(MAX_FIELDS if alone else 0):
        if f < steps.fields:
            middle[f] = splat(request.states.data[f * request.states.stride])
    sliding.start(nothing)
    sliding.start(state)
    sliding.contract(state, middle, scalings)
    blend_light(sliding, state, ~second if queue.from_middle else second, nothing)
    out = keep_light(sliding, out, pitch, nothing, alone)
    out = keep_light(sliding, out, pitch, state, alone)
    for step in range(request.tile.rows):
        if alone:
            blend_light(sliding, state, zero_bytes(queue.continues + 2 * step), nothing)
        elif not queue.continues[2 * step + side]:
            sliding.start(state)
        sliding.push(state, &source, scalings)
        out = keep_light(sliding, out, pitch, state, alone)
        source.data, source.index = source.data + 16 * series, source.index + stride


cdef inline void blend_light(Sliding sliding, vec* light, mask lanes,
                             const vec* other) noexcept nogil:
    cdef int f
    for f in range(LIGHT_FIELDS):
        if f < sliding.fields:
            light[f] = select(lanes, other[f], light[f])


cdef inline double* keep_light(Sliding sliding, double* out, Py_ssize_t pitch, const vec* light,
                               bint alone) noexcept nogil:
    """Returns the place for the next."""
    cdef int f
    for f in range(LIGHT_FIELDS):
        if f < sliding.fields:
            memcpy(out + f * pitch, &light[f], 16 if alone else sizeof(vec))
    return out + sliding.fields * pitch


cdef inline void pick_light(Sliding sliding, vec* light, const Queue* queue, bint alone, int side,
                            Py_ssize_t window, Py_ssize_t column) noexcept nogil:
    """One side of a window of a vector of series, or of a vector of windows of one series."""
    cdef Py_ssize_t room = 1 if alone else room_for(queue.request.columns)
    cdef const double* states = queue.scanned + side * room + column
    cdef const int32_t* chosen = queue.chosen[side] + window
    cdef double[WIDTH] picked
    cdef int f, lane
    get_light(sliding, light, states + chosen[0] * sliding.fields * 2 * room, 2 * room)
    for f in range(LIGHT_FIELDS if alone else 0):
        if f < sliding.fields:
            for lane in range(WIDTH):
                picked[lane] = states[2 * (<Py_ssize_t>chosen[lane] * sliding.fields + f)]
            light[f] = load(picked)


cdef inline int join_all(Steps steps, Sliding sliding, const Queue* queue, Scaling* scalings,
                         bint alone) noexcept nogil:
    """The results have a row for each window. A vector may spill into those that follow it."""
    cdef Py_ssize_t series = 1 if alone else queue.request.columns, window = 0, column
    cdef vec[LIGHT_FIELDS] state, prefix
    cdef mask doubt, doubts = ~every_lane()
    while window < queue.count:
        column = 0
        while column < series:
            pick_light(sliding, state, queue, alone, 0, window, column)
            pick_light(sliding, prefix, queue, alone, 1, window, column)
            doubt = sliding.join(state, prefix, scalings)
            doubts |= doubt
            store(queue.request.results + window * series + column,
                  light_result(steps, sliding, state, scalings, doubt, &queue.request.projection,
                               splat(queue.request.min_count)))
            column += WIDTH
        window += WIDTH if alone else 1
    return doubts_of(doubts, scalings)
