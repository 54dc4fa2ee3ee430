# Windows with any bounds, in the light states of sliding.pxd; base/queue.pxd has the contract.
#
# Many series go side by side. For one alone, the two scans take the first two lanes of a vector,
# and neighbouring windows then go side by side to be joined.
from ....base.queue cimport *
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
        return doubts_of(join_lanes(steps, sliding, &queue, scalings, True, 0), scalings)
    cdef Py_ssize_t column = (request.columns - 1) & -WIDTH
    cdef mask doubts = ~every_lane()
    cdef int side
    while column >= 0:  # the last vector first, since its results may spill into the next window's
        for side in range(2):
            scan_lanes(steps, sliding, &queue, scalings, False, side, column)
        doubts |= join_lanes(steps, sliding, &queue, scalings, False, column)
        column -= WIDTH
    return doubts_of(doubts, scalings)


cdef inline void scan_lanes(Steps steps, Sliding sliding, const Queue* queue,
                            const Scaling* scalings, bint alone, int side,
                            Py_ssize_t column) noexcept nogil:
    """One scan of a vector of series; or both scans of a series that is `alone`."""
    cdef const Request* request = &queue.request
    cdef Py_ssize_t series = 1 if alone else request.columns, step
    cdef Source source = row_source(steps, request)
    cdef double* out = queue.scanned + side * WIDTH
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
    out = keep_light(sliding, out, nothing, alone)
    out = keep_light(sliding, out, state, alone)
    for step in range(request.tile.rows):
        if alone:
            blend_light(sliding, state, zero_bytes(queue.continues + 2 * step), nothing)
        elif not queue.continues[2 * step + side]:
            sliding.start(state)
        sliding.push(state, &source, scalings)
        out = keep_light(sliding, out, state, alone)
        source.data, source.index = source.data + 16 * series, source.index + stride


cdef inline void blend_light(Sliding sliding, vec* light, mask lanes,
                             const vec* other) noexcept nogil:
    cdef int f
    for f in range(LIGHT_FIELDS):
        if f < sliding.fields:
            light[f] = select(lanes, other[f], light[f])


cdef inline double* keep_light(Sliding sliding, double* out, const vec* light,
                               bint alone) noexcept nogil:
    """Each field of the suffixes is followed by that of the prefixes. Returns the next place."""
    cdef int f
    if not alone:
        put_light(sliding, out, 2 * WIDTH, light)
        return out + 2 * WIDTH * sliding.fields
    for f in range(LIGHT_FIELDS):
        if f < sliding.fields:
            memcpy(out + 2 * f, &light[f], 2 * sizeof(double))
    return out + 2 * sliding.fields


cdef inline void pick_light(Sliding sliding, vec* light, const Queue* queue, bint alone, int side,
                            Py_ssize_t window) noexcept nogil:
    """One side of a window of a vector of series, or of a vector of windows of one series."""
    cdef const int32_t* chosen = queue.chosen[side] + window
    cdef const char* states[WIDTH]
    cdef int f, lane
    if not alone:
        get_light(sliding, light, queue.scanned + (2 * sliding.fields * chosen[0] + side) * WIDTH,
                  2 * WIDTH)
        return
    for lane in range(WIDTH):
        states[lane] = opaque(<char*>(queue.scanned + 2 * sliding.fields * chosen[lane] + side))
    sliding.start(light)
    for f in range(LIGHT_FIELDS):
        if f < sliding.fields:
            light[f] = gathered(states, 16 * f)


cdef inline vec gathered(const char** places, Py_ssize_t offset) noexcept nogil:
    cdef double[WIDTH] lanes
    cdef int lane
    for lane in range(WIDTH):
        lanes[lane] = (<const double*>(places[lane] + offset))[0]
    return load(lanes)


cdef inline mask join_lanes(Steps steps, Sliding sliding, const Queue* queue, Scaling* scalings,
                            bint alone, Py_ssize_t column) noexcept nogil:
    """The results have a row for each window. Returns the lanes that had any doubt."""
    cdef Py_ssize_t series = 1 if alone else queue.request.columns, window = 0
    cdef vec[LIGHT_FIELDS] state, prefix
    cdef mask doubt, doubts = ~every_lane()
    while window < queue.count:
        pick_light(sliding, state, queue, alone, 0, window)
        pick_light(sliding, prefix, queue, alone, 1, window)
        doubt = sliding.join(state, prefix, scalings)
        doubts |= doubt
        store(queue.request.results + window * series + column,
              light_result(steps, sliding, state, scalings, doubt, &queue.request.projection,
                           splat(queue.request.min_count)))
        window += WIDTH if alone else 1
    return doubts
