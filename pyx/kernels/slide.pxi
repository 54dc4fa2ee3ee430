# Moving windows over doubles, with NaN as a gap (van Herk's method; see engine/windows).
#
# The window that starts at row r of a block is the block's suffix from r, and the next block's
# first r rows. A reducer that slides has two more steps, which may be cheaper than `reduce` and
# `combine` because each state has few values and is used once. Results that they cannot vouch
# for are marked, and the engine computes those with the general steps.

# Adds the prefix to the suffix, and returns the lanes that are in doubt.
ctypedef mask (*Abut)(vec* suffix, const vec* prefix) noexcept nogil

cdef enum:
    SLID = 6  # vectors kept for each row: the fields that `push` changes, and the doubt

cdef struct Sliding:
    int fields  # a bit for each field that `push` changes
    Reduce push  # one row
    Abut abut


cdef inline void get_slid(Steps steps, Sliding sliding, vec* state, const double* data,
                          Py_ssize_t stride) noexcept nogil:
    cdef int f
    steps.init(state)
    for f in range(MAX_FIELDS):
        if sliding.fields >> f & 1:
            state[f] = load(data)
            data += stride


cdef inline void put_slid(Sliding sliding, double* data, Py_ssize_t stride,
                          const vec* state) noexcept nogil:
    cdef int f
    for f in range(MAX_FIELDS):
        if sliding.fields >> f & 1:
            store(data, state[f])
            data += stride


cdef inline int slide(Steps steps, Sliding sliding, const Request* request) noexcept nogil:
    """The tile is some rows of a block, and `others` (unless NULL) the suffix after them.

    With `following`, the same rows of the next block, this writes their results, and `states`
    carries the prefix. Without, it only leaves the suffix from their start in `states`.
    """
    cdef Py_ssize_t rows = request.tile.rows, columns = request.columns, column = 0, row
    cdef Py_ssize_t pitch = request.tile.stride // 8
    cdef Source source = Source(DOUBLES, True, False, steps.fields, False, NULL, 0, 1, splat(1), 1,
                                splat(0), 0, NULL)
    cdef Projection how = request.projection
    cdef States states = request.states, others = request.others
    cdef double[SLIDE_ROWS * SLID * WIDTH] suffixes
    cdef vec[MAX_FIELDS] state, window
    cdef mask doubt, doubts = ~every_lane(), faults
    cdef vec stand_in, min_count = splat(request.min_count)
    cdef const char* upcoming = request.upcoming
    cdef const double* values = <const double*>request.tile.data
    cdef const double* following = request.following
    cdef double* results = request.results
    cdef double index = request.tile.index, next_index = index + request.tile.index_step
    check(rows <= SLIDE_ROWS and columns % LANES == 0)
    while column < columns:
        if others.data == NULL:
            steps.init(state)
        else:
            get_slid(steps, sliding, state, others.data + column, others.stride)
        for row in range(rows - 1, -1, -1):
            source.data, source.index = <char*>(values + row * pitch + column), splat(index - row)
            sliding.push(state, &source)
            put_slid(sliding, suffixes + row * SLID * WIDTH, WIDTH, state)
        if following != NULL:
            if request.first:
                steps.init(state)
            else:
                get_slid(steps, sliding, state, states.data + column, states.stride)
            for row in range(rows):
                get_slid(steps, sliding, window, suffixes + row * SLID * WIDTH, WIDTH)
                doubt = sliding.abut(window, state)
                put_slid(sliding, suffixes + row * SLID * WIDTH, WIDTH, window)
                store(suffixes + (row * SLID + SLID - 1) * WIDTH, from_bits(doubt))
                doubts |= doubt
                source.data = <char*>(following + row * pitch + column)
                source.index = splat(next_index - row)
                sliding.push(state, &source)
            for row in range(rows):  # apart, since short chains of operations overlap better
                get_slid(steps, sliding, window, suffixes + row * SLID * WIDTH, WIDTH)
                faults = doubt = bits(load(suffixes + (row * SLID + SLID - 1) * WIDTH))
                stand_in = select(doubt, splat(-NAN), splat(NAN))
                doubt |= less(window[0], min_count)
                store(results + row * columns + column,
                      select(doubt, stand_in, steps.project(window, &how, &faults).high))
                prefetch(upcoming)
                upcoming += sizeof(vec)
        put_slid(sliding, states.data + column, states.stride, state)
        column += WIDTH
    return DOUBT if any_lane(doubts) else 0
