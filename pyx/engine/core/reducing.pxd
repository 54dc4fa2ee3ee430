# A reducer's steps, as the engine asks for them.
from ...base.reducer cimport *
from .arrays cimport take_faults
from .kernels cimport memory, scatter


cdef inline void init_states(const Reducer* reducer, States states,
                             Py_ssize_t columns) noexcept nogil:
    cdef Request request
    request.reducer, request.action = reducer, INIT
    request.states, request.columns = states, columns
    reducer.uncondensed(&request)


cdef inline void combine_states(const Reducer* reducer, States states, States others,
                                Py_ssize_t columns) noexcept nogil:
    cdef Request request
    request.reducer, request.action, request.columns = reducer, COMBINE, columns
    request.states, request.others = states, others
    reducer.uncondensed(&request)


cdef inline void start_request(Request* request, const Reducer* reducer, States states,
                               Workspace* workspace, Lookahead* ahead) noexcept nogil:
    """For a first tile of columns, which the caller adds."""
    request.reducer, request.states, request.workspace = reducer, states, workspace
    request.lookahead, request.condensed, request.runs, request.first = ahead, NULL, False, True
    request.has_room = False


cdef inline void reduce_states(Request* request) noexcept nogil:
    request.action = REDUCE
    request.columns = request.tile.rows if request.runs else request.tile.columns
    request.reducer.kernel(request)


cdef inline void reduce_plainly(const Reducer* reducer, States states, Tile tile, bint first,
                                Workspace* workspace) noexcept nogil:
    """With no prefetching."""
    cdef Lookahead nothing
    cdef Request request
    aim_at_nothing(&nothing)
    start_request(&request, reducer, states, workspace, &nothing)
    request.tile, request.first = tile, first
    reduce_states(&request)


cdef inline int project_states(const Reducer* reducer, States states, Py_ssize_t columns,
                               Projection projection, double* results) noexcept nogil:
    """As float64 or int64, whichever is of the projection's kind. Returns the faults."""
    cdef Request request
    request.reducer, request.action, request.states = reducer, PROJECT, states
    request.columns, request.projection, request.results = columns, projection, results
    return reducer.uncondensed(&request)


cdef inline int write_states(const Reducer* reducer, States states, Projection projection,
                             const Patch* row, double* buffer) noexcept nogil:
    """Project states into one row of an output. The buffer has room for two such rows."""
    cdef Request request
    request.reducer, request.action, request.states = reducer, PROJECT, states
    return write_projection(&request, projection, row, buffer)


cdef inline int write_tile(Request* request, Projection projection, const Patch* row,
                           double* buffer) noexcept nogil:
    """As write_states, straight from a tile that has all the values."""
    request.action = WHOLE
    return write_projection(request, projection, row, buffer)


cdef inline int write_projection(Request* request, Projection projection, const Patch* row,
                                 double* buffer) noexcept nogil:
    cdef int size = size_of(projection.type), faults
    cdef bint direct = row.column_stride == size or row.columns == 1
    request.narrow = row.data if direct else <char*>(buffer + row.columns)
    request.results = <double*>request.narrow if size == 8 else buffer
    request.projection, request.columns = projection, row.columns
    faults = request.reducer.kernel(request)
    if size < 8 and not faults & NARROWED:
        faults |= narrow(request.narrow, projection.type, buffer, row.columns)
    if not direct:
        scatter(row[0], request.narrow, size)
    return faults & ~NARROWED


cdef inline int narrow(char* out, Type type, const double* wide, Py_ssize_t count) noexcept nogil:
    """From what a kernel wrote. Returns the faults."""
    if among(type, INTEGERS):
        memory.cast(out, type, <char*>wide, INT64, count)
        return 0
    take_faults()
    memory.cast(out, type, <char*>wide, FLOAT64, count)
    return take_faults() & (OVERFLOW | UNDERFLOW)


cdef inline double* field_of(States states, int field) noexcept nogil:
    return states.data + field * states.stride


cdef inline Patch state_patch(const Reducer* reducer, States states,
                              Py_ssize_t columns) noexcept nogil:
    return Patch(<char*>states.data, reducer.fields, columns, states.stride * sizeof(double),
                 sizeof(double))


cdef inline void leave_out(Tile* tile, char* present) noexcept nogil:
    """Add a mask to any that a tile has. Both are as flat as the tile."""
    cdef const unsigned char* where = tile.where
    cdef Py_ssize_t i
    for i in range(0 if where == NULL else tile.rows * tile.columns):
        present[i] &= where[i] != 0
    tile.where, tile.where_stride = <unsigned char*>present, tile.columns


cdef inline void try_doubles(Tile* tile, double* doubles) noexcept nogil:
    """Most 64-bit integers are small enough to be reduced as floats, which is twice as fast."""
    cdef bint flat = tile.stride == 8 * tile.columns
    cdef Py_ssize_t row
    for row in range(1 if flat else tile.rows):
        if not memory.cast_small(doubles + row * tile.columns,
                                 <const uint64_t*>(tile.data + row * tile.stride),
                                 tile.type == INT64, tile.columns * (tile.rows if flat else 1)):
            return
    tile.data, tile.stride, tile.type = <char*>doubles, 8 * tile.columns, FLOAT64


cdef inline void unfold(const Reducer* reducer, States states, Py_ssize_t columns, Py_ssize_t fold,
                        double index_stride) noexcept nogil:
    """Combine the states of folded rows, in a tree, into the first `columns`."""
    cdef Py_ssize_t row, column, half
    if reducer.position >= 0:  # so far, each position is that of its fold's first row
        for row in range(1, fold):
            for column in range(columns):
                field_of(states, reducer.position)[row * columns + column] += row * index_stride
    while fold > 1:
        half = fold >> 1
        fold -= half
        combine_states(reducer, states, States(states.data + fold * columns, states.stride),
                       half * columns)
